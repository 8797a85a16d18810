"""Metrics as objects of perf's JSON. One that perf could not evaluate is left out, with the cause."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from evgen.codegen import Omission
from evgen.codegen.perf_json import grouping, texts
from evgen.formats.perf import words
from evgen.formats.perf.formulas import FormulaError, parse, text_of
from evgen.formats.perf.keys import meant
from evgen.formats.perf.metric_entry import standard_metrics
from evgen.formats.perf.resolution import Key, Resolution
from evgen.formats.releases import Release
from evgen.model import Event, Metric, Pmu
from evgen.model.expression import Leaf, Name, same_value, substituted
from evgen.vendors import vendor_of


class MetricTables(NamedTuple):
    by_topic: Mapping[str, list[dict[str, str]]]
    groups: Mapping[str, str]  # the content of metricgroups.json
    omitted: list[Omission]


def resolve(pmu: Pmu, events: Sequence[Event], release: Release) -> Resolution:
    """`events` are those that the tables will hold."""
    written = set(map(id, events))
    return Resolution(
        pmu, lambda each: texts.name_of(each, pmu.cpu) if id(each) in written else None, release
    )


def tables(pmu: Pmu, events: Sequence[Event], release: Release) -> MetricTables:
    resolution = resolve(pmu, events, release)
    by_topic, omitted, used = defaultdict(list), [], set[str]()
    for metric in pmu.metrics:
        if cause := metric.withheld or resolution.faults.get(metric.key):
            omitted.append(Omission(metric.name, f"left out: {cause}", "metric"))
            continue
        keys, losses = _entry(pmu, metric, resolution, release)
        omitted += [Omission(metric.name, each, "metric") for each in losses]
        by_topic[texts.topic(metric.topic or vendor_of(pmu.cpu).metrics_topic(pmu.cpu))].append(keys)
        used.update(metric.groups)
    groups = {
        words.value(name): words.value(text)
        for name, text in sorted(pmu.metric_groups.items())
        if name in used
    }
    return MetricTables(by_topic, groups, omitted)


def entries(pmu: Pmu, keys: Iterable[Key], release: Release) -> dict[Key, dict[str, str] | str]:
    """Each metric's entry in tables that hold all of the PMU's events, or why it has none."""
    found = resolve(pmu, pmu.events, release)
    return {
        key: found.faults.get(key) or _entry(pmu, found.scope.metrics[key], found, release)[0] for key in keys
    }


def _entry(pmu: Pmu, metric: Metric, found: Resolution, release: Release) -> tuple[dict[str, str], list[str]]:
    """The entry, and what it has lost."""
    losses = []
    try:
        threshold = found.threshold(metric)
    except FormulaError as error:
        threshold = None
        losses.append(f"written without its threshold: {error}")
    constraint: str | None = metric.constraint
    if not (constraint or metric.topic) and vendor_of(pmu.cpu).has_constraints and metric.unit in pmu.units:
        constraint = grouping.constraint(found.counted(metric.key), pmu.units[metric.unit])
    tree = found.sound[metric.key].tree
    for term in release.get("lacks-terms", ()):
        if f",{term}=" in metric.formula.replace("\\", ""):
            tree = substituted(tree, partial(_without_term, term))
            losses.append(
                f"written without the term `{term}`, which perf of Linux {release['version']} lacks"
            )
    if stand_in := release.get("metric-constraints", {}).get(constraint):
        losses.append(f"written with {stand_in}, as Linux {release['version']} has no {constraint}")
        constraint = stand_in
    prose = words.unchanged if metric.topic else words.description
    plain = {
        "Unit": None if metric.unit == "cpu" else metric.unit,
        **{key: value for key, value in metric.carried.items() if not meant(key)},
        "MetricGroup": _listed(metric.groups),
        "ScaleUnit": metric.scale,
        "MetricConstraint": constraint,
        "DefaultMetricgroupName": metric.default_group,
        "MetricgroupNoGroup": _listed(metric.ungrouped_in),
    }
    keys = {
        "MetricName": metric.name,
        "MetricExpr": text_of(tree),
        "MetricThreshold": threshold and text_of(threshold, is_threshold=True),
        "BriefDescription": prose(metric.summary),
        "PublicDescription": prose(metric.description),
        **{key: words.value(text) for key, text in plain.items() if text},
    }
    if metric.standard:
        keys = _as_standard(keys, vendor_of(pmu.cpu).perf_architecture(pmu.cpu))
    return {key: text for key, text in keys.items() if text}, losses


def _as_standard(keys: dict[str, Any], architecture: str) -> dict[str, Any]:
    """The entry as a reference to the architecture's, with only the keys that differ."""
    if not (standard := standard_metrics(architecture).get(keys["MetricName"])):
        return keys
    inherited = {
        "MetricName": keys["MetricName"],
        "MetricExpr": same_value(parse(keys["MetricExpr"]), parse(standard.formula)) and keys["MetricExpr"],
        "MetricGroup": _listed(standard.groups),
        "DefaultMetricgroupName": standard.default_group,
        "ScaleUnit": standard.scale,
    }
    own = {key: text for key, text in keys.items() if text != inherited.get(key)}
    return {"ArchStdEvent": keys["MetricName"], **own}


def _without_term(term: str, leaf: Leaf) -> Leaf:
    return Name(re.sub(f",{term}=[^,@]*", "", leaf.text)) if isinstance(leaf, Name) else leaf


def _listed(groups: Iterable[str]) -> str:
    return ";".join(re.sub("[;,]", "_", each) for each in groups)
