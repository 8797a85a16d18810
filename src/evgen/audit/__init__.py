"""Finds wrong entries in event tables: against the workspace, the architecture and the table itself."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from evgen.audit import paths as in_paths
from evgen.audit import stored
from evgen.audit.baseline import Baseline
from evgen.audit.checks import METRIC_RULES, metric_faults, own_faults
from evgen.audit.stored import emitted_errors
from evgen.catalog import Catalog
from evgen.compare import sources
from evgen.model.diagnostic import SEVERITIES, Finding
from evgen.system.errors import EvgenError
from evgen.system.one_run import one_run
from evgen.system.workers import run_all

__all__ = [
    "METRIC_RULES",
    "Baseline",
    "Finding",
    "audit",
    "audit_downstream",
    "emitted_errors",
    "metric_faults",
    "own_faults",
    "unaccepted",
]


def audit(
    paths: Sequence[Path], catalog: Catalog, *, pmu: str | None = None, baseline: Path | None = None
) -> list[Finding]:
    """The findings in files or trees or, with no paths, in the workspace's own sources, by file and line."""
    accepted = Baseline(baseline) if baseline else None
    with one_run():
        return _audit(paths, catalog, pmu, accepted)


def audit_downstream(catalog: Catalog) -> Iterator[tuple[Path, list[Finding]]]:
    """The findings in each of the other projects' tables that evgen.toml names."""
    wanted = [(catalog.root / each.path, each.pmu) for each in catalog.config.downstream]
    accepted = Baseline(catalog.baseline) if wanted and catalog.baseline else None
    with one_run():
        return iter([(path, _audit([path], catalog, pmu, accepted)) for path, pmu in wanted])


def unaccepted(findings: Iterable[Finding], catalog: Catalog) -> list[Finding]:
    """Those that the workspace's baseline does not accept, by file and line."""
    found = _in_order(findings)
    accepted = Baseline(catalog.baseline) if found and catalog.baseline else None
    return [each for each in found if not (accepted and accepted.accepts(each))]


def _audit(
    paths: Sequence[Path], catalog: Catalog, pmu: str | None, accepted: Baseline | None
) -> list[Finding]:
    pmu = pmu and sources.pmu_id(pmu, catalog)
    if paths:
        found = _in_order(in_paths.findings(paths, catalog, pmu))
    elif ids := [catalog.resolve(pmu)] if pmu else catalog.ids():
        parts = run_all(partial(stored.findings, catalog), ids, [catalog.size(each) for each in ids])
        found = _in_order(each for part in parts for each in part)
    else:
        raise EvgenError(f"{catalog.nothing_yet()}, or name the files to audit")
    return accepted.apply(found, paths or [catalog.sources], pmu) if accepted else found


def _in_order(found: Iterable[Finding]) -> list[Finding]:
    return sorted(
        dict.fromkeys(found),
        key=lambda each: (each.file, each.line or each.page or 0, SEVERITIES.index(each.severity)),
    )
