"""Reads libpfm4's event headers for Arm cores, Intel's cores and uncore, AMD and POWER."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.formats.c_source import MAX_SOURCE_BYTES, CFile, CompileError, Variable
from evgen.formats.libpfm import Names, descriptors, macros
from evgen.formats.libpfm.descriptors import Descriptor
from evgen.formats.libpfm.events import DefinedEvent, Encoded, Flaw, Row, Unusable
from evgen.formats.table import FORMATS
from evgen.ingest import Reading, ReadOptions
from evgen.ingest.inspection import Listing, Table, locator
from evgen.ingest.libpfm import amd, arm, flags, intel, power
from evgen.ingest.libpfm.entries import Entries
from evgen.ingest.libpfm.served import ENTRY_TYPES, Served, is_core_table, served_by
from evgen.model import SNAPSHOT_VERSION, Document, Event, Metric, Origin, Skipped, Snapshot, Unit
from evgen.model.diagnostic import Diagnostic, Place
from evgen.system import inputs
from evgen.system.errors import InputError, NoEventsError
from evgen.vendors import vendor_of

__all__ = ["CpuArray", "Header", "encoders", "is_editable", "read", "read_header", "reread"]

_CORE_TABLE = re.compile(rb"\b(?:arm|intel_x86)_entry_t\s+(?!\w*_unc(?:ore)?_)\w+\s*\[")
_IN_COMPANY = "selects nothing alone, as it is meant to go with other unit masks or starts IBS"


class CpuArray(NamedTuple):
    """One array as one CPU sees it, with the places of all that the snapshot says."""

    snapshot: Snapshot
    names: Names
    array: Variable
    rows: Sequence[DefinedEvent]  # one for each of the snapshot's events
    unusable: Sequence[Unusable]
    flaws: Sequence[Flaw]
    descriptor: Descriptor | None  # None for a header without the library's code


class Header(NamedTuple):
    source: CFile
    views: Sequence[CpuArray]


def read(path: Path, options: ReadOptions) -> Reading:
    try:
        entries, views = _read(path, options)
    except CompileError as error:
        if not options.audit:
            raise
        return Reading((), [_damage(error)])
    faults = [_damage(each) for each in entries.damage.values()]
    for view in views:
        flaws = [
            Flaw("unusable", name, f"libpfm4 cannot encode {name}: {reason}", line)
            for name, reason, line, is_fault in view.unusable
            if is_fault and not entries.mentions_lost(reason)
        ]
        flaws += [
            each._replace(problem=f"{each.name} {each.problem}") for each in view.flaws if options.audit
        ]
        faults += [
            Diagnostic(rule, Place(path, line), message, name, view.snapshot.cpu.id, unit=view.names.unit)
            for rule, name, message, line in flaws
        ]
    tables = [
        _table(path, line, list(some))._replace(whole=not entries.damage)
        for line, some in groupby(views, lambda each: each.array.span.line)
    ]
    faults.sort(key=lambda each: each.place.line or 0)
    return Reading([view.snapshot for view in views], faults, tables)


def is_editable(path: Path) -> bool:
    """Whether the header holds an Arm or Intel core's table."""
    return _CORE_TABLE.search(inputs.read_bytes(path, MAX_SOURCE_BYTES)) is not None


def read_header(path: Path, options: ReadOptions) -> Header:
    """The header's tables with the places of their text, for callers that edit it."""
    entries, views = _read(path, options)
    return Header(entries.source, views)


def _read(path: Path, options: ReadOptions) -> tuple[Entries, list[CpuArray]]:
    content = inputs.read_bytes(path, MAX_SOURCE_BYTES)
    # An editor needs the offsets of the text as it is stored.
    code = content if _CORE_TABLE.search(content) else macros.expanded(content, path)
    entries = Entries(path, code, salvage=options.audit)
    arrays = [each for each in entries.source.variables.values() if each.type in ENTRY_TYPES]
    files = descriptors.sources_of(path) if any(map(is_core_table, arrays)) else []
    described = [each for file in files for each in descriptors.read(file)]
    reader = _Reader(entries, content)
    views = [
        reader.view(array, served)
        for array in arrays
        for served in served_by(entries.source, array, described, options.pmu)
    ]
    if entries.damage or any(view.rows or view.unusable for view in views):
        return entries, views
    if views or (not arrays and _is_emptied(entries.source)):
        raise InputError(path, "the header has lost its table of events")
    raise NoEventsError(path, "holds no libpfm4 table that evgen reads")


def _is_emptied(source: CFile) -> bool:
    """Whether a header with a table's name holds no code, or only unit masks."""
    if not re.fullmatch(FORMATS["libpfm"].named or "", source.path.name):
        return False
    types = [each.type for each in source.variables.values()]
    code = re.sub(macros.COMMENT, b"", source.content, flags=re.DOTALL)
    return all(each.endswith("_umask_t") for each in types) if types else b";" not in code


