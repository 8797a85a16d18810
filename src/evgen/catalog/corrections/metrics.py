"""Applies corrections to a PMU's metrics, and carries the renaming of events into their formulas."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from evgen.catalog.corrections.edits import MisfitError
from evgen.catalog.corrections.form import AddMetric, DropMetric, MetricValues, SetMetric, given
from evgen.formats.perf.formulas import FormulaError, parse, text_of
from evgen.formats.perf.references import Scope, names_a_counter
from evgen.formats.perf.resolution import with_name
from evgen.model import Event, Metric, Origin, Pmu
from evgen.model.expression import Leaf, substituted
from evgen.system.errors import unknown

_FORMULAS = ("formula", "threshold")


def with_new_names(pmu: Pmu, edited: Sequence[Event]) -> tuple[Metric, ...]:
    """`edited` are the PMU's events after their corrections. An old name may now be another event's."""
    names = {id(old): new.name for old, new in zip(pmu.events, edited, strict=False) if old.name != new.name}
    scope = Scope(pmu)

    def renamed(metric: Metric) -> Metric:
        def change(leaf: Leaf) -> Leaf:
            with suppress(FormulaError):  # emitting reports it
                if names_a_counter(leaf) and (name := names.get(id(scope.find(leaf.text, metric)))):
                    return with_name(leaf, name, scope)
            return leaf

        texts = {}
        for field in _FORMULAS:
            with suppress(FormulaError):
                tree = parse(getattr(metric, field) or "")
                if (new := substituted(tree, change)) != tree:
                    texts[field] = text_of(new)
        return replace(metric, **texts)

    return tuple(map(renamed, pmu.metrics)) if names else pmu.metrics


def apply(metrics: list[Metric], correction: DropMetric | SetMetric | AddMetric, origin: Origin) -> None:
    named = [
        position
        for position, each in enumerate(metrics)
        if each.name.lower() == correction.metric.lower() and correction.unit in (None, each.unit)
    ]
    if isinstance(correction, AddMetric):
        if rival := next((metrics[each] for each in named if not metrics[each].withheld), None):
            raise MisfitError(f"{rival.origins[0]} already has {rival.name}; use [[set-metric]]")
        if not correction.new.formula:
            raise MisfitError("`new` needs a `formula`")
        blank = Metric(correction.metric, "", (origin,), correction.unit or "cpu")
        metrics.append(_with_values(blank, correction.new))
        return
    if not named:
        raise MisfitError(unknown("metric", correction.metric, (each.name for each in metrics)))
    if len({metrics[each].unit for each in named}) > 1:
        raise MisfitError(f"{correction.metric} is in several units; name one with `unit`")
    metric = metrics[named[0]]
    _check_old(metric, correction.old)
    if isinstance(correction, DropMetric):
        metric = replace(metric, withheld=f"a correction drops it: {correction.reason}")
    elif missing := given(correction.new).keys() - given(correction.old).keys():
        raise MisfitError(f"`old` must state the {min(missing)} that `new` replaces")
    else:
        metric = _with_values(metric, correction.new)
    metrics[named[0]] = replace(metric, origins=(*metric.origins, origin))


def _check_old(metric: Metric, old: MetricValues) -> None:
    if not given(old):
        raise MisfitError("`old` must state a value that the metric has now, such as its `formula`")
    for key, then in given(old).items():
        now = getattr(metric, key) or type(then)()
        with suppress(FormulaError):
            if key in _FORMULAS and parse(now) == parse(then):
                continue
        if now != then:
            raise MisfitError(
                f"the {key} of {metric.name} is now {now!r}, not {then!r}; review or remove this correction"
            )


def _with_values(metric: Metric, new: MetricValues) -> Metric:
    try:
        if new.formula is not None:
            parse(new.formula)
        if new.threshold:
            parse(new.threshold)
    except FormulaError as error:
        raise MisfitError(str(error)) from None
    return replace(metric, **given(new))
