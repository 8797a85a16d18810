"""`sync` and `check`: the same steps, in a transaction that commits or in a trial."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from evgen.audit import Finding, audit_downstream, emitted_errors, unaccepted
from evgen.catalog import Catalog
from evgen.compare.differences import Difference
from evgen.model import Pmu, Record
from evgen.model.diagnostic import Diagnostic
from evgen.sync import plans
from evgen.sync.emitting import Audit, EmitResult, emit
from evgen.sync.following import Followed, follow
from evgen.sync.ingesting import IngestResult, remember_manuals
from evgen.system.change import Change
from evgen.system.transaction import Transaction, trial
from evgen.system.workers import Progress


class SyncResult(Record, frozen=True):
    ingested: IngestResult
    emitted: EmitResult
    changes: Sequence[Change]  # the files that a sync changed, or that a check found out of date
    differences: Sequence[Difference]  # how the events of the inputs' documents changed
    absent: Sequence[Path]  # manuals that are not at hand, whose snapshots were taken as they are


class CheckResult(SyncResult, frozen=True):
    own: Sequence[Finding]  # errors in the workspace's sources that reach the output
    downstream: Sequence[Finding]

    @property
    def findings(self) -> list[Finding]:
        return [*self.own, *self.downstream]

    @property
    def ok(self) -> bool:
        errors = [each for each in self.findings if each.severity == "error"]
        return not (self.changes or self.emitted.contradictions or self.emitted.kept or errors)


def sync(catalog: Catalog, transaction: Transaction, progress: Progress | None) -> SyncResult:
    followed = follow(catalog, transaction, progress)
    if followed.edited:
        raise followed.edited[0]
    emitted, changes = _emit(catalog, followed, transaction)
    transaction.prune(followed.changes, catalog.root)
    remember_manuals(followed.ingested.stored)
    return SyncResult(followed.ingested, emitted, changes, followed.differences, followed.absent)


def check(catalog: Catalog, progress: Progress | None) -> CheckResult:
    with trial() as transaction:
        followed = follow(catalog, transaction, progress)
        stale = {
            each.path.parent.name
            for each in followed.changes
            if each.action != "unchanged" and not each.cosmetic
        }
        emitted, changes = _emit(catalog, followed, transaction, partial(_errors, catalog, stale))
    drift = [change for change in changes if not change.cosmetic]
    own = [Diagnostic.of(each, "edited-snapshot").finding() for each in followed.edited]
    own += unaccepted(emitted.findings, catalog)
    downstream = [
        replace(each, severity="error") if each.rule == "not-checked" else each
        for each in dict.fromkeys(each for _, found in audit_downstream(catalog) for each in found)
    ]
    return CheckResult(
        followed.ingested, emitted, drift, followed.differences, followed.absent, own, downstream
    )


def _errors(catalog: Catalog, stale: set[str], pmu: Pmu) -> list[Finding]:
    """A PMU whose snapshots are out of date has failed already, and is audited once they are not."""
    is_stale = not stale.isdisjoint([pmu.id, *(each.cpu.id for each in pmu.sources)])
    return [] if is_stale else emitted_errors(catalog, pmu)


def _emit(
    catalog: Catalog, followed: Followed, transaction: Transaction, audit: Audit | None = None
) -> tuple[EmitResult, list[Change]]:
    """Snapshots and targets are committed together, so that an error in either changes neither."""
    after = catalog.after(followed.changes)
    emitted = emit(plans.for_sync(after), after, transaction, followed.changes, audit)
    return emitted, [each for each in (*followed.changes, *emitted.changes) if each.action != "unchanged"]
