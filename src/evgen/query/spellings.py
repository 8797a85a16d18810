"""How each tool spells an event, and whether it does so as it ships."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, cast

from evgen.codegen import SPELLERS, Speller, SpellingGenerator, generator
from evgen.formats import libpfm
from evgen.formats.libpfm import shipped
from evgen.formats.table import traits_of
from evgen.model import Event, Pmu, Unit
from evgen.model.encoding import Config, Encoding, EncodingError, pack
from evgen.query.decoding import ways
from evgen.system.errors import NotApplicableError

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
    def __init__(self, pmu: Pmu) -> None:
        self._pmu = pmu
        self._spellers = dict(_spellers(pmu))
        self._listed = set(map(id, pmu.events))
        self._shipped: dict[str, dict[Config, list[str]]] = {}

    def of(self, event: Event) -> Spelled:
        if event.withheld or event.state not in ("ok", "deprecated"):
            return Spelled({}, {}, None)
        unit = self._pmu.units[event.unit]
        found = {tool: spelling for tool, spell in self._spellers.items() if (spelling := spell(event))}
        caveats = {tool: _CAVEATS[tool] for tool in found}
        if stock := self._in_libpfm(event, unit):
            found["libpfm4"] = stock
            caveats.pop("libpfm4", None)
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
        if not (table := shipped.table_of(self._pmu.cpu, unit)):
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


def _spellers(pmu: Pmu) -> Iterator[tuple[str, Speller]]:
    for tool, target in SPELLERS.items():
        module = cast(SpellingGenerator, generator(target))
        with suppress(NotApplicableError):
            module.check_applies(pmu)
            yield tool, module.speller(pmu)
