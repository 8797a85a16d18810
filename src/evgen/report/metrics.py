"""What a PMU's page says about each metric, and where it stands in the top-down tree."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from typing import NamedTuple

from evgen.formats.perf.formulas import FormulaError, parse, text_of
from evgen.formats.perf.references import Scope
from evgen.model import Event, Metric, Pmu
from evgen.model.expression import Expression, Leaf, Name, Query, substituted
from evgen.query.metrics import explain, search
from evgen.report import numbers

_FIRST_LEVEL = re.compile(r"topdown_?l1", re.IGNORECASE)  # the group that also has the roots without children
_MOST_LINES = 12  # levels by which a row is indented
_GAP = "\0"

Formula = Sequence[tuple[str, Event | Metric | None]]  # its text in pieces, each with what it names


class MetricRow(NamedTuple):
    metric: Metric
    ancestors: Sequence[Metric]  # the nearest ones, from the top down
    depth: int
    children: int
    lines: Sequence[str]  # what is drawn to its left, for each level above it
    formula: Formula
    threshold: Formula
    command: str | None
    left_out: str | None
    numbers: str


class Group(NamedTuple):
    unit: str
    is_tree: bool
    rows: Sequence[MetricRow]


class Metrics:
    def __init__(self, pmu: Pmu) -> None:
        self.rows = list(_rows(pmu)) if pmu.metrics else []
        self.levels = max((row.depth + 1 for row in self.rows), default=0)
        self.users: Mapping[int, list[Metric]] = defaultdict(list)  # by the `id` of an event or a metric
        for row in self.rows:
            for named in {id(each) for _, each in row.formula if each}:
                self.users[named].append(row.metric)

    def groups(self) -> list[Group]:
        """Each unit's tree, and then the metrics that stand in none."""

        def place(row: MetricRow) -> tuple[bool, str]:
            in_tree = row.depth or row.children or any(map(_FIRST_LEVEL.fullmatch, row.metric.groups))
            return not in_tree, row.metric.unit

        grouped = groupby(sorted(self.rows, key=place), place)
        return [Group(unit, not is_other, list(rows)) for (is_other, unit), rows in grouped]


def _rows(pmu: Pmu) -> Iterator[MetricRow]:
    order, scope = list(search(pmu, None, withheld=True)), Scope(pmu)
    children: dict[int, list[Metric]] = defaultdict(list)
    ancestry, path = [], list[Metric]()
    for depth, metric in order:
        path[depth:] = [metric]
        ancestry.append(path[-_MOST_LINES - 1 :])
        if depth:
            children[id(path[-2])].append(metric)
    for (depth, metric), line, explained in zip(
        order, ancestry, explain(pmu, [each for _, each in order]), strict=True
    ):
        goes_on = [children[id(above)][-1] is not below for above, below in pairwise(line)]
        lines = ["through" if each else "blank" for each in goes_on[:-1]]
        formula = _formula(metric.formula, metric, scope)
        yield MetricRow(
            metric=metric,
            ancestors=line[:-1],
            depth=depth,
            children=len(children[id(metric)]),
            lines=lines + ["branch" if each else "last" for each in goes_on[-1:]],
            formula=formula,
            threshold=_formula(metric.threshold, metric, scope, is_threshold=True)
            if metric.threshold
            else (),
            command=explained.command,
            left_out=explained.left_out,
            numbers=numbers.of_events(pmu, (each for _, each in formula if isinstance(each, Event))),
        )


def _formula(text: str, user: Metric, scope: Scope, *, is_threshold: bool = False) -> Formula:
    def set_apart(leaf: Leaf) -> Expression:
        if not isinstance(leaf, Name | Query):
            return leaf
        marked = f"{_GAP}{leaf.text}{_GAP}"
        return Name(marked) if isinstance(leaf, Name) else Query(leaf.function, marked)

    try:
        printed = text_of(substituted(parse(text), set_apart), is_threshold=is_threshold)
    except FormulaError:
        return [(text, None)]
    return [
        (piece, _named(piece.replace("\\", ""), user, scope) if index % 2 else None)
        for index, piece in enumerate(printed.split(_GAP))
    ]


def _named(name: str, user: Metric, scope: Scope) -> Event | Metric | None:
    with suppress(FormulaError):
        return scope.find(name, user)
    return None
