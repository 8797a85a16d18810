"""Every check of one table."""

from collections.abc import Container, Iterator, Sequence

from evgen.audit import architecture, consistency, details, identity, peers
from evgen.catalog import Catalog
from evgen.compare.comparison import Comparison
from evgen.compare.verdicts import Verdicts
from evgen.ingest.inspection import Table
from evgen.model.diagnostic import Diagnostic, Finding

METRIC_RULES = {"broken-metric", "duplicate-metric", "constant-metric", "copied-metric", "metric-differs"}
# A wrong number may also be another event's, or look decimal, but the one finding says it all.
_SAID_BETTER_BY = {
    "duplicate-code": ("wrong-encoding", "ambiguous-radix"),
    "doubtful": ("wrong-encoding", "ambiguous-radix"),
    "same-encoding": ("wrong-encoding", "ambiguous-radix"),
    "extra-event": ("sources-disagree",),
}


def findings(table: Table, comparisons: Sequence[Comparison], neighbours: peers.Neighbours) -> list[Finding]:
    """`comparisons` are those of the CPUs to report on."""
    found = [
        each
        for comparison in comparisons
        for check in (_verdicts, identity.check, details.misspelt_names, details.precise_flags)
        for each in check(table, comparison)
    ]
    found += [each for comparison in comparisons for each in peers.check(table, comparison, neighbours)]
    # A fault of the table itself is reported for one of its CPUs, and not where a source has shown it better.
    compared = [each for each in comparisons if each.reference and each.reference.others]
    for comparison in (compared or comparisons)[:1]:
        for check in (architecture.check, consistency.check, details.twins):
            found += check(table, comparison)
    if comparisons and not any(_has_met_a_source(each, neighbours) for each in comparisons):
        message = (
            "no other source is ingested, so the table is checked only against itself and the architecture"
        )
        cpu = comparisons[0].listing.snapshot.cpu
        found.append(Diagnostic("not-compared", table.start, message, pmu=cpu.id).finding())
    return once_each(found)


def once_each(found: Sequence[Finding]) -> list[Finding]:
    """Without those that another finding on the same entry makes needless."""
    said = {(each.rule, each.file, each.pmu, each.event) for each in found}
    return [
        each
        for each in found
        if not any(
            (rule, each.file, each.pmu, each.event) in said for rule in _SAID_BETTER_BY.get(each.rule, ())
        )
    ]


def own_faults(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """What is wrong with a table's ids and names, and what its architecture has against it."""
    for check in (identity.check, architecture.check, consistency.check):
        yield from check(table, comparison)


def errors(
    table: Table, comparison: Comparison, entries: Container[tuple[str | None, str | None]]
) -> list[Finding]:
    """Those of `findings` about these entries, or about the table's CPU ids, without the cost of the rest."""
    some = [each for each in comparison.pairs if each.entry and (each.entry.unit, each.entry.name) in entries]
    found = [
        *filter(None, map(Verdicts(table, comparison).finding, some)),
        *identity.check(table, comparison),
        *architecture.check(table, comparison._replace(pairs=some)),
        *consistency.clashes(table, comparison),
    ]
    return [
        each for each in once_each(found) if each.severity == "error" and (each.unit, each.event) in entries
    ]


def metric_faults(table: Table, catalog: Catalog, pmu: str | None) -> Iterator[Finding]:
    snapshots = [each.snapshot for each in table.listings if pmu in (None, each.snapshot.cpu.id)]
    if snapshots and snapshots[0].metrics:
        from evgen.audit import metrics

        yield from metrics.check(table, snapshots[0], catalog)


def _verdicts(table: Table, comparison: Comparison) -> Iterator[Finding]:
    return Verdicts(table, comparison).findings()


def _has_met_a_source(comparison: Comparison, neighbours: peers.Neighbours) -> bool:
    return any(pair.truth for pair in comparison.pairs) or bool(peers.of(comparison, neighbours))
