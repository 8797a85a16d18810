"""The workspace's own snapshots. Their sources may be absent, so findings point into the snapshots."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from evgen.catalog import sources_folder, store
from evgen.catalog.merge.rank import superseded
from evgen.formats.table import BY_KIND
from evgen.ingest.inspection import Listing, Table
from evgen.model import Event, Metric, Pmu, Skipped, Snapshot
from evgen.model.diagnostic import Place
from evgen.system import inputs

_OPENING = "    {"  # of a unit, an event or a skipped row, as `store.dump` indents them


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
