"""The sheets of an XLSX file."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree
from openpyxl import load_workbook
from openpyxl.reader.excel import ExcelReader
from openpyxl.worksheet.cell_range import CellRange

from evgen.ingest.spreadsheet.sheets import MAX_COLUMNS, Sheet, tidy, within_limits
from evgen.system.errors import InputError

MAX_UNPACKED_BYTES = 64 << 20

_Spans = dict[tuple[int, int], int]  # the last row of each merged cell, by its first row and its column


class _Cell(NamedTuple):
    text: str
    mangling: str
    last_row: int


def sheets(path: Path, content: bytes) -> list[Sheet]:
    try:
        if (
            sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
            > MAX_UNPACKED_BYTES
        ):
            raise InputError(path, f"unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
        with warnings.catch_warnings(action="ignore"):  # of features that openpyxl would lose on saving
            reader = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
            reader.read()
            parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
            formulas = load_workbook(io.BytesIO(content), read_only=True)
            return [
                _sheet(path, each, formulas[each.title], _spans(reader.archive.read(parts[each.title])))
                for each in reader.wb.worksheets
            ]
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise InputError(path, f"not a sound XLSX workbook ({error}); save it again as XLSX or CSV") from None


def _spans(xml: bytes) -> _Spans:
    """openpyxl gives merged cells only in the mode that makes an object for every cell that they cover."""
    spans = {}
    for _, element in etree.iterparse(
        io.BytesIO(xml), tag=("{*}row", "{*}mergeCell"), resolve_entities=False
    ):
        if reference := element.get("ref"):
            area = CellRange(reference)
            spans[area.min_row, area.min_col - 1] = area.max_row
        element.clear()
    return spans


def _sheet(path: Path, values: Any, formulas: Any, spans: _Spans) -> Sheet:
    """A cell that is merged downward holds for each row that it spans, unless that row is otherwise empty."""
    mangled: dict[tuple[int, int], str] = {}

    def rows() -> Iterator[tuple[int, list[str]]]:
        values.reset_dimensions()  # some writers state too few rows
        formulas.reset_dimensions()
        current: dict[int, _Cell] = {}
        for row, (cells, sources) in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1):
            current = {column: each for column, each in current.items() if each.last_row >= row}
            inherited = len(current)
            for column, (cell, source) in enumerate(zip(cells[: MAX_COLUMNS + 1], sources, strict=False)):
                if cell.value is None and source.data_type == "f" and cell.data_type == "n":
                    problem = "a formula that has no value yet; open the workbook and save it"
                    raise Sheet(values.title, {}).fault(path, problem, row, column)
                if column not in current and (text := _shown(cell).strip()):
                    current[column] = _Cell(text, _mangling(cell), spans.get((row, column), row))
            if len(current) > inherited:
                mangled.update({(row, column): e.mangling for column, e in current.items() if e.mangling})
                yield row, tidy([current[e].text if e in current else "" for e in range(max(current) + 1)])

    return Sheet(values.title, dict(within_limits(path, rows())), mangled)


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
