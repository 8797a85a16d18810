"""Faults in perf's tables and mapfile that only an audit looks for, as evgen can read past them."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from evgen.formats.perf.mapfile import Row
from evgen.formats.perf.tree import Model
from evgen.formats.trees import MAPFILE
from evgen.model import Cpu
from evgen.model.diagnostic import Diagnostic, Place
from evgen.system import inputs
from evgen.system.errors import InputError
from evgen.vendors.arm import cores
from evgen.vendors.intel.cpu_ids import unmatchable
from evgen.vendors.intel.models import known as intel_models

# Intel's keys that select an event, and that jevents.py does not know.
_IGNORED_KEYS = ("UMaskExt", "UMask2", "Equal")
_IGNORED = re.compile(rf'(?<!\\)"({"|".join(_IGNORED_KEYS)})"\s*:\s*"(?:0[xX])?0*[1-9a-fA-F]')
_PLAIN_INTEL_ID = re.compile(r"GenuineIntel-[1-9]\d*-[1-9A-F][0-9A-F]?(-\[[0-9A-F]+\])?")


def in_text(path: Path) -> Iterator[Diagnostic]:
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
        if ignored := _IGNORED.search(line):
            message = f"jevents.py ignores `{ignored[1]}`, so perf counts another event"
            yield Diagnostic("ignored-field", Place(path, number), message, field=ignored[1])


def stated_ids(place: Model, rows: Sequence[Row], cpu: Cpu) -> dict[str, Place]:
    """Intel's plain ids. On Arm the rows decide which cores the folder serves, so they are checked apart."""
    if not (place.top and rows and all(map(_PLAIN_INTEL_ID.fullmatch, cpu.cpu_ids))):
        return {}
    lines = {row.cpu_id: row.line for row in rows}
    return {each: Place(place.top / MAPFILE, lines.get(each, rows[0].line)) for each in cpu.cpu_ids}


def in_mapfile(place: Model, rows: Sequence[Row], cpu: Cpu | None) -> Iterator[Diagnostic]:
    if place.top is None:
        return
    path = place.top / MAPFILE
    if cpu and (cpu.cpu_ids or cpu.id in intel_models()) and not rows and path.is_file():
        message = f"no row names {place.name}, so perf gives its events to no CPU"
        yield Diagnostic("missing-cpu-id", Place(path, 1), message, pmu=cpu.id)
    for row in rows:
        yield from unmatchable(row.cpu_id, Place(path, row.line))
    yield from _wrong_midrs(place.name, {row.cpu_id: Place(path, row.line) for row in rows})


def _wrong_midrs(folder: str, written: dict[str, Place]) -> Iterator[Diagnostic]:
    rows = {
        cores.midr(*cores.split_midr(cpu_id)): place
        for cpu_id, place in written.items()
        if re.fullmatch(r"0x[0-9a-f]{1,16}", cpu_id, re.IGNORECASE)
    }
    named = _cores_named(folder.rpartition("/")[2])
    strays = [midr for midr in rows if not any(midr in cpu.cpu_ids for cpu in named)]
    for cpu in named:
        if cpu.cpu_ids and strays and rows.keys().isdisjoint(cpu.cpu_ids):
            message = f"{folder} is chosen by {strays[0]}, but the {cpu.name} is {cpu.cpu_ids[0]}"
            yield Diagnostic(
                "wrong-cpu-id", rows[strays[0]], message, None, cpu.id, strays[0], cpu.cpu_ids[0], "cpu-id"
            )


def _cores_named(folder: str) -> Sequence[Cpu]:
    """`cortex-a57-a72` names two."""
    if core := cores.by_name(folder):
        return [core]
    family, *members = folder.split("-")
    return [core for member in members if (core := cores.by_name(f"{family}-{member}"))]
