"""What each column of a table holds, judged by its heading and by its cells, or stated by the user."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from evgen.ingest.tables import numbers
from evgen.ingest.tables.grid import Grid
from evgen.ingest.tables.vocabulary import is_mnemonic, is_reserved, words
from evgen.vendors import VENDORS

ROLES = ("number", "bit", "mnemonic", "description", "note", "detail", "unit", "counters", "ignore")
TERM = "term:"  # before the name of a further part of the selector, as in `term:umask`
UNKNOWN = "?"

_MOST, _NEARLY_ALL, _SOME = 0.5, 0.9, 0.2  # shares of a column's cells
_MNEMONICS = 0.6
_WORDY = 1.5  # words to a cell


class Columns(NamedTuple):
    headings: list[str]
    roles: list[str]
    number: int  # the column of event numbers, or of their bits
    radix: int | None  # of its digits, where they have no prefix
    prose: list[int]  # the briefest first
    texts: list[list[str]]  # of each column's own cells, without the empty ones
    term_radixes: dict[int, int | None]  # the same as `radix`, for each column of a further term

    def having(self, role: str) -> list[int]:
        return [column for column, each in enumerate(self.roles) if each == role]

    @property
    def mnemonic(self) -> int | None:
        return next(iter(self.having("mnemonic")), None)

    @property
    def is_bits(self) -> bool:
        return self.roles[self.number] == "bit"

    @property
    def terms(self) -> dict[int, str]:
        return {i: role.removeprefix(TERM) for i, role in enumerate(self.roles) if role.startswith(TERM)}

    @property
    def others(self) -> list[int]:
        taken = (self.number, self.mnemonic, *self.prose)
        return [column for column in range(len(self.headings)) if column not in taken]


def spaced(heading: str) -> str:
    """`EventCode` and `event_code` as `event code`."""
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", heading)


def may_head_events(headings: list[str]) -> bool:
    return any(words.event.search(each) or _number_rank(spaced(each)) > 0 for each in headings)


def guess_columns(grid: Grid, radix: int | None = None) -> Columns | None:
    """The columns' roles, or None if none holds event numbers or none says what they stand for."""
    headings, (texts, names) = list(map(spaced, grid.headings)), _contents(grid)
    number = _number_column(headings, texts)
    if number is None:
        return None
    rest = [column for column in range(len(headings)) if column != number]
    mnemonic = _mnemonic_column(headings, {column: names[column] for column in rest})
    prose = _prose_columns(headings, {column: texts[column] for column in rest if column != mnemonic})
    if mnemonic is None and not prose:
        return None
    roles = [
        _other_role(heading, cells, texts[number]) for heading, cells in zip(headings, texts, strict=True)
    ]
    roles[number] = "bit" if words.bit.fullmatch(headings[number]) else "number"
    for column in rest:
        roles[column] = (
            "mnemonic" if column == mnemonic else "description" if column in prose else roles[column]
        )
    return stated_columns(grid, roles, radix)


def stated_columns(grid: Grid, roles: Sequence[str], radix: int | None) -> Columns:
    """`roles` has one for each column, and exactly one `number` or `bit`."""
    texts, _ = _contents(grid)
    (number,) = (column for column, role in enumerate(roles) if role in ("number", "bit"))
    term_radixes = {
        column: radix or numbers.radix_of(grid.headings[column], texts[column])
        for column, role in enumerate(roles)
        if role.startswith(TERM)
    }
    if roles[number] == "bit":
        radix = radix or 10
    elif not radix and not all(map(numbers.parse, texts[number])):
        radix = _radix_by_names(grid, roles) or numbers.radix_of(grid.headings[number], texts[number])
    prose = [column for column, role in enumerate(roles) if role == "description"]
    return Columns(
        grid.headings,
        list(roles),
        number,
        radix,
        sorted(prose, key=lambda i: (_length(texts[i]), grid.headings[i])),
        texts,
        term_radixes,
    )


def _radix_by_names(grid: Grid, roles: Sequence[str]) -> int | None:
    """The radix in which the bare numbers of an architecture's events are right, if there is just one."""
    if "mnemonic" not in roles:
        return None
    number, mnemonic = roles.index("number"), roles.index("mnemonic")
    bare = (row.texts for row in grid.rows(number) if row.texts[number].isdecimal())
    named = ((texts[number], vendor.standard_event(texts[mnemonic])) for texts in bare for vendor in VENDORS)
    known = [(text, event.code) for text, event in named if event]
    fitting = [each for each in (10, 16) if all(int(text, each) == code for text, code in known)]
    return fitting[0] if len(fitting) == 1 else None


