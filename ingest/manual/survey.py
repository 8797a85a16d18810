"""All that the reader makes of a manual, for a user who wants to see why it is refused."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from evgen.ingest import ReadOptions
from evgen.ingest.manual import PageGeometry, locate, page_geometry, read_found
from evgen.ingest.manual.bundles import cover_before
from evgen.ingest.manual.candidates import Candidate
from evgen.ingest.manual.evidence import Confidence, judge
from evgen.ingest.manual.lists import by_promise, pages_within, search
from evgen.ingest.manual.locate import Search
from evgen.ingest.manual.vocabulary import topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.tables.grid import Box, Place, by_page
from evgen.ingest.tables.listing import pages_of
from evgen.model.table_spec import TableSpec
from evgen.system.errors import InputError

MOST_PAGES = 40
_SAMPLE_ROWS = 4


class SeenTable(NamedTuple):
    title: str
    places: Sequence[Place]  # of its part on each page
    headings: Sequence[str]
    sample: Sequence[Sequence[str]]  # the text of its first rows
    rows: int
    proposal: TableSpec  # its name, and the roles that the reader would give its columns
    rejection: str | None  # why it is not taken for the event list


class Survey(NamedTuple):
    title: str
    refusal: InputError | None
    events: int  # if it is not refused
    tables: Sequence[SeenTable]  # those on the pages
    pages: Mapping[int, PageGeometry]  # the most telling ones
    more_pages: int  # that have tables or events too


def survey(path: Path, options: ReadOptions) -> Survey:
    """Raises InputError only if the file, or a page that is asked for, cannot be opened at all."""
    with closing(Pdf(path)) as pdf:
        within = pages_within(pdf, options)
        cover = cover_before(pdf, within[0])
        found, refusal, events = None, None, 0
        try:
            found = search(pdf, cover, options)
            events = sum(len(snapshot.events) for _, snapshot in read_found(pdf, cover, found, options)[0])
        except InputError as error:
            refusal = error
        # If what the user has stated does not fit, show what there is to state.
        found = found or search(pdf, cover, ReadOptions(pages=options.pages))
        telling = list(dict.fromkeys(_telling_pages(pdf, found, refusal, within if options.pages else ())))
        numbers = sorted(telling[:MOST_PAGES] or within[:1])
        tables = _tables_on(pdf, numbers, within, found)
        cells = by_page(
            chain(
                (cell.place for table in tables for cell in table.grid.cells),
                (place for listing in found.sections for place in listing.cells),
            )
        )
        return Survey(
            cover.title,
            refusal,
            events,
            [_seen(table, found, cover.title, is_stated=bool(options.tables)) for table in tables],
            {number: page_geometry(pdf, number, cells.get(number, [])) for number in numbers},
            len(telling[MOST_PAGES:]),
        )


def _telling_pages(
    pdf: Pdf, found: Search, refusal: InputError | None, asked: Sequence[int]
) -> Iterator[int]:
    """The most telling first, with repeats."""
    rejected = by_promise(found)
    yield from [refusal.page] if refusal and refusal.page else []
    yield from (table.pages[0] for table in found.chosen[: MOST_PAGES // 2])
    yield from (table.pages[0] for table in rejected[: MOST_PAGES // 4])
    yield from (page for table in found.chosen for page in table.pages)
    yield from pages_of(found.sections)
    if not (found.chosen or found.sections):
        # The list may be no table at all, so take the pages that say the most about the PMU.
        mentions = {page: len(topics.pmu.findall(pdf.text(page))) for page in found.pages}
        yield from sorted(filter(mentions.get, mentions), key=lambda page: -mentions[page])[: MOST_PAGES // 4]
    yield from (page for table in rejected for page in table.pages)
    yield from asked


def _tables_on(pdf: Pdf, pages: Sequence[int], within: range, found: Search) -> list[Candidate]:
    """The chosen ones, and the others as they would be read if the user stated them."""
    weighed = [each for each in found.tables if set(each.pages).intersection(pages)]
    statable = locate.all_tables(pdf, {*pages, *(each.pages[0] for each in weighed)}, within)
    tables = [each for each in weighed if each in found.chosen]
    for others in (statable, weighed):
        taken = by_page(place for each in tables for place in each.table.places)
        tables += (
            each for each in others if set(each.pages).intersection(pages) and not _overlaps(each, taken)
        )
    return sorted(tables, key=lambda each: (each.pages[0], each.table.parts[0].top))


def _overlaps(table: Candidate, taken: Mapping[int, Sequence[Box]]) -> bool:
    return any(
        other.top < box.bottom and box.top < other.bottom
        for page, box in table.table.places
        for other in taken.get(page, ())
    )


def _seen(table: Candidate, found: Search, document: str, *, is_stated: bool) -> SeenTable:
    rows = table.rows or list(table.grid.rows(0))
    return SeenTable(
        table.title,
        table.table.places,
        table.grid.headings,
        [row.texts for row in rows[:_SAMPLE_ROWS]],
        len(rows),
        table.proposal,
        None if table in found.chosen else _rejection(table, found, document, is_stated=is_stated),
    )


def _rejection(table: Candidate, found: Search, document: str, *, is_stated: bool) -> str:
    for weighed, verdict in found.rejected.items():
        if (weighed.name, weighed.pages, weighed.grid.headings) == (
            table.name,
            table.pages,
            table.grid.headings,
        ):
            return verdict.reason
    if (verdict := judge(table, document)).confidence <= Confidence.UNSHOWN:
        return verdict.reason
    if is_stated:
        return "it is not among the stated tables"
    return "neither its headings nor the text of its page led the search to it"
