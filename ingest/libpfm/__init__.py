"""Reads libpfm4's event headers for Arm and Intel cores."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.formats.libpfm import Names
from evgen.ingest import Reading, ReadOptions
from evgen.ingest.libpfm import arm, descriptors, intel
from evgen.ingest.libpfm.c_source import MAX_SOURCE_BYTES, Source, Variable
from evgen.ingest.libpfm.descriptors import Descriptor
from evgen.ingest.libpfm.rows import Row, Unusable
from evgen.ingest.libpfm.served import Served, served_by
from evgen.model import SNAPSHOT_VERSION, Document, Origin, Skipped, Snapshot, Unit
from evgen.system import inputs
from evgen.system.errors import NoEventsError
from evgen.vendors import drivers

_CORE_TABLE = re.compile(rb"\b(?:arm|intel_x86)_entry_t\s+(?!\w*_unc(?:ore)?_)\w+\s*\[")


class Table(NamedTuple):
    """One array as one CPU sees it, with the places of all that the snapshot says."""

    snapshot: Snapshot
    names: Names
    array: Variable
    rows: Sequence[Row]  # one for each of the snapshot's events
    unusable: Sequence[Unusable]
    descriptor: Descriptor | None  # None for a header without the library's code


class Header(NamedTuple):
    source: Source
    tables: Sequence[Table]


def read(path: Path, options: ReadOptions) -> Reading:
    header = read_header(path, options)
    faults = {each for table in header.tables for each in table.unusable if each.is_fault}
    warnings = [
        f"{path}:{each.line}: libpfm4 cannot encode {each.name}: {each.reason}"
        for each in sorted(faults, key=lambda each: (each.line, each.name, each.reason))
    ]
    return Reading([table.snapshot for table in header.tables], warnings)


def read_header(path: Path, options: ReadOptions) -> Header:
    """As `read`, for callers that point at the header's text or edit it."""
    content = inputs.read_bytes(path, MAX_SOURCE_BYTES)
    nothing = NoEventsError(path, "holds no libpfm4 table of an Arm or Intel core")
    if b"_unc" in content and not _CORE_TABLE.search(content):  # spares the parsing of the largest headers
        raise nothing
    source = Source(path, content)
    source.check_syntax()
    code = descriptors.sources_of(path)
    described = [each for file in code for each in descriptors.read(file)]
    intel_tables = intel.Tables(source, _document(path))
    tables = [
        _table(source, array, served, intel_tables)
        for array in source.variables.values()
        if array.type in ("arm_entry_t", "intel_x86_entry_t") and not re.search("_unc(ore)?_", array.name)
        for served in served_by(source, array, described, options.pmu)
    ]
    if not any(table.rows or table.unusable for table in tables):
        raise nothing
    return Header(source, tables)


def _table(source: Source, array: Variable, served: Served, intel_tables: intel.Tables) -> Table:
    cpu, names, descriptor = served
    document = _document(source.path)
    unit = Unit(names.unit)
    if descriptor:
        unit = replace(unit, counters=descriptor.counters, fixed_counters=descriptor.fixed_counters)
    if array.type == "arm_entry_t":
        found = list(arm.rows(source, array, cpu, document))
    else:
        enum = descriptor.enum if descriptor else f"PFM_PMU_INTEL_{names.pmu.upper()}"
        found = list(intel_tables.rows(array, drivers.with_driver(cpu, unit), enum))
    rows = [each for each in found if isinstance(each, Row)]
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
    return Table(snapshot, names, array, rows, unusable, descriptor)


def _document(path: Path) -> str:
    in_tree = path.absolute().parent.parts[-2:] == ("lib", "events")
    return f"lib/events/{path.name}" if in_tree else path.name
