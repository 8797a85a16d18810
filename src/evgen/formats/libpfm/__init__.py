"""What libpfm4 calls each CPU and its table, and how it spells an event's name."""

import re
from functools import cache
from typing import NamedTuple

from evgen.formats import releases
from evgen.model import Cpu
from evgen.system import data
from evgen.vendors import vendor_of
from evgen.vendors.arm import arch_events

# A name without a dot that needs a unit mask all the same is its event's default one, and is called so.
DEFAULT_UMASK = "DEFAULT"
# The library reads these as modifiers or as a raw mask. It tells `I` from `i=1`, but `u` rarely has a value.
_RESERVED_UMASK = re.compile(r"(?i:[ukh]|0x.*)|[eict]|ldlat|intx|intxcp|fe_thres")
_HYBRID_TABLE = re.compile(r"(.+?)(?:_(cpu_[a-z]+))?")


class Names(NamedTuple):
    """One core PMU in libpfm4."""

    vendor: str
    pmu_id: str
    unit: str
    pmu: str  # what a user types before `::`
    header: str
    array: str
    modifiers: str | None  # the macro for `modmsk`, without its `_ATTRS`
    stock_array: str | None = None  # the array that serves the CPU in libpfm4
    architecture: str | None = None  # of a core that evgen does not otherwise know
    edge_needs_cmask: bool = False
    models: frozenset[int] = frozenset()  # its share of a descriptor that detects several PMUs
    since: str = "4.13"  # the first release with `stock_array`
    symbols: str | None = None  # the start of its descriptor's name, where that is not `stem`

    @property
    def stem(self) -> str:
        """The start of the table's C symbols, such as `arm_n1`."""
        return self.array.removesuffix("_pe")

    def stock_in(self, release: releases.Release) -> str | None:
        """The array that serves the CPU in a release."""
        return self.stock_array if releases.is_since(release["version"], self.since) else None


@cache
def known() -> tuple[Names, ...]:
    arm_rows, intel_rows = (
        [[cell.strip("-") for cell in row] for row in data.rows(f"formats/libpfm/{vendor}.txt")]
        for vendor in ("arm", "intel")
    )
    return (
        *(
            Names("arm", pmu_id, "cpu", pmu, header, array, modifiers or None, shared or array)._replace(
                architecture=architecture or None, since=since, symbols=symbols or None
            )
            for pmu_id, pmu, header, array, modifiers, architecture, since, shared, symbols in arm_rows
        ),
        *(
            _intel(pmu_id, unit, table, modifiers)._replace(
                pmu=pmu,
                stock_array=f"intel_{stock.partition('@')[0]}_pe" if stock else None,
                since=stock.partition("@")[2] or "4.13",
                edge_needs_cmask=bool(edge),
                models=frozenset(int(model, 16) for model in models.split(",") if model),
            )
            for pmu_id, unit, pmu, table, stock, modifiers, edge, models in intel_rows
        ),
    )


def names(cpu: Cpu, unit: str) -> Names:
    """libpfm4's names for a core unit or, where it has none, names after its pattern."""
    vendor = vendor_of(cpu).name
    for each in known():
        if (each.pmu_id, each.unit, each.vendor) == (cpu.id, unit, vendor):
            return each
    word = re.sub(r"\W", "_", cpu.id if unit == "cpu" else f"{cpu.id}_{unit}", flags=re.ASCII)
    return {"arm": _arm(cpu, unit, word), "intel": _intel(cpu.id, unit, word)}[vendor]


def guess_pmu(stem: str) -> tuple[str, str]:
    """The PMU id and the unit behind an unknown table's or descriptor's name: the inverse of `names`."""
    if stem.startswith("arm_"):
        word = re.sub(r"^ac(?=\d)", "cortex_a", stem.removeprefix("arm_"))
        word = re.sub(r"^(?=x\d)", "cortex_", word)
        return re.sub(r"^(?=[env]\d(ae)?$)", "neoverse_", word).replace("_", "-"), "cpu"
    match = _HYBRID_TABLE.fullmatch(stem.removeprefix("intel_"))
    return (match[1].replace("_", "-"), match[2] or "cpu") if match else (stem, "cpu")


def _intel(pmu_id: str, unit: str, table: str, modifiers: str = "V2") -> Names:
    header, array = f"intel_{table}_events.h", f"intel_{table}_pe"
    return Names("intel", pmu_id, unit, table, header, array, f"INTEL_{modifiers}")


def _arm(cpu: Cpu, unit: str, word: str) -> Names:
    short = word.removeprefix("neoverse_")
    pmu = "arm_" + re.sub(r"^cortex_a(?=\d)", "ac", short)
    return Names("arm", cpu.id, unit, pmu, f"arm_{word}_events.h", f"arm_{short}_pe", _arm_modifiers(cpu))


def _arm_modifiers(cpu: Cpu) -> str | None:
    """Filtering by privilege level came with the second version of the PMU."""
    if cpu.architecture.startswith("armv9"):
        return "ARMV9"
    version = "pmuv3" if cpu.architecture == "arm" else arch_events.pmu_version(cpu)
    return {None: None, "pmuv1": None, "pmuv2": "ARMV7_A15"}.get(version, "ARMV8")


def plain_name(name: str) -> str:
    """The name without the characters that separate events, unit masks and modifiers."""
    return re.sub(r"\W", "_", name, flags=re.ASCII)


def split_name(name: str) -> tuple[str, str | None]:
    """The event and the unit mask of one of Intel's names: `A.B.C` gives `A` and `B_C`."""
    match = re.fullmatch(r"([^.:]+)[.:](.+)", name, re.DOTALL)
    if not match:
        return plain_name(name), None
    umask = plain_name(match[2])
    return plain_name(match[1]), "_" + umask if _RESERVED_UMASK.fullmatch(umask) else umask


def name_key(name: str) -> str:
    """A key that is equal for a vendor's name and for what the reader calls the same event in libpfm4."""
    return ".".join(filter(None, split_name(name))).upper().removesuffix(f".{DEFAULT_UMASK}")


def split_off(family: str, config: int) -> str:
    """The entry for those of a family's events that need an extra MSR and cannot share its main entry."""
    return f"{family}_{config:04X}"


def split_from(entry: str) -> str | None:
    """The family that an entry with this name may have been split from."""
    match = re.fullmatch(r"(.+)_[0-9A-F]{4,8}", entry)
    return match[1] if match else None
