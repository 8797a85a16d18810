"""From `sources/` to each target's folder."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

import msgspec

from evgen.catalog import Catalog
from evgen.catalog.merge.contradictions import known_faults
from evgen.codegen import TARGETS, EmitOptions, Generator, Omission, Output, SharingGenerator, generator
from evgen.model import Contradiction, Pmu, Record
from evgen.model.diagnostic import Finding
from evgen.system.change import Change
from evgen.system.errors import EvgenError, InputError, NotApplicableError
from evgen.system.output_folder import Manifest, OutputFolder, Share
from evgen.system.transaction import Transaction
from evgen.system.workers import run_all

Audit = Callable[[Pmu], Sequence[Finding]]


class UserTemplate(Record, frozen=True):
    path: Path
    recorded: str  # the same from the workspace, for the manifest


class FolderPlan(Record, frozen=True):
    """What one folder should hold."""

    target: str
    folder: OutputFolder
    pmus: Mapping[str, EmitOptions]
    complete: bool  # whether other PMUs' files are to go, or to stay as they are
    every_pmu: EmitOptions | None = None
    template: UserTemplate | None = None
    required: frozenset[str] = frozenset()  # the PMUs that the user has named for this very target

    def generator(self) -> Generator:
        return generator(self.target, self.template.path if self.template else None)


class Emitted(Record, frozen=True):
    """What became of one PMU in one target."""

    target: str
    pmu: str
    folder: Path
    changes: Sequence[Change] = ()  # one for each of the share's files
    omitted: Sequence[Omission] = ()
    not_applicable: str | None = None
    contradictions: Sequence[Contradiction] = ()  # if any, the PMU was skipped
    share: Share | None = None
    notes: Sequence[str] = ()
    known_faults: Sequence[tuple[str, str]] = ()  # the sources' wrong values, each with its correction


class EmitResult(Record, frozen=True):
    emitted: Sequence[Emitted] = ()
    changes: Sequence[Change] = ()  # of every file, shared and removed ones too
    kept: Sequence[Path] = ()  # no longer generated, but not removed, as someone may have edited them
    findings: Sequence[Finding] = ()  # of the `audit` that was given

    @property
    def contradictions(self) -> dict[str, Sequence[Contradiction]]:
        """By PMU, for those that were skipped."""
        return {each.pmu: each.contradictions for each in self.emitted if each.contradictions}


def emit(
    plans: Sequence[FolderPlan],
    catalog: Catalog,
    transaction: Transaction,
    along: Sequence[Change] = (),
    audit: Audit | None = None,
) -> EmitResult:
    """Commit every folder's changes, together with those that come `along`.

    `audit` sees each PMU that gets files, which saves loading it again.
    """
    for plan in plans:
        if plan.pmus:
            plan.generator()  # imported once here rather than in every worker
    ids = sorted({pmu_id for plan in plans for pmu_id in plan.pmus})
    sizes = [catalog.size(pmu_id) * len(plans) for pmu_id in ids]
    outcomes = run_all(partial(_emit_pmu, plans, catalog, transaction, audit), ids, sizes)
    results = [parts for parts, _ in outcomes]
    for pmu_id, result in zip(ids, results, strict=True):
        _check_fruitful(plans, catalog, pmu_id, result)
    emitted, changes, kept = [], [], []
    for index, plan in enumerate(plans):
        parts = [result[index] for result in results if index in result]
        own, leftovers = _settle(plan, parts, transaction)
        emitted += parts
        changes += own
        kept += leftovers
    _check_distinct([*along, *changes])
    transaction.commit([*along, *changes])
    for plan in plans:
        plan.folder.prune(changes, transaction)
    return EmitResult(emitted, changes, kept, [each for _, found in outcomes for each in found])


def _check_fruitful(
    plans: Sequence[FolderPlan], catalog: Catalog, pmu_id: str, parts: Mapping[int, Emitted]
) -> None:
    """A PMU that was asked for by name must get files: from a target that was named too, else from any."""
    barren = [index for index, part in parts.items() if not (part.changes or part.contradictions)]
    is_named = all(not plans[index].complete for index in parts)
    for index in barren:
        if pmu_id in plans[index].required or (is_named and len(barren) == len(parts)):
            part = parts[index]
            reason = part.not_applicable or next((each.cause for each in part.omitted), "it has no events")
            *others, last = _fruitful_targets(catalog.load(pmu_id)) or [""]
            advice = f"; {', '.join(others)}{' or ' * bool(others)}{last} can write it" * bool(last)
            raise EvgenError(f"{part.target} does not apply to {pmu_id}: {reason}{advice}")


def _fruitful_targets(pmu: Pmu) -> list[str]:
    found = []
    for name in TARGETS:
        with suppress(NotApplicableError):
            found += [name] * bool(_output(generator(name), pmu, EmitOptions()).files)
    return found


def _output(module: Generator, pmu: Pmu, options: EmitOptions) -> Output:
    module.check_applies(pmu)
    return Output({}) if pmu.contradictions else module.generate(pmu, options)


def _emit_pmu(
    plans: Sequence[FolderPlan], catalog: Catalog, transaction: Transaction, audit: Audit | None, pmu_id: str
) -> tuple[dict[int, Emitted], Sequence[Finding]]:
    pmu = catalog.load(pmu_id)
    parts = {
        index: _emit_one(plan, pmu, transaction) for index, plan in enumerate(plans) if pmu_id in plan.pmus
    }
    return parts, audit(pmu) if audit and any(each.share for each in parts.values()) else ()


def _emit_one(plan: FolderPlan, pmu: Pmu, transaction: Transaction) -> Emitted:
    module, options = plan.generator(), plan.pmus[pmu.id]
    options.check_releases()
    emitted = partial(Emitted, plan.target, pmu.id, plan.folder.path)
    try:
        output = _output(module, pmu, options)
    except NotApplicableError as reason:
        return emitted(not_applicable=str(reason))
    if pmu.contradictions:
        return emitted(contradictions=pmu.contradictions)
    names = sorted(output.files)
    changes = [transaction.write(plan.folder.file(name), output.files[name].encode()) for name in names]
    share = Share(names, output.shared, msgspec.to_builtins(options))
    return emitted(
        changes, output.omitted, share=share, notes=output.notes, known_faults=list(known_faults(pmu))
    )


def _settle(
    plan: FolderPlan, parts: Sequence[Emitted], transaction: Transaction
) -> tuple[list[Change], list[Path]]:
    """The PMUs' changes, with those to shared files, leftovers and the manifest."""
    old = plan.folder.manifest
    redone = {part.pmu for part in parts if not part.contradictions}
    shares = {
        pmu_id: share
        for pmu_id, share in old.pmus.items()
        if pmu_id not in redone and (pmu_id in plan.pmus or not plan.complete)
    } | {part.pmu: part.share for part in parts if part.share}
    every_pmu = msgspec.to_builtins(plan.every_pmu) if plan.complete else old.every_pmu
    new = Manifest(
        dict(sorted(shares.items())), every_pmu, template=plan.template.recorded if plan.template else None
    )
    written: dict[str, Change] = {}
    for part in parts:
        written |= zip(part.share.files if part.share else (), part.changes, strict=True)
    _check_distinct([change for part in parts for change in part.changes])
    for name, text in _shared_files(plan.target, new):
        written[name] = transaction.write(plan.folder.file(name), text)
    return plan.folder.settle(new, written, transaction)


def _shared_files(target: str, listing: Manifest) -> Iterator[tuple[str, bytes]]:
    rows: dict[str, list[str]] = {}
    for share in listing.pmus.values():
        for name, own_rows in share.shared.items():
            rows.setdefault(name, []).extend(own_rows)
    for name in sorted(rows):
        yield name, cast(SharingGenerator, generator(target)).join(name, rows[name]).encode()


def _check_distinct(changes: Sequence[Change]) -> None:
    seen = set()
    for change in changes:
        if change.path in seen:
            raise InputError(change.path, "two PMUs or targets would both write this file")
        seen.add(change.path)
