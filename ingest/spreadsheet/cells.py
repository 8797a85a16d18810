"""What a spreadsheet program, or a slip of the hand, does to the cells that hold a selector."""

from pathlib import Path

from evgen.ingest.spreadsheet.sheets import Sheet
from evgen.ingest.tables.columns import Columns
from evgen.ingest.tables.grid import Grid
from evgen.ingest.tables.vocabulary import Vocabulary, is_reserved, words
from evgen.model.table_spec import TableSpec

_damage = Vocabulary(Path(__file__).parent)
_REMEDY = "format the column as text, and write the number with 0x"


def check_numbers(path: Path, sheet: Sheet, grid: Grid, spec: TableSpec, columns: Columns | None) -> None:
    """Refuse a mangled cell in a column of numbers. If most are mangled, only its heading shows it."""
    if columns:
        numeric = {columns.number, *columns.terms, *columns.having("counters")}
    else:
        numeric = {
            i
            for i, each in enumerate(grid.headings)
            if words.event_number.search(each) or words.number.fullmatch(each)
        }
    for cell in grid.cells:
        row, column, text = cell.rows[0], cell.columns[0], cell.text
        if _damage.error.fullmatch(text):
            raise sheet.fault(path, f"the cell holds the error {text}", row, column)
        if column not in numeric or len(cell.columns) > 1 or text in spec.skip:
            continue
        is_counters = columns is not None and columns.roles[column] == "counters"
        if kind := sheet.mangled.get((row, column)) or _kind(text, spec, is_counters=is_counters):
            raise sheet.fault(
                path, f"{text!r} is {kind}, and may not be what was typed; {_REMEDY}", row, column
            )


def _kind(text: str, spec: TableSpec, *, is_counters: bool) -> str | None:
    if _damage.date.fullmatch(text):
        return "a date"
    if _damage.exponent.fullmatch(text) and not (spec.radix == 16 and text.isalnum()):
        return "a number with an exponent"
    return "a number with a point or a comma" if _damage.decimal.fullmatch(text) and not is_counters else None


def check_blanks(path: Path, sheet: Sheet, grid: Grid, spec: TableSpec, columns: Columns) -> None:
    """In print, a blank cell continues the one above. In a spreadsheet it may just have been forgotten."""
    unit = ""
    for row in grid.rows(columns.number):
        line, texts = int(row.place.box.top), row.texts
        if len(row.columns[0][0].columns) > 1 or all(map(is_reserved, filter(None, texts))):
            continue
        if not texts[columns.number] and "" not in spec.skip:
            raise sheet.fault(path, "the row has no event number", line, columns.number)
        for column in columns.having("unit"):
            if unit and not texts[column] and not spec.unit:
                raise sheet.fault(path, f"the row has no unit; write {unit} or cpu", line, column)
            unit = texts[column]
