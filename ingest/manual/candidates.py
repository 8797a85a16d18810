"""Tables of numbers and text: which of them list the PMU's events, and whether they were read whole."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from functools import cached_property
from itertools import pairwise, takewhile

from evgen.ingest.manual.vocabulary import is_about_something_else, topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.pdf.frames import MARGIN, caption, may_be_header, split
from evgen.ingest.pdf.page import Line
from evgen.ingest.pdf.tables import Table, ends_its_page, may_hold_rows
from evgen.ingest.pdf.titles import is_heading, running_head, titles_above
from evgen.ingest.tables import numbers
from evgen.ingest.tables.columns import Columns, assign_columns
from evgen.ingest.tables.grid import Box, Grid, GridError
from evgen.ingest.tables.listing import Listing
from evgen.ingest.tables.rows import RowReader
from evgen.ingest.tables.vocabulary import words


class Standing(IntEnum):
    """How surely a table lists the events that a PMU counts."""

    NONE = 0
    ELSEWHERE = 1  # it seems to, but stands in a chapter on something else
    PLAUSIBLE = 2
    SURE = 3


class NumberedTable:
    """A table that has a column of numbers and one that explains them."""

    def __init__(self, pdf: Pdf, run: Table, columns: Columns, grid: Grid) -> None:
        self._pdf, self._parts, self._columns = pdf, run.parts, columns
        self.caption, self.headings = run.caption, tuple(columns.headings)
        self.pages, self.boxes, self._size = run.pages, run.places, run.font_size
        self._cells = [cell.place for cell in grid.cells]
        self._rows = list(grid.rows(columns.number))

    @cached_property
    def _sections(self) -> list[str]:
        """The headings above the table; if its page has none, those that end the page before."""
        first = self._parts[0]
        size = self._size + 0.7  # running text is a little larger than a table's
        found = titles_above(first.page, first.top, size)
        if not found and not self.caption.title and first.page.number > 1:
            before = self._pdf.page(first.page.number - 1)
            return titles_above(before, before.height, size)
        return found

    @cached_property
    def standing(self) -> Standing:
        title, headings = self.caption.title, " ".join(self.headings)
        section = "".join(self._sections[:1])
        if self.is_decoy or self._has_other_subject:
            return Standing.NONE
        if not words.event.search(f"{title} {headings} {section}"):
            return Standing.NONE
        if self._is_in_other_chapter:
            return Standing.ELSEWHERE if topics.pmu.search(f"{title} {headings} {section}") else Standing.NONE
        if any(map(topics.pmu.search, (title, self._chapter, *self._sections))):
            is_named = words.event.search(f"{title} {headings}") or topics.pmu.search(section)
            return Standing.SURE if is_named else Standing.PLAUSIBLE
        return self._standing_by_text(f"{title} {headings}")

    def _standing_by_text(self, own: str) -> Standing:
        """No title speaks of the PMU, so the text around must."""
        text = " ".join(self._pdf.text(page) for page in (max(self.pages[0] - 1, 1), *self.pages))
        if not words.event_number.search(own):
            return (
                Standing.PLAUSIBLE if topics.pmu.search(text) and words.event.search(own) else Standing.NONE
            )
        if topics.counting.search(text):
            return Standing.PLAUSIBLE
        return Standing.ELSEWHERE if words.mnemonic.search(own) else Standing.NONE

    @cached_property
    def _chapter(self) -> str:
        return running_head(self._parts[0].page, self._parts[0].top)

    @property
    def _is_in_other_chapter(self) -> bool:
        return bool(topics.other_subject.search(self._chapter)) and not topics.monitoring.search(
            self._chapter
        )

    @property
    def _has_other_subject(self) -> bool:
        return is_about_something_else(self.caption.title or "".join(self._sections[:1]))

    def goes_with(self, alike: int, *, beside: bool) -> bool:
        """Whether it adds to the event tables, `alike` of which have its headings, PMU named or not."""
        if not (alike or beside) or self.is_decoy:
            return False
        is_like = alike and words.event_number.search(self.headings[self._columns.number])
        is_near = beside or (is_like and not self._is_in_other_chapter)
        if alike > 1 and is_near:  # in a series of tables, one on each topic, `Debug events` is just another
            return True
        if self._has_other_subject or self._is_in_other_chapter:
            return False
        names_events = words.event.search(" ".join((self.caption.title, *self.headings)))
        return self.standing == Standing.PLAUSIBLE or bool(is_near and names_events)

    @cached_property
    def is_decoy(self) -> bool:
        """Whether it describes a register, signals or the activity monitors, whatever stands beside it."""
        titles = (self.caption.title, *self.headings, *self._sections[:1], self._chapter)
        if any(map(topics.other_monitor.search, titles)) or topics.not_a_list.search(self.caption.title):
            return True
        return self._is_bitmap() or self._lists_signals()

    def adjoins(self, other: "NumberedTable") -> bool:
        return self.pages[0] - 1 <= other.pages[-1] and other.pages[0] - 1 <= self.pages[-1]

    def _is_bitmap(self) -> bool:
        """Whether these are the fields of a register, such as one with a bit for each common event."""
        headings = self.headings
        if not topics.bit.fullmatch(headings[0]):
            return topics.other_number.search(headings[self._columns.number]) is not None
        pairs = [
            (row.texts[0].strip("[]"), numbers.parse(row.texts[self._columns.number])) for row in self._rows
        ]
        in_step = sum(
            bit in (str(spans[0][0] % 32), str(spans[0][0] % 32 + 32)) for bit, spans in pairs if spans
        )
        return 2 * in_step > len(pairs) or not words.event_number.search(headings[self._columns.number])

    def _lists_signals(self) -> bool:
        wires = sum(bool(re.fullmatch(r"\w+\[[\d:]+\]", row.texts[0])) for row in self._rows)
        return self.headings[0].lower().startswith(("name", "signal")) and 2 * wires > len(self._rows)

    def read(self) -> list[Listing]:
        titles = [title for title in (self.caption.title, *self._sections) if title]
        try:
            listings = RowReader(self._columns).read(self._rows, self.caption.label, titles)
        except GridError as error:
            raise self._pdf.fault(error.problem, error.place.page) from None
        listings[0].cells = self._cells
        return listings

    def check_whole(self, taken: Mapping[int, list[Box]], within: range) -> None:
        """Refuse the table if there is any sign that it has more rows than were found."""
        pdf, after = self._pdf, self.pages[-1] + 1
        for part in self._parts:
            self._refuse_strays(part.page.number, part.page.between(part.box.bottom, part.page.height), taken)
        if after not in within or not ends_its_page(self._parts[-1]):
            return
        if not pdf.text(after).strip() and pdf.is_drawn_on(after):
            problem = "a picture with no text follows the event table, and may hold more of it"
            raise pdf.fault(f"{problem}; run OCR on it, or give --pages", after)
        if not may_hold_rows(pdf.text(after)):
            return
        page = pdf.page(after)
        opening = page.between(0, 2 * MARGIN * page.height)
        for label, title in filter(None, map(caption, opening)):
            if label == self.caption.label and words.continued.search(title):
                raise pdf.fault(f"cannot read the rest of {label}", after)
        self._refuse_strays(after, opening, taken)

    def _refuse_strays(self, page: int, lines: list[Line], taken: Mapping[int, list[Box]]) -> None:
        """Look, by alignment alone, for a line that reads as a row but that no table holds."""
        for line in takewhile(lambda each: not self._starts_subject(each), lines):
            if any(box.top < line.baseline < box.bottom for box in taken.get(page, ())):
                return
            columns = {self._column_at.get(round(word.x0)): word for word in line.words}
            number = columns.get(self._columns.number)
            if (
                number
                and numbers.parse(number.text)
                and len(columns.keys() - {None}) > 1
                and line.size > self._size - 0.7
            ):
                raise self._pdf.fault(
                    f"cannot tell whether {line.text[:160]!r} is a row of the event table", page
                )

    @cached_property
    def _column_at(self) -> dict[int, int]:
        """The column whose text starts at each distance from the page's left side."""
        return {
            round(line.x0): column
            for part in self._parts
            for band in part.bands
            for column, cell in enumerate(split(band.lines, part.edges))
            for line in cell[:1]
        }

    def _starts_subject(self, line: Line) -> bool:
        own = " ".join(self.headings).split()
        is_header = len(line.phrases) > 2 and may_be_header([line]) and abs(line.size - self._size) < 0.7
        is_anothers = is_header and not set(line.text.split()).issubset(own)
        return bool(caption(line)) or is_heading(line, self._size + 1) or is_anothers


def numbered_tables(pdf: Pdf, runs: Iterable[Table]) -> Iterator[NumberedTable]:
    for run in runs:
        grid = run.grid(pdf)
        if columns := assign_columns(grid):
            yield NumberedTable(pdf, run, columns, grid)
        elif not grid.cells and _promises_events(run):
            raise pdf.fault(f"cannot find the rows of {run.caption.label}", run.parts[0].page.number)


def _promises_events(run: Table) -> bool:
    title, headings = run.caption.title, " ".join(run.parts[0].headings)
    is_list = topics.pmu.search(title) and not is_about_something_else(title)
    return bool(is_list and words.event_number.search(headings))


def event_tables(tables: list[NumberedTable]) -> list[NumberedTable]:
    """The tables of the best standing, and those that go with them."""
    best = max((table.standing for table in tables), default=Standing.NONE)
    chosen = {table for table in tables if table.standing == best > Standing.NONE}
    series = Counter(table.headings for table in chosen)
    for one, other in [*pairwise(tables), *pairwise(reversed(tables))]:
        beside = one in chosen and other.adjoins(one)
        if other not in chosen and other.goes_with(series[other.headings], beside=beside):
            chosen.add(other)
            series[other.headings] += 1
    return [table for table in tables if table in chosen]
