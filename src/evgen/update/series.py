"""Turns a plan into a series of patches for `git am`."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from email.utils import formataddr, formatdate
from pathlib import Path
from typing import get_args

from evgen.system.errors import EvgenError, InputError
from evgen.system.transaction import transaction
from evgen.update import edits, message
from evgen.update.edits import Edit
from evgen.update.plan import Area, Commit, Plan, Request

_MBOX_START = f"From {'0' * 40} Mon Sep 17 00:00:00 2001"  # as `git format-patch --zero-commit` has it
_ROOT_MARKS = (".git", "tools/perf/pmu-events", "lib/events")
_LONGEST_NAME = 52


def ordered(plan: Plan, request: Request) -> list[Commit]:
    """The commits that edit something, each after those that it needs."""
    standard = {request.name(each.path) for each in plan.standard}
    commits = []
    for commit in plan.commits:
        # A fix to a standard event is found through a table, but belongs to the patch that edits its file.
        if commit.area == "perf-standard":
            changes = [each for each in plan.changes if each.file in standard]
        else:
            changes = [each for each in commit.changes if each.file not in standard] or list(commit.changes)
        if commit.edits:
            commits.append(commit._replace(changes=changes))
    return sorted(commits, key=lambda each: get_args(Area).index(each.area))


def author(folder: Path) -> str:
    """Whoever git would name as the author there. git is told not to guess."""
    command = ["git", "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    except OSError as error:
        raise EvgenError(f"--patches needs git, to name the author: {error.strerror}") from None
    identity = re.match(r"(.+) <(.+)> ", done.stdout.decode(errors="replace"))
    if not identity or not identity[2].isascii():
        raise EvgenError("--patches needs an author; set user.name and user.email with `git config`")
    return formataddr((identity[1], identity[2]))


def write(commits: Sequence[Commit], plan: Plan, request: Request, folder: Path) -> list[Path]:
    """Nothing is written into a folder that holds other patches, which `git am DIR/*` would take too."""
    if not commits:
        return []
    files = dict(_patches(commits, plan, _project_root(request.root), author(request.root)))
    if stale := sorted({path.name for path in folder.glob("*.patch")} - files.keys()):
        raise InputError(folder / stale[0], "is of another series; remove it, or choose another folder")
    with transaction(folder.absolute()) as writer:
        writer.commit([writer.write(folder / name, content) for name, content in files.items()])
    return [folder / name for name in files]


def _project_root(tree: Path) -> Path:
    """A patch's paths start there, also when the user has named only a part of the tree."""
    folders = (tree, *tree.parents)
    return next((each for each in folders if any((each / mark).exists() for mark in _ROOT_MARKS)), tree)


def _patches(commits: Sequence[Commit], plan: Plan, root: Path, sender: str) -> Iterator[tuple[str, bytes]]:
    done: dict[Path, list[Edit]] = {}
    for number, commit in enumerate(commits, 1):
        subject = message.subject(commit, plan)
        count = f" {number:0{len(str(len(commits)))}}/{len(commits)}" if len(commits) > 1 else ""
        head = [
            _MBOX_START,
            f"From: {sender}",
            f"Date: {formatdate(localtime=True)}",
            f"Subject: [PATCH{count}] {subject}",
            "",
            message.body(commit, plan),
            "---",
        ]
        summary, diff = [], []
        for path, own in sorted(commit.edits.items()):
            name, earlier = os.fsencode(path.relative_to(root).as_posix()), done.setdefault(path, [])
            original = plan.originals[path]
            content = edits.apply(original or b"", earlier) if earlier else original
            lines = list(edits.patch(name, content, edits.after(earlier, own)))
            summary.append(b" %s | +%d -%d\n" % (name, *edits.counted(lines)))
            diff += lines
            earlier += own
        stem = re.sub(r"[^\w.]+", "-", subject)[:_LONGEST_NAME].strip("-.")
        yield f"{number:04}-{stem}.patch", b"".join(["\n".join([*head, ""]).encode(), *summary, b"\n", *diff])
