"""Finding the ruled tables on a page: where each starts and ends, and where its columns stand."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from evgen.ingest.trm import numbers
from evgen.ingest.trm.page import Box, Line, Page, Rule, bounds, phrases, to_lines, usual_size
from evgen.ingest.trm.prose import one_line
from evgen.ingest.trm.vocabulary import CAPTION, CONTINUED, RESERVED, THE_REST

SLACK = 3.5  # how far apart two things may be and still line up
MARGIN = 0.11  # the share of a page's height, at the top and the bottom, that running heads may take
_NARROWEST_TABLE = 90
_LONGEST_HEADING = 14  # words


class Band(NamedTuple):
    """What lies between two rules that cross the whole table."""

    top: float
    bottom: float
    lines: list[Line]


class Table(NamedTuple):
    """As much of a table as stands on one page."""

    page: Page
    edges: list[float]  # of the columns, from the table's left side to its right
    header: list[list[Line]]  # the heading of each column
    top: float
    bands: list[Band]  # below the header
    gridded: bool
    headless: bool = False  # it runs on from the page before, whose header it borrows

    @property
    def headings(self) -> list[str]:
        return [one_line(cell) for cell in self.header]

    @property
    def box(self) -> Box:
        return Box(self.edges[0], self.top, self.edges[-1], self.bands[-1].bottom if self.bands else self.top)


def find_tables(page: Page, before: Table | None, wanted: Callable[[list[str]], bool]) -> list[Table]:
    """The tables with `wanted` headings, and the rest of the table `before` if it runs on without any."""
    found: list[Table] = []
    for left, right, bands in _frames(page):
        for index, band in enumerate(bands):
            if any(each.top - 1 <= band.top < each.box.bottom - 1 for each in found):
                continue
            table = _headed(page, left, right, bands[index:], wanted)
            if table is None and before and index < 2 and not found:
                table = _headless(page, left, right, bands[index:], before)
            if table:
                found.append(table)
    return sorted(found, key=lambda table: table.top)


def _frames(page: Page) -> Iterator[tuple[float, float, list[Band]]]:
    """Each set of rules of one extent, the widest first. Its last band is open, and ends with the page."""
    rules = sorted(page.horizontals, key=lambda rule: rule.start - rule.end)
    while rules and rules[0].end - rules[0].start > _NARROWEST_TABLE:
        _, left, right = rules[0]
        same = {rule for rule in rules if abs(rule.start - left) < SLACK and abs(rule.end - right) < SLACK}
        rules = [rule for rule in rules if rule not in same]
        levels = [rule.at for rule in same]
        # At a page break, a grid's verticals may run on with no rule to close them.
        for end in (y for rule in page.verticals if left - 2 < rule.at < right + 2 for y in rule[1:]):
            if end < min(levels) - 2 * SLACK or end > max(levels) + 2 * SLACK:
                levels += [end] if _is_held(page, end, levels, left, right) else []
        spans = pairwise([*sorted(levels), page.height])
        yield left, right, [_band(page, Box(left, top, right, end)) for top, end in spans if end - top > 5]


def _is_held(page: Page, end: float, levels: list[float], left: float, right: float) -> bool:
    top, bottom = sorted((end, min(levels, key=lambda level: abs(level - end))))
    return bool(verticals_across(page, Box(left - SLACK, top, right + SLACK, bottom)))


def _band(page: Page, box: Box) -> Band:
    lines = page.between(box.top, box.bottom)
    return Band(box.top, box.bottom, [line for line in lines if line.x1 > box.x0 and line.x0 < box.x1])


def verticals_across(page: Page, box: Box) -> list[float]:
    """Where vertical rules cross the box from top to bottom."""
    return [
        x
        for x, top, bottom in page.verticals
        if box.x0 < x < box.x1 and top < box.top + SLACK and bottom > box.bottom - SLACK
    ]


def _headed(
    page: Page, left: float, right: float, bands: list[Band], wanted: Callable[[list[str]], bool]
) -> Table | None:
    """The table whose header is the first of the bands."""
    head, *rest = bands
    if not rest or not _may_be_header(head):
        return None
    inner = verticals_across(page, Box(left + SLACK, head.bottom - 2 * SLACK, right - SLACK, head.bottom))
    header = split(head.lines, [left, *inner, right]) if inner else _stacks(head.lines)
    headings = [one_line(cell) for cell in header]
    if len(header) < 2 or max(len(each.split()) for each in headings) > _LONGEST_HEADING:
        return None
    if not wanted(headings):
        return None
    rest = _until_next_subject(rest, head)
    edges = [left, *(inner or _gutters(header, rest)), right]
    return _with_rows(Table(page, edges, header, head.top, [], bool(inner)), rest)


def _headless(page: Page, left: float, right: float, bands: list[Band], before: Table) -> Table | None:
    shift = left - before.edges[0]
    if abs(right - before.edges[-1] - shift) > SLACK:
        return None
    table = before._replace(page=page, edges=[edge + shift for edge in before.edges], headless=True)
    above = page.between(0, bands[0].top)
    if opening := _unruled_row(table, above[::-1], bands[0].top)[::-1]:
        bands = [Band(opening[0].top - 1, bands[0].top, opening), *bands]
    size = usual_size(line for cell in before.header for line in cell)
    for line in above[: len(above) - len(opening)]:
        is_body = line.top > MARGIN * page.height or line.size > size + 2 or caption(line)
        if is_body and not CONTINUED.search(line.text):
            return None
    if _looks_like_header(bands[0]) and all(split(bands[0].lines, table.edges)):
        return None
    table = _with_rows(table._replace(top=bands[0].top), _until_next_subject(bands, bands[0]))
    return table if table.bands else None


def _may_be_header(band: Band) -> bool:
    if not 0 < len(band.lines) < 10 or any(map(caption, band.lines)):
        return False
    return not any(numbers.parse(each.text) or each.text.isdigit() for each in phrases(band.lines))


def _looks_like_header(band: Band) -> bool:
    cells = [one_line(cell) for cell in _stacks(band.lines)] if _may_be_header(band) else []
    return len(cells) > 1 and not any(map(_stands_for_number, cells))


def _stands_for_number(text: str) -> bool:
    if numbers.is_numeric(text) or numbers.PREFIXED.match(text):
        return True
    return bool(text) and any(each.fullmatch(text) for each in (numbers.NOTHING, THE_REST, RESERVED))


def caption(line: Line) -> tuple[str, str] | None:
    """The label and the title of the table that the line announces."""
    match = CAPTION.fullmatch(line.text)
    return (f"Table {match[1]}", match[2] or "") if match else None


def _stacks(lines: Sequence[Line]) -> list[list[Line]]:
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


def _gutters(header: list[list[Line]], bands: list[Band]) -> Iterator[float]:
    """Between each two headings, the place that the least text runs across."""
    body = [each for band in bands for each in phrases(band.lines)]
    for left, right in pairwise(map(bounds, header)):
        if any(abs(word.x0 - right.x0) < 0.3 for each in body for word in each.words[:1]):
            yield right.x0 - 2
            continue
        places = [left.x1 + 1, *sorted(each.x1 + 1 for each in body if left.x1 < each.x1 < right.x0 - 1)]
        yield min(places, key=lambda x: sum(each.x0 < x < each.x1 for each in body))


def _until_next_subject(bands: list[Band], head: Band) -> list[Band]:
    """The bands up to the one in which the running text resumes, and of that one only the top."""
    size = usual_size(head.lines)
    for index, (band, following) in enumerate(zip(bands, [*bands[1:], None], strict=True)):
        before_header = following is not None and _looks_like_header(following)
        titled = any(line.size > size + 2.5 for line in band.lines)
        captioned = any(map(caption, band.lines[-2:])) and not _has_number(band)
        apart = before_header and (titled or not _is_tight(band) or len(band.lines) > 1)
        if captioned or (apart and not _has_number(band)):
            return bands[:index]
    return bands


def _has_number(band: Band) -> bool:
    """Whether the band starts as a row does."""
    starts = [each.text for each in phrases(band.lines[:4]) if not caption(each)]
    near = bool(starts) and band.lines[0].top - band.top < 1.5 * band.lines[0].size
    return near and len(starts) > 1 and any(numbers.parse(each) for each in starts)


def _is_tight(band: Band) -> bool:
    """Whether the text fills the band, as it does in a row."""
    if not band.lines:
        return False
    first, last = band.lines[0], band.lines[-1]
    return first.top - band.top < 1.5 * first.size and band.bottom - last.bottom < 2 * last.size


def _with_rows(table: Table, bands: list[Band]) -> Table:
    """The table down to its last row. Whatever stands between two rows counts as a row too."""
    page, (left, *_, right) = table.page, table.edges
    closed = [band for band in bands if band.bottom < page.height and not _holds_footer(table, band)]
    count = 0
    for index, band in enumerate(closed):
        if table.gridded and verticals_across(page, Box(left - SLACK, band.top, right + SLACK, band.bottom)):
            count = index + 1 if index - count < 2 else count
        elif not table.gridded and _fits(table, band.lines):
            numbered = any(_stands_for_number(one_line(cell)) for cell in split(band.lines, table.edges))
            count = index + 1 if numbered or (index == count and _is_tight(band)) else count
    if count and not table.gridded and not _is_tight(bands[count - 1]):
        last_band = bands[count - 1]  # closed by the footer's rule, perhaps, and not by one of its own
        count -= bool(_unruled_row(table, last_band.lines, last_band.top))
    rows = bands[:count]
    if count < len(bands) and (last := _unruled_row(table, bands[count].lines, bands[count].top)):
        rows.append(Band(bands[count].top, last[-1].bottom + 1, last))
    return table._replace(bands=rows)


def _holds_footer(table: Table, band: Band) -> bool:
    """Whether the band reaches across the rule above the page's footer."""
    left, *_, right = table.edges
    return not table.gridded and any(
        band.top + SLACK < rule.at < band.bottom - SLACK and _is_wider(rule, left, right)
        for rule in table.page.horizontals
    )


