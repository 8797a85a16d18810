"""Audits the files and trees that the user names."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.audit import checks, peers
from evgen.audit.peers import Neighbours
from evgen.catalog import Catalog
from evgen.compare import sources
from evgen.compare.comparison import compare
from evgen.compare.sources import Job
from evgen.formats import kernel
from evgen.formats.table import FORMATS
from evgen.ingest.detect import served_folder
from evgen.model import Snapshot
from evgen.model.diagnostic import Finding
from evgen.system.errors import InputError
from evgen.system.workers import run_all
from evgen.vendors import vendor_of


class _Audited(NamedTuple):
    findings: Sequence[Finding]
    unlisted: Sequence[Snapshot]  # the source's tables of CPUs for which no vendor has a list


def findings(paths: Sequence[Path], catalog: Catalog, pmu: str | None) -> list[Finding]:
    drivers = {path: files for path in paths if (files := kernel.find(path))}
    jobs = [job for path in paths if path.is_dir() or path not in drivers for job in sources.jobs(path)]
    parts = _in_sources(jobs, catalog, pmu)
    found = [each for part in parts.values() for each in part.findings]
    fruitful = {job.given for job in parts}
    for path in paths:
        if path in drivers and (part := _in_drivers(drivers[path], catalog, pmu)) is not None:
            found += part
        elif path not in fruitful:
            raise InputError(path, f"no events of {pmu} here" if pmu else "no event list here")
    return found


def _in_drivers(
    found: Sequence[kernel.DriverSource], catalog: Catalog, pmu: str | None
) -> list[Finding] | None:
    from evgen.audit import drivers

    return drivers.audit(found, catalog, pmu)


def _in_sources(jobs: Sequence[Job], catalog: Catalog, pmu: str | None) -> dict[Job, _Audited]:
    """Of the sources that hold a table. An unlisted CPU's is audited again if another has a say on it."""

    def run(some: Mapping[Job, Neighbours]) -> dict[Job, _Audited]:
        work = partial(_in_source, catalog, pmu)
        parts = run_all(work, list(some.items()), [job.source.size() for job in some])
        return {job: part for job, part in zip(some, parts, strict=True) if part}

    parts = run({job: {} for job in jobs})
    unlisted = [(job, each) for job, part in parts.items() for each in part.unlisted]
    again: dict[Job, dict[str, list[Snapshot]]] = {}
    for (job, own), others in zip(unlisted, peers.introduce([each for _, each in unlisted]), strict=True):
        if others:
            again.setdefault(job, {})[own.cpu.id] = others
    return parts | run(again)


def _in_source(catalog: Catalog, pmu: str | None, task: tuple[Job, Neighbours]) -> _Audited | None:
    job, neighbours = task
    tables, faults, _ = sources.load(job, pmu, catalog)
    if not tables and not faults:
        return None
    found, unlisted = list(faults), []
    for table in tables:
        chosen = [each for each in compare(table, catalog) if pmu in (None, each.listing.snapshot.cpu.id)]
        found += checks.findings(table, chosen, neighbours)
        found += checks.metric_faults(table, catalog, pmu)
        if not table.traits.by_vendor:
            own = (each.listing.snapshot for each in chosen)
            unlisted += [each for each in own if not vendor_of(each.cpu).has_list(each.cpu)]
    found = _asked_for(checks.once_each(found), job)
    return _Audited([replace(each, file=_as_given(each.file, job.given)) for each in found], unlisted)


def _asked_for(found: list[Finding], job: Job) -> list[Finding]:
    """A file that the user names is read with the tables around it, whose own faults are not wanted."""
    given = Path(os.path.abspath(job.given))
    if served_folder(job.given):
        return [each for each in found if Path(os.path.abspath(each.file)) == given]
    if FORMATS[job.source.format].traits.has_units and given.is_file():
        return [each for each in found if Path(each.file) == given or Path(each.file).parent != given.parent]
    return found


def _as_given(file: str, given: Path) -> str:
    """The path in the user's terms: through what they typed, if it leads there."""
    base = given if given.is_dir() else given.parent
    relative = os.path.relpath(file, base)
    return os.path.normpath(base / relative) if relative.startswith("..") else str(base / relative)
