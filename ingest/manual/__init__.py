"""The reader of PDF manuals and event guides. Its modules, in the order of the flow:

- cover, bundles: the document's title, and whether the file holds just that document.
- locate, candidates, evidence: which tables are the event list.
- event_headings, sections: lists that give each event a section.
- lists: reads them, once encodings, recount and paging show that nothing is missing.
- identify, facts: whose events they are.
- units, assemble: lists become units, and those a snapshot.
- survey: what the reader saw, for a report on a manual that it refuses.
"""

import shlex
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from evgen.ingest import Reading, ReadOptions
from evgen.ingest.manual.assemble import PrintedPmu, find_subjects, to_snapshot, with_units
from evgen.ingest.manual.bundles import cover_before
from evgen.ingest.manual.cover import Cover
from evgen.ingest.manual.identify import check_subject
from evgen.ingest.manual.lists import Lists, drafting, find_lists, search
from evgen.ingest.manual.locate import Search
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.tables.grid import Box, Place, by_page
from evgen.model import Event, Snapshot
from evgen.model.diagnostic import Diagnostic
from evgen.system.errors import InputError, NoEventsError

__all__ = ["Box", "Geometry", "PageGeometry", "Place", "geometry", "read"]


class PageGeometry(NamedTuple):
    width: float
    height: float
    rotation: int  # degrees clockwise by which it was turned, to set its text upright
    cells: list[Box]  # of the event tables; in a guide, each event's section


class Geometry(NamedTuple):
    """What the reader saw, in points from the top left of each page when its text is upright."""

    pages: Mapping[int, PageGeometry]
    rows: list[tuple[Event, list[Place]]]  # in the order of the snapshots; a split row has several places


def read(path: Path, options: ReadOptions) -> Reading:
    with closing(Pdf(path)) as pdf:
        try:
            pmus, lists = _read_pmus(pdf, options)
        except InputError as error:
            raise _with_way_to_look(error, options) from None
        diagnostics = [Diagnostic.of(each, None) for each in lists.warnings]
        return Reading([snapshot for _, snapshot in pmus], diagnostics, rejected=lists.rejected)


def geometry(path: Path, options: ReadOptions) -> Geometry:
    """Where `read`, given the same options, finds each cell and each event."""
    with closing(Pdf(path)) as pdf:
        pmus, _ = _read_pmus(pdf, options)
        rows: list[tuple[Event, list[Place]]] = []
        for pmu, snapshot in pmus:
            places = (entry.places for _, group in pmu.units for entry in group.entries)
            rows += zip(snapshot.events, places, strict=True)
        cells = by_page(
            sorted({place for pmu, _ in pmus for listing in pmu.listings for place in listing.cells})
        )
        return Geometry({number: page_geometry(pdf, number, boxes) for number, boxes in cells.items()}, rows)


def page_geometry(pdf: Pdf, number: int, cells: list[Box]) -> PageGeometry:
    page = pdf.page(number)
    return PageGeometry(page.width, page.height, pdf.rotations.get(number, 0), cells)


def _with_way_to_look(error: InputError, options: ReadOptions) -> InputError:
    """A refusal that is about tables, or the lack of any, also says how to see them."""
    if not (error.advice or isinstance(error, NoEventsError)):
        return error
    pages = ["--pages", "-".join(map(str, options.pages))] if options.pages else []
    command = shlex.join(["evgen", "report", str(error.path), *pages])
    advice = f"`{command}` shows the pages, with the tables that evgen saw.\n{error.advice}"
    return type(error)(error.path, error.problem, page=error.page, advice=advice)


def _read_pmus(pdf: Pdf, options: ReadOptions) -> tuple[list[tuple[PrintedPmu, Snapshot]], Lists]:
    cover = cover_before(pdf, options.pages[0] if options.pages else 1)
    return read_found(pdf, cover, search(pdf, cover, options), options)


def read_found(
    pdf: Pdf, cover: Cover, found: Search, options: ReadOptions
) -> tuple[list[tuple[PrintedPmu, Snapshot]], Lists]:
    """A refusal leaves its draft of each table in the `proposal`s of `found`."""
    lists = find_lists(pdf, cover, found, options)
    if not options.pmu:
        check_subject(pdf, cover)
    subjects = find_subjects(pdf, cover, lists.listings, options.pmu)
    with drafting(lists.tables, options):
        pmus = [with_units(pdf, cover, subject, listings, lists.tables) for subject, listings in subjects]
    return [(pmu, to_snapshot(pdf, cover, pmu, options)) for pmu in pmus], lists
