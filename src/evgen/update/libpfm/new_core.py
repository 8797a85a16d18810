"""Adds an Arm core to libpfm4: its table, descriptor, registrations, man page and test vectors."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cached_property
from pathlib import Path

from evgen.codegen import libpfm, no_counter_count
from evgen.formats.libpfm import Names, descriptors, names
from evgen.formats.text import ascii_line, c_comment
from evgen.model import Pmu
from evgen.model.diagnostic import Place
from evgen.system import inputs
from evgen.system.rendering import render
from evgen.update.edits import Edit, newline_of
from evgen.update.libpfm import neighbour, vectors
from evgen.update.plan import CannotError, Plan, Request, cited
from evgen.vendors import vendor_of
from evgen.vendors.arm import Arm, arch_events

_ENUMS, _EXTERNS, _LISTS = "include/perfmon/pfmlib.h", "lib/pfmlib_priv.h", "lib/pfmlib_common.c"
_MAN_LIST = "docs/Makefile"


def homes(tree: Path, headers: Iterable[Path]) -> list["Library"]:
    roots = {each.parents[2] for each in headers if each.parent.parts[-2:] == ("lib", "events")}
    return [Library(root) for root in sorted(roots) if root.is_relative_to(tree)]


class Library:
    def __init__(self, root: Path) -> None:
        self._root, self.path = root, root / "lib"

    def serves(self, pmu_id: str, plan: Plan) -> bool:
        return any(pmu_id in ids for path, ids in plan.served.items() if path.is_relative_to(self.path))

    def lacks(self, pmu: Pmu) -> bool:
        cpu, unit = pmu.cpu, pmu.units.get("cpu")
        # The library's Arm code is for cores that run Linux, which M-profile ones do not.
        if (
            not isinstance(vendor_of(cpu), Arm)
            or cpu.architecture.endswith("-m")
            or unit is None
            or unit.kind != "core"
        ):
            return False
        is_detected = any(
            each in descriptor.cpu_ids for descriptor in self._descriptors for each in cpu.cpu_ids
        )
        return not is_detected and not (self.path / "events" / names(cpu, "cpu").header).exists()

    def add(self, pmu: Pmu, request: Request, plan: Plan) -> None:
        own = names(pmu.cpu, "cpu")
        if any(own.pmu == each.pmu or own.array == each.array for each in self._descriptors):
            raise CannotError(f"the library already has a PMU called {own.pmu}, or a table {own.array}")
        table = next((each for each in libpfm.tables(pmu) if each.names == own and each.entries), None)
        if table is None:
            raise CannotError("libpfm4's tables can hold none of its events")
        counters = vendor_of(pmu.cpu).general_counters(pmu.cpu, pmu.units["cpu"])
        if not counters:
            raise CannotError(no_counter_count(pmu))
        style = neighbour.detection_style(self._read("lib/pfmlib_arm_priv.h"), self._newest())
        model = neighbour.Neighbour(neighbour.nearest(self._descriptors, self.path, pmu.cpu, own))
        request.check_writable(model.source.path)
        plan.edit(model.source.path, model.source.content, model.edits(pmu.cpu, own, counters, style))
        self._register(pmu, own, model.descriptor, request, plan)

        header = self.path / "events" / own.header
        sources = [f"Based on {ascii_line(cited(each.document))}" for each in pmu.sources]
        opening = [*model.permission, *[""] * bool(model.permission), libpfm.title(pmu.cpu), *sources]
        self._create(header, libpfm.header_text(table, opening), request, plan)
        self._man_page(pmu, own, counters, request, plan)
        events = [each for each in pmu.emitted() if each.name in table.spellings]
        codes = {table.spellings[each.name]: libpfm.arm_code(pmu, each) or 0 for each in events}
        self._vectors(own, codes, request, plan)
        plan.add_cpu(request, pmu, header, events)
        for each in table.omitted:
            plan.leave(request, Place(header), each.event, each.cause)
        plan.end_commit("libpfm4")

    def _newest(self) -> descriptors.Descriptor:
        """The core that was added last, which must be known in no place that a new one would miss."""
        enums = self._read(_ENUMS)
        if not self._descriptors:
            raise CannotError("the library describes its Arm cores in a way that evgen does not know")
        newest = max(self._descriptors, key=lambda each: enums.find(f"{each.enum},".encode()))
        expected = {newest.path, *(self._root / each for each in (_ENUMS, _EXTERNS, _LISTS))}
        mention = re.compile(rf"\b({re.escape(newest.symbol)}|{re.escape(newest.enum)})\b".encode())
        for path in sorted({*self.path.glob("*.[ch]"), *self._root.glob("include/perfmon/*.h")} - expected):
            if path.is_file() and mention.search(inputs.read_bytes(path)):
                raise CannotError(
                    f"{newest.pmu} is also registered in {path.name}, which evgen does not know"
                )
        return newest

    def _register(
        self, pmu: Pmu, own: Names, model: descriptors.Descriptor, request: Request, plan: Plan
    ) -> None:
        enum, symbol = libpfm.enum_name(own), libpfm.descriptor_name(own)
        # LIBPFM_FORCE_PMU takes the first PMU whose name starts with it: arm_ac5 must precede arm_ac57.
        longer = "|".join(each.symbol for each in self._descriptors if each.pmu.startswith(own.pmu))
        remark = c_comment(libpfm.title(pmu.cpu))
        lines = [
            (_ENUMS, enum, r"(?=[ \t]*/\* MUST ADD NEW PMU MODELS HERE)", f"\t{enum},\t\t/* {remark} */\n"),
            (
                _EXTERNS,
                symbol,
                rf"extern pfmlib_pmu_t {model.symbol};.*\n",
                f"extern pfmlib_pmu_t {symbol};\n",
            ),
            (_LISTS, symbol, rf"[ \t]*&{model.symbol},.*\n", f"\t&{symbol},\n"),
        ]
        for file, word, pattern, line in lines:
            content = self._read(file)
            if re.search(rf"\b{word}\b".encode(), content):
                continue  # what is left of an earlier version of the core is used again
            places = [each.end() for each in re.finditer(f"(?m)^{pattern}".encode(), content)]
            if not places:
                raise CannotError(f"{file} registers {model.pmu} in a way that evgen does not know")
            if file == _LISTS and longer:
                places = [_before_longer(content, each, longer) for each in places]
            self._insert(file, content, places, line, request, plan)

    def _man_page(self, pmu: Pmu, own: Names, counters: int, request: Request, plan: Plan) -> None:
        # libpfm4 calls a Cortex core's page after its PMU, and any other's after its header.
        page = "libpfm_" + (own.pmu if "cortex" in own.header else own.header.removesuffix("_events.h"))
        path = self._root / "docs/man3" / f"{page}.3"
        if not (self._root / _MAN_LIST).is_file():
            plan.leave(request, Place(path), pmu.id, f"no man page, as this checkout lacks {_MAN_LIST}")
            return
        if not path.exists():
            title = ascii_line(libpfm.title(pmu.cpu)).replace("\\", "\\e")
            values = {"month": f"{date.today():%B, %Y}", "page": page, "title": title, "counters": counters}
            self._create(path, render("libpfm/arm_man.3.j2", names=own, **values), request, plan)
        content = self._read(_MAN_LIST)
        if f"{page}.3".encode() in content:
            return
        places = []
        for build in ("ARM", "ARM64") if _is_64_bit(own) else ("ARM",):
            start = rb"ifeq \(\$\(CONFIG_PFMLIB_ARCH_%s\),y\)\s+ARCH_MAN \+= .*\\\r?\n" % build.encode()
            if not (listed := re.search(start + rb"((?:.*\\\r?\n)*)", content)):
                raise CannotError(f"{_MAN_LIST} lists its pages in a way that evgen does not know")
            kin = re.finditer(re.escape(page.rstrip("0123456789").encode()) + rb".*\n", listed[1])
            places.append(listed.start(1) + max((each.end() for each in kin), default=len(listed[1])))
        self._insert(_MAN_LIST, content, places, f"\t    {page}.3 \\\n", request, plan)

    def _vectors(self, own: Names, codes: dict[str, int], request: Request, plan: Plan) -> None:
        """For the cycle counter, and for the lowest, a middle and the highest number."""
        path = self._root / "tests" / ("validate_arm64.c" if _is_64_bit(own) else "validate_arm.c")
        if not path.is_file():
            plan.leave(request, Place(path), own.pmu_id, "no test vectors, as this checkout lacks the file")
            return
        ordered = sorted(codes, key=codes.__getitem__)
        cycles = [name for name in ordered if codes[name] == arch_events.CPU_CYCLES]
        chosen = {
            name: codes[name] for name in (*cycles, ordered[0], ordered[len(ordered) // 2], ordered[-1])
        }
        request.check_writable(path)
        content = inputs.read_bytes(path)
        if f'"{own.pmu}::'.encode() not in content:
            plan.edit(path, content, [vectors.addition(content, own.pmu, chosen, bool(own.modifiers))])

    def _read(self, file: str) -> bytes:
        if not (self._root / file).is_file():
            raise CannotError(f"this checkout lacks {file}")
        return inputs.read_bytes(self._root / file)

    def _insert(
        self, file: str, content: bytes, places: Iterable[int], line: str, request: Request, plan: Plan
    ) -> None:
        request.check_writable(self._root / file)
        text = line.encode().replace(b"\n", newline_of(content))
        plan.edit(self._root / file, content, [Edit(at, at, text) for at in places])

    def _create(self, path: Path, text: str, request: Request, plan: Plan) -> None:
        request.check_writable(path)
        if path.exists():
            raise CannotError(f"{request.name(path)} already exists")
        plan.create(path, text.encode())

    @cached_property
    def _descriptors(self) -> list[descriptors.Descriptor]:
        paths = (path for path in sorted(self.path.glob("pfmlib_arm*.c")) if path.is_file())
        return [each for path in paths for each in descriptors.read(path) if each.is_core]


def _is_64_bit(own: Names) -> bool:
    return own.modifiers in ("ARMV8", "ARMV9")


def _before_longer(content: bytes, place: int, symbols: str) -> int:
    """`place`, or the line of the first of the symbols that stands above it in the same list."""
    pattern = re.compile(rf"(?m)^[ \t]*&({symbols}),".encode())
    first = pattern.search(content, content.rfind(b"\n#if", 0, place), place)
    return first.start() if first else place
