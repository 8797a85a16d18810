"""The names that Linux's Intel driver shows in sysfs, such as `mem-loads`, and the events behind them."""

from collections.abc import Iterator, Mapping, Sequence

from evgen.model import Event, Pmu, Unit
from evgen.model.diagnostic import Diagnostic
from evgen.model.driver import NamedEvent
from evgen.model.encoding import Encoding
from evgen.system import data
from evgen.system.data import fits
from evgen.vendors.intel import equivalents, topdown


def faults(attributes: Sequence[NamedEvent], pmu: Pmu, unit: Unit) -> Iterator[Diagnostic]:
    if not attributes:
        return
    events = [each for each in topdown.with_topdown(pmu).emitted() if each.unit == unit.name]
    by_name = {each.name.lower(): each for each in events}
    for place, name, encoding in attributes:
        meant = list(_meanings(name, pmu, events))
        meant += [(by_name[name.lower()], {})] if name.lower() in by_name else []
        right = [way.replace(**terms) for each, terms in meant for way in equivalents.ways(each)]
        if right and _key(encoding, name in by_name) not in [_key(each, name in by_name) for each in right]:
            event, expected = (
                meant[0][0],
                right[0].replace(ldlat=encoding.term("ldlat") or right[0].term("ldlat")),
            )
            alias = f"as {event.name} " * (event.name.lower() != name.lower())
            message = f"{name} is {encoding}, but {alias}should be {expected}"
            facts = str(encoding), str(expected), None, None, event.origins[0]
            yield Diagnostic("wrong-encoding", place, message, name, None, *facts)


def called(name: str, pmu: Pmu, unit: Unit) -> tuple[Event, Mapping[str, int]] | None:
    """Of several thresholds of latency, the lowest is the nearest to the driver's."""
    meant = _meanings(
        name, pmu, [each for each in pmu.emitted() if each.unit == unit.name], only_implied=True
    )
    return min(meant, key=lambda each: each[0].encoding.term("ldlat"), default=None)


def _meanings(
    name: str, pmu: Pmu, events: Sequence[Event], *, only_implied: bool = False
) -> Iterator[tuple[Event, dict[str, int]]]:
    """The events that the name may stand for, each with the terms that the driver adds."""
    for row in data.toml("vendors/intel/core-driver.toml")["attributes"]:
        if fits(row, names=name, pmus=pmu.id) and (row.get("implied") or not only_implied):
            yield from ((each, row.get("with", {})) for each in events if fits(row, events=each.name))


def _key(encoding: Encoding, is_exact: bool) -> Encoding:
    """The latency threshold of `mem-loads` is the driver's to choose."""
    return encoding if is_exact else encoding.replace(ldlat=min(encoding.term("ldlat"), 1))
