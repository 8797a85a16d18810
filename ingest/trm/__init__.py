"""The reader of PDF manuals and event guides.

pdf, decode, page      PDFium's characters and paths become words, lines and rules
locate                 which pages list events
tables, cells          where the tables, columns and cells stand (plumber: pdfplumber's geometry)
tabular, columns, rows which tables list events, and what each row says
sections               lists that give each event a section
cover, identify        the document, the CPU, its MIDR and its counters
units, events          lists become units, and entries become events
"""

from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen import cores, inputs
from evgen.errors import unknown
from evgen.ingest import Reading, ReadOptions
from evgen.ingest.trm.cover import Cover, read_cover
from evgen.ingest.trm.events import to_event
from evgen.ingest.trm.identify import cores_named, count_counters, identify, is_core
from evgen.ingest.trm.listing import Listing, Place
from evgen.ingest.trm.locate import locate
from evgen.ingest.trm.page import Box
from evgen.ingest.trm.pdf import Pdf
from evgen.ingest.trm.units import Group, group_by_unit
from evgen.model import SNAPSHOT_VERSION, Cpu, Document, Origin, Skipped, Snapshot, Unit
from evgen.naming import make_derived_names_unique, slug

__all__ = ["Box", "Geometry", "PageGeometry", "Place", "geometry", "read"]


class PageGeometry(NamedTuple):
    width: float
    height: float
    cells: list[Box]  # of the event tables; in a guide, each event's section


class Geometry(NamedTuple):
    """What the reader saw, in points from the top left of each page as it is shown."""

    pages: Mapping[int, PageGeometry]
    rows: Mapping[tuple[str, int], list[Place]]  # by unit and event number


class _Pmu(NamedTuple):
    cpu: Cpu
    units: list[tuple[Unit, Group]]


def read(path: Path, options: ReadOptions) -> Reading:
    with closing(Pdf(path)) as pdf:
        listings, warnings = locate(pdf, options.pages)
        cover = read_cover(pdf)
        return Reading(
            [_snapshot(pdf, cover, pmu) for pmu in _pmus(pdf, cover, listings, options.pmu)], warnings
        )


def geometry(path: Path, pages: tuple[int, int] | None = None) -> Geometry:
    """Where `read` finds each cell and each event's row. `pages` is as in `ReadOptions`."""
    with closing(Pdf(path)) as pdf:
        listings, _ = locate(pdf, pages)
        rows: dict[tuple[str, int], list[Place]] = {}
        for pmu in _pmus(pdf, read_cover(pdf), listings, None, unnamed="unnamed"):
            for unit, group in pmu.units:
                for entry in group.entries:
                    rows.setdefault((unit.name, entry.code), []).extend(entry.places)
        sections = [
            place
            for each in listings
            if not each.is_table
            for entry in each.entries
            for place in entry.places
        ]
        cells = sorted([*sections, *(place for listing in listings for place in listing.cells)])
        by_page = {
            number: PageGeometry(pdf.page(number).width, pdf.page(number).height, [box for _, box in places])
            for number, places in groupby(cells, key=lambda place: place.page)
        }
        return Geometry(by_page, rows)


def _pmus(
    pdf: Pdf, cover: Cover, listings: list[Listing], wanted: str | None, unnamed: str | None = None
) -> list[_Pmu]:
    """One PMU, unless the lists' titles name several cores."""
    by_core: dict[str, list[Listing]] = {}
    for listing in listings:
        names = next(filter(None, map(cores_named, listing.titles)), [""])
        by_core.setdefault(names[0] if len(names) == 1 else "", []).append(listing)
    common = by_core.pop("", [])
    if len(by_core) < 2:
        cpu = identify(pdf, cover, _pages(listings), wanted, unnamed)
        return [_Pmu(cpu, list(_units(pdf, cpu, is_core(cpu, cover), listings)))]
    cpus = {name: cores.by_name(name) or Cpu(slug(name), name, "arm", cover.publisher) for name in by_core}
    if wanted and wanted not in (ids := [cpu.id for cpu in cpus.values()]):
        raise pdf.fault(unknown("PMU", wanted, ids))
    return [
        _Pmu(replace(cpu, cpu_ids=()), list(_units(pdf, cpu, True, common + by_core[name])))
        for name, cpu in cpus.items()
        if wanted in (None, cpu.id)
    ]


def _units(pdf: Pdf, cpu: Cpu, core: bool, listings: list[Listing]) -> Iterator[tuple[Unit, Group]]:
    for group in group_by_unit(listings, cpu, is_core=core):
        if group.label:
            yield Unit(slug(group.label).replace("-", "_"), "uncore", label=group.label), group
        else:
            counters = count_counters(pdf, _pages(group.listings)[0])
            yield Unit("cpu", "core", counters) if core else Unit("uncore", "uncore", counters), group


def _snapshot(pdf: Pdf, cover: Cover, pmu: _Pmu) -> Snapshot:
    listings = [listing for _, group in pmu.units for listing in group.listings]
    title = cover.title or pmu.cpu.name
    cited = cover.number or f"{title} {cover.revision or ''}".strip()
    events = [
        to_event(entry, pmu.cpu, unit.name, cited) for unit, group in pmu.units for entry in group.entries
    ]
    skipped = [skip for _, group in pmu.units for skip in group.skipped]
    document = Document(
        kind="manual" if all(listing.is_table for listing in listings) else "guide",
        id=cover.id or slug(title),
        title=title,
        licence=cover.licence,
        sha256=inputs.sha256(pdf.content),
        revision=cover.revision,
        location=_location(listings),
    )
    return Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=pmu.cpu,
        document=document,
        units=tuple(unit for unit, group in pmu.units if group.entries),
        events=tuple(make_derived_names_unique(events)),
        skipped=tuple(Skipped(skip.reason, Origin(cited, skip.page), skip.code) for skip in skipped),
    )


def _pages(listings: list[Listing]) -> list[int]:
    return sorted({page for listing in listings for page in listing.pages})


def _location(listings: list[Listing]) -> str:
    sections = [listing for listing in listings if not listing.is_table]
    labels = list(dict.fromkeys(listing.label for listing in sections or listings if listing.label))
    first, *_, last = _pages(sections or listings) * 2
    tables = [f"{labels[0]} to {labels[-1]}"] if len(labels) > 3 else labels
    return ", ".join([*tables, f"page {first}" if first == last else f"pages {first}-{last}"])
