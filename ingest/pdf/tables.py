"""Following a table from page to page."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.cells import find_cells
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.pdf.finder import Wanted, find_parts
from evgen.ingest.pdf.footnotes import Footnotes
from evgen.ingest.pdf.frames import caption
from evgen.ingest.pdf.page import usual_size
from evgen.ingest.pdf.paragraphs import text_of
from evgen.ingest.pdf.table_part import TablePart
from evgen.ingest.pdf.titles import Caption, caption_of, titles_above
from evgen.ingest.pdf.tolerances import MARGIN
from evgen.ingest.tables.grid import Cell, Grid, Place

_PREFIXED = re.compile(r"0X\w|b[01]{2}|['\u2019][hbd][0-9A-Fa-f]|\d[A-F]*[hH]\b")
_BARE = re.compile(r"^\d[0-9A-F]{0,4}\b(?![.-]\d)| \d{1,4}(?:\r| \w+_)", re.MULTILINE)


class Table(NamedTuple):
    """One table, in its parts on successive pages."""

    caption: Caption
    parts: list[TablePart]

    @property
    def pages(self) -> range:
        return range(self.parts[0].page.number, self.parts[-1].page.number + 1)

    @property
    def places(self) -> list[Place]:
        return [Place(part.page.number, part.box) for part in self.parts]

    @property
    def font_size(self) -> float:
        return usual_size(line for part in self.parts for band in part.bands for line in band.lines)

    def grid(self, pdf: Pdf) -> Grid:
        footnotes = Footnotes(pdf, self.parts)
        cells: list[Cell] = []
        for part in self.parts:
            cells += find_cells(part, max((cell.rows.stop for cell in cells), default=0), footnotes)
        first = self.parts[0]
        marks = ((text_of(cell), mark) for cell in first.header for line in cell for mark in line.marks)
        notes = [
            f"{heading}: {note}"
            for heading, mark in marks
            if (note := footnotes.find(mark, first.page.number))
        ]
        return Grid(first.headings, cells, notes)


def find_tables(
    pdf: Pdf, starts: Iterable[int], within: range, wanted_on: Callable[[str, bool], Wanted | None]
) -> list[Table]:
    """The wanted tables that start on these pages, each followed to its end.

    `wanted_on` takes a page's plain text, and whether a table may run on to that page.
    """
    tables: list[Table] = []
    pending = sorted(starts, reverse=True)
    while pending:
        number = pending.pop()
        last = tables[-1].parts[-1] if tables and tables[-1].pages[-1] == number - 1 else None
        before = last if last and ends_its_page(last) else None
        if not (wanted := wanted_on(pdf.text(number), _may_run_on(before, pdf.text(number)))):
            continue
        parts = find_parts(pdf.page(number), before, wanted, tables[-1].caption.label if before else None)
        for part in parts:
            title = caption_of(part)
            may_continue = part is parts[0] and (before or (last and title.continued))
            if not (may_continue and _continues(tables[-1], part, title)):
                tables.append(Table(title, []))
            elif title.is_below and not tables[-1].caption.label:
                tables[-1] = tables[-1]._replace(caption=title)
            tables[-1].parts.append(part)
        if parts and ends_its_page(parts[-1]) and number + 1 in within and number + 1 not in pending[-1:]:
            pending.append(number + 1)
    return tables


def _may_run_on(before: TablePart | None, text: str) -> bool:
    """After a full page, the next may hold just the end of a split row."""
    return before is not None and (
        before.box.bottom > (1 - 2 * MARGIN) * before.page.height or may_hold_rows(text)
    )


def ends_its_page(table: TablePart) -> bool:
    """Whether no heading, and no caption of another table, follows on the page."""
    page, size = table.page, _header_size(table)
    below = page.between(table.box.bottom, (1 - MARGIN) * page.height)
    return all(line.size <= size + tolerances.TITLE_LARGER for line in below) and not any(
        map(caption, below[1:])
    )


def _header_size(table: TablePart) -> float:
    return usual_size(line for cell in table.header for line in cell)


def _continues(table: Table, part: TablePart, title: Caption) -> bool:
    last, page = table.parts[-1], part.page
    if part.headless:
        return True
    if len(part.header) != len(last.header):
        return False
    if title.label and (table.caption.label or not title.is_below):
        return title.label == table.caption.label and (title.continued or _are_alike(part, last))
    opens_page = all(line.top < MARGIN * page.height for line in page.between(0, part.top))
    return (
        opens_page
        and _are_alike(part, last)
        and not titles_above(page, part.top, _header_size(part) + tolerances.TEXT_LARGER)
    )


def _are_alike(one: TablePart, other: TablePart) -> bool:
    first, second = ("".join(each.headings).replace(" ", "").lower() for each in (one, other))
    return first == second


def may_hold_rows(text: str) -> bool:
    """A cheap test on a page's plain text: a number in hex or binary, or two lines with a bare one."""
    return "0x" in text or bool(_PREFIXED.search(text)) or len(_BARE.findall(text)) > 1
