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


def is_linux(folder: Path) -> bool:
    """Whether the folder is Linux's source, or a part of it that holds more than perf's tables."""
    return any((folder / way).exists() for way in WAYS_DOWN)


def is_perfs(folder: Path) -> bool:
    maps = ("", "arch/arm64", "arch/x86", "arm64", "x86")
    return is_linux(folder) or any((folder / each / MAPFILE).is_file() for each in maps)
