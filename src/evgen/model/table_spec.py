"""What a user states about a table that evgen cannot make out by itself."""

from collections.abc import Sequence
from typing import Any, Literal

from evgen.system.errors import EvgenError
from evgen.system.records import Record


class TableSpec(Record, frozen=True):
    name: str | None = None  # "Table 11-5", "page 33", "page 33 line 9" or a sheet's name; None: every list
    columns: tuple[str, ...] = ()  # each column's role, from the left
    radix: Literal[2, 8, 10, 16] | None = None  # of numbers with no prefix
    unit: str | None = None
    counters: str | None = None  # those that can count the table's events, such as "0-1"
    terms: str | None = None  # the rest of every event's selector, such as "type=0x5"
    skip: tuple[str, ...] = ()  # rows to leave out, by the text in their column of numbers


def from_options(skip: Sequence[str], **options: Sequence[Any] | None) -> list[TableSpec]:
    """The statements in repeated options, each of which is given once, or once for each `name`."""
    given = {key: values for key, values in options.items() if values}
    count = len(given.get("name", [None]))
    for key, values in given.items():
        if len(values) not in (1, count):
            raise EvgenError(f"give --{key} once, or once for each --table")
    stated = ({key: values[index % len(values)] for key, values in given.items()} for index in range(count))
    return [TableSpec(skip=tuple(skip), **each) for each in stated] if given or skip else []
