"""Access to a sysfs tree. A live one has loops of links, so nothing here recurses."""

import os
from pathlib import Path

from evgen.formats.sysfs import METADATA_SUFFIXES
from evgen.system import inputs
from evgen.system.errors import InputError

MAX_FILE_BYTES = 1 << 20  # a real one holds at most a page
MAX_ENTRIES = 100_000


def is_device(folder: Path) -> bool:
    return os.path.isfile(folder / "type") or os.path.isdir(folder / "format")


def device_name(folder: Path) -> str:
    return os.path.basename(os.path.abspath(folder))


def has_events(device: Path) -> bool:
    return bool(event_files(device))


def event_files(device: Path) -> list[Path]:
    return [path for path in entries(device / "events") if not path.name.endswith(METADATA_SUFFIXES)]


def entries(folder: Path) -> list[Path]:
    """What the folder holds, in order and without hidden files; nothing if there is no such folder."""
    try:
        names = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise inputs.unreadable(folder, error) from None
    if len(names) > MAX_ENTRIES:
        raise InputError(folder, f"holds more than the limit of {MAX_ENTRIES} files")
    if not all(name.isprintable() for name in names):
        raise InputError(folder, "holds a file whose name is not printable UTF-8")
    return [folder / name for name in sorted(names) if not name.startswith(".")]


def value(path: Path) -> str:
    """A file's content. tar pads a copy with NULs to the 4096 bytes that sysfs claims for every file."""
    return inputs.decode(inputs.read_bytes(path, MAX_FILE_BYTES), path).rstrip("\0").strip()


def optional_value(path: Path) -> str:
    return value(path) if os.path.isfile(path) else ""
