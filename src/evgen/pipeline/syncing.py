"""`sync` and `check`: the same steps, with a transaction that writes or one that only compares."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from evgen import config
from evgen.catalog import Catalog
from evgen.codegen import TARGETS
from evgen.errors import EvgenError
from evgen.model import Record
from evgen.parallel import Progress
from evgen.pipeline import downstream, manifest, stamp
from evgen.pipeline.emitting import EmitResult, Plan, emit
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
    plans = list(_plans(catalog))
    emitted = emit(plans, catalog, transaction)
    # A live sysfs tree is reached through links, which the stamp does not follow.
    if not emitted.contradictions and all(each.document.kind != "sysfs" for each in ingested.stored):
        elsewhere = [
            change.path for change in emitted.changes if root / "generated" not in change.path.parents
        ]
        stamp.save(root, seen | stamp.take([root / "generated", *elsewhere]))
    return SyncResult(ingested, emitted, absent)


def check(catalog: Catalog, progress: Progress | None) -> CheckResult:
    present, absent = _inputs(catalog)
    findings = list(dict.fromkeys(each for _, found in downstream.findings(catalog) for each in found))
    if stamp.holds(catalog.root):
        return CheckResult(absent=absent, findings=findings)
    ingested = ingest(present, catalog.sources, Transaction(), progress)
    return CheckResult(ingested, emit(list(_plans(catalog)), catalog, Transaction()), absent, findings)


def _inputs(catalog: Catalog) -> tuple[list[config.Input], list[Path]]:
    """Manuals may rarely be redistributed, so most checkouts lack them. Any other input must be there."""
    inputs = [replace(each, path=catalog.root / each.path) for each in catalog.config.inputs]
    absent = [
        each.path
        for each in inputs
        if (each.format == "manual" or each.path.suffix.lower() == ".pdf") and not each.path.exists()
    ]
    return [each for each in inputs if each.path not in absent], absent


def _plans(catalog: Catalog) -> Iterator[Plan]:
    root, ids, targets = catalog.root, catalog.ids(), catalog.config.targets
    defaults = {name: root / "generated" / name for name in TARGETS}
    planned = set()
    for target in targets:
        folder = Path(os.path.normpath(root / target.out)) if target.out else defaults[target.name]
        chosen = ids if target.pmus is None else [catalog.resolve(name) for name in target.pmus]
        every_pmu = target.options if target.pmus is None else None
        planned.add((target.name, folder))
        own = folder == defaults[target.name]
        yield Plan(target.name, folder, dict.fromkeys(chosen, target.options), True, every_pmu, own)
    for name, folder in defaults.items():
        listed = manifest.path_in(folder, name).exists()
        if (name, folder) in planned or not folder.is_dir():
            continue
        if not targets:
            planned.add((name, folder))
            yield _as_before(name, folder, ids, manifest.load(folder, name) if listed else None)
        elif listed:
            yield Plan(name, folder, {}, complete=True, own_folder=True)  # no longer wanted
    if not (planned or catalog.config.inputs or catalog.config.downstream):
        raise EvgenError("nothing to keep in sync: run `evgen emit`, or name targets with `evgen init`")


def _as_before(target: str, folder: Path, ids: list[str], old: manifest.Manifest | None) -> Plan:
    """With no targets in evgen.toml, a folder is kept as `emit` was last told to make it."""
    old = old or manifest.Manifest(every_pmu=config.Target().options)
    options = dict.fromkeys(ids, old.every_pmu) if old.every_pmu else {}
    options |= {pmu_id: entry.options for pmu_id, entry in old.pmus.items() if pmu_id in ids}
    return Plan(target, folder, options, True, old.every_pmu, own_folder=True)
