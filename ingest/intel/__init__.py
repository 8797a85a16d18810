"""Intel's perfmon JSON: core, hybrid and uncore event lists, alone or through their mapfile."""

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from evgen.ingest import Reading, ReadOptions
from evgen.ingest.intel import mapfile, models, records
from evgen.ingest.intel.events import Converter
from evgen.ingest.intel.metrics import with_metrics
from evgen.ingest.intel.traps import traps
from evgen.ingest.intel.uncore_config import with_uncore_config
from evgen.model import SNAPSHOT_VERSION, Document, Snapshot
from evgen.model.diagnostic import Damage, Diagnostic, Place
from evgen.system import inputs
from evgen.system.errors import InputError, NoEventsError
from evgen.vendors.intel.cpu_ids import unmatchable

LICENCE = "BSD-3-Clause"


def find(folder: Path) -> Iterator[Path | NoEventsError]:
    """The event lists of the tree whose mapfile is in `folder`, and why each other JSON file is not one."""
    rows = mapfile.rows(folder / mapfile.NAME)
    lists = {name for name, some in rows.items() if any(row.type in mapfile.EVENT_TYPES for row in some)}
    present = set(_json_files(folder))
    absent = {name.lower(): name for name in lists - present}
    for name in sorted(lists | present):
        path = folder / name
        if name not in rows and (right := absent.get(name.lower().removesuffix(".txt"))):
            raise InputError(path, f"{mapfile.NAME} calls this file {right}; rename it")
        if name not in rows and name.endswith("_metrics_perf.json"):
            yield NoEventsError(
                path, "metrics, which are read with the event list of the model that it names"
            )
        elif name not in rows:
            yield NoEventsError(path, f"not named in {mapfile.NAME}")
        elif name not in lists:
            yield NoEventsError(path, f"not an event list: {mapfile.NAME} calls it {rows[name][0].type!r}")
        elif os.path.lexists(path):
            yield path
        else:
            yield NoEventsError(path, f"missing, though line {rows[name][0].line} of {mapfile.NAME} names it")


def read(path: Path, options: ReadOptions) -> Reading:
    content = inputs.read_bytes(path)
    file = records.decode(inputs.decode(content, path), path)
    identity, diagnostics = _identify(path, file, options)
    title = file.title or f"Intel performance monitoring events: {identity.name}"
    version = file.version or identity.version
    document = Document("intel", identity.name.lower(), title, LICENCE, inputs.text_sha256(content), version)
    snapshots: list[Snapshot] = []
    damage = Damage(goes_on=options.audit)
    for cpu, uses in groupby(_chosen(identity.uses, options.pmu), lambda use: use.cpu):
        converters = [Converter(path, f"{identity.name}.json", file, use) for use in uses]
        snapshot = Snapshot(
            version=SNAPSHOT_VERSION,
            cpu=replace(cpu, id=options.pmu or cpu.id),
            document=document,
            events=sum((each.events(damage) for each in converters), ()),
            units=sum((each.units() for each in converters), ()),
        )
        if options.audit and not snapshots:
            diagnostics += traps(path, file.records, snapshot)
        if tree := mapfile.naming(path):
            where = Path(os.path.abspath(path)), tree[0].parent
            if all(unit.kind != "core" for unit in snapshot.units):
                snapshot = with_uncore_config(snapshot, *where)
            elif not options.audit:
                snapshot = with_metrics(snapshot, *where)
        snapshots.append(snapshot)
        diagnostics += [doubt for each in converters for doubt in each.doubts()]
    return Reading(snapshots, [*diagnostics, *damage.found])


def _identify(
    path: Path, file: records.EventFile, options: ReadOptions
) -> tuple[models.FileIdentity, list[Diagnostic]]:
    """The file's models, and any warnings about them."""
    if found := mapfile.naming(path):
        table, name = found
        rows = mapfile.rows(table)
        if own := [row for row in rows[name] if row.type in mapfile.EVENT_TYPES]:
            faults = [each for row in own for each in unmatchable(row.cpu_id, Place(table, row.line))]
            return models.by_mapfile(name, rows | {name: own}), faults
    identity = models.by_content(path, file, options.pmu)
    unmapped = f"no {mapfile.NAME} gives this model's CPU ids, so perf cannot pick its events"
    return identity, [] if identity.uses[0].cpu.cpu_ids else [Diagnostic(None, Place(path), unmapped)]


def _chosen(uses: Sequence[models.Use], pmu_id: str | None) -> Sequence[models.Use]:
    if pmu_id is None:
        return uses
    return [use for use in uses if use.cpu.id == pmu_id] or uses[:1]


def _json_files(folder: Path) -> Iterator[str]:
    for parent, _, files in inputs.walk(folder):
        below = parent.relative_to(folder)
        yield from (
            (below / name).as_posix() for name in files if name.lower().endswith((".json", ".json.txt"))
        )
