"""What stands on a page: words, the lines that they form, and rules. Units are points from the top left."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from evgen.ingest.tables.grid import Box

# Distances in text are fractions of the font size.
_SPACE = 0.07
_COLUMN_GAP = 0.62  # wider than a blank in any font
_SAME_BASELINE = 0.16
_HIGHEST_MARK, _LOWEST_SUBSCRIPT = 0.65, 0.35
_SMALLER, _MUCH_SMALLER = 0.92, 0.8
_STRIP = 16  # points


class Word(NamedTuple):
    x0: float
    x1: float
    baseline: float
    size: float
    text: str
    raised: bool = False  # small and above its line, as a footnote mark is

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return self.baseline - 0.3 * self.size


class Rule(NamedTuple):
    """A horizontal or vertical line: where it stands on one axis, and its extent on the other."""

    at: float
    start: float
    end: float


class Line:
    def __init__(self, words: Iterable[Word], baseline: float, size: float) -> None:
        self.words = sorted(words)
        self.baseline, self.size = baseline, size
        self.x0, self.x1 = self.words[0].x0, self.words[-1].x1
        self.top, self.bottom = baseline - 0.8 * size, baseline + 0.25 * size

    @cached_property
    def text(self) -> str:
        """The words without footnote marks."""
        pieces, end = [], self.x0
        for word in self.words:
            if word.x0 - end > _SPACE * self.size:
                pieces.append(" ")
            if not word.raised:
                pieces.append(word.text)
            elif word.text.lstrip("-").isdigit() and pieces and pieces[-1].lstrip("(") in ("2", "10"):
                pieces.append(f"^{word.text}")
            end = word.x1
        return " ".join("".join(pieces).replace("®", "").replace("™", "").split())

    @property
    def marks(self) -> list[str]:
        return [
            mark for word in self.words if word.raised for mark in word.text.split(",") if mark.strip("®™")
        ]

    @property
    def phrases(self) -> list["Line"]:
        """The line cut at every gap that is wide enough to part two columns."""
        return self._pieces or [self]

    @cached_property
    def _pieces(self) -> list["Line"]:
        gaps = (right.x0 - left.x1 for left, right in pairwise(self.words))
        cuts = [index for index, gap in enumerate(gaps, 1) if gap > _COLUMN_GAP * self.size]
        spans = pairwise([0, *cuts, len(self.words)] if cuts else [])
        return [Line(self.words[start:end], self.baseline, self.size) for start, end in spans]


class Page:
    def __init__(
        self, number: int, size: tuple[float, float], words: list[Word], rules: tuple[list[Rule], list[Rule]]
    ) -> None:
        self.number = number
        self.width, self.height = size
        self.words = words
        self.horizontals, self.verticals = rules

    @cached_property
    def lines(self) -> list[Line]:
        return to_lines(self.words)

    def between(self, top: float, bottom: float) -> list[Line]:
        return [line for line in self.lines if top < line.baseline - 0.3 * line.size <= bottom]


def to_lines(words: Iterable[Word]) -> list[Line]:
    """Group words by baseline. Smaller words just above a line belong to it, and are `raised`."""
    runs = defaultdict(list)
    for word in words:
        runs[-word.size, word.baseline].append(word)
    if len(runs) == 1:
        return [Line(run, baseline, -size) for (size, baseline), run in runs.items()]
    found: dict[int, list[list[Word]]] = defaultdict(list)  # by strip of the page; a line's first word leads
    for _, run in sorted(runs.items()):
        word = run[0]
        strip = int(word.baseline) // _STRIP
        near = (*found[strip - 1], *found[strip], *found[strip + 1])
        hosts = [line for line in near if _shares_line(word, line[0])]
        if not hosts:
            found[strip].append(run)
            continue
        host = hosts[0] if len(hosts) == 1 else min(hosts, key=partial(_distance, word))
        is_high = host[0].baseline - word.baseline > _SAME_BASELINE * host[0].size
        host += [each._replace(raised=_is_mark(each, host)) for each in run] if is_high else run
    lines = (Line(line, line[0].baseline, line[0].size) for strip in found.values() for line in strip)
    return sorted(lines, key=lambda line: line.baseline)


def _is_mark(word: Word, line: list[Word]) -> bool:
    """A mark clings to a word, or is much smaller. A cell in another font may also stand a little high."""
    size = line[0].size
    clings = any(-1 < word.x0 - each.x1 < _COLUMN_GAP * size for each in line)
    return not word.text.startswith("0x") and (
        clings or (word.size <= _MUCH_SMALLER * size and len(word.text) < 5)
    )


def _distance(word: Word, line: list[Word]) -> float:
    return min(min(abs(word.x0 - each.x1), abs(each.x0 - word.x1)) for each in line)


def _shares_line(word: Word, first: Word) -> bool:
    rise = (first.baseline - word.baseline) / first.size
    if word.size < _SMALLER * first.size and -_LOWEST_SUBSCRIPT < rise < _HIGHEST_MARK:
        return True
    return abs(rise) <= _SAME_BASELINE


def phrases(lines: Iterable[Line]) -> Iterator[Line]:
    return (phrase for line in lines for phrase in line.phrases)


def bounds(lines: Sequence[Line]) -> Box:
    return Box(min(each.x0 for each in lines), lines[0].top, max(each.x1 for each in lines), lines[-1].bottom)


def usual_size(lines: Iterable[Line]) -> float:
    """The font size of most of the words."""
    sizes = sorted(word.size for line in lines for word in line.words)
    return sizes[len(sizes) // 2] if sizes else 0
