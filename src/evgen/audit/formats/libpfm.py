"""libpfm4's headers, with the descriptors in the library's code."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from evgen.audit.finding import Finding, Place, finding
from evgen.audit.table import Listing, Loaded, Table, locator
from evgen.errors import InputError, NoEventsError
from evgen.ingest import ReadOptions, libpfm
from evgen.ingest.detect import Source
from evgen.ingest.libpfm.c_source import CompileError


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
        return Loaded((), [finding("doubtful", Place(Path(error.path), error.line), error.problem)])
    tables = [
        Table("libpfm", path, [_listing(each) for each in views], Place(path, line), locator(lambda _: path))
        for line, views in groupby(header.tables, lambda each: each.array.span.line)
    ]
    return Loaded(tables, [each for view in header.tables for each in _unusable(path, view)])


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
            yield finding("unusable", Place(path, each.line), message, each.name)
