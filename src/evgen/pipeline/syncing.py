"""`sync` and `check`: the same steps, with a transaction that writes or one that only compares."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from evgen import config
from evgen.catalog import Catalog
from evgen.model import Record
from evgen.parallel import Progress
from evgen.pipeline import downstream, plans, stamp
from evgen.pipeline.emitting import EmitResult, emit
from evgen.pipeline.ingesting import IngestResult, ingest
from evgen.transaction import Change, Transaction

if TYPE_CHECKING:
    from evgen.audit import Finding


class SyncResult(Record, frozen=True):
    ingested: IngestResult = IngestResult()
    emitted: EmitResult = EmitResult()
    absent: Sequence[Path] = ()  # manuals that are not at hand, whose snapshots were taken as they are

    @property
    def changes(self) -> list[Change]:
        """The files that a sync changed, or that a check found stale."""
        changes = [*(each.change for each in self.ingested.stored), *self.emitted.changes]
        return [change for change in changes if change.action != "unchanged"]


class CheckResult(SyncResult, frozen=True):
    findings: Sequence[Finding] = ()  # in the downstream tables

    @property
    def ok(self) -> bool:
        errors = [each for each in self.findings if each.severity == "error"]
        return not (self.changes or self.emitted.contradictions or errors)


def sync(catalog: Catalog, transaction: Transaction, progress: Progress | None) -> SyncResult:
    root = catalog.root
    watched = [root / config.FILE_NAME, *(root / each.path for each in catalog.config.inputs)]
    # Each part of the stamp is taken before it is read, so that an edit made meanwhile is not blessed.
    seen = stamp.take(watched)
    present, absent = _inputs(catalog)
    ingested = ingest(present, catalog.sources, transaction, progress)
    seen |= stamp.take([catalog.sources, *ingested.depends_on])
    emitted = emit(plans.for_sync(catalog), catalog, transaction)
    if not emitted.contradictions:
        elsewhere = [
            change.path for change in emitted.changes if catalog.generated not in change.path.parents
        ]
        stamp.save(root, seen | stamp.take([catalog.generated, *elsewhere]))
    return SyncResult(ingested, emitted, absent)


def check(catalog: Catalog, progress: Progress | None) -> CheckResult:
    present, absent = _inputs(catalog)
    findings = list(dict.fromkeys(each for _, found in downstream.findings(catalog) for each in found))
    if stamp.holds(catalog.root):
        return CheckResult(absent=absent, findings=findings)
    ingested = ingest(present, catalog.sources, Transaction(), progress)
    return CheckResult(ingested, emit(plans.for_sync(catalog), catalog, Transaction()), absent, findings)


def _inputs(catalog: Catalog) -> tuple[list[config.Input], list[Path]]:
    """Manuals may rarely be redistributed, so most checkouts lack them. Any other input must be there."""
    inputs = [replace(each, path=catalog.root / each.path) for each in catalog.config.inputs]
    absent = [
        each.path
        for each in inputs
        if (each.format == "manual" or each.path.suffix.lower() == ".pdf") and not each.path.exists()
    ]
    return [each for each in inputs if each.path not in absent], absent
