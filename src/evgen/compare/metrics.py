"""Compares two PMUs' metrics by value: the same counts go into both formulas."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from evgen.catalog.merge import merge
from evgen.catalog.merge.rank import ranked
from evgen.compare.differences import KINDS, Difference, Kind
from evgen.formats import releases
from evgen.formats.perf.formulas import FormulaError, parse
from evgen.formats.perf.references import Scope
from evgen.formats.perf.resolution import Key, Resolution
from evgen.model import Event, Metric, Pmu, Snapshot
from evgen.model.event import was_corrected
from evgen.model.expression import (
    TRIALS,
    Constant,
    Expression,
    Leaf,
    Name,
    Number,
    Query,
    close,
    made_up,
    same_condition,
    same_value,
    substituted,
    value,
)
from evgen.vendors import vendor_of

_SAME_TERMS = {"thresh": "cmask"}
_SAME_COUNTS = {"tsc": "msr@tsc@", "slots": "topdown.slots"}


def resolution(pmu: Pmu) -> Resolution:
    """With all of the PMU's events at hand, in the newest perf."""
    return Resolution(pmu, lambda event: event.name, releases.known("linux")[-1])


def is_authoritative(metric: Metric) -> bool:
    """Whether the vendor or a correction states it. A copy of perf's table is no judge of that table."""
    return not metric.topic or was_corrected(metric)


class _Side:
    def __init__(self, found: Resolution, events: Scope) -> None:
        """`events` gives the encodings for both sides, so that a wrong event is not blamed on its metrics."""
        self.found, self._events = found, events
        self._trees: dict[Key, Expression] = {}
        self._values: dict[Key, list[float]] = {}

    def tree(self, key: Key) -> Expression:
        """The formula, with each count under a name that says what perf would program."""
        if key not in self._trees:
            user = self.found.scope.metrics[key]
            self._trees[key] = substituted(self.found.sound[key].tree, partial(self._canonical, user))
        return self._trees[key]

    def values(self, key: Key) -> list[float]:
        for each in self.found.closure(key):
            if each not in self._values:
                tree = self.tree(each)
                self._values[each] = [value(tree, partial(self._given, trial)) for trial in range(TRIALS)]
        return self._values[key]

    def _given(self, trial: int, leaf: Name | Constant | Query) -> float:
        if isinstance(leaf, Name) and leaf.text.startswith("metric "):
            _, unit, name = leaf.text.split(" ")
            return self._values[unit, name][trial]
        return made_up(trial, leaf)

    def _canonical(self, user: Metric, leaf: Leaf) -> Leaf:
        if not isinstance(leaf, Name):
            return _known(leaf, self._events.pmu, user.unit)
        target = self.found.scope.find(leaf.text, user)
        if isinstance(target, Metric):
            return Name(" ".join(("metric", *target.key)))
        text = _SAME_COUNTS.get(leaf.text.lower(), leaf.text.lower())
        with suppress(FormulaError):
            target = found if isinstance(found := self._events.find(text, user), Event) else target
        pmu, name, terms, _ = self.found.scope.split(text)
        settings = dict(target.encoding.terms) if target else {}
        for term, _, number in (each.partition("=") for each in terms):
            with suppress(ValueError):  # such as `cpu=cpu_core`, which selects no count
                settings[_SAME_TERMS.get(term, term)] = int(number or "1", 0)
        box = re.sub(r"^uncore_", "", pmu or (target.unit if target else user.unit))
        modifiers = sorted(self.found.scope.split(leaf.text).modifiers)
        programmed = sorted(each for each in settings.items() if each[1])
        return Name(f"{box}/{'' if target else name}{programmed}/{modifiers}")


def _known(leaf: Leaf, pmu: Pmu, unit: str) -> Leaf:
    """A fact about the machine as a number, where it is the same on every machine with this CPU."""
    fact: int | None = None
    if isinstance(leaf, Constant) and leaf.text.lower() == "#slots" and unit in pmu.units:
        fact = pmu.units[unit].slots
    elif isinstance(leaf, Query) and leaf.function == "strcmp_cpuid_str":
        fact = vendor_of(pmu.cpu).id_test(pmu.cpu, leaf.text)
    return leaf if fact is None else Number(str(int(fact)))


def differing(ours: Resolution, theirs: Resolution) -> Iterator[tuple[Metric, Metric]]:
    """The pairs whose own formulas differ in value. One that only uses such a metric is not among them."""
    first, second = _Side(ours, theirs.scope), _Side(theirs, theirs.scope)
    for key in ours.sound:
        if key not in theirs.sound or first.tree(key) == second.tree(key):
            continue
        pair = ours.scope.metrics[key], theirs.scope.metrics[key]
        if same_value(first.tree(key), second.tree(key)):
            continue
        values = list(zip(first.values(key), second.values(key), strict=True))
        # One table may have the 100 of a percentage in its formula, and the other in its scale.
        factors = {(1.0, 1.0), (_factor(pair[0]), _factor(pair[1]))}
        if not any(all(close(x * a, y * b) for x, y in values) for a, b in factors):
            yield pair


def differences(pmu_id: str, old: Sequence[Snapshot], new: Sequence[Snapshot]) -> list[Difference]:
    """What `diff` says of metrics. A formula that cannot be evaluated is compared by its spelling."""
    before, after = (resolution(as_listed(each)) for each in (old, new))
    olds, news = before.scope.metrics, after.scope.metrics
    changed = {first.key for first, _ in differing(before, after)}
    found = []

    def add(kind: Kind, key: Key, was: str | None, now: str | None, code: str = "formula") -> None:
        origins = (side[key].origins[0] if key in side else None for side in (olds, news))
        found.append(
            Difference(kind, pmu_id, key[0], (news.get(key) or olds[key]).name, code, was, now, *origins)
        )

    for key in sorted(olds.keys() | news.keys()):
        first, second = olds.get(key), news.get(key)
        if not (first and second):
            add(
                "metric added" if second else "metric removed",
                key,
                first.formula if first else None,
                second.formula if second else None,
            )
            continue
        is_compared = key in before.sound and key in after.sound
        if key in changed or not (is_compared or _is_same(first.formula, second.formula, operator.eq)):
            add("metric changed", key, first.formula, second.formula)
        if not _is_same(first.threshold or "", second.threshold or "", same_condition):
            add(
                "metric changed",
                key,
                first.threshold or "no threshold",
                second.threshold or "no threshold",
                "threshold",
            )
    return sorted(found, key=lambda each: KINDS.index(each.kind))


def as_listed(snapshots: Sequence[Snapshot]) -> Pmu:
    """With the metrics as their documents have them, where the merge would withhold or combine some."""
    listed = {metric.key: metric for each in reversed(ranked(snapshots)) for metric in reversed(each.metrics)}
    return replace(merge(snapshots), metrics=tuple(listed.values()))


def _is_same(first: str, second: str, test: Callable[[Expression, Expression], bool]) -> bool:
    try:
        return test(parse(first), parse(second))
    except FormulaError:
        return first == second


def _factor(metric: Metric) -> float:
    match = re.match(r"\d+\.?\d*(?:[eE][-+]?\d+)?", metric.scale or "")
    return float(match[0]) if match else 1.0
