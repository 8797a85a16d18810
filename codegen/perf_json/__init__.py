"""The `perf-json` target: a tree shaped like the kernel's tools/perf/pmu-events/arch."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

import msgspec

from evgen.codegen import EmitOptions, Output, Speller
from evgen.codegen.perf_json import mapfile
from evgen.codegen.perf_json.entries import entry, unit_key, x86_entry
from evgen.codegen.perf_json.selection import select, unit_obstacle
from evgen.codegen.perf_json.topics import topic, uncore_topic
from evgen.formats.perf.words import event_name
from evgen.model import Event, Pmu
from evgen.system.errors import NotApplicableError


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
    architecture = mapfile.architecture(pmu.cpu)
    folder = f"{architecture}/{mapfile.folder(pmu.cpu)}"
    files = {f"{folder}/{name}": text for name, text in topic_files(pmu, events).items()}
    return Output(files, omitted, {f"{architecture}/mapfile.csv": mapfile.rows(pmu)})


def topic_files(pmu: Pmu, events: list[Event], standard: Mapping[str, int] | None = None) -> dict[str, str]:
    """The text of each file in the CPU's folder. The arguments are as for `entries.entry`."""
    tables = _arm_tables(pmu, events, standard) if pmu.cpu.is_arm else _x86_tables(pmu, events)
    return {f"{name}.json": _text(table) for name, table in sorted(tables.items())}


def join(path: str, rows: Sequence[str]) -> str:
    return "".join(f"{row}\n" for row in (mapfile.HEADER, *rows))


def speller(pmu: Pmu) -> Speller:
    """The command that counts an event."""
    written = {id(each) for each in select(pmu)[0]}
    return lambda event: _command(pmu, event) if id(event) in written else None


def _command(pmu: Pmu, event: Event) -> str:
    unit = pmu.units[event.unit]
    names = [event_name(name).lower() for name in (event.leader, event.name) if name]
    if unit.kind == "core" and unit.name != "cpu":  # the other kind of core may have the same name
        names = [f"{unit.name}/{name}/" for name in names]
    selector = f"'{{{','.join(names)}}}'" if event.leader else names[0]
    return f"perf stat {'-a ' if unit.kind == 'uncore' else ''}-e {selector}"


def _arm_tables(pmu: Pmu, events: list[Event], standard: Mapping[str, int] | None) -> dict[str, list[Any]]:
    tables = defaultdict(list)
    for event in sorted(events, key=attrgetter("code", "name")):
        tables[topic(pmu, event)].append(entry(pmu, event, standard))
    return tables


def _x86_tables(pmu: Pmu, events: list[Event]) -> dict[str, list[Any]]:
    tables: dict[str, list[Any]] = defaultdict(list)
    unit_of = attrgetter("unit")
    for name, of_unit in groupby(sorted(events, key=unit_of), unit_of):
        unit = pmu.units[name]
        key = unit_key(unit)
        if unit.kind == "uncore":
            tables[uncore_topic(unit)] += [x86_entry(event, key, True) for event in of_unit]
        else:
            for event in of_unit:
                tables[topic(pmu, event)].append(x86_entry(event, key, False))
    return {name: sorted(table, key=attrgetter("EventName")) for name, table in tables.items()}


def _text(table: list[Any]) -> str:
    return msgspec.json.format(msgspec.json.encode(table), indent=4).decode() + "\n"
