"""Finding a document's event lists: by its outline first, by a scan of its text if that fails."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from evgen.ingest.manual.candidates import NumberedTable, Standing, event_tables, numbered_tables
from evgen.ingest.manual.event_headings import may_hold_heads
from evgen.ingest.manual.sections import read_sections
from evgen.ingest.manual.vocabulary import is_about_something_else, topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.pdf.finder import Wanted
from evgen.ingest.pdf.tables import find_tables
from evgen.ingest.tables.columns import may_head_events
from evgen.ingest.tables.grid import by_page
from evgen.ingest.tables.listing import Listing, pages_of
from evgen.ingest.tables.vocabulary import words
from evgen.system.errors import InputError, NoEventsError

_SHORT_DOCUMENT = 60  # pages, which take no time to scan
# In a page's plain text: a caption that ends in "events", and two rows soon after it.
_CAPTIONED_NUMBERS = re.compile(
    r"^Table (?P<label>[\w.-]{1,9}\d):? (?P<title>[A-Z].{0,80}[Ee]vents) ?\r\n"
    r"(?:(?:.*\n){0,12}?0x.*(?:\n|\Z)){2}",
    re.MULTILINE,
)


class Found(NamedTuple):
    listings: list[Listing]
    warnings: list[str]


def find_listings(pdf: Pdf, pages: tuple[int, int] | None) -> Found:
    if pages:
        return _on_pages(pdf, *pages)
    tables, sections = _by_outline(pdf), []
    if not tables:
        tables = _tables(pdf, pdf.numbers, pdf.numbers)
        sections = _sections(pdf, pdf.numbers, tables)
    chosen = event_tables(tables)
    for table in chosen:
        if table.caption.continued:
            problem = f"{table.caption.label} continues here, but its start cannot be found"
            raise pdf.fault(f"{problem}; to read just this part, give --pages", table.pages[0])
    listings = _read(pdf, chosen, tables, pdf.numbers) + sections
    if not any(listing.entries for listing in listings):
        raise _nothing_found(pdf, pdf.numbers)
    return Found(listings, [])


def _by_outline(pdf: Pdf) -> list[NumberedTable]:
    """The tables in the sections that promise events; none if there is any sign of more elsewhere."""
    # A guide to the PMU may spread its events over any of its chapters.
    if len(pdf.numbers) <= _SHORT_DOCUMENT or topics.pmu.search(pdf.text(1)):
        return []
    pages = set(_outlined_pages(pdf))
    tables = _tables(pdf, pages | {page - 1 for page in pages if page > 1}, pdf.numbers)
    chosen = event_tables(tables)
    starts_early = any(table.caption.continued or table.pages[0] not in pages for table in chosen)
    if starts_early or any(_unread(pdf, chosen, tables, pdf.numbers)):
        return []
    is_sure = any(table.standing == Standing.SURE for table in chosen)
    rest = sorted(pages.difference(*(table.pages for table in tables)))
    return tables if is_sure and not _sections(pdf, rest, tables) else []


def _on_pages(pdf: Pdf, first: int, last: int) -> Found:
    """The user vouches for these pages, so any table of numbers and text will do if there is no better."""
    if not 1 <= first <= last <= len(pdf.numbers):
        raise pdf.fault(f"--pages {first}-{last} is outside its pages, 1-{len(pdf.numbers)}")
    pages = range(first, last + 1)
    tables = _tables(pdf, pages, pages)
    listings = _read(pdf, event_tables(tables), tables, pages) + _sections(pdf, pages, tables)
    if not listings:
        tables = _tables(pdf, pages, pages, any_headings=True)
        listings = _read(pdf, tables, tables, pages)
    if not any(listing.entries for listing in listings):
        raise _nothing_found(pdf, pages)
    problem = "--pages leaves out this part of the event list"
    return Found(listings, [f"{pdf.path}, page {page}: {problem}" for page in _cut_off(pdf, pages, listings)])


def _cut_off(pdf: Pdf, pages: range, listings: list[Listing]) -> Iterator[int]:
    """The pages just outside the range on which a list goes on."""
    wider = range(max(pages[0] - 1, 1), min(pages[-1] + 1, len(pdf.numbers)) + 1)
    read = pages_of(listings)
    spans: list[Container[int]] = [table.pages for table in _tables(pdf, wider, wider, any_headings=True)]
    if not listings[-1].is_table:
        spans.append(pages_of(_sections(pdf, wider, [])))
    for inside, outside in ((pages[0], wider[0]), (pages[-1], wider[-1])):
        if inside != outside and inside in read and any(inside in span and outside in span for span in spans):
            yield outside


def _tables(
    pdf: Pdf, pages: Iterable[int], within: range, *, any_headings: bool = False
) -> list[NumberedTable]:
    wanted = Wanted(words.event.search, may_head_events, _heads_events)
    wanted = wanted._replace(page=bool, ruled=bool) if any_headings else wanted
    return list(numbered_tables(pdf, find_tables(pdf, pages, within, wanted)))


def _heads_events(headings: list[str]) -> bool:
    return any(words.event_number.search(each) or words.mnemonic.search(each) for each in headings)


def _read(pdf: Pdf, chosen: list[NumberedTable], tables: list[NumberedTable], within: range) -> list[Listing]:
    taken = by_page(
        place for table in tables if table.standing or table.caption.label for place in table.boxes
    )
    for table in chosen:
        table.check_whole(taken, within)
    for label, page in _unread(pdf, chosen, tables, within):
        raise pdf.fault(f"{label} seems to list events too, but cannot be read", page)
    return [listing for table in chosen for listing in table.read()]


def _unread(
    pdf: Pdf, chosen: list[NumberedTable], tables: list[NumberedTable], within: range
) -> Iterator[tuple[str, int]]:
    """The label and page of each table beside the chosen ones that only the plain text shows."""
    seen = {table.caption.label for table in tables}
    near = {page for table in chosen for page in (table.pages[0] - 1, *table.pages, table.pages[-1] + 1)}
    for page in sorted(page for page in near if page in within):
        for match in _CAPTIONED_NUMBERS.finditer(pdf.text(page)):
            label = f"Table {match['label']}"
            if label not in seen and not is_about_something_else(match["title"]):
                yield label, page


def _sections(pdf: Pdf, pages: Sequence[int], tables: list[NumberedTable]) -> list[Listing]:
    likely = [page for page in pages if may_hold_heads(pdf.text(page))]
    # The page before may hold the list's heading, and those after the end of its last event.
    near = {page + step for page in likely for step in (-1, 0, 1, 2)}.intersection(pages)
    return read_sections(pdf, sorted(near), [place for table in tables for place in table.boxes])


def _outlined_pages(pdf: Pdf) -> Iterator[int]:
    """The pages of every section whose title promises events, or the PMU with no finer titles below."""
    outline = pdf.outline
    for index, bookmark in enumerate(outline):
        title = bookmark.title
        is_leaf = index + 1 == len(outline) or outline[index + 1].level <= bookmark.level
        promising = topics.events_title.search(title) or (is_leaf and topics.pmu_title.search(title))
        if not promising or is_about_something_else(title) or topics.passing_mention.search(title):
            continue
        if first := pdf.page_of(bookmark):
            later = (outline[each] for each in range(index + 1, len(outline)))
            after = next((pdf.page_of(each) for each in later if each.level <= bookmark.level), None)
            yield from range(first, max(first, after or len(pdf.numbers)) + 1)


def _nothing_found(pdf: Pdf, pages: range) -> InputError:
    if not any(pdf.text(page).strip() for page in pages):
        return pdf.fault("the pages hold no text, as in a scan; run OCR on it, or get the vendor's own PDF")
    if pages != pdf.numbers:
        return NoEventsError(pdf.path, f"found no list of PMU events on pages {pages[0]}-{pages[-1]}")
    return NoEventsError(
        pdf.path, "found no list of PMU events; if there is one, name its pages with --pages"
    )
