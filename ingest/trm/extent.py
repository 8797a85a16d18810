"""How far down its page a table goes."""

from collections.abc import Sequence
from typing import NamedTuple

from evgen.ingest.trm import numbers
from evgen.ingest.trm.frames import MARGIN, SLACK, Band, caption, is_tight, split, verticals_across
from evgen.ingest.trm.page import Box, Line, Page, Rule
from evgen.ingest.trm.prose import one_line
from evgen.ingest.trm.vocabulary import RESERVED, THE_REST

INSET = 2  # from a column's edge to its text, where only the text shows the edge


class Table(NamedTuple):
    """As much of a table as stands on one page."""

    page: Page
    edges: list[float]  # of the columns, from the table's left side to its right
    header: list[list[Line]]  # the heading of each column
    top: float
    bands: list[Band]  # below the header
    gridded: bool
    headless: bool = False  # it runs on from the page before, whose header it borrows

    @property
    def headings(self) -> list[str]:
        return [one_line(cell) for cell in self.header]

    @property
    def box(self) -> Box:
        return Box(self.edges[0], self.top, self.edges[-1], self.bands[-1].bottom if self.bands else self.top)


def with_rows(table: Table, bands: list[Band]) -> Table:
    """The table down to its last row. Whatever stands between two rows counts as a row too."""
    page, (left, *_, right) = table.page, table.edges
    closed = [band for band in bands if band.bottom < page.height and not _holds_footer(table, band)]
    count = 0
    for index, band in enumerate(closed):
        if table.gridded and verticals_across(page, Box(left - SLACK, band.top, right + SLACK, band.bottom)):
            count = index + 1 if index - count < 2 else count
        elif not table.gridded and _fits(table, band.lines):
            numbered = any(stands_for_number(one_line(cell)) for cell in split(band.lines, table.edges))
            count = index + 1 if numbered or (index == count and is_tight(band)) else count
    if count and not table.gridded and not is_tight(bands[count - 1]):
        last_band = bands[count - 1]  # closed by the footer's rule, perhaps, and not by one of its own
        count -= bool(unruled_row(table, last_band.lines, last_band.top))
    rows = bands[:count]
    if count < len(bands) and (last := unruled_row(table, bands[count].lines, bands[count].top)):
        rows.append(Band(bands[count].top, last[-1].bottom + 1, last))
    return table._replace(bands=rows)


def stands_for_number(text: str) -> bool:
    if numbers.is_numeric(text) or numbers.PREFIXED.match(text):
        return True
    return bool(text) and any(each.fullmatch(text) for each in (numbers.NOTHING, THE_REST, RESERVED))


def _holds_footer(table: Table, band: Band) -> bool:
    """Whether the band reaches across the rule above the page's footer."""
    left, *_, right = table.edges
    return not table.gridded and any(
        band.top + SLACK < rule.at < band.bottom - SLACK and _is_wider(rule, left, right)
        for rule in table.page.horizontals
    )


def _is_wider(rule: Rule, left: float, right: float) -> bool:
    return rule.start < left + SLACK and rule.end > right - SLACK


def crosses(line: Line, edge: float) -> bool:
    """Whether text runs across a column's edge, rather than starting anew just after it."""
    if any(abs(word.x0 - INSET - edge) < 0.3 for word in line.words):
        return False
    return any(each.x0 < edge - 1 and each.x1 > edge + 1 for each in line.phrases)


def _fits(table: Table, lines: Sequence[Line]) -> bool:
    """Whether the text keeps to the columns, or at least starts with a number in one of its own."""
    if not lines or lines[0].words[0].raised:
        return False
    if len(lines[0].phrases) > 1 and any(numbers.parse(each.text) for each in lines[0].phrases):
        return True
    return not any(crosses(line, edge) for line in lines for edge in table.edges[1:-1])


def unruled_row(table: Table, lines: Sequence[Line], rule: float) -> list[Line]:
    """The row beside a page break, which may lack its outer rule. `lines` lead away from the inner one."""
    page, (left, *_, right) = table.page, table.edges
    others = [each.at for each in page.horizontals if _is_wider(each, left, right)]
    row: list[Line] = []
    reached = rule
    for line in lines:
        low, high = sorted((reached, line.baseline))
        in_margin = not MARGIN < line.baseline / page.height < 1 - MARGIN
        if high - low > (1.9 if in_margin and row else 3) * line.size or not _fits(table, [line]):
            break
        if any(low + 1 < level < high - 1 for level in others) or caption(line):
            break
        row.append(line)
        reached = line.baseline
    cells = split(row, table.edges)
    numbered = any(stands_for_number(cell[0].text) for cell in cells if cell)
    if numbered and sum(map(bool, cells)) > 1:
        return row
    # The rest of a split row has no number. It stands first on its page, and leaves a column blank.
    first = (
        rule < page.height * 3 * MARGIN if row and row[0].baseline < rule else _follows_header(table, rule)
    )
    return row if first and not cells[0] else []


def _follows_header(table: Table, level: float) -> bool:
    header = [line for cell in table.header for line in cell]
    return not table.headless and level - max(line.bottom for line in header) < 2 * header[0].size
