"""Changing several files so that all change or none does, even if the process is killed.

New contents are staged in a hidden folder, and then parked beside their destinations, where a full disk
shows. Renaming the plan to a journal is the point of no return: the next run finishes what a journal
lists, and undoes what a mere plan does.
"""

import fcntl
import os
import shutil
import signal
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path

import msgspec

from evgen.system import inputs
from evgen.system.change import Change
from evgen.system.errors import EvgenError, InputError
from evgen.system.records import Record
from evgen.system.short_diff import short_diff

STAGING = ".evgen-staging"
_serial = count()


class _Step(Record, frozen=True):
    path: str
    staged: str | None  # None: remove the file
    was: tuple[int, int] | None  # size and time, so that a late replay spares a file edited meanwhile


class _Journal(Record, frozen=True):
    inode: int  # of the staging folder: a journal that came in a clone or an archive is not obeyed
    steps: list[_Step]
    new_folders: Sequence[str] = ()


class Transaction(Record, frozen=True):
    """Stages files. A trial stages them too, so that later steps can read them, but commits nothing."""

    staging: Path
    is_trial: bool = False

    def write(self, path: Path, content: bytes) -> Change:
        """Safe to call from worker processes. A file that git has given CRLF line ends is unchanged."""
        try:
            old = path.read_bytes()
        except FileNotFoundError:
            old = None
        digest = digest_of(content)
        if old is not None and content in (old, inputs.with_lf(old)):
            return Change(path, "unchanged", digest=digest)
        staged = f"{self.staging}/{os.getpid()}-{next(_serial)}"
        with open(staged, "wb") as file:
            file.write(content)
        if old is None:
            return Change(path, "created", staged=staged, digest=digest)
        shutil.copymode(path, staged)
        return Change(path, "updated", short_diff(old, content) if self.is_trial else "", staged, digest)

    def commit(self, changes: Iterable[Change]) -> None:
        changes = [change for change in changes if change.action != "unchanged"]
        if self.is_trial or not changes:
            return
        steps = [_step(change) for change in changes]
        folders = sorted({os.path.dirname(step.path) for step in steps})
        new = {str(each) for folder in folders for each in _missing_folders(Path(folder))}
        plan = self.staging / "plan"
        plan.write_bytes(msgspec.json.encode(_Journal(self.staging.stat().st_ino, steps, sorted(new))))
        for folder in folders:
            os.makedirs(folder, exist_ok=True)
            if not os.access(folder, os.W_OK):
                raise InputError(folder, "permission denied")
        for change, step in zip(changes, steps, strict=True):
            if change.staged and step.staged:
                try:
                    shutil.move(change.staged, step.staged, shutil.copy)
                except OSError as error:
                    raise _cannot_write(change.path, error) from None
        with _uninterrupted():
            plan.replace(self.staging / "journal")
            _settle(self.staging)

    def prune(self, changes: Iterable[Change], root: Path) -> None:
        """After the commit: remove the folders below `root` that the changes have left empty."""
        emptied = {each for change in changes if change.action == "removed" for each in change.path.parents}
        for folder in sorted(emptied, reverse=True):
            if not self.is_trial and root in folder.parents:
                with suppress(OSError):
                    folder.rmdir()


def digest_of(content: bytes) -> str:
    """Enough of a SHA-256 to tell whether someone has edited a file."""
    return inputs.text_sha256(content)[:16]


@contextmanager
def trial() -> Iterator[Transaction]:
    """A transaction that only finds out what would change. It writes nothing in the workspace."""
    with tempfile.TemporaryDirectory(prefix="evgen-") as staging:
        yield Transaction(Path(staging), is_trial=True)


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
                _settle(staging)
                shutil.rmtree(staging)
            staging.mkdir(mode=0o700)
            try:
                yield Transaction(staging.absolute())
            finally:
                if not (staging / "journal").exists():
                    _settle(staging)
                    shutil.rmtree(staging)
    except OSError as error:
        where = root.absolute() if not error.filename or STAGING in str(error.filename) else error.filename
        raise _cannot_write(where, error) from None


def _cannot_write(where: object, error: OSError) -> EvgenError:
    return EvgenError(f"{where}: cannot write: {(error.strerror or str(error)).lower()}")


def _step(change: Change) -> _Step:
    path = os.path.abspath(change.path)
    parked = change.staged and f"{os.path.dirname(path)}/{STAGING}-{os.path.basename(change.staged)}"
    return _Step(path, parked, _signature(path))


def _missing_folders(folder: Path) -> Iterator[Path]:
    return takewhile(lambda each: not os.path.lexists(each), (folder, *folder.parents))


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


def _settle(staging: Path) -> None:
    """Carry out the journal if there is one, and otherwise take back what the plan has begun."""
    is_committed = (staging / "journal").exists()
    path = staging / ("journal" if is_committed else "plan")
    try:
        journal = msgspec.json.decode(path.read_bytes(), type=_Journal)
    except (FileNotFoundError, msgspec.DecodeError):
        return
    if journal.inode == staging.stat().st_ino:
        for step in journal.steps:
            is_due = is_committed and _signature(step.path) == step.was
            with suppress(FileNotFoundError, NotADirectoryError):
                if is_due and step.staged:
                    os.replace(step.staged, step.path)
                elif is_due or step.staged:
                    os.unlink(step.staged or step.path)
        for folder in [] if is_committed else reversed(journal.new_folders):
            with suppress(OSError):
                os.rmdir(folder)
    path.unlink()


def _signature(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns
