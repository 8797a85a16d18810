"""An event as Intel's sheets write it, such as `UOPS_EXECUTED.CORE:c1:i1`, in perf's syntax."""

import re
from functools import lru_cache

from evgen.formats.perf.formulas import FormulaError
from evgen.formats.perf.references import Reference
from evgen.system import data

FACTS = "ingest/intel/tma/facts.toml"

_SUFFIX = re.compile(r"([a-z_]+?)=?(0x[0-9a-f]+|\d+)")


@lru_cache(maxsize=1 << 12)
def spelled(text: str, unit: str, is_server: bool) -> str:
    """`unit` is the core's PMU, which on a hybrid model each of the core's events must name."""
    facts = data.toml(FACTS)
    name, *suffixes = text.split(":")
    if name == "TSC":
        return "msr@tsc@" if unit == "cpu" else f"msr@tsc,cpu={unit}@"
    name = facts["events"].get(name, name)
    if "@" in name:
        return str(name)
    is_uncore = name.startswith("UNC_")
    pmu, terms, modifiers = "", [], ""
    for suffix in map(str.lower, suffixes):
        match = _SUFFIX.fullmatch(suffix)
        if suffix in facts["modifiers"]:
            modifiers += facts["modifiers"][suffix]
        elif suffix == "percore":
            raise FormulaError(
                "it needs the sum over a core's threads, which a formula of perf's cannot take"
            )
        elif suffix == "one_unit" and (box := facts["boxes"].get(name.split("_")[1] if is_uncore else "")):
            pmu = f"uncore_{box}_0"
        elif match and (term := facts["terms"].get(match[1])):
            # The drivers of servers' boxes have another name for the counter mask.
            terms.append(f"{'thresh' if term == 'cmask' and is_uncore and is_server else term}={match[2]}")
        else:
            raise FormulaError(f"evgen does not know what `:{suffix}` asks of {name}")
    if not is_uncore and (terms or unit != "cpu"):
        pmu = unit
    return str(Reference(pmu, name, tuple(terms), modifiers))
