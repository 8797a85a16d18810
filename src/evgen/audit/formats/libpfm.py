"""libpfm4's headers, with the descriptors in the library's code."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from evgen.audit.finding import Finding, Place, finding
from evgen.audit.table import Listing, Loaded, Table, locator
from evgen.ingest import ReadOptions, libpfm
from evgen.ingest.detect import Source
from evgen.ingest.libpfm.c_source import CompileError
from evgen.model import Event, Skipped
from evgen.system.errors import InputError, NoEventsError


def load(source: Source, options: ReadOptions) -> Loaded:
    path = source.path
    try:
        header = libpfm.read_header(path, options)
    except CompileError as error:
        return Loaded((), [finding("breaks-build", Place(Path(error.path), error.line), error.problem)])
    except InputError as error:
        if source.alone or isinstance(error, NoEventsError):
            raise
        # It may be good C that evgen cannot follow.
        return Loaded((), [finding("not-checked", Place(Path(error.path), error.line), error.problem)])
    arrays = groupby(header.tables, lambda each: each.array.span.line)
    tables = [_table(path, line, list(views)) for line, views in arrays]
    return Loaded(tables, [each for view in header.tables for each in _unusable(path, view)])


def _table(path: Path, line: int, views: Sequence[libpfm.Table]) -> Table:
    # A unit mask takes its event number and its counters from the entry that it belongs to.
    families = {id(row.event): row.entry.span.line for view in views for row in view.rows}
    own_place = locator(lambda _: path)

    def locate(entry: Event | Skipped) -> Sequence[Place]:
        own = own_place(entry)
        return [*own, Place(path, families.get(id(entry), own[0].line))]

    return Table("libpfm", path, [_listing(each) for each in views], Place(path, line), locate)


def _listing(view: libpfm.Table) -> Listing:
    if (descriptor := view.descriptor) is None:
        return Listing(view.snapshot)
    count = descriptor.entry.fields.get("num_cntrs")
    ids = [each for each in view.snapshot.cpu.cpu_ids if each in descriptor.cpu_ids]
    return Listing(
        view.snapshot,
        {each: Place(descriptor.path, descriptor.cpu_ids[each]) for each in ids},
        Place(descriptor.path, count.span.line) if count else None,
    )


def _unusable(path: Path, view: libpfm.Table) -> Iterator[Finding]:
    for each in view.unusable:
        if each.is_fault:
            message = f"libpfm4 cannot encode {each.name}: {each.reason}"
            yield replace(
                finding("unusable", Place(path, each.line), message, each.name), pmu=view.snapshot.cpu.id
            )
