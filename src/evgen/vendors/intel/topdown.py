"""`slots` and the `topdown-*` events, which Linux's Intel driver offers although Intel's files lack them."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evgen.model import Event, Origin, Pmu
from evgen.model.encoding import Encoding
from evgen.system import data
from evgen.system.data import fits

LEADER = "slots"
_SLOTS = Encoding(event=0, umask=4)
_FIRST_METRIC = 0x80  # the umask of the first; the event number is 0
_METRIC_COUNT = 8
DRIVER = Origin("arch/x86/events/intel/core.c")


def with_topdown(pmu: Pmu) -> Pmu:
    """The PMU with the events that the driver adds to the sources'."""
    found: list[Event] = []
    for unit in pmu.units.values():
        if unit.kind == "core":
            own = [each for each in pmu.emitted() if each.unit == unit.name]
            if offered := list(_offered(pmu, own)):
                names = {each.name.lower() for each in own}
                found += [each for each in offered if each.name not in names]
    return replace(pmu, events=(*pmu.events, *found)) if found else pmu


def metric_index(event: Event) -> int | None:
    """The event's place in the PERF_METRICS register, if it is read from there."""
    index = event.encoding.umask - _FIRST_METRIC
    return index if event.encoding.event == 0 and 0 <= index < _METRIC_COUNT else None


def _offered(pmu: Pmu, own: Sequence[Event]) -> Iterator[Event]:
    facts = data.toml("vendors/intel/core-driver.toml")
    slots = next((each for each in own if each.encoding == _SLOTS), None)
    if slots is None:
        # Atom cores have no slots counter, and give the same names to ordinary events.
        named = {each.name: each for each in reversed(own)}
        for metric in facts["topdown"]:
            if event := named.get(metric.get("atom", "")):
                yield _renamed(event, metric["name"])
        return
    yield _renamed(slots, LEADER)
    for index, metric in enumerate(facts["topdown"]):
        if metric["level"] == 1 or not fits(facts["topdown-level-1-only"], pmus=pmu.id):
            encoding = Encoding(event=0, umask=_FIRST_METRIC + index)
            event = Event(metric["name"], encoding, (DRIVER,), slots.unit, derived=True, leader=LEADER)
            yield replace(event, summary=metric["summary"])


def _renamed(event: Event, name: str) -> Event:
    return replace(
        event, name=name, mnemonic=None, derived=True, aliases=(), origins=(*event.origins, DRIVER)
    )
