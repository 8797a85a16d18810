"""Registers a new Arm core with Linux's PMUv3 driver and its device tree binding."""

import re
from collections.abc import Sequence
from pathlib import Path

from evgen.model import Pmu
from evgen.model.diagnostic import Place
from evgen.model.naming import natural_key
from evgen.system import inputs
from evgen.update.edits import Edit
from evgen.update.plan import Area, CannotError, Change, Plan, Request

_TABLES = ("tools", "perf", "pmu-events", "arch", "arm64")
_DRIVER = "drivers/perf/arm_pmuv3.c"
_BINDING = "Documentation/devicetree/bindings/arm/pmu.yaml"
# Lines that name one of Arm's cores. `core` is its name as the line spells it.
_INIT = rb"(?m)^PMUV3_INIT_SIMPLE\((?P<pmu>armv\d_(?P<core>\w+))\)\r?\n"
_MATCH = (
    rb'(?m)^[ \t]*\{ ?\.compatible = "arm,(?P<core>[\w-]+)-pmu",\s*\.data = (?P<pmu>\w+)_pmu_init ?\},\r?\n'
)
_ENUM = rb"(?m)^ +- arm,(?P<core>[\w-]+)-pmu\r?\n"


def register(top: Path, pmu: Pmu, request: Request, plan: Plan) -> None:
    """`top` holds perf's tables. Without the driver's file, the checkout is only a part of Linux."""
    unit = pmu.units.get("cpu")
    if top.parts[-len(_TABLES) :] != _TABLES or not (unit and unit.kernel_name):
        return
    root, compatible = top.parents[len(_TABLES) - 1], f"arm,{pmu.id}-pmu"
    driver = root / _DRIVER
    if not driver.is_file() or re.search(
        rf"\b{re.escape(unit.kernel_name)}\b".encode(), inputs.read_bytes(driver)
    ):
        return
    if pmu.cpu.vendor != "Arm" or not re.fullmatch(r"armv[89]_\w+", unit.kernel_name):
        reason = "no compatible is added, as only Arm's own Armv8 and Armv9 cores follow a pattern"
        plan.leave(request, Place(driver), pmu.id, reason)
        return
    parts: list[tuple[Area, Path, Sequence[bytes]]] = [
        ("binding", root / _BINDING, [_ENUM]),
        ("driver", driver, [_INIT, _MATCH]),
    ]
    for area, path, patterns in parts:
        if not path.is_file() or not request.is_writable(path):
            plan.leave(request, Place(path), pmu.id, f"{compatible} is not added, as the given tree lacks it")
            continue
        content = inputs.read_bytes(path)
        if compatible.encode() not in content:
            plan.edit(
                path, content, [_line(content, each, pmu.id, unit.kernel_name, path) for each in patterns]
            )
            plan.changes.append(
                Change("add-cpu", (pmu.id,), request.name(path), None, None, compatible, None)
            )
            plan.end_commit(area)


def _line(content: bytes, pattern: bytes, pmu_id: str, kernel_name: str, path: Path) -> Edit:
    """A copy of the line of the core that sorts just before the new one, or else just after it."""
    lines = {each["core"].decode().replace("_", "-"): each for each in re.finditer(pattern, content)}
    lines.pop("pmuv3", None)
    if not lines:
        raise CannotError(f"{path.name} registers its cores in a way that evgen does not know")
    earlier = [core for core in lines if natural_key(core) < natural_key(pmu_id)]
    family = [core for core in earlier if core.partition("-")[0] == pmu_id.partition("-")[0]]
    model = lines[max(family, key=natural_key) if family else (earlier[-1:] or [*lines])[0]]
    line = model[0].replace(model["pmu"], kernel_name.encode()) if "pmu" in model.groupdict() else model[0]
    line = line.replace(b"arm,%s-pmu" % model["core"], f"arm,{pmu_id}-pmu".encode())
    at = model.end() if earlier else model.start()
    return Edit(at, at, line)
