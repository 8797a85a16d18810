"""Where a CPU's tables go, and the rows of mapfile.csv that lead perf to them."""

import re
from collections.abc import Iterable

from evgen.model import Cpu, Pmu
from evgen.model.naming import slug
from evgen.vendors.intel import models

HEADER = "Family-model,Version,Filename,EventType"  # jevents.py skips the first line, whatever it holds

_MIDR = re.compile(r"0x[0-9a-f]{1,16}", re.IGNORECASE)
_X86_ID = re.compile(r"(\w+-\d+-)([0-9A-F]+)|[\w\[\]()|+:-]+", re.ASCII)


def architecture(cpu: Cpu) -> str:
    """The folder below pmu-events/arch."""
    if not cpu.is_arm:
        return cpu.architecture
    return "arm" if re.match("armv[4-7]", cpu.architecture) else "arm64"


def folder(cpu: Cpu) -> str:
    """The CPU's folder below its architecture's."""
    return f"{slug(cpu.vendor or '') or 'arm'}/{cpu.id}" if cpu.is_arm else cpu.id


def rows(pmu: Pmu) -> list[str]:
    """The CPU's lines of the mapfile; a comment if evgen knows no id that perf could match."""
    cpu = pmu.cpu
    if cpu.is_arm:
        ids = [f"{int(each, 16):#018x}" for each in cpu.cpu_ids if _MIDR.fullmatch(each)]
    else:
        ids = _x86_patterns(cpu.cpu_ids or models.model(cpu.id).cpu.cpu_ids)
    if not ids:
        return [f"# {folder(cpu)}: no source gives its CPU id"]
    return [f"{each},{_version(pmu)},{folder(cpu)},core" for each in ids]


def _version(pmu: Pmu) -> str:
    """The version of Intel's files, as in the kernel's own rows. perf does not use it."""
    revision = next((each.document.revision for each in pmu.sources if each.document.kind == "intel"), None)
    number = re.fullmatch(r"[vV]?([0-9.]+)", revision or "")
    return f"v{number[1] if number else 1}"


def _x86_patterns(cpu_ids: Iterable[str]) -> list[str]:
    """One expression for all plain models of a family; an id that has steppings stays as it is."""
    families: dict[str, list[str]] = {}
    others = []
    for match in filter(None, map(_X86_ID.fullmatch, sorted(set(cpu_ids)))):
        if match[1]:
            families.setdefault(match[1], []).append(match[2])
        else:
            others.append(match[0])
    return [family + _any_of(models) for family, models in families.items()] + others


def _any_of(models: list[str]) -> str:
    if len(models) == 1:
        return models[0]
    if len({model[:-1] for model in models}) == 1:
        return f"{models[0][:-1]}[{''.join(model[-1] for model in models)}]"
    return f"({'|'.join(models)})"
