"""How each tool spells an event, and whether it does so as it ships."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import NamedTuple, cast

from msgspec.structs import replace

from evgen.codegen import SPELLERS, Speller, SpellingGenerator, generator
from evgen.formats import libpfm
from evgen.formats.libpfm import shipped
from evgen.formats.table import traits_of
from evgen.model import Event, Pmu, Unit
from evgen.model.encoding import Config, Encoding, EncodingError, pack
from evgen.query.decoding import ways
from evgen.query.names import letters
from evgen.system.errors import NotApplicableError

_GAP = "[^A-Z0-9]*"
_MOST_NARROWED = 16  # events, beyond which laying out the whole tables is as quick
_NEEDS_TABLE = "needs evgen's table"
_CAVEATS = {
    "perf": f"{_NEEDS_TABLE}, unless your perf has this name",
    "libpfm4": f"{_NEEDS_TABLE}: {shipped.RELEASE} has no name for this",
    "sysfs": f"{_NEEDS_TABLE}, unless your kernel has this file",
}


class Spelled(NamedTuple):
    spellings: Mapping[str, str]  # by tool
    caveats: Mapping[str, str]  # by tool, where the spelling is not known to work without evgen's table
    raw: str | None  # a perf command that needs no table


class Spellings:
    def __init__(self, pmu: Pmu, events: Sequence[Event]) -> None:
        """It answers for these events."""
        self._pmu, self._listed = pmu, set(map(id, pmu.events))
        is_narrow = len(events) <= _MOST_NARROWED and self._listed.issuperset(map(id, events))
        self._speller = cache(partial(_speller, _narrowed(pmu, events) if is_narrow else pmu))
        self._shipped: dict[str, dict[Config, list[str]]] = {}

    def of(self, event: Event) -> Spelled:
        if event.withheld or event.state not in ("ok", "deprecated"):
            return Spelled({}, {}, None)
        unit = self._pmu.units[event.unit]
        stock = {"libpfm4": name} if (name := self._in_libpfm(event, unit)) else {}
        ours = {tool: self._speller(target)(event) for tool, target in SPELLERS.items() if tool not in stock}
        found = {tool: spelling for tool, spelling in ours.items() if spelling} | stock
        caveats = {tool: _CAVEATS[tool] for tool in found if tool not in stock}
        if id(event) not in self._listed:  # the driver's own event is in no table: perf finds it in sysfs
            group = ",".join(f"{unit.kernel_name}/{name}/" for name in (event.leader, event.name) if name)
            found["perf"] = f"perf stat -e '{{{group}}}'" if event.leader else f"perf stat -e {group}"
            caveats.pop("sysfs", None)
        elif (event.unit, event.name.lower(), event.encoding) in self._in_perf:
            caveats.pop("perf", None)
        raw = raw_command(self._pmu, unit, ways(event)[0], event) if self._pmu.config(event) else None
        return Spelled({tool: found[tool] for tool in SPELLERS if tool in found}, caveats, raw)

    @cached_property
    def _in_perf(self) -> set[tuple[str, str, Encoding]]:
        """What perf's own tables have, if the user has ingested them."""
        return {
            (event.unit, event.name.lower(), event.encoding)
            for source in self._pmu.sources
            if traits_of(source.document).feeds_perf
            for event in source.events
            if event.perf_entry
        }

    def _in_libpfm(self, event: Event, unit: Unit) -> str | None:
        """A name that the library encodes to the event: the vendor's, else the one most like it."""
        if not unit.format or not (table := shipped.table_of(self._pmu.cpu, unit)):
            return None
        if unit.name not in self._shipped:
            self._shipped[unit.name] = {}
            for name, config in table.configs.items():
                self._shipped[unit.name].setdefault(config, []).append(name)
        names = [name for each in _configs(event, unit) for name in self._shipped[unit.name].get(each, ())]
        own = libpfm.name_key(event.name)

        def likeness(name: str) -> tuple[bool, bool, bool]:
            key = libpfm.name_key(name)
            return key == own, key.partition(".")[0] == own.partition(".")[0], "." in key

        return f"{table.pmu}::{max(names, key=likeness)}" if names else None


def raw_command(pmu: Pmu, unit: Unit, encoding: Encoding, event: Event | None = None) -> str | None:
    """The command that counts an encoding which the driver takes, with no table."""
    if unit.kind == "spe" or (event and event.leader):
        return None
    with suppress(EncodingError):
        config, *others = pack(encoding, unit.format)
        # A core's name in sysfs depends on the firmware, and this form does without it.
        if unit.kind == "core" and not any(others) and sum(e.kind == "core" for e in pmu.units.values()) == 1:
            return f"perf stat -e r{config:x}"
    wanted: Sequence[str] = (event and event.parameters) or unit.parameters
    terms = [str(encoding), *(f"{name}=?" for name in wanted if name not in encoding)]
    return f"perf stat {'-a ' * (unit.kind == 'uncore')}-e {unit.kernel_name}/{','.join(terms)}/"


def _configs(event: Event, unit: Unit) -> Iterator[Config]:
    for encoding in ways(event):
        with suppress(EncodingError):
            yield pack(encoding, unit.format)


def _narrowed(pmu: Pmu, events: Sequence[Event]) -> Pmu:
    """The PMU with only what bears on these events' spellings: their families, and names that may clash."""
    if not all(name.isascii() for each in events for name in each.names):
        return pmu  # each tool makes something else of such a name
    own, units = {letters(name) for each in events for name in each.names}, {each.unit for each in events}
    stems = {letters(name.replace(":", ".").partition(".")[0]) for each in events for name in each.names}
    # Any name that has a stem's letters first, whatever stands between them, or that is not ASCII.
    starts = ("".join(f"{_GAP}{letter}" for letter in stem) for stem in stems)
    is_kin = re.compile("|".join([*starts, r"[\0-\x7f]*[^\0-\x7f]"]), re.IGNORECASE).match
    kin = [e for e in pmu.events if e.unit in units and (is_kin(e.name) or any(map(is_kin, e.aliases)))]
    extra = {
        unit: {k for k, v in pmu.units[unit].format.items() if v.startswith("config1:")} for unit in units
    }
    # A family's other members matter only if libpfm4 may split it, and offcore families are huge.
    if len({_selector(each, extra[each.unit]) for each in kin}) == 1:
        kin = [e for e in kin if any(letters(n) in own or not n.isascii() for n in (e.name, *e.aliases))]
    return replace(pmu, events=tuple(kin))


def _selector(event: Event, extra: Iterable[str]) -> tuple[object, ...]:
    """Its terms, with the values of those that are not in the `extra` register."""
    terms = event.encoding.terms
    for term in terms.keys() & extra:
        terms[term] = 0
    return tuple(terms.items())


def _speller(pmu: Pmu, target: str) -> Speller:
    module = cast(SpellingGenerator, generator(target))
    try:
        module.check_applies(pmu)
    except NotApplicableError:
        return lambda event: None
    return module.speller(pmu)
