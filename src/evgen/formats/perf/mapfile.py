"""mapfile.csv, which leads from a CPU's id to its folder."""

import csv
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from evgen.formats.perf.tree import ModelFolder
from evgen.formats.trees import MAPFILE
from evgen.model.diagnostic import Diagnostic, Place
from evgen.system.errors import InputError
from evgen.system.inputs import read_text
from evgen.system.one_run import once


class MapRow(NamedTuple):
    line: int
    cpu_id: str  # as written: a MIDR, or a regular expression
    version: str
    folder: str


def read_mapfile(path: Path) -> tuple[list[MapRow], list[Diagnostic]]:
    """The rows, and what is wrong with them. An absent mapfile has neither."""
    if not path.exists():
        return [], []
    try:
        lines = read_text(path).split("\n")
    except InputError as error:
        return [], [Diagnostic.of(error)]
    rows, problems = [], []
    for line, text in enumerate(lines, 1):
        try:
            cells = [cell.strip() for cell in next(csv.reader([text.rstrip("\r")]), [])]
        except csv.Error:
            problems.append(Diagnostic("unreadable", Place(path, line), "not a row of a CSV file"))
            continue
        if not any(cells) or cells[0].startswith("#") or (line == 1 and not re.search(r"\d", cells[0])):
            continue
        if len(cells) < 3:
            problems.append(
                Diagnostic("unreadable", Place(path, line), "a row needs a CPU id, a version and a folder")
            )
            continue
        rows.append(MapRow(line, *cells[:3]))
        if line == 1:
            problems.append(
                Diagnostic("unusable", Place(path, 1), "jevents.py skips the first line; put a heading there")
            )
    return rows, problems


def rows_of(place: ModelFolder) -> tuple[list[MapRow], list[Diagnostic]]:
    """The rows that lead to a model, and what is wrong with the mapfile."""
    if place.top is None:
        return [], []
    by_folder, problems = once(("mapfile", place.top), partial(_by_folder, place.top / MAPFILE))
    return by_folder.get(_c_name(place.name), []), list(problems)


def _by_folder(path: Path) -> tuple[dict[str, list[MapRow]], list[Diagnostic]]:
    rows, problems = read_mapfile(path)
    found: dict[str, list[MapRow]] = {}
    for row in rows:
        found.setdefault(_c_name(row.folder), []).append(row)
    return found, problems


def _c_name(folder: str) -> str:
    """jevents.py compares the C names that it makes of a row's folder and of a model's."""
    return re.sub("[/-]", "_", folder)
