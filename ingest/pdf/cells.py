"""Cutting a table into cells."""

import re
from bisect import bisect_left, bisect_right
from itertools import pairwise
from operator import attrgetter

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.footnotes import Footnotes
from evgen.ingest.pdf.frames import Band, split, verticals_across
from evgen.ingest.pdf.page import Line, Rule, to_lines, usual_size
from evgen.ingest.pdf.paragraphs import paragraphs
from evgen.ingest.pdf.rules import cells_in
from evgen.ingest.pdf.table_part import TablePart, crosses
from evgen.ingest.pdf.tolerances import SLACK
from evgen.ingest.tables import numbers
from evgen.ingest.tables.grid import Box, Cell, Place

_SIGN = re.compile(rf"(?<=[\w.])[{numbers.MARK_SIGNS}]{{1,3}}$")
_height = attrgetter("y")


def find_cells(table: TablePart, first_row: int, footnotes: Footnotes) -> list[Cell]:
    """The banners, and the cells below the header, from the top down."""
    if not table.bands:
        return []
    cells = [_banner(table, band, row) for row, band in enumerate(table.banners, first_row)]
    edges, boxes = sorted(table.edges), []
    bottoms = [*(band.top for band in table.bands[1:]), table.box.bottom]
    for band, bottom in zip(table.bands, bottoms, strict=True):
        parting = [edges[0], *(edge for edge in edges[1:-1] if _parts(table, band, edge)), edges[-1]]
        boxes += cells_in(band.top, bottom, parting, _inner_rules(table, band))
    words = sorted((word for band in table.bands for line in band.lines for word in line.words), key=_height)
    size = usual_size(line for band in table.bands for line in band.lines)
    boxes.sort(key=lambda each: (each.top, each.x0))
    row_at = _row_numbers(
        {level for each in boxes for level in (each.top, each.bottom)}, first_row + len(cells)
    )
    for cell in boxes:
        level = words[
            bisect_right(words, cell.top, key=_height) : bisect_right(words, cell.bottom, key=_height)
        ]
        # A long name may overflow its cell, so it is the start of a word that counts.
        inside = (word._replace(raised=False) if word.raised else word for word in level)
        lines = to_lines(word for word in inside if cell.x0 <= min(word.x, word.x0 + SLACK) < cell.x1)
        columns = range(bisect_left(edges, cell.x0), bisect_left(edges, cell.x1))
        lines = [_as_marks(each) if _is_lone_mark(each, size) else each for each in lines]
        marks = (mark for line in lines for mark in (*line.marks, *_SIGN.findall(line.text)))
        notes = [note for mark in marks if (note := footnotes.find(mark, table.page.number))]
        rows, place = range(row_at[cell.top], row_at[cell.bottom]), Place(table.page.number, cell)
        texts = [line.text for line in lines if line.text]
        if columns:  # two headings that overlap leave no room between their edges
            cells.append(Cell(rows, columns, place, texts, paragraphs(lines, cell.x1), notes))
    return cells


def _banner(table: TablePart, band: Band, row: int) -> Cell:
    place = Place(table.page.number, table.box._replace(top=band.top, bottom=band.bottom))
    texts = [line.text for line in band.lines]
    return Cell(range(row, row + 1), range(len(table.header)), place, texts, texts)


def _row_numbers(levels: set[float], first: int) -> dict[float, int]:
    """The row that starts at each level. Levels that nearly meet are one."""
    numbered, row, start = {}, first, min(levels, default=0)
    for level in sorted(levels):
        if level - start > SLACK:
            row, start = row + 1, level
        numbered[level] = row
    return numbered


def _is_lone_mark(line: Line, size: float) -> bool:
    """A footnote mark that has wrapped to a line of its own."""
    return (
        line.size < tolerances.LONE_MARK * size
        and len(line.text) < 3
        and line.text.isalpha()
        and line.text.islower()
    )


def _as_marks(line: Line) -> Line:
    return Line((word._replace(raised=True) for word in line.words), line.baseline, line.size)


def _parts(table: TablePart, band: Band, edge: float) -> bool:
    """Whether the edge parts two cells in this band; if not, one cell spans it."""
    if table.gridded:
        return bool(verticals_across(table.page, Box(edge - SLACK, band.top, edge + SLACK, band.bottom)))
    first = band.lines[0] if band.lines else None
    return first is None or not crosses(first, edge) or bool(numbers.parse(first.words[0].text))


def _inner_rules(table: TablePart, band: Band) -> list[Rule]:
    """Rules that part the band in some columns only, or else those that a table with few rules implies."""
    if len(band.lines) < 2:
        return []
    columns = list(zip(pairwise(table.edges), split(band.lines, table.edges), strict=True))
    drawn = [rule for rule in table.page.horizontals if band.top + SLACK < rule.at < band.bottom - SLACK]
    reach = SLACK if table.gridded else tolerances.WIDEST_PADDING
    rules = []
    for (x0, x1), lines in columns:
        across = [
            rule
            for rule in drawn
            if lines and rule.start < max(x0 + reach, lines[0].x0) and rule.end > x1 - reach
        ]
        rules += [Rule(rule.at, x0, x1) for rule in across]
        starts = [line for line in lines if numbers.parse(line.text)]
        if len(starts) > 1 and not across and _are_rows(starts, band):
            tops = (line.top - 1 for line in starts if line.top > band.lines[0].bottom - 1)
            return [Rule(top, table.edges[0], table.edges[-1]) for top in tops]
    return rules


def _are_rows(starts: list[Line], band: Band) -> bool:
    """Whether each number starts a row of its own: the text beside it starts afresh, and on its line."""
    if starts[0].baseline - band.lines[0].baseline > SLACK and len(band.lines[0].phrases) == len(starts):
        return False
    for start in starts:
        level = [line for line in band.lines if abs(line.baseline - start.baseline) < SLACK]
        beside = [word for line in level for word in line.words if not start.x0 <= word.x <= start.x1]
        if not beside or (beside[0].text.islower() and beside[0].text.isalpha()):
            return False
    return True
