"""The numbers that are printed on pages, and what they tell of the file."""

from collections.abc import Iterable
from typing import NamedTuple

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.page import Line, Page
from evgen.ingest.pdf.vocabulary import furniture

_OUTER_LINES = 4  # at either end of a page, that may hold its number
_FEWEST_LINES = 3  # on each half of a sheet that holds two pages


class PageNumber(NamedTuple):
    chapter: str  # of `11-7`; empty in `Page 7 of 90`
    number: int
    total: int | None
    text: str
    line: Line

    def stands_like(self, other: "PageNumber") -> bool:
        return abs(self.line.baseline - other.line.baseline) < tolerances.SLACK


def printed_numbers(page: Page) -> list[PageNumber]:
    """Whatever may be the page's number, the outermost first. Only a neighbour can show which it is."""
    reach = tolerances.MARGIN_REACH * page.height
    outer = [line for line in page.lines[: -_OUTER_LINES - 1 : -1] if line.baseline > page.height - reach]
    outer += [line for line in page.lines[:_OUTER_LINES] if line.baseline < reach]
    outer = [line for line in outer if not _is_in_table(page, line)]
    found = _numbers_among((line, phrase.text) for line in outer for phrase in line.phrases)
    # In some footers, no gap parts the number from the words beside it.
    footer = (line for line in outer[:1] if line.baseline > (1 - tolerances.MARGIN) * page.height)
    return found or _numbers_among((line, line.words[end].text) for line in footer for end in (0, -1))


def _numbers_among(texts: Iterable[tuple[Line, str]]) -> list[PageNumber]:
    return [
        PageNumber(
            match["chapter"] or "",
            int(match["number"]),
            int(match["total"] or 0) or None,
            match["label"],
            line,
        )
        for line, text in texts
        if (match := furniture.page_number.fullmatch(text))
    ]


def _is_in_table(page: Page, line: Line) -> bool:
    """Whether the line has rules on both sides, as a row has and a margin has not."""
    levels = [rule.at for rule in page.horizontals]
    return bool(levels) and levels[0] < line.baseline < levels[-1] and _has_text_beyond(page, line)


def _has_text_beyond(page: Page, line: Line) -> bool:
    return line is not page.lines[0] and line is not page.lines[-1]


def holds_two_pages(page: Page) -> bool:
    """Whether a wide sheet has text on both halves, and neither text nor rule across its middle."""
    left, right = (page.width * (0.5 + side * tolerances.GUTTER) for side in (-1, 1))
    if page.width < page.height or any(rule.start < left and rule.end > right for rule in page.horizontals):
        return False
    if any(word.x0 < right and word.x1 > left for word in page.words):
        return False
    halves = sum(line.x0 < left for line in page.lines), sum(line.x1 > right for line in page.lines)
    return min(halves) >= _FEWEST_LINES
