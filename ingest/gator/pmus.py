"""Which PMUs use a counter set: from `pmus.xml` where it says, else from the set's name."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from evgen.formats.identity import Identity
from evgen.ingest.gator.markup import Element, load
from evgen.ingest.inspection import Listing
from evgen.model import Cpu, Snapshot, Unit
from evgen.model.naming import slug
from evgen.model.pmu import Markup
from evgen.system import data
from evgen.vendors.arm import cores

UNCORE = Unit("uncore", "uncore")

_VERSION = re.compile(r"armv(\d)([rm]?)_", re.IGNORECASE)


def rules_for(set_name: str) -> Mapping[str, Any]:
    """What evgen knows about a counter set beyond what gator's files say."""
    sets: Mapping[str, Mapping[str, Any]] = data.toml("ingest/gator/sets.toml")["sets"]
    return next((rules for pattern, rules in sets.items() if fnmatchcase(set_name, pattern)), {})


def load_entries(path: Path) -> Mapping[str, list[Element]]:
    """The entries of a `pmus.xml` by their counter set's name in lower case; none if the file is absent."""
    entries = defaultdict(list)
    for entry in load(path).find("pmu", "uncore_pmu", "smmuv3") if path.exists() else ():
        if "pmnc_name" in entry.attributes:  # what `id` was called before gator 7.0
            entry.attributes.setdefault("id", entry.attributes["pmnc_name"])
        default = "core_name" if entry.tag == "uncore_pmu" else "id"
        entries[(entry.get("counter_set") or entry.require(default)).lower()].append(entry)
    return entries


def users(set_name: str, category: Element, entries: Sequence[Element]) -> list[Identity]:
    """The PMUs that use a counter set, its namesake first."""
    rules = rules_for(set_name)
    listed = [entry for entry in entries if entry.tag == "pmu"]
    if rules.get("block") or not (listed or (not entries and _looks_like_a_core(set_name, category))):
        return [Identity(cores.by_name(set_name) or _new_cpu(set_name, "arm"), UNCORE)]
    if not listed:
        known = [cores.by_id(each) for each in rules.get("cores", ())] or [cores.by_name(set_name)]
        version = _VERSION.match(set_name)
        architecture = _architecture(version[1] + (version[2] or "a")) if version else "arm"
        return [Identity(cpu or _new_cpu(set_name, architecture), Unit()) for cpu in known]
    listed.sort(key=lambda entry: (entry.get("id").lower() != set_name.lower(), entry.get("id")))
    found: dict[str, Identity] = {}
    for user in map(_listed_core, listed):
        first = found.setdefault(user.cpu.id, user)
        cpu_ids = tuple(dict.fromkeys(first.cpu.cpu_ids + user.cpu.cpu_ids))
        found[user.cpu.id] = replace(first, cpu=replace(first.cpu, cpu_ids=cpu_ids))
    return list(found.values())


def listing(snapshot: Snapshot, entries: Sequence[Element], counter_set: Element | None) -> Listing:
    """The snapshot, with the places that state its CPU ids and its number of counters."""
    cpu_ids, counted = {}, counter_set
    for entry in entries:
        for element, attribute in _stated_ids(entry):
            if (midr := cores.midr_of_cpuid(element.number(attribute))) in snapshot.cpu.cpu_ids:
                cpu_ids[midr] = element.place
                counted = entry if entry.get("pmnc_counters") else counted
    return Listing(snapshot, cpu_ids, counted.place if counted else None)


def extras(cpu: Cpu, entries: Sequence[Element]) -> list[Markup]:
    """What the core's entry says beyond its ids and counters."""
    own = (each for each in entries if each.tag == "pmu" and _listed_core(each).cpu.id == cpu.id)
    return [kept for each in own if (kept := each.kept("dt_name", "spe", "spe_version")).attributes][:1]


def _stated_ids(entry: Element) -> list[tuple[Element, str]]:
    """Each element that holds a CPU id, with the attribute that does."""
    return [(entry, "cpuid")] * bool(entry.get("cpuid")) + [(each, "id") for each in entry.find("cpuid")]


def _looks_like_a_core(set_name: str, category: Element) -> bool:
    if known := cores.by_name(set_name):
        return known.architecture != "arm"
    return category.get("per_cpu").lower() not in ("no", "false", "0") or bool(_VERSION.match(set_name))


def _listed_core(entry: Element) -> Identity:
    name = entry.require("id")
    cpu_ids = [_midr(*each) for each in _stated_ids(entry)]
    # The name comes first, so that a wrong CPU id is filed where an audit finds it.
    cpu = cores.by_name(name) or next(filter(None, map(cores.by_midr, cpu_ids)), None)
    if cpu is None:
        version = _VERSION.match(name)
        profile = entry.get("profile") or (version[1] + (version[2] or "a") if version else "")
        cpu = _new_cpu(name, _architecture(profile))
        cpu = replace(cpu, name=entry.get("core_name") or cpu.name)
    counters = entry.number("pmnc_counters") if entry.get("pmnc_counters") else None
    return Identity(replace(cpu, cpu_ids=tuple(cpu_ids) or cpu.cpu_ids), Unit(counters=counters))


def _midr(element: Element, attribute: str) -> str:
    if (cpuid := element.number(attribute)) > 0xFFFFF:
        raise element.error("a cpuid is implementer << 12 | part, such as 0x41d08")
    return cores.midr_of_cpuid(cpuid)


def _architecture(profile: str) -> str:
    """From gator's `8a` or `7r`."""
    match = re.fullmatch(r"([6-9])([arm])", profile.lower())
    if not match:
        return "arm"
    return "armv6" if match[0] == "6a" else f"armv{match[1]}-{match[2]}"


def _new_cpu(name: str, architecture: str) -> Cpu:
    bare = _VERSION.sub("", name, count=1).replace("_", "-")
    return Cpu(slug(bare) or "unnamed", bare, architecture)
