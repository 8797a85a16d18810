"""A comment that says which PMU a generated file describes, for formats that have no place for it."""

import json
import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from evgen.model import Cpu, Record, Unit
from evgen.system.errors import InputError
from evgen.vendors import cpu_named, malformed_id, vendor_of

_COMMENT = re.compile(r"^[ \t]*(?:#|<!--)[ \t]*evgen-pmu:[ \t]*(\{.*\})", re.MULTILINE)


class Identity(Record, frozen=True):
    cpu: Cpu
    unit: Unit

    def __post_init__(self) -> None:
        if (cpu_id := malformed_id(self.cpu)) is not None:
            raise ValueError(f"{cpu_id!r} is no {vendor_of(self.cpu).id_name}")


def comment(cpu: Cpu, unit: Unit) -> str:
    """One line of ASCII that can stand in an XML comment too."""
    bare = Unit(unit.name, unit.kind, unit.counters, unit.fixed_counters)
    text = json.dumps(msgspec.to_builtins({"cpu": cpu, "unit": bare}))
    return "evgen-pmu: " + re.sub(r"(?<=-)-", r"\\u002d", text)


def find(text: str, path: Path) -> Identity | None:
    match = _COMMENT.search(text)
    if not match:
        return None
    try:
        return msgspec.json.decode(match[1], type=Identity)
    except (msgspec.DecodeError, RecursionError) as error:
        line = text.count("\n", 0, match.start()) + 1
        raise InputError(path, f"bad evgen-pmu comment: {error}", line) from None


def refiled(cpu: Cpu, pmu_id: str) -> Cpu:
    """The CPU under the id that the user asked for. A known core's CPU ids do not pass to another."""
    if cpu.id == pmu_id:
        return cpu
    if vendor_of(cpu).catalogued(cpu):
        cpu = Cpu(pmu_id, pmu_id, cpu.architecture)
    return cpu_named(pmu_id) or replace(cpu, id=pmu_id)
