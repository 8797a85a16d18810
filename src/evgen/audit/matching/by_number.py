"""Arm's events. Tools name them freely, so the number decides unless the name or the text tells."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from evgen import arm
from evgen.audit.matching.base import Match, Matcher, grouped
from evgen.audit.matching.wording import closest
from evgen.audit.reference import Standing
from evgen.encoding import Encoding
from evgen.model import Cpu, Event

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
            if not event.withheld and self.reference.standing(event) is not Standing.ITSELF:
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
        return Match(entry, found[0] if found else None)

    def _unmatched(self, matches: Sequence[Match]) -> list[Event]:
        offered = {(each.truth.unit, each.truth.encoding) for each in matches if each.truth}
        offered |= {(each.entry.unit, each.entry.encoding) for each in matches if each.excused}
        return [each for each in self.pmu.events if (each.unit, each.encoding) not in offered]

    def _with_strays_placed(self, matches: list[Match]) -> list[Match]:
        """An entry on an unknown or shared number may read like an event that the table lacks."""
        uses = Counter((each.entry.unit, each.entry.encoding) for each in matches if each.expected is None)
        strays = [
            index
            for index, (entry, truth, expected, excused) in enumerate(matches)
            if not (expected or excused or "equiv" in entry.details)
            and (entry.derived or (entry.unit, name_key(entry.name)) not in self._names)
            and (not truth or not self._is_known(truth) or uses[entry.unit, entry.encoding] > 1)
        ]
        absent = [each for each in self._unmatched(matches) if self._is_known(each)] if strays else []
        for index, truth in closest({index: matches[index] for index in strays}, absent):
            matches[index] = Match(matches[index].entry, truth, truth.encoding)
        return matches

    def _is_known(self, event: Event) -> bool:
        return not event.withheld and self.reference.standing(event) is not Standing.ITSELF
