"""Finds and checks `evgen.toml`, which names what `sync` and `check` keep up to date."""

import os
from collections.abc import Collection
from itertools import zip_longest
from pathlib import Path

from evgen.catalog.settings import Config, Target
from evgen.codegen import TARGETS
from evgen.formats.table import DEFAULT_RANK, FORMATS
from evgen.system import inputs, toml_files
from evgen.system.errors import EvgenError, InputError, unknown

FILE_NAME = "evgen.toml"


def load(root: Path) -> Config:
    path = root / FILE_NAME
    if not os.path.lexists(path):
        for entry in inputs.visible(root):
            if entry.name.lower() in (FILE_NAME, f"{FILE_NAME}.txt"):
                raise InputError(root / entry.name, f"is not read under this name; rename it to {FILE_NAME}")
        return Config()
    text = inputs.read_text(path)
    config = toml_files.parse(text, path, Config)
    if stray := next((kind for kind in config.rank if kind not in DEFAULT_RANK), None):
        raise InputError(
            path, unknown("kind of source", stray, DEFAULT_RANK), toml_files.key_line(text, "rank")
        )
    choices: list[tuple[str, str, Collection[str], list[str | None]]] = [
        ("input", "format", FORMATS, [each.format for each in config.inputs]),
        ("target", "target", TARGETS, [None if each.template else each.name for each in config.targets]),
    ]
    for table, what, known, names in choices:
        lines = iter(toml_files.table_lines(text, table))
        for name in names:
            line = next(lines, None)
            if name is not None and name not in known:
                raise InputError(
                    path, unknown(what, name, known) if name else "missing key `name` or `template`", line
                )
    for target, line in zip_longest(config.targets, toml_files.table_lines(text, "target")):
        try:
            if target:
                _check_target(target)
        except EvgenError as error:
            raise InputError(path, str(error), line) from None
    return config


def _check_target(target: Target) -> None:
    if stray := target.stray([target.label]):
        raise EvgenError(stray)
    target.check_releases()
