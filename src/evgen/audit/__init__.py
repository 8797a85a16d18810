"""Finds wrong entries in event tables: against the workspace, the architecture and the table itself."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from evgen.audit import architecture, consistency, details, identity, peers, stored
from evgen.audit.baseline import Baseline
from evgen.catalog import Catalog
from evgen.compare import sources
from evgen.compare.comparison import Comparison, compare, compare_with
from evgen.compare.verdicts import Verdicts
from evgen.formats import kernel
from evgen.formats.table import FORMATS
from evgen.ingest.detect import served_folder
from evgen.ingest.inspection import Table
from evgen.model.diagnostic import SEVERITIES, Diagnostic, Finding
from evgen.system.errors import EvgenError, InputError
from evgen.system.workers import run_all

__all__ = ["Baseline", "Finding", "audit", "audit_downstream", "audit_emitted", "metric_faults", "own_faults"]


def audit(
    paths: Sequence[Path], catalog: Catalog, *, pmu: str | None = None, baseline: Path | None = None
) -> list[Finding]:
    """The findings in files or trees or, with no paths, in the workspace's own sources, by file and line."""
    accepted = Baseline(baseline) if baseline else None
    pmu = pmu and sources.pmu_id(pmu, catalog)
    found = _in_paths(paths, catalog, pmu) if paths else _in_workspace(catalog, pmu)
    found = sorted(dict.fromkeys(found), key=_order)
    return accepted.apply(found, paths or [catalog.sources], pmu) if accepted else found


def audit_downstream(catalog: Catalog) -> Iterator[tuple[Path, list[Finding]]]:
    """The findings in each of the other projects' tables that evgen.toml names."""
    for downstream in catalog.config.downstream:
        path = catalog.root / downstream.path
        yield path, audit([path], catalog, pmu=downstream.pmu, baseline=catalog.baseline)


def audit_emitted(catalog: Catalog, ids: Sequence[str]) -> list[Finding]:
    """The errors in the workspace's sources that no higher source or correction keeps out of these PMUs."""
    parts = run_all(partial(_emitted_errors, catalog), ids, [catalog.size(each) for each in ids])
    found = sorted(dict.fromkeys(each for part in parts for each in part), key=_order)
    accepted = Baseline(catalog.baseline) if found and catalog.baseline else None
    return [each for each in found if not (accepted and accepted.accepts(each))]


