"""perf's JSON tables and their mapfile."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from evgen import cores, inputs
from evgen.audit.finding import Finding, Place, finding
from evgen.audit.formats.vendor import unmatchable_id
from evgen.audit.table import Listing, Loaded, Table, locator
from evgen.errors import InputError
from evgen.ingest import ReadOptions, perf_json
from evgen.ingest.detect import Source
from evgen.ingest.perf_json import Inspection, tree
from evgen.ingest.perf_json.mapfile import Row
from evgen.model import Cpu, Snapshot


def load(source: Source, options: ReadOptions) -> Loaded:
    """One file of a model is read with its siblings, as it may repeat a name of theirs."""
    place = tree.locate(source.path)
    files = tree.table_files(place.folder)
    in_model = place.top not in (None, place.folder) and source.path.suffix == ".json"
    path = place.folder if in_model else source.path
    found = perf_json.inspect(path, options)
    findings = [
        finding(each.rule, Place(each.path, each.line), each.message, each.event) for each in found.problems
    ]
    findings += [each for file in found.files if file.suffix == ".json" for each in _non_ascii(file)]
    findings += _mapfile_faults(found)
    if not found.snapshots:
        return Loaded((), findings)
    locate = locator(lambda document: found.place.root / document)
    start = Place(locate(found.snapshots[0].events[0])[0].path, 1)
    damaged = any(each.rule == "unreadable" for each in found.problems)
    whole = not damaged and (source.path.is_dir() or len(files) == 1) and place.top != place.folder
    listings = [Listing(each, _stated_ids(found, each)) for each in found.snapshots]
    return Loaded([Table("perf-json", path, listings, start, locate, whole)], findings)


def _non_ascii(path: Path) -> Iterator[Finding]:
    try:
        content = inputs.read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    except InputError:
        return  # the reader has reported it
    if not content.isascii():
        for number, line in enumerate(content.split(b"\n"), 1):
            if odd := re.search(r"[^\x00-\x7f]", line.decode(errors="replace")):
                message = f"U+{ord(odd[0]):04X} is not ASCII, and stops jevents.py in some locales"
                yield finding("non-ascii", Place(path, number), message)


def _row_place(found: Inspection, row: Row) -> Place:
    assert found.place.top
    return Place(found.place.top / tree.MAPFILE, row.line)


def _stated_ids(found: Inspection, snapshot: Snapshot) -> dict[str, Place]:
    """On Arm the rows decide which cores the folder serves, so `_mapfile_faults` checks them instead."""
    if snapshot.cpu.is_arm or not found.rows:
        return {}
    return {
        cpu_id: _row_place(found, next((row for row in found.rows if _selects(row, cpu_id)), found.rows[0]))
        for cpu_id in snapshot.cpu.cpu_ids
    }


def _selects(row: Row, cpu_id: str) -> bool:
    return row.cpu_id == cpu_id or cpu_id.rpartition("-")[2] in re.split(r"[-(|)]", row.cpu_id)[2:]


def _mapfile_faults(found: Inspection) -> Iterator[Finding]:
    for row in found.rows:
        yield from unmatchable_id(row.cpu_id, _row_place(found, row))
    rows = {
        cores.midr(*cores.split_midr(row.cpu_id)): row
        for row in found.rows
        if re.fullmatch(r"0x[0-9a-f]{1,16}", row.cpu_id, re.IGNORECASE)
    }
    named = _cores_named(found.place.folder.name) if rows else []
    strays = [midr for midr in rows if not any(midr in cpu.cpu_ids for cpu in named)]
    for cpu in named:
        if cpu.cpu_ids and strays and rows.keys().isdisjoint(cpu.cpu_ids):
            message = f"{found.place.model} is chosen by {strays[0]}, but the {cpu.name} is {cpu.cpu_ids[0]}"
            fault = finding("wrong-cpu-id", _row_place(found, rows[strays[0]]), message)
            yield replace(fault, pmu=cpu.id, found=strays[0], expected=cpu.cpu_ids[0], field="cpu-id")


def _cores_named(folder: str) -> Sequence[Cpu]:
    """`cortex-a57-a72` names two."""
    if core := cores.by_name(folder):
        return [core]
    family, *members = folder.split("-")
    return [core for member in members if (core := cores.by_name(f"{family}-{member}"))]
