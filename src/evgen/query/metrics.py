"""Finding metrics, and all that is known about one."""

import re
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import translate
from typing import Any

from msgspec.structs import asdict

from evgen.codegen import perf_json
from evgen.codegen.perf_json.metrics import resolve
from evgen.formats import releases
from evgen.formats.perf.resolution import Resolution
from evgen.model import Event, Metric, Pmu, Record


class MetricExplanation(Record, frozen=True):
    pmu: Pmu
    metric: Metric
    events: Sequence[Event]  # all that it counts, itself or through other metrics
    left_out: str | None  # why perf's tables do not get it

    @property
    def command(self) -> str | None:
        if self.left_out:
            return None
        needs_all_cpus = any(self.pmu.units[each.unit].kind == "uncore" for each in self.events)
        return f"perf stat {'-a ' * needs_all_cpus}-M {shlex.quote(self.metric.name)}"


def search(pmu: Pmu, pattern: str | None, withheld: bool) -> Iterator[tuple[int, Metric]]:
    """The matching metrics with their depths, each below its parent in the top-down tree."""
    metrics = [each for each in pmu.metrics if (withheld or not each.withheld) and _matches(each, pattern)]
    keys = {each.key for each in metrics}
    children: dict[tuple[str, str], list[Metric]] = {}
    roots: list[Metric] = []
    for metric in metrics:
        parent = metric.unit, (metric.parent or "").lower()
        (children.setdefault(parent, []) if parent in keys else roots).append(metric)
    roots.sort(key=lambda each: (each.unit, each.key not in children))
    pending = [(0, each) for each in reversed(roots)]
    while pending or children:
        # What remains at the end has its parents in a circle.
        pending = pending or [(0, each) for each in children.popitem()[1]]
        depth, metric = pending.pop()
        yield depth, metric
        pending += [(depth + 1, each) for each in reversed(children.pop(metric.key, []))]


def _matches(metric: Metric, pattern: str | None) -> bool:
    if pattern and re.search(r"[*?\[]", pattern):
        return bool(re.match(translate(pattern), metric.name, re.IGNORECASE))
    text = "\n".join((metric.name, metric.summary, *metric.groups)).lower()
    return all(word in text for word in (pattern or "").lower().split())


def explanations(pmu: Pmu, name: str) -> list[MetricExplanation]:
    named = [each for each in pmu.metrics if each.name.lower() == name.strip().lower()]
    return explain(pmu, named) if named else []


def explain(pmu: Pmu, metrics: Sequence[Metric]) -> list[MetricExplanation]:
    found = _resolution(pmu)
    causes = [each.withheld or found.faults.get(each.key) for each in metrics]
    return [
        MetricExplanation(pmu, metric, [] if cause else _distinct(found.counted(metric.key)), cause)
        for metric, cause in zip(metrics, causes, strict=True)
    ]


def _distinct(events: Sequence[Event]) -> list[Event]:
    return list({id(each): each for each in events}.values())


def _resolution(pmu: Pmu) -> Resolution:
    return resolve(pmu, perf_json.select(pmu)[0], releases.known("linux")[-1])


def as_json(pmu: Pmu, metric: Metric) -> dict[str, Any]:
    """A metric as `list --metrics --json` prints it."""
    return {"pmu": pmu.id, **asdict(metric), "withheld": metric.withheld or None}
