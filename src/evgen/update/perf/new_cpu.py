"""Adds a CPU to perf's tables: its folder, its rows of the mapfile, and the standard events that it needs."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from evgen.codegen import perf_json
from evgen.formats.perf import tree
from evgen.formats.perf.mapfile import MapRow, read_mapfile
from evgen.formats.trees import MAPFILE, WAYS_DOWN
from evgen.model import Cpu, Pmu
from evgen.model.diagnostic import Place
from evgen.system import inputs
from evgen.system.errors import NotApplicableError
from evgen.update import arm_driver
from evgen.update.edits import Edit, newline_of
from evgen.update.perf.script import check_script, script_of
from evgen.update.perf.standard import Standard, with_standard_metrics
from evgen.update.plan import CannotError, Plan, Request
from evgen.update.records import Ranking
from evgen.vendors import VENDORS, vendor_of

_ARCHITECTURES = {name for vendor in VENDORS for name in vendor.perf_architectures}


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
        try:
            perf_json.check_applies(pmu)
        except NotApplicableError:
            return False
        if not has_core or vendor_of(pmu.cpu).perf_architecture(pmu.cpu) != self._top.name:
            return False
        return not any((self._top / row.folder).exists() for row in self._rows_of(pmu.cpu))

    def add(self, pmu: Pmu, request: Request, plan: Plan) -> None:
        if any(each.rule == "unreadable" for each in self._problems):
            raise CannotError("the mapfile cannot be fully parsed")
        dangling = self._rows_of(pmu.cpu)
        if dangling and self._absent_folders - {row.folder for row in dangling}:
            raise CannotError("the mapfile has its row, and this checkout seems merely to lack the folder")
        folder = self._top / perf_json.folder(pmu)
        for path in (self.path, folder):
            request.check_writable(path)
        plan.edit(self.path, self._content, self._row_edits(pmu, dangling))
        if folder.is_dir() and tree.table_files(folder):  # only its row was lacking
            if pmu.id not in plan.served.get(folder, ()):
                raise CannotError(f"{request.name(folder)} is in use for another CPU")
            plan.add_cpu(request, pmu, self.path, ())
            plan.end_commit("perf")
            return
        place = tree.ModelFolder(folder, self._top)
        events, omitted = perf_json.select(pmu, script_of(place))
        if not events:
            raise CannotError("perf's tables can hold none of its events")
        check_script(place, pmu, events, plan)
        standard = Standard(self._top)
        standard.provide(pmu, events, request, plan)
        files, losses = perf_json.topic_files(with_standard_metrics(pmu, self._top), events, standard.codes)
        for name, text in files.items():
            request.check_writable(folder / name)
            plan.create(folder / name, text.encode().replace(b"\n", newline_of(self._content)))
        plan.add_cpu(request, pmu, folder, events)
        for each in (*omitted, *losses):
            plan.leave(request, Place(folder), each.event, each.cause)
        plan.end_commit("perf")
        arm_driver.register(self._top, pmu, request, plan)

    @cached_property
    def _content(self) -> bytes:
        return inputs.read_bytes(self.path)

    @cached_property
    def _absent_folders(self) -> set[str]:
        return {row.folder for row in self._rows if not (self._top / row.folder).exists()}

    def _rows_of(self, cpu: Cpu) -> list[MapRow]:
        return [
            row for row in self._rows if any(vendor_of(cpu).selects(row.cpu_id, each) for each in cpu.cpu_ids)
        ]

    def _row_edits(self, pmu: Pmu, dangling: Sequence[MapRow]) -> list[Edit]:
        content, folder = self._content, perf_json.folder(pmu)
        starts = [0, *(match.end() for match in re.finditer(b"\n", content)), len(content)]
        if dangling:
            places = (
                (content.find(row.folder.encode(), starts[row.line - 1]), row.folder) for row in dangling
            )
            return [Edit(at, at + len(old.encode()), folder.encode()) for at, old in places if old != folder]
        vendor = vendor_of(pmu.cpu)
        own = (row for row in self._rows if re.match(vendor.perf_id, row.cpu_id))
        ranks = {row.line: vendor.row_order(row.cpu_id, row.folder) for row in own}
        found, line_end = [], newline_of(content)
        for row in perf_json.rows(pmu):
            rank = vendor.row_order(row.partition(",")[0], folder)
            at = starts[Ranking(ranks).place(rank)] if ranks else len(content)
            # jevents.py skips the first line, so a row never goes there.
            is_mid_line = at == 0 or content[at - 1 : at] != b"\n"
            at = at or len(content.partition(b"\n")[0].rstrip(b"\r"))
            found.append(Edit(at, at, line_end + row.encode() if is_mid_line else row.encode() + line_end))
        return found
