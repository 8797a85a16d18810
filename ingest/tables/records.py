"""Joining a row with those that only continue it, below or overleaf."""

from collections.abc import Iterable
from typing import NamedTuple

from evgen.ingest.tables import numbers
from evgen.ingest.tables.columns import Columns
from evgen.ingest.tables.grid import GridError, Row
from evgen.ingest.tables.vocabulary import is_mnemonic, is_reserved, words

_LONGEST_HEADING = 16  # words
_LONGEST_QUOTE = 160  # characters


class Record(NamedTuple):
    """The rows that stand for one entry of the list."""

    columns: Columns
    rows: list[Row]

    @property
    def first(self) -> Row:
        return self.rows[0]

    @property
    def number(self) -> str:
        texts = (row.texts[self.columns.number] for row in self.rows)
        return " ".join(text for text in texts if text and not words.continued.search(text))

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for row in self.rows for note in row.notes))

    @property
    def is_spanned(self) -> bool:
        """Whether a cell runs across the column of numbers."""
        cells = (cell for column in self.first.columns for cell in column)
        return any(len(cell.columns) > 1 and self.columns.number in cell.columns for cell in cells)

    def text(self, column: int) -> str:
        return " ".join(filter(None, (row.texts[column] for row in self.rows)))

    def fault(self, problem: str, column: int | None = None) -> GridError:
        cells = self.first.columns[self.columns.number if column is None else column]
        quote = " | ".join(self.first.texts)[:_LONGEST_QUOTE]
        place = cells[0].place if cells else self.first.place
        return GridError(f"{problem} in the row {quote!r} of the event table", place, self.number)


def join_rows(rows: Iterable[Row], columns: Columns) -> list[Record]:
    records: list[Record] = []
    for row in rows:
        if not any(row.texts):
            continue
        if records and _continues(row, records[-1]):
            records[-1].rows.append(row)
        else:
            records.append(Record(columns, [row]))
    return records


def heading_in(row: Row) -> str | None:
    """The text of a row that only heads the rows below it."""
    text, *others = filter(None, row.texts)
    if others or len(text.split()) > _LONGEST_HEADING or is_reserved(text):
        return None
    is_fragment = text.split()[0].isdigit() or text.lower().startswith("0x") or numbers.is_numeric(text)
    return None if is_fragment or ("_" in text and is_mnemonic(text)) else text


def _continues(row: Row, above: Record) -> bool:
    columns = above.columns
    number, first = row.texts[columns.number], above.first.texts[columns.number]
    overleaf = row.page != above.rows[-1].page
    if number:
        repeated = words.continued.sub("", number).strip() == first != number
        return overleaf and (repeated or (first.endswith(("-", "\u2013", ",")) and len(first) > 1))
    if Record(columns, [row]).is_spanned or not first or _is_narrow_heading(row, above):
        return False
    if any(row.texts[column] for column in columns.terms):
        return False
    is_named = columns.mnemonic is not None and row.texts[columns.mnemonic]
    # A row with both a text and facts of its own, such as lines of the event bus, stands alone.
    stands_alone = all(any(row.texts[i] for i in each) for each in (columns.prose, columns.others))
    return overleaf or not (is_named or stands_alone)


def _is_narrow_heading(row: Row, above: Record) -> bool:
    """Whether the row is a heading that fits the first column, and not the end of a text there."""
    text, last = row.texts[0], above.rows[-1]
    if not heading_in(row) or len(row.lines(0)) != 1 or not text[:1].isupper() or text.endswith("."):
        return False
    unfinished = text.isupper() or (0 in above.columns.prose and not last.texts[0].endswith("."))
    return row.page == last.page or not unfinished
