"""The reader of PDF manuals and event guides. Its modules, in the order of the flow:

- locate, candidates: which pages and which tables list events.
- event_headings, sections: lists that give each event a section.
- cover, identify, facts: the document and its CPU.
- units, assemble: lists become units, and those a snapshot.
"""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from evgen.ingest import Reading, ReadOptions
from evgen.ingest.manual.assemble import PrintedPmu, find_pmus, to_snapshot
from evgen.ingest.manual.cover import read_cover
from evgen.ingest.manual.locate import find_listings
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.tables.grid import Box, Place, by_page
from evgen.model import Event, Snapshot
from evgen.model.diagnostic import Diagnostic
from evgen.model.diagnostic import Place as Spot

__all__ = ["Box", "Geometry", "PageGeometry", "Place", "geometry", "read"]


class PageGeometry(NamedTuple):
    width: float
    height: float
    cells: list[Box]  # of the event tables; in a guide, each event's section


class Geometry(NamedTuple):
    """What the reader saw, in points from the top left of each page as it is shown."""

    pages: Mapping[int, PageGeometry]
    rows: list[tuple[Event, list[Place]]]  # in the order of the snapshots; a split row has several places


def read(path: Path, options: ReadOptions) -> Reading:
    with closing(Pdf(path)) as pdf:
        pmus, warnings = _read_pmus(pdf, options)
        return Reading(
            [snapshot for _, snapshot in pmus],
            [Diagnostic(None, Spot(path), each.removeprefix(f"{path}: ")) for each in warnings],
        )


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
            {each.number: PageGeometry(each.width, each.height, cells[each.number]) for each in pages}, rows
        )


def _read_pmus(pdf: Pdf, options: ReadOptions) -> tuple[list[tuple[PrintedPmu, Snapshot]], list[str]]:
    listings, warnings = find_listings(pdf, options.pages)
    cover = read_cover(pdf)
    return [
        (pmu, to_snapshot(pdf, cover, pmu)) for pmu in find_pmus(pdf, cover, listings, options.pmu)
    ], warnings
