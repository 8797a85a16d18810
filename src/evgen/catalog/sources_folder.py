"""What `sources/` holds. A file that is plainly meant to count, and would not, is an error."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from evgen.catalog import store
from evgen.model import PMU_ID, Record
from evgen.model.event import CORRECTIONS
from evgen.system import inputs
from evgen.system.errors import InputError

INPUTS = ".evgen-inputs"

_BACKUP = re.compile(r"(~|\.(bak|old|orig|rej|off|disabled|md))$", re.IGNORECASE)
_LIKE_CORRECTIONS = re.compile(r"^corrections?\b|\.toml\b", re.IGNORECASE)
_LIKE_SNAPSHOT = re.compile(r"\.json\b", re.IGNORECASE)


class Synced(Record, frozen=True):
    """A snapshot that one of evgen.toml's inputs gave."""

    digest: str
    manual: str | None = None  # the PDF that it came from, as evgen.toml leads to it
    ingested: bool = False  # the user has stored it too, so `sync` never removes it


class InputRecord(Record, frozen=True):
    """The content of a PMU's `INPUTS` file."""

    snapshots: Mapping[str, Synced] = {}  # by file name


def folders(sources: Path) -> list[Path]:
    """The folders that may hold a PMU."""
    found = []
    for entry in inputs.visible(sources) if sources.is_dir() else ():
        path = sources / entry.name
        if entry.is_symlink() and not path.exists():
            raise InputError(path, "a link that leads nowhere; mend or remove it")
        if not entry.is_dir():
            _refuse_stray(path, "belongs in its PMU's folder")
        elif re.fullmatch(PMU_ID, entry.name):
            found.append(path)
        else:
            _refuse_strays_in(
                path, "is in a folder whose name is no PMU id, such as cortex-a72 in lower case"
            )
    return found


def snapshot_paths(folder: Path) -> list[Path]:
    """The snapshots in one PMU's folder."""
    found = []
    for entry in inputs.visible(folder) if folder.is_dir() else ():
        path = folder / entry.name
        if entry.is_dir():
            _refuse_strays_in(path, f"lies too deep; move it up to {folder}")
        elif entry.name.endswith(".json"):
            found.append(path)
        elif entry.name != CORRECTIONS:
            right = CORRECTIONS if _LIKE_CORRECTIONS.search(entry.name) else "a name that ends in `.json`"
            _refuse_stray(path, f"is not read under this name; rename it to {right}")
    return found


def has_corrections(folder: Path) -> bool:
    return os.path.lexists(folder / CORRECTIONS)


def _refuse_strays_in(folder: Path, problem: str) -> None:
    for parent, _, names in inputs.walk(folder):
        for name in names:
            _refuse_stray(parent / name, problem)


def _refuse_stray(path: Path, problem: str) -> None:
    if _BACKUP.search(path.name):
        return
    if _LIKE_CORRECTIONS.search(path.name) or (_LIKE_SNAPSHOT.search(path.name) and store.load_heading(path)):
        raise InputError(path, f"{problem}, or take it out of the sources")
