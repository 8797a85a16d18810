"""AMD's x86 processors. A CPU id is a pattern for `AuthenticAMD-family-model`, the family in decimal."""

import re
from collections.abc import Mapping, Sequence

from evgen.model import Cpu
from evgen.vendors import x86
from evgen.vendors.base import PerfFolder, Vendor


class Amd(Vendor):
    name, title = "amd", "AMD"
    architectures, usual_architecture = "amd|amd64", "amd64"
    perf_architectures, perf_id = ("x86",), "AuthenticAMD|HygonGenuine"
    control_bits = x86.CONTROL_BITS | {40: "guest", 41: "host"}

    def short_names(self, cpu: Cpu) -> Sequence[str]:
        """libpfm4's, such as `amd64_fam19h_zen3`."""
        return [f"amd64_fam{int(each.split('-')[1]):x}h_{cpu.id.removeprefix('amd')}" for each in cpu.cpu_ids]

    def machine_id(self, cpuinfo: Mapping[str, str]) -> str | None:
        return x86.machine_id(cpuinfo)

    def machines(self, machine_id: str) -> Sequence[str]:
        return x86.machines(machine_id)

    def has_folder(self, folder: PerfFolder) -> bool:
        """Intel's folders lie beside AMD's."""
        ids = [bool(re.match(self.perf_id, each)) for each in folder.patterns]
        return super().has_folder(folder) and (all(ids) if ids else folder.id.startswith("amd"))


VENDOR = Amd()