def name_in(lines: Sequence[str]) -> str | None:
    """A cell's text as a mnemonic, which a narrow column breaks anywhere; None if it is none."""
    pieces = [line.replace("_ ", "_").replace(" _", "_") for line in lines]
    name = "".join(piece.removesuffix("-") for piece in pieces).rstrip(numbers.MARK_SIGNS)
    is_camel_case = words.camel_case.fullmatch(pieces[0]) and name.isalnum() if pieces else False
    return name if is_mnemonic(name) or is_camel_case else None


def _contents(grid: Grid) -> tuple[list[list[str]], list[list[str]]]:
    """The text of each column's own cells, and the same read as mnemonics."""
    texts: list[list[str]] = [[] for _ in grid.headings]
    names: list[list[str]] = [[] for _ in grid.headings]
    for cell in grid.cells:
        text, column = cell.text, cell.columns[0]
        if len(cell.columns) == 1 and not words.nothing.fullmatch(text) and text != grid.headings[column]:
            texts[column].append(text)
            names[column].append(name_in(cell.lines) or text)
    return texts, names


def share(texts: Sequence[str], test: Callable[[str], object]) -> float:
    telling = [text for text in texts if not is_reserved(text)]
    return sum(bool(test(text)) for text in telling) / len(telling) if telling else 0


def _number_rank(heading: str) -> int:
    """2 for `Event number`, 1 for `Value`, 0 for a heading that says nothing, -1 for `Offset`."""
    if words.event_number.search(heading) and "bus" not in heading.lower():
        return 2
    if words.not_the_number.search(heading) and not heading.lower().startswith("code"):
        return -1
    return 1 if words.number.search(heading) else 0


def _number_column(headings: list[str], texts: list[list[str]]) -> int | None:
    """Of the columns of numbers, one written in hex or binary wins over a count of rows; then the heading."""
    ranked = []
    for column, heading in enumerate(headings):
        rank, prefixed = _number_rank(heading), share(texts[column], numbers.parse) >= _MOST
        bare = rank > 0 and share(texts[column], numbers.is_numeric) >= _MOST
        if rank >= 0 and (prefixed or bare):
            is_code = not words.row_number.fullmatch(heading)
            ranked.append((rank == 2, prefixed, is_code, len(set(texts[column])), rank, -column))
    if ranked:
        return -max(ranked)[-1]
    bits = (column for column, heading in enumerate(headings) if words.bit.fullmatch(heading))
    return next((column for column in bits if share(texts[column], str.isdigit) >= _MOST), None)


def _mnemonic_column(headings: list[str], names: dict[int, list[str]]) -> int | None:
    for column in names:
        if words.mnemonic.search(headings[column]):
            return column
    for column, cells in names.items():
        heading = headings[column]
        is_plausible = words.prose.search(heading) or share(cells, lambda name: "_" in name) > _MOST
        are_names = share(cells, is_mnemonic) > _MNEMONICS or (
            words.name.fullmatch(heading) and share(cells, words.identifier.fullmatch) > _NEARLY_ALL
        )
        if is_plausible and are_names and len(set(cells)) > _MOST * len(cells):
            return column
    return None


def _prose_columns(headings: list[str], texts: dict[int, list[str]]) -> list[int]:
    """The columns that say what an event is."""
    texts = {
        column: cells
        for column, cells in texts.items()
        if not words.block.fullmatch(headings[column]) and share(cells, numbers.is_selector) < _MOST
    }
    named = [
        column
        for column, cells in texts.items()
        if words.prose.search(headings[column])
        and share(cells, lambda text: "[" in text and " " not in text) < _MOST
    ]
    wordy = [column for column, cells in texts.items() if _length(cells) > _WORDY * len(cells)]
    return named or sorted(wordy, key=lambda column: _length(texts[column]))[-1:]


def _length(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


def _other_role(heading: str, cells: list[str], events: list[str]) -> str:
    """Words cannot be part of a selector. Numbers can, unless the heading says what else they are."""
    if words.unit_mask.search(heading):
        return TERM + "umask"
    if words.term.fullmatch(heading):
        return TERM + heading.lower()
    if words.counters.fullmatch(heading):
        return "counters"
    if words.status.fullmatch(heading) or words.support.fullmatch(heading):
        return "detail"
    if words.remarks.search(heading):
        return "note"
    numeric = share(cells, numbers.is_selector)
    if numeric >= (_SOME if words.selector_part.search(heading) else _MOST):
        is_known = words.no_selector.search(heading) or numbers.are_same(cells, events)
        counts_rows = words.row_number.fullmatch(heading) and numbers.are_in_sequence(cells)
        return "detail" if is_known or counts_rows else UNKNOWN
    return "unit" if words.block.fullmatch(heading) else "detail"
