"""What stands on a page: words, the lines that they form, and rules. Units are points from the top left."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from evgen.ingest.pdf import tolerances
from evgen.ingest.tables.grid import Box

_STRIP = 16  # points; lines are indexed by strips of the page
_LONGEST_MARK = 4  # characters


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
        return self.baseline - tolerances.MIDDLE * self.size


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
        self.top, self.bottom = baseline - tolerances.ASCENT * size, baseline + tolerances.DESCENT * size

    @cached_property
    def text(self) -> str:
        """The words without footnote marks."""
        pieces, end = [], self.x0
        for word in self.words:
            if word.x0 - end > tolerances.SPACE * self.size:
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
        cuts = [index for index, gap in enumerate(gaps, 1) if gap > tolerances.COLUMN_GAP * self.size]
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
        return [line for line in self.lines if top < line.baseline - tolerances.MIDDLE * line.size <= bottom]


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
        is_high = host[0].baseline - word.baseline > tolerances.SAME_BASELINE * host[0].size
        host += [each._replace(raised=_is_mark(each, host)) for each in run] if is_high else run
    lines = (Line(line, line[0].baseline, line[0].size) for strip in found.values() for line in strip)
    return sorted(lines, key=lambda line: line.baseline)


def _is_mark(word: Word, line: list[Word]) -> bool:
    """A mark clings to a word, or is much smaller. A cell in another font may also stand a little high."""
    size = line[0].size
    clings = any(-1 < word.x0 - each.x1 < tolerances.COLUMN_GAP * size for each in line)
    return not word.text.startswith("0x") and (
        clings or (word.size <= tolerances.MUCH_SMALLER * size and len(word.text) <= _LONGEST_MARK)
    )


def _distance(word: Word, line: list[Word]) -> float:
    return min(min(abs(word.x0 - each.x1), abs(each.x0 - word.x1)) for each in line)


def _shares_line(word: Word, first: Word) -> bool:
    rise = (first.baseline - word.baseline) / first.size
    if (
        word.size < tolerances.SMALLER * first.size
        and -tolerances.LOWEST_SUBSCRIPT < rise < tolerances.HIGHEST_MARK
    ):
        return True
    return abs(rise) <= tolerances.SAME_BASELINE


def phrases(lines: Iterable[Line]) -> Iterator[Line]:
    return (phrase for line in lines for phrase in line.phrases)


def bounds(lines: Sequence[Line]) -> Box:
    return Box(min(each.x0 for each in lines), lines[0].top, max(each.x1 for each in lines), lines[-1].bottom)


def usual_size(lines: Iterable[Line]) -> float:
    """The font size of most of the words."""
    sizes = sorted(word.size for line in lines for word in line.words)
    return sizes[len(sizes) // 2] if sizes else 0
