"""The `perf-json` target: a tree shaped like the kernel's tools/perf/pmu-events/arch."""

from collections.abc import Sequence
from operator import itemgetter

import msgspec

from evgen.codegen import EmitOptions, Output
from evgen.codegen.perf_json import mapfile
from evgen.codegen.perf_json.entries import Entry, entry, unit_keys, x86_entry
from evgen.codegen.perf_json.selection import select, unit_obstacle
from evgen.codegen.perf_json.topics import topic
from evgen.codegen.perf_json.words import event_name
from evgen.errors import NotApplicableError
from evgen.model import Event, Pmu


def check_applies(pmu: Pmu) -> None:
    cpu = pmu.cpu
    if not cpu.is_arm and cpu.architecture != "x86":
        raise NotApplicableError("evgen writes perf's tables for Arm and Intel CPUs only")
    if cpu.is_arm and cpu.architecture.endswith("-m"):
        raise NotApplicableError("Linux has no PMU driver for M-profile cores")
    if cpu.id.replace("-", "_").rpartition("_")[2] == "sys":
        raise NotApplicableError("jevents.py takes a folder whose name ends in `sys` for a system's tables")
    obstacles = [unit_obstacle(cpu, unit) for unit in pmu.units.values()]
    if obstacles and all(obstacles):
        raise NotApplicableError(obstacles[0])


def generate(pmu: Pmu, options: EmitOptions) -> Output:
    events, omitted = select(pmu)
    tables = _arm_tables(pmu, events) if pmu.cpu.is_arm else _x86_tables(pmu, events)
    architecture = mapfile.architecture(pmu.cpu)
    folder = f"{architecture}/{mapfile.folder(pmu.cpu)}"
    files = {f"{folder}/{name}.json": _layout(table) for name, table in sorted(tables.items())}
    return Output(files, omitted, {f"{architecture}/mapfile.csv": mapfile.rows(pmu)})


def join(path: str, rows: Sequence[str]) -> str:
    return "".join(f"{row}\n" for row in (mapfile.HEADER, *rows))


def spell(pmu: Pmu, event: Event) -> str | None:
    """The command that counts the event."""
    if event not in select(pmu)[0]:
        return None
    unit = pmu.units[event.unit]
    names = [event_name(name).lower() for name in (event.leader, event.name) if name]
    if unit.kind == "core" and unit.name != "cpu":  # the other kind of core may have the same name
        names = [f"{unit.name}/{name}/" for name in names]
    selector = f"'{{{','.join(names)}}}'" if event.leader else names[0]
    return f"perf stat {'-a ' if unit.kind == 'uncore' else ''}-e {selector}"


def _arm_tables(pmu: Pmu, events: list[Event]) -> dict[str, bytes]:
    tables: dict[str, list[Entry]] = {}
    for event in sorted(events, key=lambda each: (each.code, each.name)):
        tables.setdefault(topic(pmu, event), []).append(entry(pmu, event))
    return {name: msgspec.json.encode(table) for name, table in tables.items()}


def _x86_tables(pmu: Pmu, events: list[Event]) -> dict[str, bytes]:
    units = {name: unit_keys(unit) for name, unit in pmu.units.items()}
    tables: dict[str, list[Entry]] = {}
    for event in sorted(events, key=lambda each: each.unit):
        tables.setdefault(topic(pmu, event), []).append(x86_entry(event, units[event.unit]))
    return {
        name: msgspec.json.encode(sorted(table, key=itemgetter("EventName")), order="sorted")
        for name, table in tables.items()
    }


def _layout(table: bytes) -> str:
    return msgspec.json.format(table, indent=4).decode() + "\n"
