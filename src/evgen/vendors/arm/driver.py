"""What Linux's Arm drivers offer, and how their devices are told in sysfs."""

import re

from evgen.model import Cpu, Event, Pmu, Unit
from evgen.model.naming import slug
from evgen.vendors.arm import arch_events, cores
from evgen.vendors.records import Device, Recognized

MIDR = "regs/identification/midr_el1"  # below each CPU's folder in sysfs
_CORE = re.compile(r"(armv[5-9])_(.+)")

# As in drivers/perf/arm_pmuv3.c, which shows neither.
_HIDDEN_BY_PMUV3 = {
    0x00: "SW_INCR cannot be used through perf, so the PMUv3 driver hides it",
    0x1E: "CHAIN means nothing alone, so the PMUv3 driver hides it",
}

CONTROL_BITS = {27: "hypervisor", 30: "not user", 31: "not kernel"}
PMUV3_MODIFIERS = {
    "long": "config1:0",
    "rdpmc": "config1:1",
    "threshold_count": "config1:2",
    "threshold_compare": "config1:3-4",
    "threshold": "config1:5-16",
}

SPE_IMPLEMENTATION_BITS = 0xFFFF_0000_FF00_F000  # the filter bits that each core may define


def is_pmuv3(cpu: Cpu, unit: Unit) -> bool:
    return unit.kind == "core" and arch_events.pmu_version(cpu) in ("pmuv3", "pmuv3p1")


def obstacle(event: Event, pmu: Pmu) -> str | None:
    unit = pmu.units[event.unit]
    return _HIDDEN_BY_PMUV3.get(event.code) if is_pmuv3(pmu.cpu, unit) else None


def recognize(device: Device) -> Recognized | None:
    name, midr = device.name, _midr(device)
    core = cores.by_midr(midr) if re.fullmatch(r"0x[0-9a-f]{1,16}", midr) else None
    bare = name if cores.by_name(name) else re.sub(r"_\d+$", "", name)  # CCI_400 has no instance number
    block = known if (known := cores.by_name(bare)) and known.architecture == "arm" else None
    if match := _CORE.fullmatch(name):
        architecture = match[1] + "-a" * (match[1] >= "armv7")
        return Recognized(
            core or _named_core(match[2], architecture), Unit(kernel_name=name), architecture, name
        )
    if bare == "arm_spe":
        return Recognized(None, Unit("spe", "spe", kernel_name=bare), "arm", bare)
    if device.is_core or (device.is_core is None and device.is_named and block is None):
        return Recognized(core, Unit(kernel_name=name), "arm", name) if device.pmu_id or midr else None
    if block or device.pmu_id or device.is_named:
        return Recognized(block, Unit("uncore", "uncore", kernel_name=bare), "arm", bare)
    return None


def _midr(device: Device) -> str:
    """Of the first CPU that the device serves."""
    first = re.match(r"[0-9]{1,6}", device.value("cpus"))
    return device.cpus_value(f"cpu{first[0]}/{MIDR}").lower() if first else ""


def _named_core(name: str, architecture: str) -> Cpu | None:
    """`armv8_pmuv3` and `armv7_pmu` are the names of cores that the kernel does not know either."""
    if name.startswith("pmu") or not (pmu_id := slug(name)):
        return None
    spellings = (name, f"arm{name}", name.partition("_")[2])
    return next(filter(None, map(cores.by_name, spellings)), None) or Cpu(pmu_id, pmu_id, architecture)
