"""How far down its page a table goes."""

from collections.abc import Sequence
from typing import NamedTuple

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.frames import Band, caption, is_tight, split, verticals_across
from evgen.ingest.pdf.page import Line, Page, usual_size
from evgen.ingest.pdf.paragraphs import text_of
from evgen.ingest.pdf.tolerances import INSET, MARGIN, SLACK
from evgen.ingest.pdf.vocabulary import furniture
from evgen.ingest.tables import numbers
from evgen.ingest.tables.grid import Box


class TablePart(NamedTuple):
    """As much of a table as stands on one page."""

    page: Page
    edges: list[float]  # of the columns, from the table's left side to its right
    header: list[list[Line]]  # the heading of each column
    top: float
    bands: list[Band]  # below the header
    gridded: bool
    headless: bool = False  # it runs on from the page before, whose header it borrows
    banners: tuple[Band, ...] = ()  # titles inside the grid, above the header

    @property
    def headings(self) -> list[str]:
        return [text_of(cell) for cell in self.header]

    @property
    def box(self) -> Box:
        bottoms = [band.bottom for band in self.bands] or [
            line.bottom + SLACK for cell in self.header for line in cell
        ]
        return Box(self.edges[0], self.top, self.edges[-1], max(bottoms))


def with_rows(table: TablePart, bands: list[Band]) -> TablePart:
    """The table down to its last row. Whatever stands between two rows counts as a row too."""
    count = 0
    for index, band in enumerate(bands):
        if count and not table.gridded and _holds_footnotes(band, bands[count - 1]):
            break
        if _is_row(table, band, follows_row=index == count):
            count = index + 1
        elif table.gridded and index > count:
            break
    rows = bands[:count]
    # The last row may lack its rule, so that its band runs on to the footer's rule or the page's end.
    if rows and _is_open(table, rows[-1]) and (lines := unruled_row(table, rows[-1].lines, rows[-1].top)):
        rows[-1] = Band(rows[-1].top, lines[-1].bottom + 1, lines)
    return table._replace(bands=rows)


def _holds_footnotes(band: Band, row: Band) -> bool:
    """Whether the band opens with a label in small type. A number in a note does not make it a row."""
    opening = band.lines[:2]
    is_small = (
        opening and max(line.size for line in opening) < usual_size(row.lines) - tolerances.NOTE_SMALLER
    )
    return bool(is_small and furniture.footnote_label.fullmatch(opening[0].words[0].text))


def _is_row(table: TablePart, band: Band, *, follows_row: bool) -> bool:
    is_closed = band.bottom < table.page.height
    if is_closed and table.gridded:
        return _is_held(table, band)
    if is_closed and (
        _is_numbered(table, band.lines) or (follows_row and is_tight(band) and _fits(table, band.lines))
    ):
        return True
    return (follows_row or not is_closed) and bool(unruled_row(table, band.lines, band.top))


def _is_held(table: TablePart, band: Band) -> bool:
    left, *_, right = table.edges
    return bool(verticals_across(table.page, Box(left - SLACK, band.top, right + SLACK, band.bottom)))


def _is_open(table: TablePart, band: Band) -> bool:
    if band.bottom == table.page.height:
        return True
    has_notes = any(_starts_footnote(line, band.lines[0]) for line in band.lines)
    return not table.gridded and (has_notes or not is_tight(band))


def _is_numbered(table: TablePart, lines: Sequence[Line]) -> bool:
    """Whether the lines read as a row: a cell starts with a number, and there is text beside it."""
    if lines and _opens_with_number(lines[0]):
        return True
    cells = [cell for cell in split(lines, table.edges) if cell]
    numbered = any(numbers.stands_for_number(cell[0].text) for cell in cells)
    return numbered and len(cells) > 1 and _fits(table, lines[:1])


def _opens_with_number(line: Line) -> bool:
    return (
        len(line.phrases) > 1
        and not line.words[0].raised
        and any(numbers.parse(each.text) for each in line.phrases)
    )


def _starts_footnote(line: Line, row: Line) -> bool:
    first = line.words[0]
    return (
        line.size < row.size - tolerances.NOTE_SMALLER
        and (first.raised or bool(furniture.footnote_label.fullmatch(first.text)))
        and len(line.words) > 1
    )


def crosses(line: Line, edge: float) -> bool:
    """Whether text runs across a column's edge, rather than starting anew just after it."""
    if not any(each.x0 < edge - 1 and each.x1 > edge + 1 for each in line.phrases):
        return False
    return not any(abs(word.x0 - INSET - edge) < tolerances.HAIR for word in line.words)


def _fits(table: TablePart, lines: Sequence[Line]) -> bool:
    """Whether the text keeps to the columns, or at least starts with a number in one of its own."""
    if not lines or lines[0].words[0].raised:
        return False
    return _opens_with_number(lines[0]) or not any(
        crosses(line, edge) for line in lines for edge in table.edges[1:-1]
    )


def unruled_row(table: TablePart, lines: Sequence[Line], rule: float) -> list[Line]:
    """The row beside a page break, which may lack its outer rule. `lines` lead away from the inner one."""
    page, (left, *_, right) = table.page, table.edges
    others = [each.at for each in page.horizontals if each.start < left + SLACK and each.end > right - SLACK]
    size = usual_size(line for cell in table.header for line in cell)
    row: list[Line] = []
    reached = rule
    for line in lines:
        low, high = sorted((reached, line.baseline))
        in_margin = not MARGIN < line.baseline / page.height < 1 - MARGIN
        if high - low > (
            tolerances.PARAGRAPH_STEP if in_margin and row else tolerances.ROW_STEP
        ) * line.size or any(low + 1 < y < high - 1 for y in others):
            break
        if (
            not _fits(table, [line])
            or caption(line)
            or line.size > size + tolerances.LARGEST_IN_ROW
            or line.x0 < left - SLACK
        ):
            break
        if row and _starts_footnote(line, row[0]):
            break
        row.append(line)
        reached = line.baseline
    if not row or _is_numbered(table, sorted(row, key=lambda line: line.baseline)):
        return row
    # The rest of a split row has no number, and stands first on its page.
    return row if row[0].baseline < rule or _follows_header(table, rule) else []


def _follows_header(table: TablePart, level: float) -> bool:
    header = [line for cell in table.header for line in cell]
    return (
        not table.headless
        and level - max(line.bottom for line in header) < tolerances.ROW_FOOT * header[0].size
    )
