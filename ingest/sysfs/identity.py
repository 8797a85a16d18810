"""Which PMU, and which of its units, a device is."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from evgen.formats.sysfs import CPUS, MIDR, PMU_ID_FILE
from evgen.ingest.sysfs import files
from evgen.model import PMU_ID, Cpu, Unit
from evgen.model.naming import slug
from evgen.system.errors import InputError
from evgen.vendors.arm import cores
from evgen.vendors.drivers import with_driver
from evgen.vendors.intel import models

_ARM_CORE = re.compile(r"(armv[5-9])_(.+)")
_INSTANCE = re.compile(r"_\d+$")
_X86_MODALIAS = re.compile(r"cpu:type:x86,ven0000fam([0-9A-F]{4})mod([0-9A-F]{4}):")  # vendor 0 is Intel
_DEPTH = len(("bus", "event_source", "devices", "device"))


class Identity(NamedTuple):
    cpu: Cpu | None  # None where only the user can tell
    unit: Unit
    architecture: str
    device: str  # its folder's name

    @property
    def is_intel(self) -> bool:
        return self.architecture == "x86"

    @property
    def family(self) -> str:
        """A word that is the same for all the devices of one PMU."""
        return "x86" if self.is_intel else self.unit.kernel_name or self.device

    def called(self, pmu_id: str) -> "Identity":
        cpu = _cpu(pmu_id, self.architecture)
        return self._replace(cpu=cpu, unit=_intel_unit(self.device, cpu) if self.is_intel else self.unit)


class Machine:
    """What a tree says of its processors, outside event_source."""

    def __init__(self, path: Path) -> None:
        above = Path(os.path.abspath(path)).parents[:_DEPTH]
        self._root = next((folder for folder in above if os.path.isdir(folder / CPUS)), None)

    def identify(self, folder: Path, alone: bool) -> Identity | None:
        """None for a software PMU or an unknown device, unless it is read `alone`."""
        name, own_id = files.device_name(folder), self._own_id()
        if name.startswith("uncore_") or (re.fullmatch(r"cpu(_[a-z]+)?", name) and _is_intel(folder)):
            cpu = _cpu(own_id, "x86") if own_id else self._intel_model()
            return Identity(cpu, _intel_unit(name, cpu), "x86", name)
        bare = name if cores.by_name(name) else _INSTANCE.sub("", name)  # CCI_400 has no instance number
        block = _system_block(bare)
        if match := _ARM_CORE.fullmatch(name):
            architecture = match[1] + "-a" * (match[1] >= "armv7")
            cpu = self._arm_core(folder) or _named_core(match[2], architecture)
            found = Identity(cpu, Unit(kernel_name=name), architecture, name)
        elif bare == "arm_spe":
            found = Identity(None, Unit("spe", "spe", kernel_name=bare), "arm", name)
        elif _is_core(folder, alone and block is None):
            architecture = "arm" if own_id or self._midr(folder) else "unknown"
            found = Identity(self._arm_core(folder), Unit(kernel_name=name), architecture, name)
        elif block or own_id or alone:
            found = Identity(block, Unit("uncore", "uncore", kernel_name=bare), "arm", name)
        else:
            return None
        return found.called(own_id) if own_id else found

    def _value(self, path: str) -> str:
        return files.optional_value(self._root / path) if self._root else ""

    def _own_id(self) -> str:
        pmu_id = self._value(PMU_ID_FILE).lower()
        if self._root and pmu_id and not re.fullmatch(PMU_ID, pmu_id):
            raise InputError(self._root / PMU_ID_FILE, "not a PMU id such as cortex-a72", 1)
        return pmu_id

    def _midr(self, device: Path) -> str:
        """Of the first CPU that the device serves."""
        first = re.match(r"[0-9]{1,6}", files.optional_value(device / "cpus"))
        return self._value(f"{CPUS}/cpu{first[0]}/{MIDR}").lower() if first else ""

    def _arm_core(self, device: Path) -> Cpu | None:
        midr = self._midr(device)
        return cores.by_midr(midr) if re.fullmatch(r"0x[0-9a-f]{1,16}", midr) else None

    def _intel_model(self) -> Cpu | None:
        """None also where the model depends on the stepping, which sysfs does not show."""
        match = _X86_MODALIAS.match(self._value(f"{CPUS}/modalias"))
        cpu_id = match and f"GenuineIntel-{int(match[1], 16)}-{int(match[2], 16):X}"
        return next((model.cpu for model in models.known().values() if cpu_id in model.cpu.cpu_ids), None)


def _cpu(pmu_id: str, architecture: str) -> Cpu:
    model = models.known().get(pmu_id)
    return cores.by_id(pmu_id) or (model.cpu if model else Cpu(pmu_id, pmu_id, architecture))


def _named_core(name: str, architecture: str) -> Cpu | None:
    """`armv8_pmuv3` and `armv7_pmu` are the names of cores that the kernel does not know either."""
    if name.startswith("pmu") or not slug(name):
        return None
    spellings = (name, f"arm{name}", name.partition("_")[2])
    return next(filter(None, map(cores.by_name, spellings)), None) or _cpu(slug(name), architecture)


def _system_block(name: str) -> Cpu | None:
    known = cores.by_name(name)
    return known if known and known.architecture == "arm" else None


def _is_core(device: Path, by_default: bool) -> bool:
    """A core PMU lists its CPUs in `cpus`, and any other in `cpumask`; a hand-made copy may have neither."""
    if files.device_name(device) == "cpu" or os.path.isfile(device / "cpus"):
        return True
    return by_default and not os.path.isfile(device / "cpumask")


def _is_intel(device: Path) -> bool:
    """AMD's core PMU has the same name, and a wider event number."""
    event = files.optional_value(device / "format/event").lower()
    return event == "config:0-7" and os.path.isfile(device / "format/umask")


def _intel_unit(name: str, cpu: Cpu | None) -> Unit:
    if not name.startswith("uncore_"):
        return Unit(name, kernel_name=name)
    numbered = Unit(name.removeprefix("uncore_"), "uncore", kernel_name=name)
    # A few instances have events of their own, and so are units of their own.
    if cpu and with_driver(cpu, numbered).format:
        return numbered
    return Unit(_INSTANCE.sub("", numbered.name), "uncore", kernel_name=_INSTANCE.sub("", name))
