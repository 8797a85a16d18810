"""Whether the lists give each event's whole selector. A part of one counts something else, or nothing."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from evgen.ingest.manual.candidates import Candidate
from evgen.ingest.manual.vocabulary import topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.tables.columns import UNKNOWN
from evgen.ingest.tables.listing import Listing
from evgen.ingest.tables.selectors import stated_field

_LOW_BITS = 4  # a mask that starts above these has another field below it
_MISPRINTS = 2  # repeated numbers that a long list may have by mistake
_SHORT_LIST = 10  # events


def check_columns(table: Candidate, others: list[Candidate]) -> None:
    """Before the rows are read: that every column is understood, and that the numbers are a whole field."""
    if not (columns := table.columns):
        return
    pdf, page = table.pdf, table.pages[0]
    for column in columns.having(UNKNOWN):
        problem = f"the column {columns.headings[column]!r} of {table} may be part of each event's selector"
        raise pdf.fault(problem, page)
    shapes = [re.sub(r"\d", "", each) for each in columns.headings]
    per_counter = [
        heading
        for heading, shape in zip(columns.headings, shapes, strict=True)
        if topics.counter_heading.search(heading)
        or (heading != shape and shapes.count(shape) > 1 and "[" not in shape)
    ]
    if per_counter and not table.spec.columns:
        raise pdf.fault(f"{table} has columns for single counters: {', '.join(per_counter)}", page)
    own = topics.bit_range.search(columns.headings[columns.number])
    for other in others if own and not table.spec.terms else ():
        for match in filter(None, map(topics.bit_range.search, other.grid.headings)):
            if own and other.adjoins(table) and int(match["low"]) == int(own["high"]) + 1:
                table.proposal = replace(table.proposal, terms=f"source={UNKNOWN}")
                raise pdf.fault(f"{table} gives only bits {own[0]} of each selector, and {other} more", page)


def check_counters(tables: list[Candidate]) -> None:
    """A list that holds for one counter alone says nothing of the others."""
    named = {each: match[0] for each in tables if (match := topics.one_counter.search(each.title))}
    unsettled = [each for each in named if not (each.spec.unit or each.spec.counters or each.spec.terms)]
    counters = list(dict.fromkeys(named.values()))
    for table in unsettled:
        unit = "".join(filter(str.isalnum, named[table])).lower()
        table.proposal = replace(table.proposal, unit=unit, counters=str(counters.index(named[table])))
    for table in unsettled:
        raise table.pdf.fault(f"{table} lists the events of one counter, {named[table]}", table.pages[0])


def check_rows(table: Candidate, sections: list[Listing]) -> None:
    assert table.columns
    listings = [each for each in table.listings if each.entries]
    if table.columns.is_bits and "event" not in (table.spec.terms or ""):
        _check_classes(table, listings)
    elif not table.spec.columns and not table.columns.is_bits and topics.bit_per_event.search(table.text):
        raise table.pdf.fault(f"the numbers of {table} may be values or bits of the selector", table.pages[0])
    described = {(entry.code, entry.mnemonic) for each in sections for entry in each.entries}
    for listing in listings:
        own = (
            each for each in listing.entries if (each.code, each.mnemonic) not in described
        )  # not an index
        events = {(e.unit, e.encoding, e.counters, e.mnemonic or e.text) for e in own}
        uses = Counter(event[:3] for event in events)
        if (repeats := uses.total() - len(uses)) > (_MISPRINTS if len(uses) > _SHORT_LIST else 1):
            problem = f"{table} repeats {repeats} numbers, so something else must tell those events apart"
            raise table.pdf.fault(problem, table.pages[0])
        for entry in listing.entries if not table.spec.columns else ():
            if setting := topics.other_setting.search(" ".join((entry.text, *entry.notes))):
                problem = f"event {entry.code:#x} also needs {setting[0]!r}, which only its text gives"
                raise table.pdf.fault(problem, entry.places[0].page)


def _check_classes(table: Candidate, listings: list[Listing]) -> None:
    unclassed = [each for each in listings if not stated_field(tuple(each.titles))[0]]
    lowest = min((entry.code for each in unclassed for entry in each.entries), default=0)
    if unclassed and (len(unclassed) < len(listings) or lowest >> _LOW_BITS):
        table.proposal = replace(table.proposal, terms=f"event={UNKNOWN}")
        problem = f"{table} does not say what the selector's low bits must hold"
        raise table.pdf.fault(problem, unclassed[0].entries[0].places[0].page)


def check_unit_masks(
    pdf: Pdf, pages: Iterable[int], tables: list[Candidate], sections: list[Listing]
) -> None:
    """Where the text speaks of unit masks, every list must give them."""
    lacking = [each for each in tables if not _has_umask(each)]
    if not lacking and all("umask" in (each.spec.terms or "") for each in sections):
        return
    for page in pages:
        if mention := topics.unit_mask.search(pdf.text(page)):
            for table in lacking:
                terms = ",".join(filter(None, (table.proposal.terms, f"umask={UNKNOWN}")))
                table.proposal = replace(table.proposal, terms=terms)
            raise pdf.fault(f"the text speaks of {mention[0]!r}, which the event list does not give", page)


def _has_umask(table: Candidate) -> bool:
    return "umask" in (table.spec.terms or "") or bool(
        table.columns and "umask" in table.columns.terms.values()
    )
