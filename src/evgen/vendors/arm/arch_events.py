"""The event numbers and mnemonics that Arm's architecture defines, and the cores that they hold for."""

import re
from collections.abc import Mapping
from functools import cache

from evgen.model import Cpu, Event
from evgen.system import data
from evgen.vendors.arm import cores
from evgen.vendors.records import ArchEvent

VERSIONS = ("pmuv1", "pmuv2", "pmuv3", "pmuv3p1")
CPU_CYCLES = 0x11
CYCLE_COUNTER_PSEUDO_CODE = 0xFF  # how Armv7 software names the dedicated counter


@cache
def all_events() -> Mapping[int, ArchEvent]:
    """Every event of any version, by number."""
    return {
        int(code, 16): ArchEvent(int(code, 16), name, since, "recommended" in flags, "trace-only" in flags)
        for code, name, since, *flags in data.rows("vendors/arm/events.txt")
    }


def pmu_version(cpu: Cpu) -> str | None:
    """One of VERSIONS, or None where no architectural events apply: Armv6, M profile, system blocks."""
    match = re.fullmatch(r"armv([789](?:\.\d+)?)(?:-[ar])?", cpu.architecture)
    if not match:
        return None
    if match[1] == "7":
        return "pmuv2" if cpu.id in cores.PMUV2_CORES else "pmuv1"
    return "pmuv3" if match[1] in ("8", "8.0") else "pmuv3p1"


def defined_events(cpu: Cpu) -> Mapping[int, ArchEvent]:
    """The events whose numbers mean on this core what the architecture says.

    Recommended numbers count only on Arm's own PMUv3 cores: any other may have put them to another use.
    """
    known = cores.by_id(cpu.id)
    return _defined_events(pmu_version(cpu), known is not None and known.vendor == "Arm")


@cache
def _defined_events(version: str | None, by_arm: bool) -> Mapping[int, ArchEvent]:
    versions = VERSIONS[: VERSIONS.index(version) + 1] if version else ()
    follows_advice = by_arm and "pmuv3" in versions
    return {
        code: event
        for code, event in all_events().items()
        if event.since in versions and (follows_advice or not event.recommended)
    }


def spelling(name: str) -> str:
    """A key that is equal for spellings of one mnemonic, such as L1D_CACHE_LD and l1d_cache_rd."""
    name = name.upper()
    return name[:-2] + {"_LD": "RD", "_ST": "WR"}.get(name[-3:], name[-2:])


def named(name: str) -> ArchEvent | None:
    """The event that some version of the architecture calls so, in any spelling."""
    return _by_spelling().get(spelling(name))


@cache
def _by_spelling() -> Mapping[str, ArchEvent]:
    return {spelling(event.name): event for event in all_events().values()}


def is_cycle_counter(event: Event) -> bool:
    """Whether a tool's entry stands for the dedicated cycle counter."""
    if event.counters is not None and event.counters.dedicated:
        return event.code in (CPU_CYCLES, CYCLE_COUNTER_PSEUDO_CODE)
    return event.code == CYCLE_COUNTER_PSEUDO_CODE and event.name.upper() == "CPU_CYCLES"
