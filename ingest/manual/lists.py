"""From what a search has found to the document's event lists, or to a refusal that shows a way forward."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from evgen.ingest import ReadOptions
from evgen.ingest.manual import bundles, encodings, locate, paging
from evgen.ingest.manual.candidates import Candidate
from evgen.ingest.manual.cover import Cover
from evgen.ingest.manual.evidence import Confidence, may_add_events
from evgen.ingest.manual.locate import Search
from evgen.ingest.manual.recount import unread_rows, unread_tables
from evgen.ingest.manual.vocabulary import names_events, topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.tables import specs
from evgen.ingest.tables.grid import GridError
from evgen.ingest.tables.listing import Listing, pages_of
from evgen.model.table_spec import TableSpec
from evgen.system.errors import InputError, NoEventsError

_MOST_REASONS = 8  # in a refusal
_PMU_CHAPTER = 30  # pages on either side of a list, in which the rest of its selector may be described


class Lists(NamedTuple):
    listings: list[Listing]
    tables: list[Candidate]  # that they come from
    warnings: list[InputError]
    rejected: list[InputError]


def find_lists(pdf: Pdf, cover: Cover, found: Search, options: ReadOptions) -> Lists:
    within = pages_within(pdf, options)
    pages = sorted({*pages_of(found.sections), *(page for each in found.chosen for page in each.pages)})
    if not pages:
        raise _nothing_found(pdf, found, options)
    paging.check_one_to_a_sheet(pdf, pages)
    if not (options.pages and options.pmu):
        bundles.check_one_document(pdf, cover, found.pages, pages)
    with drafting(found.chosen, options):
        listings = _read(pdf, found, pages)
        _check_whole(pdf, found, options, within)
    if not any(listing.entries for listing in listings):
        raise _nothing_found(pdf, found, options)
    warnings = []
    for problem, page, is_outside in paging.missing_pages(pdf, listings, has_cover=bool(cover.title)):
        if not (options.pages and is_outside):
            raise pdf.fault(problem, page)
        warnings.append(pdf.fault(problem.partition(";")[0], page))
    if options.pages:
        problem = "--pages leaves out this part of the event list"
        warnings += (pdf.fault(problem, page) for page in _cut_off(pdf, within, listings))
    rejected = [pdf.fault(_why_not(each, found), each.pages[0]) for each in found.rejected]
    return Lists(listings, found.chosen, warnings, rejected)


def pages_within(pdf: Pdf, options: ReadOptions) -> range:
    first, last = options.pages or (1, len(pdf.numbers))
    if not 1 <= first <= last <= len(pdf.numbers):
        raise pdf.fault(f"--pages {first}-{last} is outside its pages, 1-{len(pdf.numbers)}")
    return range(first, last + 1)


@contextmanager
def drafting(tables: list[Candidate], options: ReadOptions) -> Iterator[None]:
    """Add to a refusal a draft of what the user could state about these tables."""
    try:
        yield
    except InputError as error:
        raise InputError(error.path, error.problem, page=error.page, advice=_draft(tables, options)) from None


def _draft(tables: list[Candidate], options: ReadOptions) -> str:
    drafts = [(each.proposal, each.grid.headings) for each in tables]
    return specs.draft(tables[0].pdf.path, options, drafts) if tables else ""


def search(pdf: Pdf, cover: Cover, options: ReadOptions) -> Search:
    within = pages_within(pdf, options)
    try:
        general = specs.check_all(options.tables)
    except specs.SpecError as error:
        raise pdf.fault(str(error)) from None
    if options.tables and not general:
        return locate.search_stated(pdf, options.tables, within)
    found = (
        locate.search_pages(pdf, cover.title, within) if options.pages else locate.search(pdf, cover.title)
    )
    for table in found.chosen if general else ():
        table.state(general or TableSpec())
    try:
        for listing in found.sections:
            listing.apply(general or TableSpec())
    except GridError as error:
        raise pdf.fault(error.problem, error.place.page) from None
    return found


def _read(pdf: Pdf, found: Search, pages: list[int]) -> list[Listing]:
    """The lists, if each gives its events' whole selectors."""
    for table in found.chosen:
        encodings.check_columns(table, found.tables)
    encodings.check_counters(found.chosen)
    around = range(max(pages[0] - _PMU_CHAPTER, 1), min(pages[-1] + _PMU_CHAPTER, len(pdf.numbers)) + 1)
    encodings.check_unit_masks(
        pdf, found.pages if found.is_outlined else around, found.chosen, found.sections
    )
    listings = [listing for table in found.chosen for listing in table.listings]
    for table in found.chosen:
        encodings.check_rows(table, found.sections)
    return listings + found.sections


