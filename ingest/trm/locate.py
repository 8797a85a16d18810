"""Finding a document's event lists: by its outline first, by a scan of its text if that fails."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evgen.errors import NoEventsError
from evgen.ingest.trm import vocabulary as words
from evgen.ingest.trm.listing import Listing
from evgen.ingest.trm.pdf import Pdf
from evgen.ingest.trm.sections import may_hold_sections, read_sections
from evgen.ingest.trm.tabular import EventTable, event_tables, find_runs

_EVENTS_TITLE = re.compile(
    r"\bevents\b|\bevent (?:list|desc|defin|code|num|enc|summ|table|ref|selection|types)", re.I
)
_PMU_TITLE = re.compile(r"(?:PMUs?|performance monitor(?:s|ing)?(?: unit)?|performance counters)\)?$", re.I)
_PASSING_MENTION = re.compile(r"\b(?:export|use of|interaction|access)", re.I)


class Found(NamedTuple):
    listings: list[Listing]
    warnings: list[str]


def locate(pdf: Pdf, pages: tuple[int, int] | None) -> Found:
    if pages:
        return _on_pages(pdf, *pages)
    tables = _tables(pdf, hinted := set(_outlined_pages(pdf)))
    whole = [table for table in tables if not table.doubt()]
    # A guide spreads its events over all its chapters, so the outline cannot narrow the search.
    if not whole or any(table.caption.continued for table in whole) or _sections(pdf, hinted, tables):
        tables = _tables(pdf, pdf.numbers)
        whole = [table for table in tables if not table.doubt()]
        listings = _read(whole) + _sections(pdf, pdf.numbers, tables)
    else:
        listings = _read(whole)
    for table in whole:
        _check_whole(pdf, table)
    if not any(listing.entries for listing in listings):
        raise _nothing_found(pdf, pdf.numbers, tables)
    return Found(listings, [])


def _on_pages(pdf: Pdf, first: int, last: int) -> Found:
    """The user vouches for these pages, so any table of numbers and text will do if there is no better."""
    if not 1 <= first <= last <= len(pdf.numbers):
        raise pdf.fault(f"--pages {first}-{last} is outside its pages, 1-{len(pdf.numbers)}")
    pages = range(first, last + 1)
    tables = list(event_tables(pdf, find_runs(pdf, pages, pages, any_headings=False)))
    listings = _read(table for table in tables if not table.doubt()) + _sections(pdf, pages, tables, pages)
    if not listings:
        listings = _read(event_tables(pdf, find_runs(pdf, pages, pages, any_headings=True)))
    if not any(listing.entries for listing in listings):
        raise _nothing_found(pdf, pages, [])
    return Found(listings, list(_cut_off(pdf, pages, listings)))


def _cut_off(pdf: Pdf, pages: range, listings: list[Listing]) -> Iterator[str]:
    wider = range(max(pages[0] - 1, 1), min(pages[-1] + 1, len(pdf.numbers)) + 1)
    read = {page for listing in listings for page in listing.pages}
    spans = [table.pages for table in event_tables(pdf, find_runs(pdf, wider, wider, any_headings=True))]
    for inside, outside in ((pages[0], wider[0]), (pages[-1], wider[-1])):
        if inside != outside and inside in read:
            in_sections = not listings[-1].is_table and _sections(pdf, wider, [], wider)
            more = [page for listing in in_sections or () for page in listing.pages]
            if outside in more or any(inside in span and outside in span for span in spans):
                yield f"{pdf.path}, page {outside}: --pages leaves out this part of the event list"


def _tables(pdf: Pdf, pages: Iterable[int]) -> list[EventTable]:
    return list(event_tables(pdf, find_runs(pdf, pages, pdf.numbers, any_headings=False)))


def _read(tables: Iterable[EventTable]) -> list[Listing]:
    return [listing for table in tables for listing in table.read()]


def _sections(
    pdf: Pdf, pages: Iterable[int], tables: list[EventTable], within: range | None = None
) -> list[Listing]:
    inner = {page for table in tables for page in table.pages[1:-1]}
    likely = [page for page in pages if page not in inner and may_hold_sections(pdf.text(page))]
    likely = [
        page for page in likely if words.COUNTING.search(pdf.text(page)) or words.EVENT.search(pdf.text(page))
    ]
    # The page before may hold the list's heading, and the page after the end of its last event.
    reach = 1 if within or len(likely) > len(tables) * 2 else 0
    near = {page + step for page in likely for step in range(-reach, reach + 1)}
    boxes = [place for table in tables for place in table.boxes()]
    return read_sections(pdf, sorted(page for page in near if page in (within or pdf.numbers)), boxes)


def _outlined_pages(pdf: Pdf) -> Iterator[int]:
    """The pages of every section whose title promises events, or the PMU with no finer titles below."""
    outline = pdf.outline
    for index, bookmark in enumerate(outline):
        title = bookmark.title
        is_leaf = index + 1 == len(outline) or outline[index + 1].level <= bookmark.level
        promising = _EVENTS_TITLE.search(title) or (is_leaf and _PMU_TITLE.search(title))
        if not promising or words.is_about_something_else(title) or _PASSING_MENTION.search(title):
            continue
        if first := pdf.page_of(bookmark):
            later = (outline[each] for each in range(index + 1, len(outline)))
            after = next((pdf.page_of(each) for each in later if each.level <= bookmark.level), None)
            yield from range(first, max(first, after or len(pdf.numbers)) + 1)


def _check_whole(pdf: Pdf, table: EventTable) -> None:
    if table.caption.continued:
        problem = f"{table.caption.label} continues here, but its start cannot be found"
        raise pdf.fault(f"{problem}; to read just this part, give --pages", table.pages[0])
    if stray := table.stray_row():
        raise pdf.fault(f"cannot tell whether {stray[1][:160]!r} is a row of the event table", stray[0])
    after = table.pages[-1] + 1
    if after in pdf.numbers and not pdf.text(after).strip() and pdf.has_picture(after):
        problem = "a picture with no text follows the event table, and may hold more of it"
        raise pdf.fault(f"{problem}; run OCR on it, or give --pages", after)


def _nothing_found(pdf: Pdf, pages: range, tables: list[EventTable]) -> Exception:
    if not any(pdf.text(page).strip() for page in pages):
        return pdf.fault("the pages hold no text, as in a scan; run OCR on it, or get the vendor's own PDF")
    if pages != pdf.numbers:
        return NoEventsError(pdf.path, f"found no list of PMU events on pages {pages[0]}-{pages[-1]}")
    problem = "found no list of PMU events"
    for table in tables[:1]:
        problem += f" (the table on page {table.pages[0]} is none: {table.doubt()})"
    return NoEventsError(pdf.path, f"{problem}; if there is one, name its pages with --pages")
