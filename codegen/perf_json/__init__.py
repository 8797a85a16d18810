"""The `perf-json` target: a tree shaped like the kernel's tools/perf/pmu-events/arch."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from evgen.codegen import EmitOptions, Omission, Output, Speller
from evgen.codegen.perf_json.mapfile import HEADER, folder, in_order, narrowed, rows, source_of
from evgen.codegen.perf_json.selection import not_emitted, select, unit_obstacle
from evgen.codegen.perf_json.styles import style_of
from evgen.codegen.perf_json.texts import name_of
from evgen.formats import perf, releases
from evgen.formats.perf import jevents
from evgen.formats.perf.words import event_name
from evgen.model import Event, Pmu
from evgen.system.errors import NotApplicableError
from evgen.vendors import vendor_of

__all__ = [
    "check_applies",
    "entry",
    "folder",
    "generate",
    "join",
    "metric_entries",
    "rows",
    "select",
    "speller",
    "topic",
    "topic_files",
]


def check_applies(pmu: Pmu) -> None:
    cpu = pmu.cpu
    vendor_of(cpu).perf_architecture(cpu)
    if not (source_of(pmu) or vendor_of(cpu).by_number or any(unit.format for unit in pmu.units.values())):
        raise NotApplicableError("evgen does not know that Linux's driver takes these numbers as they are")
    if cpu.id.replace("-", "_").rpartition("_")[2] == "sys":
        raise NotApplicableError("jevents.py takes a folder whose name ends in `sys` for a system's tables")
    obstacles = [unit_obstacle(cpu, unit) for unit in pmu.units.values()]
    if obstacles and all(obstacles):
        raise NotApplicableError(obstacles[0])


def generate(pmu: Pmu, options: EmitOptions) -> Output:
    events, omitted = select(pmu, jevents.of_release(releases.linux_for(pmu.id, options.linux)))
    architecture = vendor_of(pmu.cpu).perf_architecture(pmu.cpu)
    texts, losses = topic_files(pmu, events, perf.standard_events(architecture, options.linux), options.linux)
    files = {f"{architecture}/{folder(pmu)}/{name}": text for name, text in texts.items()}
    return Output(files, [*omitted, *losses, *not_emitted(pmu)], {f"{architecture}/mapfile.csv": rows(pmu)})


def topic_files(
    pmu: Pmu, events: list[Event], standard: Mapping[str, int] | None = None, linux: str | None = None
) -> tuple[dict[str, str], list[Omission]]:
    """The text of each file in the CPU's folder, and what they lack of its metrics.

    `standard` gives the code of each upper-case name that `ArchStdEvent` may refer to; by default, those
    that every release has.
    """
    style = style_of(pmu.cpu)
    tables: dict[str, Any] = style.further_tables(pmu) | style.tables(pmu, events, standard)
    omitted: list[Omission] = []
    if pmu.metrics:
        from evgen.codegen.perf_json import metrics

        by_topic, groups, omitted = metrics.tables(pmu, events, releases.linux_for(pmu.id, linux))
        tables |= {name: [*tables.get(name, ()), *table] for name, table in by_topic.items()}
        tables |= {"metricgroups": groups} if groups else {}
    return {f"{name}.json": _text(table) for name, table in sorted(tables.items())}, omitted


def entry(pmu: Pmu, event: Event, standard: Mapping[str, int] | None = None) -> dict[str, str]:
    """The entry of one event that `select` keeps."""
    ((only,),) = style_of(pmu.cpu).tables(pmu, [event], standard).values()
    return dict(only)


def metric_entries(pmu: Pmu, keys: Iterable[tuple[str, str]]) -> dict[tuple[str, str], dict[str, str] | str]:
    """The entry of each of these metrics for every release, or why perf could not evaluate it."""
    from evgen.codegen.perf_json import metrics

    return metrics.entries(pmu, keys, releases.linux_for(pmu.id, None))


def topic(pmu: Pmu, event: Event) -> str:
    return style_of(pmu.cpu).topic(pmu, event)


def join(path: str, rows: Sequence[str]) -> str:
    return "".join(f"{row}\n" for row in (HEADER, *narrowed(in_order(rows))))


def speller(pmu: Pmu) -> Speller:
    """The command that counts an event."""
    written = {id(each) for each in select(pmu)[0]}
    return lambda event: _command(pmu, event) if id(event) in written else None


def _command(pmu: Pmu, event: Event) -> str:
    unit = pmu.units[event.unit]
    names = [event_name(name).lower() for name in (event.leader, name_of(event, pmu.cpu)) if name]
    if unit.kind == "core" and unit.name != "cpu":  # the other kind of core may have the same name
        names = [f"{unit.name}/{name}/" for name in names]
    selector = f"'{{{','.join(names)}}}'" if event.leader else names[0]
    return f"perf stat {'-a ' if unit.kind == 'uncore' else ''}-e {selector}"


def _text(table: object) -> str:
    return msgspec.json.format(msgspec.json.encode(table), indent=4).decode() + "\n"
