"""Which of a PMU's metrics perf could evaluate, with their formulas as it must be given them."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from evgen.formats.perf.formulas import FormulaError, parse
from evgen.formats.perf.references import Scope, names_a_counter
from evgen.formats.releases import Release
from evgen.model import Event, Metric, Pmu
from evgen.model.expression import Constant, Expression, Leaf, Name, Number, Query, leaves, substituted

Key = tuple[str, str]
EventNamer = Callable[[Event], str | None]  # an event's name in the tables, or None if they lack it

_METRIC_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.%;-]*")


class Resolved(NamedTuple):
    tree: Expression
    events: dict[str, Event]  # those that it names itself, by the whole reference
    metrics: list[Key]


class Resolution:
    def __init__(self, pmu: Pmu, name_of: EventNamer, release: Release) -> None:
        self.scope, self._name_of, self._release = Scope(pmu), name_of, release
        self.sound: dict[Key, Resolved] = {}
        self.faults: dict[Key, str] = {}
        for key, metric in self.scope.metrics.items():
            try:
                if metric.withheld or not _METRIC_NAME.fullmatch(metric.name):
                    raise FormulaError(metric.withheld or "perf cannot parse the metric's name")
                self.sound[key] = self.resolve(metric.formula, metric)
            except FormulaError as error:
                self.faults[key] = str(error)
        self.blocked: set[Key] = set()  # the faulty ones that are sound but for a metric that they use
        self._rank = {key: rank for rank, key in enumerate(self._users_last())}
        for key in self._rank:
            missing = next((each for each in self.sound[key].metrics if each in self.faults), None)
            if missing:
                self.blocked.add(key)
                self._reject(key, f"it uses {self.scope.metrics[missing].name}, which is left out")

    def threshold(self, metric: Metric) -> Expression | None:
        """Raises FormulaError."""
        if not metric.threshold:
            return None
        resolved = self.resolve(metric.threshold, metric)
        if missing := next((each for each in resolved.metrics if each in self.faults), None):
            raise FormulaError(f"it uses {self.scope.metrics[missing].name}, which is left out")
        return resolved.tree

    def closure(self, key: Key) -> list[Key]:
        """A sound metric and all that it uses, each after those that it uses in turn."""
        keys, seen = [key], {key}
        for each in keys:
            new = [used for used in dict.fromkeys(self.sound[each].metrics) if used not in seen]
            keys += new
            seen.update(new)
        return sorted(keys, key=self._rank.__getitem__)

    def counted(self, key: Key) -> list[Event]:
        """The event of each counter that a sound metric needs; with other terms, an event needs another."""
        return list(
            {text: e for each in self.closure(key) for text, e in self.sound[each].events.items()}.values()
        )

    def _reject(self, key: Key, cause: str) -> None:
        self.faults[key] = cause
        self.sound.pop(key, None)

    def _users_last(self) -> list[Key]:
        """The metrics, each after those that it uses. Any in a cycle, or that use one, are rejected."""
        sorter = TopologicalSorter({key: each.metrics for key, each in self.sound.items()})
        order: list[Key] = []
        with suppress(CycleError):  # the sorter still gives all that the cycles do not block
            sorter.prepare()
        while ready := sorter.get_ready():
            order += ready
            sorter.done(*ready)
        for key in sorted(self.sound.keys() - set(order)):
            self._reject(key, "its formula leads into a cycle of metrics")
        return [key for key in order if key in self.sound]

    def resolve(self, formula: str, user: Metric) -> Resolved:
        found = Resolved(parse(formula), {}, [])
        renamed: dict[Leaf, Leaf] = {}
        for leaf in _operands(formula):
            word = leaf.function if isinstance(leaf, Query) else leaf.text.lower()
            if isinstance(leaf, Constant | Query) and word not in self._release["formula-words"]:
                raise FormulaError(f"perf of Linux {self._release['version']} has no `{word}`")
            target = self.scope.find(leaf.text, user) if names_a_counter(leaf) else None
            if isinstance(target, Metric):
                found.metrics.append(target.key)
            elif target:
                found.events[leaf.text.lower()] = target
                if (name := self._name_of(target)) is None:
                    raise FormulaError(f"it counts {target.name}, which is not emitted")
                if (new := with_name(leaf, name, self.scope)) != leaf:
                    self.scope.split(new.text)  # the new name may be one that a formula cannot hold
                    renamed[leaf] = new
        if not renamed:
            return found
        return found._replace(tree=substituted(found.tree, lambda leaf: renamed.get(leaf, leaf)))


@lru_cache(maxsize=1 << 12)
def _operands(formula: str) -> list[Leaf]:
    return [each for each in dict.fromkeys(leaves(parse(formula))) if not isinstance(each, Number)]


def with_name(leaf: Leaf, name: str, scope: Scope) -> Leaf:
    """A reference to an event, under another name. A difference of case is none to perf."""
    reference = scope.split(leaf.text)
    if reference.name.lower() == name.lower():
        return leaf
    text = str(reference._replace(name=name))
    return Query(leaf.function, text) if isinstance(leaf, Query) else Name(text)
