"""Intel's events as objects of perf's JSON, with the keys and the key order of the kernel's own tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

from evgen.codegen.perf_json import texts
from evgen.codegen.perf_json.topics import first_fit
from evgen.formats import perf
from evgen.model import Event, Pmu, Unit
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding

_KEYS = {term: key for key, term in perf.TERMS.items()}
_DECIMAL_TERMS = frozenset({"any", "cmask", "edge", "inv"})
_MSR_INDEX = {term: f"0x{index:X}" for index, term in perf.MSR_TERMS.items()}
# The codes that Linux pairs with the second offcore MSR (extra_regs in arch/x86/events/intel/core.c).
_SECOND_OFFCORE = frozenset({(0xBB, 1), (0x2B, 1), (0xB7, 2)})


def tables(pmu: Pmu, events: Sequence[Event], standard: Mapping[str, int] | None) -> dict[str, list[Any]]:
    """The entries by topic."""
    found: dict[str, list[Any]] = defaultdict(list)
    unit_of = attrgetter("unit")
    for name, of_unit in groupby(sorted(events, key=unit_of), unit_of):
        unit = pmu.units[name]
        label = unit_key(unit)
        for event in of_unit:
            found[topic(pmu, event)].append(_entry(event, texts.name_of(event, pmu.cpu), unit, label))
    return {name: sorted(table, key=itemgetter("EventName")) for name, table in found.items()}


def topic(pmu: Pmu, event: Event) -> str:
    if event.perf_entry:
        return texts.topic(event.perf_entry.topic)
    if pmu.units[event.unit].kind == "uncore":
        return "uncore-" + first_fit("x86-uncore", event.unit)
    return first_fit("x86-core", texts.name_of(event, pmu.cpu))


def further_tables(pmu: Pmu) -> dict[str, list[Any]]:
    """`counter.json`, which gives each unit's counters. Free-running ones cannot be shared out."""
    units = sorted(pmu.units.values(), key=lambda each: (each.kind != "core", each.name))
    rows = [
        {
            "Unit": unit_key(unit) or "core",
            "CountersNumFixed": str(unit.fixed_counters or 0),
            "CountersNumGeneric": str(unit.counters or 0),
        }
        for unit in units
        if unit.counters or unit.fixed_counters
    ]
    return {"counter": rows} if rows else {}


def unit_obstacle(unit: Unit) -> str | None:
    return None


def _entry(event: Event, name: str, unit: Unit, label: str | None) -> dict[str, str]:
    encoding, counters = event.encoding, event.counters
    is_uncore = unit.kind == "uncore"
    if counters is not None and not is_uncore and counters.dedicated:
        encoding = perf.pseudo_code(name) or encoding
    brief, public = texts.descriptions(event, name)
    keys: dict[str, Any] = {
        "EventName": name,
        **texts.further_keys(event, unit),
        **_encoding_keys(encoding, event.alternatives),
    }
    if brief:
        keys["BriefDescription"] = brief
    if public:
        keys["PublicDescription"] = public
    if counters and (listed := _counters(counters, is_uncore)):
        keys["Counter"] = listed
    if event.retire_latency:  # perf's default where it cannot measure the latency of `:R`
        for key, cycles in zip(("Min", "Mean", "Max"), event.retire_latency, strict=True):
            keys[f"RetirementLatency{key}"] = int(cycles) if cycles == int(cycles) else cycles
    if label:
        keys["Unit"] = label
    return dict(sorted(keys.items()))


def unit_key(unit: Unit) -> str | None:
    """The `Unit` that selects an x86 unit's kernel PMU, spelled as the kernel's tables spell it."""
    if unit.kind == "core":
        return None if unit.name == "cpu" else unit.name
    if (
        unit.label
        and perf.pmu_of(unit.label) != f"uncore_{unit.name}"
        and perf.unit_of(unit.label).name == unit.name
    ):
        return unit.label
    if "free_running" in unit.name or unit.name[-1].isdigit():
        return unit.name
    return unit.label if unit.label and unit.label.lower() == unit.name else unit.name.upper()


@lru_cache(maxsize=1 << 15)
def _encoding_keys(encoding: Encoding, alternatives: tuple[Encoding, ...]) -> dict[str, str]:
    terms = encoding.terms
    extension, code = divmod(terms.pop("event", 0), 0x100)
    keys = {}
    if code or not terms:
        # Like the kernel's tables, list the other event codes; a list of umasks would stop jevents.py.
        codes = dict.fromkeys([code, *(each.event & 0xFF for each in alternatives)])
        keys["EventCode"] = ",".join([f"{each:#x}" for each in codes])
    if extension:
        keys["ExtSel"] = str(extension)
    for term, value in encoding.terms.items():
        if term in _KEYS:
            keys[_KEYS[term]] = str(value) if term in _DECIMAL_TERMS else f"{value:#x}"
            del terms[term]
        elif term in _MSR_INDEX and "MSRIndex" not in keys:
            keys["MSRIndex"] = _msr_index(term, (encoding, *alternatives))
            keys["MSRValue"] = f"0x{terms.pop(term):X}"
    if terms:
        keys["Filter"] = texts.filter_of(terms)
    return keys


def _msr_index(term: str, encodings: tuple[Encoding, ...]) -> str:
    if term != "offcore_rsp":
        return _MSR_INDEX[term]
    indexes = ["0x1a7" if (each.event, each.umask) in _SECOND_OFFCORE else "0x1a6" for each in encodings]
    return ",".join(dict.fromkeys(indexes))


@lru_cache(maxsize=1024)
def _counters(counters: Counters, uncore: bool) -> str:
    if numbers := counters.general or counters.free:
        return ",".join(map(str, numbers))
    return "FIXED" if uncore else ",".join(f"Fixed counter {number}" for number in counters.fixed)
