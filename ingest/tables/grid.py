"""A table as plain text: headings, cells that may span rows and columns, and footnotes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evgen.ingest.tables.text import one_line


class Box(NamedTuple):
    x0: float
    top: float
    x1: float
    bottom: float


class Place(NamedTuple):
    """On a page, in points from its top left. On a sheet, in cells."""

    page: int
    box: Box


class Cell(NamedTuple):
    rows: range
    columns: range
    place: Place
    lines: Sequence[str]  # as they are broken
    paragraphs: Sequence[str]
    notes: Sequence[str] = ()  # the footnotes that it is marked with

    @property
    def text(self) -> str:
        return one_line(self.lines)


class Row(NamedTuple):
    place: Place
    columns: list[list[Cell]]  # a cell that spans columns stands in the first of them
    texts: list[str]  # of each column

    @property
    def page(self) -> int:
        return self.place.page

    def lines(self, column: int) -> list[str]:
        return [line for cell in self.columns[column] for line in cell.lines]

    @property
    def notes(self) -> list[str]:
        return [note for cells in self.columns for cell in cells for note in cell.notes]


class Grid(NamedTuple):
    headings: list[str]
    cells: list[Cell]  # below the header, from the top down and from left to right
    notes: Sequence[str] = ()  # the footnotes of the headings

    def rows(self, key: int) -> Iterator[Row]:
        """A row for each cell of the key column, with every cell that stands beside it."""
        crossing: dict[int, list[int]] = {}
        for index, cell in enumerate(self.cells):
            for row in cell.rows:
                crossing.setdefault(row, []).append(index)
        for anchor in (cell for cell in self.cells if key in cell.columns and cell.rows):
            beside = [self.cells[i] for i in sorted({i for row in anchor.rows for i in crossing[row]})]
            columns = [[each for each in beside if each.columns[0] == i] for i in range(len(self.headings))]
            texts = [one_line(line for cell in cells for line in cell.lines) for cells in columns]
            boxes = [each.place.box for each in beside]
            box = anchor.place.box._replace(x0=min(b.x0 for b in boxes), x1=max(b.x1 for b in boxes))
            yield Row(Place(anchor.place.page, box), columns, texts)


class GridError(Exception):
    """A cell or a row that cannot be read. The reader of the file says where that is in its own terms."""

    def __init__(self, problem: str, place: Place, number: str | None) -> None:
        super().__init__(problem, place, number)
        self.problem, self.place = problem, place
        self.number = number  # as printed, if leaving the row out would help


def by_page(places: Iterable[Place]) -> dict[int, list[Box]]:
    boxes: dict[int, list[Box]] = {}
    for page, box in places:
        boxes.setdefault(page, []).append(box)
    return boxes
