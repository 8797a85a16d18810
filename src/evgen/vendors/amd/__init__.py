"""AMD's x86 processors. A CPU id is a pattern for `AuthenticAMD-family-model`, the family in decimal."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence

from evgen.model import Cpu
from evgen.model.diagnostic import Diagnostic, Place
from evgen.vendors import x86
from evgen.vendors.base import Vendor
from evgen.vendors.id_patterns import matches
from evgen.vendors.records import PerfFolder

_ANY_MODEL = "[[:xdigit:]]+"
_FAMILY = re.compile(r"AuthenticAMD-(\w+)-")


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

    def narrowed(self, pattern: str, folder: str, listed: Container[str]) -> str:
        family = pattern.removesuffix(_ANY_MODEL)
        others = (each for cpu in self.known().values() if cpu.id != folder for each in cpu.cpu_ids)
        kin = [each for each in others if each.startswith(family) and not each.endswith(_ANY_MODEL)]
        if family == pattern or all(each in listed for each in kin):
            return pattern
        # AMD gives out models in blocks of sixteen.
        blocks = (f"{each:X}" for each in range(1, 16))
        own = (
            block
            for block in blocks
            if not any(matches(each, [f"{family}{block}0"], is_trusted=True) for each in kin)
        )
        return f"{family}[{''.join(own)}][[:xdigit:]]"

    def has_folder(self, folder: PerfFolder) -> bool:
        """Intel's folders lie beside AMD's."""
        ids = [bool(re.match(self.perf_id, each)) for each in folder.patterns]
        return super().has_folder(folder) and (all(ids) if ids else folder.id.startswith("amd"))

    def printed_id(self, pattern: str) -> str:
        return x86.printed_id(r"AuthenticAMD-(?:6|1[5-8]|2[0-35-9]|[3-9]\d)|HygonGenuine-24", pattern)

    def row_faults(self, folder: str, rows: Mapping[str, Place]) -> Iterator[Diagnostic]:
        """AMD's manuals give the family in hexadecimal, and perf in decimal."""
        known = self.known().get(folder)
        right = known and _FAMILY.match(known.cpu_ids[0])
        for pattern, place in rows.items():
            if right and (own := _FAMILY.match(pattern)) and own[1] != right[1]:
                message = f"{folder} is chosen by family {own[1]}, but is of family {right[1]}, in decimal"
                yield Diagnostic("wrong-cpu-id", place, message, None, folder, own[1], right[1], "cpu-id")


VENDOR = Amd()
