"""An `intel_x86_entry_t` for each family of events, and an `intel_x86_umask_t` for each of its events."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain, count
from operator import or_

from evgen.codegen.libpfm.intel_names import Family, Member, families
from evgen.codegen.libpfm.table import Fields, PfmEntry, PfmTable, description
from evgen.formats.libpfm import DEFAULT_UMASK, Names
from evgen.formats.text import c_string
from evgen.model import Event, Pmu, Unit
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding, pack

# The terms that a unit mask can preset: libpfm4's modifier, and how its tables write the value.
_PRESETS = {
    "edge": ("_INTEL_X86_ATTR_E", "INTEL_X86_MOD_EDGE"),
    "any": ("_INTEL_X86_ATTR_T", "INTEL_X86_MOD_ANY"),
    "inv": ("_INTEL_X86_ATTR_I", "INTEL_X86_MOD_INV"),
    "cmask": ("_INTEL_X86_ATTR_C", "({}ull << INTEL_X86_CMASK_BIT)"),
}
_HAVE_ANY_THREAD = ("INTEL_V3", "INTEL_V4")
# Intel's names for the whole of a family, which libpfm4's own tables make the default; the best first.
_WHOLE = ("ANY_P", "THREAD_P", "CORE_P", "ALL_BRANCHES", "ANY", "ALL")
_SHARED_CODE = "The validator wants a cntmsk unlike that of others with this code; ucntmsk supersedes it."
_USUAL_COUNTERS = 4


def lay_out(pmu: Pmu, names: Names, events: Sequence[Event]) -> PfmTable:
    found, omitted = families(pmu, names, events)
    unit = pmu.units[names.unit]
    entries = {}
    owners: dict[tuple[int, int], str] = {}  # the validator allows one entry for each code and cntmsk
    # An entry without unit masks has no way to give way, so those come first.
    for family in sorted(found, key=_needs_umasks):
        entries[family.name] = intel_entry(family, names, unit, owners)
    spellings = {
        member.event.name: family.spell(member)
        for family in found
        for member in family.members
        if not member.alias
    }
    return PfmTable(names, [entries[family.name] for family in found], spellings, omitted)


def intel_entry(family: Family, names: Names, unit: Unit, owners: dict[tuple[int, int], str]) -> PfmEntry:
    """One entry with its unit masks. `owners` holds the table's other entries, and gains this one."""
    members = family.members
    default = _default(family)
    code = _code(family, default)
    cntmsk = reduce(or_, (counter_mask(member.event, unit) for member in members))
    fields = {
        "name": c_string(family.name),
        "desc": description(members[0].event) if len(members) == 1 else c_string(f"{family.name} events"),
        "code": f"{code:#06x}",
        "modmsk": _modmsk(family, names),
        "cntmsk": f"{cntmsk:#x}ull",
    }
    if flags := _flags(family, cntmsk):
        fields["flags"] = flags
    if not _needs_umasks(family):
        twin = owners.setdefault((code, cntmsk), family.name)
        return PfmEntry(fields if twin == family.name else fields | {"equiv": c_string(twin)})

    free = next(mask for mask in chain(_subsets(cntmsk), count(len(owners))) if (code, mask) not in owners)
    owners[code, free] = family.name
    array = f"{names.stem}_{family.name.lower()}"
    if array in (names.array, f"{names.stem}_support"):
        array += "_UMASKS"
    fields |= {"cntmsk": f"{free:#x}ull", "ngrp": "1", "numasks": f"LIBPFM_ARRAY_SIZE({array})"}
    umasks = _umasks(family, unit, code, free, default)
    return PfmEntry(fields | {"umasks": array}, umasks, _SHARED_CODE if free != cntmsk else "")


