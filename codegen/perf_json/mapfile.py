"""Where a CPU's tables go, and the rows of mapfile.csv that lead perf to them."""

import re

from evgen.formats.table import traits_of
from evgen.model import Pmu
from evgen.vendors import vendor_of

HEADER = "Family-model,Version,Filename,EventType"  # jevents.py skips the first line, whatever it holds


def folder(pmu: Pmu) -> str:
    """The CPU's folder below its architecture's."""
    return vendor_of(pmu.cpu).perf_folder(pmu.cpu)


def rows(pmu: Pmu) -> list[str]:
    """The CPU's lines of the mapfile; a comment if evgen knows no id that perf could match."""
    if not (patterns := vendor_of(pmu.cpu).perf_patterns(pmu.cpu)):
        return [f"# {folder(pmu)}: no source gives its CPU id"]
    return [f"{each},{_version(pmu)},{folder(pmu)},core" for each in patterns]


def _version(pmu: Pmu) -> str:
    """The release of the vendor's files, as in the kernel's own rows. perf does not use it."""
    revision = next(
        (e.document.revision for e in pmu.sources if traits_of(e.document).numbers_releases), None
    )
    number = re.fullmatch(r"[vV]?([0-9.]+)", revision or "")
    return f"v{number[1] if number else 1}"
