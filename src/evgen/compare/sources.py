"""From the user's paths to tables."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from evgen.catalog import Catalog
from evgen.formats.table import FORMATS
from evgen.ingest import ReadOptions, read, reader
from evgen.ingest.detect import Source, find_sources, served_folder
from evgen.ingest.inspection import Table
from evgen.model.diagnostic import Diagnostic, Finding
from evgen.system.errors import EvgenError, InputError, NoEventsError, unknown
from evgen.system.one_run import once
from evgen.vendors import cpu_named, known_cpu


class Job(NamedTuple):
    given: Path
    source: Source
    only_one: bool  # whether `given` holds no other source


class Loaded(NamedTuple):
    """A source's tables, and the faults that are plain from its text."""

    tables: Sequence[Table] = ()
    findings: Sequence[Finding] = ()
    read_as: str | None = None  # the PMU that they were taken to be for, if the source does not name it


def jobs(given: Path) -> list[Job]:
    """The sources in a file or a tree."""
    found = [each for each in find_sources(served_folder(given) or given) if isinstance(each, Source)]
    for format in {each.format for each in found}:
        reader(format)  # imported once here rather than in every worker
    return [Job(given, each, len(found) == 1) for each in found]


def pmu_id(name: str, catalog: Catalog) -> str:
    """The id that the user means, which the workspace need not have."""
    core = cpu_named(name)
    return core.id if core and not catalog.has(name.lower()) else name.lower()


def load(job: Job, pmu: str | None, catalog: Catalog) -> Loaded:
    """The source's tables. `pmu` keeps those that serve that CPU, or says which CPU a lone table is for."""
    try:
        loaded = _load(job, pmu, catalog)
    except NoEventsError:
        if job.source.alone:
            raise
        return Loaded()
    except InputError as error:
        if job.source.alone:
            raise
        return Loaded((), [Diagnostic.of(error, FORMATS[job.source.format].failure).finding()])
    if pmu is None or not loaded.tables:
        return loaded
    chosen = [table for table in loaded.tables if _serves(table, pmu)]
    return loaded._replace(tables=chosen) if chosen else Loaded()


def _load(job: Job, pmu: str | None, catalog: Catalog) -> Loaded:
    if pmu is None or not job.only_one:
        return _identified(job.source, catalog)
    try:
        loaded = _identified(job.source, catalog)
        if any(_serves(table, pmu) for table in loaded.tables):
            return loaded
    except InputError:
        pass  # it may only lack a name; any other fault comes up again
    if not (catalog.has(pmu) or known_cpu(pmu)):
        raise EvgenError(unknown("PMU", pmu, catalog.ids()))
    return _read(job.source, pmu)


def _identified(source: Source, catalog: Catalog) -> Loaded:
    """A table under a name that nobody knows is for the workspace's own core with the same CPU id."""
    loaded = _read(source, None)
    cpus = [listing.snapshot.cpu for table in loaded.tables for listing in table.listings]
    if len(cpus) != 1 or known_cpu(cpus[0].id) or catalog.has(cpus[0].id):
        return loaded
    owners = once(("owners", catalog.sources), partial(_owners, catalog)) if cpus[0].cpu_ids else {}
    owner = min((owners[each] for each in cpus[0].cpu_ids if each in owners), default=None)
    return _read(source, owner) if owner else loaded


def _owners(catalog: Catalog) -> dict[str, str]:
    """The workspace's own core for each CPU id."""
    own = (each for each in reversed(catalog.ids()) if not known_cpu(each))
    return {cpu_id: each for each in own for cpu_id in catalog.load(each).cpu.cpu_ids}


def _read(source: Source, pmu: str | None) -> Loaded:
    reading = read(source.format, source.path, ReadOptions(pmu, audit=True))
    findings = [each.finding() for each in reading.diagnostics if each.rule]
    # Any event that seems to be missing may be the one that cannot be read.
    is_damaged = any(each.rule == "unreadable" for each in findings)
    return Loaded(
        [each._replace(whole=False) if is_damaged else each for each in reading.tables], findings, pmu
    )


def _serves(table: Table, pmu: str) -> bool:
    return any(listing.snapshot.cpu.id == pmu for listing in table.listings)
