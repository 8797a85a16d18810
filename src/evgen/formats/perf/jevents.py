"""What one version of jevents.py knows: read from a tree's own script, or else from releases.toml."""

import ast
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from evgen.formats import perf, releases
from evgen.formats.perf.encodings import KEYS, MeaninglessError, number
from evgen.formats.perf.tree import COMMON, ModelFolder
from evgen.model import Unit
from evgen.system import inputs
from evgen.system.errors import InputError

Hazard = tuple[str, str]  # a rule of the audit, and the message


class Jevents(NamedTuple):
    name: str  # for messages
    msr_terms: Mapping[int, str]  # the term that `MSRValue` fills, by `MSRIndex`
    needs_msr_value: bool  # without one, it writes the word `None`
    terms: Mapping[str, str] = perf.TERMS  # the keys that each hold one term
    units: Mapping[str, str] = {}  # the kernel PMU of each `Unit` that gets no `uncore_` prefix

    def pmu_of(self, unit: str) -> str:
        return self.units.get(unit) or perf.pmu_of(unit)

    def plain(self, values: Mapping[str, str]) -> Mapping[str, str]:
        """The entry, with whatever this script knows and evgen has no key for moved into `Filter`."""
        moved = {key: self.terms[key] for key in values if key in self.terms and key not in KEYS}
        index = _msr_index(values)
        if index in self.msr_terms and index not in perf.MSR_TERMS and index not in perf.LATER_MSR_TERMS:
            moved |= {"MSRIndex": "", "MSRValue": self.msr_terms[index]}
        if not moved:
            return values
        terms = [f"{term}={values[key]}" for key, term in moved.items() if term and key in values]
        kept = {key: value for key, value in values.items() if key not in moved}
        return kept | {"Filter": ",".join(filter(None, [values.get("Filter"), *terms]))}

    def hazards(self, values: Mapping[str, str]) -> Iterator[Hazard]:
        """What this script makes of an entry that is sound in itself."""
        if index := _msr_index(values):
            written, right = self.msr_terms.get(index), perf.LATER_MSR_TERMS.get(index)
            if written is None:
                yield "breaks-build", f"MSRIndex {index:#x} stops {self.name}"
            elif "MSRValue" not in values and self.needs_msr_value:
                yield "unusable", "MSRIndex has no MSRValue, so perf is given the word `None` for a number"
            elif right and written != right:
                yield "unusable", f"{self.name} writes `{written}`, but the driver has only `{right}`"
        if fault := self.unit_fault(perf.unit_of(values.get("Unit"))):
            yield "unusable", fault

    def unit_fault(self, unit: Unit) -> str | None:
        """Why no entry reaches a hybrid model's kind of core, if none does."""
        if (
            unit.kind == "core"
            and unit.name.startswith("cpu_")
            and (pmu := self.pmu_of(unit.name)) != unit.name
        ):
            return f"{self.name} turns the unit `{unit.name}` into `{pmu}`, which is no core's PMU"
        return None


def of_release(release: releases.Release) -> Jevents:
    msr_terms = {int(index, 16): term for index, term in release.get("msr-terms", {}).items()}
    name = f"jevents.py of Linux {release['version']}"
    return Jevents(name, perf.MSR_TERMS | msr_terms, release.get("needs-msr-value", False))


def of_tree(place: ModelFolder) -> Jevents:
    """Raises InputError for a script that evgen cannot follow. A partial checkout may have none."""
    script = place.root.parent / "jevents.py"
    if place.top and script.is_file():
        return _read(script, script.stat().st_mtime_ns)
    if place.top and (place.root / COMMON).is_dir():
        return of_release(releases.known("linux")[-1])
    return of_release(releases.linux_for(place.folder.name, None))


@lru_cache(maxsize=4)
def _read(path: Path, version: int) -> Jevents:
    """The script is parsed, and never run."""
    try:
        nodes = list(ast.walk(ast.parse(inputs.read_bytes(path))))
    except (SyntaxError, ValueError, RecursionError) as error:
        raise InputError(path, "not valid Python", getattr(error, "lineno", None)) from None
    msrs, units = _table(nodes, "lookup_msr", "msrmap", path), _table(nodes, "unit_to_pmu", "table", path)
    fields = _table(nodes, "__init__", "event_fields", path)
    return Jevents(
        "this tree's jevents.py",
        {index: term.rstrip("=") for index, term in msrs.items()},
        needs_msr_value=any(isinstance(each, ast.If) and ast.unparse(each.test) == "msr" for each in nodes),
        terms={key: term.rstrip("=") for key, term in fields.items() if key != "SampleAfterValue"},
        units=units,
    )


def _table(nodes: list[ast.AST], function: str, variable: str, path: Path) -> dict[Any, str]:
    """The literal table that a function assigns to a variable."""
    functions = (each for each in nodes if isinstance(each, ast.FunctionDef) and each.name == function)
    for node in (inner for each in functions for inner in ast.walk(each)):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == variable:
            try:
                table = dict(ast.literal_eval(node.value))
            except (ValueError, TypeError):
                break
            if all(isinstance(each, str) for each in table.values()):
                return table
    raise InputError(
        path, f"evgen finds no plain table `{variable}` in {function}(), so cannot follow this script"
    )


def _msr_index(values: Mapping[str, str]) -> int:
    try:
        return number("MSRIndex", values["MSRIndex"].partition(",")[0]) if values.get("MSRIndex") else 0
    except MeaninglessError:
        return 0  # the reader reports it
