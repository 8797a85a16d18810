"""What one spelling stands for on one PMU."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, reduce

from msgspec.structs import replace

from evgen.formats import libpfm
from evgen.formats.libpfm import shipped
from evgen.model import Event, Origin, Pmu, Record, Unit
from evgen.model.encoding import Config, Encoding, EncodingError
from evgen.query import attributes
from evgen.query.decoding import Decoder, joined, ways
from evgen.query.generic import generic_name
from evgen.query.names import Names, preferred, units_of_device
from evgen.query.selectors import Selector, number, raw
from evgen.vendors import generic_events, vendor_of

_ANY_CORE = ("perf", "perf_raw")  # libpfm4's PMUs for perf's own events
_FE_THRESHOLD = 8, 0xFFF  # where libpfm4's `fe_thres` lies in the `frontend` field, and its mask


class Match(Record, frozen=True):
    """An event that a spelling stands for or, without one, what is known of the spelling all the same."""

    pmu: Pmu
    unit: str
    event: Event | None
    asked: str = ""  # the spelling
    modifiers: Mapping[str, int] = {}  # the terms that it adds to the event, or changes
    fields: Encoding | None = None  # its whole encoding, if that is not just the event's
    setup: Sequence[str] = ()  # what it says of when and how to count, such as "user"
    generic: str | None = None  # perf's name for it, if it is a generic event
    loose: bool = False  # the event counts more, less or something else than that name promises
    remark: str = ""  # how the two are related, or why there is no event
    nearest: Sequence[Event] = ()

    @property
    def title(self) -> str:
        """Such as `UOPS_RETIRED.SLOTS with cmask=2`."""
        terms = ",".join(f"{k}={v:#x}" if v > 9 else f"{k}={v}" for k, v in self.modifiers.items())
        return (self.event.name if self.event else "no event") + f" with {terms}" * bool(terms)


def matches(pmu: Pmu, text: str, selectors: Sequence[Selector]) -> list[Match]:
    """`selectors` are the parsed `text`. A name may hold any character, so the whole text is tried first."""
    everything = _Scope(vendor_of(pmu.cpu).with_driver_events(pmu), list(pmu.units.values()))
    if not generic_name([text]) and (events := everything.names.exact(text.strip())):
        return [Match(pmu, each.unit, each, text.strip()) for each in events]
    return [
        replace(
            each, pmu=pmu, asked=selector.text, setup=tuple(dict.fromkeys([*each.setup, *selector.setup]))
        )
        for selector in selectors
        for each in everything.matches(selector)
    ]


def library_units(pmu: Pmu, library_pmu: str) -> list[Unit]:
    """The units that libpfm4 means by what stands before `::`."""
    cores = [unit for unit in pmu.units.values() if unit.kind == "core"]
    if own := [unit for unit in cores if library_pmu in (*shipped.pmu_names(pmu.cpu, unit), *_ANY_CORE)]:
        return own
    from evgen.formats import cpu_names

    model, is_uncore, _ = library_pmu.partition("_unc")
    if model != pmu.id and all(cpu.id != pmu.id for cpu in cpu_names.known_as(model)):
        return []
    return [unit for unit in pmu.units.values() if not is_uncore or unit.kind != "core"]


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
        names, terms = (
            [each for each in selector.words if each.lower() not in flags],
            {**selector.terms, **flags},
        )
        if names:
            return self.named(selector._replace(head=names[0], terms=terms)) if len(names) == 1 else []
        return [each for unit in self.units for each in self._with_fields(unit, terms)] if terms else []

    def named(self, selector: Selector) -> list[Match]:
        """A name or a number, with its attributes."""
        for reading in attributes.readings(selector):
            if found := self._called(reading.parts, selector):
                return [
                    replace(modified, setup=(*each.setup, *reading.setup))
                    for each in found
                    for modified in self._modified(each, selector.terms, reading.terms)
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
            return self._with_rivals(parts, selector, events)
        if len(parts) == 1 and (value := number(name)) is not None:
            return self._numbered(value)
        if len(parts) == 1 and (value := raw(name)) is not None:
            return self._raw(value)
        if loose := self.names.loose(parts):
            return self._with_rivals(parts, selector, loose)
        return (
            self._in_library(parts, selector)
            or generic
            or self._combined(parts)
            or self._plain(self.names.family(name))
        )

    def _plain(self, events: Sequence[Event]) -> list[Match]:
        return [Match(self.pmu, each.unit, each) for each in events]

    def _generic(self, parts: Sequence[str]) -> Iterator[Match]:
        if (name := generic_name(parts)) is None:
            return
        for unit in self.cores:
            mapped = next((e for e in generic_events.mappings(self.pmu, unit) if e.generic == name), None)
            remark = f"it {mapped.reason}" if mapped else generic_events.why_unmapped(self.pmu, name)
            event, loose = (mapped.event, mapped.loose) if mapped else (None, False)
            yield Match(self.pmu, unit.name, event, generic=name, loose=loose, remark=remark)

    def _numbered(self, value: int) -> list[Match]:
        """An event's number or its whole `config`; else a value of the selector register."""
        wanted = {unit.name for unit in self.units}
        events = {id(each): each for each in self.pmu.events if each.code == value and each.unit in wanted}
        others = [
            each
            for unit in self.units
            if not events or unit.kind == "core" or value > 0xFF
            for each in self._with_fields(unit, {"config": value})
        ]
        whole = [e.event for e in others if e.event and not (e.modifiers or e.setup or id(e.event) in events)]
        if events or whole:
            return self._plain(preferred([*events.values(), *whole]))
        return [each for each in others if not self.cores or self.pmu.units[each.unit].kind == "core"]

    def _raw(self, value: int) -> list[Match]:
        """perf gives such a value to the core."""
        found = [each for unit in self.cores for each in self._with_fields(unit, {"config": value})]
        if any(each.event for each in found):
            return found
        remark = "no core event has this value, and perf gives an `r` value to the core" * bool(self.cores)
        blocks = (self._with_fields(unit, {"config": value}) for unit in self.units if unit.kind != "core")
        others = [each for own in blocks for each in own]
        exact = [replace(each, remark=remark) for each in others if each.event and not each.modifiers]
        return (exact or found) if self.cores else others

    def _with_fields(self, unit: Unit, terms: Mapping[str, int]) -> list[Match]:
        if not unit.format:
            return self._without_layout(unit, terms)
        decoder = Decoder(self.pmu, unit)
        try:
            return self._decoded(decoder, decoder.pack(terms), list(terms))
        except EncodingError as error:
            return self._without_layout(unit, terms, str(error))

    def _without_layout(self, unit: Unit, terms: Mapping[str, int], remark: str = "") -> list[Match]:
        """Terms that cannot be packed can still be compared."""
        fields = Encoding(**terms)
        is_number = list(terms) == ["config"]
        events = [
            each
            for each in self.pmu.events
            if each.unit == unit.name
            and (
                fields in ways(each)
                or (is_number and len(each.encoding) == 1 and each.code == terms["config"])
            )
        ]
        remark = remark or "evgen does not know the bit layout of its Linux driver"
        return self._plain(preferred(events)) or [
            Match(self.pmu, unit.name, None, fields=fields, remark=remark)
        ]

    def _decoded(self, decoder: Decoder, value: Config, named: Sequence[str] = ()) -> list[Match]:
        config, setup = decoder.without_control_bits(value)
        named = [*named, *decoder.usual_terms(config)]
        fields = _encoding(decoder, config, named)
        blank = Match(self.pmu, decoder.unit.name, None, fields=fields, setup=setup)
        if selected := decoder.selected(config, named):
            listed = [each for each in selected if not each[0].withheld] or selected
            return [
                replace(
                    blank,
                    event=event,
                    modifiers=added,
                    fields=_encoding(decoder, config, [*named, *event.encoding]),
                )
                for event, added in listed
            ]
        if events := preferred(decoder.incomplete(config)):
            remark = "it needs more than `config`, so this value alone does not count it"
            return [replace(blank, event=each, remark=remark) for each in events]
        strays = [f"{bits:#x} in {word}" for word, bits in fields.items() if word in Config._fields]
        remark = f"no field has the bits {' and '.join(strays)}" if strays else ""
        return [replace(blank, remark=remark, nearest=decoder.nearest(config))]

    def _in_library(self, parts: Sequence[str], selector: Selector) -> list[Match]:
        """libpfm4's own name for an event. It is one even where no source lists what it encodes."""
        found = []
        for unit in self.cores:
            table = shipped.table_of(self.pmu.cpu, unit, selector.library_pmu)
            if unit.format and table and (config := table.encode(parts[0], parts[1:])):
                for each in self._decoded(Decoder(self.pmu, unit), config):
                    remark = f"{shipped.RELEASE} encodes that name as {each.fields}"
                    if each.fields and (each.event is None or each.remark):
                        origins, name = (Origin(shipped.RELEASE),), ".".join(parts).upper()
                        own = Event(name, each.fields, origins, unit.name, withheld="no source lists it")
                        found.append(replace(each, event=own, remark=remark))
                        break
                    found.append(replace(each, remark=remark))
        return found

    def _with_rivals(self, parts: Sequence[str], selector: Selector, events: Sequence[Event]) -> list[Match]:
        """The events, and what else libpfm4 counts under their name: another, or a twin that it lacks."""
        theirs = self._in_library(parts, selector) if selector.library_pmu else []
        agreed = {id(each.event): each for each in theirs if each.event in events and not each.modifiers}
        ours = [
            same if (same := agreed.get(id(each))) and same.fields != each.encoding else plain
            for each, plain in zip(events, self._plain(events), strict=True)
        ]
        return ours + [e for e in theirs if not agreed or not (e.event in events or self._is_shipped(e))]

    def _is_shipped(self, match: Match) -> bool:
        table = shipped.table_of(self.pmu.cpu, self.pmu.units[match.unit])
        if not (table and match.event):
            return False
        name = libpfm.name_key(match.event.name).replace(".", ":")
        return table.configs.get(name) == self.pmu.config(match.event)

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
                found += self._with_fields(unit, {"event": known[0].event, "umask": umask})
        return found

    def _modified(self, match: Match, added: Mapping[str, int], replaced: Mapping[str, int]) -> list[Match]:
        """perf adds a term's bits to those of the event, and libpfm4 replaces them."""
        base = match.fields or (match.event and match.event.encoding)
        if not base or not (added or replaced):
            return [match]
        decoder, replaced = Decoder(self.pmu, self.pmu.units[match.unit]), dict(replaced)
        if "fe_thres" in replaced and "frontend" in base:
            low, mask = _FE_THRESHOLD
            replaced["frontend"] = base["frontend"] & ~(mask << low) | replaced.pop("fe_thres") << low
        try:
            config = decoder.replaced(joined(decoder.pack(base), decoder.pack(added)), replaced)
        except EncodingError as error:
            is_same = not replaced and all(base.term(term) == value for term, value in added.items())
            return [match if is_same else Match(self.pmu, match.unit, None, remark=str(error))]
        named = [*added, *replaced, *base]
        fields, own = _encoding(decoder, config, named), match.event and match.event.encoding
        if not own or (fields.code, fields.umask) != (base.code, base.umask):
            return self._decoded(decoder, config, named)
        before, after = decoder.terms(decoder.pack(base), named), decoder.terms(config, named)
        changed = {term: after.get(term, 0) for term in after | before if after.get(term) != before.get(term)}
        if not changed:
            return [match]
        twins = [each.name for each, more in decoder.selected(config, named) if not more]
        if twins and match.event and match.event.withheld:
            return self._decoded(decoder, config, named)
        remark = f"that is the encoding of {' and '.join(twins)}" if twins else match.remark
        return [replace(match, modifiers={**match.modifiers, **changed}, fields=fields, remark=remark)]


def _encoding(decoder: Decoder, config: Config, named: Sequence[str]) -> Encoding:
    number_terms = [term for term in decoder.fields if re.search("event(id)?$", term)]
    return Encoding(**dict.fromkeys(number_terms[:1], 0) | decoder.terms(config, named))
