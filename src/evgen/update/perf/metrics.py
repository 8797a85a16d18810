"""Mends and adds the metrics in a model's folder of perf's tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from evgen.audit import METRIC_RULES, metric_faults
from evgen.catalog import Catalog
from evgen.codegen.perf_json import metric_entries
from evgen.compare.metrics import as_listed, differing, is_authoritative, resolution
from evgen.formats.perf import tree
from evgen.formats.perf.resolution import Key, Resolution
from evgen.ingest import Table
from evgen.model import Metric, Pmu
from evgen.model.diagnostic import Place
from evgen.update.perf.file import File
from evgen.update.perf.placement import unit_of
from evgen.update.perf.standard import with_standard_metrics
from evgen.update.plan import Action, CannotError, Change, Plan, Proposal, Request, event_key
from evgen.update.records import Ranking, sortedness
from evgen.vendors import vendor_of

# They say together what is shown and when it stands out, so they change together.
_VALUE_KEYS = ("MetricExpr", "ScaleUnit", "MetricThreshold")


def edit(table: Table, proposals: Sequence[Proposal], catalog: Catalog, request: Request, plan: Plan) -> None:
    """`plan` holds the changes to the table's events, which the formulas may then rely on."""
    ids = tuple(each.snapshot.cpu.id for each in table.listings)
    pmus = [catalog.load(each) for each in ids if each in request.ids]
    if not (pmu := next((each for each in pmus if any(map(is_authoritative, each.metrics))), None)):
        return
    snapshot = table.listings[ids.index(pmu.id)].snapshot
    listed = _with_new_events(as_listed([snapshot]), pmu, proposals, plan)
    plan.matched |= request.events & {event_key(each.name) for each in (*pmu.metrics, *listed.metrics)}
    folder = _Folder(table, listed, request, plan)
    accepted = set(_accepted(table, pmu, catalog, request))
    formulas = [{each.key: each.formula for each in other.metrics} for other in pmus]

    def obstacle(metric: Metric) -> str | None:
        if metric.key in accepted:
            return "accepted in the baseline"
        if len(pmus) < len(ids) or any(each.get(metric.key) != metric.formula for each in formulas):
            others = ", ".join(each for each in ids if each != pmu.id)
            return f"the table also serves {others}, and no source shows that the change holds there"
        return folder.obstacle(metric)

    vendors = resolution(with_standard_metrics(pmu, tree.locate(table.path).top))
    for key, entry in _decided(listed, vendors, request, obstacle).items():
        metric = vendors.scope.metrics[key]
        if isinstance(entry, str):
            plan.leave(request, folder.place(key), metric.name, entry)
            continue
        action, path = folder.put(metric, entry)
        old, evidence = folder.listed[key].formula if key in folder.listed else None, metric.origins[-1]
        plan.changes.append(
            Change(action, ids, request.name(path), metric.name, old, metric.formula, evidence)
        )
        plan.titles.setdefault(evidence.document, evidence.document)
    if any(each.action in ("fix-metric", "add-metric") for each in plan.changes):
        plan.cite(pmu)
        folder.save()
        plan.amend_commit("perf")


def _decided(
    listed: Pmu, vendors: Resolution, request: Request, obstacle: Callable[[Metric], str | None]
) -> dict[Key, dict[str, str] | str]:
    """For each metric that the table needs, its entry or why it cannot have it.

    A mended metric changes the value of its users, and a refused one takes its users along, so this repeats.
    """
    taken: dict[Key, Metric] = {}
    refused: dict[Key, str] = {}
    while True:
        needed = _needed(resolution(_with_metrics(listed, taken)), vendors, request)
        needed = [each for each in needed if each.key not in taken and each.key not in refused]
        refused |= {each.key: cause for each in needed if (cause := obstacle(each))}
        taken |= {each.key: each for each in needed if each.key not in refused}
        entries = metric_entries(_with_metrics(listed, taken), taken) if taken else {}
        faults = {key: f"in this table, {each}" for key, each in entries.items() if isinstance(each, str)}
        if not needed and not faults:
            return entries | refused
        refused |= faults
        taken = {key: each for key, each in taken.items() if key not in faults}


def _accepted(table: Table, pmu: Pmu, catalog: Catalog, request: Request) -> Iterator[Key]:
    if (baseline := request.baseline) and baseline.rules & METRIC_RULES:
        for finding in filter(baseline.accepts, metric_faults(table, catalog, pmu.id)):
            yield finding.unit or "cpu", (finding.event or "").lower()


