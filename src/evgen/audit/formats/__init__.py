"""Loads each format for an audit: a module here adds places and faults to what the format's reader gives."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import cast

from evgen.audit.table import Loaded
from evgen.ingest import ReadOptions
from evgen.ingest.detect import Source

Loader = Callable[[Source, ReadOptions], Loaded]

_MODULES = {
    "perf-json": "perf",
    "libpfm": "libpfm",
    "gator": "gator",
    "oprofile": "oprofile",
    "sysfs": "sysfs",
}


def loader(format: str) -> Loader:
    return cast(Loader, import_module(f"{__name__}.{_MODULES.get(format, 'vendor')}").load)


def served_folder(path: Path) -> Path | None:
    """For a file that is no table, but gives ids, counts or events to those around it: their folder."""
    if not path.is_file():
        return None
    if path.name in ("events", "unit_masks") and path.absolute().parent.name.endswith("-common"):
        return Path(os.path.normpath(path.parent / ".."))
    is_descriptor = path.name.startswith("pfmlib_") and path.suffix == ".c"
    return path.parent if is_descriptor or path.name in ("pmus.xml", "mapfile.csv") else None