def own_faults(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """What is wrong with a table's ids and names, and what its architecture has against it."""
    for check in (identity.check, architecture.check, consistency.check):
        yield from check(table, comparison)


def _emitted_errors(catalog: Catalog, pmu_id: str) -> list[Finding]:
    pmu, found = catalog.load(pmu_id), []
    emitted = {(each.origins[0], each.unit, each.encoding): each for each in pmu.emitted()}
    for owner_id in {each.cpu.id for each in pmu.sources}:  # a new core has its parent's sources
        owner = pmu if owner_id == pmu_id else catalog.load(owner_id)
        for table in stored.tables(catalog.sources, owner):
            snapshot = table.listings[0].snapshot
            passed_on: set[tuple[str | None, str | None]] = {
                (entry.unit, entry.name)
                for entry in snapshot.events
                if (event := emitted.get((entry.origins[0], entry.unit, entry.encoding)))
                and entry.name in (event.name, *event.aliases)
            }
            if snapshot.cpu.cpu_ids and snapshot.cpu.cpu_ids == pmu.cpu.cpu_ids:
                passed_on.add((None, None))
            faults = _in_table(table, compare_with(table, {owner_id: owner}, catalog)) if passed_on else ()
            found += [
                each for each in faults if each.severity == "error" and (each.unit, each.event) in passed_on
            ]
    return found


def _order(each: Finding) -> tuple[str, int, int]:
    return each.file, each.line or each.page or 0, SEVERITIES.index(each.severity)


def _in_workspace(catalog: Catalog, pmu: str | None) -> list[Finding]:
    ids = [catalog.resolve(pmu)] if pmu else catalog.ids()
    if not ids:
        raise EvgenError(f"{catalog.nothing_yet()}, or name the files to audit")
    parts = run_all(partial(_in_pmu, catalog), ids, [catalog.size(each) for each in ids])
    return [each for part in parts for each in part]


def _in_pmu(catalog: Catalog, pmu_id: str) -> list[Finding]:
    pmu = catalog.load(pmu_id)
    return [
        each
        for table in stored.tables(catalog.sources, pmu)
        for each in _in_table(table, compare_with(table, {pmu_id: pmu}, catalog))
        if each.rule != "not-compared"
    ]


def _in_paths(paths: Sequence[Path], catalog: Catalog, pmu: str | None) -> list[Finding]:
    drivers = {path: found for path in paths if (found := kernel.find(path))}
    jobs = [job for path in paths if path.is_dir() or path not in drivers for job in sources.jobs(path)]
    parts = run_all(partial(_in_source, catalog, pmu), jobs, [job.source.size() for job in jobs])
    fruitful = {job.given for job, part in zip(jobs, parts, strict=True) if part is not None}
    for path in paths:
        if path in drivers and (part := _in_drivers(drivers[path], catalog, pmu)) is not None:
            parts.append(part)
            fruitful.add(path)
        if path not in fruitful:
            raise InputError(path, f"no events of {pmu} here" if pmu else "no event list here")
    return [each for part in parts for each in part or ()]


def _in_drivers(
    found: Sequence[kernel.DriverSource], catalog: Catalog, pmu: str | None
) -> list[Finding] | None:
    from evgen.audit import drivers

    return drivers.audit(found, catalog, pmu)


def _in_source(catalog: Catalog, pmu: str | None, job: sources.Job) -> list[Finding] | None:
    """None if the source holds no table to audit."""
    tables, findings, _ = sources.load(job, pmu, catalog)
    if not tables and not findings:
        return None
    findings = [
        *findings,
        *(each for table in tables for each in _in_table(table, compare(table, catalog), pmu)),
    ]
    findings += [each for table in tables for each in metric_faults(table, catalog, pmu)]
    given = Path(os.path.abspath(job.given))
    if served_folder(job.given):
        findings = [each for each in findings if Path(os.path.abspath(each.file)) == given]
    elif FORMATS[job.source.format].traits.has_units and given.is_file():
        findings = [
            each for each in findings if Path(each.file) == given or Path(each.file).parent != given.parent
        ]
    return [replace(each, file=_as_given(each.file, job.given)) for each in findings]


def metric_faults(table: Table, catalog: Catalog, pmu: str | None) -> Iterator[Finding]:
    snapshots = [each.snapshot for each in table.listings if pmu in (None, each.snapshot.cpu.id)]
    if snapshots and snapshots[0].metrics:
        from evgen.audit import metrics

        yield from metrics.check(table, snapshots[0], catalog)


def _as_given(file: str, given: Path) -> str:
    """The path in the user's terms: through what they typed, if it leads there."""
    base = given if given.is_dir() else given.parent
    relative = os.path.relpath(file, base)
    return os.path.normpath(base / relative) if relative.startswith("..") else str(base / relative)


def _in_table(table: Table, comparisons: Sequence[Comparison], pmu: str | None = None) -> Iterator[Finding]:
    chosen = [each for each in comparisons if pmu in (None, each.listing.snapshot.cpu.id)]
    for comparison in chosen:
        yield from Verdicts(table, comparison).findings()
        for check in (identity.check, details.against_sources, peers.check):
            yield from check(table, comparison)
    # A fault of the table itself is reported for one of its CPUs, and not where a source has shown it better.
    compared = [each for each in chosen if each.reference and each.reference.others]
    for comparison in (compared or chosen)[:1]:
        yield from _once_each(
            [
                *architecture.check(table, comparison),
                *consistency.check(table, comparison),
                *details.twins(table, comparison),
            ]
        )
    if chosen and not any(pair.truth for each in chosen for pair in each.pairs):
        cpu = chosen[0].listing.snapshot.cpu
        message = (
            "no other source is ingested, so the table is checked only against itself and the architecture"
        )
        yield Diagnostic("not-compared", table.start, message, pmu=cpu.id).finding()


def _once_each(findings: Iterable[Finding]) -> Iterator[Finding]:
    """A wrong number may also be another event's, or look decimal, but the one error says it all."""
    misplaced = set()
    for each in findings:
        if each.rule in ("wrong-encoding", "ambiguous-radix"):
            misplaced.add((each.file, each.line))
        if each.rule not in ("duplicate-code", "doubtful") or (each.file, each.line) not in misplaced:
            yield each
