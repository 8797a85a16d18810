"""Intel's mapfile.csv, which says what each file of its tree lists, and for which CPUs."""

import csv
import io
import os
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from evgen.system import inputs
from evgen.system.errors import InputError
from evgen.vendors.intel.cpu_ids import CPU_ID

NAME = "mapfile.csv"
EVENT_TYPES = ("core", "hybridcore", "uncore", "uncore experimental")
_ROLES = {"core": "cpu_core", "atom": "cpu_atom", "lowpower_atom": "cpu_lowpower"}
_CORE_TYPES = {"0x40": "core", "0x20": "atom"}  # from CPUID, for mapfiles that name no roles


class FileRow(NamedTuple):
    line: int
    cpu_id: str  # as printed
    file: str  # relative to the mapfile's folder
    type: str
    unit: str | None  # None for uncore files, whose events name their units
    version: str


def rows(path: Path) -> dict[str, list[FileRow]]:
    """The rows by the file that they name."""
    return _parse(inputs.read_text(path), path)


def naming(path: Path) -> tuple[Path, str] | None:
    """The mapfile that names a file, and by what name. The outermost is the tree's root, so it wins."""
    path = Path(os.path.abspath(path))
    for folder in reversed(path.parents):
        mapfile = folder / NAME
        if os.path.isfile(mapfile) and os.access(mapfile, os.R_OK):
            name = path.relative_to(folder).as_posix()
            # Someone else's mapfile further up is none of our business, even if it is malformed.
            if os.fsencode(path.name) in inputs.read_bytes(mapfile) and name in rows(mapfile):
                return mapfile, name
    return None


@lru_cache(maxsize=4)
def _parse(text: str, path: Path) -> dict[str, list[FileRow]]:
    reader = csv.reader(io.StringIO(text, newline=None), skipinitialspace=True)
    found: dict[str, list[FileRow]] = {}
    try:
        filled = (cells for cells in reader if "".join(cells).strip())
        columns = [each.strip().lower() for each in next(filled, [])]
        for needed in ("Family-model", "Filename", "EventType"):
            if needed.lower() not in columns:
                raise ValueError(f"the first line has no comma-separated column {needed}")
        for cells in filled:
            if not cells[0].startswith("#"):
                row = _row(dict(zip(columns, map(str.strip, cells), strict=False)), reader.line_num)
                found.setdefault(row.file, []).append(row)
    except (ValueError, csv.Error) as error:
        raise InputError(path, str(error), reader.line_num or 1) from None
    return found


def _row(cells: dict[str, str], line: int) -> FileRow:
    cpu_id, file, kind = (cells.get(each, "") for each in ("family-model", "filename", "eventtype"))
    if not (cpu_id and file and kind):
        raise ValueError("a row needs a CPU id, a version, a file name and an event type")
    if not CPU_ID.fullmatch(cpu_id):
        raise ValueError(f"{cpu_id!r} is not a CPU id such as GenuineIntel-6-8F")
    name = PurePosixPath(file.replace("\\", "/").lstrip("/"))
    if ".." in name.parts or "\0" in file:
        raise ValueError(f"{file!r} lies outside the tree")
    kind = kind.lower().replace("_", " ")
    unit = "cpu" if kind == "core" else None
    if kind == "hybridcore":
        role = cells.get("core role name") or _CORE_TYPES.get(cells.get("core type", "").lower(), "")
        if not (unit := _ROLES.get(role.lower())):
            raise ValueError(f"unknown core role {role!r}; evgen knows Core, Atom and LowPower_Atom")
    return FileRow(line, cpu_id, str(name), kind, unit, cells.get("version", "").lstrip("Vv"))
