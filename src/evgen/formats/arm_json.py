"""What Arm's two JSON forms have in common: how they name a core, and which rows are events."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from evgen.model import Cpu, Origin, Skipped
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.naming import slug
from evgen.system.errors import InputError
from evgen.vendors.arm import arch_events, cores

LICENCE = "Apache-2.0"
MAX_CODE = 0xFFFF  # the width of PMEVTYPER.evtCount
_ARM = 0x41
_HEX = re.compile(r"0x[0-9a-f]{1,16}", re.IGNORECASE)
_ARCHITECTURE = re.compile(r"(armv\d{1,2})(?:\.0|(\.\d{1,2}))?(-[arm])?")
_RESERVED = re.compile(r"\s*(reserved|unused)\W*", re.IGNORECASE)


def number(value: int | str, most: int, path: Path, pointer: str) -> int:
    """A JSON integer, or hex in a string. Bare digits in a string could be either, and are refused."""
    if isinstance(value, str):
        if not _HEX.fullmatch(value.strip()):
            raise InputError(path, f"{value[:60]!r} is not a number such as 0x2a", pointer=pointer)
        value = int(value, 16)
    if not 0 <= value <= most:
        raise InputError(path, f"the number lies outside the range 0 to {most:#x}", pointer=pointer)
    return value


def identify(name: str, cpu_ids: Sequence[str], architecture: str, pmu_id: str | None, path: Path) -> Cpu:
    """The known core of this name or id, or else a new one. The ids stay the file's, even if wrong."""
    cpu = cores.by_name(name) or next(filter(None, map(cores.by_midr, cpu_ids)), None)
    if cpu is None:
        if not (new_id := slug(re.sub(r"(?i)^arm\s+", "", name)) or pmu_id):
            raise InputError(path, "the file does not name its core; name it with --pmu")
        by_arm = any(cores.split_midr(each)[0] == _ARM for each in cpu_ids)
        cpu = Cpu(new_id, name.strip() or new_id, _architecture(architecture), "Arm" if by_arm else None)
    return replace(cpu, id=pmu_id or cpu.id, cpu_ids=tuple(cpu_ids) or cpu.cpu_ids)


def reserved(text: str, code: int, origin: Origin) -> Skipped | None:
    """The entry for a row that only holds a number's place."""
    return Skipped("reserved: not an event", origin, hex(code)) if _RESERVED.fullmatch(text) else None


def is_trace_only(cpu: Cpu, code: int) -> bool:
    event = arch_events.defined_events(cpu).get(code)
    return event is not None and event.trace_only


def unknown_fields(
    entries: Mapping[str, Mapping[str, object]], known: Collection[str], path: Path
) -> list[Diagnostic]:
    """A doubt for each field that the form does not define. `entries` are the events by pointer."""
    first: dict[str, str] = {}
    for pointer, entry in entries.items():
        for field, value in entry.items():
            if value and field not in known:
                first.setdefault(field, pointer)
    return [
        Diagnostic(
            "doubtful", Place(path, pointer=pointer), f"the field {field!r} is unknown, and is ignored"
        )
        for field, pointer in first.items()
    ]


def _architecture(text: str) -> str:
    match = _ARCHITECTURE.fullmatch(text.strip().lower())
    if not match:
        return "arm"
    return match[1] + (match[2] or "") + (match[3] or ("" if match[1] == "armv6" else "-a"))
