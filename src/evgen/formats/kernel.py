"""Where Linux keeps its PMU drivers' tables, today and in older releases."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from evgen.formats import sysfs
from evgen.system import inputs

MAX_BYTES = 4 << 20  # Linux's largest such file has a quarter of a MiB
_FOLDERS = (
    "arch/x86/events/intel", "arch/x86/kernel/cpu", "drivers/perf", "include/linux/perf",
    "arch/arm/kernel", "arch/arm64/kernel", "arch/arm64/include/asm",
)  # fmt: skip


class Kind(NamedTuple):
    reader: str  # its module in `evgen.ingest.kernel_c`
    names: tuple[str, ...]  # shell patterns for its files
    signature: bytes
    is_program: bool = True  # its files in one folder refer to one another


_TABLE = rb"\bstruct\s+(event_constraint|extra_reg)\s+%b\s*\["
_KINDS = (
    Kind("intel_uncore", ("uncore.c", "uncore_*.c"), _TABLE % rb"\w{1,80}_uncore_\w++" + rb"|_uncore_init\)"),
    Kind(
        "intel_core",
        ("core.c", "ds.c", "perf_event_intel.c", "perf_event_intel_ds.c"),
        _TABLE % rb"(?!amd|zx|knc|p6)\w+"
        + rb"|(?m:^[ \t]*+EVENT_ATTR_STR\w*\s*\()|\bintel_pmu_init\(void\)\s*\{",
    ),
    Kind(
        "arm",
        ("arm_pmuv3.[ch]", "arm_v[67]_pmu.c", "perf_event.[ch]", "perf_event_v[67].c"),
        rb"\bARMV[6-9]_\w{0,40}PERFCTR_|\bPERF_(CACHE_)?MAP_ALL_UNSUPPORTED\s*,",
        is_program=False,
    ),
)


class DriverSource(NamedTuple):
    kind: Kind
    files: Sequence[Path]  # to be audited
    companions: Sequence[Path] = ()  # read only for what those refer to


def find(path: Path) -> list[DriverSource]:
    """The drivers in a tree, or the one that a file is a part of."""
    if path.is_dir():
        return [each for folder in _folders(path) for each in _in_folder(folder)]
    if not re.search(r"(?i)\.[ch](\.txt)?$", path.name) or not path.is_file():
        return []
    kind = next((each for each in _KINDS if _is_signed(each, path)), None)
    if kind is None:
        return []
    beside = _files(kind, path.parent) if kind.is_program else []
    return [DriverSource(kind, [path], [each for each in beside if each.name != path.name])]


def _folders(top: Path) -> Iterator[Path]:
    """Linux has 6,000 folders, of which a few matter."""
    for folder, children, _ in inputs.walk(top):
        if "arch" in children and (known := [folder / each for each in _FOLDERS if (folder / each).is_dir()]):
            children.clear()
            yield from known
        elif sysfs.is_tree(folder):
            children.clear()
        else:
            yield folder


def _in_folder(folder: Path) -> Iterator[DriverSource]:
    for kind in _KINDS:
        files = _files(kind, folder)
        if files and kind.is_program:
            yield DriverSource(kind, files)
        else:
            yield from (DriverSource(kind, [each]) for each in files)


def _files(kind: Kind, folder: Path) -> list[Path]:
    names = (each.name for each in inputs.visible(folder) if each.is_file())
    named = (folder / name for name in names if any(fnmatchcase(name, each) for each in kind.names))
    return [each for each in named if _is_signed(kind, each)]


def _is_signed(kind: Kind, path: Path) -> bool:
    return bool(re.search(kind.signature, inputs.read_bytes(path).removeprefix(b"\xef\xbb\xbf")))
