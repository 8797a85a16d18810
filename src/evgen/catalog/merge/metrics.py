"""Merges the sources' metrics: each is taken whole from the highest source that has it."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evgen.catalog.merge.rank import superseded
from evgen.model import Cpu, Metric, Snapshot
from evgen.model.naming import natural_key
from evgen.vendors import vendor_of


def merge_metrics(cpu: Cpu, sources: Sequence[Snapshot]) -> tuple[Metric, ...]:
    """`sources` are ranked."""
    merged: dict[tuple[str, str], Metric] = {}
    repeats = []
    for source in sources:
        if not source.metrics or superseded(source, sources):
            continue
        higher, earlier = set(merged), list(_earlier_revisions(source, sources))
        for metric in source.metrics:
            if metric.key in higher:
                continue
            if metric.key in merged:
                repeats.append(replace(metric, withheld="an earlier metric of its source has the same name"))
            elif metric.revision:
                older = [each[metric.key] for each in earlier if metric.key in each]
                merged[metric.key] = _for_every_revision(cpu, metric, older)
            else:
                merged[metric.key] = metric
    return (*merged.values(), *repeats)


def _earlier_revisions(
    source: Snapshot, sources: Sequence[Snapshot]
) -> Iterator[dict[tuple[str, str], Metric]]:
    """The metrics of the same document for earlier revisions of the core, the latest first."""
    for each in sources:
        same = (each.document.kind, each.document.id) == (source.document.kind, source.document.id)
        if same and natural_key(each.cpu.revision or "") < natural_key(source.cpu.revision or ""):
            yield {metric.key: metric for metric in each.metrics}


def _for_every_revision(cpu: Cpu, latest: Metric, older: Sequence[Metric]) -> Metric:
    """One row of perf's mapfile serves all revisions, so the formula itself must choose."""
    vendor, (merged, *later) = vendor_of(cpu), [*reversed(older), latest]
    revisions = [each.revision or "" for each in (merged, *later)]
    if gap := vendor.revision_gap(cpu, latest.name, revisions):
        return replace(latest, withheld=gap)
    for previous, metric in zip([merged, *later], later, strict=False):
        formula = merged.formula
        if metric.formula != previous.formula:
            if not (test := vendor.revision_test(cpu, metric.revision or "")):
                return replace(latest, withheld="its formula depends on a revision that perf cannot tell")
            formula = f"({metric.formula}) if {test} else ({formula})"
        origins = (*metric.origins, *merged.origins)
        merged = replace(metric, formula=formula, revision=merged.revision, origins=origins)
    return merged
