"""The cells of a CSV, TSV or XLSX file, as text."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from evgen.model import Origin
from evgen.system.errors import InputError

MAX_BYTES = 16 << 20  # of a file
MAX_UNPACKED_BYTES = 64 << 20  # of a workbook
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
            if texts := _tidy(cells):
                yield (
                    line,
                    [each.replace("\r\n", "\n") for each in cells[: len(texts)]] if verbatim else texts,
                )
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(str(error), line) from None


def text_sheet(path: Path, text: str, separator: str, *, verbatim: bool = False) -> Sheet:
    try:
        return Sheet(None, dict(_within_limits(path, split_text(text, separator, verbatim=verbatim))))
    except csv.Error as error:
        raise InputError(
            path, f"not valid CSV: {error.args[0]}; check the row's quotes", error.args[1]
        ) from None


def workbook_sheets(path: Path, content: bytes) -> list[Sheet]:
    import warnings
    import zipfile

    import openpyxl

    try:
        if (
            sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > MAX_UNPACKED_BYTES
        ):
            raise InputError(path, f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
        with warnings.catch_warnings(action="ignore"):  # of features that openpyxl would lose on saving
            books = [
                openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=each)
                for each in (True, False)
            ]
            return [_sheet(path, *pair) for pair in zip(*(book.worksheets for book in books), strict=True)]
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise InputError(path, f"not a sound XLSX workbook ({error}); save it again as XLSX or CSV") from None


def _sheet(path: Path, values: Any, formulas: Any) -> Sheet:
    mangled: dict[tuple[int, int], str] = {}

    def rows() -> Iterator[tuple[int, list[str]]]:
        values.reset_dimensions()  # some writers state too few rows
        formulas.reset_dimensions()
        for row, (cells, sources) in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1):
            texts = []
            for column, (cell, source) in enumerate(zip(cells[: MAX_COLUMNS + 1], sources, strict=False)):
                if cell.value is None and source.data_type == "f" and cell.data_type == "n":
                    problem = "a formula that has no value yet; open the workbook and save it"
                    raise Sheet(values.title, {}).fault(path, problem, row, column)
                texts.append(_shown(cell))
                if texts[-1] and (problem := _mangling(cell)):
                    mangled[row, column] = problem
            if texts := _tidy(texts):
                yield row, texts

    return Sheet(values.title, dict(_within_limits(path, rows())), mangled)


def _shown(cell: Any) -> str:
    if cell.data_type == "n" and cell.value is not None and cell.value == int(cell.value):
        is_padded = re.fullmatch("0+", cell.number_format)
        return str(int(cell.value)).zfill(len(cell.number_format) if is_padded else 0)
    return "" if cell.value is None else str(cell.value)


def _mangling(cell: Any) -> str:
    if cell.is_date:
        return "a date"
    if cell.data_type == "n" and not re.fullmatch(r"General|@|0+|#,##0", cell.number_format):
        return f"a number in the format {cell.number_format}"
    return "struck-out text" if cell.font.strike else ""


def _tidy(cells: list[str]) -> list[str]:
    """Blanks are evened out within each line of a cell, and empty cells at the end are dropped."""
    texts = ["\n".join(" ".join(line.split()) for line in cell.splitlines()).strip() for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return texts


def _within_limits(path: Path, rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    for count, (row, cells) in enumerate(rows):
        if count == MAX_ROWS or len(cells) > MAX_COLUMNS:
            raise InputError(path, f"more than the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS} columns", row)
        yield row, cells
