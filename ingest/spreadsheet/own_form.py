"""The sheets that `evgen emit --target csv` writes. Every column is known, so nothing is guessed."""

from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from evgen.formats import event_csv, identity
from evgen.formats.event_csv import CPU_FACTS, TERMS, UNIT_FACTS, CellError
from evgen.ingest.spreadsheet.header import TITLE_ROWS
from evgen.ingest.spreadsheet.sheets import Sheet
from evgen.ingest.tables import numbers
from evgen.model import Cpu, Event, Origin, Unit
from evgen.system.errors import InputError, NoEventsError

_BY_KEY = {each.lower(): each for each in event_csv.HEADINGS}


def header_row(sheet: Sheet) -> int | None:
    """The row of evgen's own headings, if the sheet has them."""
    rows = islice(sheet.rows.items(), TITLE_ROWS)
    return next((row for row, cells in rows if TERMS in map(_heading, cells)), None)


def read(path: Path, sheet: Sheet, top: int, pmu_id: str | None) -> tuple[Cpu, list[Unit], list[Event]]:
    for line, cells in sheet.rows.items():
        if line < top and len(cells) > 2 and any(each.lower().startswith("0x") for each in cells):
            raise sheet.fault(path, f"this looks like an event, but the header is in row {top}", line, 0)
    headings = list(map(_heading, sheet.rows[top]))
    for column, heading in enumerate(headings):
        if heading and heading in headings[:column]:
            raise sheet.fault(path, "this column occurs twice", top, column)
    cpus: list[Cpu] = []
    units: dict[str, Unit] = {}
    events = []
    for line, cells in ((line, cells) for line, cells in sheet.rows.items() if line > top):
        if len(cells) > len(headings):
            raise sheet.fault(path, "it stands beyond the last heading", line, len(cells) - 1)
        row = dict(zip(headings, map(event_csv.unguarded, cells), strict=False))
        try:
            events.append(_with_remarks(event_csv.event_of(row, sheet.origin(path, line)), row))
            _note_facts(row, cpus, units)
        except CellError as error:
            column = headings.index(error.heading) if error.heading in headings else 0
            raise sheet.fault(path, f"{error.heading}: {error}", line, column) from None
    if not events:
        raise NoEventsError(path, "found no events below the header")
    if not cpus:
        raise InputError(path, f"no row has its `{CPU_FACTS}`; copy that cell from the generated file", top)
    used = {event.unit: _unit(path, units, event.unit, event.origins[0]) for event in events}
    return identity.refiled(cpus[0], pmu_id or cpus[0].id), list(used.values()), events


def _heading(text: str) -> str:
    plain = " ".join(text.split())
    return _BY_KEY.get(plain.lower(), plain)


def _with_remarks(event: Event, row: dict[str, str]) -> Event:
    """A column that the user has added is kept as a detail, unless it may be a part of the selector."""
    added = {heading: text for heading, text in row.items() if text and heading.lower() not in _BY_KEY}
    for heading, text in added.items():
        if numbers.is_selector(text):
            raise CellError(heading, f"evgen does not know this column; a selector's parts go in `{TERMS}`")
    return replace(event, details={**event.details, **added}) if added else event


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
