"""Intel's events, and those of other architectures. Several can share an encoding, so the name decides."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from evgen.audit.matching import intel
from evgen.audit.matching.base import Match, Matcher, grouped, offered, overruled
from evgen.model import Event
from evgen.model.encoding import Config, Encoding
from evgen.vendors.intel.models import known as intel_models

_SEPARATORS = re.compile(r"[^A-Z0-9]+")
_OFFCORE = re.compile(r"(?:OFFCORE_RESPONSE|OCR)(?:_([01]))?(?:_|$)")


def name_key(name: str) -> str:
    """Each tool has its own separators, and its own word for the offcore events."""
    key = _SEPARATORS.sub("_", name.upper()).strip("_")
    return _OFFCORE.sub("OCR_", key, count=1) if key.startswith(("OFFCORE_R", "OCR")) else key


class NameMatcher(Matcher):
    def match(self) -> tuple[list[Match], list[Event]]:
        exact = grouped(self.pmu.events, lambda each: (each.unit, each.name.upper()))
        matches = []
        for entry in self.entries:
            namesakes = exact.get((entry.unit, entry.name.upper()))
            if not namesakes or not self._agrees(entry, namesakes[0]):
                namesakes = self._namesakes(entry, namesakes or [])
            if namesakes:
                matches.append(self._judged(entry, namesakes))
            else:
                matches.append(self._by_architecture(entry) or self._by_encoding(entry))
        return matches, list(self._unmatched(matches))

    @cached_property
    def _names(self) -> dict[tuple[str, str], list[Event]]:
        names = grouped(self.pmu.events, lambda each: (each.unit, name_key(each.name)))
        for event in self.pmu.events:
            for alias in event.aliases:
                names.setdefault((event.unit, name_key(alias)), [event])
        return names

    @cached_property
    def _encodings(self) -> dict[tuple[str, Config | Encoding], Event]:
        return {
            (event.unit, self.final(event.unit, way)): event
            for event in reversed(self.pmu.events)
            if self.reference.knows(event)
            for way in (*event.alternatives, event.encoding, *intel.pseudo_codes(event))
        }

    @cached_property
    def _selectors(self) -> set[tuple[str, Encoding]]:
        return {
            (each.unit, intel.selector(each.encoding))
            for each in self.pmu.events
            if self.reference.knows(each)
        }

    @cached_property
    def _offcore_events(self) -> dict[str, list[Event]]:
        """By unit; first those that list a code for every MSR."""
        events = [
            each for each in self.pmu.events if "offcore_rsp" in each.encoding and self.reference.knows(each)
        ]
        return grouped(sorted(events, key=lambda each: -len(each.alternatives)), lambda each: each.unit)

    @cached_property
    def _offcore(self) -> dict[str, list[Encoding]]:
        """Each unit's codes that go with an offcore MSR, in the order of the MSRs."""
        return {
            unit: list(dict.fromkeys(intel.selector(way) for each in events for way in intel.ways(each)))
            for unit, events in self._offcore_events.items()
        }

    def _namesakes(self, entry: Event, exact: Sequence[Event]) -> list[Event]:
        """The vendor's event under another spelling comes before the table's own copy in the workspace."""
        known = [each for each in exact if self.reference.knows(each)]
        if known and self.traits.keeps_spelling:
            return known
        key = name_key(entry.name)
        loose = self._names.get((entry.unit, key)) or self._names.get(
            (entry.unit, key.removesuffix("_PEBS")), []
        )
        loose = [] if entry.derived else loose
        return known + [each for each in loose if self.reference.knows(each)]

    def _judged(self, entry: Event, namesakes: Sequence[Event]) -> Match:
        for truth in namesakes:
            if self._agrees(entry, truth) or self._counts_the_same(entry, truth):
                return Match(entry, truth)
        truth = namesakes[0]
        ways = intel.ways(truth)
        right = ways[min(_offcore_register(entry) or 0, len(ways) - 1)]
        if self.traits.edge_needs_cmask and entry.encoding.term("cmask") == 1:
            right = intel.with_edge_threshold(right)
        return Match(entry, truth, right)

    def _agrees(self, entry: Event, truth: Event) -> bool:
        if not self.reference.knows(truth):
            return False
        if self.traits.by_vendor and not set(entry.alternatives) <= set(intel.ways(truth)):
            return False
        return any(self.same_bits(entry, each) for each in intel.ways(truth))

    def _counts_the_same(self, entry: Event, truth: Event) -> bool:
        if self.pmu.cpu.architecture != "x86" or self.traits.by_vendor:
            return False
        twins = [
            each
            for name in intel.twin_names(truth)
            for each in self._names.get((entry.unit, name_key(name)), ())
        ]
        offcore = self._offcore.get(entry.unit, [])
        equivalents = intel.equivalents(entry, truth, twins, offcore, self.pmu.id, self.traits)
        return any(self.same_bits(entry, each) for each in equivalents)

    def _by_architecture(self, entry: Event) -> Match | None:
        right, unit = intel.architectural_encoding(entry), self.pmu.units.get(entry.unit)
        if right and unit and unit.kind == "core" and self.pmu.id in intel_models():
            return overruled(entry, right, intel.ARCHITECTURE)
        return None

    def _by_encoding(self, entry: Event) -> Match:
        truth = self._encodings.get((entry.unit, self.final(entry.unit, entry.encoding, of_entry=True)))
        register, codes = _offcore_register(entry), self._offcore.get(entry.unit, [])
        # The user combines such unit masks, so only the code can be checked. Either MSR's code will do.
        is_stray = "offcore_rsp" in entry.encoding and intel.selector(entry.encoding) not in codes
        if is_stray and register is not None and register < len(codes):
            right = entry.encoding.replace(event=codes[register].event, umask=codes[register].umask)
            return Match(entry, self._offcore_events[entry.unit][0], right)
        return Match(entry, truth, excused=register is not None or self._is_tools_own(entry))

    def _is_tools_own(self, entry: Event) -> bool:
        """An alias, a template for the user to fill in, or one of the kernel's names, such as `mem-loads`."""
        if entry.modifier:
            return (entry.unit, intel.selector(entry.encoding)) in self._selectors
        return (
            entry.derived
            or entry.alias_of is not None
            or (self.traits.lists_driver_events and "-" in entry.name)
        )

    def _unmatched(self, matches: Sequence[Match]) -> Iterator[Event]:
        counted = offered(matches)
        named = {id(each.truth) for each in matches}
        # libpfm4 and oprofile let the user put together what the vendor lists one by one.
        open_terms = {each.entry.modifier for each in matches}
        if any(each.excused and _offcore_register(each.entry) is not None for each in matches):
            open_terms.add("offcore_rsp")
            counted |= {(unit, code) for unit, codes in self._offcore.items() for code in codes}
        by_name = self.traits.keeps_spelling
        for event in self.pmu.events:
            is_offered = id(event) in named or (not by_name and (event.unit, event.encoding) in counted)
            if not is_offered and open_terms.isdisjoint(event.encoding):
                yield event


def _offcore_register(entry: Event) -> int | None:
    """1 for `OFFCORE_RESPONSE_1.X`; None for a name that does not choose an MSR."""
    match = _OFFCORE.match(entry.name.upper().replace(".", "_")) if entry.name[0] in "Oo" else None
    return int(match[1]) if match and match[1] else None
