"""What one spelling stands for on one PMU."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce

from msgspec.structs import replace

from evgen.model import Pmu, Unit
from evgen.model.encoding import Encoding
from evgen.query import attributes
from evgen.query.decoding import Decoder
from evgen.query.generic import generic_name
from evgen.query.library_names import in_library, library_units, uncombinable, with_rivals
from evgen.query.match import Match, plain
from evgen.query.names import Names, preferred, units_of_device
from evgen.query.selectors import Selector, number, raw
from evgen.query.values import modified, with_fields
from evgen.vendors import generic_events, vendor_of


def matches(pmu: Pmu, text: str, selectors: Sequence[Selector]) -> list[Match]:
    """`selectors` are the parsed `text`. A name may hold any character, so the whole text is tried first."""
    everything = _Scope(vendor_of(pmu.cpu).with_driver_events(pmu), list(pmu.units.values()))
    if not generic_name([text]) and (events := everything.names.exact(text.strip())):
        return [replace(each, asked=text.strip()) for each in plain(pmu, events)]
    return [
        replace(
            each, pmu=pmu, asked=selector.text, setup=tuple(dict.fromkeys([*each.setup, *selector.setup]))
        )
        for selector in selectors
        for each in everything.matches(selector)
    ]


class _Scope:
    """Some of a PMU's units."""

    def __init__(self, pmu: Pmu, units: Sequence[Unit]) -> None:
        self.pmu, self.units = pmu, units
        self.cores = [unit for unit in units if unit.kind == "core"]

    @cached_property
    def names(self) -> Names:
        return Names(self.pmu, self.units)

    def matches(self, selector: Selector) -> list[Match]:
        if selector.library_pmu:
            return _Scope(self.pmu, library_units(self.pmu, selector.library_pmu)).named(selector)
        if selector.has_slashes and (units := units_of_device(self.pmu, selector.head)):
            return _Scope(self.pmu, units).in_device(selector)
        if selector.head:
            flags = dict.fromkeys(map(str.lower, selector.words), 1)
            return self.named(selector._replace(terms={**selector.terms, **flags}))
        found = self.in_device(selector)
        return [each for each in found if each.event] or [
            each for each in found if not self.cores or self.pmu.units[each.unit].kind == "core"
        ]

    def in_device(self, selector: Selector) -> list[Match]:
        """What stands between the slashes."""
        fields = {term for unit in self.units for term in Decoder(self.pmu, unit).fields}
        flags = {each.lower(): 1 for each in selector.words if each.lower() in fields}
        names = [each for each in selector.words if each.lower() not in flags]
        terms = {**selector.terms, **flags}
        if names:
            return self.named(selector._replace(head=names[0], terms=terms)) if len(names) == 1 else []
        return [each for unit in self.units for each in with_fields(self.pmu, unit, terms)] if terms else []

    def named(self, selector: Selector) -> list[Match]:
        """A name or a number, with its attributes."""
        for reading in attributes.readings(selector):
            if found := self._called(reading.parts, selector):
                return [
                    replace(changed, setup=(*each.setup, *reading.setup))
                    for each in found
                    for changed in modified(self.pmu, each, selector.terms, reading.terms)
                ]
        return []

    def _called(self, parts: Sequence[str], selector: Selector) -> list[Match]:
        """From the surest meaning to the loosest."""
        name = ".".join(parts)
        generic = list(self._generic(parts))
        # A source may have an event called CYCLES, but perf's `cycles` is the generic one.
        if any(each.event for each in generic) and not (name.isupper() and self.names.exact(name)):
            return generic
        if events := self.names.exact(name):
            return with_rivals(self.pmu, self.cores, parts, selector, events)
        if len(parts) == 1 and (value := number(name)) is not None:
            return self._numbered(value)
        if len(parts) == 1 and (value := raw(name)) is not None:
            return self._raw(value)
        if loose := self.names.loose(parts):
            return with_rivals(self.pmu, self.cores, parts, selector, loose)
        return (
            in_library(self.pmu, self.cores, parts, selector)
            or generic
            or self._in_driver(name)
            or self._combined(parts)
            or uncombinable(self.pmu, self.cores, parts, selector)
            or plain(self.pmu, self.names.family(name))
        )

    def _generic(self, parts: Sequence[str]) -> Iterator[Match]:
        if (name := generic_name(parts)) is None:
            return
        for unit in self.cores:
            mapped = next((e for e in generic_events.mappings(self.pmu, unit) if e.generic == name), None)
            remark = f"it {mapped.reason}" if mapped else generic_events.why_unmapped(self.pmu, name)
            event, loose = (mapped.event, mapped.loose) if mapped else (None, False)
            yield Match(self.pmu, unit.name, event, generic=name, loose=loose, remark=remark)

    def _in_driver(self, name: str) -> list[Match]:
        meant = (vendor_of(self.pmu.cpu).called_by_driver(name.lower(), self.pmu, e) for e in self.cores)
        return [
            replace(each, remark="Linux's driver has that name for it in sysfs")
            for event, terms in filter(None, meant)
            for each in modified(self.pmu, Match(self.pmu, event.unit, event), {}, terms)
        ]

    def _numbered(self, value: int) -> list[Match]:
        """An event's number or its whole `config`; else a value of the selector register."""
        wanted = {unit.name for unit in self.units}
        events = {id(each): each for each in self.pmu.events if each.code == value and each.unit in wanted}
        others = [
            each
            for unit in self.units
            if not events or unit.kind == "core" or value > 0xFF
            for each in with_fields(self.pmu, unit, {"config": value})
        ]
        whole = [e.event for e in others if e.event and not (e.modifiers or e.setup or id(e.event) in events)]
        if events or whole:
            return plain(self.pmu, preferred([*events.values(), *whole]))
        return [each for each in others if not self.cores or self.pmu.units[each.unit].kind == "core"]

    def _raw(self, value: int) -> list[Match]:
        """perf gives such a value to the core."""
        found = [each for unit in self.cores for each in with_fields(self.pmu, unit, {"config": value})]
        if any(each.event for each in found):
            return found
        remark = "no core event has this value, and perf gives an `r` value to the core" * bool(self.cores)
        blocks = (
            with_fields(self.pmu, unit, {"config": value}) for unit in self.units if unit.kind != "core"
        )
        others = [each for own in blocks for each in own]
        exact = [replace(each, remark=remark) for each in others if each.event and not each.modifiers]
        return (exact or found) if self.cores else others

    def _combined(self, parts: Sequence[str]) -> list[Match]:
        """Unit masks that are joined, or given as a number. Only those without further terms can be."""
        found = []
        for unit in self.cores:
            family = {
                each.name.upper().partition(".")[2]: each.encoding
                for each in self.names.family(parts[0])
                if each.unit == unit.name and each.encoding.keys() <= {"event", "umask"} and each.code
            }
            codes = {each.event for each in family.values()}
            chosen = [
                Encoding(event=min(codes), umask=value)
                if len(codes) == 1 and each[:2].lower() == "0x" and (value := number(each)) is not None
                else family.get(each.upper())
                for each in parts[1:]
            ]
            known = [each for each in chosen if each]
            if known == chosen and len({each.event for each in known}) == 1:
                umask = reduce(lambda bits, each: bits | each.umask, known, 0)
                found += with_fields(self.pmu, unit, {"event": known[0].event, "umask": umask})
        return found
