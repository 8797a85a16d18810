"""Which PMUs go into which folders, with which options."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from evgen.catalog import Catalog
from evgen.codegen import TARGETS, EmitOptions
from evgen.config import Target
from evgen.errors import EvgenError, unknown
from evgen.pipeline import manifest
from evgen.pipeline.emitting import Plan


def for_emit(
    catalog: Catalog, names: Sequence[str], pmu: str | None, out: Path | None, options: EmitOptions | None
) -> list[Plan]:
    """Each target as evgen.toml has it, except where the arguments say otherwise."""
    for name in names:
        if name not in (*TARGETS, "all"):
            raise EvgenError(unknown("target", name, (*TARGETS, "all")))
    only = catalog.chosen(pmu)
    plans = []
    for name in TARGETS if "all" in names else dict.fromkeys(names):
        targets = [each for each in catalog.config.targets if each.name == name] or [Target(name=name)]
        # The command in a banner repeats its options, which tell two folders of one target apart.
        targets = [each for each in targets if each.options == options] or targets
        if out is not None:
            targets = [replace(targets[0], pmus=None)]
        own = [_plan(catalog, each, options or each.options, out and out / name) for each in targets]
        if pmu is not None:
            own = [
                replace(each, pmus={only[0]: each.pmus[only[0]]}, complete=False)
                for each in own
                if only[0] in each.pmus
            ]
        if not own and "all" not in names:
            raise EvgenError(f"evgen.toml leaves {only[0]} out of {name}; add it to `pmus`, or give --out")
        plans += own
    return plans


def for_sync(catalog: Catalog) -> list[Plan]:
    config = catalog.config
    plans = [_plan(catalog, target, target.options) for target in config.targets]
    planned = {plan.folder for plan in plans}
    plans += [plan for plan in _already_generated(catalog) if plan.folder not in planned]
    if not (plans or config.inputs or config.downstream):
        raise EvgenError("nothing to keep in sync: run `evgen emit`, or name targets with `evgen init`")
    return plans


def _plan(catalog: Catalog, target: Target, options: EmitOptions, folder: Path | None = None) -> Plan:
    default = _default_folder(catalog, target.name)
    folder = folder or (Path(os.path.normpath(catalog.root / target.out)) if target.out else default)
    ids = catalog.ids() if target.pmus is None else [catalog.resolve(name) for name in target.pmus]
    every_pmu = options if target.pmus is None else None
    return Plan(
        target.name, folder, dict.fromkeys(ids, options), True, every_pmu, own_folder=folder == default
    )


def _default_folder(catalog: Catalog, target: str) -> Path:
    return catalog.root / "generated" / target


def _already_generated(catalog: Catalog) -> Iterator[Plan]:
    """If evgen.toml names no targets, each folder stays as `emit` last made it. Otherwise it is to go."""
    ids = catalog.ids()
    for name in TARGETS:
        folder = _default_folder(catalog, name)
        listed = manifest.path_in(folder, name).exists()
        if folder.is_dir() and not catalog.config.targets:
            old = manifest.load(folder, name) if listed else manifest.Manifest(every_pmu=EmitOptions())
            options = dict.fromkeys(ids, old.every_pmu) if old.every_pmu else {}
            options |= {pmu_id: entry.options for pmu_id, entry in old.pmus.items() if pmu_id in ids}
            yield Plan(name, folder, options, True, old.every_pmu, own_folder=True)
        elif listed:
            yield Plan(name, folder, {}, True, own_folder=True)
