"""A sheet's cells as text, and how a CSV or TSV file gives them."""

import csv
import io
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from evgen.model import Origin
from evgen.system.errors import InputError

MAX_BYTES = 16 << 20  # of a file
MAX_ROWS, MAX_COLUMNS = 100_000, 256
SEPARATORS = ",;\t|"


class Sheet(NamedTuple):
    name: str | None  # None in a text file
    rows: Mapping[int, list[str]]  # by their number or line, without the empty ones
    mangled: Mapping[tuple[int, int], str] = {}  # by row and column: what the cell holds in place of its text

    def cell_name(self, row: int, column: int) -> str:
        letters = "" if column < 26 else chr(ord("A") + column // 26 - 1)
        return f"{self.name + '!' if self.name else ''}{letters}{chr(ord('A') + column % 26)}{row}"

    def origin(self, path: Path, row: int) -> Origin:
        return Origin(f"{path.name} ({self.name})" if self.name else path.name, line=row)

    def fault(self, path: Path, problem: str, row: int, column: int) -> InputError:
        return InputError(path, f"cell {self.cell_name(row, column)}: {problem}", row)


def split_text(text: str, separator: str, *, verbatim: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line on which it starts. Raises csv.Error."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            if texts := tidy(cells):
                yield (
                    line,
                    [each.replace("\r\n", "\n") for each in cells[: len(texts)]] if verbatim else texts,
                )
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(str(error), line) from None


def text_sheet(path: Path, text: str, separator: str, *, verbatim: bool = False) -> Sheet:
    try:
        return Sheet(None, dict(within_limits(path, split_text(text, separator, verbatim=verbatim))))
    except csv.Error as error:
        raise InputError(
            path, f"not valid CSV: {error.args[0]}; check the row's quotes", error.args[1]
        ) from None


def tidy(cells: list[str]) -> list[str]:
    """Blanks are evened out within each line of a cell, and empty cells at the end are dropped."""
    texts = ["\n".join(" ".join(line.split()) for line in cell.splitlines()).strip() for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def within_limits(path: Path, rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    for count, (row, cells) in enumerate(rows):
        if count == MAX_ROWS or len(cells) > MAX_COLUMNS:
            raise InputError(path, f"more than the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS} columns", row)
        yield row, cells
