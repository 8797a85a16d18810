"""Where a CPU's tables go, and the rows of mapfile.csv that lead perf to them."""

import re
from collections.abc import Sequence

from evgen.formats.table import traits_of
from evgen.model import Document, Pmu
from evgen.vendors import VENDORS, vendor_of

HEADER = "Family-model,Version,Filename,EventType"  # jevents.py skips the first line, whatever it holds
_ANY_NUMBER = "[[:xdigit:]]+"


def source_of(pmu: Pmu) -> Document | None:
    """The highest of the PMU's own sources that is one of perf's tables."""
    own = (each for each in pmu.sources if each.cpu.id == pmu.id)
    return next((each.document for each in own if each.document.kind == "perf-json"), None)


def folder(pmu: Pmu) -> str:
    """The CPU's folder below its architecture's: the one that it was read from, if that is its alone."""
    source = source_of(pmu)
    if source and re.fullmatch(rf"([\w-]+/)?{re.escape(pmu.id)}(/sys)?", source.location or "", re.ASCII):
        return source.location or ""
    is_system = all(unit.compat for unit in pmu.units.values())
    return vendor_of(pmu.cpu).perf_folder(pmu.cpu) + "/sys" * is_system


def rows(pmu: Pmu) -> list[str]:
    """The CPU's lines of the mapfile; a comment if evgen knows no id that perf could match."""
    if folder(pmu).endswith("/sys"):
        return []
    if not (patterns := vendor_of(pmu.cpu).perf_patterns(pmu.cpu)):
        return [f"# {folder(pmu)}: no source gives its CPU id"]
    return [f"{each},{_version(pmu)},{folder(pmu)},core" for each in patterns]


def in_order(lines: Sequence[str]) -> list[str]:
    """perf takes the first row that fits, so one that ends in any number goes after those that it covers."""
    ordered = list(lines)
    for line in lines:
        start, any_number, _ = line.partition(f"{_ANY_NUMBER},")
        covered = (
            [each for each in ordered[ordered.index(line) + 1 :] if each.startswith(start)]
            if any_number
            else []
        )
        if covered:
            ordered.remove(line)
            ordered.insert(ordered.index(covered[-1]) + 1, line)
    return ordered


def narrowed(lines: Sequence[str]) -> list[str]:
    """Such a row must not reach a known CPU of its family that has no row here."""
    listed = {line.partition(",")[0] for line in lines}

    def narrow(line: str) -> str:
        pattern, *rest = line.split(",")
        vendor = next((each for each in VENDORS if each.perf_id and re.match(each.perf_id, pattern)), None)
        return ",".join([vendor.narrowed(pattern, rest[1], listed), *rest]) if vendor and rest else line

    return [narrow(line) if f"{_ANY_NUMBER}," in line else line for line in lines]


def _version(pmu: Pmu) -> str:
    """The release of the vendor's files, or else the version that the row had. perf does not use it."""
    revision = next(
        (e.document.revision for e in pmu.sources if traits_of(e.document).numbers_releases), None
    )
    number = re.fullmatch(r"[vV]?([0-9.]+)", revision or "")
    return f"{vendor_of(pmu.cpu).version_prefix}{number[1] if number else 1}"
