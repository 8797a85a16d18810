"""Arm's events. Tools name them freely, so the number decides unless the name or the text tells."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from evgen.model import Cpu, Event, Origin, Pmu
from evgen.model.encoding import Encoding
from evgen.vendors.arm import arch_events
from evgen.vendors.arm.wording import Stray, intended
from evgen.vendors.matching import Match, Matcher, grouped, offered, overruled
from evgen.vendors.records import ArchEvent

ARCHITECTURE = Origin("the Arm architecture")
NO_GROUP = "Other"  # of an event that a source with function groups puts in none
MINOR_GROUPS = frozenset({"chain", "cpu_debug", NO_GROUP.lower()})  # Arm submits no events of these
_MOST_ROUNDS = 8
_CYCLES = Encoding(event=arch_events.CPU_CYCLES)
_LAST_OF_ARMV8_0 = 0x30  # later common events have names that some cores had already used for their own


def name_key(name: str) -> str:
    """perf writes `_0INST_COMMIT` for a name that starts with a digit, and sysfs has its own letters."""
    return arch_events.spelling(re.sub(r"\W", "_", name).lstrip("_"))


def is_cycle_pseudo_code(entry: Event, cpu: Cpu) -> bool:
    """Armv7's kernel driver takes 0xff for the cycle counter; on later cores, only gator does."""
    version = arch_events.pmu_version(cpu)
    dedicated = entry.counters is not None and entry.counters.dedicated
    if (
        entry.code != arch_events.CYCLE_COUNTER_PSEUDO_CODE
        or version is None
        or not arch_events.is_cycle_counter(entry)
    ):
        return False
    return dedicated or not version.startswith("pmuv3")


def is_useless_alone(event: Event, pmu: Pmu) -> bool:
    """SW_INCR and CHAIN, which vendors and tools list or leave out as they please."""
    is_core = event.unit in pmu.units and pmu.units[event.unit].kind == "core"
    return is_core and event.code in (0x00, 0x1E) and arch_events.pmu_version(pmu.cpu) is not None


def defined_events(cpu: Cpu) -> Mapping[int, ArchEvent]:
    """A core of an unknown version is taken for the oldest one with PMUv3."""
    return arch_events.defined_events(
        replace(cpu, architecture="armv8-a") if cpu.architecture == "arm" else cpu
    )


def architectural_number(entry: Event, cpu: Cpu) -> int | None:
    """The number that goes with a core event's name, if the entry has another."""
    owner = None if entry.derived or is_cycle_pseudo_code(entry, cpu) else arch_events.named(entry.name)
    if owner is None or owner.code == entry.code or owner.code not in (defined := defined_events(cpu)):
        return None
    # A declared alias keeps a name that users type, and a core need not have a later event of that name.
    is_stray = entry.code in defined and entry.alias_of is None
    is_certain = is_stray or owner.recommended or owner.code <= _LAST_OF_ARMV8_0
    return owner.code if is_certain else None


class NumberMatcher(Matcher):
    def match(self) -> tuple[list[Match], list[Event]]:
        matches = [
            self._by_name(entry) or self._by_architecture(entry) or self._by_number(entry)
            for entry in self.entries
        ]
        # An entry that finds its event may leave another entry, or another event, without a rival.
        for _ in range(_MOST_ROUNDS):
            if not (placed := self._placed_strays(matches)):
                break
            matches = [placed.get(index, each) for index, each in enumerate(matches)]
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
        return Match(entry, agreeing) if agreeing else Match(entry, namesakes[0], self._right(namesakes[0]))

    def _right(self, truth: Event) -> Encoding:
        """libpfm4 allows a number once, so where it lists Armv7's cycles twice, one has the pseudo-code."""
        if self.traits.declares_aliases and truth.encoding == _CYCLES:
            pseudo = replace(
                truth, encoding=Encoding(event=arch_events.CYCLE_COUNTER_PSEUDO_CODE), counters=None
            )
            if is_cycle_pseudo_code(pseudo, self.pmu.cpu) and any(
                each.encoding == _CYCLES for each in self.entries
            ):
                return pseudo.encoding
        return truth.encoding

    def _by_architecture(self, entry: Event) -> Match | None:
        """In a manual it is the name that is misprinted, and not the number."""
        unit = self.pmu.units.get(entry.unit)
        if self.traits.typeset or unit is None or unit.kind != "core":
            return None
        code = architectural_number(entry, self.pmu.cpu)
        if code is None or self._is_printed(entry):
            return None
        return overruled(entry, Encoding(event=code), ARCHITECTURE)

    def _is_printed(self, entry: Event) -> bool:
        """Whether a higher source has the entry's name at its number, although evgen calls that otherwise."""
        known = self._numbers.get((entry.unit, self.final(entry.unit, entry.encoding)), ())
        return any(
            self.reference.demands(each) and name_key(each.mnemonic or "") == name_key(entry.name)
            for each in known
        )

    def _by_number(self, entry: Event) -> Match:
        found = self._numbers.get((entry.unit, self.final(entry.unit, entry.encoding, of_entry=True)))
        excused = not found and (arch_events.is_cycle_counter(entry) or is_useless_alone(entry, self.pmu))
        return Match(entry, found[0] if found else None, excused=excused)

    def _unmatched(self, matches: Sequence[Match]) -> list[Event]:
        counted = offered(matches) | {
            (each.entry.unit, each.entry.encoding) for each in matches if each.excused
        }
        return [each for each in self.pmu.events if (each.unit, each.encoding) not in counted]

    def _placed_strays(self, matches: Sequence[Match]) -> dict[int, Match]:
        """An entry on an unknown or shared number may read like an event that the table lacks."""
        countable = {id(each) for each in self.pmu.emitted() if self.reference.demands(each)}
        absent = [each for each in self._unmatched(matches) if id(each) in countable]
        names = {each.name.upper() for each in self.pmu.events if id(each) in countable}
        absent_names = {each.name.upper() for each in absent}
        mended = [each.expected or each.entry.encoding for each in matches]
        numbered = zip(self.entries, mended, strict=True)
        uses = Counter((entry.unit, number) for entry, number in numbered if not entry.alias_of)
        strays = {}
        for index, (entry, truth, expected, _) in enumerate(matches):
            owner = truth if truth and self.reference.knows(truth) else None
            is_astray = owner is None or uses[entry.unit, entry.encoding] > 1
            if not entry.derived and entry.name.upper() in names:  # it can be no other than its namesake
                is_astray = entry.name.upper() in absent_names
            if is_astray and not (expected or self._is_vouched_for(entry)):
                strays[index] = Stray(entry, owner, _slot(mended, index))
        return {
            index: Match(self.entries[index], truth, truth.encoding)
            for index, truth in intended(strays, absent)
        }

    def _is_vouched_for(self, entry: Event) -> bool:
        """Whether the entry is a tool's own device, or has a name that is known at its number."""
        if entry.alias_of is not None or is_cycle_pseudo_code(entry, self.pmu.cpu):
            return True
        if entry.derived:
            return False
        owner = arch_events.named(entry.name)
        return (entry.unit, name_key(entry.name)) in self._names or (
            owner is not None and owner.code == entry.code
        )


def _slot(numbers: Sequence[Encoding], index: int) -> range:
    """The numbers that would be in order between an entry's neighbours."""
    before = numbers[index - 1].code if index else -1
    after = numbers[index + 1].code if index + 1 < len(numbers) else before + 2
    return range(before + 1, after)
