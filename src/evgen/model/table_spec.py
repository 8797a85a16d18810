"""What a user states about a table that evgen cannot make out by itself."""

from typing import Literal

from evgen.system.records import Record


class TableSpec(Record, frozen=True):
    name: str | None = None  # "Table 11-5", "page 33", "page 33 #2" or a sheet's name; None: every list
    columns: tuple[str, ...] = ()  # each column's role, from the left
    radix: Literal[2, 8, 10, 16] | None = None  # of numbers with no prefix
    unit: str | None = None
    counters: str | None = None  # those that can count the table's events, such as "0-1"
    terms: str | None = None  # the rest of every event's selector, such as "type=0x5"
    skip: tuple[str, ...] = ()  # rows to leave out, by the text in their column of numbers
