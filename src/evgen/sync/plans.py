"""Which PMUs go into which folders, with which options."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from evgen.catalog import Catalog
from evgen.catalog.settings import Target
from evgen.codegen import TARGETS, EmitOptions, generator
from evgen.sync.emitting import FolderPlan
from evgen.system.errors import EvgenError, InputError
from evgen.system.output_folder import Manifest, OutputFolder


def for_emit(
    catalog: Catalog, names: Sequence[str], pmu: str | None, out: Path | None, options: EmitOptions | None
) -> list[FolderPlan]:
    """Each target as evgen.toml has it, except where the arguments say otherwise."""
    for name in names:
        if name != "all":
            generator(name)  # refuses an unknown one
    ids, plans = catalog.chosen(pmu), []
    names = list(TARGETS if "all" in names else dict.fromkeys(names))
    if options and (stray := options.stray(names)):
        raise EvgenError(stray)
    for name in names:
        own = options and options.of(name)
        targets = [each for each in catalog.config.targets if each.name == name] or [Target(name=name)]
        # The command in a banner repeats its options, which tell two folders of one target apart.
        targets = [each for each in targets if each.of(name) == own] or targets
        for target in targets if out is None else [replace(targets[0], pmus=None)]:
            plan = _plan(catalog, target, ids, own or target.of(name), out and out / name)
            if plan.pmus or pmu is None:
                plans.append(replace(plan, complete=pmu is None))
    if not plans:
        raise EvgenError(f"evgen.toml leaves {ids[0]} out of this target; add it to `pmus`, or give --out")
    return plans


def for_sync(catalog: Catalog) -> list[FolderPlan]:
    config, ids = catalog.config, catalog.ids()
    plans = [_plan(catalog, target, ids, target.of(target.name)) for target in config.targets]
    planned = {plan.folder.path for plan in plans}
    plans += [plan for plan in _already_generated(catalog, ids) if plan.folder.path not in planned]
    if not (plans or config.inputs or config.downstream):
        raise EvgenError("nothing to keep in sync: run `evgen emit`, or name targets with `evgen init`")
    return plans


def _plan(
    catalog: Catalog, target: Target, ids: list[str], options: EmitOptions, folder: Path | None = None
) -> FolderPlan:
    default = catalog.generated / target.name
    folder = folder or (Path(os.path.normpath(catalog.root / target.out)) if target.out else default)
    if target.pmus is not None:
        ids = sorted({catalog.resolve(name) for name in target.pmus}.intersection(ids))
    every_pmu = options if target.pmus is None else None
    output = OutputFolder(folder, target.name, exclusive=folder == default)
    return FolderPlan(target.name, output, dict.fromkeys(ids, options), True, every_pmu)


def _already_generated(catalog: Catalog, ids: list[str]) -> Iterator[FolderPlan]:
    """If evgen.toml names no targets, each folder stays as `emit` last made it. Otherwise it is to go."""
    for name in TARGETS:
        folder = OutputFolder(catalog.generated / name, name, exclusive=True)
        listed = folder.manifest_path.exists()
        if folder.path.is_dir() and not catalog.config.targets:
            old = folder.manifest if listed else Manifest(every_pmu={})
            every_pmu = None if old.every_pmu is None else _recorded(old.every_pmu, folder).of(name)
            options = dict.fromkeys(ids, every_pmu) if every_pmu else {}
            options |= {
                each: _recorded(old.pmus[each].options, folder).of(name) for each in ids if each in old.pmus
            }
            yield FolderPlan(name, folder, options, True, every_pmu)
        elif listed:
            yield FolderPlan(name, folder, {}, True)


def _recorded(options: object, folder: OutputFolder) -> EmitOptions:
    try:
        return msgspec.convert(options, EmitOptions)
    except msgspec.ValidationError as error:
        raise InputError(folder.manifest_path, f"damaged ({error}); restore it") from None
