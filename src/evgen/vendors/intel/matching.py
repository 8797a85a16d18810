"""Matches Intel's events, which tools may count through a twin, a pseudo-code or either offcore MSR."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from evgen.model import Event
from evgen.model.encoding import Encoding
from evgen.vendors.intel import equivalents, models
from evgen.vendors.intel.equivalents import selector, ways
from evgen.vendors.intel.offcore import OffcoreBits
from evgen.vendors.matching import Match, NameMatcher, grouped, overruled, plain_name

_BOX = re.compile(r"^UNC_[A-Z0-9]+_")
_OFFCORE = re.compile(r"(?:OFFCORE_RESPONSE|OCR)(?:_?([01]))?(?:_|$)")


def name_key(name: str) -> str:
    """Each tool has its own word for the offcore events, and its own letters for an uncore box."""
    key = _BOX.sub("UNC_", plain_name(name))
    return _OFFCORE.sub("OCR_", key, count=1) if key.startswith(("OFFCORE_R", "OCR")) else key


class IntelMatcher(NameMatcher):
    def name_key(self, name: str) -> str:
        return name_key(name)

    def namesakes(self, unit: str, name: str) -> list[Event]:
        """A tool may add `_PEBS` to the name of the precise form."""
        return super().namesakes(unit, name) or super().namesakes(unit, name_key(name).removesuffix("_PEBS"))

    def selectors(self, event: Event) -> Sequence[Encoding]:
        return (*super().selectors(event), *equivalents.pseudo_codes(event))

    def equivalents(self, entry: Event, truth: Event) -> Iterator[Encoding]:
        names = equivalents.twin_names(truth)
        twins = [each for name in names for each in NameMatcher.namesakes(self, entry.unit, name)]
        offcore = self._offcore.get(entry.unit, [])
        yield from equivalents.equivalents(entry, truth, twins, offcore, self.pmu.id, self.traits)

    def expected(self, entry: Event, truth: Event) -> Encoding:
        right = ways(truth)[min(_offcore_register(entry) or 0, len(truth.alternatives))]
        needs_cmask = self.traits.edge_needs_cmask and entry.encoding.term("cmask") == 1
        return equivalents.with_edge_threshold(right) if needs_cmask else right

    def nameless(self, entry: Event) -> Match:
        right, unit = equivalents.architectural_encoding(entry), self.pmu.units.get(entry.unit)
        if right and unit and unit.kind == "core" and self.pmu.id in models.known():
            return overruled(entry, right, equivalents.ARCHITECTURE)
        register, codes = _offcore_register(entry), self._offcore.get(entry.unit, [])
        # The user combines such unit masks, so only the code can be checked. Either MSR's code will do.
        is_stray = "offcore_rsp" in entry.encoding and selector(entry.encoding) not in codes
        if is_stray and register is not None and register < len(codes):
            right = entry.encoding.replace(event=codes[register].event, umask=codes[register].umask)
            return Match(entry, self._offcore_events[entry.unit][0], right)
        if register is not None and codes and (proved := self._bits[entry.unit].mended(entry)):
            return Match(entry, *proved)
        return super().nameless(entry)

    def is_tools_own(self, entry: Event) -> bool:
        """An offcore event or a template that the user completes is the tool's own too."""
        if _offcore_register(entry) is not None:
            return True
        if entry.modifier:
            return (entry.unit, selector(entry.encoding)) in self._selectors
        return super().is_tools_own(entry)

    def unmatched(self, matches: Sequence[Match], counted: set[tuple[str, Encoding]]) -> Iterator[Event]:
        """libpfm4 and oprofile let the user put together any offcore event."""
        if not any(each.excused and _offcore_register(each.entry) is not None for each in matches):
            return super().unmatched(matches, counted)
        counted |= {(unit, code) for unit, codes in self._offcore.items() for code in codes}
        return (each for each in super().unmatched(matches, counted) if "offcore_rsp" not in each.encoding)

    @cached_property
    def _bits(self) -> dict[str, OffcoreBits]:
        return {
            unit: OffcoreBits(list(filter(self.reference.decides, events)), self.pmu.id)
            for unit, events in self._offcore_events.items()
        }

    @cached_property
    def _selectors(self) -> set[tuple[str, Encoding]]:
        return {
            (each.unit, selector(each.encoding)) for each in filter(self.reference.knows, self.pmu.events)
        }

    @cached_property
    def _offcore_events(self) -> dict[str, list[Event]]:
        """By unit; first those that list a code for every MSR."""
        events = filter(
            self.reference.knows, (each for each in self.pmu.events if "offcore_rsp" in each.encoding)
        )
        return grouped(sorted(events, key=lambda each: -len(each.alternatives)), lambda each: each.unit)

    @cached_property
    def _offcore(self) -> dict[str, list[Encoding]]:
        """Each unit's codes that go with an offcore MSR, in the order of the MSRs."""
        return {
            unit: list(dict.fromkeys(selector(way) for each in events for way in ways(each)))
            for unit, events in self._offcore_events.items()
        }


def _offcore_register(entry: Event) -> int | None:
    """1 for `OFFCORE_RESPONSE_1.X`; None for a name that does not choose an MSR."""
    match = _OFFCORE.match(entry.name.upper().replace(".", "_")) if entry.name[0] in "Oo" else None
    return int(match[1]) if match and match[1] else None
