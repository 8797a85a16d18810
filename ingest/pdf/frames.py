"""Frames: the stretches of a page in which a table may stand, cut into bands by their rules."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.page import Line, Page, Rule, phrases, to_lines
from evgen.ingest.pdf.paragraphs import text_of
from evgen.ingest.pdf.tolerances import MARGIN, SLACK
from evgen.ingest.pdf.vocabulary import furniture
from evgen.ingest.tables import numbers
from evgen.ingest.tables.grid import Box

_TALLEST_HEADER = 9  # lines
_DATUM = re.compile(r"\d+|-|\[[\d:]+\]")


class Band(NamedTuple):
    """What lies between two rules that cross the whole table."""

    top: float
    bottom: float
    lines: list[Line]


class Frame(NamedTuple):
    left: float
    right: float
    bands: list[Band]  # the last is open, and ends with the page


def ruled_frames(page: Page) -> Iterator[Frame]:
    """A frame for each set of rules of one extent, the widest first."""
    rules = sorted(page.horizontals, key=lambda rule: rule.start - rule.end)
    while rules and rules[0].end - rules[0].start > tolerances.NARROWEST_TABLE:
        _, left, right = rules[0]
        same = {rule for rule in rules if _is_as_wide(rule, rules[0])}
        same |= _indented(page, rules, same)
        rules = [rule for rule in rules if rule not in same]
        levels = [rule.at for rule in same]
        # At a page break, a grid's verticals may run on with no rule to close them.
        for x, *ends in page.verticals:
            if left - SLACK < x < right + SLACK and any(
                ends[0] - SLACK < y < ends[1] + SLACK for y in levels
            ):
                levels += [
                    end
                    for end in ends
                    if all(abs(end - y) > 2 * SLACK for y in levels) and not _is_ruled(page, end)
                ]
        yield _frame(page, left, right, sorted(levels))


def _indented(page: Page, rules: list[Rule], full: set[Rule]) -> set[Rule]:
    """Rows may be indented under a heading, rules and all. After a caption, they are another table's."""
    (_, left, right), levels, found = rules[0], sorted(each.at for each in full), set()
    for rule in rules:
        is_indented = SLACK < rule.start - left < tolerances.DEEPEST_INDENT and abs(rule.end - right) < 1
        if is_indented and rule.at > levels[0]:
            above = levels[bisect_left(levels, rule.at) - 1]
            lines = page.between(above, rule.at)
            if (
                lines
                and lines[0].top < above + tolerances.ROW_FOOT * lines[0].size
                and not any(map(caption, lines))
            ):
                found.add(rule)
    return found


def _is_ruled(page: Page, level: float) -> bool:
    return any(abs(rule.at - level) < SLACK for rule in page.horizontals)


def unruled_frames(page: Page, is_header: Callable[[list[str]], bool]) -> Iterator[Frame]:
    """A frame for each header with no rule above it. Only its words can show it to be one."""
    for index, line in enumerate(page.lines):
        if len(line.phrases) < 2 or not may_be_header([line]):
            continue
        header = [line]
        for below in page.lines[index + 1 : index + 3]:
            if below.baseline - header[-1].baseline < tolerances.TIGHT_LEADING * line.size and may_be_header(
                [below]
            ):
                header.append(below)
        if not is_header([text_of(cell) for cell in stacks(header)]):
            continue
        bottom = header[-1].bottom
        rules = [
            rule
            for rule in page.horizontals
            if rule.at > bottom - 1 and rule.start < line.x0 < line.x1 < rule.end
        ]
        if rules and rules[0].at < bottom + tolerances.ROW_PADDING * line.size:
            levels = [rule.at for rule in rules if _is_as_wide(rule, rules[0])]
            yield _frame(page, rules[0].start, rules[0].end, [line.top, *levels])
        else:
            right = page.width - min(line.x0, MARGIN * page.width) / 2
            yield _frame(page, line.x0 - SLACK, right, [line.top, bottom])


def _is_as_wide(rule: Rule, other: Rule) -> bool:
    return abs(rule.start - other.start) < SLACK and abs(rule.end - other.end) < SLACK


def _frame(page: Page, left: float, right: float, levels: list[float]) -> Frame:
    bands = [
        Band(top, bottom, [line for line in page.between(top, bottom) if line.x1 > left and line.x0 < right])
        for top, bottom in pairwise([*levels, page.height])
        if bottom - top > tolerances.DOUBLE_RULE
    ]
    return Frame(left, right, [part for band in bands for part in _unfused(page, band)])


def _unfused(page: Page, band: Band) -> list[Band]:
    """Part a row from a heading above it that has no rule, or from a header whose rule is only partial."""
    above = list(takewhile(lambda line: not numbers.parse(line.phrases[0].text), band.lines))
    if not 0 < len(above) < len(band.lines):
        return [band]
    row = band.lines[len(above)]
    head = Band(band.top, row.top - 1, above)
    number, *beside = row.phrases
    is_over_number = beside and any(each.x0 < number.x1 and number.x0 < each.x1 for each in phrases(above))
    is_heading = len(list(phrases(above))) == 1 and above[0].size < row.size + tolerances.SIZE_SLIP
    is_ruled = any(above[-1].baseline < rule.at < row.top for rule in page.horizontals)
    if is_over_number and (is_heading or is_ruled) and is_tight(head) and may_be_header(above):
        return [head, Band(head.bottom, band.bottom, band.lines[len(above) :])]
    return [band]


def may_be_header(lines: Sequence[Line]) -> bool:
    if not 0 < len(lines) <= _TALLEST_HEADER or any(map(caption, lines)):
        return False
    if len(lines[0].phrases) < 3 and furniture.footnote_label.fullmatch(lines[0].words[0].text):
        return False  # a footnote, between the table's last rule and the footer's
    return not any(
        numbers.PREFIXED.match(each.text) or _DATUM.fullmatch(each.text) for each in phrases(lines[:1])
    ) and not any(numbers.parse(each.text) for each in phrases(lines))


def verticals_across(page: Page, box: Box) -> list[float]:
    """Where vertical rules cross the box from top to bottom."""
    return [
        x
        for x, top, bottom in page.verticals
        if box.x0 < x < box.x1 and top < box.top + SLACK and bottom > box.bottom - SLACK
    ]


def caption(line: Line) -> tuple[str, str] | None:
    """The label and the title of the table that the line announces."""
    match = furniture.caption.fullmatch(line.text)
    return (f"Table {match[1]}", match[2] or "") if match else None


def stacks(lines: Sequence[Line]) -> list[list[Line]]:
    """The phrases that stand above one another: the headings of a table with no vertical rules."""
    stacks: list[list[Line]] = []
    for phrase in sorted(phrases(lines), key=lambda each: each.x0):
        if not stacks or phrase.x0 > max(each.x1 for each in stacks[-1]):
            stacks.append([])
        stacks[-1].append(phrase)
    return [to_lines(word for phrase in stack for word in phrase.words) for stack in stacks]


def split(lines: Sequence[Line], edges: Sequence[float]) -> list[list[Line]]:
    words = [word for line in lines for word in line.words]
    return [to_lines(word for word in words if x0 <= word.x < x1) for x0, x1 in pairwise(edges)]


def is_tight(band: Band) -> bool:
    """Whether the text fills the band, as it does in a row."""
    if not band.lines:
        return False
    first, last = band.lines[0], band.lines[-1]
    return (
        first.top - band.top < tolerances.ROW_PADDING * first.size
        and band.bottom - last.bottom < tolerances.ROW_FOOT * last.size
    )
