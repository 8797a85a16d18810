"""What each column of a table holds, judged by its heading and by its cells."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evgen.ingest.tables import numbers
from evgen.ingest.tables.grid import Cell, Grid
from evgen.ingest.tables.vocabulary import is_mnemonic, words


class Columns(NamedTuple):
    headings: list[str]
    number: int
    radix: int | None  # of digits with no prefix
    mnemonic: int | None
    prose: list[int]

    @property
    def others(self) -> list[int]:
        taken = (self.number, self.mnemonic, *self.prose)
        return [column for column in range(len(self.headings)) if column not in taken]


def may_head_events(headings: list[str]) -> bool:
    return any(words.event.search(each) or _number_rank(each) > 0 for each in headings)


def assign_columns(grid: Grid) -> Columns | None:
    """The columns' roles, or None if none holds event numbers or none says what they stand for."""
    headings, cells = grid
    contents: list[list[Cell]] = [[] for _ in headings]
    for cell in cells:
        if len(cell.columns) == 1 and not words.nothing.fullmatch(cell.text):
            contents[cell.columns[0]].append(cell)
    texts = [[cell.text for cell in column] for column in contents]
    number = _number_column(headings, texts)
    if number is None:
        return None
    rest = [column for column in range(len(headings)) if column != number]
    names = {column: [name_in(cell) for cell in contents[column]] for column in rest}
    mnemonic = _mnemonic_column(headings, names)
    prose = _prose_columns(headings, {column: texts[column] for column in rest if column != mnemonic})
    if mnemonic is None and not prose:
        return None
    return Columns(headings, number, numbers.radix_of(headings[number], texts[number]), mnemonic, prose)


def name_in(cell: Cell) -> str:
    """The cell's text as a mnemonic, which a narrow column breaks anywhere."""
    pieces = [line.replace("_ ", "_").replace(" _", "_") for line in cell.lines]
    name = "".join(piece.removesuffix("-") for piece in pieces).rstrip(numbers.MARK_SIGNS)
    return name if is_mnemonic(name) else cell.text


def _share(texts: Sequence[str], test: Callable[[str], object]) -> float:
    telling = [text for text in texts if not words.reserved.fullmatch(text)]
    return sum(bool(test(text)) for text in telling) / len(telling) if telling else 0


def _number_rank(heading: str) -> int:
    if words.event_number.search(heading) and "bus" not in heading.lower():
        return 2
    if words.not_the_number.search(heading) and not heading.lower().startswith("code"):
        return -1
    return 1 if words.number.search(heading) else 0


def _number_column(headings: list[str], texts: list[list[str]]) -> int | None:
    """Of the columns of numbers, one written in hex or binary wins over a count of rows; then the heading."""
    ranked = []
    for column, heading in enumerate(headings):
        rank, prefixed = _number_rank(heading), _share(texts[column], numbers.parse) >= 0.5
        bare = rank > 0 and _share(texts[column], numbers.is_numeric) >= 0.5
        if rank >= 0 and (prefixed or bare):
            ranked.append((rank == 2, prefixed, len(set(texts[column])), rank, -column))
    return -max(ranked)[-1] if ranked else None


def _mnemonic_column(headings: list[str], names: dict[int, list[str]]) -> int | None:
    for column in names:
        if words.mnemonic.search(headings[column]):
            return column
    for column, cells in names.items():
        plausible = words.prose.search(headings[column]) or _share(cells, lambda name: "_" in name) > 0.5
        if plausible and _share(cells, is_mnemonic) > 0.6 and 2 * len(set(cells)) > len(cells):
            return column
    return None


def _prose_columns(headings: list[str], texts: dict[int, list[str]]) -> list[int]:
    """The columns that say what an event is, the briefest first."""
    length = {column: sum(len(text.split()) for text in cells) for column, cells in texts.items()}
    named = [
        column
        for column, cells in texts.items()
        if words.prose.search(headings[column])
        and not words.block.fullmatch(headings[column])
        and _share(cells, lambda text: "[" in text and " " not in text) < 0.5
    ]
    wordy = [
        column
        for column in texts
        if length[column] > 1.5 * len(texts[column]) and not words.block.fullmatch(headings[column])
    ]
    return sorted(named, key=length.__getitem__) or sorted(wordy, key=length.__getitem__)[-1:]
