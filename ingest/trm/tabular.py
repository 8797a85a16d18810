"""Event lists that are tables: following each over its pages, and telling it from its look-alikes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from evgen.ingest.trm import numbers
from evgen.ingest.trm import vocabulary as words
from evgen.ingest.trm.cells import Row, find_cells, to_rows
from evgen.ingest.trm.columns import Columns, assign_columns, may_head_events
from evgen.ingest.trm.footnotes import Footnotes
from evgen.ingest.trm.listing import Listing, Place
from evgen.ingest.trm.page import usual_size
from evgen.ingest.trm.pdf import Pdf
from evgen.ingest.trm.rows import RowReader
from evgen.ingest.trm.tables import MARGIN, Table, caption, find_tables
from evgen.ingest.trm.titles import Caption, caption_of, running_head, titles_above

_SOME_NUMBER = re.compile(
    r"0[xX][0-9A-Fa-f]|b[01]{2}|['\u2019][hbd]\w|\dh\b|^\W?\d{1,4} | \d{1,4}\r", re.MULTILINE
)


@dataclass
class Run:
    """One table, in its parts on successive pages."""

    caption: Caption
    parts: list[Table] = field(default_factory=list)


def find_runs(pdf: Pdf, starts: Iterable[int], within: range, *, any_headings: bool) -> list[Run]:
    """The tables that may list events on these pages, each followed to its end."""
    runs: list[Run] = []
    pending = sorted(starts, reverse=True)
    while pending:
        number = pending.pop()
        last = runs[-1].parts[-1] if runs else None
        before = last if last and last.page.number == number - 1 else None
        text = pdf.text(number)
        if not _may_continue(before, text) and not (
            (any_headings or words.EVENT.search(text)) and _SOME_NUMBER.search(text)
        ):
            continue
        tables = find_tables(pdf.page(number), before, bool if any_headings else may_head_events)
        for table in tables:
            title = Caption() if table.headless else caption_of(pdf, table)
            if not (before and table is tables[0] and _continues(runs[-1], table, title)):
                runs.append(Run(title))
            runs[-1].parts.append(table)
        if tables and number + 1 in within and number + 1 not in pending[-1:]:
            pending.append(number + 1)
    return runs


def _may_continue(before: Table | None, text: str) -> bool:
    """Whether the page before ends with its table. Smaller type below it is footnotes."""
    if before is None or not text:
        return False
    page, size = before.page, usual_size(line for cell in before.header for line in cell)
    return all(line.size < size + 2 for line in page.between(before.box.bottom, (1 - MARGIN) * page.height))


def _continues(run: Run, table: Table, title: Caption) -> bool:
    if table.headless:
        return True
    if _squeezed(table.headings) != _squeezed(run.parts[-1].headings):
        return False
    if title.label:
        return title.label == run.caption.label
    return not titles_above(table.page, table.top, table.header[-1][0].size + 1 if table.header[-1] else 99)


def _squeezed(headings: list[str]) -> list[str]:
    return [heading.replace(" ", "").lower() for heading in headings]


class EventTable:
    """A table that has a column of numbers and one that explains them."""

    def __init__(self, pdf: Pdf, run: Run, columns: Columns, rows: list[Row], cells: list[Place]) -> None:
        self._pdf, self._run, self._columns, self._rows, self._cells = pdf, run, columns, rows, cells
        self.caption, first = run.caption, run.parts[0]
        self.pages = range(first.page.number, run.parts[-1].page.number + 1)
        self._size = usual_size(line for part in run.parts for band in part.bands for line in band.lines)
        self.sections = self._sections()

    def _sections(self) -> list[str]:
        """The headings above the table; if its page has none, those that end the page before."""
        first = self._run.parts[0]
        size = max(self._size, usual_size(first.page.between(0, first.top)) - 1.5, self._size + 0.7)
        found = titles_above(first.page, first.top, size)
        if not found and not self.caption.title and first.page.number > 1:
            before = self._pdf.page(first.page.number - 1)
            return titles_above(before, before.height, size)
        return found

    def doubt(self) -> str | None:
        """Why this seems not to be a list of the events that the PMU counts."""
        first, headings = self._run.parts[0], self._columns.headings
        own = " ".join([self.caption.title, *headings])
        around = [*self.sections[:1], running_head(first.page, first.top)]
        if not words.EVENT.search(own) and not (self.sections and words.EVENT.search(self.sections[0])):
            return "nothing calls its rows events"
        if any(map(words.OTHER_MONITOR.search, [own, *around])) or self._is_bitmap():
            return "it describes a register or the activity monitors"
        title = self.caption.title or "".join(self.sections[:1])
        if words.is_about_something_else(title) or self._lists_signals():
            return "it lists signals, or events of another kind"
        if not any(
            words.COUNTING.search(self._pdf.text(each)) for each in (max(self.pages[0] - 1, 1), *self.pages)
        ):
            return "nothing near it speaks of counting"
        bare = self._columns.radix is not None
        if (bare or not words.EVENT.search(own)) and not self._is_under_pmu(own):
            return "nothing ties it to a PMU"
        return None

    def _is_under_pmu(self, own: str) -> bool:
        first = self._run.parts[0]
        titles = [own, *self.sections, running_head(first.page, first.top)]
        return any(map(words.PMU.search, titles)) or bool(words.EVENT_NUMBER.search(own))

    def _is_bitmap(self) -> bool:
        """Whether these are the fields of a register, such as one with a bit for each common event."""
        if not words.BIT.fullmatch(self._columns.headings[0]):
            return False
        pairs = [
            (row.text(0).strip("[]"), numbers.parse(row.text(self._columns.number))) for row in self._rows
        ]
        in_step = sum(bit == str(spans[0][0] % 32) for bit, spans in pairs if spans)
        return 2 * in_step > len(pairs) or not words.EVENT_NUMBER.search(" ".join(self._columns.headings))

    def _lists_signals(self) -> bool:
        heading = self._columns.headings[0].lower()
        wires = sum(bool(re.fullmatch(r"\w+\[[\d:]+\]", row.text(0))) for row in self._rows)
        return heading.startswith(("name", "signal")) and 2 * wires > len(self._rows)

    def read(self) -> list[Listing]:
        parts, after = self._run.parts, self.pages[-1] + 1
        footnotes = Footnotes(parts)
        marks = {
            mark
            for row in self._rows
            for column in range(len(row.columns))
            for line in row.lines(column)
            for mark in line.marks
        }
        if after in self._pdf.numbers and not all(footnotes.find(mark, after) for mark in marks):
            footnotes = Footnotes(parts, self._pdf.page(after).lines)
        titles = [title for title in (self.caption.title, *self.sections) if title]
        listings = RowReader(self._pdf, self._columns, footnotes).read(self._rows, self.caption.label, titles)
        listings[0].cells = self._cells
        return listings

    def stray_row(self) -> tuple[int, str] | None:
        """The page and text of a line that reads as the table's next row, but stands outside it."""
        column = self._columns.number
        for part in self._run.parts:
            left, right = part.edges[column : column + 2]
            for line in part.page.between(part.box.bottom, part.box.bottom + 4 * self._size)[:2]:
                if caption(line) or line.words[0].raised:
                    break
                if len(line.phrases) > 1 and any(
                    left < each.x0 < right and numbers.parse(each.text) for each in line.phrases
                ):
                    return part.page.number, line.text
        return None

    def boxes(self) -> list[Place]:
        return [Place(part.page.number, part.box) for part in self._run.parts]


def event_tables(pdf: Pdf, runs: Iterable[Run]) -> Iterator[EventTable]:
    for run in runs:
        parts = [(part, find_cells(part)) for part in run.parts]
        columns = assign_columns(run.parts[0].headings, [cell for _, cells in parts for cell in cells])
        if columns:
            rows = [row for part, cells in parts for row in to_rows(part, cells, columns.number)]
            boxes = [Place(part.page.number, cell.box) for part, cells in parts for cell in cells]
            yield EventTable(pdf, run, columns, rows, boxes)
