"""Tables of numbers and text: which of them list the PMU's events, and whether they were read whole."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from functools import cached_property
from itertools import pairwise, takewhile

from evgen.ingest.trm import numbers
from evgen.ingest.trm import vocabulary as words
from evgen.ingest.trm.cells import Cell, find_cells, to_rows
from evgen.ingest.trm.columns import Columns, assign_columns
from evgen.ingest.trm.footnotes import Footnotes
from evgen.ingest.trm.frames import MARGIN, caption, may_be_header
from evgen.ingest.trm.listing import Listing, Place
from evgen.ingest.trm.page import Box, Line, usual_size
from evgen.ingest.trm.pdf import Pdf
from evgen.ingest.trm.rows import RowReader
from evgen.ingest.trm.runs import Run, ends_its_page, may_hold_rows
from evgen.ingest.trm.titles import is_heading, running_head, titles_above


class Standing(IntEnum):
    """How surely a table lists the events that a PMU counts."""

    NONE = 0
    ELSEWHERE = 1  # it seems to, but stands in a chapter on something else
    PLAUSIBLE = 2
    SURE = 3


class NumberedTable:
    """A table that has a column of numbers and one that explains them."""

    def __init__(self, pdf: Pdf, run: Run, columns: Columns, cells: list[list[Cell]]) -> None:
        self._pdf, self._parts, self._columns = pdf, run.parts, columns
        self.caption, self.headings = run.caption, tuple(columns.headings)
        self.pages = range(run.parts[0].page.number, run.parts[-1].page.number + 1)
        self.boxes = [Place(part.page.number, part.box) for part in run.parts]
        self._cells = [
            Place(page, cell.box) for page, each in zip(self.pages, cells, strict=True) for cell in each
        ]
        parts = zip(run.parts, cells, strict=True)
        self._rows = [row for part, each in parts for row in to_rows(part, each, columns.number)]
        self._size = usual_size(line for part in run.parts for band in part.bands for line in band.lines)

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
        if not words.EVENT.search(f"{title} {headings} {section}"):
            return Standing.NONE
        if self._is_in_other_chapter:
            return Standing.ELSEWHERE if words.PMU.search(f"{title} {headings} {section}") else Standing.NONE
        if any(map(words.PMU.search, (title, self._chapter, *self._sections))):
            is_named = words.EVENT.search(f"{title} {headings}") or words.PMU.search(section)
            return Standing.SURE if is_named else Standing.PLAUSIBLE
        return self._standing_by_text(f"{title} {headings}")

    def _standing_by_text(self, own: str) -> Standing:
        """No title speaks of the PMU, so the text around must."""
        text = " ".join(self._pdf.text(page) for page in (max(self.pages[0] - 1, 1), *self.pages))
        if not words.EVENT_NUMBER.search(own):
            return Standing.PLAUSIBLE if words.PMU.search(text) and words.EVENT.search(own) else Standing.NONE
        if words.COUNTING.search(text):
            return Standing.PLAUSIBLE
        return Standing.ELSEWHERE if words.MNEMONIC.search(own) else Standing.NONE

    @cached_property
    def _chapter(self) -> str:
        return running_head(self._parts[0].page, self._parts[0].top)

    @property
    def _is_in_other_chapter(self) -> bool:
        return bool(words.OTHER_SUBJECT.search(self._chapter)) and not words.MONITORING.search(self._chapter)

    @property
    def _has_other_subject(self) -> bool:
        return words.is_about_something_else(self.caption.title or "".join(self._sections[:1]))

    def goes_with(self, alike: int, *, beside: bool) -> bool:
        """Whether it adds to the event tables, `alike` of which have its headings, PMU named or not."""
        if not (alike or beside) or self.is_decoy:
            return False
        is_like = alike and words.EVENT_NUMBER.search(self.headings[self._columns.number])
        is_near = beside or (is_like and not self._is_in_other_chapter)
        if alike > 1 and is_near:  # in a series of tables, one on each topic, `Debug events` is just another
            return True
        if self._has_other_subject or self._is_in_other_chapter:
            return False
        names_events = words.EVENT.search(" ".join((self.caption.title, *self.headings)))
        return self.standing == Standing.PLAUSIBLE or bool(is_near and names_events)

    @cached_property
    def is_decoy(self) -> bool:
        """Whether it describes a register, signals or the activity monitors, whatever stands beside it."""
        titles = (self.caption.title, *self.headings, *self._sections[:1], self._chapter)
        if any(map(words.OTHER_MONITOR.search, titles)) or words.NOT_A_LIST.search(self.caption.title):
            return True
        return self._is_bitmap() or self._lists_signals()

    def adjoins(self, other: "NumberedTable") -> bool:
        return self.pages[0] - 1 <= other.pages[-1] and other.pages[0] - 1 <= self.pages[-1]

    def _is_bitmap(self) -> bool:
        """Whether these are the fields of a register, such as one with a bit for each common event."""
        headings = self.headings
        if not words.BIT.fullmatch(headings[0]):
            return words.OTHER_NUMBER.search(headings[self._columns.number]) is not None
        pairs = [
            (row.text(0).strip("[]"), numbers.parse(row.text(self._columns.number))) for row in self._rows
        ]
        in_step = sum(
            bit in (str(spans[0][0] % 32), str(spans[0][0] % 32 + 32)) for bit, spans in pairs if spans
        )
        return 2 * in_step > len(pairs) or not words.EVENT_NUMBER.search(headings[self._columns.number])

    def _lists_signals(self) -> bool:
        wires = sum(bool(re.fullmatch(r"\w+\[[\d:]+\]", row.text(0))) for row in self._rows)
        return self.headings[0].lower().startswith(("name", "signal")) and 2 * wires > len(self._rows)

    def read(self) -> list[Listing]:
        after = self.pages[-1] + 1
        footnotes = Footnotes(self._parts)
        marks = {mark for row in self._rows for mark in row.marks}
        if after in self._pdf.numbers and not all(footnotes.find(mark, after) for mark in marks):
            footnotes = Footnotes(self._parts, self._pdf.page(after).lines)
        titles = [title for title in (self.caption.title, *self._sections) if title]
        listings = RowReader(self._pdf, self._columns, footnotes).read(self._rows, self.caption.label, titles)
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
            if label == self.caption.label and words.CONTINUED.search(title):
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
        cells = (cell for row in self._rows for column in row.columns for cell in column)
        return {
            round(cell.lines[0].x0): cell.columns[0]
            for cell in cells
            if cell.lines and len(cell.columns) == 1
        }

    def _starts_subject(self, line: Line) -> bool:
        own = " ".join(self.headings).split()
        is_header = len(line.phrases) > 2 and may_be_header([line]) and abs(line.size - self._size) < 0.7
        is_anothers = is_header and not set(line.text.split()).issubset(own)
        return bool(caption(line)) or is_heading(line, self._size + 1) or is_anothers


def numbered_tables(pdf: Pdf, runs: Iterable[Run]) -> Iterator[NumberedTable]:
    for run in runs:
        cells = [find_cells(part) for part in run.parts]
        if columns := assign_columns(run.parts[0].headings, [cell for each in cells for cell in each]):
            yield NumberedTable(pdf, run, columns, cells)
        elif not any(cells) and _promises_events(run):
            raise pdf.fault(f"cannot find the rows of {run.caption.label}", run.parts[0].page.number)


def _promises_events(run: Run) -> bool:
    title, headings = run.caption.title, " ".join(run.parts[0].headings)
    is_list = words.PMU.search(title) and not words.is_about_something_else(title)
    return bool(is_list and words.EVENT_NUMBER.search(headings))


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