def umask_fields(
    member: Member, unit: Unit, code: int, cntmsk: int, *, msr: bool = False, default: bool = False
) -> Fields:
    """One unit mask of an entry that has this `code` and `cntmsk`; `msr` if that has an extra MSR.

    The library adds the entry's own unit mask bits, if `code` has any, to those of the result.
    """
    event = member.event
    overrides = member.config.config & 0xFF != code & 0xFF
    if msr:
        ucode = f"{member.config.config1:#x}ull << 8"
        if overrides:
            ucode = f"({ucode}) | {member.config.config & 0xFF:#x}"
    else:
        ucode = _register(member, unit, overrides)
    flags = {
        "INTEL_X86_NCOMBO": True,
        "INTEL_X86_DFL": default,
        "INTEL_X86_PEBS": event.precise != "no",
        "INTEL_X86_LDLAT": member.threshold,
        "INTEL_X86_CODE_OVERRIDE": overrides,
    }
    fields = {
        "uname": c_string(member.umask or DEFAULT_UMASK),
        "udesc": description(event),
        "ucode": ucode,
        "uflags": " | ".join(flag for flag, wanted in flags.items() if wanted),
    }
    if (own := counter_mask(event, unit)) != cntmsk:
        fields["ucntmsk"] = f"{own:#x}ull"
    if not msr and (modhw := [macros[0] for term, macros in _PRESETS.items() if term in event.encoding]):
        fields["modhw"] = " | ".join(modhw)
    return fields


def counter_mask(event: Event, unit: Unit) -> int:
    """libpfm4 counts on Hyper-Threading being off, where that frees more counters."""
    counters = event.counters_smt_off or event.counters
    return (counters and counters.mask) or (1 << min(unit.counters or _USUAL_COUNTERS, 32)) - 1


def _umasks(family: Family, unit: Unit, code: int, cntmsk: int, default: Member | None) -> list[Fields]:
    """The unit masks. A load-latency threshold has no field, so it is an alias of a mask that takes any."""
    umasks = []
    taken = {(member.umask or DEFAULT_UMASK).upper() for member in family.members}
    bases: dict[int, str] = {}
    for member in family.members:
        fields = umask_fields(
            member, unit, code, cntmsk, msr=bool(family.msr_flag), default=member is default
        )
        if member.threshold:
            if member.config.config not in bases:
                name = f"LOAD_LATENCY_{member.config.config:04X}" if bases else "LOAD_LATENCY"
                while name.upper() in taken:
                    name += "_LDLAT"
                taken.add(name.upper())
                bases[member.config.config] = name
                text = '"Loads that take longer than the threshold set by ldlat"'
                umasks.append(fields | {"uname": c_string(name), "udesc": text})
            fields["uequiv"] = c_string(f"{bases[member.config.config]}:ldlat={member.threshold}")
        umasks.append(fields)
    return umasks


def _register(member: Member, unit: Unit, with_event: bool) -> str:
    """The event's bits of the control register, with the presets by name."""
    terms = member.event.encoding
    presets = {term: terms[term] for term in _PRESETS if term in terms}
    rest = member.config.config & ~pack(Encoding(**presets), unit.format).config
    number = f"{rest if with_event else rest & ~0xFF:#06x}ull"
    return " | ".join([number, *(_PRESETS[term][1].format(value) for term, value in presets.items())])


def _needs_umasks(family: Family) -> bool:
    first, *others = family.members
    return bool(others or first.umask or first.config.config1 or first.config.config >> 32)


def _default(family: Family) -> Member | None:
    """The library takes no threshold from a default, and demands that a lone unit mask be one."""
    by_umask = {member.umask: member for member in family.members if not member.threshold}
    lone = [family.members[0].umask] if len(family.members) == 1 else []
    return next((by_umask[name] for name in (None, *lone, *_WHOLE) if name in by_umask), None)


def _code(family: Family, default: Member | None) -> int:
    if family.msr_flag or not _needs_umasks(family):
        return family.members[0].config.config
    if default:  # the library ignores a default's code override
        return default.config.config & 0xFF
    return Counter(member.config.config & 0xFF for member in family.members).most_common(1)[0][0]


def _modmsk(family: Family, names: Names) -> str:
    terms = {term for member in family.members for term in member.event.encoding}
    macros = [f"{names.modifiers}_ATTRS"]
    if "any" in terms and names.modifiers not in _HAVE_ANY_THREAD:
        macros.append("_INTEL_X86_ATTR_T")
    if "ldlat" in terms:
        macros.append("_INTEL_X86_ATTR_LDLAT")
    return " | ".join(macros)


def _flags(family: Family, cntmsk: int) -> str:
    precise = any(member.event.precise != "no" for member in family.members)
    fixed = Counters.from_mask(cntmsk).dedicated
    return " | ".join(filter(None, (family.msr_flag, "INTEL_X86_PEBS" * precise, "INTEL_X86_FIXED" * fixed)))


def _subsets(cntmsk: int) -> Iterator[int]:
    """The mask itself first."""
    subset = cntmsk
    while subset:
        yield subset
        subset = (subset - 1) & cntmsk
