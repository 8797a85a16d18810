"""What changed between two documents, in any formats."""

from operator import attrgetter
from pathlib import Path

from evgen.compare.differences import Difference, between
from evgen.ingest import Input
from evgen.ingest.reading import read_inputs
from evgen.model import Snapshot
from evgen.system.errors import EvgenError


def diff(old: Path, new: Path, *, pmu: str | None = None) -> list[Difference]:
    """The differences by PMU and kind. An event that changed in several ways has one for each."""
    before, after = _read(old, pmu), _read(new, pmu)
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


def _read(path: Path, pmu: str | None) -> dict[str, list[Snapshot]]:
    found: dict[str, list[Snapshot]] = {}
    for snapshot in read_inputs([Input(path, pmu)], attrgetter("snapshot")).results:
        found.setdefault(snapshot.cpu.id, []).append(snapshot)
    return found
