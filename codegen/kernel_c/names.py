"""C symbols, and the names that are safe to hand to the kernel's macros."""

import re
from collections.abc import Iterable
from functools import cache

from evgen.codegen import EmitOptions
from evgen.formats.text import identifier
from evgen.model import Pmu
from evgen.system import data
from evgen.system.errors import EvgenError


def check_options(options: EmitOptions) -> None:
    if options.guard is not None and not re.fullmatch(r"[A-Za-z0-9_]+", options.guard):
        raise EvgenError(
            f"the guard {options.guard!r} is not a Kconfig symbol such as CONFIG_PMU_EVENT_NAMES"
        )
    if options.prefix is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", options.prefix):
        raise EvgenError(f"the prefix {options.prefix!r} is not the start of a C symbol, such as armv8_a72")


def guard_macro(options: EmitOptions) -> str | None:
    return options.guard and "CONFIG_" + options.guard.removeprefix("CONFIG_")


def stem(pmu: Pmu) -> str:
    """The start of the PMU's file names, and by default of its symbols."""
    return ("pmu_" if pmu.id[0].isdigit() else "") + identifier(pmu.id)


def unit_suffixes(pmu: Pmu) -> dict[str, str]:
    """What sets each unit's files and symbols apart: nothing for `cpu`, `_cpu_atom`, `_uncore_imc`."""
    suffixes = []
    for unit in pmu.units.values():
        if unit.name == "cpu" or (len(pmu.units) == 1 and unit.kind != "core"):
            suffixes.append("")
        else:
            suffixes.append("_uncore" * (unit.kind == "uncore") + "_" + identifier(unit.name).lower()[:80])
    return dict(zip(pmu.units, distinct(suffixes), strict=True))


def distinct(symbols: Iterable[str]) -> list[str]:
    """The symbols, with a number after each repeat: `a.b` and `a_b` are two files but one identifier."""
    wanted = list(symbols)
    taken, uses, result = set(wanted), dict.fromkeys(wanted, 0), []
    for symbol in wanted:
        uses[symbol] += 1
        if uses[symbol] == 1:
            result.append(symbol)
            continue
        while (numbered := f"{symbol}_{uses[symbol]}") in taken:
            uses[symbol] += 1
        taken.add(numbered)
        result.append(numbered)
    return result


def survives_preprocessor(name: str) -> bool:
    """Whether a bare name reaches sysfs as written. `linux` would become a file called `1`."""
    return not any(word.startswith("_") or word in _macros() for word in name.replace("-", ".").split("."))


@cache
def _macros() -> frozenset[str]:
    return frozenset(word for row in data.rows("codegen/kernel_c/macros.txt") for word in row)
