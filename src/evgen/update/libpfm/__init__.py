"""Edits a libpfm4 header."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from evgen.ingest import ReadOptions
from evgen.ingest.libpfm import Header, read_header
from evgen.update.edits import Edit
from evgen.update.libpfm import aliases, proof, vectors
from evgen.update.libpfm.arm import ArmEditor
from evgen.update.libpfm.arrays import Arrays
from evgen.update.libpfm.intel import IntelEditor
from evgen.update.plan import CannotError, Plan, Proposal, Request

_EDITORS = {"arm": ArmEditor, "intel": IntelEditor}
# A rename copies the entry as it is to be.
_ORDER = ("fix", "constrain", "reword", "rename", "remove", "add")


class _Attempt(NamedTuple):
    edits: list[Edit]
    granted: list[Proposal]
    refused: list[tuple[Proposal, str]]  # with the reason


def edit(
    path: Path, options: ReadOptions, proposals: Sequence[Proposal], request: Request, plan: Plan
) -> None:
    header = read_header(path, options)
    direct = [each for each in proposals if not aliases.is_alias_fix(each)]
    found, granted, refused = _settle(header, direct, request)
    # Most wrong aliases are right once the entries that they lead to are.
    outcome = proof.Outcome(header, found)
    if unmet := [each for each in proposals if aliases.is_alias_fix(each) and not outcome.holds(each)]:
        found, granted, refused = _settle(header, [*direct, *aliases.resolved(header, unmet)], request)
    plan.edit(path, header.source.content, found)
    vectors.mend(header, found, request, plan)
    for proposal in granted:
        plan.grant(request, proposal, path)
    for proposal, reason in refused:
        plan.leave(request, proposal.place, proposal.event.name, reason)
    plan.end_commit("libpfm4")


def _settle(header: Header, proposals: Sequence[Proposal], request: Request) -> _Attempt:
    """Intel's entries draw on one another, so the result is read back, and what fails is withdrawn."""
    pending = sorted(proposals, key=lambda each: _ORDER.index(each.action))
    withdrawn: list[tuple[Proposal, str]] = []
    while True:
        found, granted, refused = _attempt(header, pending, request)
        if not (refused := refused or proof.Outcome(header, found).refusals(granted)):
            return _Attempt(found, granted, withdrawn)
        withdrawn += refused
        out = {id(proposal) for proposal, _ in refused}
        pending = [each for each in pending if id(each) not in out]


def _attempt(header: Header, proposals: Sequence[Proposal], request: Request) -> _Attempt:
    arrays = Arrays(header.source)
    granted, refused = [], []
    for table in header.views:
        own = [each for each in proposals if proof.is_for(table, each)]
        if not own:
            continue
        editor = _EDITORS[table.names.vendor](arrays, table, own)
        for proposal in own:
            try:
                request.check_writable(header.source.path)
                if getattr(editor, proposal.action)(proposal):
                    granted.append(proposal)
            except CannotError as reason:
                refused.append((proposal, str(reason)))
        editor.finish()
    return _Attempt(arrays.edits(), granted, refused)
