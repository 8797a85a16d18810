"""Which metrics count an event."""

from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from evgen.model import Event, Pmu


def users(pmu: Pmu, events: Sequence[Event]) -> list[list[str]]:
    """For each event, the metrics whose own formulas name it. Only those that may are parsed."""
    names = {name.lower() for event in events for name in event.names}
    texts = ((each, each.formula.replace("\\", "").lower()) for each in pmu.metrics if not each.withheld)
    likely = [metric for metric, text in texts if any(name in text for name in names)]
    if not likely:
        return [[] for _ in events]
    from evgen.formats.perf.formulas import FormulaError, parse
    from evgen.formats.perf.references import Scope, names_a_counter
    from evgen.model.expression import leaves

    namesakes = (e for e in pmu.events if e.name.lower() in names or e.aliases or e.mnemonic != e.name)
    scope = Scope(replace(pmu, events=tuple(namesakes)))
    found: dict[int, dict[str, None]] = {id(each): {} for each in events}
    for metric in likely:
        with suppress(FormulaError):
            for leaf in filter(names_a_counter, dict.fromkeys(leaves(parse(metric.formula)))):
                with suppress(FormulaError):  # as for every event that the scope was not given
                    if scope.split(leaf.text).name.lower() in names:
                        found.get(id(scope.find(leaf.text, metric)), {})[metric.name] = None
    return [list(found[id(each)]) for each in events]
