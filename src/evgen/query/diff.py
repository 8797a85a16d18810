"""What changed between two documents in any formats, or between two of the workspace's PMUs."""

import os
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

from evgen.catalog import Catalog, UnknownPmuError
from evgen.compare.differences import Difference, between
from evgen.formats.table import DEFAULT_RANK
from evgen.ingest import Input
from evgen.ingest.reading import read_chosen
from evgen.model import SNAPSHOT_VERSION, Document, Snapshot
from evgen.system.errors import EvgenError, InputError


def diff(old: Path, new: Path, catalog: Catalog, pmus: Sequence[str]) -> list[Difference]:
    """The differences by PMU and kind. An event that changed in several ways has one for each."""
    before, after = (
        _read(each, pmus) if os.path.lexists(each) else _merged(each, catalog) for each in (old, new)
    )
    if len(before) == len(after) == 1:  # even of two CPUs, to show what a successor changed
        before = dict(zip(after, before.values(), strict=True))
    elif before.keys().isdisjoint(after):
        raise EvgenError(f"{old} and {new} have no PMU in common; choose one with --pmu")
    # One document against a tree, or against a table of several CPUs, is about that document's CPU.
    ids = before.keys() & after.keys() if 1 in (len(before), len(after)) else before.keys() | after.keys()
    found = []
    for pmu_id in sorted(ids):
        found += between(before.get(pmu_id, []), after.get(pmu_id, []))
        found += _in_metrics(pmu_id, before.get(pmu_id, []), after.get(pmu_id, []))
    return found


def _in_metrics(pmu_id: str, old: list[Snapshot], new: list[Snapshot]) -> list[Difference]:
    """A document without metrics, such as a manual, says nothing of them."""
    if not (any(each.metrics for each in old) and any(each.metrics for each in new)):
        return []
    from evgen.compare.metrics import differences

    return differences(pmu_id, old, new)


def _read(path: Path, pmus: Sequence[str]) -> dict[str, list[Snapshot]]:
    found: dict[str, list[Snapshot]] = {}
    for snapshot in read_chosen([Input(path)], pmus, attrgetter("snapshot")).results:
        found.setdefault(snapshot.cpu.id, []).append(snapshot)
    return found


def _merged(name: Path, catalog: Catalog) -> dict[str, list[Snapshot]]:
    """One of the workspace's PMUs, as if a single document said what its sources and corrections do."""
    if len(name.parts) != 1:
        raise InputError(name, "no such file or folder")
    try:
        pmu = catalog.load(catalog.resolve(str(name)))
    except UnknownPmuError as error:
        raise InputError(name, f"no such file or folder, and {error}") from None
    snapshot = Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=pmu.cpu,
        document=Document(DEFAULT_RANK[0], pmu.id, pmu.cpu.name, licence="", sha256=""),
        units=tuple(pmu.units.values()),
        events=tuple(each for each in pmu.events if not each.withheld),
        metrics=tuple(each for each in pmu.metrics if not each.withheld),
    )
    return {pmu.id: [snapshot]}
