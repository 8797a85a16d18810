"""Works out the registers of an Intel event as libpfm4 does, in `pfm_intel_x86_encode_gen`."""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from evgen.formats.c_source import Initializer

MAX_ATTRIBUTES = 256  # of one event, aliases included; the library's own limit is 64

_DEFAULT_LATENCY = 3
_DEFAULT_FRONTEND_THRESHOLD = 1
_GROUPS = 8
# Modifier -> its bits' position and width. Those without are not a part of the control register's event.
_MODIFIERS = {"e": (18, 1), "t": (21, 1), "i": (23, 1), "c": (24, 8), "intx": (32, 1), "intxcp": (33, 1)}
_OTHER_WIDTHS = {"u": 1, "k": 1, "ldlat": 16, "fe_thres": 12}
_TRUTH = {"": 1, "y": 1, "t": 1, "n": 0, "f": 0}
_NUMBER = re.compile(r"0x[0-9a-f]{1,16}|0[0-7]{0,20}|[1-9][0-9]{0,18}")


class Flag(IntEnum):
    """The INTEL_X86_* flags that bear on an event."""

    NCOMBO = 0x1
    PEBS = 0x4
    DFL = 0x8
    GRP_EXCL = 0x10
    NHM_OFFCORE = 0x20
    EXCL_GRP_GT = 0x40
    FIXED = 0x80
    NO_AUTOENCODE = 0x100
    CODE_OVERRIDE = 0x200
    LDLAT = 0x400
    GRP_DFL_NONE = 0x800
    FRONTEND = 0x1000
    FETHR = 0x2000
    EXCL_GRP_BUT_0 = 0x4000
    GRP_REQ = 0x8000


class RefusedError(Exception):
    """The library would refuse the event; the message says why."""


class IncompleteError(RefusedError):
    """The event needs a unit mask of a group that has no default."""


class Umask(NamedTuple):
    entry: Initializer
    name: str
    summary: str
    equiv: str
    code: int
    cntmsk: int
    flags: int
    group: int
    filters: tuple[int, int]  # for two filter registers: the bits to set, and from bit 32 those to clear


class Umasks:
    """The unit masks of one entry for one CPU."""

    def __init__(self, umasks: Sequence[Umask]) -> None:
        self.all = umasks
        self.by_name = {umask.name.upper(): umask for umask in reversed(umasks)}
        self.defaults = [each for each in umasks if each.flags & (Flag.DFL | Flag.GRP_DFL_NONE) == Flag.DFL]
        self.optional_groups = {each.group for each in umasks if each.flags & Flag.GRP_DFL_NONE}
        # A group that only sets an uncore filter is left open, like a modifier that is the user's to give.
        filtering = {each.group for each in umasks if any(each.filters)}
        self.optional_groups |= filtering - {each.group for each in umasks if each.code}


class Family(NamedTuple):
    """An `intel_x86_entry_t`."""

    entry: Initializer
    name: str
    summary: str
    equiv: str
    code: int
    cntmsk: int
    flags: int
    groups: int
    umasks: Umasks

    @property
    def choices(self) -> Sequence[Umask | None]:
        """Each unit mask, or None for an entry that has none."""
        return self.umasks.all or (None,)


class Result(NamedTuple):
    register: int
    extra: Mapping[str, int]  # the extra MSR, under the kernel's term for it
    umasks: Sequence[Umask]  # those that were named, with aliases resolved
    defaults: Sequence[Umask]  # those that the library added
    assumed: str | None  # the modifier that is the user's to give, and that has the library's default here


def encode(family: Family, attributes: Sequence[Umask | str]) -> Result:
    """The registers of `family:attribute:...`."""
    chosen, modifiers = _expand(family, attributes)
    _check_combination(family, chosen)
    register, bits, flags = family.code, 0, 0
    for umask in chosen:
        flags |= umask.flags
        if umask.flags & Flag.CODE_OVERRIDE:
            register = register & ~0xFF | umask.code & 0xFF
    defaults = _defaults(family, chosen)
    for umask in [*chosen, *defaults]:
        bits |= umask.code >> 8
    for name in modifiers.keys() & _MODIFIERS:
        low, width = _MODIFIERS[name]
        register = register & ~(((1 << width) - 1) << low) | modifiers[name] << low

    extra, assumed = {}, None
    if family.flags & Flag.FRONTEND and flags & Flag.FETHR and not (bits >> 8) & 0xFFF:
        bits |= modifiers.get("fe_thres", _DEFAULT_FRONTEND_THRESHOLD) << 8
        assumed = "fe_thres"
    if family.flags & (Flag.FRONTEND | Flag.NHM_OFFCORE):
        extra, bits = {"frontend" if family.flags & Flag.FRONTEND else "offcore_rsp": bits}, 0
    if flags & Flag.LDLAT:
        extra, assumed = {"ldlat": modifiers.get("ldlat", _DEFAULT_LATENCY)}, "ldlat"
    elif "ldlat" in modifiers:
        raise RefusedError("`ldlat` is given to a unit mask without INTEL_X86_LDLAT")
    return Result(register | bits << 8, extra, chosen, defaults, None if assumed in modifiers else assumed)


def presets(code: int) -> list[str]:
    """The modifiers that a `ucode` sets."""
    return [name for name, (low, width) in _MODIFIERS.items() if (code >> low) % (1 << width)]


