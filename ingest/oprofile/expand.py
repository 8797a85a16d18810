"""From an event line and its unit masks to the events that a user can select."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from msgspec.structs import replace

from evgen.ingest.oprofile.syntax import EventLine, Mask, MaskValue, is_hex
from evgen.model import Event, Origin
from evgen.model.diagnostic import Damage, Diagnostic
from evgen.model.encoding import Encoding
from evgen.model.naming import derive_name
from evgen.system.errors import unknown


class Default(NamedTuple):
    """What the event's bare name selects."""

    terms: dict[str, int]
    entry: MaskValue | None  # the one entry with those terms
    origins: tuple[Origin, ...]


def find_masks(row: EventLine, defined: Mapping[str, Mask]) -> list[Mask]:
    """A folder needs no unit masks if every event has the customary `zero`."""
    if not defined:
        if set(row.masks) - {"zero"}:
            raise row.line.error(
                f"the unit mask {','.join(row.masks)!r} needs a unit_masks file that defines it"
            )
        return []
    for name in row.masks:
        if name not in defined:
            raise row.line.error(unknown("unit mask", name, defined))
    masks = [defined[name] for name in row.masks]
    if len({mask.type for mask in masks if mask.default}) > 1:
        raise row.line.error("merged unit masks must be of one type")
    return masks


def expand(row: EventLine, masks: Sequence[Mask], base: Event, damage: Damage) -> Iterator[Event]:
    """One event per entry, and the bare name for a default that no named entry stands for."""
    entries = [entry for mask in masks for entry in mask.entries]
    default = None
    with damage.noted():
        default = _default(masks) if all(mask.default and mask.entries for mask in masks) else None
    if default and not (default.entry and default.entry.name):
        origins = default.origins if any(default.terms.values()) else ()
        encoding = Encoding(event=row.code, **default.terms)
        yield replace(base, encoding=encoding, origins=(*origins, *base.origins))
        if len(entries) == 1 and default.entry:
            return
    for entry in entries:
        name = _name(row, masks, entry)
        is_default = default is not None and entry is default.entry and entry.name is not None
        yield replace(
            base,
            name=name,
            encoding=Encoding(event=row.code, **entry.terms),
            origins=(entry.line.origin, *base.origins),
            mnemonic=f"{row.name}:{entry.name}" if entry.name else None,
            derived=entry.name is None,
            aliases=(base.name,) if is_default and name != base.name else (),
            summary=entry.description or row.description,
            precise="only" if entry.pebs else "no",
            bare_numbers={**base.bare_numbers, **entry.bare_numbers},
            details={**base.details, "type": masks[0].type},
        )


def _name(row: EventLine, masks: Sequence[Mask], entry: MaskValue) -> str:
    family = row.name.upper()
    if entry.name is None:
        return f"{family}.{derive_name(entry.description, entry.terms['umask'])}"
    member = entry.name.upper()
    if masks[0].type == "mandatory" and len(masks) == len(masks[0].entries) == 1:
        if member == family:
            return row.name
        # An event with one umask is often written `arith_divider_active`, for ARITH.DIVIDER_ACTIVE.
        if masks[0].name.upper() != family:
            family = family.removesuffix(f"_{member}") or family
    # A name that starts with a digit would be taken for a value, so oprofile puts a `u` before it.
    return f"{family}.{re.sub('^U(?=[0-9])', '', member)}"


def _default(masks: Sequence[Mask]) -> Default:
    defaults = [_own_default(mask) for mask in masks]
    if len(defaults) == 1:
        return defaults[0]
    terms: dict[str, int] = {}
    for default in defaults:
        for term, value in default.terms.items():
            terms[term] = terms.get(term, 0) | value
    return Default(terms, None, tuple(origin for default in defaults for origin in default.origins))


def _own_default(mask: Mask) -> Default:
    if found := _default_entries(mask):
        return Default(found[0].terms, found[0], (found[0].line.origin,))
    default = mask.default or ""
    if not is_hex(default):
        raise mask.line.error(
            unknown("default", default, [entry.name for entry in mask.entries if entry.name])
        )
    if mask.type != "bitmask":
        raise mask.line.error(f"the default {default} is none of the mask's entries")
    return Default({"umask": int(default, 16)}, None, (mask.line.origin,))


def _default_entries(mask: Mask) -> list[MaskValue]:
    default = (mask.default or "").lower()
    named = [entry for entry in mask.entries if entry.name and entry.name.lower() == default]
    if named or not is_hex(default):
        return named
    return [entry for entry in mask.entries if entry.terms["umask"] == int(default, 16)]


def unclear_default(mask: Mask) -> Diagnostic | None:
    found = _default_entries(mask)
    if len(found) > 1:
        lines = " and ".join(each.name or f"line {each.line.origin.line}" for each in found[:3])
        problem = f"the default {mask.default} of the unit mask {mask.name} fits {lines}; name one"
    elif mask.type == "mandatory" and len(mask.entries) > 1:
        problem = f"the unit mask {mask.name} is mandatory, but has other entries beside its default"
    elif mask.type == "bitmask" and not found and is_hex(mask.default or ""):
        if not (
            stray := int(mask.default or "", 16) & ~reduce(or_, (e.terms["umask"] for e in mask.entries), 0)
        ):
            return None
        problem = f"the default {mask.default} of {mask.name} has the bits {stray:#x}, which no entry has"
    else:
        return None
    return mask.line.doubt("unclear-default", problem)


def settle_names(events: Sequence[Event]) -> list[Event]:
    """Keep apart the events that oprofile tells apart and our names would not.

    oprofile minds letter case, and lets an entry whose name is taken be chosen by its value. An event line
    that repeats another's exact name is a fault of the file, and stays for the merge to find.
    """
    first: dict[str, Event] = {}
    settled = []
    for event in events:
        owner = first.setdefault(event.name.upper(), event)
        repeated = owner.mnemonic == event.mnemonic and owner.origins[-1] != event.origins[-1]
        if owner.encoding != event.encoding and (event.derived or not repeated):
            suffix = "_".join(f"{value:02X}" for value in event.encoding.values())
            event = replace(event, name=f"{event.name}_{suffix}", derived=True)
        settled.append(event)
    # A bare name is an alias of its default only while nothing else claims it.
    for event in settled:
        for alias in event.aliases:
            first.setdefault(alias.upper(), event)
    return [
        replace(event, aliases=tuple(each for each in event.aliases if first[each.upper()] is event))
        for event in settled
    ]