def _check_whole(pdf: Pdf, found: Search, options: ReadOptions, within: range) -> None:
    """Refuse on any sign of rows that were not read."""
    doubts = [doubt for table in found.chosen for doubt in unread_rows(table, found.tables, within)]
    if not any(spec.name for spec in options.tables):
        doubts += unread_tables(found.chosen, found.tables, within)
    for table in found.chosen if not options.pages else ():
        if table.table.caption.continued:
            doubts.append((f"{table} continues here, but its start cannot be found", table.pages[0]))
    for table, verdict in found.rejected.items():
        if may_add_events(table, verdict, found.chosen):
            doubts.append(
                (f"{table} seems to list events too, but cannot be read with the others", table.pages[0])
            )
    for doubt in doubts:
        raise pdf.fault(*doubt)


def _cut_off(pdf: Pdf, pages: range, listings: list[Listing]) -> Iterator[int]:
    """The pages just outside the range on which a list goes on."""
    wider = range(max(pages[0] - 1, 1), min(pages[-1] + 1, len(pdf.numbers)) + 1)
    read = pages_of(listings)
    spans: list[Container[int]] = [table.pages for table in locate.all_tables(pdf, wider, wider)]
    if not listings[-1].is_table:
        spans.append(pages_of(locate.sections_on(pdf, wider, [], [])))
    for inside, outside in ((pages[0], wider[0]), (pages[-1], wider[-1])):
        if inside != outside and inside in read and any(inside in span and outside in span for span in spans):
            yield outside


def _why_not(table: Candidate, found: Search) -> str:
    title = f" ({table.title[:60]})" if table.title else ""
    return f"{table}{title} is not the event list: {found.rejected[table].reason}"


def by_promise(found: Search) -> list[Candidate]:
    """The rejected tables, with the likeliest to be the list first."""
    return sorted(found.rejected, key=partial(_promise, found), reverse=True)


def _promise(found: Search, table: Candidate) -> tuple[bool, bool, bool]:
    titles = " ".join((table.title, table.section, table.chapter))
    is_possible = found.rejected[table].confidence > Confidence.OTHER_KIND
    return bool(topics.pmu.search(titles)), is_possible, names_events(titles)


def _nothing_found(pdf: Pdf, found: Search, options: ReadOptions) -> InputError:
    if not any(pdf.text(page).strip() for page in found.pages):
        return pdf.fault("the pages hold no text, as in a scan; run OCR on it, or get the vendor's own PDF")
    if options.pages:
        problem = f"found no list of PMU events on pages {options.pages[0]}-{options.pages[1]}"
    else:
        problem = "found no list of PMU events; if there is one, name its pages with --pages"
    likeliest, promise = by_promise(found)[:_MOST_REASONS], partial(_promise, found)
    lines = [f"  page {each.pages[0]}: {_why_not(each, found)}" for each in likeliest]
    lines += [f"  and {more} more tables"] if (more := len(found.rejected) - len(likeliest)) else []
    possible = [each for each in likeliest if each.columns and (options.pages or all(promise(each)[:2]))]
    possible = possible or [each for each in likeliest[:1] if options.pages or all(promise(each))]
    return NoEventsError(pdf.path, problem, advice="\n".join([*lines, _draft(possible, options)]))
