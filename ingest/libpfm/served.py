"""Which CPUs a table is for."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evgen.formats import libpfm
from evgen.formats.c_source import Source, Variable
from evgen.formats.libpfm import Names
from evgen.formats.libpfm.descriptors import Descriptor
from evgen.model import Cpu
from evgen.model.naming import slug
from evgen.vendors.arm import cores
from evgen.vendors.intel import models

_GENERATED_FOR = re.compile(rb"evgen emit --target libpfm --pmu ([a-z0-9][a-z0-9_-]{0,79})\s")


class Served(NamedTuple):
    cpu: Cpu
    names: Names
    descriptor: Descriptor | None


def served_by(
    source: Source, array: Variable, described: Sequence[Descriptor], pmu: str | None
) -> list[Served]:
    """The CPUs whose descriptors use the array, else those that its banner or its name stands for.

    `pmu` picks one of them or, if it is none of them, stands in for the first.
    """
    is_arm = array.type == "arm_entry_t"
    users = [each for each in described if each.array == array.name]
    found: dict[str, Served] = {}
    for descriptor in users:
        for names, cpu_ids in _shares(descriptor, is_arm) if descriptor.is_core else ():
            earlier = found.get(names.pmu_id)
            cpu = _cpu(names.pmu_id, is_arm, [*cpu_ids, *(earlier.cpu.cpu_ids if earlier else ())])
            found[cpu.id] = earlier._replace(cpu=cpu) if earlier else Served(cpu, names, descriptor)
    if not users:
        known = [each for each in libpfm.known() if array.name in (each.array, each.stock_array)]
        for names in known or [_guess(array.name.removesuffix("_pe"), is_arm)]:
            found.setdefault(names.pmu_id, Served(_cpu(names.pmu_id, is_arm), names, None))
    # A generated header that has replaced one of libpfm4's serves all the CPUs that that one did.
    is_stock = any(each.descriptor and each.names.stock_array for each in found.values())
    if not is_stock and (banner := _GENERATED_FOR.search(source.content)):
        found = _narrowed(found, banner[1].decode())
    return list((_narrowed(found, pmu) if pmu else found).values())


def _narrowed(found: dict[str, Served], pmu_id: str) -> dict[str, Served]:
    if pmu_id in found:
        return {pmu_id: found[pmu_id]}
    first = next(iter(found.values()), None)
    if first is None:
        return {}
    cpu = _cpu(pmu_id, first.cpu.is_arm, first.descriptor.cpu_ids if first.descriptor else ())
    return {pmu_id: first._replace(cpu=cpu)}


def _shares(descriptor: Descriptor, is_arm: bool) -> list[tuple[Names, list[str]]]:
    """The PMUs that one descriptor stands for, each with its part of the CPU ids."""
    known = [each for each in libpfm.known() if each.pmu == descriptor.pmu and each.is_arm == is_arm]
    main, *others = known or [_guess(descriptor.pmu or descriptor.array.removesuffix("_pe"), is_arm)]
    shares = [
        (names, [each for each in descriptor.cpu_ids if int(each.split("-")[2], 16) in names.models])
        for names in others
    ]
    claimed = {each for _, cpu_ids in shares for each in cpu_ids}
    rest = [each for each in descriptor.cpu_ids if each not in claimed]
    return [(main, rest), *((names, cpu_ids) for names, cpu_ids in shares if cpu_ids)]


def _guess(stem: str, is_arm: bool) -> Names:
    name, unit = libpfm.guess_pmu(stem)
    known = cores.by_name(name) if is_arm else None
    return libpfm.names(known or _cpu(slug(name) or "unnamed", is_arm), unit)


def _cpu(pmu_id: str, is_arm: bool, detected: Collection[str] = ()) -> Cpu:
    """The CPU as evgen knows it, but with the ids that the library detects, if those were found."""
    if is_arm:
        versions = (each.architecture for each in libpfm.known() if each.pmu_id == pmu_id and each.is_arm)
        cpu = cores.by_id(pmu_id) or Cpu(pmu_id, pmu_id, next(versions, None) or "arm")
    else:
        cpu = models.model(pmu_id).cpu
    return replace(cpu, cpu_ids=tuple(sorted(set(detected)))) if detected else cpu
