"""Events as objects of perf's JSON, in the key order of the kernel's Arm tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from evgen.codegen.perf_json.topics import first_fit
from evgen.formats import perf
from evgen.formats.perf import words
from evgen.model import Event, Pmu, Unit
from evgen.vendors import vendor_of


def tables(pmu: Pmu, events: Sequence[Event], standard: Mapping[str, int] | None) -> dict[str, list[Any]]:
    """The entries by topic."""
    if standard is None:
        standard = perf.standard_events(vendor_of(pmu.cpu).perf_architecture(pmu.cpu))
    found = defaultdict(list)
    for event in sorted(events, key=attrgetter("code", "name")):
        found[topic(pmu, event)].append(_entry(event, standard))
    return found


def topic(pmu: Pmu, event: Event) -> str:
    return first_fit("arm", event.name)


def unit_obstacle(unit: Unit) -> str | None:
    if (unit.kind, unit.name) != ("core", "cpu"):
        return "jevents.py has no `Unit` that selects this block's PMU; use the sysfs or kernel-c target"
    return None


def _entry(event: Event, standard: Mapping[str, int]) -> dict[str, str]:
    name, text = words.event_name(event.name), words.description(event.text)
    if standard.get(name.upper()) == event.code and len(event.encoding) == 1:
        keys = {"ArchStdEvent": name.upper(), "PublicDescription": text}
    else:
        brief = words.description(event.summary) or name
        keys = {
            "PublicDescription": text if text != brief else "",
            "EventCode": f"0x{event.code:02X}",
            "EventName": name,
            "BriefDescription": brief,
            "Filter": ",".join(
                f"{term}={value:#x}" for term, value in event.encoding.items() if term != "event"
            ),
        }
    keys |= {"Errata": words.errata(event.errata), "Deprecated": "1" if event.state == "deprecated" else ""}
    return {key: value for key, value in keys.items() if value}
