"""From a document's lists to its PMUs, and from each PMU to a snapshot."""

import dataclasses
from typing import NamedTuple

from msgspec.structs import replace

from evgen.ingest import ReadOptions
from evgen.ingest.manual import facts
from evgen.ingest.manual.candidates import Candidate
from evgen.ingest.manual.cover import Cover
from evgen.ingest.manual.identify import Subject, identify, identify_one_of_several
from evgen.ingest.manual.units import (
    Group,
    group_as_stated,
    group_by_unit,
    has_own_pmu,
    has_versions,
    note_repeats,
)
from evgen.ingest.manual.vocabulary import topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.tables.events import named_unit, to_event
from evgen.ingest.tables.listing import Listing, pages_of
from evgen.model import SNAPSHOT_VERSION, Cpu, Document, Origin, Skipped, Snapshot, Unit
from evgen.model.naming import make_derived_names_unique, slug
from evgen.system import inputs
from evgen.system.errors import unknown

_MOST_LABELS = 3  # tables that a location names one by one


class PrintedPmu(NamedTuple):
    cpu: Cpu
    listings: list[Listing]
    units: list[tuple[Unit, Group]]


def find_subjects(
    pdf: Pdf, cover: Cover, listings: list[Listing], wanted: str | None
) -> list[tuple[Subject, list[Listing]]]:
    """One PMU, unless the lists' titles name several cores; then lists that name none hold for all."""
    named = list(map(_cores_named, listings))
    names = sorted(set().union(*(each for each in named if len(each) == 1)))
    if len(names) < 2:
        return [(identify(pdf, cover, listings, wanted), listings)]
    found = []
    for name in names:
        own = [listing for listing, each in zip(listings, named, strict=True) if name in each or not each]
        found.append((identify_one_of_several(pdf, cover, own, name), own))
    if wanted and wanted not in (ids := [subject.cpu.id for subject, _ in found]):
        raise pdf.fault(unknown("PMU", wanted, ids))
    return [each for each in found if wanted in (None, each[0].cpu.id)]


def _cores_named(listing: Listing) -> set[str]:
    titled = next(filter(None, map(topics.core_name.findall, listing.titles)), [])
    return set(titled or topics.core_chapter.findall(" ".join((*listing.titles, listing.chapter))))


def with_units(
    pdf: Pdf, cover: Cover, subject: Subject, listings: list[Listing], tables: list[Candidate]
) -> PrintedPmu:
    """`tables` are those that the lists come from, for a refusal to draft their units."""
    cpu, is_core = subject
    if any(each.spec.name or each.spec.unit for each in listings):
        groups = group_as_stated(listings)
        unclear = [each for each in groups if each.has_rivals]
    else:
        if not is_core and topics.uncore.search(
            cover.title
        ):  # it is about many blocks, whatever its chapters say
            listings = [dataclasses.replace(each, titles=[*each.titles, "Uncore"]) for each in listings]
        groups = group_by_unit(listings, cpu.name, is_core=is_core)
        is_interconnect = len(groups) > 1 and topics.interconnect.search(cover.title)
        unclear = [each for each in groups if is_interconnect or has_versions(each) or not has_own_pmu(each)]
    for group in unclear:
        _propose_units(tables, groups)
        problem = (
            "the lists use the same numbers for different events, and nothing says what selects one list"
        )
        raise pdf.fault(f"{problem}; state each one's unit, counters or terms", pages_of(group.listings)[0])
    for group in groups:
        note_repeats(group)
    return PrintedPmu(cpu, listings, [(_unit(pdf, group, is_core=is_core), group) for group in groups])


def _propose_units(tables: list[Candidate], groups: list[Group]) -> None:
    unit_of = {id(entry): named_unit(group.label).name for group in groups for entry in group.entries}
    for table in tables:
        units = {unit_of.get(id(entry)) for listing in table.listings for entry in listing.entries} - {None}
        if len(units) == 1 and not table.proposal.unit:
            table.proposal = replace(table.proposal, unit=units.pop() or None)


def _unit(pdf: Pdf, group: Group, *, is_core: bool) -> Unit:
    if group.label not in ("", "cpu"):
        is_counters = is_core and all(each.spec.counters for each in group.listings)
        return named_unit(group.label, is_core=is_counters)
    pages = pages_of(group.listings)
    counters = facts.count_counters(pdf, pages[0], pages[-1])
    return Unit("cpu", "core", counters) if is_core or group.label else Unit("uncore", "uncore", counters)


def to_snapshot(pdf: Pdf, cover: Cover, pmu: PrintedPmu, options: ReadOptions) -> Snapshot:
    title = cover.title or pmu.cpu.name
    cited = cover.number or f"{title} {cover.revision or ''}".strip()
    events = [
        to_event(
            entry, pmu.cpu, unit, [Origin(cited, each.page) for each in (entry.places[0], *entry.repeats)]
        )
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
        notes=tuple(dict.fromkeys(note for listing in pmu.listings for note in listing.notes)),
        pages=options.pages,
        tables=options.tables,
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
