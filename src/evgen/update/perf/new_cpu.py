"""Adds a CPU to perf's tables: its folder, its rows of the mapfile, and the standard events that it needs."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from evgen.codegen import perf_json
from evgen.codegen.perf_json import mapfile
from evgen.codegen.perf_json.selection import select
from evgen.formats.perf import tree
from evgen.formats.perf.mapfile import Row, read_mapfile
from evgen.formats.trees import MAPFILE, WAYS_DOWN
from evgen.model import Cpu, Pmu
from evgen.model.diagnostic import Place
from evgen.system import inputs
from evgen.system.errors import NotApplicableError
from evgen.update.edits import Edit, newline_of
from evgen.update.perf.standard import Standard
from evgen.update.plan import CannotError, Plan, Request
from evgen.update.records import Ranking
from evgen.vendors.arm import cores

_ARCHITECTURES = ("arm", "arm64", "x86")
_MIDR = re.compile(r"0x[0-9a-f]{1,16}", re.IGNORECASE)
# What perf's ids are made of. With one repetition and a few groups, a match cannot take long.
_MOST_GROUPS = 3
_PLAIN_PATTERN = re.compile(r"[\w()|\[\]-]{0,200}(?:\][*+])?[\w()|\[\]-]{0,200}", re.ASCII)


def homes(root: Path, models: Iterable[Path]) -> list["Architecture"]:
    """The architectures' folders that have a mapfile."""
    tops = {root, *(root / way / name for way in (*WAYS_DOWN, "arch", "") for name in _ARCHITECTURES)}
    tops |= {top for each in models if each.is_dir() and (top := tree.locate(each).top)}
    inside = (top for top in sorted(tops) if top.is_relative_to(root) and top.name in _ARCHITECTURES)
    return [Architecture(top) for top in inside if (top / MAPFILE).is_file()]


class Architecture:
    def __init__(self, top: Path) -> None:
        self._top, self.path = top, top / MAPFILE
        self._rows, self._problems = read_mapfile(self.path)

    def serves(self, pmu_id: str, plan: Plan) -> bool:
        return any(pmu_id in plan.served.get(self._top / row.folder, ()) for row in self._rows)

    def lacks(self, pmu: Pmu) -> bool:
        has_core = any(unit.kind == "core" for unit in pmu.units.values())
        if not has_core or mapfile.architecture(pmu.cpu) != self._top.name:
            return False
        try:
            perf_json.check_applies(pmu)
        except NotApplicableError:
            return False
        return not any((self._top / row.folder).exists() for row in self._rows_of(pmu.cpu))

    def add(self, pmu: Pmu, request: Request, plan: Plan) -> None:
        if any(each.rule == "unreadable" for each in self._problems):
            raise CannotError("the mapfile cannot be fully parsed")
        dangling = self._rows_of(pmu.cpu)
        if dangling and self._absent_folders - {row.folder for row in dangling}:
            raise CannotError("the mapfile has its row, and this checkout seems merely to lack the folder")
        folder = self._top / mapfile.folder(pmu.cpu)
        for path in (self.path, folder):
            request.check_writable(path)
        plan.edit(self.path, self._content, self._row_edits(pmu, dangling))
        if folder.is_dir() and tree.table_files(folder):  # only its row was lacking
            if pmu.id not in plan.served.get(folder, ()):
                raise CannotError(f"{request.name(folder)} is in use for another CPU")
            plan.add_cpu(request, pmu, self.path, ())
            return
        events, omitted = select(pmu)
        if not events:
            raise CannotError("perf's tables can hold none of its events")
        standard = Standard(self._top)
        standard.provide(pmu, events, request, plan)
        for name, text in perf_json.topic_files(pmu, events, standard.codes).items():
            request.check_writable(folder / name)
            plan.create(folder / name, text.encode().replace(b"\n", newline_of(self._content)))
        plan.add_cpu(request, pmu, folder, events)
        for each in omitted:
            plan.leave(request, Place(folder), each.event, each.cause)

    @cached_property
    def _content(self) -> bytes:
        return inputs.read_bytes(self.path)

    @cached_property
    def _absent_folders(self) -> set[str]:
        return {row.folder for row in self._rows if not (self._top / row.folder).exists()}

    def _rows_of(self, cpu: Cpu) -> list[Row]:
        return [row for row in self._rows if any(_selects(row.cpu_id, each) for each in cpu.cpu_ids)]

    def _row_edits(self, pmu: Pmu, dangling: Sequence[Row]) -> list[Edit]:
        content, folder = self._content, mapfile.folder(pmu.cpu)
        starts = [0, *(match.end() for match in re.finditer(b"\n", content)), len(content)]
        if dangling:
            places = (
                (content.find(row.folder.encode(), starts[row.line - 1]), row.folder) for row in dangling
            )
            return [Edit(at, at + len(old.encode()), folder.encode()) for at, old in places if old != folder]
        # Arm's rows go by id, and Intel's by folder.
        if pmu.cpu.is_arm:
            ranks = {row.line: _padded(row.cpu_id) for row in self._rows}
        else:
            ranks = {row.line: row.folder for row in self._rows if row.cpu_id.startswith("GenuineIntel")}
        found, line_end = [], newline_of(content)
        for row in mapfile.rows(pmu):
            rank = _padded(row.partition(",")[0]) if pmu.cpu.is_arm else folder
            at = starts[Ranking(ranks).place(rank)] if ranks else len(content)
            # jevents.py skips the first line, so a row never goes there.
            is_mid_line = at == 0 or content[at - 1 : at] != b"\n"
            at = at or len(content.partition(b"\n")[0].rstrip(b"\r"))
            found.append(Edit(at, at, line_end + row.encode() if is_mid_line else row.encode() + line_end))
        return found


def _padded(midr: str) -> str:
    return midr[2:].lower().zfill(16)


def _selects(written: str, cpu_id: str) -> bool:
    """Whether perf would choose the row on some CPU with this id."""
    if _MIDR.fullmatch(cpu_id):
        return bool(_MIDR.fullmatch(written)) and cores.split_midr(written) == cores.split_midr(cpu_id)
    model, _, steppings = cpu_id.removesuffix("]").partition("-[")
    pattern = written.replace("[:xdigit:]", "0-9A-F")
    machines = [model, *(f"{model}-{each}" for each in steppings or "0123456789ABCDEF")]
    if pattern.count("(") > _MOST_GROUPS:
        return False
    try:
        return bool(_PLAIN_PATTERN.fullmatch(pattern)) and any(
            re.fullmatch(pattern, each) for each in machines
        )
    except re.error:
        return False
