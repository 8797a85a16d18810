"""A table as C text, field by field, ready for a template or for an edit to an existing header."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from evgen.codegen import Omission
from evgen.formats.libpfm import Names
from evgen.formats.text import ascii_line, c_comment, c_string
from evgen.model import Event

Fields = dict[str, str]  # member of the C struct -> its value, in the order in which to write them

NAME_TAKEN = "another event has the same name once it is spelled for libpfm4"


class PfmEntry(NamedTuple):
    fields: Fields
    umasks: Sequence[Fields] = ()  # the array that `fields["umasks"]` names
    remark: str = ""


class PfmTable(NamedTuple):
    names: Names
    entries: Sequence[PfmEntry]
    spellings: Mapping[str, str]  # event name -> what follows `pmu::`
    omitted: Sequence[Omission]


def description(event: Event) -> str:
    """A string literal that is never empty, as the library's validator demands."""
    return c_string(ascii_line(event.summary) or ascii_line(event.text) or ascii_line(event.name) or "-")


def comment(lines: Iterable[str]) -> str:
    """A C block comment that keeps each line's indentation."""
    body = [f" * {' ' * (len(line) - len(line.lstrip()))}{c_comment(line)}".rstrip() for line in lines]
    return "\n".join(["/*", *body, " */"])
