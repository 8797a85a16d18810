"""The many ways in which a user may name a CPU: as people, tools and machines do."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from evgen.model import PMU_ID, Cpu
from evgen.system import inputs
from evgen.system.errors import EvgenError
from evgen.vendors import VENDORS, cpu_named, vendor_of

HOST = "host"
CPUINFO = Path("/proc/cpuinfo")

_LONGEST = 200  # characters of a name that is tried as a machine's id


def expanded(*names: str) -> list[str]:
    """The names, with the id of each kind of core in this machine in place of `host`."""
    stripped = map(str.strip, names)
    return list(
        dict.fromkeys(e for name in stripped for e in (_host_ids() if name.lower() == HOST else [name]))
    )


def _host_ids() -> list[str]:
    if stated := os.environ.get("PERF_CPUID"):  # as perf itself takes it
        return [stated]
    found = []
    for block in inputs.read_text(CPUINFO).split("\n\n") if CPUINFO.exists() else ():
        lines = (line.partition(":") for line in block.splitlines())
        facts = {key.strip(): value.strip() for key, _, value in lines}
        found += [each for vendor in VENDORS if (each := vendor.machine_id(facts))]
    if not found:
        raise EvgenError(
            f"{CPUINFO} does not tell which CPU this machine has; name its PMU instead of `host`"
        )
    return found


def known_as(name: str) -> list[Cpu]:
    """The known CPU with this name or machine id. An id that lacks its stepping may fit several."""
    if core := cpu_named(name):
        return [core]
    wanted = _key(name)
    known = [(vendor, cpu) for vendor in VENDORS for cpu in vendor.known().values()]
    for vendor, cpu in known:
        if wanted and wanted in map(_key, (cpu.id, cpu.name, *vendor.short_names(cpu))):
            return [cpu]
    return _in_libpfm(name) or _with_id(name, (cpu for _, cpu in known))


def ids_for(name: str) -> list[str]:
    """The ids that a name may mean in a source. The first is the one to file a nameless source under.

    A word such as `x1` may be the user's own core, so it means a known one only in a source that has that.
    """
    if core := cpu_named(name):
        return [core.id]
    known = known_as(name)
    is_own = re.fullmatch(PMU_ID, name.lower()) and not _with_id(name, known)
    return list(dict.fromkeys([name.lower()] * bool(is_own) + [cpu.id for cpu in known]))


def among(cpus: Iterable[Cpu], name: str) -> list[Cpu]:
    """Those with this display name or machine id."""
    return [cpu for cpu in cpus if (_key(name) and _key(name) == _key(cpu.name)) or _with_id(name, [cpu])]


def _with_id(name: str, cpus: Iterable[Cpu]) -> list[Cpu]:
    """For each machine that the id may stand for, the first CPU that fits, as in perf's mapfile."""
    first: dict[str, Cpu] = {}
    for cpu in cpus if len(name) <= _LONGEST else ():
        vendor = vendor_of(cpu)
        if vendor.has_machine(cpu, name):
            for machine in vendor.machines(name)[1:] or [name]:
                if vendor.has_machine(cpu, machine):
                    first.setdefault(machine, cpu)
    return list(dict.fromkeys(first.values()))


def _in_libpfm(name: str) -> list[Cpu]:
    from evgen.formats import libpfm

    for names in libpfm.known():
        if _key(name) == _key(names.pmu):
            vendor = next(each for each in VENDORS if each.name == names.vendor)
            return [vendor.cpu(names.pmu_id)]
    return []


def _key(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower().replace("+", "plus"))
