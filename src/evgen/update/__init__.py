"""Makes the smallest edit that brings a Linux or libpfm4 tree into line with the workspace."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from evgen.audit import Baseline
from evgen.catalog import Catalog
from evgen.model import Record
from evgen.system import inputs
from evgen.system.errors import EvgenError, InputError, unknown
from evgen.system.transaction import transaction
from evgen.system.workers import run_all
from evgen.update import edits, message, new_cpus, series, tables
from evgen.update.message import describe
from evgen.update.perf import standard
from evgen.update.plan import Action, Change, LeftAlone, Plan, Request, event_key

__all__ = ["Change", "LeftAlone", "UpdateResult", "describe", "update"]


class UpdateResult(Record, frozen=True):
    patch: bytes  # for `git apply` in the tree's root; empty if nothing changes
    message: str  # a draft of its commit message
    changes: Sequence[Change]
    left_alone: Sequence[LeftAlone]
    files: Sequence[str]  # those that the patch touches
    lines_added: int
    lines_removed: int
    warnings: Sequence[str] = ()  # about what the patch does
    patches: Sequence[Path] = ()  # the series, if one was asked for


def update(
    tree: Path,
    catalog: Catalog,
    *,
    pmus: Sequence[str] = (),
    dry_run: bool = False,
    fix_only: bool = False,
    events: Sequence[str] = (),
    counters: bool = False,
    remove: bool = False,
    rename: bool = False,
    reword: bool = False,
    baseline: Path | None = None,
    patches: Path | None = None,
) -> UpdateResult:
    """Every edit is made or, on any error, none. With `patches`, a series goes there instead."""
    if dry_run and patches:
        raise EvgenError("--dry-run prints one patch and --patches writes a series; choose one")
    ids = catalog.chosen(None)
    if not tree.exists():
        raise InputError(tree, "no such file or folder")
    asked: dict[Action, bool] = {
        "add": not fix_only,
        "constrain": counters,
        "remove": remove,
        "rename": rename,
        "reword": reword,
    }
    request = Request(
        Path(os.path.abspath(tree)),
        ids=frozenset(ids),
        named=tuple(catalog.chosen(pmus) if pmus else ()),
        actions=frozenset(["fix", "move", *(action for action, wanted in asked.items() if wanted)]),
        events=frozenset(map(event_key, [events] if isinstance(events, str) else events)),
        baseline=Baseline(baseline) if baseline else None,
    )
    if dry_run or patches:
        plan = _plan(tree, catalog, request)
        written = series.write(series.ordered(plan, request), plan, request, patches) if patches else ()
        return _result(plan, request, written)
    with transaction(request.root) as writer:
        plan = _plan(tree, catalog, request)
        writer.commit([writer.write(path, _edited(path, plan)) for path in sorted(plan.edits)])
    return _result(plan, request)


def _edited(path: Path, plan: Plan) -> bytes:
    original = plan.originals[path]
    if (inputs.read_bytes(path) if path.exists() else None) != original:
        raise InputError(path, "something else changed it meanwhile; nothing was written, so try again")
    return edits.apply(original or b"", plan.edits[path])


def _plan(tree: Path, catalog: Catalog, request: Request) -> Plan:
    jobs = tables.jobs(request.tree)
    plan = Plan()
    for part in run_all(partial(tables.plan, catalog, request), jobs, [job.source.size() for job in jobs]):
        plan.absorb(part)
    homes = new_cpus.homes(request.tree, jobs)
    if not jobs and not homes:
        raise InputError(tree, "no event tables of perf or libpfm4 here")
    new_cpus.add(homes, catalog, request, plan)
    if unmatched := sorted(request.events - plan.matched):
        ids = {each for served in plan.served.values() for each in served} & request.ids
        known = {event.name for each in ids for event in catalog.load(each).events}
        raise EvgenError(unknown("event", unmatched[0], known))
    standard.settle(plan)
    return plan


def _result(plan: Plan, request: Request, patches: Sequence[Path] = ()) -> UpdateResult:
    paths = sorted(plan.edits)
    diffs = [
        list(edits.patch(os.fsencode(request.name(path)), plan.originals[path], plan.edits[path]))
        for path in paths
    ]
    counts = [edits.counted(lines) for lines in diffs]
    return UpdateResult(
        patch=b"".join([line for lines in diffs for line in lines]),
        message=message.draft(series.ordered(plan, request), plan),
        changes=plan.changes,
        left_alone=list(dict.fromkeys(plan.left_alone)),
        files=[request.name(path) for path in paths],
        lines_added=sum(added for added, _ in counts),
        lines_removed=sum(removed for _, removed in counts),
        warnings=plan.warnings,
        patches=patches,
    )
