"""Checks a table's metrics: against its own events, and against a higher source's formulas."""

from collections.abc import Iterator

from evgen.catalog import Catalog
from evgen.compare.metrics import as_listed, differing, resolution
from evgen.formats.perf.formulas import FormulaError
from evgen.formats.perf.resolution import Resolution
from evgen.formats.table import traits_of
from evgen.ingest.inspection import Table
from evgen.model import Metric, Snapshot
from evgen.model.diagnostic import Diagnostic, Finding
from evgen.model.expression import is_constant


def check(table: Table, snapshot: Snapshot, catalog: Catalog) -> Iterator[Finding]:
    def finding(rule: str, metric: Metric, problem: str, other: Metric | None = None) -> Finding:
        return Diagnostic(
            rule,
            table.locate(metric)[0],
            f"{metric.name} {problem}",
            metric.name,
            snapshot.cpu.id,
            found=metric.formula if other else None,
            expected=other.formula if other else None,
            unit=metric.unit,
            evidence=other.origins[0] if other else None,
        ).finding()

    firsts: dict[tuple[str, str], Metric] = {}
    for metric in snapshot.metrics:
        if (first := firsts.setdefault(metric.key, metric)) is not metric:
            yield finding(
                "duplicate-metric", metric, f"is also at {first.origins[0]}, and perf keeps only one"
            )
    own = resolution(as_listed([snapshot]))
    for key, metric in firsts.items():
        if problem := _fault(own, metric):
            yield finding("broken-metric", metric, problem)
        elif key in own.sound and is_constant(own.sound[key].tree):
            yield finding("constant-metric", metric, "has the same value whatever is counted")
    if catalog.has(snapshot.cpu.id) and not table.traits.by_vendor:
        pmu = catalog.load(snapshot.cpu.id)
        # A table is never its own judge.
        copies = {
            id(e)
            for source in pmu.sources
            if not traits_of(source.document).by_vendor
            for e in source.metrics
        }
        for metric, other in differing(own, resolution(pmu)):
            if id(other) not in copies:
                yield finding("metric-differs", metric, f"differs in value from {other.formula}", other)


def _fault(own: Resolution, metric: Metric) -> str | None:
    """What is wrong with the metric itself; a fault in one that it uses is reported there."""
    if metric.key in own.faults:
        return None if metric.key in own.blocked else f"cannot be evaluated: {own.faults[metric.key]}"
    try:
        if metric.threshold:
            own.resolve(metric.threshold, metric)
    except FormulaError as error:
        return f"has a threshold that cannot be evaluated: {error}"
    return None
