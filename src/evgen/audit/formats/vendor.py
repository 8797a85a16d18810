"""The vendors' own documents: manuals, and Arm's and Intel's JSON."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from evgen.audit.finding import Finding, Place, finding
from evgen.audit.table import Listing, Loaded, Table, locator
from evgen.ingest import ReadOptions, read
from evgen.ingest.detect import Source
from evgen.ingest.intel import mapfile, records, values
from evgen.model import Snapshot
from evgen.system import inputs

# Where each form states its CPU's id and its number of counters.
_IDENTITY = {
    "arm-data": ("/cpuid", "/counters"),
    "arm-telemetry": ("/product_configuration/part_num", "/product_configuration"),
}


def load(source: Source, options: ReadOptions) -> Loaded:
    path = source.path
    reading = read(source.format, path, options)
    first = next((event.origins[0] for each in reading.snapshots for event in each.events), None)
    start = Place(path)
    if first is not None:
        start = Place(path, pointer=first.pointer and first.pointer.rpartition("/")[0], page=first.page)
    listings = [_listing(source, snapshot) for snapshot in reading.snapshots]
    findings = list(doubts(path, reading.warnings))
    if source.format == "intel":
        findings += [*_unmatchable_ids(path), *_faulty_records(path, reading.snapshots[0])]
    return Loaded([Table(source.format, path, listings, start, locator(lambda _: path))], findings)


def doubts(path: Path, warnings: Iterable[str], rule: str = "doubtful") -> Iterator[Finding]:
    """Those of a reader's warnings that are about one place in the file."""
    for warning in warnings:
        if match := re.fullmatch(rf"{re.escape(str(path))}(?::(\d+)|#(\S*)): (.*)", warning, re.DOTALL):
            yield finding(rule, Place(path, int(match[1]) if match[1] else None, match[2]), match[3])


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


def _faulty_records(path: Path, snapshot: Snapshot) -> Iterator[Finding]:
    """What evgen reads rightly in one of Intel's files, but a plainer converter would not."""
    listed = records.decode(inputs.read_text(path), path).records
    overlapping = []
    for event in snapshot.events:
        pointer = event.origins[0].pointer or ""
        record, place = listed[int(pointer.rpartition("/")[2])], Place(path, pointer=pointer)
        printed = re.fullmatch(r"\s*fixed counter (\d)\s*", record.Counter, re.IGNORECASE)
        if printed and event.counters and (right := event.counters.fixed) and int(printed[1]) != right[0]:
            message = f"{event.name} is on fixed counter {printed[1]} here, but on {right[0]} for the kernel"
            fault = finding("wrong-counters", place, message, event.name)
            yield replace(
                fault,
                pmu=snapshot.cpu.id,
                found=hex(int(printed[1])),
                expected=hex(right[0]),
                field="fixed counter",
            )
        extension = values.number("UMaskExt", record.UMaskExt) if record.PortMask or record.FCMask else 0
        if extension << 8 & ~event.encoding.umask and event.encoding.keys() & {"ch_mask", "fc_mask"}:
            overlapping.append((event, place, event.encoding.umask | extension << 8))
    for event, place, folded in overlapping[:1]:  # a file has hundreds or none
        message = (
            f"{event.name} has a UMaskExt that repeats PortMask and FCMask, and so would make the umask "
        )
        message += f"{folded:#x} (the file has {len(overlapping)} such)"
        fault = finding("overlapping-fields", place, message, event.name)
        yield replace(
            fault, pmu=snapshot.cpu.id, found=hex(folded), expected=hex(event.encoding.umask), field="umask"
        )
