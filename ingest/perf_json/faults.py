"""Faults in perf's tables and mapfile that only an audit looks for, as evgen can read past them."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from evgen.formats.perf import patterns
from evgen.formats.perf.jevents import Jevents
from evgen.formats.perf.mapfile import MapRow
from evgen.formats.perf.tree import ModelFolder
from evgen.formats.trees import MAPFILE
from evgen.model import Cpu
from evgen.model.diagnostic import Diagnostic, Place
from evgen.system import inputs
from evgen.system.errors import InputError
from evgen.vendors import VENDORS, known_cpu, vendor_of

# Intel's keys that select an event, and that jevents.py does not know.
_IGNORED_KEYS = ("UMaskExt", "UMask2", "Equal")
_IGNORED = re.compile(rf'(?<!\\)"({"|".join(_IGNORED_KEYS)})"\s*:\s*"(?:0[xX])?0*[1-9a-fA-F]')


def in_text(path: Path, script: Jevents) -> Iterator[Diagnostic]:
    try:
        content = inputs.read_bytes(path).removeprefix(codecs.BOM_UTF8)
    except InputError:
        return  # the reader has reported it
    if content.isascii() and not any(key.encode() in content for key in _IGNORED_KEYS):
        return
    for number, line in enumerate(content.decode(errors="replace").split("\n"), 1):
        if odd := re.search(r"[^\x00-\x7f]", line):
            message = f"U+{ord(odd[0]):04X} is not ASCII, and stops jevents.py in some locales"
            yield Diagnostic("non-ascii", Place(path, number), message)
        if (ignored := _IGNORED.search(line)) and ignored[1] not in script.terms:
            message = f"jevents.py ignores `{ignored[1]}`, so perf counts another event"
            yield Diagnostic("ignored-field", Place(path, number), message, field=ignored[1])


def stated_ids(place: ModelFolder, rows: Sequence[MapRow], cpu: Cpu) -> dict[str, Place]:
    """The row of each of the CPU's ids, if they are such as another source would give."""
    if not (place.top and rows and all(map(vendor_of(cpu).is_plain_id, cpu.cpu_ids))):
        return {}
    lines = {row.cpu_id: row.line for row in rows}
    return {each: Place(place.top / MAPFILE, lines.get(each, rows[0].line)) for each in cpu.cpu_ids}


def in_mapfile(place: ModelFolder, rows: Sequence[MapRow], cpu: Cpu | None) -> Iterator[Diagnostic]:
    if place.top is None:
        return
    path = place.top / MAPFILE
    if (
        cpu
        and (cpu.cpu_ids or ((known := known_cpu(cpu.id)) and known.cpu_ids))
        and not rows
        and path.is_file()
    ):
        message = f"no row names {place.name}, so perf gives its events to no CPU"
        yield Diagnostic("missing-cpu-id", Place(path, 1), message, pmu=cpu.id)
    places = {row.cpu_id: Place(path, row.line) for row in rows}
    faults = [each for vendor in VENDORS for each in vendor.row_faults(place.name, places)]
    yield from faults
    vendors = [each for each in VENDORS if place.top.name in each.perf_architectures]
    for pattern, row in places.items():
        forms = [form for each in vendors if (form := each.printed_id(pattern))]
        is_reported = any(each.place == row for each in faults)
        if forms and not is_reported and patterns.cannot_match(pattern, "|".join(forms)):
            message = (
                f"{pattern} matches no id that perf prints for a CPU, so {place.name} is never chosen by it"
            )
            yield Diagnostic(
                "wrong-cpu-id", row, message, pmu=cpu.id if cpu else None, found=pattern, field="cpu-id"
            )
