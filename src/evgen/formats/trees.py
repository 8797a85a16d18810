"""Tells Intel's tree from perf's. Both have a `mapfile.csv`, and JSON files below it."""

import re
from pathlib import Path

from evgen.system import inputs

MAPFILE = "mapfile.csv"
WAYS_DOWN = ("tools/perf/pmu-events/arch", "perf/pmu-events/arch", "pmu-events/arch")  # in Linux


def is_intels(folder: Path) -> bool:
    """Intel's rows name files, under more headings. The kernel's name folders."""
    mapfile = folder / MAPFILE
    return mapfile.is_file() and bool(re.search(rb"(?i)\.json|core type", inputs.head(mapfile)))


def in_perfs(path: Path) -> bool:
    """Whether a file lies in the folder of a model that perf has for x86."""
    top = path.absolute().parent.parent
    return (top / MAPFILE).is_file() and not is_intels(top)


def is_intels_array(path: Path, head: bytes) -> bool:
    """Until 2022 Intel's lists were bare arrays, as perf's are, and had little but their names to tell by."""
    named = re.fullmatch(r"[a-z0-9-]+_([a-z0-9]+_)?(un)?core(?![a-z]).*\.json", path.name, re.IGNORECASE)
    return bool(named and re.match(rb'(?s)\s*\[.*"Counter"\s*:', head)) and not in_perfs(path)


def is_perfs_array(path: Path, head: bytes) -> bool:
    """Until 2022 perf's tables kept most of Intel's keys, so that only their place tells."""
    return head.lstrip().startswith(b"[") and path.suffix == ".json" and in_perfs(path)


def is_linux(folder: Path) -> bool:
    """Whether the folder is Linux's source, or a part of it that holds more than perf's tables."""
    return any((folder / way).exists() for way in WAYS_DOWN)


def is_perfs(folder: Path) -> bool:
    maps = ("", "arch/arm64", "arch/x86", "arm64", "x86")
    return is_linux(folder) or any((folder / each / MAPFILE).is_file() for each in maps)
