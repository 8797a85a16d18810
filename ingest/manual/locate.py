"""Finding the tables and sections that may list events: by the outline first, by a scan if that fails."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from evgen.ingest.manual.bundles import FRONT_MATTER, is_outline_of_all
from evgen.ingest.manual.candidates import Candidate, to_candidates
from evgen.ingest.manual.event_headings import may_hold_headings
from evgen.ingest.manual.evidence import Confidence, Verdict, choose, judge
from evgen.ingest.manual.paging import pages_before_the_first
from evgen.ingest.manual.recount import unread_tables
from evgen.ingest.manual.sections import read_sections
from evgen.ingest.manual.vocabulary import is_about_something_else, topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.pdf.finder import Wanted
from evgen.ingest.pdf.tables import find_tables, may_hold_rows
from evgen.ingest.tables import specs
from evgen.ingest.tables.columns import may_head_events, spaced
from evgen.ingest.tables.listing import Listing
from evgen.ingest.tables.vocabulary import words
from evgen.model.table_spec import TableSpec

_SHORT_DOCUMENT = 60  # pages, which take no time to scan
_LONGEST_SECTION = 6  # pages, of one event in a guide


class Search(NamedTuple):
    pages: Sequence[int]  # that were looked at
    tables: list[Candidate]  # all that were found
    chosen: list[Candidate]
    rejected: dict[Candidate, Verdict]
    sections: list[Listing]
    is_outlined: bool = False  # the outline led to these pages, and promises no events on any other


def search(pdf: Pdf, title: str) -> Search:
    return _by_outline(pdf, title) or _scan(pdf, title, pdf.numbers)


def search_pages(pdf: Pdf, title: str, pages: range) -> Search:
    """The user vouches for these pages, so a table will do if nothing shows it to be something else."""
    found = _scan(pdf, title, pages)
    if found.chosen or found.sections:
        return found
    tables = all_tables(pdf, pages, pages)
    verdicts = {each: judge(each, title) for each in tables}
    chosen = [each for each in tables if each.columns and verdicts[each].confidence]
    return Search(pages, tables, chosen, {each: verdicts[each] for each in tables if each not in chosen}, [])


def search_stated(pdf: Pdf, stated: Sequence[TableSpec], within: range) -> Search:
    """The tables that the user names, whatever they look like."""
    pages = sorted({page for spec in stated for page in _pages_naming(pdf, spec.name or "", within)})
    tables = all_tables(pdf, pages, within)
    chosen = []
    for spec in stated:
        named = [
            each
            for each in tables
            if specs.is_named(spec, each.name) or each.name.startswith(f"{spec.name} line ")
        ]
        if len(named) > 1 and named[0].name == named[1].name:
            raise pdf.fault(
                f"{named[0].name} stands on page {named[0].pages[0]} too; give --pages", named[1].pages[0]
            )
        if len(named) != 1:
            others = ", ".join(each.name for each in named or tables)
            problem = f"{'several tables match' if named else 'cannot find'} {spec.name!r}"
            raise pdf.fault(problem + (f"; there is {others}" if others else ""))
        if named[0] in chosen:
            raise pdf.fault(f"{named[0].name} is stated twice")
        named[0].state(spec)
        chosen += named
    return Search(pages, tables, sorted(chosen, key=tables.index), {}, [])


def _pages_naming(pdf: Pdf, name: str, within: range) -> Iterator[int]:
    kind, _, rest = name.lower().partition(" ")
    if kind == "page" and (number := rest.partition(" ")[0]).isdecimal():
        return (page for page in within if page == int(number))
    label = name.split()[-1] if name.strip() else ""
    citing = {page for page in within if label in pdf.text(page).replace("\u2013", "-")}
    return (page for page in within if {page, page + 1} & citing)  # the caption may follow the table


def _scan(pdf: Pdf, title: str, pages: range) -> Search:
    tables = _likely_tables(pdf, pages, pages)
    chosen, rejected = choose(tables, title)
    sections = [] if topics.errata.search(title) else sections_on(pdf, pages, chosen, tables)
    return Search(pages, tables, chosen, rejected, sections)


def _by_outline(pdf: Pdf, title: str) -> Search | None:
    """The tables in the sections that promise events; None if there is any sign of more elsewhere."""
    # A guide to the PMU may spread its events over any of its chapters.
    if len(pdf.numbers) <= _SHORT_DOCUMENT or topics.pmu.search(pdf.text(1)) or not is_outline_of_all(pdf):
        return None
    pages = set(_outlined_pages(pdf))
    tables = _likely_tables(pdf, pages | {page - 1 for page in pages if page > 1}, pdf.numbers)
    chosen, rejected = choose(tables, title)
    starts_early = any(each.table.caption.continued or each.pages[0] not in pages for each in chosen)
    if starts_early or any(unread_tables(chosen, tables, pdf.numbers)):
        return None
    is_sure = any(judge(each, title).confidence == Confidence.SURE for each in chosen)
    rest = sorted(pages.difference(*(each.pages for each in tables)))
    if not is_sure or sections_on(pdf, rest, chosen, tables):
        return None
    # Before the page that is printed as 1 may stand a preface, or another document.
    front = range(1, pages_before_the_first(pdf, chosen[0].pages[0]) + 1)
    if len(front) > FRONT_MATTER:
        return None
    return Search(sorted({*front, *pages}), tables, chosen, rejected, [], is_outlined=True)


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


def all_tables(pdf: Pdf, pages: Iterable[int], within: range) -> list[Candidate]:
    return to_candidates(pdf, find_tables(pdf, pages, within, lambda *_: Wanted(bool, _heads_events)))


def _likely_tables(pdf: Pdf, pages: Iterable[int], within: range) -> list[Candidate]:
    return to_candidates(pdf, find_tables(pdf, pages, within, _wanted_on))


def _wanted_on(text: str, runs_on: bool) -> Wanted | None:
    if not runs_on and not (may_hold_rows(text) and words.event.search(text)):
        return None
    return Wanted(partial(_may_be_list, text), _heads_events)


def _may_be_list(text: str, headings: list[str]) -> bool:
    has_bits = any(map(words.bit.fullmatch, headings))
    return may_head_events(headings) or bool(has_bits and topics.mask_selector.search(text))


def _heads_events(headings: list[str]) -> bool:
    return any(
        words.event_number.search(each) or words.mnemonic.search(each) for each in map(spaced, headings)
    )


def sections_on(
    pdf: Pdf, pages: Sequence[int], chosen: list[Candidate], tables: list[Candidate]
) -> list[Listing]:
    likely = [page for page in pages if may_hold_headings(pdf.text(page))]
    # The page before may hold the list's heading, and those after the rest of an event's text.
    near = {page + step for page in likely for step in range(-1, _LONGEST_SECTION)}.intersection(pages)
    numbered = [each for each in tables if each.columns and not each.columns.is_bits]
    lists, others = ([place for table in each for place in table.table.places] for each in (chosen, numbered))
    return read_sections(pdf, sorted(near), lists, others)
