"""What the kernel's drivers call each unit, and where they want its terms: a vendor's drivers.toml."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from evgen.model import Cpu, Unit
from evgen.system import data
from evgen.system.data import fits


def with_driver(vendor: str, cpu: Cpu, unit: Unit, from_manual: bool) -> Unit:
    """The unit with its driver's name and format, from the first row of the data that fits it."""
    table, rows = _rows(vendor, cpu.architecture, cpu.id)
    row = next((row for row in rows if fits(row, units=unit.name, kinds=unit.kind)), None)
    if row is None or "format" not in row or (from_manual and row.get("needs-selector")):
        return unit
    name = row.get("kernel-name", "{unit}" if unit.kind == "core" else "uncore_{unit}")
    fields = row["format"]
    return replace(
        unit,
        kernel_name=name.format(pmu=cpu.id.replace("-", "_"), unit=unit.name),
        format=fields if isinstance(fields, dict) else _join([table["fields"][each] for each in fields]),
        parameters=tuple(row.get("parameters", ())),
    )


def unit_called(vendor: str, cpu: Cpu, device: str) -> Unit | None:
    """The unit that a device is, where a row of the data gives one unit that name."""
    rows = _rows(vendor, cpu.architecture, cpu.id)[1]
    row = next(
        (each for each in rows if each.get("kernel-name") in (device, re.sub(r"_?\d+$", "", device))), {}
    )
    if len(row.get("units", ())) != 1:
        return None
    return Unit(row["units"][0], row.get("kinds", ["uncore"])[0], kernel_name=row["kernel-name"])


@lru_cache(maxsize=256)
def _rows(vendor: str, architecture: str, pmu_id: str) -> tuple[Mapping[str, Any], list[Mapping[str, Any]]]:
    """The table for a CPU, and those of its rows that fit the CPU."""
    table = data.optional_toml(f"vendors/{vendor}/drivers.toml")
    return table, [
        row for row in table.get("driver", ()) if fits(row, architectures=architecture, pmus=pmu_id)
    ]


def _join(groups: Sequence[str]) -> dict[str, str]:
    fields = dict(field.split("=") for group in groups for field in group.split())
    return {term: bits if ":" in bits else f"config:{bits}" for term, bits in fields.items()}
