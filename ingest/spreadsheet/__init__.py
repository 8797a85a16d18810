"""The reader of spreadsheets: CSV, TSV and XLSX. Their grids go the same way as a manual's tables."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.ingest import Reading, ReadOptions
from evgen.ingest.spreadsheet import cells, own_form, sheets
from evgen.ingest.spreadsheet.header import find_header, separator_of, to_grid
from evgen.ingest.spreadsheet.sheets import Sheet
from evgen.ingest.tables import numbers, specs
from evgen.ingest.tables.columns import UNKNOWN, Columns
from evgen.ingest.tables.events import architecture_of, named_unit, to_event
from evgen.ingest.tables.grid import Grid, GridError, Place
from evgen.ingest.tables.listing import Listing
from evgen.ingest.tables.rows import read_rows
from evgen.ingest.tables.vocabulary import words
from evgen.model import SNAPSHOT_VERSION, Cpu, Document, Event, Origin, Skipped, Snapshot, Unit
from evgen.model.naming import make_derived_names_unique, slug
from evgen.model.table_spec import TableSpec
from evgen.system import inputs
from evgen.system.errors import InputError, NoEventsError, unknown
from evgen.vendors import known_cpu

_FEWEST_NUMBERS = 3  # in hex, that make a sheet look like a list


class Table(NamedTuple):
    sheet: Sheet
    grid: Grid
    spec: TableSpec
    columns: Columns | None

    @property
    def proposal(self) -> TableSpec:
        return specs.proposal(replace(self.spec, name=self.sheet.name), self.grid, self.columns)


def read(path: Path, options: ReadOptions) -> Reading:
    content = inputs.read_bytes(path, sheets.MAX_BYTES)
    if content.startswith(b"PK"):
        from evgen.ingest.spreadsheet import workbook

        everything = workbook.sheets(path, content)
    else:
        text = inputs.decode(content, path)
        everything = [sheets.text_sheet(path, text, separator_of(text))]
        if own_form.header_row(everything[0]):
            everything = [sheets.text_sheet(path, text, separator_of(text), verbatim=True)]
    if own := [(sheet, top) for sheet in everything if (top := own_form.header_row(sheet))]:
        if options.tables or sum(bool(each.rows) for each in everything) > 1:
            problem = "a sheet that evgen wrote needs no stated table, and must be alone in its workbook"
            raise InputError(path, problem)
        return Reading([_snapshot(path, content, options, *own_form.read(path, *own[0], options.pmu))])
    if not options.pmu:
        raise InputError(path, "a spreadsheet does not name its processor; give an id for it with --pmu")
    try:
        tables = list(_tables(path, everything, options))
    except specs.SpecError as error:
        raise InputError(path, str(error)) from None
    if len(tables) > 1 and not any(spec.name for spec in options.tables):
        drafts = [(replace(each.proposal, unit=UNKNOWN), each.grid.headings) for each in tables]
        problem = "several sheets list events, and nothing says whether they are for one unit"
        raise InputError(path, problem, advice=specs.draft(path, options, drafts))
    lists = [(each.sheet, listing) for each in tables for listing in _listings(path, each, options)]
    if not any(listing.entries for _, listing in lists):
        raise NoEventsError(
            path, "found no events: they need a header with a column of numbers and one of names"
        )
    unused = (
        each.name for each in everything if each.rows and all(each is not table.sheet for table in tables)
    )
    why = "it is not stated" if any(spec.name for spec in options.tables) else "it has no such header"
    rejected = [InputError(path, f"sheet {name} is not the event list: {why}") for name in unused]
    return Reading([_snapshot(path, content, options, *_contents(path, options, lists))], rejected=rejected)


def _tables(path: Path, everything: list[Sheet], options: ReadOptions) -> Iterator[Table]:
    general = specs.check_all(options.tables)
    if options.tables and not general:
        for spec in options.tables:
            named = [each for each in everything if each.name and specs.is_named(spec, each.name)]
            if not named:
                raise specs.SpecError(
                    unknown("sheet", spec.name or "", (each.name for each in everything if each.name))
                )
            yield from _table(path, named[0], spec, is_sure=True)
        return
    for sheet in everything:
        hexes = sum(
            text[:2].lower() == "0x" and bool(numbers.parse(text))
            for row in sheet.rows.values()
            for text in row
        )
        is_sure = len(everything) == 1 or hexes >= _FEWEST_NUMBERS
        yield from _table(path, sheet, general or TableSpec(), is_sure=is_sure)


def _table(path: Path, sheet: Sheet, spec: TableSpec, *, is_sure: bool) -> Iterator[Table]:
    """The sheet's table. Unless it `is_sure` to be a list, its headings must show that."""
    header = find_header(iter(sheet.rows.items()))
    if header and (header.known or is_sure):
        grid = to_grid(path, sheet, header.row)
        columns = specs.columns_for(grid, spec) if header.known or spec.columns else None
        cells.check_numbers(path, sheet, grid, spec, columns)
        if grid.cells:
            yield Table(sheet, grid, spec, columns)


