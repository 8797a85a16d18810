"""The reader of PDF manuals and event guides. Its modules, in the order of the flow:

- cover, bundles: the document's title, and whether the file holds just that document.
- locate, candidates, evidence: which tables are the event list.
- event_headings, sections: lists that give each event a section.
- lists: reads them, once encodings, recount and paging show that nothing is missing.
- identify, facts: whose events they are.
- units, assemble: lists become units, and those a snapshot.
"""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from evgen.ingest import Reading, ReadOptions
from evgen.ingest.manual.assemble import PrintedPmu, find_subjects, to_snapshot, with_units
from evgen.ingest.manual.bundles import cover_before
from evgen.ingest.manual.identify import check_subject
from evgen.ingest.manual.lists import Lists, drafting, find_lists
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.tables.grid import Box, Place, by_page
from evgen.model import Event, Snapshot
from evgen.model.diagnostic import Diagnostic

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
        pmus, lists = _read_pmus(pdf, options)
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
        pages = map(pdf.page, cells)
        return Geometry(
            {
                each.number: PageGeometry(
                    each.width, each.height, pdf.rotations.get(each.number, 0), cells[each.number]
                )
                for each in pages
            },
            rows,
        )


def _read_pmus(pdf: Pdf, options: ReadOptions) -> tuple[list[tuple[PrintedPmu, Snapshot]], Lists]:
    cover = cover_before(pdf, options.pages[0] if options.pages else 1)
    lists = find_lists(pdf, cover, options)
    if not options.pmu:
        check_subject(pdf, cover)
    subjects = find_subjects(pdf, cover, lists.listings, options.pmu)
    with drafting(lists.tables, options):
        pmus = [with_units(pdf, cover, subject, listings, lists.tables) for subject, listings in subjects]
    return [(pmu, to_snapshot(pdf, cover, pmu, options)) for pmu in pmus], lists
