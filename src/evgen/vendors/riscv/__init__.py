"""RISC-V cores. A CPU id is a pattern for `mvendorid-marchid-mimpid`, each in hex."""

import re
from collections.abc import Mapping

from evgen.model import Cpu
from evgen.model.naming import slug
from evgen.vendors.base import Vendor


class RiscV(Vendor):
    name, title = "riscv", "RISC-V"
    architectures = usual_architecture = "riscv"
    perf_architectures, perf_id = ("riscv",), r"0x[0-9a-f]+-0x"

    def machine_id(self, cpuinfo: Mapping[str, str]) -> str | None:
        parts = [cpuinfo.get(key, "") for key in ("mvendorid", "marchid", "mimpid")]
        return "-".join(parts) if all(parts) else None

    def perf_folder(self, cpu: Cpu) -> str:
        """Below its maker's, which the kernel spells as one word: `thead`, `sifive`."""
        return f"{re.sub('-', '', slug(cpu.vendor or '')) or 'riscv'}/{cpu.id}"

    def printed_id(self, pattern: str) -> str:
        return "-".join(["0x(?:0|[1-9a-f][0-9a-f]{0,15})"] * 3)


VENDOR = RiscV()
