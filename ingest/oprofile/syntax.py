"""The grammar of oprofile's `events` and `unit_masks` files."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evgen.formats.oprofile import MAX_COUNTER
from evgen.ingest.oprofile.tree import Line
from evgen.model.diagnostic import Damage
from evgen.system.errors import unknown

MASK_TYPES = ("mandatory", "exclusive", "bitmask")

_EVENT_TAGS = ("event", "counters", "um", "minimum", "name", "filter", "ext")
_MASK_TAGS = ("name", "type", "default")
_FLAGS = ("edge", "inv", "any", "pebs")
_HEX = re.compile(r"(0[xX])?[0-9a-fA-F]{1,16}")
_DESCRIPTION = re.compile(r"\s:")
_HEADER = re.compile(r"[A-Za-z]+:")


class EventLine(NamedTuple):
    line: Line
    name: str
    code: int
    counters: tuple[int, ...] | None  # in oprofile's numbering; None for any
    masks: tuple[str, ...]
    minimum: int | None
    description: str
    bare_numbers: dict[str, str]
    details: dict[str, str]


class MaskValue(NamedTuple):
    """One value of a unit mask."""

    line: Line
    name: str | None
    terms: dict[str, int]  # umask, cmask, edge, inv and any
    pebs: bool
    description: str
    bare_numbers: dict[str, str]


class Mask(NamedTuple):
    line: Line
    name: str
    type: str
    default: str | None  # a number, or an entry's name; None in a damaged mask
    entries: list[MaskValue]


def parse_event(line: Line) -> EventLine:
    head, *description = _DESCRIPTION.split(line.text, maxsplit=1)
    tags = _tags(line, head, _EVENT_TAGS, required=("event", "name"))
    if re.search(r"[./:]", tags["name"]):
        raise line.error(f"the event name {tags['name']!r} contains `.`, `/` or `:`")
    details: dict[str, str] = {tag: tags[tag] for tag in ("filter", "ext") if tag in tags}
    return EventLine(
        line,
        tags["name"],
        hex_number(line, "event", tags["event"]),
        _counters(line, tags.get("counters", "cpuid")),
        tuple(tags["um"].split(",")) if "um" in tags else (),
        _decimal(line, "minimum", tags["minimum"]) if "minimum" in tags else None,
        " ".join("".join(description).split()),
        _doubtful_radix("event", tags["event"]),
        details,
    )


def parse_masks(lines: Iterable[Line], damage: Damage) -> dict[str, Mask]:
    """By name. A mask whose own line is damaged keeps its entries, if its name can be made out."""
    masks: list[Mask] = []
    for line in lines:
        with damage.noted():
            # oprofile knows an entry by its tab, which editors turn into blanks; a header starts with a tag.
            if _HEADER.match(line.text):
                name = re.search(r"name:\s*(\w+)", line.text)
                masks.append(Mask(line, name[1] if name else "", "exclusive", None, []))
                masks[-1] = _mask(line)
            elif masks and masks[-1].line.path == line.path:
                masks[-1] = (whole := masks[-1])._replace(default=None)  # the default may be this entry
                whole.entries.append(_entry(line))
                masks[-1] = whole
            else:
                raise line.error("a unit mask's entry must follow its `name: type: default:` line")
    by_name: dict[str, Mask] = {}
    for mask in masks:
        first = by_name.setdefault(mask.name, mask).line.origin
        with damage.noted():
            if first != mask.line.origin and mask.name:
                raise mask.line.error(f"the unit mask {mask.name!r} is already defined at {first}")
            if not mask.entries and mask.default:
                raise mask.line.error(f"the unit mask {mask.name!r} has no entries")
    return by_name


def is_hex(text: str) -> bool:
    return _HEX.fullmatch(text) is not None


def hex_number(line: Line, what: str, text: str) -> int:
    """oprofile reads these as hexadecimal, with or without `0x`."""
    if not is_hex(text):
        raise line.error(f"{what} {text!r} is not a hexadecimal number")
    return int(text, 16)


def _doubtful_radix(what: str, text: str) -> dict[str, str]:
    """Keep the spelling of a number that its author may have meant as decimal."""
    return {what: text} if text.isdecimal() and int(text) > 9 else {}


def _decimal(line: Line, what: str, text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise line.error(f"{what} {text!r} is not a decimal number")
    return int(text)


def _counters(line: Line, text: str) -> tuple[int, ...] | None:
    if text.lower() == "cpuid":
        return None
    numbers = tuple(_decimal(line, "counter", each) for each in text.split(","))
    if max(numbers) > MAX_COUNTER:
        raise line.error(f"counter numbers run from 0 to {MAX_COUNTER}")
    return numbers


def _tags(line: Line, text: str, known: Sequence[str], required: Sequence[str]) -> dict[str, str]:
    tags = {}
    for word in text.split():
        tag, _, value = word.partition(":")
        if not value:
            raise line.error(f"expected tag:value, not {word!r}")
        if (tag := tag.lower()) not in known:
            raise line.error(unknown("tag", tag, known))
        if tag in tags:
            raise line.error(f"`{tag}:` is given twice")
        tags[tag] = value
    if missing := [tag for tag in required if tag not in tags]:
        raise line.error(f"`{missing[0]}:` is missing")
    return tags


def _mask(line: Line) -> Mask:
    tags = _tags(line, line.text, _MASK_TAGS, required=_MASK_TAGS)
    if tags["type"].lower() not in MASK_TYPES:
        raise line.error(unknown("mask type", tags["type"], MASK_TYPES))
    return Mask(line, tags["name"], tags["type"].lower(), tags["default"], [])


def _entry(line: Line) -> MaskValue:
    value, *words = line.text.split()
    terms = {"umask": hex_number(line, "the unit mask value", value)}
    bare = _doubtful_radix("umask", value)
    if not words or not words[0].lower().startswith("extra:"):
        return MaskValue(line, None, terms, False, " ".join(words), bare)
    if len(words) < 2:
        raise line.error("`extra:` must be followed by the entry's name")
    for flag in filter(None, words[0].lower().removeprefix("extra:").split(",")):
        if flag.startswith("cmask="):
            terms["cmask"] = hex_number(line, "cmask", text := flag.removeprefix("cmask="))
            bare |= _doubtful_radix("cmask", text)
        elif flag in _FLAGS:
            terms[flag] = 1
        else:
            raise line.error(unknown("flag", flag, [*_FLAGS, "cmask="]))
    if terms.get("cmask", 0) > 0xFF:
        raise line.error("cmask is hexadecimal, and at most ff")
    pebs = bool(terms.pop("pebs", 0))
    return MaskValue(line, words[1], terms, pebs, " ".join(words[2:]), bare)