def _with_new_events(table: Pmu, pmu: Pmu, proposals: Sequence[Proposal], plan: Plan) -> Pmu:
    """The table as the plan leaves it, with the counters that the workspace knows its units to have."""
    granted = {(each.action, each.event) for each in plan.changes}
    done = [each for each in proposals if (each.action, each.event.name) in granted]
    gone = {(e.event.unit, e.event.origins[0]) for e in done if e.action in ("remove", "rename", "move")}
    new = [each.truth for each in done if each.action in ("add", "rename", "move")]
    kept = [each for each in table.events if (each.unit, each.origins[0]) not in gone]
    return replace(table, units={**table.units, **pmu.units}, events=(*kept, *new))


def _with_metrics(table: Pmu, metrics: Mapping[Key, Metric]) -> Pmu:
    return replace(table, metrics=tuple({**{each.key: each for each in table.metrics}, **metrics}.values()))


def _needed(own: Resolution, vendors: Resolution, request: Request) -> list[Metric]:
    """The vendor's metrics that the table has wrong or broken, and those that it is to gain."""
    keys = {other.key for _, other in differing(own, vendors)} | (own.faults.keys() - own.blocked)
    if "add" in request.actions:
        keys |= vendors.sound.keys() - own.scope.metrics.keys()
    metrics = (vendors.scope.metrics[key] for key in vendors.sound if key in keys)
    return [
        each
        for each in metrics
        if is_authoritative(each) and (not request.events or event_key(each.name) in request.events)
    ]


class _Folder:
    """The files of a table, and where its metrics stand in them."""

    def __init__(self, table: Table, listed: Pmu, request: Request, plan: Plan) -> None:
        self._table, self._cpu, self._request, self._plan = table, listed.cpu, request, plan
        self.listed = {each.key: each for each in listed.metrics}

    def place(self, key: Key) -> Place:
        return self._table.locate(self.listed[key])[0] if key in self.listed else Place(self._table.path)

    def obstacle(self, metric: Metric) -> str | None:
        found = self._entries.get(metric.key, ())
        try:
            if len(found) != (metric.key in self.listed):
                raise CannotError("the table has this name twice")
            file, index = found[0] if found else (self._home, None)
            self._request.check_writable(file.path)
        except CannotError as reason:
            return str(reason)
        if index is not None and "EventName" in file.entries[index].values:
            return "its entry is an event's too"
        return None

    def put(self, metric: Metric, entry: Mapping[str, str]) -> tuple[Action, Path]:
        if found := self._entries.get(metric.key):
            file, index = found[0]
            old = file.entries[index].values
            new = entry if "ArchStdEvent" in old else self._spelled_out(metric, entry)
            file.set(index, {key: new.get(key) for key in _VALUE_KEYS if new.get(key) != old.get(key)})
            return "fix-metric", file.path
        file, ranking = self._home, self._ranking
        after = ranking.place(metric.key) if ranking else len(file.entries) - 1
        like = max(after, 0) if file.entries else None
        file.records.insert(after, file.write(entry, like), metric.key)
        return "add-metric", file.path

    def save(self) -> None:
        for file in self._files:
            if not file.is_new or file.records.growth:
                file.save(self._plan)

    @staticmethod
    def _spelled_out(metric: Metric, entry: Mapping[str, str]) -> Mapping[str, str]:
        """With what the entry would inherit through `ArchStdEvent`."""
        inherited = {"MetricExpr": metric.formula, "ScaleUnit": metric.scale or ""}
        return {**inherited, **entry} if "ArchStdEvent" in entry else entry

    @cached_property
    def _files(self) -> list[File]:
        path = self._table.path
        return [File(each) for each in (tree.table_files(path) if path.is_dir() else [path])]

    @cached_property
    def _entries(self) -> dict[Key, list[tuple[File, int]]]:
        found: dict[Key, list[tuple[File, int]]] = {}
        for file in self._files:
            for index in range(len(file.entries)):
                if (key := _key(file, index)) in self.listed:
                    found.setdefault(key, []).append((file, index))
        return found

    @cached_property
    def _home(self) -> File:
        """The file for new metrics."""
        if files := [each for each in self._files if each.is_for_metrics]:
            return max(files, key=lambda each: len(each.entries))
        self._files.append(
            File.beside(self._files[0], f"{vendor_of(self._cpu).metrics_topic(self._cpu)}.json")
        )
        return self._files[-1]

    @cached_property
    def _ranking(self) -> Ranking | None:
        """None unless that file is more or less sorted."""
        keys = [_key(self._home, index) for index in range(len(self._home.entries))]
        return Ranking(dict(enumerate(keys))) if sortedness(keys) > 0.8 * len(keys) else None


def _key(file: File, index: int) -> Key:
    values = file.entries[index].values
    return unit_of(file, index), str(values.get("MetricName") or values.get("ArchStdEvent") or "").lower()