def _is_wider(rule: Rule, left: float, right: float) -> bool:
    return rule.start < left + SLACK and rule.end > right - SLACK


def crosses(line: Line, edge: float) -> bool:
    """Whether text runs across a column's edge, rather than starting anew just after it."""
    if any(abs(word.x0 - 2 - edge) < 0.3 for word in line.words):
        return False
    return any(each.x0 < edge - 1 and each.x1 > edge + 1 for each in line.phrases)


def _fits(table: Table, lines: Sequence[Line]) -> bool:
    """Whether the text keeps to the columns, or at least starts with a number in one of its own."""
    if not lines or lines[0].words[0].raised:
        return False
    if len(lines[0].phrases) > 1 and any(numbers.parse(each.text) for each in lines[0].phrases):
        return True
    return not any(crosses(line, edge) for line in lines for edge in table.edges[1:-1])


def _unruled_row(table: Table, lines: Sequence[Line], rule: float) -> list[Line]:
    """The row beside a page break, which may lack its outer rule. `lines` lead away from the inner one."""
    page, (left, *_, right) = table.page, table.edges
    others = [each.at for each in page.horizontals if _is_wider(each, left, right)]
    row: list[Line] = []
    reached = rule
    for line in lines:
        low, high = sorted((reached, line.baseline))
        in_margin = not MARGIN < line.baseline / page.height < 1 - MARGIN
        if high - low > (1.9 if in_margin and row else 3) * line.size or not _fits(table, [line]):
            break
        if any(low + 1 < level < high - 1 for level in others) or caption(line):
            break
        row.append(line)
        reached = line.baseline
    cells = split(row, table.edges)
    numbered = any(_stands_for_number(cell[0].text) for cell in cells if cell)
    if numbered and sum(map(bool, cells)) > 1:
        return row
    # The rest of a split row has no number. It stands first on its page, and leaves a column blank.
    first = (
        rule < page.height * 3 * MARGIN if row and row[0].baseline < rule else _follows_header(table, rule)
    )
    return row if first and not cells[0] else []


def _follows_header(table: Table, level: float) -> bool:
    header = [line for cell in table.header for line in cell]
    return not table.headless and level - max(line.bottom for line in header) < 2 * header[0].size
