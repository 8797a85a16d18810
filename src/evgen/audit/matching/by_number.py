"""Arm's events. Tools name them freely, so the number decides unless the name or the text tells."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from evgen import arm
from evgen.audit.matching.base import Match, Matcher, grouped
from evgen.audit.matching.wording import Stray, intended
from evgen.encoding import Encoding
from evgen.model import Cpu, Event, Pmu

_CYCLES = Encoding(event=arm.CPU_CYCLES)


def name_key(name: str) -> str:
    """perf writes `_0INST_COMMIT` for a name that starts with a digit, and sysfs has its own letters."""
    return arm.spelling(re.sub(r"\W", "_", name).lstrip("_"))


def is_cycle_pseudo_code(entry: Event, cpu: Cpu) -> bool:
    """Armv7's kernel driver takes 0xff for the cycle counter; on later cores, only gator does."""
    version = arm.pmu_version(cpu)
    dedicated = entry.counters is not None and entry.counters.dedicated
    if entry.code != arm.CYCLE_COUNTER_PSEUDO_CODE or version is None or not arm.is_cycle_counter(entry):
        return False
    return dedicated or not version.startswith("pmuv3")


def is_useless_alone(event: Event, pmu: Pmu) -> bool:
    """SW_INCR and CHAIN, which vendors and tools list or leave out as they please."""
    is_core = event.unit in pmu.units and pmu.units[event.unit].kind == "core"
    return is_core and event.code in (0x00, 0x1E) and arm.pmu_version(pmu.cpu) is not None


class NumberMatcher(Matcher):
    def match(self) -> tuple[list[Match], list[Event]]:
        matches = [self._by_name(entry) or self._by_number(entry) for entry in self.entries]
        matches = self._with_strays_placed(matches)
        return matches, self._unmatched(matches)

    @cached_property
    def _numbers(self) -> dict[tuple[str, object], list[Event]]:
        return grouped(self.pmu.events, lambda each: (each.unit, self.final(each.unit, each.encoding)))

    @cached_property
    def _names(self) -> dict[tuple[str, str], list[Event]]:
        """Each event under its name, and under the aliases that a higher source gives it."""
        printed = {
            name_key(name)
            for source in self.reference.above
            for event in source.events
            for name in (event.name, *event.aliases)
        }
        names: dict[tuple[str, str], list[Event]] = {}
        for event in self.pmu.events:
            if self.reference.knows(event):
                own = [] if event.derived else [name_key(event.name)]
                for key in {*own, *printed.intersection(map(name_key, event.aliases))}:
                    names.setdefault((event.unit, key), []).append(event)
        return names

    def _by_name(self, entry: Event) -> Match | None:
        if is_cycle_pseudo_code(entry, self.pmu.cpu):
            cycles = self._numbers.get((entry.unit, self.final(entry.unit, _CYCLES)))
            return Match(entry, cycles[0] if cycles else None, excused=True)
        namesakes = [] if entry.derived else self._names.get((entry.unit, name_key(entry.name)), [])
        if not namesakes:
            return None
        agreeing = next((each for each in namesakes if self.same_bits(entry, each.encoding)), None)
        return Match(entry, agreeing) if agreeing else Match(entry, namesakes[0], namesakes[0].encoding)

    def _by_number(self, entry: Event) -> Match:
        found = self._numbers.get((entry.unit, self.final(entry.unit, entry.encoding, of_entry=True)))
        excused = not found and (arm.is_cycle_counter(entry) or is_useless_alone(entry, self.pmu))
        return Match(entry, found[0] if found else None, excused=excused)

    def _unmatched(self, matches: Sequence[Match]) -> list[Event]:
        offered = {(each.truth.unit, each.truth.encoding) for each in matches if each.truth}
        offered |= {(each.entry.unit, each.entry.encoding) for each in matches if each.excused}
        return [each for each in self.pmu.events if (each.unit, each.encoding) not in offered]

    def _with_strays_placed(self, matches: list[Match]) -> list[Match]:
        """An entry on an unknown or shared number may read like an event that the table lacks."""
        uses = Counter((each.entry.unit, each.entry.encoding) for each in matches if each.expected is None)
        strays = {
            index: Stray(entry, owner, self._slot(index))
            for index, (entry, truth, expected, _) in enumerate(matches)
            if not (expected or self._is_vouched_for(entry))
            and (
                not (owner := truth if truth and self.reference.knows(truth) else None)
                or uses[entry.unit, entry.encoding] > 1
            )
        }
        absent = [
            each for each in self._unmatched(matches) if self.reference.demands(each) and not each.withheld
        ]
        positions = list(strays)
        for index, truth in intended(list(strays.values()), absent):
            matches[positions[index]] = Match(self.entries[positions[index]], truth, truth.encoding)
        return matches

    def _slot(self, index: int) -> range:
        before = self.entries[index - 1].code if index else -1
        after = self.entries[index + 1].code if index + 1 < len(self.entries) else before + 2
        return range(before + 1, after)

    def _is_vouched_for(self, entry: Event) -> bool:
        """Whether the entry is a tool's own device, or has a name that is known at its number."""
        if "equiv" in entry.details or is_cycle_pseudo_code(entry, self.pmu.cpu):
            return True
        if entry.derived:
            return False
        owner = arm.named(entry.name)
        return (entry.unit, name_key(entry.name)) in self._names or (
            owner is not None and owner.code == entry.code
        )
