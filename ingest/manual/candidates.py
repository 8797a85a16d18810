"""A table that may be the event list, with the titles around it."""

from functools import cached_property

from msgspec.structs import replace

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.pdf.tables import Table
from evgen.ingest.pdf.titles import running_head, titles_above
from evgen.ingest.tables import specs
from evgen.ingest.tables.columns import Columns, guess_columns
from evgen.ingest.tables.grid import GridError, Row
from evgen.ingest.tables.listing import Listing
from evgen.ingest.tables.rows import read_rows
from evgen.model.table_spec import TableSpec


class Candidate:
    def __init__(self, pdf: Pdf, table: Table, name: str) -> None:
        self.pdf, self.table = pdf, table
        self.name = name  # by which a user can state things about it
        self.title, self.pages = table.caption.title, table.pages
        self.grid = table.grid(pdf)
        self.columns: Columns | None = guess_columns(self.grid)
        self.spec = TableSpec()  # what the user has stated
        self.proposal = specs.proposal(TableSpec(name), self.grid, self.columns)  # what a refusal drafts

    def __str__(self) -> str:
        return self.table.caption.label or f"the table at {self.name}"

    def state(self, spec: TableSpec) -> None:
        try:
            self.spec, self.columns = spec, specs.columns_for(self.grid, spec)
        except specs.SpecError as error:
            raise self.pdf.fault(f"{self}: {error}", self.pages[0]) from None
        self.proposal = specs.proposal(replace(spec, name=self.name), self.grid, self.columns)

    @cached_property
    def sections(self) -> list[str]:
        """The headings above the table; if its page has none, those that end the page before."""
        first = self.table.parts[0]
        size = self.table.font_size + tolerances.TEXT_LARGER
        found = titles_above(first.page, first.top, size)
        if not found and not self.title and first.page.number > 1:
            before = self.pdf.page(first.page.number - 1)
            return titles_above(before, before.height, size)
        return found

    @property
    def section(self) -> str:
        return "".join(self.sections[:1])

    @cached_property
    def chapter(self) -> str:
        return running_head(self.table.parts[0].page, self.table.parts[0].top)

    @cached_property
    def banner(self) -> str:
        """The titles inside the grid, above its header."""
        return " ".join(line.text for band in self.table.parts[0].banners for line in band.lines)

    @cached_property
    def text(self) -> str:
        """All that stands on its pages and the one before."""
        return " ".join(map(self.pdf.prose, range(max(self.pages[0] - 1, 1), self.pages.stop)))

    @property
    def rows(self) -> list[Row]:
        return list(self.grid.rows(self.columns.number)) if self.columns else []

    def adjoins(self, other: "Candidate") -> bool:
        return self.pages[0] - 1 <= other.pages[-1] and other.pages[0] - 1 <= self.pages[-1]

    @cached_property
    def listings(self) -> list[Listing]:
        if self.columns is None:
            raise self.pdf.fault(f"cannot tell which column of {self} holds the event numbers", self.pages[0])
        titles = [title for title in (self.title, *self.sections) if title]
        try:
            listings = read_rows(self.rows, self.columns, self.table.caption.label, titles, self.spec)
        except GridError as error:
            self.proposal = specs.after_error(self.proposal, error)
            raise self.pdf.fault(error.problem, error.place.page) from None
        listings[0].cells, listings[0].notes = [cell.place for cell in self.grid.cells], self.grid.notes
        for listing in listings:
            listing.chapter = self.chapter
        return listings


def to_candidates(pdf: Pdf, tables: list[Table]) -> list[Candidate]:
    return [Candidate(pdf, table, table.caption.label or _by_place(table)) for table in tables]


def _by_place(table: Table) -> str:
    """A name for a table with no caption: its page, and how far down that it starts."""
    first = table.parts[0]
    return f"page {first.page.number} line {len(first.page.between(0, first.top)) + 1}"
