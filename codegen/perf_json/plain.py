"""Events as objects of perf's JSON, in the key order of the kernel's Arm tables. It suits any vendor."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any

from evgen.codegen.perf_json import texts
from evgen.codegen.perf_json.topics import first_fit
from evgen.formats import perf
from evgen.formats.perf import words
from evgen.model import Event, Pmu, Unit
from evgen.model.encoding import Encoding
from evgen.vendors import vendor_of


def tables(pmu: Pmu, events: Sequence[Event], standard: Mapping[str, int] | None) -> dict[str, list[Any]]:
    if standard is None:
        standard = perf.standard_events(vendor_of(pmu.cpu).perf_architecture(pmu.cpu))
    found = defaultdict(list)
    for event in sorted(events, key=attrgetter("code", "name")):
        found[topic(pmu, event)].append(_entry(pmu, event, standard))
    return found


def further_tables(pmu: Pmu) -> dict[str, list[Any]]:
    return {}


def topic(pmu: Pmu, event: Event) -> str:
    if event.perf_entry:
        return texts.topic(event.perf_entry.topic)
    if event.group and "metric" not in event.group.lower():
        return texts.topic(event.group.lower())
    is_core = pmu.units[event.unit].kind == "core"
    return first_fit("arm", event.name) if is_core else f"uncore-{event.unit.replace('_', '-')}"


def unit_obstacle(unit: Unit) -> str | None:
    if unit.name != "cpu" and perf.label_of(unit) is None:
        return "no source says by which `Unit` perf's tables select this block"
    return None


def _entry(pmu: Pmu, event: Event, standard: Mapping[str, int]) -> dict[str, str]:
    name, unit, source = texts.name_of(event, pmu.cpu), pmu.units[event.unit], event.perf_entry
    brief, public = texts.descriptions(event, name)
    is_standard = unit.name == "cpu" and event.encoding == Encoding(event=standard.get(name.upper(), -1))
    keys: dict[str, Any]
    if is_standard and source is None:
        keys = {"ArchStdEvent": name.upper(), "PublicDescription": words.description(event.text)}
    elif is_standard and source and source.inherited is not None:
        keys = {
            "ArchStdEvent": name.upper(),
            "BriefDescription": None if "summary" in source.inherited else brief,
            "PublicDescription": None if "description" in source.inherited else public,
        }
    else:
        selector, others = _encoding_keys(event.encoding)
        keys = {
            "PublicDescription": public,
            **selector,
            "EventName": name,
            "BriefDescription": brief,
            **others,
        }
    keys |= {"Unit": perf.label_of(unit), **texts.further_keys(event, unit)}
    return {key: value for key, value in keys.items() if value not in (None, "")}


def _encoding_keys(encoding: Encoding) -> tuple[dict[str, str], dict[str, str]]:
    """The key that selects the event, and the others."""
    terms = encoding.terms
    key, term = next(
        ((key, term) for key, term in perf.SELECTORS.items() if term in terms), ("EventCode", "event")
    )
    selector = {key: f"0x{terms.pop(term, 0):02X}"}
    others = {key: f"{terms.pop(term):#x}" for key, term in perf.TERMS.items() if term in terms}
    return selector, others | {"Filter": texts.filter_of(terms)}
