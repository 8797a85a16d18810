"""Holds new and changed entries against the tree's jevents.py and the kernel's driver."""

from collections.abc import Iterable

from evgen.codegen import perf_json
from evgen.formats.perf import jevents
from evgen.formats.perf.tree import ModelFolder
from evgen.model import Event, Pmu
from evgen.model.encoding import misfit
from evgen.system.errors import InputError
from evgen.update.plan import CannotError, Plan


def script_of(place: ModelFolder) -> jevents.Jevents:
    try:
        return jevents.of_tree(place)
    except InputError as error:
        raise CannotError(f"jevents.py: {error.problem}") from None


def check_script(place: ModelFolder, pmu: Pmu, events: Iterable[Event], plan: Plan) -> None:
    """Raise CannotError if an event would stop the build. Warn of one that perf will refuse."""
    script = script_of(place)
    for event in events:
        hazards, unit = list(script.hazards(perf_json.entry(pmu, event))), pmu.units[event.unit]
        if fatal := [problem for rule, problem in hazards if rule == "breaks-build"]:
            raise CannotError(fatal[0])
        problems = [problem for _, problem in hazards]
        if unit.format and (problem := misfit(event.encoding, unit.format)):
            problems.append(f"in {unit.kernel_name}, {problem}")
        plan.warnings += [f"{pmu.id}: perf will refuse {event.name}: {each}" for each in problems]
