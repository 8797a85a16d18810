"""mapfile.csv, which leads from a CPU's id to its folder, and the CPUs that a folder serves."""

import re

from msgspec.structs import replace

from evgen.formats.perf.mapfile import Row
from evgen.formats.perf.tree import Model
from evgen.model import Cpu
from evgen.model.naming import slug
from evgen.vendors.arm import cores
from evgen.vendors.intel import models

_MIDR = re.compile(r"0x[0-9a-f]{1,16}", re.IGNORECASE)
_INTEL_MODELS = re.compile(r"(GenuineIntel-\d+-)(?:\(([0-9A-F|]+)\)|([0-9A-F]?)\[([0-9A-F]+)\])")


def cpus(place: Model, rows: list[Row], architecture: str) -> list[Cpu]:
    """The CPUs that perf gives the folder's events to, by the folder's own rows."""
    folder = place.folder.parent if place.folder.name == "sys" else place.folder
    name = folder.name if slug(folder.name) else "unnamed"
    identifier = name if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,79}", name) else slug(name)
    ids = [row.cpu_id for row in rows]
    if architecture == "x86":
        if any(each.startswith("AuthenticAMD") for each in ids) or identifier.startswith("amd"):
            return [Cpu(identifier, name, "amd64", "AMD", tuple(ids))]
        cpu_ids = tuple(one for each in ids for one in _intel_ids(each))
        return [replace(models.model(identifier).cpu, cpu_ids=cpu_ids)]
    if architecture not in ("arm", "arm64"):
        return [Cpu(identifier, name, architecture, None, tuple(ids))]
    vendor = folder.parent.name.title() if place.top in folder.parent.parents else None
    if place.folder.name == "sys":
        return [Cpu(identifier, name, "arm", vendor)]
    return _arm_cpus(Cpu(identifier, name, "armv7-a" if architecture == "arm" else "armv8-a", vendor), ids)


def _intel_ids(pattern: str) -> list[str]:
    """`GenuineIntel-6-(3D|47)` and `GenuineIntel-6-5[CF]` as one id per model."""
    match = _INTEL_MODELS.fullmatch(pattern)
    if not match:
        return [pattern]
    numbers = match[2].split("|") if match[2] else [match[3] + last for last in match[4]]
    return [match[1] + number for number in numbers]


def _arm_cpus(stranger: Cpu, ids: list[str]) -> list[Cpu]:
    """Each known core that a row names, and the folder's own core with the MIDRs that are no known core's."""
    midrs = list(dict.fromkeys(cores.midr(*cores.split_midr(each)) for each in ids if _MIDR.fullmatch(each)))
    named = cores.by_name(stranger.name)
    owners = [named if named and each in named.cpu_ids else cores.by_midr(each) for each in midrs]
    known = {cpu.id: cpu for cpu in owners if cpu}
    if known and (named is None or named.id in known):
        return list(known.values())
    own = named or stranger
    others = tuple(each for each, owner in zip(midrs, owners, strict=True) if owner is None)
    return [replace(own, cpu_ids=others) if midrs else own, *known.values()]
