"""Checks a table's metrics: against its own events, one another, and the vendor's formulas."""

import re
from collections.abc import Hashable, Iterator

from evgen.catalog import Catalog
from evgen.compare.metrics import as_listed, differing, is_authoritative, resolution
from evgen.formats.perf.formulas import FormulaError
from evgen.formats.perf.resolution import Key, Resolution
from evgen.ingest.inspection import Table
from evgen.model import Metric, Snapshot
from evgen.model.diagnostic import Diagnostic, Finding
from evgen.model.expression import Choice, Name, Operation, is_constant, leaves, samples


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

    firsts: dict[Key, Metric] = {}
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
    confirmed: set[Key] = set()
    if catalog.has(snapshot.cpu.id):
        vendors = resolution(catalog.load(snapshot.cpu.id))
        confirmed = {key for key in vendors.sound if is_authoritative(vendors.scope.metrics[key])}
        for metric, other in differing(own, vendors):
            if other.key in confirmed:
                confirmed.remove(other.key)
                yield finding("metric-differs", metric, f"differs in value from {other.formula}", other)
    for metric, first in _copies(own):
        if not confirmed.issuperset((metric.key, first.key)):
            yield finding("copied-metric", metric, f"has the formula of {first.name}, at {first.origins[0]}")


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


def _copies(own: Resolution) -> Iterator[tuple[Metric, Metric]]:
    """Each metric that has the value of an earlier one whose name says something else."""
    alike: dict[Hashable, list[Metric]] = {}
    for key, (tree, *_) in own.sound.items():
        metric = own.scope.metrics[key]
        operands = frozenset(each.text.lower() for each in leaves(tree) if isinstance(each, Name))
        if operands and isinstance(tree, Operation | Choice):  # a bare name is a deliberate alias
            alike.setdefault((metric.unit, metric.carried.get("Compat"), metric.scale, operands), []).append(
                metric
            )
    for metrics in (each for each in alike.values() if len(each) > 1):
        firsts: dict[str, Metric] = {}
        for metric in metrics:
            values = " ".join(f"{each:.9g}" for each in samples(own.sound[metric.key].tree))
            first = firsts.setdefault(values, metric)
            if not (_implies(metric.name, first.name) or _implies(first.name, metric.name)):
                yield metric, first


def _implies(name: str, other: str) -> bool:
    """Whether a name only adds to another, as `dtlb_load_miss_rate` does to `tlb_miss`."""
    words, others = (re.split(r"[\W_]+", each.lower()) for each in (name, other))
    return all(any(each in word for word in words) for each in others)
