"""Finding a sheet's header, and making a grid of what stands below it."""

import csv
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from evgen.ingest.spreadsheet.sheets import SEPARATORS, Sheet, split_text
from evgen.ingest.tables import numbers
from evgen.ingest.tables.columns import spaced
from evgen.ingest.tables.grid import Box, Cell, Grid, Place
from evgen.ingest.tables.vocabulary import words

TITLE_ROWS = 50  # that may stand above the header
_LONGEST_HEADING = 4  # words


class Header(NamedTuple):
    known: int  # headings that evgen understands
    width: int
    row: int


def find_header(rows: Iterable[tuple[int, list[str]]]) -> Header | None:
    """The row with the most known headings, one of them a number's; failing that, the first of the widest."""
    found = [
        Header(_known(cells), len(list(filter(None, cells))), row) for row, cells in islice(rows, TITLE_ROWS)
    ]
    best = max(found, key=lambda each: (each.known, each.width, -each.row), default=None)
    return best if best and best.width > 1 else None


def _known(cells: list[str]) -> int:
    headings = [spaced(each) for each in cells if len(each.split()) <= _LONGEST_HEADING]
    if any(map(numbers.is_numeric, cells)):
        return 0
    numbered = {each for each in headings if words.number.search(each) or words.event_number.search(each)}
    named = {each for each in headings if words.prose.search(each) or words.mnemonic.search(each)}
    return len(numbered | named) if numbered and len(numbered | named) > 1 else 0


def separator_of(text: str) -> str:
    """The one that gives the best header."""

    def merit(separator: str) -> tuple[int, int]:
        rows = []
        with suppress(csv.Error):  # with the wrong separator, quotes stand in the wrong places
            for row in islice(split_text(text, separator), TITLE_ROWS):
                rows.append(row)
        header = find_header(rows)
        return header[:2] if header else (0, 0)

    return max(SEPARATORS, key=merit)


def to_grid(path: Path, sheet: Sheet, header: int) -> Grid:
    """A place's box holds the cell's column and row. A first row of data, not of headings, gets letters."""
    for row, texts in sheet.rows.items():
        for column, text in enumerate(texts if row < header else ()):
            if text.lower().startswith("0x") and numbers.parse(text) and column == 0 < len(texts) - 1:
                raise sheet.fault(
                    path, f"this looks like an event, but the header is in row {header}", row, column
                )
    has_headings = not any(map(numbers.is_numeric, sheet.rows[header]))
    body = {row: texts for row, texts in sheet.rows.items() if row >= header + has_headings}
    headings = (
        sheet.rows[header]
        if has_headings
        else [f"column {i + 1}" for i in range(max(map(len, body.values())))]
    )
    headings = [" ".join(spaced(each).lower().split()) for each in headings]
    first = next(column for column, each in enumerate(sheet.rows[header]) if each)
    cells = []
    for row, texts in body.items():
        if len(texts) > len(headings):
            problem = (
                f"{texts[-1][:40]!r} stands beyond the last heading; quote a text that holds the separator"
            )
            raise sheet.fault(path, problem, row, len(texts) - 1)
        if [each.lower() for each in texts] == [each.lower() for each in sheet.rows[header]] and has_headings:
            continue
        if len(texts) == first + 1 and not any(texts[:first]) and _is_title(texts[first]):
            cells.append(_cell(row, range(len(headings)), texts[first]))
        else:
            padded = texts + [""] * (len(headings) - len(texts))
            cells += (_cell(row, range(column, column + 1), text) for column, text in enumerate(padded))
    return Grid(headings, cells)


def _is_title(text: str) -> bool:
    return not numbers.is_numeric(text) and (not words.identifier.fullmatch(text) or text.istitle())


def _cell(row: int, columns: range, text: str) -> Cell:
    lines = [line for line in text.split("\n") if line]
    return Cell(
        range(row, row + 1), columns, Place(1, Box(columns[0], row, columns.stop, row + 1)), lines, lines
    )
