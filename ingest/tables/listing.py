"""An event list as printed, before its events have names, states and units."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evgen.ingest.tables.grid import GridError, Place
from evgen.ingest.tables.specs import fixed_terms
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.model.table_spec import TableSpec


@dataclass
class Entry:
    """One event's row or section."""

    code: int
    mnemonic: str | None
    paragraphs: list[str]
    places: list[Place]  # several if it runs over a page break
    notes: list[str] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)
    terms: Mapping[str, int] = field(default_factory=dict)  # the rest of its selector
    counters: Counters | None = None
    unit: str = ""  # as a column gives it
    shares_mnemonic: bool = False  # one row names a range of numbers
    repeats: list[Place] = field(default_factory=list)  # where another table gives it again

    @property
    def text(self) -> str:
        return " ".join(self.paragraphs)

    @property
    def encoding(self) -> Encoding:
        return Encoding(event=self.code, **self.terms)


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
    chapter: str = ""  # the running head
    notes: Sequence[str] = ()  # on the whole table
    spec: TableSpec = field(default_factory=TableSpec)

    def apply(self, spec: TableSpec) -> None:
        """Give every entry what the user has stated for all. The term `event` adds bits to the number."""
        self.spec, terms = spec, fixed_terms(spec)
        bits = terms.pop("event", 0)
        for entry in self.entries:
            if entry.code & bits:
                raise GridError(f"event={bits:#x} overlaps the number {entry.code:#x}", entry.places[0], None)
            entry.code, entry.terms = entry.code | bits, {**entry.terms, **terms}
            entry.counters = Counters.parse(spec.counters) if spec.counters else entry.counters


def pages_of(listings: Iterable[Listing]) -> list[int]:
    return sorted({place.page for listing in listings for entry in listing.entries for place in entry.places})
