"""Changing several files so that all change or none does, even if the process is killed.

New contents are staged in a hidden folder. Renaming a journal into that folder is the point of no
return: the next run finishes what a journal lists, and throws away a staging folder that has none.
"""

import errno
import fcntl
import os
import shutil
import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Literal

import msgspec

from evgen.errors import EvgenError, InputError
from evgen.model import Record

STAGING = ".evgen-staging"
_serial = count()


class Change(Record, frozen=True):
    """What happened to a file or, in a check, what would."""

    path: Path
    action: Literal["created", "updated", "removed", "unchanged"]
    diff: str = ""  # only in a check
    staged: str | None = None


class _Step(Record, frozen=True):
    path: str
    staged: str | None  # None: remove the file
    was: tuple[int, int] | None  # size and time, so that a late replay spares a file edited meanwhile


class _Journal(Record, frozen=True):
    inode: int  # of the staging folder: a journal that came in a clone or an archive is not obeyed
    steps: list[_Step]


class Transaction(Record, frozen=True):
    """Stages files. With no staging folder it only compares, and writes nothing."""

    staging: Path | None = None

    def write(self, path: Path, content: bytes) -> Change:
        """Safe to call from worker processes."""
        try:
            old = path.read_bytes()
        except FileNotFoundError:
            old = None
        if old == content:
            return Change(path, "unchanged")
        action: Literal["created", "updated"] = "created" if old is None else "updated"
        if self.staging is None:
            from evgen.short_diff import short_diff

            return Change(path, action, "" if old is None else short_diff(old, content))
        staged = f"{self.staging}/{os.getpid()}-{next(_serial)}"
        with open(staged, "wb") as file:
            file.write(content)
        if old is not None:
            shutil.copymode(path, staged)
        return Change(path, action, staged=staged)

    def commit(self, changes: Iterable[Change]) -> None:
        steps = [
            _Step(os.path.abspath(change.path), change.staged, _signature(change.path))
            for change in changes
            if change.action != "unchanged"
        ]
        if self.staging is None or not steps:
            return
        for folder in sorted({os.path.dirname(step.path) for step in steps}):
            os.makedirs(folder, exist_ok=True)
            if not os.access(folder, os.W_OK):
                raise InputError(folder, "permission denied")
        draft = self.staging / "draft"
        draft.write_bytes(msgspec.json.encode(_Journal(self.staging.stat().st_ino, steps)))
        with _uninterrupted():
            draft.replace(self.staging / "journal")
            _replay(self.staging)


@contextmanager
def transaction(root: Path) -> Iterator[Transaction]:
    """Wait for other runs below `root`, finish any that was cut short, and begin.

    If `root` does not exist yet, the nearest folder above it serves.
    """
    root = next(each for each in (root, *root.parents) if each.is_dir())
    staging = root / STAGING
    try:
        with _locked(root):
            if os.path.lexists(staging):
                if staging.is_symlink() or staging.stat().st_uid != os.geteuid():
                    raise InputError(staging, "left by another user, or a link; remove it")
                _replay(staging)
                shutil.rmtree(staging)
            staging.mkdir(mode=0o700)
            try:
                yield Transaction(staging.absolute())
            finally:
                if not (staging / "journal").exists():
                    shutil.rmtree(staging)
    except OSError as error:
        where = root.absolute() if not error.filename or STAGING in str(error.filename) else error.filename
        raise EvgenError(f"{where}: cannot write: {(error.strerror or str(error)).lower()}") from None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _replay(staging: Path) -> None:
    try:
        journal = msgspec.json.decode((staging / "journal").read_bytes(), type=_Journal)
    except (FileNotFoundError, msgspec.DecodeError):
        return
    status = staging.stat()
    for step in journal.steps if journal.inode == status.st_ino else ():
        if _signature(step.path) != step.was:
            continue
        if step.staged is None:
            with suppress(FileNotFoundError):
                os.unlink(step.path)
        elif os.path.exists(step.staged):
            _move(step.staged, step.path)
    (staging / "journal").unlink()


def _move(staged: str, path: str) -> None:
    try:
        os.replace(staged, path)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # Only a rename within one file system is atomic.
        os.replace(shutil.copy(staged, f"{path}{STAGING}"), path)


def _signature(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns
