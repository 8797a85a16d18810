"""Edits a libpfm4 header."""

from collections.abc import Sequence
from pathlib import Path

from evgen.ingest import ReadOptions
from evgen.ingest.libpfm import Header, read_header
from evgen.update import edits
from evgen.update.edits import Edit
from evgen.update.libpfm import aliases, proof
from evgen.update.libpfm.arm import ArmEditor
from evgen.update.libpfm.arrays import Arrays
from evgen.update.libpfm.intel import IntelEditor
from evgen.update.plan import CannotError, Plan, Request, Wish

# A rename copies the entry as it is to be.
_ORDER = ("fix", "reword", "rename", "remove", "add")


def edit(path: Path, options: ReadOptions, wishes: Sequence[Wish], request: Request, plan: Plan) -> None:
    """Intel's entries draw on one another, so the result is read back, and what fails is withdrawn."""
    header = read_header(path, options)
    pending = sorted(aliases.resolved(header, wishes), key=lambda each: _ORDER.index(each.action))
    while True:
        found, granted, refused = _attempt(header, pending, request)
        refused = refused or proof.refusals(header, edits.apply(header.source.content, found), granted)
        if not refused:
            break
        for wish, reason in refused:
            plan.leave(request, wish.place, wish.event.name, reason)
        withdrawn = {id(wish) for wish, _ in refused}
        pending = [each for each in pending if id(each) not in withdrawn]
    plan.edit(path, found)
    for wish in granted:
        plan.grant(request, wish, path)


def _attempt(
    header: Header, wishes: Sequence[Wish], request: Request
) -> tuple[list[Edit], list[Wish], list[tuple[Wish, str]]]:
    arrays = Arrays(header.source)
    granted, refused = [], []
    for table in header.tables:
        own = [each for each in wishes if proof.is_for(table, each)]
        if not own:
            continue
        editor = (ArmEditor if table.names.is_arm else IntelEditor)(arrays, table, own)
        for wish in own:
            try:
                request.check_writable(header.source.path)
                granted += [wish] * getattr(editor, wish.action)(wish)
            except CannotError as reason:
                refused.append((wish, str(reason)))
        editor.finish()
    return arrays.edits(), granted, refused
