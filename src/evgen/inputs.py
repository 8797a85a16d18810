"""Reading the user's files, within stated limits."""

import hashlib
import os
import stat
from pathlib import Path

from evgen.errors import InputError

MAX_PDF_BYTES = 512 << 20
MAX_TEXT_BYTES = 256 << 20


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
    return hashlib.sha256(content).hexdigest()
