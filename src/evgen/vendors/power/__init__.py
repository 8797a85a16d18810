"""IBM's POWER processors. A CPU id is a pattern for the PVR, such as `0x004e[[:xdigit:]]{4}`."""

import re
from collections.abc import Mapping

from evgen.model.encoding import Encoding
from evgen.vendors.base import Vendor

_COUNTER = 0xF << 16


class Power(Vendor):
    name, title, id_name = "power", "IBM", "PVR"
    architectures, usual_architecture = "powerpc|ppc64", "powerpc"
    perf_architectures, perf_id, version_prefix = ("powerpc",), r"0x00[0-9a-f\[\]]+\[\[:xdigit:\]\]", ""

    def machine_id(self, cpuinfo: Mapping[str, str]) -> str | None:
        match = re.search(r"\(pvr (\w{4}) (\w{4})\)", cpuinfo.get("revision", ""))
        return f"0x{match[1]}{match[2]}" if match else None

    def same_count(self, first: Encoding, second: Encoding) -> bool:
        """A code may name its counter or not, and oprofile keeps its top bits as a unit mask."""
        one, other = (each.event | each.umask << 32 for each in (first, second))
        return one == other or one & ~_COUNTER == other or other & ~_COUNTER == one

    def printed_id(self, pattern: str) -> str:
        return "0x00[0-9a-f]{6}"


VENDOR = Power()
