"""What the kernel's drivers call each unit, and where they want its terms: a vendor's drivers.toml."""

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
