"""Intel's CPU ids, such as `GenuineIntel-6-55-[01234]`."""

import re
from collections.abc import Iterator

from evgen.model.diagnostic import Diagnostic, Place

# Vendor, family, model and steppings. The last two may be patterns: `9[6C]`, `(97|9A)`, `[01234]`.
_PART = r"(?:[0-9A-F]|\[[0-9A-F]++\]|\[[0-9]-[0-9A-F]\]|\([0-9A-F|]++\)){1,8}"
CPU_ID = re.compile(rf"([A-Z]{{1,20}})-(\d{{1,3}})-({_PART})(-{_PART})?", re.IGNORECASE | re.ASCII)


def matchable(cpu_id: str) -> str:
    """The id as perf prints a CPU's: the family in decimal, the model in upper-case hex, neither padded."""
    if not (match := CPU_ID.fullmatch(cpu_id)):
        return cpu_id
    vendor = "GenuineIntel" if match[1].lower() == "genuineintel" else match[1]
    model = (match[3].lstrip("0") or "0") if match[3].isalnum() else match[3]
    return f"{vendor}-{int(match[2])}-{model.upper()}{(match[4] or '').upper()}"


def unmatchable(cpu_id: str, place: Place) -> Iterator[Diagnostic]:
    if cpu_id.lower().startswith("genuineintel") and (right := matchable(cpu_id)) != cpu_id:
        message = f"{cpu_id} matches no CPU: perf prints this one's id as {right}"
        yield Diagnostic("wrong-cpu-id", place, message, found=cpu_id, expected=right, field="cpu-id")
