"""The sheets that `evgen emit --target csv` writes. Every column is known, so nothing is guessed."""

from pathlib import Path

from evgen.formats import event_csv, identity
from evgen.formats.event_csv import CPU_FACTS, TERMS, UNIT_FACTS, CellError
from evgen.ingest.spreadsheet.sheets import Sheet
from evgen.model import Cpu, Event, Origin, Unit
from evgen.system.errors import InputError, NoEventsError, unknown

_BY_KEY = {each.lower(): each for each in event_csv.HEADINGS}


def is_own(sheet: Sheet) -> bool:
    """Whether the sheet starts with evgen's own headings."""
    return {TERMS, CPU_FACTS} <= set(map(_heading, next(iter(sheet.rows.values()), [])))


def _heading(text: str) -> str:
    return _BY_KEY.get(" ".join(text.lower().split()), "")


def read(path: Path, sheet: Sheet, pmu_id: str | None) -> tuple[Cpu, list[Unit], list[Event]]:
    (top, written), *body = sheet.rows.items()
    headings = list(map(_heading, written))
    for column, heading in enumerate(headings):
        if not heading or heading in headings[:column]:
            problem = unknown("column", written[column], event_csv.HEADINGS)
            raise sheet.fault(path, "this column occurs twice" if heading else problem, top, column)
    cpus: list[Cpu] = []
    units: dict[str, Unit] = {}
    events = []
    for line, cells in body:
        if len(cells) > len(headings):
            raise sheet.fault(path, "it stands beyond the last heading", line, len(cells) - 1)
        row = dict(zip(headings, map(event_csv.unguarded, cells), strict=False))
        try:
            events.append(event_csv.event_of(row, sheet.origin(path, line)))
            _note_facts(row, cpus, units)
        except CellError as error:
            column = headings.index(error.heading) if error.heading in headings else 0
            raise sheet.fault(path, f"{error.heading}: {error}", line, column) from None
    if not events:
        raise NoEventsError(path, "found no events below the header")
    used = {event.unit: _unit(path, units, event.unit, event.origins[0]) for event in events}
    if not cpus:
        raise InputError(path, f"no row has its `{CPU_FACTS}`; copy that cell from the generated file", top)
    return identity.refiled(cpus[0], pmu_id or cpus[0].id), list(used.values()), events


def _note_facts(row: dict[str, str], cpus: list[Cpu], units: dict[str, Unit]) -> None:
    """A row that was copied repeats them, which is harmless while they agree."""
    if text := row.get(CPU_FACTS):
        cpus.append(event_csv.facts(CPU_FACTS, text, Cpu))
        if cpus[-1] != cpus[0]:
            raise CellError(CPU_FACTS, "an earlier row says otherwise; a sheet describes one CPU")
    if text := row.get(UNIT_FACTS):
        unit = event_csv.facts(UNIT_FACTS, text, Unit)
        if units.setdefault(unit.name, unit) != unit:
            raise CellError(UNIT_FACTS, f"an earlier row says otherwise of {unit.name}")


def _unit(path: Path, units: dict[str, Unit], name: str, origin: Origin) -> Unit:
    if name not in units:
        problem = f'no row has `{UNIT_FACTS}` for {name!r}, such as {{"name": "{name}", "kind": "uncore"}}'
        raise InputError(path, problem, origin.line)
    return units[name]
