"""Readers: one module per format, imported only when a file of that format turns up."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from evgen.model import Record, Snapshot
from evgen.model.table_spec import TableSpec
from evgen.system.errors import EvgenError, unknown

READERS = {
    "manual": "manual",
    "gator": "gator",
    "oprofile": "oprofile",
    "intel": "intel",
    "arm-data": "arm_data",
    "arm-telemetry": "arm_telemetry",
    "perf-json": "perf_json",
    "libpfm": "libpfm",
    "sysfs": "sysfs",
}


class Input(Record, frozen=True, rename="kebab"):
    """A file or a tree to read, as the user names it."""

    path: Path
    pmu: str | None = None
    format: str | None = None
    pages: str | None = None
    facts_only: bool = False


class ReadOptions(Record, frozen=True):
    pmu: str | None = None  # the id to file the events under; in a source of several PMUs, the one to read
    pages: tuple[int, int] | None = None  # of a PDF: the first and the last, 1-based
    tables: tuple[TableSpec, ...] = ()  # of a PDF or a spreadsheet


class Reading(Record, frozen=True):
    snapshots: Sequence[Snapshot]
    warnings: Sequence[str] = ()  # each starts with its file and place
    rejected: Sequence[str] = ()  # tables that are not the event list, each with its place and the reason


class Reader(Protocol):
    def read(self, path: Path, options: ReadOptions) -> Reading:
        """Read one source, as `evgen.ingest.detect` finds them.

        A reader finds the source's context (a mapfile, includes) by looking around `path`, so a file gives
        the same snapshots alone as in its tree. Raises NoEventsError or InputError.
        """


def reader(name: str) -> Reader:
    if name not in READERS:
        raise EvgenError(unknown("format", name, READERS))
    return cast(Reader, import_module(f"{__name__}.{READERS[name]}"))


def read(name: str, path: Path, options: ReadOptions) -> Reading:
    work = partial(reader(name).read, path, options)
    if name != "manual":
        return work()
    from evgen.system.confined import confined

    return confined(path, work)
