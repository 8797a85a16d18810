"""Event lists that give each event a section: a heading with its number and mnemonic, then"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from evgen.ingest.manual.event_headings import (
    NAME_FIRST,
    EventHeading,
    PlacedLine,
    event_number_in,
    find_headings,
    is_unread_heading,
)
from evgen.ingest.manual.vocabulary import topics
from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.pdf.frames import caption
from evgen.ingest.pdf.margins import without_margins
from evgen.ingest.pdf.page import Line, bounds, usual_size
from evgen.ingest.pdf.paragraphs import paragraphs
from evgen.ingest.pdf.titles import Headings, is_heading
from evgen.ingest.pdf.tolerances import SLACK
from evgen.ingest.tables.grid import Box, Place, by_page
from evgen.ingest.tables.listing import Entry, Listing, Skip
from evgen.ingest.tables.text import carry_over, run_on
from evgen.ingest.tables.vocabulary import is_mnemonic, words

_LONGEST_HEAD = 3  # lines


def read_sections(
    pdf: Pdf, numbers: Sequence[int], lists: Iterable[Place], tables: Iterable[Place]
) -> list[Listing]:
    """The sections on these pages. They leave out tables that are `lists`, and start in no table."""
    listed, tabled = by_page(lists), by_page(tables)
    pages = without_margins([pdf.page(number) for number in numbers])
    lines = (PlacedLine(page, line) for page, lines in pages for line in lines if line.text)
    texts = [each for each in lines if not _is_in(each, listed)]
    free = [index for index, each in enumerate(texts) if not _is_in(each, tabled)]
    heads = {free[index]: head for index, head in find_headings([texts[i] for i in free]).items()}
    if not heads or not _speaks_of_counting(pdf, [texts[index].page.number for index in heads]):
        return []
    listings = list(_Guide(pdf, texts, heads, set(free)).listings())
    # A second count, by words alone: a line with a number and a mnemonic must be about a known event.
    known = {head.code for head in heads.values()}
    for page, line in (texts[index] for index in free if min(heads) < index < max(heads)):
        if (code := event_number_in(line.text)) is not None and code not in known:
            raise pdf.fault(
                f"{line.text[:160]!r} looks like an event's heading, but is not read as one", page.number
            )
    return [each for each in listings if not any(map(topics.other_monitor.search, each.titles[:1]))]


def _is_in(text: PlacedLine, boxes: Mapping[int, list[Box]]) -> bool:
    return any(box.top < text.line.baseline < box.bottom for box in boxes.get(text.page.number, ()))


def _speaks_of_counting(pdf: Pdf, pages: list[int]) -> bool:
    """Lists of other things, such as commands or error codes, are set in the same way."""
    texts = [pdf.text(number) for number in sorted(set(pages))]
    if topics.pmu.search(pdf.text(1)) and words.event.search(pdf.text(1) + texts[0]):
        return True
    fitting = sum(bool(topics.counting.search(text)) for text in texts)
    return any(map(words.event.search, texts)) and 2 * fitting >= len(texts)


class _Guide:
    def __init__(
        self, pdf: Pdf, texts: list[PlacedLine], heads: dict[int, EventHeading], free: set[int]
    ) -> None:
        self._free = free  # the lines that stand in no table
        self._pdf, self._texts, self._heads = pdf, texts, heads
        openings = (texts[i + head.length].line for i, head in heads.items() if i + head.length < len(texts))
        self._size = usual_size(openings)  # of the running text
        self._right = max(each.line.x1 for each in texts[min(heads) : max(heads) + 2])
        self._bookmarks = {bookmark.title for bookmark in pdf.outline}

    def listings(self) -> Iterator[Listing]:
        """A list for each run of events under the same headings."""
        headings, listing, index, model = Headings(), None, 0, self._texts[min(self._heads)].line
        while index < len(self._texts):
            if index not in self._heads:
                self._refuse_if_unread(index, model)
                if self._is_heading(self._texts[index].line):
                    headings.add(self._texts[index].line, self._texts[index - 1].line)
                index += 1
                continue
            if listing is None or listing.titles != headings.titles:
                listing = Listing(None, headings.titles, is_table=False)
                yield listing
            model, end = self._texts[index].line, self._end_of_section(index)
            self._add(listing, index, end)
            index = end

    def _is_heading(self, line: Line) -> bool:
        return is_heading(line, self._size) or line.text in self._bookmarks

    def _refuse_if_unread(self, index: int, model: Line) -> None:
        if index in self._free and is_unread_heading(self._texts, index, model):
            page, line = self._texts[index]
            raise self._pdf.fault(f"cannot read the event heading {line.text[:160]!r}", page.number)

    def _end_of_head(self, start: int) -> int:
        """The index after the last line of a heading, which may wrap."""
        first, end = self._texts[start].line, start + self._heads[start].length
        while end < min(len(self._texts), start + _LONGEST_HEAD) and end not in self._heads:
            above, line = self._texts[end - 1].line, self._texts[end].line
            close = (
                line.size == first.size
                and 0 < line.baseline - above.baseline < tolerances.LOOSE_LEADING * first.size
            )
            full = (
                above.x1 + first.size + line.words[0].x1 - line.x0 > self._right
                and line.x0 < first.x0 + SLACK
            )
            if not close or not (full or first.size > self._size + tolerances.NOTE_SMALLER):
                break
            end += 1
        return end

    def _end_of_section(self, start: int) -> int:
        """A table belongs to the event above it if the next event follows, and not another subject."""
        first, captioned = self._texts[start].line, None
        for index in range(self._end_of_head(start), len(self._texts)):
            page, line = self._texts[index]
            if index in self._heads:
                return index
            self._refuse_if_unread(index, first)
            is_title = line.size > first.size - tolerances.NOTE_SMALLER and self._is_heading(line)
            if (is_title and not topics.subheading.fullmatch(line.text)) or page.number > self._texts[
                index - 1
            ].page.number + 1:
                return captioned or index
            captioned = captioned or (index if caption(line) else None)
        return captioned or len(self._texts)

    def _add(self, listing: Listing, start: int, end: int) -> None:
        head, body_start = self._heads[start], self._end_of_head(start)
        if head.is_reserved:
            page, line = self._texts[start]
            listing.skipped.append(Skip("reserved", Place(page.number, bounds([line])), f"{head.code:#x}"))
            return
        name, title = head.name, head.title
        for index in range(start + head.length, body_start):
            more, unfinished = (
                self._texts[index].line.text,
                self._texts[index - 1].line.text.endswith(name or " "),
            )
            if name and unfinished and (rest := NAME_FIRST.fullmatch(more)) and is_mnemonic(rest["name"]):
                name, title = name + rest["name"], rest["title"] or ""
            else:
                title = run_on(title, more)
        body: list[str] = []
        for _, lines in _lines_by_page(self._texts[body_start:end]):
            body = carry_over(body, paragraphs(lines, self._right))
        places = [Place(number, bounds(lines)) for number, lines in _lines_by_page(self._texts[start:end])]
        listing.entries.append(Entry(head.code, name, [title, *body] if title else body, places))
        listing.cells += places


def _lines_by_page(texts: Iterable[PlacedLine]) -> Iterator[tuple[int, list[Line]]]:
    for number, group in groupby(texts, key=lambda each: each.page.number):
        yield number, [each.line for each in group]
