"""The topic of an event: the name, without `.json`, of the file that it goes in."""

import re
from functools import cache, lru_cache

from evgen.system import data


@lru_cache(maxsize=1 << 14)
def first_fit(table: str, name: str) -> str:
    """By one of the lists of rules in topics.toml."""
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
