"""Intel's top-down (TMA) sheets: a row for each metric, and a column of formulas for each model."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from evgen.system.errors import InputError

_AFTER_MODELS = "Locate-with"
_NEEDED = (_AFTER_MODELS, "Count Domain", "Metric Description", "Metric Group", "Threshold")


class Row(NamedTuple):
    line: int
    key: str  # `Aux`, `Bottleneck`, `Info.Thread`, or an area of the tree such as `BE/Mem`
    name: str
    level: int  # in the tree, from 1; 0 for a row outside it
    parent: str | None
    cells: Mapping[str, str]  # by heading

    @property
    def is_auxiliary(self) -> bool:
        return self.key == "Aux"


class Sheet(NamedTuple):
    path: Path
    rows: Sequence[Row]
    models: Sequence[str]  # the headings of the formulas' columns, the newest model first
    servers: frozenset[str]


@lru_cache(maxsize=2)
def parse(text: str, path: Path) -> Sheet:
    reader = csv.reader(io.StringIO(text, newline=None))
    try:
        lines = [(reader.line_num, [each.strip() for each in cells]) for cells in reader if any(cells)]
    except csv.Error as error:
        raise InputError(path, str(error), reader.line_num) from None
    start = next((n for n, (_, cells) in enumerate(lines) if cells[0] == "Key"), None)
    if start is None:
        raise InputError(path, "no line starts with the heading `Key`", 1)
    line, headings = lines[start]
    levels = [each for each in headings if re.fullmatch(r"Level\d", each)]
    if missing := [each for each in ("Level1", *_NEEDED) if each not in headings]:
        raise InputError(path, f"there is no column `{missing[0]}`", line)
    models = headings[1 + len(levels) : headings.index(_AFTER_MODELS)]
    marks = dict(zip(headings, lines[start - 1][1], strict=False))
    servers = frozenset(each for each in models if marks.get(each) == "Server")
    return Sheet(path, _rows(lines[start + 1 :], headings, levels, path), models, servers)


def _rows(
    lines: list[tuple[int, list[str]]], headings: list[str], levels: list[str], path: Path
) -> list[Row]:
    rows = []
    ancestors: list[str] = []
    for line, texts in lines:
        if texts[0] == ".":  # the title of a section
            continue
        if len(texts) != len(headings):
            raise InputError(
                path, f"the row has {len(texts)} cells, but there are {len(headings)} headings", line
            )
        cells = dict(zip(headings, texts, strict=True))
        named = [(level, cells[each]) for level, each in enumerate(levels, 1) if cells[each]]
        is_outside = texts[0] in ("Aux", "Bottleneck") or texts[0].startswith("Info")
        if is_outside and cells[levels[0]]:  # version 4.7 has a stray formula further right
            del named[1:]
        if len(named) != 1:
            raise InputError(path, "a row must have a name in exactly one of the Level columns", line)
        ((level, name),) = named
        if is_outside:
            rows.append(Row(line, texts[0], name, 0, None, cells))
            continue
        if level > len(ancestors) + 1:
            raise InputError(path, f"{name} is on level {level}, below no row of level {level - 1}", line)
        ancestors[level - 1 :] = [name]
        rows.append(Row(line, texts[0], name, level, ancestors[-2] if level > 1 else None, cells))
    return rows