def split_attributes(text: str) -> list[str]:
    return re.split(r"[:.]", text)


def _expand(family: Family, attributes: Sequence[Umask | str]) -> tuple[list[Umask], dict[str, int]]:
    chosen: list[Umask] = []
    modifiers: dict[str, int] = {}
    pending = list(reversed(attributes))
    for _ in range(MAX_ATTRIBUTES):
        if not pending:
            return chosen, modifiers
        attribute = pending.pop()
        if isinstance(attribute, str):
            attribute = family.umasks.by_name.get(attribute.upper(), attribute)
        if isinstance(attribute, str):
            name, value = _modifier(attribute)
            modifiers[name] = value
        elif attribute.equiv:
            pending += reversed(split_attributes(attribute.equiv))
        elif not any(attribute is each for each in chosen):
            chosen.append(attribute)
    raise RefusedError("its aliases lead round in a circle, or to too many unit masks")


def _modifier(attribute: str) -> tuple[str, int]:
    name, _, written = attribute.lower().partition("=")
    width = _MODIFIERS[name][1] if name in _MODIFIERS else _OTHER_WIDTHS.get(name)
    if width is None:
        raise RefusedError(f"it refers to {attribute!r}, which is neither a unit mask nor a modifier")
    value = _TRUTH.get(written) if width == 1 else None
    if _NUMBER.fullmatch(written):
        value = int(written, 8 if written[0] == "0" and written.isdecimal() else 0)
    if value is None or value >> width or (not value and name in ("ldlat", "fe_thres")):
        raise RefusedError(f"the value in {attribute!r} is out of range")
    return name, value


def _check_combination(family: Family, chosen: Sequence[Umask]) -> None:
    groups = [umask.group for umask in chosen]
    if not max(groups, default=-1) < family.groups < _GROUPS:
        raise RefusedError(f"`ngrp` must be above every `grpid`, and below {_GROUPS}")
    if len(chosen) == 1 and chosen[0].flags & Flag.GRP_REQ:
        raise IncompleteError("it needs a unit mask of another group beside it")
    if (
        any(umask.flags & Flag.NCOMBO and groups.count(umask.group) > 1 for umask in chosen)
        or (family.flags & Flag.GRP_EXCL and len(set(groups)) > 1)
        or len({umask.code & 0xFF for umask in chosen if umask.flags & Flag.CODE_OVERRIDE}) > 1
    ):
        raise RefusedError("it combines unit masks that exclude each other")


def _defaults(family: Family, chosen: Sequence[Umask]) -> list[Umask]:
    """The default of each group that no chosen unit mask belongs to, or rules out."""
    if chosen and family.flags & Flag.GRP_EXCL:
        return []
    last = next((each.group for each in reversed(chosen) if each.flags & Flag.EXCL_GRP_GT), _GROUPS)
    only = next((each.group for each in reversed(chosen) if each.flags & Flag.EXCL_GRP_BUT_0), None)
    added: list[Umask] = []
    for group in sorted(set(range(family.groups)) - {each.group for each in chosen}):
        if group > last or (only is not None and group != 0):
            continue
        defaults = [each for each in family.umasks.defaults if each.group == group]
        if not defaults and group not in family.umasks.optional_groups:
            raise IncompleteError(f"it needs a unit mask of group {group}, which has no default")
        if defaults and family.flags & Flag.GRP_EXCL:
            return defaults[:1]
        added += defaults
        if any(each.flags & Flag.EXCL_GRP_GT for each in defaults):
            last = group
    return added


# The library's macros that a table's values are made of.
_BITS = {"EDGE": 18, "ANY": 21, "INV": 23, "CMASK": 24}
_INERT_FLAGS = ("FALLBACK_GEN", "SPEC", "DEPRECATED", "CODE_DUP", "NO_MODS", "FILT_UMASK", "FORCE_FILT0")
_ATTRIBUTES = ("k", "u", "e", "i", "c", "t", "ldlat", "intx", "intxcp", "fethr")
MODIFIER_BITS = {name: 1 << bit for bit, name in enumerate(_ATTRIBUTES)}  # in `modmsk` and `modhw`
_MODIFIER_SETS = {
    **dict.fromkeys(("X86", "V1", "V2"), "k u e i c"),
    "V3": "k u e i c t",
    "V4": "k u e i c t intx intxcp",
    "V5": "k u e i c intx intxcp",
    "FIXED2": "k u",
    "FIXED3": "k u t",
    "SKL_FE": "k u e i c intx intxcp fethr",
}
CONSTANTS = (
    {f"INTEL_X86_{name}_BIT": bit for name, bit in _BITS.items()}
    | {f"INTEL_X86_MOD_{name}": 1 << bit for name, bit in _BITS.items()}
    | {f"INTEL_X86_{flag.name}": flag.value for flag in Flag}
    | {f"INTEL_X86_{name}": 0 for name in _INERT_FLAGS}
    | {f"_INTEL_X86_ATTR_{name.upper()}": bit for name, bit in MODIFIER_BITS.items()}
    | {
        f"INTEL_{name}_ATTRS": sum(map(MODIFIER_BITS.__getitem__, e.split()))
        for name, e in _MODIFIER_SETS.items()
    }
)
