"""What Intel's and AMD's processors have in common."""

import re
from collections.abc import Mapping

CONTROL_BITS = {16: "user", 17: "kernel", 20: "interrupt", 22: "enable"}

_ID = re.compile(r"([a-z]+)-(\d{1,3})-(?:0x)?([0-9a-f]{1,3})(?:-([0-9a-f]))?", re.IGNORECASE | re.ASCII)
_MAKERS = {each.lower(): each for each in ("GenuineIntel", "AuthenticAMD", "HygonGenuine")}


def machine_id(cpuinfo: Mapping[str, str]) -> str | None:
    """`GenuineIntel-6-6A-6`: the family in decimal, the model and the stepping in hex."""
    family, model, stepping = (cpuinfo.get(key, "") for key in ("cpu family", "model", "stepping"))
    if "vendor_id" not in cpuinfo or not (family.isdecimal() and model.isdecimal()):
        return None
    last = f"-{int(stepping):X}" if stepping.isdecimal() else ""
    return f"{cpuinfo['vendor_id']}-{family}-{int(model):X}{last}"


def machines(text: str) -> list[str]:
    """What a user's id matches in a mapfile: its model, and that with its stepping or else with any."""
    if not (match := _ID.fullmatch(text)):
        return []
    model = f"{_MAKERS.get(match[1].lower(), match[1])}-{int(match[2])}-{int(match[3], 16):X}"
    return [model, *(f"{model}-{each}" for each in (match[4] or "0123456789ABCDEF").upper())]


def printed_id(families: str, pattern: str) -> str:
    """perf adds the stepping only for a pattern with exactly three hyphens."""
    return f"(?:{families})-(?:0|[1-9A-F][0-9A-F]?)" + "-[0-9A-F]" * (pattern.count("-") == 3)
