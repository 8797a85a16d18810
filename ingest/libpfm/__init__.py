"""Reads libpfm4's event headers for Arm and Intel cores."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.formats.c_source import MAX_SOURCE_BYTES, CFile, CompileError, Variable
from evgen.formats.libpfm import Names, descriptors
from evgen.formats.libpfm.descriptors import Descriptor
from evgen.formats.libpfm.events import DefinedEvent, Encoded, Unusable
from evgen.formats.table import FORMATS
from evgen.ingest import Reading, ReadOptions
from evgen.ingest.inspection import Listing, Table, locator
from evgen.ingest.libpfm import arm, intel
from evgen.ingest.libpfm.served import ENTRY_TYPES, Served, served_by
from evgen.model import SNAPSHOT_VERSION, Document, Event, Metric, Origin, Skipped, Snapshot, Unit
from evgen.model.diagnostic import Diagnostic, Place
from evgen.system import inputs
from evgen.system.errors import NoEventsError
from evgen.vendors import vendor_of

__all__ = ["CpuArray", "Header", "encoders", "read", "read_header", "reread"]

_CORE_TABLE = re.compile(rb"\b(?:arm|intel_x86)_entry_t\s+(?!\w*_unc(?:ore)?_)\w+\s*\[")


class CpuArray(NamedTuple):
    """One array as one CPU sees it, with the places of all that the snapshot says."""

    snapshot: Snapshot
    names: Names
    array: Variable
    rows: Sequence[DefinedEvent]  # one for each of the snapshot's events
    unusable: Sequence[Unusable]
    descriptor: Descriptor | None  # None for a header without the library's code


class Header(NamedTuple):
    source: CFile
    views: Sequence[CpuArray]


def read(path: Path, options: ReadOptions) -> Reading:
    try:
        views = read_header(path, options).views
    except CompileError as error:
        if not options.audit:
            raise
        return Reading((), [Diagnostic.of(error, "breaks-build")])
    faults = [
        Diagnostic(
            "unusable",
            Place(path, line),
            f"libpfm4 cannot encode {name}: {reason}",
            name,
            view.snapshot.cpu.id,
        )
        for view in views
        for name, reason, line, is_fault in view.unusable
        if is_fault
    ]
    tables = [
        _table(path, line, list(some)) for line, some in groupby(views, lambda each: each.array.span.line)
    ]
    return Reading([view.snapshot for view in views], sorted(faults, key=lambda each: each.place[:2]), tables)


def read_header(path: Path, options: ReadOptions) -> Header:
    """The header's tables with the places of their text, for callers that edit it."""
    content = inputs.read_bytes(path, MAX_SOURCE_BYTES)
    nothing = NoEventsError(path, "holds no libpfm4 table of an Arm or Intel core")
    if b"_unc" in content and not _CORE_TABLE.search(content):  # spares the parsing of the largest headers
        raise nothing
    source = CFile(path, content)
    source.check_syntax()
    code = descriptors.sources_of(path)
    described = [each for file in code for each in descriptors.read(file)]
    intel_tables = intel.IntelReader(source, _document(path))
    views = [
        _view(source, array, served, intel_tables)
        for array in source.variables.values()
        if array.type in ENTRY_TYPES and not re.search("_unc(ore)?_", array.name)
        for served in served_by(source, array, described, options.pmu)
    ]
    if not any(view.rows or view.unusable for view in views):
        raise nothing
    return Header(source, views)


def reread(header: Header, content: bytes) -> list[list[Event]]:
    """The events of each of the header's views, if its file had this content."""
    source = CFile(header.source.path, content)
    source.check_syntax()
    intel_tables = intel.IntelReader(source, _document(source.path))
    served = [
        (view.array.name, Served(view.snapshot.cpu, view.names, view.descriptor)) for view in header.views
    ]
    return [
        list(_view(source, source.variables[name], each, intel_tables).snapshot.events)
        for name, each in served
    ]


def encoders(header: Header, content: bytes) -> dict[str, Callable[[Sequence[str]], Encoded | None]]:
    """By the name before `::`: how the library would encode events if the header had this content."""
    source = CFile(header.source.path, content)
    document = _document(source.path)
    intel_tables = intel.IntelReader(source, document)
    views = {view.array.name: view for view in header.views}
    found = {}
    for each in (one for file in descriptors.sources_of(source.path) for one in descriptors.read(file)):
        if (view := views.get(each.array)) is None:
            continue
        array = source.variables[each.array]
        if array.type == "arm_entry_t":
            rows = arm.rows(source, array, view.snapshot.cpu, document)
            found[each.pmu] = arm.encoder([row.event for row in rows if isinstance(row, DefinedEvent)])
        else:
            found[each.pmu] = intel_tables.encoder(array, each.enum)
    return found


def _table(path: Path, line: int, views: Sequence[CpuArray]) -> Table:
    # A unit mask takes its event number and its counters from the entry that it belongs to.
    families = {id(row.event): row.entry.span.line for view in views for row in view.rows}
    own_place = locator(lambda _: path)

    def locate(entry: Event | Metric | Skipped) -> Sequence[Place]:
        own = own_place(entry)
        return [*own, Place(path, families.get(id(entry), own[0].line))]

    return Table(FORMATS["libpfm"], path, [_listing(each) for each in views], Place(path, line), locate)


def _listing(view: CpuArray) -> Listing:
    if (descriptor := view.descriptor) is None:
        return Listing(view.snapshot)
    count = descriptor.entry.fields.get("num_cntrs")
    ids = [each for each in view.snapshot.cpu.cpu_ids if each in descriptor.cpu_ids]
    places = {each: Place(descriptor.path, descriptor.cpu_ids[each]) for each in ids}
    return Listing(view.snapshot, places, Place(descriptor.path, count.span.line) if count else None)


def _view(source: CFile, array: Variable, served: Served, intel_tables: intel.IntelReader) -> CpuArray:
    cpu, names, descriptor = served
    document = _document(source.path)
    unit = Unit(names.unit)
    if descriptor:
        unit = replace(unit, counters=descriptor.counters, fixed_counters=descriptor.fixed_counters)
    if array.type == "arm_entry_t":
        found = list(arm.rows(source, array, cpu, document))
    else:
        enum = descriptor.enum if descriptor else f"PFM_PMU_INTEL_{names.pmu.upper()}"
        found = list(intel_tables.rows(array, vendor_of(cpu).with_driver(cpu, unit), enum))
    rows = [each for each in found if isinstance(each, DefinedEvent)]
    unusable = [each for each in found if isinstance(each, Unusable)]
    snapshot = Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=cpu,
        document=Document(
            "libpfm",
            id=array.name,
            title=f"libpfm4's table {array.name}",
            licence="MIT" if b"Permission is hereby granted" in source.content else "NOASSERTION",
            sha256=inputs.text_sha256(source.content),
            location=f"line {array.span.line}",
        ),
        units=(unit,),
        events=tuple(row.event for row in rows),
        skipped=tuple(
            Skipped(f"{each.name}: {each.reason}", Origin(document, line=each.line)) for each in unusable
        ),
    )
    return CpuArray(snapshot, names, array, rows, unusable, descriptor)


def _document(path: Path) -> str:
    in_tree = path.absolute().parent.parts[-2:] == ("lib", "events")
    return f"lib/events/{path.name}" if in_tree else path.name
