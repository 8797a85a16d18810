"""For the formats that can mark neither an alias nor a deprecated name."""

from evgen.codegen import Omission
from evgen.model import Event, Pmu
from evgen.vendors import vendor_of


def without_old_names(pmu: Pmu) -> tuple[list[Event], list[Omission]]:
    """Where the number tells events apart, a second name for it would pass for another event."""
    events = pmu.emitted()
    if not vendor_of(pmu.cpu).by_number:
        return events, []
    current = {(each.unit, each.encoding) for each in events if each.state != "deprecated"}
    kept, omitted = [], []
    for event in events:
        if event.state == "deprecated" and (event.unit, event.encoding) in current:
            omitted.append(Omission(event.name, "a deprecated name of another event", is_expected=True))
        else:
            kept.append(event)
    return kept, omitted
