"""Reads perf's event tables: a model's folder in tools/perf/pmu-events/arch, or one of its files."""

import re
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.ingest import Reading, ReadOptions
from evgen.ingest.perf_json import mapfile
from evgen.ingest.perf_json.problems import Problem
from evgen.ingest.perf_json.tables import Tables
from evgen.ingest.perf_json.tree import ARCHITECTURES, MAPFILE, Place, find, locate, table_files
from evgen.model import SNAPSHOT_VERSION, Cpu, Document, Snapshot
from evgen.model.naming import slug
from evgen.system.errors import NoEventsError, unknown
from evgen.system.inputs import sha256
from evgen.vendors.arm import cores

__all__ = ["Inspection", "Problem", "find", "inspect", "read"]


class Inspection(NamedTuple):
    """All that can be learnt of a model's tables, however faulty some are."""

    snapshots: list[Snapshot]  # one for each CPU that the folder serves; none if it has no events
    problems: list[Problem]  # those in the mapfile and the standard files recur for each model
    place: Place  # an origin's file is `place.root / origin.document`
    rows: list[mapfile.Row]  # the mapfile's rows for this folder
    files: list[Path]  # everything that was read, or would have been


def read(path: Path, options: ReadOptions) -> Reading:
    found = inspect(path, options)
    for problem in found.problems:
        if problem.rule == "unreadable":
            raise problem.error()
    if not found.snapshots:
        raise NoEventsError(path, "lists no events")
    warnings = [str(problem.error()) for problem in found.problems]
    cpu = found.snapshots[0].cpu
    if not (found.place.top or options.pmu or cpu.cpu_ids):
        warnings.append(
            f"{path}: no mapfile names the CPU, so it is taken for {cpu.id}; --pmu overrides that"
        )
    return Reading(found.snapshots, warnings)


def inspect(path: Path, options: ReadOptions) -> Inspection:
    """Like `read`, but a faulty entry or file is a Problem, and hides nothing else."""
    place = locate(path)
    alone = None if path.is_dir() else place.folder / path.name
    own = [alone] if alone else table_files(place.folder)
    shared = table_files(place.top) if place.top and place.top != place.folder else []
    standard = Tables(shared, place) if shared else None
    tables = Tables(own, place, standard)
    maps = [place.top / MAPFILE] if place.top else []
    every_row, problems = mapfile.read_mapfile(*maps) if maps else ([], [])
    rows = [row for row in every_row if mapfile.serves(row, place)]
    problems += [*(standard.problems if standard else ()), *tables.problems]
    snapshots = []
    if tables.events:
        cpus = mapfile.cpus(place, rows, _architecture(place, rows, tables))
        document = _document(place, alone, rows, tables)
        snapshots = [_snapshot(cpu, document, tables) for cpu in _chosen(cpus, options.pmu, path)]
    return Inspection(snapshots, problems, place, rows, [*own, *shared, *maps])


def _architecture(place: Place, rows: list[mapfile.Row], tables: Tables) -> str:
    """The name of the architecture's folder; if that was renamed or left behind, the content tells."""
    if place.top and place.top.name in ARCHITECTURES:
        return place.top.name
    if rows:
        return "x86" if re.match("GenuineIntel|AuthenticAMD", rows[0].cpu_id) else "arm64"
    only_x86 = any("." in each.name or each.encoding.umask or each.counters for each in tables.events)
    return "x86" if only_x86 else "arm64"


def _chosen(cpus: list[Cpu], wanted: str | None, path: Path) -> list[Cpu]:
    if wanted is None:
        return cpus
    if named := [cpu for cpu in cpus if cpu.id == wanted]:
        return named
    if len(cpus) > 1:
        raise NoEventsError(path, unknown("PMU", wanted, [cpu.id for cpu in cpus]))
    return [cores.by_id(wanted) or replace(cpus[0], id=wanted, name=wanted)]


def _document(place: Place, alone: Path | None, rows: list[mapfile.Row], tables: Tables) -> Document:
    parts = [*(Path(place.model).parts if place.top else ()), *([alone.stem] if alone else ())]
    return Document(
        "perf-json",
        slug(" ".join(parts)) or "tables",
        f"perf's event tables, {'/'.join(parts)}" if parts else "perf's event tables",
        "GPL-2.0-only",
        sha256("".join(tables.digests).encode()),
        revision=(rows[0].version.removeprefix("v") or None) if rows else None,
    )


def _snapshot(cpu: Cpu, document: Document, tables: Tables) -> Snapshot:
    return Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=cpu,
        document=document,
        units=tuple(unit for _, unit in sorted(tables.units.items())),
        events=tuple(tables.events),
        skipped=tuple(tables.skipped),
    )
