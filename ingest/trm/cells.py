"""Cutting a table into cells, and the cells into rows."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from evgen.ingest.trm import numbers, plumber
from evgen.ingest.trm.extent import Table, crosses
from evgen.ingest.trm.frames import SLACK, Band, split, verticals_across
from evgen.ingest.trm.page import Box, Line, Rule, to_lines, usual_size
from evgen.ingest.trm.prose import one_line

_SIGN = re.compile(rf"(?<=[\w.])[{numbers.MARK_SIGNS}]{{1,3}}$")
_height = attrgetter("y")
_WIDEST_PADDING = 12
_LONE_MARK = 0.82  # of the table's font size


class Cell(NamedTuple):
    box: Box
    columns: range
    lines: list[Line]
    text: str


class Row(NamedTuple):
    page: int
    box: Box
    columns: list[list[Cell]]  # a cell that spans columns stands in the first of them

    def lines(self, column: int) -> list[Line]:
        return [line for cell in self.columns[column] for line in cell.lines]

    def text(self, column: int) -> str:
        cells = self.columns[column]
        return cells[0].text if len(cells) == 1 else one_line(self.lines(column))

    @property
    def marks(self) -> list[str]:
        """The footnote marks: raised ones, and signs such as `*` that follow a word."""
        lines = [line for cells in self.columns for cell in cells for line in cell.lines]
        return [mark for line in lines for mark in (*line.marks, *_SIGN.findall(line.text))]

    @property
    def texts(self) -> list[str]:
        return [self.text(column) for column in range(len(self.columns))]


def find_cells(table: Table) -> list[Cell]:
    """The cells below the header, from the top down."""
    if not table.bands:
        return []
    edges, box = table.edges, table.box._replace(top=table.bands[0].top)
    levels = [*(band.top for band in table.bands), box.bottom]
    horizontals = [Rule(level, box.x0, box.x1) for level in levels]
    verticals = [Rule(edge, box.top, box.bottom) for edge in (box.x0, box.x1)]
    for band, bottom in zip(table.bands, levels[1:], strict=True):
        horizontals += _inner_rules(table, band)
        verticals += [Rule(edge, band.top, bottom) for edge in edges[1:-1] if _parts(table, band, edge)]
    words = sorted((word for band in table.bands for line in band.lines for word in line.words), key=_height)
    size = usual_size(line for band in table.bands for line in band.lines)
    cells = []
    for cell in sorted(plumber.cells(horizontals, verticals), key=lambda each: (each.top, each.x0)):
        level = words[
            bisect_right(words, cell.top, key=_height) : bisect_right(words, cell.bottom, key=_height)
        ]
        # A long name may overflow its cell, so it is the start of a word that counts.
        inside = (word._replace(raised=False) if word.raised else word for word in level)
        lines = to_lines(word for word in inside if cell.x0 <= min(word.x, word.x0 + SLACK) < cell.x1)
        columns = range(bisect_left(edges, cell.x0), bisect_left(edges, cell.x1))
        lines = [_as_marks(each) if _is_lone_mark(each, size) else each for each in lines]
        cells.append(Cell(cell, columns, lines, one_line(lines)))
    return cells


def _is_lone_mark(line: Line, size: float) -> bool:
    """A footnote mark that has wrapped to a line of its own."""
    return (
        line.size < _LONE_MARK * size and len(line.text) < 3 and line.text.isalpha() and line.text.islower()
    )


def _as_marks(line: Line) -> Line:
    return Line((word._replace(raised=True) for word in line.words), line.baseline, line.size)


def _parts(table: Table, band: Band, edge: float) -> bool:
    """Whether the edge parts two cells in this band; if not, one cell spans it."""
    if table.gridded:
        return bool(verticals_across(table.page, Box(edge - SLACK, band.top, edge + SLACK, band.bottom)))
    first = band.lines[0] if band.lines else None
    return first is None or not crosses(first, edge) or bool(numbers.parse(first.words[0].text))


def _inner_rules(table: Table, band: Band) -> list[Rule]:
    """Rules that part the band in some columns only, or else those that a table with few rules implies."""
    if len(band.lines) < 2:
        return []
    columns = list(zip(pairwise(table.edges), split(band.lines, table.edges), strict=True))
    drawn = [rule for rule in table.page.horizontals if band.top + SLACK < rule.at < band.bottom - SLACK]
    reach = SLACK if table.gridded else _WIDEST_PADDING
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


def to_rows(table: Table, cells: list[Cell], key: int) -> Iterator[Row]:
    """A row for each cell of the key column, with every cell that stands beside it."""
    for anchor in (cell for cell in cells if key in cell.columns):
        top, bottom = anchor.box.top, anchor.box.bottom
        columns: list[list[Cell]] = [[] for _ in table.header]
        for cell in cells:
            if min(bottom, cell.box.bottom) - max(top, cell.box.top) > SLACK:
                columns[cell.columns[0]].append(cell)
        yield Row(table.page.number, Box(table.edges[0], top, table.edges[-1], bottom), columns)
