"""What the kernel's drivers call each unit, and where they want its terms."""

from fnmatch import fnmatchcase

from msgspec.structs import replace

from evgen import data
from evgen.model import Cpu, Unit


def with_driver(cpu: Cpu, unit: Unit) -> Unit:
    """The unit with its driver's name and format, from the first row of the data that fits it."""
    table = "drivers-x86.toml" if cpu.architecture == "x86" else "drivers-arm.toml"
    facts = {"architectures": cpu.architecture, "pmus": cpu.id, "units": unit.name, "kinds": unit.kind}
    for row in data.toml(table)["driver"]:
        if all(any(fnmatchcase(fact, each) for each in row.get(key, "*")) for key, fact in facts.items()):
            return replace(
                unit,
                kernel_name=row["kernel-name"].format(pmu=cpu.id.replace("-", "_"), unit=unit.name),
                format=row["format"],
                parameters=tuple(row.get("parameters", ())),
            )
    return unit
