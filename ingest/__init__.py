"""Readers: one module per format, imported only when a file of that format turns up."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

import msgspec
from msgspec.structs import replace

from evgen.formats.table import FORMATS
from evgen.ingest.inspection import Listing, Table, locator
from evgen.model import Origin, Record, Snapshot
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.table_spec import TableSpec
from evgen.system.errors import EvgenError, InputError, unknown

__all__ = ["Input", "ReadOptions", "Reading", "Table", "one_table", "read", "reader"]


class Input(Record, frozen=True, rename="kebab"):
    """A file or a tree to read, as the user names it."""

    path: Path
    pmu: str | None = None
    format: str | None = None
    pages: str | None = None
    facts_only: bool = False
    tables: tuple[TableSpec, ...] = msgspec.field(default=(), name="table")


class ReadOptions(Record, frozen=True):
    pmu: str | None = None  # the id to file the events under; in a source of several PMUs, the one to read
    pages: tuple[int, int] | None = None  # of a PDF: the first and the last, 1-based
    audit: bool = False  # go on past faults where the format allows, and look for those that harm only others
    tables: tuple[TableSpec, ...] = ()  # what the user states about those of a PDF or a spreadsheet


class Reading(Record, frozen=True):
    snapshots: Sequence[Snapshot]
    diagnostics: Sequence[Diagnostic] = ()
    tables: Sequence[Table] = ()  # by default, the file is one table
    rejected: Sequence[InputError] = ()  # why each other table of a document is not the event list

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(str(each.error()) for each in self.diagnostics))


class Reader(Protocol):
    def read(self, path: Path, options: ReadOptions) -> Reading:
        """Read one source, as `evgen.ingest.detect` finds them.

        A reader finds the source's context (a mapfile, includes) by looking around `path`, so a file gives
        the same snapshots alone as in its tree. Raises NoEventsError or InputError.
        """


def reader(name: str) -> Reader:
    if name not in FORMATS:
        raise EvgenError(unknown("format", name, FORMATS))
    return cast(Reader, import_module(f"{__name__}.{FORMATS[name].reader}"))


def read(name: str, path: Path, options: ReadOptions) -> Reading:
    work = partial(reader(name).read, path, options)
    if FORMATS[name].traits.typeset:
        from evgen.system.confined import confined  # here, so that no other command pays for its imports

        reading = confined(path, work)
    else:
        reading = work()
    if reading.tables or not reading.snapshots:
        return reading
    return replace(reading, tables=[one_table(name, path, [Listing(each) for each in reading.snapshots])])


def one_table(format: str, path: Path, listings: Sequence[Listing]) -> Table:
    """The table of a file that holds no other, and refers to no other file."""
    origins = (event.origins[0] for each in listings for event in each.snapshot.events)
    first = next(origins, Origin(""))
    start = Place(path, pointer=first.pointer and first.pointer.rpartition("/")[0], page=first.page)
    return Table(FORMATS[format], path, listings, start, locator(lambda _: path))
