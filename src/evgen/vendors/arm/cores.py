"""Known Arm cores and system blocks, so that sources meet under one id whatever each calls the CPU."""

import re
from collections.abc import Mapping
from functools import cache

from evgen.model import Cpu
from evgen.model.naming import slug
from evgen.system import data

# The Armv7 cores with the second version of the PMU. Numbers from 0x40 up are private on all others.
PMUV2_CORES = frozenset({"cortex-a5", "cortex-a7", "cortex-a12", "cortex-a15", "cortex-a17"})


def midr(implementer: int, part: int) -> str:
    """A CPU id in the model's form."""
    return f"{implementer << 24 | 0xF << 16 | part << 4:#010x}"


def midr_of_cpuid(cpuid: int) -> str:
    """A CPU id from `implementer << 12 | part`, as Arm's data and gator write it."""
    return midr(*divmod(cpuid, 1 << 12))


def split_midr(cpu_id: str) -> tuple[int, int]:
    """The implementer and the part number."""
    value = int(cpu_id, 16)
    return value >> 24 & 0xFF, value >> 4 & 0xFFF


def known() -> Mapping[str, Cpu]:
    return _tables()[0]


def by_id(pmu_id: str) -> Cpu | None:
    return _tables()[0].get(pmu_id)


def by_name(name: str) -> Cpu | None:
    """The core under any of its names: `Cortex-A15`, `ARMv7_Cortex_A15`, `armv7-ca15`."""
    return _tables()[1].get(_key(name))


def by_midr(cpu_id: str) -> Cpu | None:
    """The core with this MIDR, of any variant and revision."""
    wanted = midr(*split_midr(cpu_id))
    return next((cpu for cpu in _tables()[0].values() if wanted in cpu.cpu_ids), None)


def _key(name: str) -> str:
    bare = re.sub(r"^(armv\d[arm]?|arm)[\W_]+", "", name.lower().replace("+", "plus"))
    return re.sub(r"^ca(?=\d)", "cortexa", re.sub(r"[^a-z0-9]", "", bare))  # oprofile writes `ca15`


@cache
def _tables() -> tuple[Mapping[str, Cpu], Mapping[str, Cpu]]:
    ids, names = {}, {}
    for name, vendor, architecture, parts, *other_names in data.rows("vendors/arm/cores.txt"):
        cpu_ids = tuple(midr_of_cpuid(int(part, 16)) for part in parts.split(",") if part != "-")
        cpu = Cpu(slug(name), name.replace("_", " "), architecture, vendor, cpu_ids)
        ids[cpu.id] = cpu
        names.update({_key(each): cpu for each in (name, *other_names)})
    return ids, names
