"""The workspace's own snapshots. Their sources may be absent, so findings point into the snapshots."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from evgen.audit import checks
from evgen.catalog import Catalog, sources_folder, store
from evgen.catalog.merge.rank import superseded
from evgen.compare.comparison import Comparison, compare_with, unpaired
from evgen.compare.reference import Reference
from evgen.formats.table import BY_KIND
from evgen.ingest.inspection import Listing, Table
from evgen.model import Event, Metric, Pmu, Skipped, Snapshot
from evgen.model.diagnostic import Finding, Place
from evgen.system import inputs
from evgen.vendors import vendor_of

_OPENING = "    {"  # of a unit, an event or a skipped row, as `store.dump` indents them


def findings(catalog: Catalog, pmu_id: str) -> list[Finding]:
    pmu = catalog.load(pmu_id)
    return [each for table in tables(catalog.sources, pmu) for each in _in_table(table, pmu, catalog)]


def emitted_errors(catalog: Catalog, pmu: Pmu) -> list[Finding]:
    """The errors in the PMU's sources that no higher source or correction keeps out of it."""
    found = []
    emitted = {(each.origins[0], each.unit, each.encoding): each for each in pmu.emitted()}
    for owner_id in {each.cpu.id for each in pmu.sources}:  # a new core has its parent's sources
        owner = pmu if owner_id == pmu.id else catalog.load(owner_id)
        for table in tables(catalog.sources, owner):
            snapshot = table.listings[0].snapshot
            passed_on: set[tuple[str | None, str | None]] = {
                (entry.unit, entry.name)
                for entry in snapshot.events
                if (event := emitted.get((entry.origins[0], entry.unit, entry.encoding)))
                and entry.name in (event.name, *event.aliases)
            }
            gives_events = bool(passed_on)
            if snapshot.cpu.cpu_ids and snapshot.cpu.cpu_ids == pmu.cpu.cpu_ids:
                passed_on.add((None, None))
            if passed_on:
                found += checks.errors(table, _comparison(table, owner, catalog, gives_events), passed_on)
    return found


def _comparison(table: Table, pmu: Pmu, catalog: Catalog, gives_events: bool) -> Comparison:
    """Pairing entries is most of an audit's work, and is spared where nothing can overrule them."""
    (listing,) = table.listings
    snapshot, by_number = listing.snapshot, vendor_of(pmu.cpu).by_number
    reference = Reference(pmu, snapshot, catalog.config.rank)
    # Where names decide, the documents of one kind add to each other.
    rivals = [each for each in reference.above if by_number or each.document.kind != snapshot.document.kind]
    if gives_events and (rivals or sources_folder.has_corrections(catalog.sources / pmu.id)):
        return compare_with(table, {pmu.id: pmu}, catalog)[0]
    return unpaired(listing, reference)


def _in_table(table: Table, pmu: Pmu, catalog: Catalog) -> list[Finding]:
    found = checks.findings(table, compare_with(table, {pmu.id: pmu}, catalog), {})
    # A vendor's formulas may span several documents, and `emit` reports on those.
    if not table.traits.by_vendor:
        found += checks.metric_faults(table, catalog, None)
    return [each for each in found if each.rule != "not-compared"]


def tables(sources: Path, pmu: Pmu) -> list[Table]:
    """The latest revision of each of the PMU's documents."""
    own = [each for each in pmu.sources if each.cpu.id == pmu.id and not superseded(each, pmu.sources)]
    return [_table(_path(sources, each), each) for each in own]


def _path(sources: Path, snapshot: Snapshot) -> Path:
    usual = store.path_of(sources, snapshot)
    if usual.exists():
        return usual
    return next(each for each in sources_folder.snapshot_paths(usual.parent) if store.load(each) == snapshot)


def _table(path: Path, snapshot: Snapshot) -> Table:
    places = cache(lambda: _places(path, snapshot))

    def locate(entry: Event | Metric | Skipped) -> Sequence[Place]:
        return [places()[id(entry)]]

    cpu_ids = dict.fromkeys(snapshot.cpu.cpu_ids, Place(path, pointer="/cpu/cpu_ids"))
    listing = Listing(snapshot, cpu_ids, Place(path, pointer="/units"))
    return Table(BY_KIND[snapshot.document.kind], path, [listing], Place(path, 1), locate, is_snapshot=True)


def _places(path: Path, snapshot: Snapshot) -> dict[int, Place]:
    """Each record's place, by its identity. Only a file that was indented anew needs parsing."""
    lists = {
        "units": snapshot.units,
        "events": snapshot.events,
        "skipped": snapshot.skipped,
        "metrics": snapshot.metrics,
    }
    pointers = [(id(each), f"/{key}/{index}") for key in lists for index, each in enumerate(lists[key])]
    text = inputs.read_text(path).replace("\r", "")
    lines = [number for number, line in enumerate(text.split("\n"), 1) if line.startswith(_OPENING)]
    if len(lines) == len(pointers) and text.find('\n  "units"') < text.find('\n  "events"'):
        return {key: Place(path, line) for (key, _), line in zip(pointers, lines, strict=True)}
    return {key: Place(path, pointer=pointer) for key, pointer in pointers}
