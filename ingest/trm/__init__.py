"""The reader of PDF manuals and event guides. Its modules, in the order of the flow:

- pdf, decode, page: PDFium's characters and paths become words, lines and rules.
- locate: which pages list events.
- frames, tables, extent, runs, cells: where tables and cells stand; plumber lends pdfplumber's geometry.
- tabular, columns, rows, footnotes: which tables list events, and what each row says.
- margins, heads, sections: lists that give each event a section.
- cover, identify, facts: the document and its CPU.
- units, events, assemble: lists become units, entries become events, and both a snapshot.
"""

from collections.abc import Mapping
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from evgen.ingest import Reading, ReadOptions
from evgen.ingest.trm.assemble import find_pmus, to_snapshot
from evgen.ingest.trm.cover import read_cover
from evgen.ingest.trm.listing import Place
from evgen.ingest.trm.locate import find_listings
from evgen.ingest.trm.page import Box
from evgen.ingest.trm.pdf import Pdf

__all__ = ["Box", "Geometry", "PageGeometry", "Place", "geometry", "read"]


class PageGeometry(NamedTuple):
    width: float
    height: float
    cells: list[Box]  # of the event tables; in a guide, each event's section


class Geometry(NamedTuple):
    """What the reader saw, in points from the top left of each page as it is shown."""

    pages: Mapping[int, PageGeometry]
    rows: Mapping[tuple[str, int], list[Place]]  # by unit and event number


def read(path: Path, options: ReadOptions) -> Reading:
    with closing(Pdf(path)) as pdf:
        listings, warnings = find_listings(pdf, options.pages)
        cover = read_cover(pdf)
        pmus = find_pmus(pdf, cover, listings, options.pmu)
        return Reading([to_snapshot(pdf, cover, pmu) for pmu in pmus], warnings)


def geometry(path: Path, pages: tuple[int, int] | None = None) -> Geometry:
    """Where `read` finds each cell and each event's row. `pages` is as in `ReadOptions`."""
    with closing(Pdf(path)) as pdf:
        listings, _ = find_listings(pdf, pages)
        rows: dict[tuple[str, int], list[Place]] = {}
        for pmu in find_pmus(pdf, read_cover(pdf), listings, None):
            for unit, group in pmu.units:
                for entry in group.entries:
                    places = rows.setdefault((unit.name, entry.code), [])
                    places += [place for place in entry.places if place not in places]
        cells = sorted(place for listing in listings for place in listing.cells)
        by_page = {
            number: PageGeometry(pdf.page(number).width, pdf.page(number).height, [box for _, box in places])
            for number, places in groupby(cells, key=lambda place: place.page)
        }
        return Geometry(by_page, rows)
