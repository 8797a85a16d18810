"""Finding the tables on a page: their headers, their columns, and where the next subject starts."""

from collections.abc import Callable, Iterator
from itertools import accumulate, chain, islice, pairwise
from math import inf
from typing import NamedTuple

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.frames import (
    Band,
    Frame,
    caption,
    is_tight,
    may_be_header,
    ruled_frames,
    split,
    stacks,
    unruled_frames,
    verticals_across,
)
from evgen.ingest.pdf.page import Line, Page, bounds, phrases, usual_size
from evgen.ingest.pdf.paragraphs import text_of
from evgen.ingest.pdf.table_part import TablePart, unruled_row, with_rows
from evgen.ingest.pdf.tolerances import INSET, MARGIN, SLACK
from evgen.ingest.tables import numbers
from evgen.ingest.tables.grid import Box
from evgen.ingest.tables.vocabulary import words

_MOST_FRAMES = 60  # on a page; more are the lines of a drawing
_MOST_COLUMNS = 24
_LONGEST_HEADING = 14  # words


class Wanted(NamedTuple):
    """The tables that the caller is after on a page. Others are not worth cutting into cells."""

    ruled: Callable[[list[str]], bool]  # by a table's headings
    unruled: Callable[[list[str]], bool]  # the same, where nothing but the words shows that there is a table


def find_parts(page: Page, before: TablePart | None, wanted: Wanted, label: str | None) -> list[TablePart]:
    """The wanted tables, and the rest of the table `before`, which has this label, if it has no header."""
    found: list[TablePart] = []
    for frame in chain(islice(ruled_frames(page), _MOST_FRAMES), unruled_frames(page, wanted.unruled)):
        for index, band in enumerate(frame.bands):
            if any(each.top - SLACK <= (band.top + band.bottom) / 2 < each.box.bottom for each in found):
                continue
            rest = frame._replace(bands=frame.bands[index:])
            earlier = before if index < 2 and not found else None
            fused = earlier and 0 < len(_below_header(band, earlier.header).lines) < len(band.lines)
            table = None if fused else _headed(page, rest, wanted.ruled, earlier)
            table = table and _with_banners(table, frame.bands[:index])
            if table := table or (earlier and _headless(page, rest, earlier, label)):
                found.append(table)
    return sorted(found, key=lambda table: table.top)


def _headed(
    page: Page, frame: Frame, wanted: Callable[[list[str]], bool], before: TablePart | None
) -> TablePart | None:
    """The table whose header is the frame's first band."""
    left, right, (head, *rest) = frame
    if not rest or not may_be_header(head.lines):
        return None
    inner = _inner_verticals(page, left, right, head)
    header = split(head.lines, [left, *inner, right]) if inner else stacks(head.lines)
    headings = [text_of(cell) for cell in header]
    if (
        not 2 <= len(header) <= _MOST_COLUMNS
        or max(len(each.split()) for each in headings) > _LONGEST_HEADING
    ):
        return None
    if not any(headings) or not wanted(headings):
        return None
    rest = _until_next_subject(page, rest, head)
    if not inner:
        header = list(_parted(header, rest))
        headings = [text_of(cell) for cell in header]
    headed = list(map(bounds, header)) if not inner else []
    edges = [left, *(inner or _verticals_below(page, frame, headed) or _gutters(headed, rest)), right]
    if before and before.headings == headings and not inner and not any(map(_starts_as_row, rest)):
        edges = _edges_from(before, left)  # the end of a split row alone does not show the columns
    return with_rows(TablePart(page, edges, header, head.top, [], bool(inner)), rest)


def _with_banners(table: TablePart, above: list[Band]) -> TablePart:
    """The table with the titles that its grid holds above the header, each across all columns."""
    left, *_, right = table.edges
    for band in reversed(above):
        sides = verticals_across(table.page, Box(left - SLACK, band.top, right + SLACK, band.bottom))
        is_boxed = len(sides) == 2 and sides[1] - sides[0] > right - left - 2 * SLACK
        if not (table.gridded and is_boxed and is_tight(band)) or any(map(caption, band.lines)):
            break
        table = table._replace(top=band.top, banners=(band, *table.banners))
    return table


def _parted(header: list[list[Line]], bands: list[Band]) -> Iterator[list[Line]]:
    """Two headings may stand too close to tell apart, but for a column that starts below the second."""
    starts = {round(each.x0) for band in bands for each in phrases(band.lines[:1])}
    for cell in header:
        words = sorted(word for line in cell for word in line.words)
        gaps = zip(accumulate((word.x1 for word in words), max), words[1:], strict=False)
        cuts = [word.x0 for end, word in gaps if word.x0 - end > tolerances.WIDEST_BLANK * word.size]
        yield from split(cell, [-inf, *(cut for cut in cuts if round(cut) in starts), inf])


def _verticals_below(page: Page, frame: Frame, headings: list[Box]) -> list[float]:
    """The first row's vertical rules, if one stands between each two headings; shading hides the header's."""
    row = next((band for band in frame.bands[1:] if band.lines), frame.bands[0])
    inner = _inner_verticals(page, frame.left, frame.right, row)
    gaps = list(pairwise(headings))
    fits = len(inner) == len(gaps) and all(a.x1 < x < b.x0 for x, (a, b) in zip(inner, gaps, strict=True))
    return inner if fits else []


def _edges_from(before: TablePart, left: float) -> list[float]:
    """Odd and even pages may have different margins."""
    return [edge + left - before.edges[0] for edge in before.edges]


