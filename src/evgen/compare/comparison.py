"""Pairs each entry of a table with the workspace's event. Findings and patches are both made from this."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from evgen.catalog import Catalog
from evgen.codegen import TARGETS, EmitOptions, generator
from evgen.compare.reference import Reference
from evgen.ingest.inspection import Listing, Table
from evgen.model import Event, Pmu
from evgen.model.encoding import Encoding
from evgen.system.errors import NotApplicableError
from evgen.vendors import vendor_of
from evgen.vendors.matching import Match

Verdict = Literal[
    "right",
    "wrong",  # a higher source or a correction has another encoding
    "disputed",  # only a source that does not outrank the table has another
    "uncountable",  # the event's state is `unimplemented` or `trace-only`
    "extra",
    "missing",
    "unknown",  # the workspace has nothing to say
]


class Pair(NamedTuple):
    verdict: Verdict
    entry: Event | None  # as the table has it; None if missing
    truth: Event | None  # as the workspace has it; an extra entry has one only if that is withheld
    expected: Encoding | None = None  # what a wrong or disputed entry should encode


class Comparison(NamedTuple):
    """A table against one of the CPUs that it serves."""

    listing: Listing
    reference: Reference | None  # None if the workspace lacks the CPU
    pairs: Sequence[Pair]  # one for each of the listing's events, in their order, then the missing ones


def compare(table: Table, catalog: Catalog) -> list[Comparison]:
    """One comparison for each of the table's listings."""
    ids = filter(catalog.has, (listing.snapshot.cpu.id for listing in table.listings))
    return compare_with(table, {pmu_id: catalog.load(pmu_id) for pmu_id in ids}, catalog)


def compare_with(table: Table, pmus: dict[str, Pmu], catalog: Catalog) -> list[Comparison]:
    """One comparison for each of the table's listings, with PMUs that are already loaded."""
    comparisons = []
    for listing in table.listings:
        snapshot = listing.snapshot
        if (pmu := pmus.get(snapshot.cpu.id)) is None:
            comparisons.append(unpaired(listing))
            continue
        vendor = vendor_of(pmu.cpu)
        pmu = vendor.with_driver_events(pmu) if table.traits.lists_driver_events else pmu
        reference = Reference(pmu, snapshot, catalog.config.rank)
        matches, unmatched = vendor.matcher(table.traits, snapshot, reference).match()
        pairs = [_pair(match, reference) for match in matches]
        if table.whole:
            pairs += [Pair("missing", None, each) for each in _missing(table, listing, reference, unmatched)]
        comparisons.append(Comparison(listing, reference, pairs))
    return _without_gaps_of_sharing(_without_entries_for_siblings(comparisons))


def unpaired(listing: Listing, reference: Reference | None = None) -> Comparison:
    """For a table on whose entries no other source has a say."""
    return Comparison(listing, reference, [Pair("unknown", each, None) for each in listing.snapshot.events])


def _pair(match: Match, reference: Reference) -> Pair:
    entry, truth, expected, excused = match
    if truth is None or not reference.knows(truth):
        is_extra = reference.lists_unit(entry.unit) or (truth is not None and truth.withheld)
        withheld = truth if truth and truth.withheld else None
        return Pair("extra", entry, withheld) if is_extra and not excused else Pair("unknown", entry, None)
    decides, is_same = reference.decides(truth), vendor_of(reference.pmu.cpu).same_count
    if expected is not None and (
        decides or expected == entry.encoding or not is_same(entry.encoding, expected)
    ):
        return Pair("wrong" if decides else "disputed", entry, truth, expected)
    if decides and truth.state in ("unimplemented", "trace-only") and entry.state in ("ok", "deprecated"):
        return Pair("uncountable", entry, truth)
    return Pair("right", entry, truth)


def _missing(table: Table, listing: Listing, reference: Reference, unmatched: Sequence[Event]) -> list[Event]:
    """The unmatched events, except those that are left out on purpose."""
    pmu = reference.pmu
    is_model = table.traits.has_units and table.path.is_dir()
    units = pmu.units if is_model else {unit.name for unit in listing.snapshot.units}
    # Projects take all of Intel's experimental events, or none.
    takes_experimental = _count_experimental(unmatched) * 2 < _count_experimental(pmu.events)
    wanted = [
        event
        for event in unmatched
        if event.state == "ok"
        and not event.withheld
        and event.unit in units
        and (takes_experimental or not event.experimental)
        and reference.demands(event)
        and not vendor_of(pmu.cpu).is_minor(event)
        and vendor_of(pmu.cpu).is_customary(event, pmu, table.traits)
    ]
    if not wanted or table.format.name not in TARGETS:
        return wanted
    target = generator(table.format.name)
    try:
        target.check_applies(pmu)
        omitted = {
            each.event
            for each in target.generate(replace(pmu, events=tuple(wanted), metrics=()), EmitOptions()).omitted
        }
    except NotApplicableError:
        return []
    return [event for event in wanted if event.name not in omitted]


def _count_experimental(events: Sequence[Event]) -> int:
    return sum(each.experimental for each in events)


def _without_entries_for_siblings(comparisons: list[Comparison]) -> list[Comparison]:
    """An entry that one of a table's CPUs does not implement is no fault if another may."""
    useful = {
        _key(each.entry)
        for one in comparisons
        for each in one.pairs
        if each.entry and each.verdict not in ("uncountable", "extra")
    }

    def revised(pair: Pair) -> Pair:
        verdict, entry, truth, _ = pair
        is_unimplemented = verdict == "uncountable" and truth and truth.state == "unimplemented"
        return Pair("unknown", entry, None) if is_unimplemented and entry and _key(entry) in useful else pair

    return [each._replace(pairs=list(map(revised, each.pairs))) for each in comparisons]


def _without_gaps_of_sharing(comparisons: list[Comparison]) -> list[Comparison]:
    """A table of several CPUs may hold an event that only some have, or leave it out."""
    compared = [each for each in comparisons if each.reference and each.reference.above]
    if len(compared) < 2:
        return comparisons

    # An entry is extra only if it is so for every CPU that sees it.
    needed = {
        _key(each.entry) for one in compared for each in one.pairs if each.entry and each.verdict != "extra"
    }
    gaps = [{_key(each.truth) for each in one.pairs if each.truth and not each.entry} for one in compared]
    missing = set.intersection(*gaps)

    def revised(pairs: Sequence[Pair]) -> Iterator[Pair]:
        for pair in pairs:
            if pair.entry and pair.verdict == "extra" and _key(pair.entry) in needed:
                yield Pair("unknown", pair.entry, None)
            elif pair.entry or (pair.truth and _key(pair.truth) in missing):
                yield pair

    return [each._replace(pairs=list(revised(each.pairs))) for each in comparisons]


def _key(event: Event) -> tuple[str, Encoding]:
    return event.unit, event.encoding
