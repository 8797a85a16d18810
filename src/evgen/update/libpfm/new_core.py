"""Adds an Arm core to libpfm4: its table, its descriptor with detection, and their registration."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from evgen.codegen import EmitOptions, libpfm
from evgen.formats.libpfm import Names, descriptors, names
from evgen.model import Pmu
from evgen.model.diagnostic import Place
from evgen.system import inputs
from evgen.update.edits import Edit, newline_of
from evgen.update.plan import CannotError, Plan, Request
from evgen.vendors import vendor_of
from evgen.vendors.arm import Arm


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
        output = libpfm.generate(pmu, EmitOptions())
        if own.header not in output.files:
            raise CannotError("libpfm4's tables can hold none of its events")
        self._register(pmu, own, request, plan)
        source = libpfm.source_name(own)
        texts = {
            self.path / "events" / own.header: output.files[own.header],
            self.path / source: libpfm.new_pmu_files(pmu, own)[source],
        }
        for path, text in texts.items():
            request.check_writable(path)
            if path.exists():
                raise CannotError(f"{request.name(path)} already exists")
            plan.create(path, text.encode())
        omitted = {each.event: each.cause for each in output.omitted}
        header = next(iter(texts))
        plan.add_cpu(request, pmu, header, [each for each in pmu.emitted() if each.name not in omitted])
        for name, cause in omitted.items():
            plan.leave(request, Place(header), name, cause)

    def _register(self, pmu: Pmu, own: Names, request: Request, plan: Plan) -> None:
        for line in libpfm.registrations(pmu.cpu, own):
            path = self._root / line.file
            request.check_writable(path)
            if not path.is_file():
                raise CannotError(f"this checkout lacks {line.file}")
            content = inputs.read_bytes(path)
            if (at := line.offset(content)) is None:
                raise CannotError(f"{line.file} has no line that starts with `{line.before}`")
            # What is left of an earlier version of the core is used again.
            symbol = max(re.findall(r"[\w.]+", line.text.partition("/*")[0].partition("\n")[0]), key=len)
            if not re.search(rb"\b%s\b" % re.escape(symbol.encode()), content):
                text = line.text.encode().replace(b"\n", newline_of(content))
                plan.edit(path, content, [Edit(at, at, text)])

    @cached_property
    def _descriptors(self) -> list[descriptors.Descriptor]:
        paths = (path for path in sorted(self.path.glob("pfmlib_arm*.c")) if path.is_file())
        return [each for path in paths for each in descriptors.read(path)]
