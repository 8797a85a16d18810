"""What is particular to each vendor's processors, behind one interface: `base.Vendor`."""

import re
from functools import lru_cache
from importlib import import_module

from evgen.model import Cpu
from evgen.vendors.base import Vendor

# Each is a folder here with a `VENDOR`. The first that claims a CPU, a folder or a device has it.
_FOLDERS = ("amd", "intel", "arm", "power", "riscv", "s390")
VENDORS: tuple[Vendor, ...] = (*(import_module(f"{__name__}.{each}").VENDOR for each in _FOLDERS), Vendor())
BY_NAME = {vendor.name: vendor for vendor in VENDORS}

__all__ = [
    "BY_NAME",
    "VENDORS",
    "Vendor",
    "cpu_named",
    "known_cpu",
    "malformed_id",
    "of_architecture",
    "vendor_of",
]


def vendor_of(cpu: Cpu) -> Vendor:
    return of_architecture(cpu.architecture)


@lru_cache(maxsize=64)
def of_architecture(architecture: str) -> Vendor:
    return next(each for each in VENDORS if re.fullmatch(each.architectures, architecture, re.DOTALL))


def known_cpu(pmu_id: str) -> Cpu | None:
    return next((each.known()[pmu_id] for each in VENDORS if pmu_id in each.known()), None)


def cpu_named(name: str) -> Cpu | None:
    """A known CPU, under any of its names."""
    return next(filter(None, (each.by_name(name) for each in VENDORS)), None)


def malformed_id(cpu: Cpu) -> str | None:
    return next((each for each in cpu.cpu_ids if not re.fullmatch(vendor_of(cpu).id_form, each)), None)
