"""The topic of an event: the name, without `.json`, of the file that it goes in."""

import re
from functools import cache, lru_cache

from evgen.model import Event, Pmu, Unit
from evgen.system import data


def topic(pmu: Pmu, event: Event) -> str:
    if pmu.cpu.architecture != "x86":
        return _first_fit("arm", event.name)
    unit = pmu.units[event.unit]
    return uncore_topic(unit) if unit.kind == "uncore" else _first_fit("x86-core", event.name)


def uncore_topic(unit: Unit) -> str:
    return f"uncore-{_first_fit('x86-uncore', unit.name)}"


@lru_cache(maxsize=1 << 14)
def _first_fit(table: str, name: str) -> str:
    topics, pattern = _rules(table)
    match = pattern.match(name.upper())
    return topics[match.lastgroup] if match else "other"


@cache
def _rules(table: str) -> tuple[dict[str | None, str], re.Pattern[str]]:
    """One expression with a named group per rule, and each group's topic."""
    rules = {
        f"rule{number}": rule for number, rule in enumerate(data.toml("codegen/perf_json/topics.toml")[table])
    }
    groups = [f"(?P<{group}>{'|'.join(rule[1:])})" for group, rule in rules.items()]
    return {group: rule[0] for group, rule in rules.items()}, re.compile("|".join(groups))