def _listings(path: Path, table: Table, options: ReadOptions) -> list[Listing]:
    sheet, grid, spec, columns = table

    def refusal(error: InputError, proposal: TableSpec) -> InputError:
        draft = specs.draft(path, options, [(proposal, grid.headings)])
        return InputError(path, error.problem, error.line, advice=draft)

    top = grid.cells[0].rows[0]
    if columns is None or (columns.is_bits and not spec.columns):
        problem = "cannot tell which column holds the event numbers"
        raise refusal(sheet.fault(path, problem, top, 0), table.proposal)
    for column in columns.having(UNKNOWN):
        problem = f"the column {grid.headings[column]!r} may be part of each event's selector"
        raise refusal(sheet.fault(path, problem, top, column), table.proposal)
    cells.check_blanks(path, sheet, grid, spec, columns)
    try:
        return read_rows(grid.rows(columns.number), columns, sheet.name, [], spec)
    except GridError as error:
        fault = sheet.fault(path, error.problem, int(error.place.box.top), int(error.place.box.x0))
        raise refusal(fault, specs.after_error(table.proposal, error)) from None


def _contents(
    path: Path, options: ReadOptions, lists: list[tuple[Sheet, Listing]]
) -> tuple[Cpu, list[Unit], list[Event], list[Skipped]]:
    def origin(sheet: Sheet, place: Place) -> Origin:
        return sheet.origin(path, int(place.box.top))

    pmu, entries = options.pmu or "", [entry for _, listing in lists for entry in listing.entries]
    known = known_cpu(pmu)
    cpu = replace(known, cpu_ids=()) if known else Cpu(pmu, pmu, architecture_of(entries))
    units: dict[str, Unit] = {}
    events = []
    for sheet, listing in lists:
        for entry in listing.entries:
            label = entry.unit or listing.spec.unit or "cpu"
            unit = (
                Unit()
                if words.core.fullmatch(label)
                else named_unit(label, is_core=bool(listing.spec.counters))
            )
            # The order of the columns must not show in the result.
            entry.details, entry.notes = dict(sorted(entry.details.items())), sorted(entry.notes)
            events.append(
                to_event(entry, cpu, units.setdefault(unit.name, unit), [origin(sheet, entry.places[0])])
            )
    skips = ((sheet, skip) for sheet, listing in lists for skip in listing.skipped)
    skipped = [Skipped(skip.reason, origin(sheet, skip.place), skip.code) for sheet, skip in skips]
    return cpu, list(units.values()), make_derived_names_unique(events), skipped


def _snapshot(
    path: Path,
    content: bytes,
    options: ReadOptions,
    cpu: Cpu,
    units: Sequence[Unit],
    events: Sequence[Event],
    skipped: Sequence[Skipped] = (),
) -> Snapshot:
    return Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=cpu,
        document=Document(
            "spreadsheet",
            slug(path.stem) or "events",
            path.name,
            "not stated",
            inputs.sha256(content),
            tables=options.tables,
        ),
        units=tuple(units),
        events=tuple(events),
        skipped=tuple(skipped),
    )
