"""Which PMU, and which of its units, a device is."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.formats.sysfs import CPUS, PMU_ID_FILE
from evgen.ingest.sysfs import files
from evgen.model import PMU_ID, Cpu, Unit
from evgen.system.errors import InputError
from evgen.vendors import VENDORS, known_cpu, of_architecture, vendor_of
from evgen.vendors.records import Recognized

_DEPTH = len(("bus", "event_source", "devices", "device"))


class Identity(NamedTuple):
    cpu: Cpu | None  # None where only the user can tell
    unit: Unit
    found: Recognized
    device: str  # its folder's name

    @property
    def family(self) -> str:
        return self.found.family

    def of(self, cpu: Cpu | None) -> "Identity":
        unit = vendor_of(cpu).unit_of_device(self.device, cpu, self.found.unit) if cpu else self.found.unit
        return self._replace(cpu=cpu, unit=unit)

    def called(self, pmu_id: str) -> "Identity":
        return self.of(known_cpu(pmu_id) or Cpu(pmu_id, pmu_id, self.found.architecture))


class Machine:
    """What a tree says of its processors, outside event_source."""

    def __init__(self, path: Path) -> None:
        above = Path(os.path.abspath(path)).parents[:_DEPTH]
        self._root = next((folder for folder in above if os.path.isdir(folder / CPUS)), None)
        self.pmu_id, _, self._architecture = self.value(PMU_ID_FILE).lower().partition(" ")
        if self._root and self.pmu_id and not re.fullmatch(PMU_ID, self.pmu_id):
            raise InputError(self._root / PMU_ID_FILE, "not a PMU id such as cortex-a72", 1)

    def identify(self, folder: Path, alone: bool) -> Identity | None:
        """None for a software PMU or an unknown device, unless it is read `alone`."""
        device = _Device(self, folder, alone)
        vendors = [of_architecture(self._architecture)] if self._architecture else VENDORS
        found = next(filter(None, (vendor.recognize(device) for vendor in vendors)), None)
        if found is None and (device.is_core or alone or self._architecture):
            unit = Unit(device.name, "uncore") if device.is_core is False else Unit()
            family = self._architecture or device.name
            found = Recognized(
                None, replace(unit, kernel_name=device.name), self._architecture or "unknown", family
            )
        if found is None:
            return None
        identity = Identity(None, found.unit, found, device.name)
        return identity.called(self.pmu_id) if self.pmu_id else identity.of(found.cpu)

    def value(self, path: str) -> str:
        return files.optional_value(self._root / path) if self._root else ""


class _Device:
    def __init__(self, machine: Machine, folder: Path, is_named: bool) -> None:
        self._machine, self._folder = machine, folder
        self.name, self.is_named, self.pmu_id = files.device_name(folder), is_named, machine.pmu_id
        # A core PMU lists its CPUs in `cpus`, and any other in `cpumask`; a hand-made copy may have neither.
        lists_cpus = self.name == "cpu" or os.path.isfile(folder / "cpus")
        self.is_core = lists_cpus if lists_cpus or os.path.isfile(folder / "cpumask") else None

    def value(self, path: str) -> str:
        return files.optional_value(self._folder / path)

    def cpus_value(self, path: str) -> str:
        return self._machine.value(f"{CPUS}/{path}")
