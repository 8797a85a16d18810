"""Telling running heads and footers from the text between them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from evgen.ingest.pdf.page import Line, Page
from evgen.ingest.pdf.vocabulary import furniture

_REACH = 0.14  # the share of a page's height, at either end, in which they can stand
_MOST_LINES = 4


def without_margins(pages: Sequence[Page]) -> Iterator[tuple[Page, list[Line]]]:
    """Each page with its own lines. A margin holds what many pages repeat at one height, numbers apart."""
    repeats = Counter(key for page in pages for key in {_key(line) for line in _outer_lines(page)})
    often = {key for key, count in repeats.items() if count > max(1, 0.4 * len(pages))}
    for page in pages:
        top, bottom = 0.0, page.height
        for line in _outer_lines(page):
            if _key(line) in often or furniture.imprint.search(line.text):
                if line.baseline < page.height / 2:
                    top = max(top, _block_end(page.lines, line))
                else:
                    bottom = min(bottom, _block_end(page.lines[::-1], line))
        yield page, [line for line in page.lines if top < line.baseline < bottom]


def _outer_lines(page: Page) -> list[Line]:
    outer = (line for line in page.lines if not _REACH < line.baseline / page.height < 1 - _REACH)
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
        close = abs(line.baseline - last.baseline) < 1.6 * last.size and abs(line.size - last.size) < 0.3
        if not close or "0x" in line.text:
            break
        last = line
    return last.baseline
