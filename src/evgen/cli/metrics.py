"""Metrics in `evgen list` and `evgen show`."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from evgen.cli.terminal import note, print_json_array, say
from evgen.model import Metric, Pmu
from evgen.query.metrics import MetricExplanation, as_json


def print_list(found: Iterable[tuple[Pmu, int, Metric]], json: bool) -> None:
    if json:
        print_json_array(as_json(pmu, metric) for pmu, _, metric in found)
        return
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    lines = []
    for (pmu_id, unit), rows in groupby(found, lambda row: (row[0].id, row[2].unit)):
        lines.append(pmu_id if unit == "cpu" else f"{pmu_id}, unit {unit}")
        for _, depth, metric in rows:
            name = "  " * (depth + 1) + " ".join(metric.name.split())
            lines.append(f"{name:<46} {' '.join(metric.summary.split())}"[:width].rstrip())
    if lines:
        say("\n".join(lines))
    else:
        note("No metric matches.")


def print_explanations(found: Sequence[MetricExplanation], json: bool) -> None:
    if json:
        print_json_array(
            as_json(each.pmu, each.metric)
            | {
                "events": [event.name for event in each.events],
                "perf": each.command,
                "left_out": each.left_out,
            }
            for each in found
        )
    else:
        say("\n\n".join("\n".join(_lines(each)) for each in found))


def _lines(explanation: MetricExplanation) -> Iterator[str]:
    metric = explanation.metric
    yield f"{metric.name}  metric  {explanation.pmu.id}" + (f", unit {metric.unit}" * (metric.unit != "cpu"))
    if text := metric.description or metric.summary:
        yield from (f"  {line}" for line in text.splitlines())
        yield ""
    facts = [
        ("formula", metric.formula),
        ("scale", metric.scale),
        ("threshold", metric.threshold),
        ("parent", metric.parent),
        ("groups", ", ".join(metric.groups)),
        ("events", ", ".join(each.name for each in explanation.events)),
        ("left out", explanation.left_out),
        ("perf", explanation.command),
        *(("source", str(each)) for each in metric.origins),
    ]
    yield from (f"  {label:<10} {value}" for label, value in facts if value)
