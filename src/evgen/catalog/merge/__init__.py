"""Merges what several documents say about one CPU. The order in which they were ingested never matters."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from evgen.catalog.merge.contradictions import find_contradictions
from evgen.catalog.merge.events import merge_events
from evgen.catalog.merge.metrics import merge_metrics
from evgen.catalog.merge.rank import ranked
from evgen.formats.table import DEFAULT_RANK, traits_of
from evgen.model import Cpu, Pmu, Snapshot, Unit
from evgen.vendors import vendor_of


def merge(snapshots: Iterable[Snapshot], rank: Sequence[str] = DEFAULT_RANK) -> Pmu:
    """One PMU from one or more snapshots of it."""
    sources = ranked(snapshots, rank)
    cpu = _merge_cpus([source.cpu for source in sources])
    units = _merge_units(cpu, sources)
    groups = {name: text for each in reversed(sources) for name, text in each.metric_groups.items()}
    pmu = Pmu(cpu, units, (), sources, metrics=merge_metrics(cpu, sources), metric_groups=groups)
    pmu = replace(pmu, events=merge_events(pmu))
    return replace(pmu, contradictions=find_contradictions(pmu))


def _merge_cpus(cpus: list[Cpu]) -> Cpu:
    first = cpus[0]
    known = [core] if (core := vendor_of(first).catalogued(first)) else []
    vague = vendor_of(first).vague_architecture
    return replace(
        first,
        architecture=next(
            (cpu.architecture for cpu in known + cpus if cpu.architecture != vague), first.architecture
        ),
        vendor=next((cpu.vendor for cpu in cpus + known if cpu.vendor), None),
        cpu_ids=next((cpu.cpu_ids for cpu in cpus + known if cpu.cpu_ids), ()),
        revision=next((cpu.revision for cpu in cpus if cpu.revision), None),
    )


def _merge_units(cpu: Cpu, sources: Sequence[Snapshot]) -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for source in sources:
        for unit in source.units:
            # A unit that was read from a running kernel already has its driver's format.
            if unit.name not in units:
                from_manual = traits_of(source.document).typeset
                units[unit.name] = (
                    unit if unit.format else vendor_of(cpu).with_driver(cpu, unit, from_manual=from_manual)
                )
            higher = units[unit.name] = replace(units[unit.name], slots=units[unit.name].slots or unit.slots)
            # Where no count is stated, each of a model's files shows only some of the counters.
            if higher.counters is None or traits_of(source.document).infers_counters:
                general = max(higher.counters or 0, unit.counters or 0) or None
                fixed = max(higher.fixed_counters or 0, unit.fixed_counters or 0) or None
                units[unit.name] = replace(higher, counters=general, fixed_counters=fixed)
    return units
