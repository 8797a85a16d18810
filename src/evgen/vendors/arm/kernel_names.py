"""Linux's constants for Arm's event numbers."""

import re

from evgen.system import data
from evgen.vendors.arm import arch_events
from evgen.vendors.records import ArchEvent

FACTS = "vendors/arm/core-driver.toml"

_CONSTANT = re.compile(r"ARMV[7-9]_(?:([A-Z0-9]+)_)?PERFCTR_(\w+)")
_ARCHITECTURAL = (None, "PMUV3", "IMPDEF", "SPE", "AMU", "MTE")


def parts(constant: str) -> tuple[str | None, str]:
    """The core whose own a constant is, if any, and its event in the architecture's spelling."""
    match = _CONSTANT.fullmatch(constant)
    if match is None:
        return "", constant
    name: str = data.toml(FACTS)["spellings"].get(match[2], match[2])
    return None if match[1] in _ARCHITECTURAL else match[1], name


def meaning(constant: str) -> ArchEvent | None:
    """The architecture's event that a constant is named after. One core's own may have any number."""
    core, name = parts(constant)
    return arch_events.named(name) if core is None or core in data.toml(FACTS)["follow-advice"] else None


def number(constant: str) -> int | None:
    """The right value of a constant, where evgen knows it without any source."""
    event = meaning(constant)
    code: int | None = data.toml(FACTS)["numbers"].get(constant, event.code if event else None)
    return code
