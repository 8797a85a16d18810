"""Revisions of a core, as a metric's formula must tell them apart."""

import re
from collections.abc import Sequence

from evgen.model import Cpu
from evgen.model.naming import natural_key
from evgen.system import data
from evgen.vendors.arm import cores
from evgen.vendors.arm.mapfile import MIDR


def test(cpu: Cpu, revision: str) -> str | None:
    """On arm64, perf's `strcmp_cpuid_str` holds for the MIDR's revision and for every later one."""
    match = re.fullmatch(r"r(1[0-5]|\d)p(1[0-5]|\d)", revision)
    if not match:
        return None
    bits = int(match[1]) << 20 | int(match[2])
    return " | ".join(f"strcmp_cpuid_str({int(each, 16) | bits:#010x})" for each in cpu.cpu_ids) or None


def outcome(cpu: Cpu, midr: str) -> bool | None:
    """Of `strcmp_cpuid_str`, unless it depends on the revision."""
    if not (MIDR.fullmatch(midr) and cpu.cpu_ids):
        return None
    if all(cores.split_midr(each) != cores.split_midr(midr) for each in cpu.cpu_ids):
        return False
    return True if int(midr, 16) == int(cpu.cpu_ids[0], 16) else None


def gap(cpu: Cpu, metric: str, revisions: Sequence[str]) -> str | None:
    for change in data.toml("vendors/arm/metrics.toml")["revision-changes"]:
        if change["pmu"] == cpu.id and metric in change["metrics"]:
            sides = {natural_key(each) < natural_key(change["revision"]) for each in revisions}
            if len(sides) == 1:
                lacking = "from" if True in sides else "before"
                return f"{change['reason']}; ingest the specification for cores {lacking} that revision too"
    return None
