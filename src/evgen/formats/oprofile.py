"""How oprofile names a CPU's folder and numbers its counters."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from evgen.model import Cpu
from evgen.model.counters import Counters
from evgen.model.naming import slug
from evgen.system import data
from evgen.vendors import of_architecture, vendor_of
from evgen.vendors.arm import cores

MAX_COUNTER = 31

# The top folders of the events tree, and evgen's word for each one's architecture.
ARCHITECTURES = {"i386": "x86", "x86-64": "amd"} | {
    name: name for name in ("alpha", "arm", "avr32", "ia64", "mips", "ppc", "ppc64", "s390", "tile")
}
_VENDORS = {"x86": "Intel", "netburst": "Intel", "amd": "AMD"}
_ARM_FOLDER = re.compile(r"(armv\d(?:\.\d)?)-(.+)")
# oprofile's number for the dedicated cycle counter, where it has one. The others close up around it.
_CYCLE_COUNTERS = {"armv5": 0, "armv6": 2, "armv7": 0}


class Dialect(NamedTuple):
    """How oprofile's files for one vendor differ from the others."""

    lower_case: bool = False  # it writes the vendor's names so
    any_counter: str | None = None  # the word for it in `counters:`
    omits_counters: bool = False  # where any will do, on cores without a numbered cycle counter
    one_register: bool = False  # it programs only the general counters' event-select register


_DIALECTS = {"intel": Dialect(True, "cpuid", one_register=True), "arm": Dialect(omits_counters=True)}


class Folder(NamedTuple):
    cpu: Cpu
    counters: int | None = None  # general counters, where the lists would mislead


def describe(top: str | None, name: str) -> Folder:
    """The CPU of the folder `top/name`; `top` is None for one that has been taken out of its tree."""
    for path, folder in _known_folders().items():
        if path.lower().split("/") == [top or path.partition("/")[0], name.lower()]:
            return folder
    if top in (None, "arm"):
        if core := cores.by_name(name):
            return Folder(core)
        if match := _ARM_FOLDER.fullmatch(name.lower()):
            return Folder(_cpu(match[2], "armv6" if match[1] == "armv6" else f"{match[1]}-a"))
    architecture = ARCHITECTURES.get(top or "", "unknown")
    # "20K" or "generic" means nothing without its architecture.
    needs_prefix = top in ("mips", "x86-64") or (top and name[:1].isdigit())
    return Folder(_cpu(f"{architecture}-{name}" if needs_prefix else name, architecture))


def folder_of(cpu: Cpu) -> str:
    """Where oprofile keeps, or would keep, the CPU's files."""
    for path, folder in _known_folders().items():
        if folder.cpu.id == cpu.id:
            return path
    if version := re.match(r"armv\d", cpu.architecture):
        return f"arm/{version[0]}-{cpu.id}"
    top = next((top for top, word in ARCHITECTURES.items() if _is_same(word, cpu)), "other")
    return f"{top}/{cpu.id.removeprefix(f'{cpu.architecture}-') or cpu.id}"


def dialect(cpu: Cpu) -> Dialect:
    return _DIALECTS.get(vendor_of(cpu).name, Dialect())


def cycle_counter(cpu: Cpu) -> int | None:
    return _CYCLE_COUNTERS.get(cpu.architecture[:5])


def to_counters(numbers: Iterable[int], cpu: Cpu) -> Counters:
    """A `counters:` list in the kernel's numbering."""
    listed, cycle = set(numbers), cycle_counter(cpu)
    if cycle is None:
        return Counters(listed)
    return Counters([each - (each > cycle) for each in listed - {cycle}], fixed=[0] * (cycle in listed))


def from_counters(counters: Counters, cpu: Cpu) -> list[int]:
    """The inverse of `to_counters`. oprofile has no number for other fixed counters."""
    cycle = cycle_counter(cpu)
    if cycle is None:
        return list(counters.general)
    return sorted([each + (each >= cycle) for each in counters.general] + [cycle] * (0 in counters.fixed))


def _is_same(architecture: str, cpu: Cpu) -> bool:
    """A vendor may have several words for its architecture."""
    vendor = vendor_of(cpu)
    return architecture == cpu.architecture or (
        vendor.title is not None and of_architecture(architecture) is vendor
    )


def _cpu(name: str, architecture: str) -> Cpu:
    return Cpu(slug(name) or "unnamed", name, architecture, _VENDORS.get(architecture))


@cache
def _known_folders() -> dict[str, Folder]:
    folders = {}
    for path, pmu_id, architecture, counters in data.rows("formats/oprofile.txt"):
        word = ARCHITECTURES[path.partition("/")[0]] if architecture == "-" else architecture
        cpu = cores.by_id(pmu_id) or _cpu(pmu_id, word)
        folders[path] = Folder(cpu, None if counters == "-" else int(counters))
    return folders
