"""What the readers of each vendor's entries have in common."""

import re
from typing import NamedTuple

from evgen.formats.c_source import CFile, Initializer
from evgen.formats.c_values import Values
from evgen.model import Event
from evgen.system.errors import InputError


class DefinedEvent(NamedTuple):
    """An event, and the text that defines it."""

    event: Event
    entry: Initializer
    umask: Initializer | None = None
    group: int = 0  # of the unit mask


class Unusable(NamedTuple):
    """An entry or a unit mask that the library does not encode when a user names it."""

    name: str
    reason: str
    line: int
    is_fault: bool = True  # False if it is meant to be used together with other unit masks


class Flaw(NamedTuple):
    """A fault of an entry or a unit mask that the library encodes all the same."""

    rule: str
    name: str
    problem: str  # continues a sentence that starts with the name
    line: int


Row = DefinedEvent | Unusable | Flaw


class Encoded(NamedTuple):
    """What the library makes of an event string."""

    codes: tuple[int, ...]  # without the bits that select privilege levels
    names: tuple[str, ...]  # of the entry and the unit masks, with aliases resolved


def name_of(source: CFile, values: Values, entry: Initializer, field: str) -> str:
    if name := values.string(entry, field):
        return name
    raise InputError(source.path, f"an entry has no `.{field}`", entry.span.line)


def name_fault(name: str, *, is_umask: bool = False) -> str | None:
    """Why the library's parser never finds this name, if it does not."""
    if separator := re.search(r"[.:,\s=]" if is_umask else r"[.:,\s]", name):
        return f"the name holds {separator[0]!r}, which libpfm4 reads as a separator"
    return "libpfm4 reads the name as a number" if is_umask and name[:2].lower() == "0x" else None


def one_line(description: str) -> str:
    return " ".join(description.split())
