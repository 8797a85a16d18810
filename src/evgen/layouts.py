"""What the kernel's drivers call each unit, and where they want its terms."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from evgen import data
from evgen.encoding import Encoding, EncodingError, pack, parse_field
from evgen.model import Cpu, Unit


def with_driver(cpu: Cpu, unit: Unit, *, from_manual: bool = False) -> Unit:
    """The unit with its driver's name and format, from the first row of the data that fits it."""
    table, rows = _rows(cpu.architecture, cpu.id)
    row = next((row for row in rows if fits(row, units=unit.name, kinds=unit.kind)), None)
    if row is None or (from_manual and row.get("needs-selector")):
        return unit
    name = row.get("kernel-name", "{unit}" if unit.kind == "core" else "uncore_{unit}")
    fields = row["format"]
    return replace(
        unit,
        kernel_name=name.format(pmu=cpu.id.replace("-", "_"), unit=unit.name),
        format=fields if isinstance(fields, dict) else _join([table["fields"][each] for each in fields]),
        parameters=tuple(row.get("parameters", ())),
    )


def misfit(encoding: Encoding, fields: Mapping[str, str]) -> str | None:
    """Why the fields cannot hold the encoding, if they cannot."""
    try:
        pack(encoding, fields)
    except EncodingError as error:
        return str(error)
    return None


def unpack(config: int, fields: Mapping[str, str]) -> tuple[dict[str, int], int]:
    """The terms of a `config` word, each bit going to the first field that holds it, and the bits left."""
    terms = {}
    for term, field in fields.items():
        word, spans = parse_field(field)
        if word == 0:
            terms[term] = 0
            for low, width in reversed(spans):
                part = (config >> low) % (1 << width)
                terms[term] = terms[term] << width | part
                config -= part << low
    return terms, config


def general_counters(cpu: Cpu, unit: Unit) -> int | None:
    """As many as the sources say or, where they are silent, as the core is known to have."""
    known = (int(count) for count, *pmu_ids in data.rows("arm-counters.txt") if cpu.id in pmu_ids)
    return unit.counters or next(known, None)


def fits(row: Mapping[str, Any], **facts: str) -> bool:
    """Whether each fact matches one of the row's shell patterns for it, if the row has any."""
    return all(key not in row or _matches(fact, row[key]) for key, fact in facts.items())


@lru_cache(maxsize=256)
def _rows(architecture: str, pmu_id: str) -> tuple[Mapping[str, Any], list[Mapping[str, Any]]]:
    """The table for a CPU, and those of its rows that fit the CPU."""
    table = data.toml("drivers-x86.toml" if architecture == "x86" else "drivers-arm.toml")
    return table, [row for row in table["driver"] if fits(row, architectures=architecture, pmus=pmu_id)]


def _matches(fact: str, patterns: Sequence[str]) -> bool:
    # Most patterns are plain names, and compiling them all would slow every command's start.
    return fact in patterns or any(fnmatchcase(fact, each) for each in patterns if not each.isidentifier())


def _join(groups: Sequence[str]) -> dict[str, str]:
    fields = dict(field.split("=") for group in groups for field in group.split())
    return {term: bits if ":" in bits else f"config:{bits}" for term, bits in fields.items()}
