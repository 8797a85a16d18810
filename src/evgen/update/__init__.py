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
from evgen.update import edits, message, new_cpus, tables
from evgen.update.perf import standard
from evgen.update.plan import Action, Change, LeftAlone, Plan, Request, event_key

__all__ = ["Change", "LeftAlone", "UpdateResult", "update"]


class UpdateResult(Record, frozen=True):
    patch: bytes  # for `git apply` in the tree's root; empty if nothing changes
    message: str  # a draft of its commit message
    changes: Sequence[Change]
    left_alone: Sequence[LeftAlone]
    files: Sequence[str]  # those that the patch touches
    lines_added: int
    lines_removed: int


def update(
    tree: Path,
    catalog: Catalog,
    *,
    pmu: str | None = None,
    dry_run: bool = False,
    fix_only: bool = False,
    events: Sequence[str] = (),
    counters: bool = False,
    remove: bool = False,
    rename: bool = False,
    reword: bool = False,
    baseline: Path | None = None,
) -> UpdateResult:
    """Every edit is made or, on any error, none."""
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
        pmu=None if pmu is None else catalog.resolve(pmu),
        actions=frozenset(["fix", "move", *(action for action, wanted in asked.items() if wanted)]),
        events=frozenset(map(event_key, [events] if isinstance(events, str) else events)),
        baseline=Baseline(baseline) if baseline else None,
    )
    if dry_run:
        return _result(_plan(tree, catalog, request), request)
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


def _result(plan: Plan, request: Request) -> UpdateResult:
    paths = sorted(plan.edits)
    diffs = [
        list(edits.patch(os.fsencode(request.name(path)), plan.originals[path], plan.edits[path]))
        for path in paths
    ]
    marks = b"".join([line[:1] for lines in diffs for line in lines[2:]])
    return UpdateResult(
        patch=b"".join([line for lines in diffs for line in lines]),
        message=message.draft(plan.changes, plan.titles),
        changes=plan.changes,
        left_alone=list(dict.fromkeys(plan.left_alone)),
        files=[request.name(path) for path in paths],
        lines_added=marks.count(b"+"),
        lines_removed=marks.count(b"-"),
    )
