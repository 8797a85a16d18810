"""Chooses the CPUs to add to a tree that lacks them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from msgspec.structs import replace

from evgen.catalog import Catalog
from evgen.compare.sources import Job
from evgen.formats.table import VENDOR_KINDS
from evgen.model import Pmu
from evgen.model.diagnostic import Place
from evgen.system.errors import EvgenError, InputError
from evgen.update.libpfm import new_core
from evgen.update.perf import new_cpu
from evgen.update.plan import CannotError, Plan, Request
from evgen.vendors import vendor_of

# More than this are lacking when a vendor's whole collection is ingested, and then the user must choose.
MAX_UNNAMED = 8
_MINOR = "not added, as the vendor keeps its debugging and ungrouped events out of such tables"


class Home(Protocol):
    """Where a CPU can be added: an architecture's folder of perf, or the root of libpfm4."""

    path: Path

    def lacks(self, pmu: Pmu) -> bool:
        """Whether the CPU is of the kind that belongs here, and no table serves it."""

    def serves(self, pmu_id: str, plan: Plan) -> bool:
        """A quick answer, from the tables that were read; if False, only `lacks` can tell."""

    def add(self, pmu: Pmu, request: Request, plan: Plan) -> None:
        """Raises CannotError, and the plan is then to be thrown away."""


def homes(tree: Path, jobs: Sequence[Job]) -> list[Home]:
    paths = [job.source.path for job in jobs]
    return [*new_cpu.homes(tree, paths), *new_core.homes(tree, paths)]


def add(homes: Sequence[Home], catalog: Catalog, request: Request, plan: Plan) -> None:
    is_wanted = "add" in request.actions and not request.events
    if not (request.named or is_wanted):
        return
    ids = request.named or [each for each in sorted(request.ids) if _has_vendors_list(catalog, each)]
    lacking: dict[Home, list[Pmu]] = {home: [] for home in homes}
    for pmu_id in ids:
        if unsure := [home for home in homes if not home.serves(pmu_id, plan)]:
            pmu = catalog.load(pmu_id)
            for home in (each for each in unsure if each.lacks(pmu)):
                lacking[home].append(pmu)
    for home, pmus in lacking.items():
        for pmu in pmus:
            try:
                _check(pmu, is_wanted, len(pmus))
                minor = vendor_of(pmu.cpu).is_minor
                customary = replace(pmu, events=tuple(each for each in pmu.events if not minor(each)))
                home.add(customary, request, part := Plan(served=plan.served))
                for event in filter(minor, pmu.emitted()):
                    part.leave(request, Place(home.path), event.name, _MINOR)
                plan.absorb(part)
            except CannotError as reason:
                if request.named and is_wanted:
                    raise InputError(home.path, f"cannot add {pmu.id}: {reason}") from None
                plan.leave(request, Place(home.path), pmu.id, f"not added: {reason}")
    served = set[str]().union(*plan.served.values(), *(each.pmus for each in plan.changes))
    for pmu_id in request.named:
        if pmu_id not in served and not (plan.left_alone or (plan.changes and len(request.named) == 1)):
            raise EvgenError(f"{request.root} has no table for {pmu_id}, and evgen cannot add one there")


def _has_vendors_list(catalog: Catalog, pmu_id: str) -> bool:
    """Whether the vendor lists the PMU's events, or the user has described it in corrections."""
    names = catalog.files(pmu_id)
    return not names or any(name.startswith(f"{kind}-") for name in names for kind in VENDOR_KINDS)


def _check(pmu: Pmu, is_wanted: bool, lacking: int) -> None:
    if not is_wanted:
        raise CannotError("the tree lacks the CPU, and the options allow no new one")
    if lacking > MAX_UNNAMED:
        raise CannotError(f"the tree lacks more than {MAX_UNNAMED} CPUs, so name the one to add with --pmu")
    if pmu.contradictions:
        raise CannotError("its sources contradict themselves; see `evgen emit`")
    if not pmu.cpu.cpu_ids:
        raise CannotError("no source gives the CPU's id; set `cpu-ids` in its corrections")
