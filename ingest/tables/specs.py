"""Checking what a user states about a table, and drafting it for them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from evgen.ingest import ReadOptions
from evgen.ingest.tables import numbers
from evgen.ingest.tables.columns import ROLES, TERM, UNKNOWN, Columns, guess_columns, stated_columns
from evgen.ingest.tables.grid import Grid, GridError
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.model.table_spec import TableSpec
from evgen.system.errors import unknown
from evgen.system.toml_files import quoted

_NAME = r"[a-z][a-z0-9_]{0,39}"


class SpecError(Exception):
    """A statement that makes no sense, or does not fit its table."""


def check_all(stated: Sequence[TableSpec]) -> TableSpec | None:
    """Raises SpecError. Returns the statement that holds for every table, if there is one."""
    for spec in stated:
        _check(spec)
    if len(stated) > 1 and not all(spec.name for spec in stated):
        raise SpecError("of several stated tables, each needs a name")
    return next((spec for spec in stated if not spec.name), None)


def is_named(spec: TableSpec, name: str) -> bool:
    wanted, name = (" ".join(each.lower().replace("\u2013", "-").split()) for each in (spec.name or "", name))
    return name in (wanted, f"table {wanted}")


def _check(spec: TableSpec) -> None:
    if UNKNOWN in (*spec.columns, spec.unit, spec.counters) or UNKNOWN in (spec.terms or ""):
        raise SpecError(f"replace each `{UNKNOWN}` of the draft with what the document says")
    for role in spec.columns:
        if role not in ROLES and not re.fullmatch(TERM + _NAME, role):
            raise SpecError(unknown("role", role, [*ROLES, f"{TERM}NAME"]))
    if spec.columns and sum(role in ("number", "bit") for role in spec.columns) != 1:
        raise SpecError("exactly one column must have the role `number` or `bit`")
    if spec.radix not in (None, 2, 8, 10, 16):
        raise SpecError(f"the radix must be 2, 8, 10 or 16, not {spec.radix}")
    if spec.unit is not None and not re.fullmatch(_NAME, spec.unit):
        raise SpecError(f"{spec.unit!r} cannot be a unit: use small letters, digits and `_`, as in hn_f")
    try:
        Counters.parse(spec.counters or "")
        terms = ["event", *(fixed_terms(spec).keys() - {"event"})]
    except ValueError as error:
        raise SpecError(str(error)) from None
    terms += (role.removeprefix(TERM) for role in spec.columns if role.startswith(TERM))
    singles = [*terms, *(role for role in spec.columns if role in ("mnemonic", "unit", "counters"))]
    if repeated := next((each for each in singles if singles.count(each) > 1), None):
        raise SpecError(f"`{repeated}` is stated twice")


def fixed_terms(spec: TableSpec) -> dict[str, int]:
    """With those that are zero, which an encoding drops, but which a user may have to state."""
    if not spec.terms:
        return {}
    encoding = Encoding.parse(spec.terms)
    return {name: encoding.term(name) for name in re.findall(r"(\w+)\s*=", spec.terms.lower())}


def columns_for(grid: Grid, spec: TableSpec) -> Columns | None:
    if not spec.columns:
        return guess_columns(grid, spec.radix)
    if len(spec.columns) != len(grid.headings):
        headings = " | ".join(grid.headings)
        raise SpecError(f"{len(spec.columns)} roles are stated, but the table's columns are: {headings}")
    return stated_columns(grid, spec.columns, spec.radix)


def proposal(spec: TableSpec, grid: Grid, columns: Columns | None) -> TableSpec:
    """What the user has stated, and for the rest what the reader takes the table to be."""
    if columns is None:
        return replace(spec, columns=(UNKNOWN,) * len(grid.headings))
    return msgspec.convert(
        msgspec.to_builtins(spec) | {"columns": columns.roles, "radix": columns.radix}, TableSpec
    )


def after_error(spec: TableSpec, error: GridError) -> TableSpec:
    """The draft with a remedy for a row that cannot be read: a radix to choose, or the row left out."""
    if error.number is None or (
        numbers.is_numeric(error.number) and not numbers.parse(error.number, spec.radix)
    ):
        return spec
    return replace(spec, skip=(*spec.skip, error.number))


def draft(path: Path, options: ReadOptions, specs: Iterable[tuple[TableSpec, list[str]]]) -> str:
    """An input for evgen.toml, from statements and their tables' headings."""
    lines = ["[[input]]", f"path = {quoted(str(path))}"]
    lines += [f"pmu = {quoted(options.pmu)}"] if options.pmu else []
    lines += [f'pages = "{options.pages[0]}-{options.pages[1]}"'] if options.pages else []
    for spec, headings in specs:
        lines += ["", "[[input.table]]", "# " + "".join(filter(str.isprintable, " | ".join(headings)))]
        lines += (f"{key} = {_toml(value)}" for key, value in msgspec.to_builtins(spec).items())
        lines += [] if spec.radix else ["# radix = 16  # of numbers with no prefix: 2, 8, 10 or 16"]
    advice = (
        "To read it all the same, check this draft, and put it in evgen.toml or give its keys as options:"
    )
    return "\n".join([advice, "", *lines])


def _toml(value: str | int | Sequence[str]) -> str:
    if isinstance(value, int):
        return str(value)
    return quoted(value) if isinstance(value, str) else f"[{', '.join(map(quoted, value))}]"