def _inner_verticals(page: Page, left: float, right: float, band: Band) -> list[float]:
    """Those at the band's foot, since a heading above may span several columns."""
    return verticals_across(page, Box(left + SLACK, band.bottom - 2 * SLACK, right - SLACK, band.bottom))


def _headless(page: Page, frame: Frame, before: TablePart, label: str | None) -> TablePart | None:
    """The frame as more of the table `before`: it opens the page, and has the same columns and no header."""
    left, right, bands = frame
    if any(caption(line) and words.continued.search(line.text) for line in bands[0].lines[:1]) and bands[1:]:
        return None  # the frame's sides reach up to the caption
    edges = _edges_from(before, left)
    inner = _inner_verticals(page, left, right, bands[0])
    if abs(right - edges[-1]) > SLACK or any(min(abs(x - edge) for edge in edges) > SLACK for x in inner):
        return None
    if not before.gridded and not before.bands:  # a header alone did not show where the columns part
        edges[1:-1] = _gutters(list(map(bounds, before.header)), bands)
    table = before._replace(page=page, edges=edges, headless=True, banners=())
    above = page.between(tolerances.EDGE * page.height, bands[0].top)
    if opening := unruled_row(table, above[::-1], bands[0].top)[::-1]:
        bands = [Band(opening[0].top - 1, bands[0].top, opening), *bands]
    size = usual_size(line for cell in before.header for line in cell)
    for line in above[: len(above) - len(opening)]:
        is_body = (
            line.top > MARGIN * page.height or line.size > size + tolerances.LARGEST_IN_ROW or caption(line)
        )
        repeats_caption = table.gridded and label and (caption(line) or ("",))[0] == label
        if is_body and not repeats_caption and not words.continued.search(line.text):
            return None
    top, bands = bands[0].top, [_below_header(bands[0], before.header), *bands[1:]]
    bands = bands if bands[0].lines or len(bands) == 1 else bands[1:]
    if _looks_like_header(bands[0]) and all(split(bands[0].lines, edges)):
        return None
    table = with_rows(table._replace(top=top), _until_next_subject(page, bands, bands[0]))
    return table if table.bands else None


def _below_header(band: Band, header: list[list[Line]]) -> Band:
    """The band without the header, if it repeats it with no rule below."""
    printed = sorted(word.text for cell in header for line in cell for word in line.words)
    seen: list[str] = []
    for count, line in enumerate(band.lines, 1):
        seen += (word.text for word in line.words)
        if len(seen) == len(printed) and sorted(seen) == printed:
            return Band(line.bottom, band.bottom, band.lines[count:])
    return band


def _looks_like_header(band: Band) -> bool:
    cells = [text_of(cell) for cell in stacks(band.lines)] if may_be_header(band.lines) else []
    return len(cells) > 1 and not any(map(numbers.stands_for_number, cells))


def _gutters(headings: list[Box], bands: list[Band]) -> Iterator[float]:
    """Between each two headings, the right side of the channel that the least of the rows' text crosses."""
    body = list(phrases(line for band in bands for line in _row_lines(band)))
    for left, right in pairwise(headings):
        place = right.x0 - tolerances.HAIR
        if not any(abs(each.x0 - right.x0) < tolerances.HAIR for each in body):
            ends = sorted(each.x1 for each in body if left.x1 < each.x1 < right.x0)
            place = min([left.x1, *ends], key=lambda x: sum(each.x0 < x < each.x1 for each in body))
        yield min([right.x0, *(each.x0 for each in body if each.x0 > place)]) - INSET


def _row_lines(band: Band) -> list[Line]:
    """The band's lines, but for any notes or running text below the last of a table's rows."""
    row = band.lines[:1]
    for above, line in pairwise(band.lines):
        if (
            abs(line.size - above.size) > tolerances.SIZE_SLIP
            or line.baseline - above.baseline > tolerances.PARAGRAPH_STEP * line.size
            or caption(line)
        ):
            break
        row.append(line)
    return row if any(len(line.phrases) > 1 for line in row) else []


def _until_next_subject(page: Page, bands: list[Band], head: Band) -> list[Band]:
    """The bands up to the one in which the running text resumes, which is left open."""
    size, sides = usual_size(head.lines), verticals_across(page, Box(0, head.top, page.width, head.bottom))
    for index, (band, following) in enumerate(pairwise(bands)):
        if set(sides) & set(verticals_across(page, Box(0, band.top, page.width, band.bottom))):
            continue
        titled = any(line.size > size + tolerances.TITLE_LARGER for line in band.lines)
        captioned = any(caption(line) and len(line.phrases) < 3 for line in band.lines[-2:])
        loose = not is_tight(band) or (len(band.lines) > 1 and not _starts_as_row(band))
        before_header = following.bottom < page.height and _looks_like_header(following)
        if (captioned and (before_header or not _starts_as_row(band))) or (
            before_header and (titled or loose)
        ):
            return [*bands[:index], band._replace(bottom=page.height)]
    return bands


def _starts_as_row(band: Band) -> bool:
    lines = band.lines[:4]
    if not lines or lines[0].top - band.top > tolerances.ROW_PADDING * lines[0].size:
        return False
    starts = [each for each in phrases(lines) if not caption(each)]
    numbered = (numbers.parse(each.words[0].text) or each.text.isdigit() for each in starts)
    return len(starts) > len(lines) and any(numbered)
