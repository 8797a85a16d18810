"""The vendors' own documents: manuals, and Arm's and Intel's JSON."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from evgen import inputs
from evgen.audit.finding import Finding, Place, finding
from evgen.audit.table import Listing, Loaded, Table, locator
from evgen.ingest import ReadOptions, reader
from evgen.ingest.detect import Source
from evgen.ingest.intel import mapfile, records, values
from evgen.model import Snapshot

# Where each form states its CPU's id and its number of counters.
_IDENTITY = {
    "arm-data": ("/cpuid", "/counters"),
    "arm-telemetry": ("/product_configuration/part_num", "/product_configuration"),
}
_PORT_BITS = 0x7FFF0  # of UMaskExt


def load(source: Source, options: ReadOptions) -> Loaded:
    path = source.path
    reading = reader(source.format).read(path, options)
    first = next((event.origins[0] for each in reading.snapshots for event in each.events), None)
    start = Place(path)
    if first is not None:
        start = Place(path, pointer=first.pointer and first.pointer.rpartition("/")[0], page=first.page)
    listings = [_listing(source, snapshot) for snapshot in reading.snapshots]
    findings = list(doubts(path, reading.warnings))
    if source.format == "intel":
        findings += [*_unmatchable_ids(path), *_overlaps(path)]
    return Loaded([Table(source.format, path, listings, start, locator(lambda _: path))], findings)


def doubts(path: Path, warnings: Iterable[str]) -> Iterator[Finding]:
    """Those of a reader's warnings that are about one place in the file."""
    for warning in warnings:
        if match := re.fullmatch(rf"{re.escape(str(path))}(?::(\d+)|#(\S*)): (.*)", warning, re.DOTALL):
            yield finding("doubtful", Place(path, int(match[1]) if match[1] else None, match[2]), match[3])


def _listing(source: Source, snapshot: Snapshot) -> Listing:
    if source.format not in _IDENTITY:
        return Listing(snapshot)
    cpu_id, counters = (Place(source.path, pointer=each) for each in _IDENTITY[source.format])
    return Listing(snapshot, dict.fromkeys(snapshot.cpu.cpu_ids, cpu_id), counters)


def _unmatchable_ids(path: Path) -> Iterator[Finding]:
    if named := mapfile.naming(path):
        for row in mapfile.rows(named[0])[named[1]]:
            yield from unmatchable_id(row.cpu_id, Place(named[0], row.line))


def unmatchable_id(cpu_id: str, place: Place) -> Iterator[Finding]:
    if cpu_id.lower().startswith("genuineintel") and (right := mapfile.matchable(cpu_id)) != cpu_id:
        message = f"{cpu_id} matches no CPU: perf prints this one's id as {right}"
        yield replace(finding("wrong-cpu-id", place, message), found=cpu_id, expected=right, field="cpu-id")


def _overlaps(path: Path) -> Iterator[Finding]:
    """evgen reads such entries rightly, so one finding stands for all of a file's."""
    text = inputs.read_text(path)
    if '"PortMask"' not in text:
        return
    repeating = [
        (index, record)
        for index, record in enumerate(records.decode(text, path).records)
        if values.number("UMaskExt", record.UMaskExt) & _PORT_BITS
        and (values.number("PortMask", record.PortMask) or values.number("FCMask", record.FCMask))
    ]
    if repeating:
        (index, record), *others = repeating
        umask = values.numbers("UMask", record.UMask)[0]
        folded = umask | values.number("UMaskExt", record.UMaskExt) << 8
        message = f"UMaskExt of {record.EventName} repeats PortMask and FCMask, so a converter that folds it "
        message += f"into the umask writes {folded:#x}" + f" (and {len(others)} more)" * bool(others)
        pointer = f"{'' if text.lstrip().startswith('[') else '/Events'}/{index}"
        found = finding("overlapping-fields", Place(path, pointer=pointer), message, record.EventName)
        yield replace(found, found=hex(folded), expected=hex(folded & ~(_PORT_BITS << 8)), field="umask")
