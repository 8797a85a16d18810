"""Parses what a user pastes: an event as perf or libpfm4 takes it, or as `evgen show` prints it."""

import re
import shlex
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from evgen.system.errors import EvgenError

MAX_LENGTH = 4096
MAX_PARTS = 64  # events in a list, and attributes of one event, which is libpfm4's own limit

# From perf's parse-events.l. These say when and how to count, and never what.
PERF_MODIFIERS = {
    "u": "user", "k": "kernel", "h": "hypervisor", "G": "guest", "H": "host", "I": "not idle",
    "p": "precise", "P": "precise", "S": "sample read", "D": "pinned", "W": "weak group", "e": "exclusive",
    "b": "BPF", "R": "retire latency", "X": "no regrouping",
}  # fmt: skip
_PERF_TERMS = frozenset(
    {"name", "period", "freq", "branch_type", "time", "call-graph", "stack-size", "max-stack", "nr", "cpu"}
    | {"inherit", "no-inherit", "overwrite", "no-overwrite", "percore", "aux-output", "aux-action"}
    | {"aux-sample-size", "metric-id", "ratio-to-prev"}
)
_EVENT_OPTIONS = ("-e", "--event", "--pfm-events")

_NUMBER = re.compile(r"0x([0-9a-f]{1,16})|([0-9]{1,20})", re.IGNORECASE)
_RAW = re.compile(r"r(?:0x)?([0-9a-f]{1,16})", re.IGNORECASE)
_COMMAND = re.compile(r"(?:\$ )?(?:sudo )?perf\s")
_SYSFS_FILE = re.compile(r"(?:\S*/)?([^/\s]+)/events/([^/:\s]+)(?::\s*(\S+))?")
_ONLY_TERMS = re.compile(r"\w+=[\w?]+(?:,\s*\w+(?:=[\w?]+)?)*")
_MEMBER = re.compile(r"[^,{}/]++(?:/[^/]*+/[^,{}/]*+)?")
_GROUP = re.compile(r"(?:\w*+)\{([^{}]*+)\}(?::(\w++))?")
_COMMA = re.compile(r"(?:'[^']*+'|[^,])++")


class Selector(NamedTuple):
    """One event as written. Only a PMU can tell a name from a device, or a unit mask from a modifier."""

    text: str
    head: str = ""  # a name with its attributes, a number, or what stands before the first slash
    library_pmu: str | None = None  # what stands before `::`
    has_slashes: bool = False
    terms: Mapping[str, int] = {}
    words: tuple[str, ...] = ()  # terms without a number: an event's name, or a field that is to be 1
    setup: tuple[str, ...] = ()  # what does not change the event, in words


def parse(text: str) -> list[Selector]:
    """Raises EvgenError."""
    if len(text) > MAX_LENGTH:
        raise EvgenError(f"an event's spelling may have {MAX_LENGTH} characters")
    text = text.partition(" #")[0].strip()
    lists = command_values(text, _EVENT_OPTIONS) or text.split(" or ")
    found = [each for part in lists for each in _parse_list(part.strip())]
    if not 0 < len(found) <= MAX_PARTS:
        raise EvgenError(f"give between 1 and {MAX_PARTS} events")
    return found


def command_values(text: str, options: tuple[str, ...]) -> list[str]:
    """The values of these options, if the text is a perf command."""
    try:
        arguments = shlex.split(text, comments=True) if _COMMAND.match(text) else []
    except ValueError as error:
        raise EvgenError(f"cannot read the command {text!r}: {str(error).lower()}") from None
    words = [part for each in arguments for part in (each.split("=", 1) if each[:2] == "--" else [each])]
    return [value for option, value in pairwise(words) if option in options]


def number(text: str) -> int | None:
    """0x11 or 17, within 64 bits."""
    match = _NUMBER.fullmatch(text)
    value = match and (int(match[1], 16) if match[1] else int(match[2]))
    return None if value is None or value >> 64 else value


def raw(text: str) -> int | None:
    """perf's r11."""
    match = _RAW.fullmatch(text)
    return int(match[1], 16) if match else None


def perf_setup(letters: str) -> tuple[str, ...] | None:
    """None if they are not perf's modifiers."""
    return tuple(map(PERF_MODIFIERS.__getitem__, letters)) if set(letters) <= PERF_MODIFIERS.keys() else None


def _parse_list(text: str) -> Iterator[Selector]:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        text = text[1:-1]
    name, separator, terms = text.partition(" with ")
    if separator:
        yield _with_terms(Selector(text, name.strip()), terms)
    elif match := _SYSFS_FILE.fullmatch(text):
        selector = _with_terms(Selector(text, match[1], has_slashes=True), match[3] or "")
        yield selector._replace(words=(match[2], *selector.words))
    elif _ONLY_TERMS.fullmatch(text):
        yield _with_terms(Selector(text), text)
    else:
        yield from _members(text)


def _members(text: str) -> Iterator[Selector]:
    position = 0
    while position < len(text):
        if match := _GROUP.match(text, position):
            setup = _checked_setup(match[2] or "", text)
            yield from (each._replace(setup=(*each.setup, *setup)) for each in _members(match[1]))
        elif match := _MEMBER.match(text, position):
            yield _member(match[0].strip())
        if not match or text[match.end() : match.end() + 1] not in ("", ","):
            raise EvgenError(f"cannot read {text!r} as an event; a slash, a brace or a comma is out of place")
        position = match.end() + 1


def _member(text: str) -> Selector:
    if "/" in text:
        head, terms, letters = text.split("/")
        setup = _checked_setup(letters.removeprefix(":"), text)
        return _with_terms(Selector(text, head, has_slashes=True, setup=setup), terms)
    library_pmu, _, head = text.rpartition("::")
    return Selector(text, head, library_pmu.lower() or None)


def _checked_setup(letters: str, text: str) -> tuple[str, ...]:
    if (setup := perf_setup(letters)) is None:
        raise EvgenError(f"{text}: {letters!r} is not made of perf's modifiers, {''.join(PERF_MODIFIERS)}")
    return setup


def _with_terms(selector: Selector, text: str) -> Selector:
    terms: dict[str, int] = {}
    words, setup = [], list(selector.setup)
    for term in filter(None, map(str.strip, _COMMA.findall(text))):
        written, has_value, value = map(str.strip, term.partition("="))
        key = written.lower()
        if key in _PERF_TERMS or key.startswith("@") or value == "?":
            setup.append(term)
        elif not has_value:
            words.append(term)
        elif (parsed := number(value)) is not None:
            terms[key] = terms.get(key, 0) | parsed  # as perf joins a repeated term
        elif key == "event" and value[:1].isalpha():
            words.append(value)
        else:
            raise EvgenError(f"{selector.text}: the value of `{written}` is no number such as 0xc2 or 194")
    return selector._replace(terms=terms, words=tuple(words), setup=tuple(setup))
