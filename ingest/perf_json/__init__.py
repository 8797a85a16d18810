"""Reads perf's event tables: a model's folder in tools/perf/pmu-events/arch, or one of its files."""

import re
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from evgen.formats import releases
from evgen.formats.perf import jevents
from evgen.formats.perf.jevents import Jevents
from evgen.formats.perf.mapfile import MapRow, rows_of
from evgen.formats.perf.metric_entry import group_texts
from evgen.formats.perf.tree import ARCHITECTURES, ModelFolder, find, locate, table_files
from evgen.formats.table import FORMATS
from evgen.ingest import Reading, ReadOptions
from evgen.ingest.inspection import Listing, Table, locator
from evgen.ingest.perf_json import faults
from evgen.ingest.perf_json.tables import FolderEvents
from evgen.model import PMU_ID, SNAPSHOT_VERSION, Cpu, Document, Snapshot
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.naming import slug
from evgen.system.errors import InputError, NoEventsError, unknown
from evgen.system.inputs import sha256
from evgen.system.one_run import once
from evgen.vendors import VENDORS, vendor_of
from evgen.vendors.records import PerfFolder

__all__ = ["find", "read"]


def read(path: Path, options: ReadOptions) -> Reading:
    """An audit reads one file of a model with its siblings, as it may repeat a name of theirs."""
    place = locate(path)
    in_model = place.top not in (None, place.folder)
    alone = None if path.is_dir() or (options.audit and in_model) else place.folder / path.name
    own = [alone] if alone else table_files(place.folder)
    script, doubts = _script(place)
    standard, in_standard = (
        once(("standard", place.top), partial(_standard, place, script, options)) if in_model else (None, [])
    )
    tables = FolderEvents(own, place, script, standard, audit=options.audit)
    rows, problems = rows_of(place)
    problems += [*(standard.problems if standard else ()), *tables.problems]
    snapshots = []
    if tables.events:
        cpus = _cpus(place, rows, _architecture(place, rows, tables))
        groups = {} if alone or options.audit else group_texts(place.folder)
        tables.digests += [repr(groups)] if groups else []
        document = _document(place, alone, rows, tables)
        snapshots = [_snapshot(cpu, document, tables, groups) for cpu in _chosen(cpus, options.pmu, path)]
    damage = next((each for each in problems if each.rule == "unreadable"), None)
    if options.audit:
        cpu = snapshots[0].cpu if snapshots else None
        found = [
            each._replace(pmu=cpu.id) if cpu and each.place.path.parent == place.folder else each
            for each in problems
        ]
        found += [
            *doubts,
            *faults.in_mapfile(place, rows, cpu),
            *in_standard,
            *(e for each in own for e in faults.in_text(each, script)),
        ]
        whole = not damage and (path.is_dir() or len(table_files(place.folder)) == 1)
        return Reading(
            snapshots, found, [_table(alone or place.folder, place, rows, snapshots, whole)] if cpu else ()
        )
    if damage:
        raise damage.error()
    if not snapshots:
        raise NoEventsError(path, "lists no events")
    if not (place.top or options.pmu or snapshots[0].cpu.cpu_ids):
        guess = f"no mapfile names the CPU, so it is taken for {snapshots[0].cpu.id}; --pmu overrides that"
        problems.append(Diagnostic(None, Place(path), guess))
    return Reading(snapshots, problems)


def _standard(
    place: ModelFolder, script: Jevents, options: ReadOptions
) -> tuple[FolderEvents | None, list[Diagnostic]]:
    """The architecture's standard files, if it has any, and the faults that an audit finds in their text."""
    files = table_files(place.top) if place.top else []
    found = [each for path in files if options.audit for each in faults.in_text(path, script)]
    return FolderEvents(files, place, script, audit=options.audit) if files else None, found


def _script(place: ModelFolder) -> tuple[Jevents, list[Diagnostic]]:
    """If the tree's own cannot be followed, the tables are still read, by the newest rules that evgen has."""
    try:
        return jevents.of_tree(place), []
    except InputError as error:
        return jevents.of_release(releases.known("linux")[-1]), [Diagnostic.of(error, "not-checked")]


def _table(
    path: Path, place: ModelFolder, rows: list[MapRow], snapshots: list[Snapshot], whole: bool
) -> Table:
    if is_standard := place.top == place.folder:
        # Such a file defines events for the models to pick from, and offers none itself.
        defined = tuple(replace(each, state="unimplemented") for each in snapshots[0].events)
        snapshots = [replace(each, events=defined) for each in snapshots]
    locate = locator(place.root.joinpath)
    listings = [Listing(each, faults.stated_ids(place, rows, each.cpu)) for each in snapshots]
    start = Place(locate(snapshots[0].events[0])[0].path, 1)
    return Table(FORMATS["perf-json"], path, listings, start, locate, whole and not is_standard)


def _architecture(place: ModelFolder, rows: list[MapRow], tables: FolderEvents) -> str:
    """The name of the architecture's folder; if that was renamed or left behind, the content tells."""
    if place.top and place.top.name in ARCHITECTURES:
        return place.top.name
    for vendor in VENDORS if rows else ():
        if re.match(vendor.perf_id, rows[0].cpu_id):
            return vendor.perf_architectures[-1]
    if place.top and rows:
        return slug(place.top.name) or "unknown"
    only_x86 = any("." in each.name or each.encoding.umask or each.counters for each in tables.events)
    return "x86" if only_x86 else "arm64"


def _cpus(place: ModelFolder, rows: list[MapRow], architecture: str) -> list[Cpu]:
    """The CPUs that perf gives the folder's events to, by the folder's own rows."""
    is_system = place.folder.name == "sys"
    own = place.folder.parent if is_system else place.folder
    name = own.name if slug(own.name) else "unnamed"
    maker = own.parent.name.title() if place.top in own.parent.parents else None
    pmu_id = name if re.fullmatch(PMU_ID, name) else slug(name)
    folder = PerfFolder(architecture, pmu_id, name, maker, is_system, [row.cpu_id for row in rows])
    return next((each for each in VENDORS if each.has_folder(folder)), VENDORS[-1]).cpus_of(folder)


def _chosen(cpus: list[Cpu], wanted: str | None, path: Path) -> list[Cpu]:
    if wanted is None:
        return cpus
    if named := [cpu for cpu in cpus if cpu.id == wanted]:
        return named
    if len(cpus) > 1:
        raise NoEventsError(path, unknown("PMU", wanted, [cpu.id for cpu in cpus]))
    return [
        vendor_of(cpus[0]).catalogued(replace(cpus[0], id=wanted)) or replace(cpus[0], id=wanted, name=wanted)
    ]


def _document(place: ModelFolder, alone: Path | None, rows: list[MapRow], tables: FolderEvents) -> Document:
    parts = [*(Path(place.name).parts if place.top else ()), *([alone.stem] if alone else ())]
    return Document(
        "perf-json",
        slug(" ".join(parts)) or "tables",
        f"perf's event tables, {'/'.join(parts)}" if parts else "perf's event tables",
        "GPL-2.0-only",
        sha256("".join(tables.digests).encode()),
        revision=(rows[0].version.removeprefix("v") or None) if rows else None,
        location=place.name if place.top not in (None, place.folder) else None,
    )


def _snapshot(cpu: Cpu, document: Document, tables: FolderEvents, groups: dict[str, str]) -> Snapshot:
    return Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=cpu,
        document=document,
        units=tuple(unit for _, unit in sorted(tables.units.items())),
        events=tuple(tables.events),
        skipped=tuple(tables.skipped),
        metrics=tuple(tables.metrics),
        metric_groups=groups,
    )
