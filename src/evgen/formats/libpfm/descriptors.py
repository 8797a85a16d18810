"""What the library's code says of a table's PMUs: names, counters and the CPUs that it detects."""

import os
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from evgen.formats.c_source import MAX_SOURCE_BYTES, CFile, Initializer, descendants, operands, text
from evgen.formats.c_values import Values
from evgen.system import inputs
from evgen.system.one_run import once
from evgen.vendors.arm import cores

_ARM_ID_PARTS = {
    "pfm_arm_cfg.implementer": "implementer",
    "pfm_arm_cfg.part": "part",
    ".impl": "implementer",
    ".part": "part",
    "attr.impl": "implementer",
    "attr.part": "part",
}
_STEPPING_TESTS = {"<": int.__lt__, "<=": int.__le__, ">": int.__gt__, ">=": int.__ge__, "==": int.__eq__}


class Descriptor(NamedTuple):
    """One `pfmlib_pmu_t`."""

    path: Path
    symbol: str  # the variable's name
    entry: Initializer  # with the places of `num_cntrs` and the other fields
    pmu: str
    array: str
    enum: str
    is_core: bool
    counters: int | None
    fixed_counters: int | None
    cpu_ids: Mapping[str, int]  # each with the line of its part or model number


def sources_of(header: Path) -> list[Path]:
    """The files that include a header: in lib/ for a header in lib/events/, else beside it."""
    folder = header.absolute().parent
    code = folder.parent if folder.name == "events" else folder
    return once(("includers", code), partial(_includers, code)).get(os.fsencode(header.name), [])


def _includers(folder: Path) -> dict[bytes, list[Path]]:
    found: dict[bytes, list[Path]] = {}
    for path in sorted(folder.glob("pfmlib_*.c")):
        if path.name.startswith(("pfmlib_arm", "pfmlib_intel")) and path.is_file():
            for name in set(re.findall(rb'events/([^"/\n]+)"', inputs.read_bytes(path, MAX_SOURCE_BYTES))):
                found.setdefault(name, []).append(path)
    return found


def read(path: Path) -> list[Descriptor]:
    source = CFile(path)
    values = Values(source, {})
    found = []
    for variable in source.variables.values():
        if variable.type != "pfmlib_pmu_t":
            continue
        entry = source.entry(variable.body)
        words = {name: text(field.node) for name, field in entry.fields.items()}
        detect = source.functions.get(words.get("pmu_detect", ""))
        found.append(
            Descriptor(
                path,
                variable.name,
                entry,
                pmu=values.string(entry, "name"),
                array=words.get("pe", ""),
                enum=words.get("pmu", ""),
                is_core=words.get("type") != "PFM_PMU_TYPE_UNCORE",
                counters=values.number(entry, "num_cntrs", 32) or None,
                fixed_counters=values.number(entry, "num_fixed_cntrs", 32) or None,
                cpu_ids=_intel_ids(source, values, entry, detect) or _arm_ids(source, values, detect),
            )
        )
    return found


def _arm_ids(source: CFile, values: Values, detect: Node | None) -> dict[str, int]:
    """Each part number that the function compares with, under the implementer that it last compared with."""
    numbers = []
    for node in descendants(detect) if detect else ():
        if node.type == "initializer_pair" or text(node.child_by_field_name("operator")) in ("==", "="):
            left, *_, right = operands(node)
            if (kind := _ARM_ID_PARTS.get(text(left))) and right.type == "number_literal":
                numbers.append((kind, values.evaluate(right), source.span(right).line))
    implementer = next((number for kind, number, _ in numbers if kind == "implementer"), -1)
    ids = {}
    for kind, number, line in numbers:
        if kind == "implementer":
            implementer = number
        elif 0 <= implementer <= 0xFF and 0 <= number <= 0xFFF:
            ids[cores.midr(implementer, number)] = line
    return ids


def _intel_ids(source: CFile, values: Values, entry: Initializer, detect: Node | None) -> dict[str, int]:
    field = entry.fields.get("cpu_models")
    models = source.variables.get(text(field.node)) if field else None
    family, steppings = values.number(entry, "cpu_family", 32), _steppings(values, detect)
    ids = {}
    for node in operands(models.body) if models else ():
        if (model := values.evaluate(node)) <= 0:  # the list's end
            break
        ids[f"GenuineIntel-{family}-{model:X}{steppings}"] = source.span(node).line
    return ids


def _steppings(values: Values, detect: Node | None) -> str:
    """The end of a CPU id, from `stepping < 5 ? PFM_SUCCESS : ...`."""
    for node in descendants(detect) if detect else ():
        test = node.child_by_field_name("condition")
        if test and text(node.child_by_field_name("consequence")) == "PFM_SUCCESS":
            holds = _STEPPING_TESTS.get(text(test.child_by_field_name("operator")))
            if holds and text(operands(test)[0]) == "pfm_intel_x86_cfg.stepping":
                limit = values.evaluate(operands(test)[-1])
                return f"-[{''.join(f'{each:X}' for each in range(16) if holds(each, limit))}]"
    return ""
