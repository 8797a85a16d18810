"""`evgen.toml`: what `sync` and `check` keep up to date. Every key is optional, and so is the file."""

import os
from collections.abc import Mapping
from pathlib import Path

import msgspec

from evgen import inputs, toml_files
from evgen.codegen import TARGETS, EmitOptions
from evgen.errors import InputError, unknown
from evgen.ingest import READERS
from evgen.model import Record, SourceKind

FILE_NAME = "evgen.toml"


class Input(Record, frozen=True, rename="kebab"):
    path: Path
    pmu: str | None = None
    format: str | None = None
    pages: str | None = None
    facts_only: bool = False


class Target(EmitOptions, frozen=True):
    name: str = ""
    out: Path | None = None  # the folder itself; by default generated/<name>
    pmus: tuple[str, ...] | None = None

    @property
    def options(self) -> EmitOptions:
        return EmitOptions(*(getattr(self, name) for name in EmitOptions.__struct_fields__))


class Downstream(Record, frozen=True):
    path: Path
    pmu: str | None = None


class Config(Record, frozen=True):
    """Paths are relative to the workspace."""

    rank: tuple[SourceKind, ...] = ()
    baseline: Path | None = None
    revisions: Mapping[str, str] = {}  # PMU id -> the core revision that corrections are applied for
    inputs: tuple[Input, ...] = msgspec.field(default=(), name="input")
    targets: tuple[Target, ...] = msgspec.field(default=(), name="target")
    downstream: tuple[Downstream, ...] = ()


def load(root: Path) -> Config:
    path = root / FILE_NAME
    if not os.path.lexists(path):
        for entry in inputs.visible(root):
            if entry.name.lower() in (FILE_NAME, f"{FILE_NAME}.txt"):
                raise InputError(root / entry.name, f"is not read under this name; rename it to {FILE_NAME}")
        return Config()
    text = inputs.read_text(path)
    config = toml_files.parse(text, path, Config)
    choices: list[tuple[str, str, Mapping[str, str], list[str | None]]] = [
        ("input", "format", READERS, [each.format for each in config.inputs]),
        ("target", "target", TARGETS, [each.name for each in config.targets]),
    ]
    for table, what, known, names in choices:
        lines = iter(toml_files.table_lines(text, table))
        for name in names:
            line = next(lines, None)
            if name is not None and name not in known:
                raise InputError(path, unknown(what, name, known) if name else "missing key `name`", line)
    return config
