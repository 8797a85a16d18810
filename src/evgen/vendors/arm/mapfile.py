"""The MIDRs by which perf's mapfile leads to an Arm core's tables."""

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from evgen.model import Cpu
from evgen.model.diagnostic import Diagnostic, Place
from evgen.vendors.arm import cores

MIDR = re.compile(r"0x[0-9a-f]{1,16}", re.IGNORECASE)


def served_cores(stranger: Cpu, ids: Sequence[str]) -> list[Cpu]:
    """Each known core that a row names, and the folder's own core with the MIDRs that are no known core's."""
    midrs = list(dict.fromkeys(cores.midr(*cores.split_midr(each)) for each in ids if MIDR.fullmatch(each)))
    named = cores.by_name(stranger.name)
    owners = [named if named and each in named.cpu_ids else cores.by_midr(each) for each in midrs]
    known = {cpu.id: cpu for cpu in owners if cpu}
    others = tuple(each for each, owner in zip(midrs, owners, strict=True) if owner is None)
    if named and named.id in known:
        known[named.id] = replace(named, cpu_ids=(*named.cpu_ids, *others))
    elif not known or named or others:
        own = named or stranger
        return [replace(own, cpu_ids=others) if midrs else own, *known.values()]
    return list(known.values())


def wrong_midrs(folder: str, written: Mapping[str, Place]) -> Iterator[Diagnostic]:
    rows = {
        cores.midr(*cores.split_midr(cpu_id)): place
        for cpu_id, place in written.items()
        if MIDR.fullmatch(cpu_id)
    }
    named = _cores_named(folder.rpartition("/")[2])
    strays = [midr for midr in rows if not any(midr in cpu.cpu_ids for cpu in named)]
    for cpu in named:
        if cpu.cpu_ids and strays and rows.keys().isdisjoint(cpu.cpu_ids):
            message = f"{folder} is chosen by {strays[0]}, but the {cpu.name} is {cpu.cpu_ids[0]}"
            yield Diagnostic(
                "wrong-cpu-id", rows[strays[0]], message, None, cpu.id, strays[0], cpu.cpu_ids[0], "cpu-id"
            )


def _cores_named(folder: str) -> Sequence[Cpu]:
    """`cortex-a57-a72` names two."""
    if core := cores.by_name(folder):
        return [core]
    family, *members = folder.split("-")
    return [core for member in members if (core := cores.by_name(f"{family}-{member}"))]
