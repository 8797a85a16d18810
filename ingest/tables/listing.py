"""An event list as printed, before its events have names, states and units."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from evgen.ingest.tables.grid import Place


@dataclass
class Entry:
    """One event's row or section."""

    code: int
    mnemonic: str | None
    paragraphs: list[str]
    places: list[Place]  # several if it runs over a page break
    notes: list[str] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)
    umask: int = 0
    shares_mnemonic: bool = False  # one row names a range of numbers

    @property
    def key(self) -> tuple[int, int]:
        return self.code, self.umask


class Skip(NamedTuple):
    reason: str
    place: Place
    code: str | None = None


@dataclass
class Listing:
    """A table or a run of sections, or the part of one that stands under a heading of its own."""

    label: str | None  # such as "Table 11-24"; None for sections and for a table with no caption
    titles: list[str]  # its own, then those of the sections around it
    entries: list[Entry] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    is_table: bool = True
    cells: list[Place] = field(default_factory=list)


def pages_of(listings: Iterable[Listing]) -> list[int]:
    return sorted({place.page for listing in listings for entry in listing.entries for place in entry.places})
