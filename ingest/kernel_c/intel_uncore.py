"""Intel's uncore driver: the counter constraints of each model's boxes."""

import re
from collections.abc import Iterator

from evgen.formats.c_source import text
from evgen.ingest.kernel_c import by_name
from evgen.ingest.kernel_c.program import FACTS, Program
from evgen.ingest.kernel_c.x86_rows import DECLARATION, HEADERS, RowReader, cpu_id
from evgen.model.diagnostic import Place
from evgen.model.driver import Driver, Rows
from evgen.system import data

# X86_MATCH_VFM(INTEL_HASWELL_X, &hswep_uncore_init), and its older forms.
_MATCH = re.compile(
    r"\bX86_(?:MATCH_(?:VFM|INTEL_FAM6_MODEL)|UNCORE_MODEL_MATCH)\(\s*(\w+)\s*,\s*&?(\w+)\s*\)"
)


def drivers(program: Program, pmu: str | None) -> Iterator[Driver]:
    program.include(*HEADERS, "arch/x86/events/intel/uncore.h")
    rows, arrays = RowReader(program), program.arrays(DECLARATION)
    matches = [
        (file.place(each.start()), each) for file in program.files for each in _MATCH.finditer(file.code)
    ]
    for place, match in matches:
        with program.checking(place):
            label = match[1] if re.match(r"INTEL_|\d", match[1]) else f"INTEL_FAM6_{match[1]}"
            cpu = cpu_id(program, label, place)
            for box, (start, name) in _boxes(program, match[2]).items():
                yield Driver(
                    "intel", start, cpu, box, rows.constraints(name) if name else Rows("", start, ())
                )
    if not matches:
        places = {name: each.place for name, each in arrays.items() if each.type != "struct extra_reg"}
        for (cpu, _), names in by_name.users(program, places, "uncore-users", pmu).items():
            for name in names:
                box = name.partition("_uncore_")[2].removesuffix("_constraints")
                yield Driver(
                    "intel",
                    places[name],
                    cpu,
                    data.toml(FACTS)["boxes"].get(box, box),
                    rows.constraints(name),
                )


def _boxes(program: Program, init: str) -> dict[str, tuple[Place, str | None]]:
    """Where each box is defined that a model's functions lead to, and its table. Namesakes are left out."""
    reached = {name: program.definitions[name] for name in sorted(program.reached_from([init]))}
    code = " ".join(text(each.body) for each in reached.values() if each.type is None)
    assigned = dict(re.findall(r"\b(\w+)\.constraints\s*=\s*(\w+)\s*;", code))
    found: dict[str, dict[str | None, Place]] = {}
    for name, each in reached.items():
        if each.type == "struct intel_uncore_type" and "name" in (fields := each.fields()):
            table = assigned.get(name, fields.get("constraints"))
            found.setdefault(fields["name"].strip('"'), {})[None if table == "NULL" else table] = each.place
    return {
        box: (place, table)
        for box, tables in found.items()
        if len(tables) == 1
        for table, place in tables.items()
    }
