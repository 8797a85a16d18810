"""Telling running heads and footers from the text between them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.page import Line, Page
from evgen.ingest.pdf.vocabulary import furniture

_MOST_LINES = 4
_FEWEST_PAGES = 3  # that can show what repeats


def without_margins(pages: Sequence[Page]) -> Iterator[tuple[Page, list[Line]]]:
    """Each page with its own lines. A margin holds what many pages repeat at one height, numbers apart."""
    repeats = Counter(key for page in pages for key in {_key(line) for line in _outer_lines(page)})
    for page in pages:
        top, bottom = 0.0, page.height
        for line in _outer_lines(page):
            if _is_running(line, repeats[_key(line)], len(pages)):
                if line.baseline < page.height / 2:
                    top = max(top, _block_end(page.lines, line))
                else:
                    bottom = min(bottom, _block_end(page.lines[::-1], line))
        yield page, [line for line in page.lines if top < line.baseline < bottom]


def _is_running(line: Line, repeats: int, pages: int) -> bool:
    if furniture.imprint.search(line.text) and (repeats > 1 or pages < _FEWEST_PAGES):
        return True
    if line.text.endswith("."):  # events' texts repeat too, but never on every page
        return repeats >= max(pages - 1, _FEWEST_PAGES + 1)
    return repeats > max(1, tolerances.RUNNING * pages)


def _outer_lines(page: Page) -> list[Line]:
    outer = (
        line
        for line in page.lines
        if not tolerances.MARGIN_REACH < line.baseline / page.height < 1 - tolerances.MARGIN_REACH
    )
    return [line for line in outer if "0x" not in line.text and not _is_in_flow(page, line)]


def _is_in_flow(page: Page, line: Line) -> bool:
    """Whether an event's heading stands between the line and the page's edge."""
    upper = line.baseline < page.height / 2
    beyond = page.between(0, line.top) if upper else page.between(line.bottom, page.height)
    return any("0x" in each.text for each in beyond)


def _key(line: Line) -> tuple[int, str]:
    return round(line.baseline), re.sub(r"\d+", "", line.text)


def _block_end(lines: Sequence[Line], first: Line) -> float:
    """How far the margin goes on: a chapter's title changes, but stands close to what does not."""
    last = first
    for line in lines[lines.index(first) + 1 : _MOST_LINES]:
        close = (
            abs(line.baseline - last.baseline) < tolerances.LOOSE_LEADING * last.size
            and abs(line.size - last.size) < tolerances.SAME_SIZE
        )
        if (
            not close
            or "0x" in line.text
            or (line.text.endswith(".") and not furniture.imprint.search(line.text))
        ):
            break
        last = line
    return last.baseline
