"""Which PMUs go into which folders, with which options."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from evgen.catalog import Catalog
from evgen.catalog.settings import Target
from evgen.codegen import TARGETS, EmitOptions
from evgen.sync.emitting import FolderPlan, UserTemplate
from evgen.system.errors import EvgenError, InputError, unknown
from evgen.system.output_folder import MANIFEST, Manifest, OutputFolder


def for_emit(
    catalog: Catalog,
    names: Sequence[str],
    templates: Sequence[Path],
    pmus: Sequence[str],
    out: Path | None,
    options: EmitOptions | None,
) -> list[FolderPlan]:
    """Each target as evgen.toml has it, except where the arguments say otherwise."""
    choices = _choices(catalog, names, templates)
    ids, plans = catalog.chosen(pmus), []
    if options and (stray := options.stray([targets[0].label for targets in choices])):
        raise EvgenError(stray)
    for targets in choices:
        name = targets[0].label
        own = options and options.of(name)
        # The command in a banner repeats its options, which tell two folders of one target apart.
        targets = [each for each in targets if each.of(name) == own] or targets
        is_named = "all" not in names or name in names
        for target in targets if out is None else [replace(targets[0], pmus=None)]:
            plan = _plan(catalog, target, ids, own or target.of(name), out and out / name)
            if plan.pmus or not pmus:
                required = frozenset(plan.pmus) if pmus else plan.required
                plans.append(replace(plan, complete=not pmus, required=required if is_named else frozenset()))
    if left_out := [each for each in ids if pmus and all(each not in plan.pmus for plan in plans)]:
        raise EvgenError(
            f"evgen.toml leaves {left_out[0]} out of this target; add it to `pmus`, or give --out"
        )
    return plans


def for_sync(catalog: Catalog) -> list[FolderPlan]:
    config, ids = catalog.config, catalog.ids()
    plans = [_plan(catalog, target, ids, target.of(target.label)) for target in config.targets]
    planned = {plan.folder.manifest_path for plan in plans}
    plans += [plan for plan in _already_generated(catalog, ids) if plan.folder.manifest_path not in planned]
    if not (plans or config.inputs or config.downstream):
        raise EvgenError("nothing to keep in sync: run `evgen emit`, or name targets with `evgen init`")
    return plans


def _choices(catalog: Catalog, names: Sequence[str], templates: Sequence[Path]) -> list[list[Target]]:
    """For each target and template that is asked for, its entries in evgen.toml, or else a plain one."""
    configured = catalog.config.targets
    known = list(dict.fromkeys([*TARGETS, *(each.label for each in configured)]))
    if stray := next((name for name in names if name not in (*known, "all")), None):
        raise EvgenError(unknown("target", stray, [*known, "all"]))
    if not (names or templates):
        raise EvgenError("name what to write with --target or --template")
    wanted = [
        target
        for name in (known if "all" in names else names)
        for target in [each for each in configured if each.label == name] or [Target(name=name)]
    ]
    for path in templates:
        own = [
            e for e in configured if e.template and (catalog.root / e.template).resolve() == path.resolve()
        ]
        wanted += own or [Target(template=Path(os.path.relpath(path, catalog.root)))]
    choices: dict[object, list[Target]] = {}
    for target in dict.fromkeys(wanted):
        choices.setdefault((target.label, target.template), []).append(target)
    return list(choices.values())


def _plan(
    catalog: Catalog, target: Target, ids: list[str], options: EmitOptions, folder: Path | None = None
) -> FolderPlan:
    default = catalog.generated / target.label
    folder = folder or (_in_workspace(catalog, target.out) if target.out else default)
    if target.pmus is not None:
        ids = sorted({each for name in target.pmus for each in catalog.chosen(name)}.intersection(ids))
    every_pmu = options if target.pmus is None else None
    template = _template(catalog, target.template) if target.template else None
    writer = template.path.name if template else target.name
    output = OutputFolder(folder, writer, exclusive=folder == default)
    required = frozenset(() if target.pmus is None else ids)
    return FolderPlan(target.label, output, dict.fromkeys(ids, options), True, every_pmu, template, required)


def _in_workspace(catalog: Catalog, path: Path) -> Path:
    return Path(os.path.normpath(catalog.root / path))


def _template(catalog: Catalog, path: Path) -> UserTemplate:
    return UserTemplate(_in_workspace(catalog, path), path.as_posix())


def _already_generated(catalog: Catalog, ids: list[str]) -> Iterator[FolderPlan]:
    """If evgen.toml names no targets, each folder stays as `emit` last made it. Otherwise it is to go."""
    writers = [(name, name) for name in TARGETS]
    manifests = sorted(catalog.generated.glob(f"*/{MANIFEST}*.j2"))
    writers += [(each.parent.name, each.name.removeprefix(MANIFEST)) for each in manifests]
    for name, writer in writers:
        folder = OutputFolder(catalog.generated / name, writer, exclusive=True)
        listed = folder.manifest_path.exists()
        if folder.path.is_dir() and not catalog.config.targets:
            old = folder.manifest if listed else Manifest(every_pmu={})
            every_pmu = None if old.every_pmu is None else _recorded(old.every_pmu, folder).of(name)
            options = dict.fromkeys(ids, every_pmu) if every_pmu else {}
            options |= {
                each: _recorded(old.pmus[each].options, folder).of(name) for each in ids if each in old.pmus
            }
            template = _template(catalog, Path(old.template)) if old.template else None
            if template and not template.path.exists():
                raise InputError(template.path, f"{folder.path} was made from it; restore it, or delete that")
            yield FolderPlan(name, folder, options, True, every_pmu, template)
        elif listed:
            yield FolderPlan(name, folder, {}, True)


def _recorded(options: object, folder: OutputFolder) -> EmitOptions:
    try:
        return msgspec.convert(options, EmitOptions)
    except msgspec.ValidationError as error:
        raise InputError(folder.manifest_path, f"damaged ({error}); restore it") from None
