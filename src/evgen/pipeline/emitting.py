"""From `sources/` to each target's folder."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from evgen.catalog import Catalog
from evgen.codegen import EmitOptions, Omission, SharingGenerator, generator
from evgen.codegen.banner import MARK
from evgen.errors import InputError, NotApplicableError
from evgen.model import Contradiction, Pmu, Record
from evgen.parallel import run_all
from evgen.pipeline import manifest
from evgen.pipeline.manifest import Entry, Manifest, inside
from evgen.transaction import Change, Transaction


class Plan(Record, frozen=True):
    """What one folder should hold."""

    target: str
    folder: Path
    pmus: Mapping[str, EmitOptions]
    complete: bool  # whether other PMUs' files are to go, or to stay as they are
    every_pmu: EmitOptions | None = None
    own_folder: bool = False  # generated/<target>, where no file is anyone else's


class Emitted(Record, frozen=True):
    """What became of one PMU in one target."""

    target: str
    pmu: str
    folder: Path
    changes: Sequence[Change] = ()
    omitted: Sequence[Omission] = ()
    not_applicable: str | None = None
    contradictions: Sequence[Contradiction] = ()  # if any, the PMU was skipped
    entry: Entry | None = None


class EmitResult(Record, frozen=True):
    emitted: Sequence[Emitted] = ()
    changes: Sequence[Change] = ()  # of every file, shared and removed ones too

    @property
    def contradictions(self) -> dict[str, Sequence[Contradiction]]:
        """By PMU, for those that were skipped."""
        return {each.pmu: each.contradictions for each in self.emitted if each.contradictions}


def emit(plans: Sequence[Plan], catalog: Catalog, transaction: Transaction) -> EmitResult:
    for plan in plans:
        generator(plan.target)  # imported once here rather than in every worker
    ids = sorted({pmu_id for plan in plans for pmu_id in plan.pmus})
    sizes = [catalog.size(pmu_id) * len(plans) for pmu_id in ids]
    results = run_all(partial(_emit_pmu, plans, catalog, transaction), ids, sizes)
    emitted, changes = [], []
    for index, plan in enumerate(plans):
        parts = [result[index] for result in results if index in result]
        emitted += parts
        changes += settle_folder(plan, parts, transaction)
    _check_distinct(changes)
    transaction.commit(changes)
    if transaction.staging:
        prune_folders(plans, changes)
    return EmitResult(emitted, changes)


def _emit_pmu(
    plans: Sequence[Plan], catalog: Catalog, transaction: Transaction, pmu_id: str
) -> dict[int, Emitted]:
    pmu = catalog.load(pmu_id)
    return {
        index: _emit_one(plan, pmu, transaction) for index, plan in enumerate(plans) if pmu_id in plan.pmus
    }


def _emit_one(plan: Plan, pmu: Pmu, transaction: Transaction) -> Emitted:
    module, options = generator(plan.target), plan.pmus[pmu.id]
    emitted = partial(Emitted, plan.target, pmu.id, plan.folder)
    try:
        module.check_applies(pmu)
        if pmu.contradictions:
            return emitted(contradictions=pmu.contradictions)
        output = module.generate(pmu, options)
    except NotApplicableError as reason:
        return emitted(not_applicable=str(reason))
    changes = [
        transaction.write(inside(plan.folder, name), text.encode()) for name, text in output.files.items()
    ]
    return emitted(changes, output.omitted, entry=Entry(sorted(output.files), output.shared, options))


def settle_folder(plan: Plan, parts: Sequence[Emitted], transaction: Transaction) -> list[Change]:
    """The PMUs' changes, with those to shared files, leftovers and the manifest."""
    old = manifest.load(plan.folder, plan.target)
    redone = {part.pmu for part in parts if not part.contradictions}
    entries = {
        pmu_id: entry
        for pmu_id, entry in old.pmus.items()
        if pmu_id not in redone and (pmu_id in plan.pmus or not plan.complete)
    } | {part.pmu: part.entry for part in parts if part.entry}
    new = Manifest(dict(sorted(entries.items())), plan.every_pmu if plan.complete else old.every_pmu)

    changes = [change for part in parts for change in part.changes]
    changes += [
        transaction.write(inside(plan.folder, name), text) for name, text in _shared_files(plan.target, new)
    ]
    for parent in {change.path.parent for change in changes if change.action != "unchanged"}:
        if not parent.resolve().is_relative_to(plan.folder.resolve()):
            raise InputError(parent, f"a link leads out of {plan.folder}, so evgen will not write here")
    ours = old.paths()
    if not plan.own_folder:
        _check_ours(changes, {plan.folder / name for name in ours})
    elif plan.complete:
        ours.update(_with_banner(plan.folder, new.paths()))
    leftovers = [inside(plan.folder, name) for name in sorted(ours - new.paths())]
    changes += [Change(path, "removed") for path in leftovers if _is_file_in(path, plan.folder)]

    listing = manifest.path_in(plan.folder, plan.target)
    if new.pmus:
        changes.append(transaction.write(listing, manifest.dump(new)))
    elif listing.exists():
        changes.append(Change(listing, "removed"))
    return changes


def _shared_files(target: str, listing: Manifest) -> Iterator[tuple[str, bytes]]:
    rows: dict[str, list[str]] = {}
    for entry in listing.pmus.values():
        for name, own_rows in entry.shared.items():
            rows.setdefault(name, []).extend(own_rows)
    for name in sorted(rows):
        yield name, cast(SharingGenerator, generator(target)).join(name, rows[name]).encode()


def _check_ours(changes: Sequence[Change], ours: set[Path]) -> None:
    for change in changes:
        if change.action == "updated" and change.path not in ours:
            advice = "move it away or choose another folder; `evgen update` edits a project's own tables"
            raise InputError(change.path, f"evgen did not write this file and will not replace it: {advice}")


def _check_distinct(changes: Sequence[Change]) -> None:
    seen = set()
    for change in changes:
        if change.path in seen:
            raise InputError(change.path, "two PMUs or targets would both write this file")
        seen.add(change.path)


def _with_banner(folder: Path, known: set[str]) -> Iterator[str]:
    """Generated files that the manifest has lost, as after a rename or a bad merge."""
    for parent, _, names in os.walk(folder):
        prefix = os.path.relpath(parent, folder).removeprefix(".")
        for name in (os.path.join(prefix, each) for each in names):
            if name not in known and _is_file_in(folder / name, folder):
                with (folder / name).open("rb") as file:
                    if MARK.encode() in file.read(512):
                        yield name


def _is_file_in(path: Path, folder: Path) -> bool:
    return path.is_file() and path.resolve().is_relative_to(folder.resolve())


def prune_folders(plans: Sequence[Plan], changes: Sequence[Change]) -> None:
    emptied = {parent for change in changes if change.action == "removed" for parent in change.path.parents}
    for folder in sorted(emptied, reverse=True):
        if any(
            plan.folder in folder.parents or (plan.own_folder and plan.folder == folder) for plan in plans
        ):
            with suppress(OSError):
                folder.rmdir()
