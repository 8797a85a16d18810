"""The names that libpfm4 takes as it ships, which often are not the vendor's. They are in shipped.txt."""

from collections.abc import Mapping, Sequence
from functools import cache
from operator import or_
from typing import NamedTuple

from evgen.formats import libpfm
from evgen.model import Cpu, Unit
from evgen.model.encoding import Config
from evgen.system import data
from evgen.vendors import vendor_of

RELEASE = "libpfm4 4.13"


class ShippedTable(NamedTuple):
    pmu: str  # what a user types before `::`
    configs: Mapping[str, Config]  # by EVENT or EVENT:UMASK, in upper case
    combining: frozenset[str]  # the events whose unit masks combine by their bits

    def encode(self, event: str, umasks: Sequence[str]) -> Config | None:
        event = event.upper()
        parts = [self.configs.get(f"{event}:{each.upper()}") for each in umasks] or [self.configs.get(event)]
        if len(parts) > 1 and event not in self.combining:
            return None
        whole = Config()
        for part in parts:
            if part is None:
                return None
            whole = Config(*map(or_, whole, part))
        return whole


def pmu_names(cpu: Cpu, unit: Unit) -> list[str]:
    """What may stand before `::` for a core unit, in the library or with evgen's table."""
    vendor = vendor_of(cpu)
    if vendor.name not in {each.vendor for each in libpfm.known()}:
        return [*vendor.short_names(cpu), cpu.id] if cpu.id in vendor.known() else [cpu.id]
    return [each.pmu for each in libpfm.known() if (each.pmu_id, each.unit) == (cpu.id, unit.name)] or [
        libpfm.names(cpu, unit.name).pmu
    ]


def table_of(cpu: Cpu, unit: Unit, wanted: str | None = None) -> ShippedTable | None:
    """`wanted` chooses where the library has several PMUs for one of evgen's."""
    names = pmu_names(cpu, unit) if unit.kind == "core" else []
    return _table(wanted if wanted in names else names[0]) if names else None


@cache
def _table(pmu: str) -> ShippedTable | None:
    configs, combining = {}, set()
    for line in (data.PACKAGE / "formats/libpfm/shipped.txt").read_text("ascii").splitlines():
        pmus, _, row = line.partition(" ")
        if pmu in pmus.split(","):
            marked, *cells = row.split()
            event = marked.removesuffix("+").upper()
            if marked.endswith("+"):
                combining.add(event)
            for umask, _, words in (cell.partition("=") for cell in cells):
                name = f"{event}:{umask.upper()}" if umask else event
                configs[name] = Config(*(int(each, 16) for each in words.split(":")))
    return ShippedTable(pmu, configs, frozenset(combining)) if configs else None
