"""The `csv` target: a PMU's events for a spreadsheet, in a form that the reader takes back unchanged."""

import csv
import io
import json

import msgspec
from msgspec.structs import replace

from evgen.codegen import EmitOptions, Omission, Output
from evgen.formats import event_csv
from evgen.model import Pmu, Unit
from evgen.vendors import vendor_of

_INCOMPLETE = "its manual gives only a part of the selector, which a spreadsheet would pass off as the whole"


def check_applies(pmu: Pmu) -> None:
    """Every PMU has this form."""


def generate(pmu: Pmu, options: EmitOptions) -> Output:
    facts = {name: _unit_facts(pmu, unit) for name, unit in pmu.units.items()}
    rows, omitted, described = [], [], set()
    for event in (each for each in pmu.events if not each.withheld):
        if (unit := facts[event.unit]) is None:
            omitted.append(Omission(event.name, _INCOMPLETE))
            continue
        rows.append(event_csv.cells(event))
        if event.unit not in described:
            described.add(event.unit)
            rows[-1][event_csv.UNIT_FACTS] = json.dumps({"name": unit.name} | msgspec.to_builtins(unit))
    if not rows:
        return Output({}, omitted)
    rows[0][event_csv.CPU_FACTS] = json.dumps(msgspec.to_builtins(pmu.cpu))
    used = set(event_csv.ALWAYS).union(*rows)
    headings = [each for each in event_csv.HEADINGS if each in used]
    text = io.StringIO()
    # Quoted throughout, so that a program which splits at semicolons finds no new cell inside a text.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow(headings)
    writer.writerows([event_csv.guarded(row.get(each, "")) for each in headings] for row in rows)
    return Output({f"{pmu.id}.csv": text.getvalue()}, omitted)


def _unit_facts(pmu: Pmu, unit: Unit) -> Unit | None:
    """Without what the merge fills in again. None if that is a layout which the unit must not have."""
    bare = replace(unit, kernel_name=None, format={}, parameters=())
    filled = vendor_of(pmu.cpu).with_driver(pmu.cpu, bare)
    if filled.format and not unit.format:
        return None
    return bare if filled == unit else unit
