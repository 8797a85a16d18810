"""Which CPUs a table is for."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evgen.formats import libpfm, releases
from evgen.formats.c_source import CFile, Variable
from evgen.formats.libpfm import Names
from evgen.formats.libpfm.descriptors import Descriptor
from evgen.model import Cpu
from evgen.model.naming import slug
from evgen.system import data
from evgen.vendors import BY_NAME, Vendor, vendor_of

# And whose events each holds.
ENTRY_TYPES = {
    "arm_entry_t": "arm",
    "intel_x86_entry_t": "intel",
    "amd64_entry_t": "amd",
    "pme_power_entry_t": "power",
}
_UNCORE = re.compile(r"(?:intel_)?(\w+?)_unc(?:ore)?(?:_(\w+))?")
_AMD = re.compile(r"(\w+?(?:_(zen\d+))?)(?:_(l3|nb|df|umc))?")
_GENERATED_FOR = re.compile(rb"evgen emit --target libpfm --pmu ([a-z0-9][a-z0-9_-]{0,79})\s")


class Served(NamedTuple):
    cpu: Cpu
    names: Names
    descriptor: Descriptor | None


def served_by(
    source: CFile, array: Variable, described: Sequence[Descriptor], pmu: str | None
) -> list[Served]:
    """The CPUs whose descriptors use the array, else those that its banner or its name stands for.

    `pmu` picks one of them or, if it is none of them, stands in for the first.
    """
    vendor = BY_NAME[ENTRY_TYPES[array.type]]
    if not is_core_table(array):
        listed = {
            cpu.id: Served(cpu, _unwritten(cpu, unit, array), None) for cpu, unit in _owners(array, vendor)
        }
        return list((_narrowed(listed, pmu) if pmu else listed).values())
    users = [each for each in described if each.array == array.name]
    found: dict[str, Served] = {}
    for descriptor in users:
        for names, cpu_ids in _shares(descriptor, vendor) if descriptor.is_core else ():
            earlier = found.get(names.pmu_id)
            cpu = _cpu(names.pmu_id, vendor, [*cpu_ids, *(earlier.cpu.cpu_ids if earlier else ())])
            found[cpu.id] = earlier._replace(cpu=cpu) if earlier else Served(cpu, names, descriptor)
    if not users:
        # Without the library's code its release is unknown, so only what every release shares counts.
        oldest = releases.known("libpfm")[0]
        known = [each for each in libpfm.known() if array.name in (each.array, each.stock_in(oldest))]
        for names in known or [_guess(_stem(array), vendor)]:
            found.setdefault(names.pmu_id, Served(_cpu(names.pmu_id, vendor), names, None))
    # A generated header that has replaced one of libpfm4's serves all the CPUs that that one did.
    is_stock = any(each.descriptor and each.names.stock_array for each in found.values())
    if not is_stock and (banner := _GENERATED_FOR.search(source.content)):
        found = _narrowed(found, banner[1].decode())
    return list((_narrowed(found, pmu) if pmu else found).values())


def is_core_table(array: Variable) -> bool:
    """Whether it is an Arm or Intel core's, which are those that evgen also writes and edits."""
    return ENTRY_TYPES.get(array.type) in ("arm", "intel") and not _UNCORE.fullmatch(_stem(array))


def _stem(array: Variable) -> str:
    return array.name.removesuffix("_pe")


def _owners(array: Variable, vendor: Vendor) -> list[tuple[Cpu, str]]:
    """The CPUs and the unit of any other table. There is none for Arm's uncore and POWER's nest."""
    facts, stem = data.toml("formats/libpfm/others.toml"), _stem(array)
    if vendor.name == "intel" and (match := _UNCORE.fullmatch(stem)):
        model, box = match[1], match[2] or ""
        unit = facts["boxes"].get(f"{model}_{box}") or facts["boxes"].get(box, box)
        cores = (each.pmu_id for each in libpfm.known() if (each.vendor, each.pmu) == ("intel", model))
        ids = facts["models"].get(model) or [next(cores, slug(model) or "unnamed")]
        return [(vendor.cpu(each), unit) for each in ids if unit not in facts["absent"].get(each, ())]
    if vendor.name == "amd" and (match := _AMD.fullmatch(stem)):
        pmu_id = f"amd{match[2]}" if match[2] else facts["pmus"].get(match[1], slug(match[1]) or "unnamed")
        return [(vendor.cpu(pmu_id), f"amd_{match[3]}" if match[3] else "cpu")]
    if vendor.name == "arm" or "_nest" in stem:
        return []
    return [(vendor.cpu(facts["pmus"].get(stem, slug(stem) or "unnamed")), "cpu")]


def _unwritten(cpu: Cpu, unit: str, array: Variable) -> Names:
    return Names(vendor_of(cpu).name, cpu.id, unit, _stem(array), "", array.name, None)


def _narrowed(found: dict[str, Served], pmu_id: str) -> dict[str, Served]:
    if pmu_id in found:
        return {pmu_id: found[pmu_id]}
    first = next(iter(found.values()), None)
    if first is None:
        return {}
    cpu = _cpu(pmu_id, vendor_of(first.cpu), first.descriptor.cpu_ids if first.descriptor else ())
    return {pmu_id: first._replace(cpu=cpu)}


def _shares(descriptor: Descriptor, vendor: Vendor) -> list[tuple[Names, list[str]]]:
    """The PMUs that one descriptor stands for, each with its part of the CPU ids."""
    known = [each for each in libpfm.known() if each.pmu == descriptor.pmu and each.vendor == vendor.name]
    main, *others = known or [
        _guess(descriptor.pmu or descriptor.array.removesuffix("_pe"), vendor, descriptor.cpu_ids)
    ]
    shares = [
        (names, [each for each in descriptor.cpu_ids if int(each.split("-")[2], 16) in names.models])
        for names in others
    ]
    claimed = {each for _, cpu_ids in shares for each in cpu_ids}
    rest = [each for each in descriptor.cpu_ids if each not in claimed]
    return [(main, rest), *((names, cpu_ids) for names, cpu_ids in shares if cpu_ids)]


def _guess(stem: str, vendor: Vendor, cpu_ids: Collection[str] = ()) -> Names:
    """A known name comes before the CPU ids, so that a wrong id is filed where an audit finds it."""
    name, unit = libpfm.guess_pmu(stem)
    known = vendor.by_name(name) or vendor.known().get(name)
    known = known or next(filter(None, map(vendor.owner_of, cpu_ids)), None)
    return libpfm.names(known or _cpu(slug(name) or "unnamed", vendor), unit)


def _cpu(pmu_id: str, vendor: Vendor, detected: Collection[str] = ()) -> Cpu:
    """The CPU as evgen knows it, but with the ids that the library detects, if those were found."""
    versions = (
        each.architecture for each in libpfm.known() if (each.pmu_id, each.vendor) == (pmu_id, vendor.name)
    )
    cpu = vendor.cpu(pmu_id, next(versions, None))
    return replace(cpu, cpu_ids=tuple(sorted(set(detected)))) if detected else cpu
