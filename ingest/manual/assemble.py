"""From a document's lists to its PMUs, and from each PMU to a snapshot."""

from typing import NamedTuple

from msgspec.structs import replace

from evgen.ingest.manual import facts
from evgen.ingest.manual.cover import Cover
from evgen.ingest.manual.identify import identify
from evgen.ingest.manual.units import Group, group_by_unit
from evgen.ingest.manual.vocabulary import topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.tables.events import to_event
from evgen.ingest.tables.listing import Listing, pages_of
from evgen.model import SNAPSHOT_VERSION, Cpu, Document, Origin, Skipped, Snapshot, Unit
from evgen.model.naming import make_derived_names_unique, slug
from evgen.system import inputs
from evgen.system.errors import unknown
from evgen.vendors.arm import cores

_MOST_LABELS = 3  # tables that a location names one by one


class PrintedPmu(NamedTuple):
    cpu: Cpu
    listings: list[Listing]
    units: list[tuple[Unit, Group]]


def find_pmus(pdf: Pdf, cover: Cover, listings: list[Listing], wanted: str | None) -> list[PrintedPmu]:
    """One PMU, unless the lists' titles name several cores; then lists that name none hold for all."""
    named = [set(next(filter(None, map(topics.core_name.findall, each.titles)), [])) for each in listings]
    names = sorted(set().union(*(each for each in named if len(each) == 1)))
    if len(names) < 2:
        cpu, is_core = identify(pdf, cover, pages_of(listings), wanted)
        return [_with_units(pdf, cpu, listings, is_core=is_core)]
    pmus = []
    for name in names:
        cpu = replace(cores.by_name(name) or Cpu(slug(name), name, "arm", cover.publisher), cpu_ids=())
        own = [listing for listing, each in zip(listings, named, strict=True) if name in each or not each]
        pmus.append(_with_units(pdf, cpu, own, is_core=True))
    if wanted and wanted not in (ids := [pmu.cpu.id for pmu in pmus]):
        raise pdf.fault(unknown("PMU", wanted, ids))
    return [pmu for pmu in pmus if wanted in (None, pmu.cpu.id)]


def _with_units(pdf: Pdf, cpu: Cpu, listings: list[Listing], *, is_core: bool) -> PrintedPmu:
    units = []
    for group in group_by_unit(listings, cpu.name, is_core=is_core):
        if group.label:
            unit = Unit(slug(group.label).replace("-", "_"), "uncore", label=group.label)
        else:
            pages = pages_of(group.listings)
            counters = facts.count_counters(pdf, pages[0], pages[-1])
            unit = Unit("cpu", "core", counters) if is_core else Unit("uncore", "uncore", counters)
        units.append((unit, group))
    return PrintedPmu(cpu, listings, units)


def to_snapshot(pdf: Pdf, cover: Cover, pmu: PrintedPmu) -> Snapshot:
    title = cover.title or pmu.cpu.name
    cited = cover.number or f"{title} {cover.revision or ''}".strip()
    events = [
        to_event(entry, pmu.cpu, unit, Origin(cited, entry.places[0].page))
        for unit, group in pmu.units
        for entry in group.entries
    ]
    skips = (skip for listing in pmu.listings for skip in listing.skipped)
    used = [listing for _, group in pmu.units for listing in group.listings]
    document = Document(
        kind="manual" if all(listing.is_table for listing in used) else "guide",
        id=cover.id or slug(title),
        title=title,
        licence=cover.licence,
        sha256=inputs.sha256(pdf.content),
        revision=cover.revision,
        location=_location(used),
    )
    return Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=pmu.cpu,
        document=document,
        units=tuple(unit for unit, _ in pmu.units),
        events=tuple(make_derived_names_unique(events)),
        skipped=tuple(Skipped(skip.reason, Origin(cited, skip.place.page), skip.code) for skip in skips),
    )


def _location(listings: list[Listing]) -> str:
    labels = list(dict.fromkeys(listing.label for listing in listings if listing.label))
    pages = pages_of(listings)
    tables = [f"{labels[0]} to {labels[-1]}"] if len(labels) > _MOST_LABELS else labels
    return ", ".join([*tables, f"pages {pages[0]}-{pages[-1]}" if pages[1:] else f"page {pages[0]}"])
