"""What evgen reads rightly in one of Intel's files, but a plainer converter would not."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from evgen.ingest.intel import values
from evgen.ingest.intel.records import IntelRecord
from evgen.model import Snapshot
from evgen.model.counters import named_twice
from evgen.model.diagnostic import Diagnostic, Place


def traps(path: Path, records: Sequence[IntelRecord], snapshot: Snapshot) -> Iterator[Diagnostic]:
    pmu, overlapping = snapshot.cpu.id, []
    for event in snapshot.events:
        pointer = event.origins[0].pointer or ""
        record, place = records[int(pointer.rpartition("/")[2])], Place(path, pointer=pointer)
        printed = re.fullmatch(r"\s*fixed counter (\d)\s*", record.Counter, re.IGNORECASE)
        if printed and event.counters and (right := event.counters.fixed) and int(printed[1]) != right[0]:
            message = f"{event.name} is on fixed counter {printed[1]} here, but on {right[0]} for the kernel"
            numbers = hex(int(printed[1])), hex(right[0])
            yield Diagnostic("wrong-counters", place, message, event.name, pmu, *numbers, "fixed counter")
        if problem := named_twice(record.Counter):
            yield Diagnostic("wrong-counters", place, problem, event.name, pmu, field="counters")
        extension = values.number("UMaskExt", record.UMaskExt) if record.PortMask or record.FCMask else 0
        if extension << 8 & ~event.encoding.umask and event.encoding.keys() & {"ch_mask", "fc_mask"}:
            overlapping.append((event, place, event.encoding.umask | extension << 8))
    for event, place, folded in overlapping[:1]:  # a file has hundreds or none
        message = (
            f"{event.name} has a UMaskExt that repeats PortMask and FCMask, and so would make the umask "
        )
        message += f"{folded:#x} (the file has {len(overlapping)} such)"
        numbers = hex(folded), hex(event.encoding.umask)
        yield Diagnostic("overlapping-fields", place, message, event.name, pmu, *numbers, "umask")
