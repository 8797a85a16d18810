"""The workspace's own snapshots. Their sources may be absent, so findings point into the snapshots."""

from collections.abc import Sequence
from pathlib import Path

from evgen import store
from evgen.audit.finding import Place
from evgen.audit.table import Listing, Table
from evgen.merge.rank import superseded
from evgen.model import Event, Pmu, Skipped, Snapshot


def tables(sources: Path, pmu: Pmu) -> list[Table]:
    """The latest revision of each of the PMU's documents."""
    own = [each for each in pmu.sources if each.cpu.id == pmu.id and not superseded(each, pmu.sources)]
    return [_table(_path(sources, each), each) for each in own]


def _path(sources: Path, snapshot: Snapshot) -> Path:
    usual = store.path_of(sources, snapshot)
    if usual.exists():
        return usual
    return next(each for each in store.snapshot_paths(usual.parent) if store.load(each) == snapshot)


def _table(path: Path, snapshot: Snapshot) -> Table:
    pointers = {id(each): f"/events/{index}" for index, each in enumerate(snapshot.events)}
    pointers |= {id(each): f"/skipped/{index}" for index, each in enumerate(snapshot.skipped)}

    def locate(entry: Event | Skipped) -> Sequence[Place]:
        return [Place(path, pointer=pointers[id(entry)])]

    kind = snapshot.document.kind
    cpu_ids = dict.fromkeys(snapshot.cpu.cpu_ids, Place(path, pointer="/cpu/cpu_ids"))
    listing = Listing(snapshot, cpu_ids, Place(path, pointer="/units"))
    return Table(
        "manual" if kind == "guide" else kind, path, [listing], Place(path, pointer="/events"), locate
    )
