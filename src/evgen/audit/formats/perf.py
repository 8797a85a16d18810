"""perf's JSON tables and their mapfile."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from evgen.audit.finding import Finding, Place, finding
from evgen.audit.formats.vendor import unmatchable_id
from evgen.audit.table import Listing, Loaded, Table, locator
from evgen.ingest import ReadOptions, perf_json
from evgen.ingest.detect import Source
from evgen.ingest.perf_json import Inspection, tree
from evgen.ingest.perf_json.mapfile import Row
from evgen.model import Cpu, Snapshot
from evgen.system import inputs
from evgen.system.errors import InputError
from evgen.vendors.arm import cores
from evgen.vendors.intel.models import known as intel_models

# Intel's keys that select an event, and that jevents.py does not know.
_IGNORED_KEYS = ("UMaskExt", "UMask2", "Equal")
_IGNORED = re.compile(rf'(?<!\\)"({"|".join(_IGNORED_KEYS)})"\s*:\s*"(?:0[xX])?0*[1-9a-fA-F]')
_PLAIN_INTEL_ID = re.compile(r"GenuineIntel-[1-9]\d*-[1-9A-F][0-9A-F]?(-\[[0-9A-F]+\])?")


def load(source: Source, options: ReadOptions) -> Loaded:
    """One file of a model is read with its siblings, as it may repeat a name of theirs."""
    place = tree.locate(source.path)
    files = tree.table_files(place.folder)
    in_model = place.top not in (None, place.folder) and source.path.suffix == ".json"
    path = place.folder if in_model else source.path
    found = perf_json.inspect(path, options)
    findings = [*_problems(found), *_mapfile_faults(found)]
    findings += [each for file in found.files if file.suffix == ".json" for each in _text_faults(file)]
    if not found.snapshots:
        return Loaded((), findings)
    locate = locator(lambda document: found.place.root / document)
    start = Place(locate(found.snapshots[0].events[0])[0].path, 1)
    is_standard = place.top == place.folder
    damaged = any(each.rule == "unreadable" for each in found.problems)
    whole = not (damaged or is_standard) and (source.path.is_dir() or len(files) == 1)
    snapshots = map(_as_definitions, found.snapshots) if is_standard else found.snapshots
    listings = [Listing(each, _stated_ids(found, each)) for each in snapshots]
    return Loaded([Table("perf-json", path, listings, start, locate, whole)], findings)


def _as_definitions(snapshot: Snapshot) -> Snapshot:
    """A standard file defines events for the models to pick from, and offers none itself."""
    return replace(snapshot, events=tuple(replace(each, state="unimplemented") for each in snapshot.events))


def _problems(found: Inspection) -> Iterator[Finding]:
    pmu = found.snapshots[0].cpu.id if found.snapshots else None
    for each in found.problems:
        fault = finding(each.rule, Place(each.path, each.line), each.message, each.event)
        yield replace(fault, pmu=pmu) if each.path.parent == found.place.folder else fault


def _text_faults(path: Path) -> Iterator[Finding]:
    try:
        content = inputs.read_bytes(path).removeprefix(codecs.BOM_UTF8)
    except InputError:
        return  # the reader has reported it
    if content.isascii() and not any(key.encode() in content for key in _IGNORED_KEYS):
        return
    for number, line in enumerate(content.decode(errors="replace").split("\n"), 1):
        if odd := re.search(r"[^\x00-\x7f]", line):
            message = f"U+{ord(odd[0]):04X} is not ASCII, and stops jevents.py in some locales"
            yield finding("non-ascii", Place(path, number), message)
        if ignored := _IGNORED.search(line):
            message = f"jevents.py ignores `{ignored[1]}`, so perf counts another event"
            yield replace(finding("ignored-field", Place(path, number), message), field=ignored[1])


def _row_place(found: Inspection, row: Row) -> Place:
    assert found.place.top
    return Place(found.place.top / tree.MAPFILE, row.line)


def _stated_ids(found: Inspection, snapshot: Snapshot) -> dict[str, Place]:
    """Intel's plain ids. On Arm the rows decide which cores the folder serves, so they are checked apart."""
    ids = snapshot.cpu.cpu_ids
    if not found.rows or not all(map(_PLAIN_INTEL_ID.fullmatch, ids)):
        return {}
    rows = {row.cpu_id: row for row in found.rows}
    return {cpu_id: _row_place(found, rows.get(cpu_id, found.rows[0])) for cpu_id in ids}


def _mapfile_faults(found: Inspection) -> Iterator[Finding]:
    top = found.place.top
    cpu = found.snapshots[0].cpu if found.snapshots else None
    has_ids = cpu and (cpu.cpu_ids or cpu.id in intel_models())
    if top and cpu and has_ids and not found.rows and (top / tree.MAPFILE).is_file():
        message = f"no row names {found.place.model}, so perf gives its events to no CPU"
        yield replace(finding("missing-cpu-id", Place(top / tree.MAPFILE, 1), message), pmu=cpu.id)
    for row in found.rows:
        yield from unmatchable_id(row.cpu_id, _row_place(found, row))
    yield from _wrong_midrs(found)


def _wrong_midrs(found: Inspection) -> Iterator[Finding]:
    rows = {
        cores.midr(*cores.split_midr(row.cpu_id)): row
        for row in found.rows
        if re.fullmatch(r"0x[0-9a-f]{1,16}", row.cpu_id, re.IGNORECASE)
    }
    named = _cores_named(found.place.folder.name)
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
