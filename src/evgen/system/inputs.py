"""Reading the user's files, within stated limits."""

import codecs
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from evgen.system.errors import InputError

MAX_PDF_BYTES = 512 << 20
MAX_TEXT_BYTES = 256 << 20
MAX_TREE_DEPTH = 64


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    check_size(path, limit)
    try:
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None


def check_size(path: Path, limit: int) -> None:
    try:
        status = os.stat(path)
    except OSError as error:
        raise unreadable(path, error) from None
    if not stat.S_ISREG(status.st_mode):
        raise InputError(path, "not a regular file")
    if status.st_size > limit:
        raise InputError(path, f"larger than the limit of {limit >> 20} MiB")


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(path, (error.strerror or "cannot be read").lower())


def decode(content: bytes, path: Path) -> str:
    """UTF-8 text without its byte-order mark."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(path, "not UTF-8 text; save it as UTF-8", line) from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)


def sha256(content: bytes) -> str:
    import hashlib  # here, as it loads OpenSSL

    return hashlib.sha256(content).hexdigest()


def text_sha256(content: bytes) -> str:
    """The digest of a text, whichever line endings git has checked it out with."""
    return sha256(with_lf(content))


def with_lf(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n") if b"\r" in content else content


def refuse_conflict(content: bytes, path: Path, remedy: str) -> None:
    """For a file that failed to parse: name the cause, if it is a merge that git left unfinished."""
    if marker := re.search(rb"^<{7} ", content, re.MULTILINE):
        line = content.count(b"\n", 0, marker.start()) + 1
        raise InputError(path, f"has git's conflict markers; {remedy}", line)


def visible(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, by name, without hidden files such as macOS's `._*`."""
    try:
        with os.scandir(folder) as entries:
            return sorted((each for each in entries if each.name[0] != "."), key=lambda each: each.name)
    except OSError as error:
        raise unreadable(folder, error) from None


def walk(folder: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    """As `os.walk`, in order, without hidden files, and into each linked folder once."""
    pending, linked = [(folder, 0)], set[Path]()
    while pending:
        parent, depth = pending.pop()
        if depth > MAX_TREE_DEPTH:
            raise InputError(parent, f"folders nest deeper than the limit of {MAX_TREE_DEPTH}")
        folders, files = [], []
        for entry in visible(parent):
            if not os.path.isdir(entry):
                files.append(entry.name)
            elif not entry.is_symlink():
                folders.append(entry.name)
            elif (target := Path(entry).resolve()) not in linked and not _is_above(target, folder, parent):
                linked.add(target)
                folders.append(entry.name)
        yield parent, folders, files
        pending += [(parent / name, depth + 1) for name in reversed(folders)]


def _is_above(target: Path, *folders: Path) -> bool:
    return any(each.resolve().is_relative_to(target) for each in folders)


def head(path: Path) -> bytes:
    """Enough of a file to tell its format."""
    with path.open("rb") as file:
        return file.read(16384).removeprefix(codecs.BOM_UTF8)