def _damage(error: InputError) -> Diagnostic:
    return Diagnostic.of(error, "breaks-build" if isinstance(error, CompileError) else "not-checked")


def reread(header: Header, content: bytes) -> list[list[Event]]:
    """The events of each of the header's views, if its file had this content."""
    entries = Entries(header.source.path, content)
    reader, arrays = _Reader(entries, content), entries.source.variables
    views = (
        reader.view(arrays[view.array.name], Served(view.snapshot.cpu, view.names, view.descriptor))
        for view in header.views
    )
    return [list(each.snapshot.events) for each in views]


def encoders(header: Header, content: bytes) -> dict[str, Callable[[Sequence[str]], Encoded | None]]:
    """By the name before `::`: how the library would encode events if the header had this content."""
    entries = Entries(header.source.path, content)
    source, document = entries.source, _document(header.source.path)
    intel_tables = intel.IntelReader(entries, document)
    views = {view.array.name: view for view in header.views}
    found = {}
    for each in (one for file in descriptors.sources_of(source.path) for one in descriptors.read(file)):
        if (view := views.get(each.array)) is None:
            continue
        array = source.variables[each.array]
        if array.type == "arm_entry_t":
            rows = arm.rows(entries, array, view.snapshot.cpu, document)
            found[each.pmu] = arm.encoder([row.event for row in rows if isinstance(row, DefinedEvent)])
        else:
            found[each.pmu] = intel_tables.encoder(array, each.enum)
    return found


def _table(path: Path, line: int, views: Sequence[CpuArray]) -> Table:
    rows = {id(row.event): row for view in views for row in view.rows}
    own_place = locator(lambda _: path)

    def locate(entry: Event | Metric | Skipped) -> Sequence[Place]:
        """A unit mask takes its event number and its counters from the entry that it belongs to."""
        own, row = own_place(entry), rows.get(id(entry))
        return [*own, Place(path, row.entry.span.line if row else own[0].line)]

    table = Table(FORMATS["libpfm"], path, [_listing(each) for each in views], Place(path, line), locate)
    return table._replace(mask_group=lambda entry: rows[id(entry)].group)


def _listing(view: CpuArray) -> Listing:
    if (descriptor := view.descriptor) is None:
        return Listing(view.snapshot)
    count = descriptor.entry.fields.get("num_cntrs")
    ids = [each for each in view.snapshot.cpu.cpu_ids if each in descriptor.cpu_ids]
    places = {each: Place(descriptor.path, descriptor.cpu_ids[each]) for each in ids}
    return Listing(view.snapshot, places, Place(descriptor.path, count.span.line) if count else None)


class _Reader:
    """Reads the arrays of one header. `content` is the file as it is stored."""

    def __init__(self, entries: Entries, content: bytes) -> None:
        self._entries, self._content = entries, content
        self._document = _document(entries.source.path)
        self._intel = intel.IntelReader(entries, self._document)

    def view(self, array: Variable, served: Served) -> CpuArray:
        cpu, names, descriptor = served
        unit = Unit(names.unit, "core" if names.unit.startswith("cpu") else "uncore")
        if descriptor:
            unit = replace(unit, counters=descriptor.counters, fixed_counters=descriptor.fixed_counters)
        found = list(self._rows(array, served, vendor_of(cpu).with_driver(cpu, unit)))
        rows = [each for each in found if isinstance(each, DefinedEvent)]
        unusable = [each for each in found if isinstance(each, Unusable)]
        snapshot = Snapshot(
            version=SNAPSHOT_VERSION,
            cpu=cpu,
            document=Document(
                "libpfm",
                id=array.name,
                title=f"libpfm4's table {array.name}",
                licence="MIT" if b"Permission is hereby granted" in self._content else "NOASSERTION",
                sha256=inputs.text_sha256(self._content),
                location=f"line {array.span.line}",
            ),
            units=(unit,),
            events=tuple(row.event for row in rows),
            skipped=tuple(
                Skipped(f"{name}: {reason}" if is_fault else _IN_COMPANY, Origin(self._document, line=line))
                for name, reason, line, is_fault in unusable
            ),
        )
        flaws = [*(each for each in found if isinstance(each, Flaw)), *flags.bare_numbers(rows)]
        return CpuArray(snapshot, names, array, rows, unusable, flaws, descriptor)

    def _rows(self, array: Variable, served: Served, unit: Unit) -> Iterable[Row]:
        cpu, names, descriptor = served
        match ENTRY_TYPES[array.type]:
            case "arm":
                return arm.rows(self._entries, array, cpu, self._document)
            case "amd":
                return amd.AmdReader(self._entries, self._document).rows(array, unit)
            case "power":
                return power.rows(self._entries, array, unit, self._document)
        enum = descriptor.enum if descriptor else f"PFM_PMU_INTEL_{names.pmu.upper()}"
        return self._intel.rows(array, unit, enum)


def _document(path: Path) -> str:
    in_tree = path.absolute().parent.parts[-2:] == ("lib", "events")
    return f"lib/events/{path.name}" if in_tree else path.name
