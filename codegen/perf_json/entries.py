"""One event as an object of perf's JSON, with the keys and the key order of the kernel's own tables."""

from collections.abc import Mapping
from functools import lru_cache

from evgen.codegen.perf_json import words
from evgen.codegen.perf_json.mapfile import architecture
from evgen.counters import Counters
from evgen.encoding import Encoding
from evgen.formats import perf
from evgen.model import Event, Pmu, Unit

Entry = dict[str, str]

_KEYS = {term: key for key, term in perf.TERMS.items()}
_DECIMAL_TERMS = frozenset({"any", "cmask", "edge", "inv"})
_MSR_INDEX = {term: f"0x{index:X}" for index, term in perf.MSR_TERMS.items()}
# The codes that Linux pairs with the second offcore MSR (extra_regs in arch/x86/events/intel/core.c).
_SECOND_OFFCORE = frozenset({(0xBB, 1), (0x2B, 1), (0xB7, 2)})


def entry(pmu: Pmu, event: Event, standard: Mapping[str, int] | None = None) -> Entry:
    """The entry of an event that `selection.select` keeps.

    `standard` gives the code of each upper-case name that `ArchStdEvent` may refer to; by default, 6.12's.
    """
    if not pmu.cpu.is_arm:
        return dict(sorted(x86_entry(event, unit_keys(pmu.units[event.unit])).items()))
    if standard is None:
        standard = perf.arm64_standard_events() if architecture(pmu.cpu) == "arm64" else {}
    return _arm_entry(event, standard)


def _arm_entry(event: Event, standard: Mapping[str, int]) -> Entry:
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
            "Filter": _filter(event.encoding.terms),
        }
    keys |= {"Errata": words.errata(event.errata), "Deprecated": "1" if event.state == "deprecated" else ""}
    return {key: value for key, value in keys.items() if value}


def x86_entry(event: Event, of_unit: Entry) -> Entry:
    """The entry with its keys in any order. A key whose value would be zero is absent: perf acts on "0"."""
    name, encoding = words.event_name(event.name), event.encoding
    if event.counters is not None and event.counters.dedicated:
        encoding = perf.pseudo_code(name) or encoding
    keys = _encoding_keys(encoding, event.alternatives) | of_unit
    keys["EventName"] = name
    keys["BriefDescription"] = brief = words.description(event.summary) or name
    if event.description and (text := words.description(event.description)) not in ("", brief):
        keys["PublicDescription"] = text
    if event.counters is not None:
        keys["Counter"] = _counters(event.counters, "PerPkg" in of_unit)
    if event.period:
        keys["SampleAfterValue"] = str(event.period)
    if event.precise != "no":
        keys["PEBS"] = perf.PEBS[event.precise]
    if event.data_address:
        keys["Data_LA"] = "1"
    if event.errata:
        keys["Errata"] = words.errata(event.errata)
    if event.state == "deprecated":
        keys["Deprecated"] = "1"
    if "Experimental" in event.details:
        keys["Experimental"] = "1"
    return keys


def unit_keys(unit: Unit) -> Entry:
    """The keys that tie an x86 entry to its unit."""
    if unit.kind == "core":
        return {} if unit.name == "cpu" else {"Unit": unit.name}
    name = (unit.kernel_name or unit.name).removeprefix("uncore_")
    if "free_running" in name or name[-1].isdigit():
        spelling = name
    else:
        spelling = unit.label if unit.label and unit.label.lower() == name else name.upper()
    return {"PerPkg": "1", "Unit": spelling}


@lru_cache(maxsize=1 << 15)
def _encoding_keys(encoding: Encoding, alternatives: tuple[Encoding, ...]) -> Entry:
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
        keys["Filter"] = _filter(terms)
    return keys


def _msr_index(term: str, encodings: tuple[Encoding, ...]) -> str:
    if term != "offcore_rsp":
        return _MSR_INDEX[term]
    indexes = ["0x1a7" if (each.event, each.umask) in _SECOND_OFFCORE else "0x1a6" for each in encodings]
    return ",".join(dict.fromkeys(indexes))


def _filter(terms: Mapping[str, int]) -> str:
    """Terms with no key of their own; jevents.py hands `Filter` to perf as it stands."""
    return ",".join([f"{term}={value:#x}" for term, value in terms.items() if term != "event"])


@lru_cache(maxsize=1024)
def _counters(counters: Counters, uncore: bool) -> str:
    if numbers := counters.general or counters.free:
        return ",".join(map(str, numbers))
    return "FIXED" if uncore else ",".join(f"Fixed counter {number}" for number in counters.fixed)
