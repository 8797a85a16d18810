"""A second count of a list's rows, from the words of its pages alone. It knows nothing of rules or cells."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import takewhile

from evgen.ingest.manual.candidates import Candidate
from evgen.ingest.manual.vocabulary import is_about_something_else, names_events, topics
from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.frames import caption, may_be_header, split
from evgen.ingest.pdf.page import Line, Page
from evgen.ingest.pdf.tables import ends_its_page
from evgen.ingest.pdf.titles import is_heading
from evgen.ingest.tables import numbers
from evgen.ingest.tables.grid import by_page
from evgen.ingest.tables.vocabulary import words

_LONE_NUMBERS = 3  # with no text beside them, that are no longer an accident
_FEWEST_HEADINGS = 3  # that make a line the header of another table

Doubt = tuple[str, int]  # a problem and its page


def unread_rows(table: Candidate, tables: list[Candidate], within: range) -> Iterator[Doubt]:
    """Each sign that the table has more rows than were read. `tables` are all that were found."""
    pdf, parts, after = table.pdf, table.table.parts, table.pages.stop
    counter = _RowCounter(table, tables)
    for part in parts:
        yield from counter.inside(part.page, part.page.between(part.top, part.box.bottom), part.edges)
        yield from counter.outside(part.page, part.page.between(part.box.bottom, part.page.height))
    first = parts[0]
    if (
        not table.table.caption.label
        and counter.opens_page(first.page, first.top)
        and first.page.number - 1 in within
    ):
        before = pdf.page(first.page.number - 1)
        yield from counter.outside(before, before.lines[::-1])
    if after not in within or not ends_its_page(parts[-1]):
        return
    if not pdf.text(after).strip() and pdf.has_picture(after):
        yield "a picture with no text follows the event table, and may hold more of it; run OCR on it", after
    page = pdf.page(after)
    for label, title in filter(None, map(caption, page.between(0, 2 * tolerances.MARGIN * page.height))):
        if label == table.table.caption.label and words.continued.search(title):
            yield f"cannot read the rest of {label}", after
    yield from counter.outside(page, page.lines)


def unread_tables(chosen: list[Candidate], tables: list[Candidate], within: range) -> Iterator[Doubt]:
    """The tables of events beside the chosen ones that only the plain text shows."""
    seen = {each.name for each in tables}
    near = {page for each in chosen for page in range(each.pages[0] - 1, each.pages.stop + 1)}
    for page in sorted(page for page in near if page in within):
        for match in topics.captioned_numbers.finditer(chosen[0].pdf.text(page)):
            label, title = f"Table {match['label']}", match["title"]
            if label not in seen and names_events(title) and not is_about_something_else(title):
                yield f"{label} seems to list events too, but cannot be read", page


def _form(text: str) -> str:
    """How a number is written: `0x1B` and `0x4004` have one form, `27` another."""
    return re.sub(r"[0-9a-f]+", "0", text.lower().replace(" ", ""))


class _RowCounter:
    def __init__(self, table: Candidate, tables: list[Candidate]) -> None:
        assert table.columns
        self._table, self._columns, self._size = table, table.columns, table.table.font_size
        printed = self._columns.texts[self._columns.number]
        self._printed = " ".join(printed)
        self._read = {span for text in printed for span in self._parse(text) or ()}
        self._forms, self._lengths = set(map(_form, printed)), set(map(len, printed))
        known = (each for each in tables if each is table or each.columns or each.table.caption.label)
        self._taken = by_page(place for each in known for place in each.table.places)
        self._column_at = {
            round(cell[0].x0): column
            for part in table.table.parts
            for band in part.bands
            for column, cell in enumerate(split(band.lines, part.edges))
            if cell
        }

    def _parse(self, text: str) -> tuple[range, ...] | None:
        return numbers.parse(text, self._columns.radix) if numbers.is_numeric(text) else None

    def _is_new(self, text: str) -> bool:
        """Whether the text is a number that is written as the list's are, and is not among them."""
        spans = self._parse(text) if _form(text) in self._forms else None
        return spans is not None and not any(spans[0].start in span for span in self._read)

    def inside(self, page: Page, lines: list[Line], edges: list[float]) -> Iterator[Doubt]:
        """Numbers that open a line, or stand apart among the names or the texts, or beside the table."""
        numeric = {self._columns.number, *self._columns.others}
        for line in lines:
            if self._opens_with_new(line) and not self._is_skipped(line):
                yield self._doubt(page, line)
            for each in line.phrases if len(line.phrases) > 1 and not self._is_skipped(line) else ():
                is_astray = bisect_right(edges, (each.x0 + each.x1) / 2) - 1 not in numeric
                is_new = is_astray and len(each.text) in self._lengths and self._is_new(each.text)
                if is_new and not self._is_taken(page, each, besides=edges):
                    yield self._doubt(page, line)

    def outside(self, page: Page, lines: Iterable[Line]) -> Iterator[Doubt]:
        """Lines that read as rows, from the table's edge as far as the next subject."""
        body = (line for line in lines if not self._is_running(page, line))
        lone = 0
        for line in takewhile(lambda each: not self._starts_subject(page, each), body):
            if line.size < self._size - tolerances.NOTE_SMALLER or self._is_skipped(line):
                continue
            has_new = any(self._is_new(each.text) for each in line.phrases)
            has_text = any(
                any(map(str.isalpha, each.text)) and not self._parse(each.text) for each in line.phrases
            )
            lone += has_new and len(line.phrases) == 1
            if (has_new and has_text) or lone == _LONE_NUMBERS or self._is_aligned(line):
                yield self._doubt(page, line)

    def _opens_with_new(self, line: Line) -> bool:
        first = line.words[0]
        is_in_column = self._column_at.get(round(first.x0)) == self._columns.number
        is_prefixed = is_in_column and bool(numbers.parse(first.text))
        return is_prefixed and self._is_new(first.text) and first.text not in self._printed

    def _is_skipped(self, line: Line) -> bool:
        return any(each.text in self._table.spec.skip for each in line.phrases)

    def opens_page(self, page: Page, top: float) -> bool:
        return all(self._is_running(page, line) for line in page.between(0, top))

    def _doubt(self, page: Page, line: Line) -> Doubt:
        return (
            f"{line.text[:160]!r} looks like a row of {self._table}, but is not read as one",
            page.number,
        )

    def _is_aligned(self, line: Line) -> bool:
        columns = {self._column_at.get(round(word.x0)): word for word in line.words}
        number = columns.get(self._columns.number)
        is_number = number and (
            numbers.parse(number.text) or (len(line.phrases) > 1 and self._parse(number.text))
        )
        return bool(is_number) and len(columns.keys() - {None}) > 1

    def _is_running(self, page: Page, line: Line) -> bool:
        """Whether the line stands in a margin, at the height of the same words on a page beside it."""
        if tolerances.MARGIN_REACH < line.baseline / page.height < 1 - tolerances.MARGIN_REACH:
            return False
        pdf = self._table.pdf
        beside = (pdf.page(each) for each in (page.number - 1, page.number + 1) if self._is_near(each))
        return any(
            abs(each.baseline - line.baseline) < 1 and self._is_outermost(other, each)
            for other in beside
            for each in other.lines
        ) or (line is page.lines[-1] and len(self._table.pdf.numbers) == 1)

    def _is_near(self, page: int) -> bool:
        return page in self._table.pdf.numbers and self._table.pages[0] - 1 <= page <= self._table.pages.stop

    def _is_outermost(self, page: Page, line: Line) -> bool:
        """Whether a blank or the page's edge parts the line from the text, and no table holds it."""
        in_margin = not tolerances.MARGIN < line.baseline / page.height < 1 - tolerances.MARGIN
        return (in_margin or line is page.lines[-1]) and not self._is_taken(page, line)

    def _is_taken(self, page: Page, line: Line, besides: list[float] | None = None) -> bool:
        boxes = (box for box in self._taken.get(page.number, ()) if not besides or box.x0 != besides[0])
        return any(
            box.top < line.baseline < box.bottom and box.x0 < line.x1 and line.x0 < box.x1 for box in boxes
        )

    def _starts_subject(self, page: Page, line: Line) -> bool:
        own = " ".join(self._columns.headings).split()
        is_header = len(line.phrases) >= _FEWEST_HEADINGS and may_be_header([line])
        is_alike = abs(line.size - self._size) < tolerances.TEXT_LARGER
        is_anothers = is_header and is_alike and not set(line.text.split()).issubset(own)
        is_title = is_heading(line, self._size + tolerances.TEXT_LARGER) and not self._is_aligned(line)
        is_captioned = (caption(line) or (self._table.name,))[0] != self._table.name
        return is_captioned or is_title or is_anothers or self._is_taken(page, line)
