"""Linux's constants for Arm's event numbers."""

import re
from collections.abc import Mapping
from functools import cache

from evgen.system import data
from evgen.vendors.arm import arch_events
from evgen.vendors.base import ArchEvent

FACTS = "vendors/arm/core-driver.toml"

_CONSTANT = re.compile(r"ARMV[7-9]_(?:([A-Z0-9]+)_)?PERFCTR_(\w+)")
_ARCHITECTURAL = (None, "PMUV3", "IMPDEF", "SPE", "AMU", "MTE")


@cache
def pmuv3_constants() -> Mapping[str, int]:
    """Those of <linux/perf/arm_pmuv3.h>."""
    return {
        f"{start}_PERFCTR_{name}": int(code, 16)
        for start, *pairs in data.rows("vendors/arm/pmuv3.txt")
        for name, code in (pair.split("=") for pair in pairs)
    }


def meaning(constant: str) -> ArchEvent | None:
    """The architecture's event that a constant is named after. One core's own may have any number."""
    facts = data.toml(FACTS)
    match = _CONSTANT.fullmatch(constant)
    if match is None or match[1] not in (*_ARCHITECTURAL, *facts["follow-advice"]):
        return None
    return arch_events.named(facts["spellings"].get(match[2], match[2]))
