"""Whose a table is by its name, for a part of a driver that has not the code which hands tables out."""

import re
from collections.abc import Iterator, Mapping

from evgen.ingest.kernel_c.program import FACTS, Program
from evgen.model.diagnostic import Place
from evgen.system import data
from evgen.vendors.intel import models


def users(
    program: Program, tables: Mapping[str, Place], facts: str, pmu: str | None
) -> dict[tuple[str, str], list[str]]:
    """The tables of each PMU and unit. `pmu` gets those whose names do not tell."""
    found: dict[tuple[str, str], list[str]] = {}
    for name, place in tables.items():
        unit = next(iter(re.findall(r"cpu_(?:core|atom|lowpower)", name)), "cpu")
        named = [each for each in models.known() if name.startswith(each.replace("-", "_") + "_")]
        cores = [(max(named, key=len), unit)] if named else list(_listed(name, facts))
        if not cores and pmu:
            cores = [(pmu, unit)]
        elif not cores:
            program.doubt(place, f"nothing says which CPU `{name}` is for; name it with --pmu")
        for core in cores:
            found.setdefault(core, []).append(name)
    return found


def _listed(name: str, facts: str) -> Iterator[tuple[str, str]]:
    for row in data.toml(FACTS)[facts]:
        if data.fits(row, names=name):
            yield from (
                (pmu, unit or "cpu") for pmu, _, unit in (each.partition("/") for each in row["cores"])
            )
