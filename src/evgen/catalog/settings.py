"""What `evgen.toml` may hold. Every key is optional, and so is the file."""

import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

from evgen.codegen import TARGETS, TEMPLATE_NAME, EmitOptions, template_parts
from evgen.ingest import Input
from evgen.model import Record
from evgen.system.errors import InputError


class Target(EmitOptions, frozen=True):
    name: str = ""
    template: Path | None = None  # the user's own; `name` is then optional
    out: Path | None = None  # the folder itself; by default generated/<name>
    pmus: tuple[str, ...] | None = None

    @property
    def label(self) -> str:
        """What `--target` and its folder are called. Raises EvgenError for a template's that cannot be."""
        if not self.template:
            return self.name
        own = template_parts(self.template)[0]
        name = self.name or own
        if name.lower() in (*TARGETS, "all") or not re.fullmatch(TEMPLATE_NAME, name, re.ASCII):
            raise InputError(self.template, f"a template cannot be called {name!r}; give it another name")
        return name


class Downstream(Record, frozen=True):
    path: Path
    pmu: str | None = None


class Config(Record, frozen=True):
    """Paths are relative to the workspace."""

    rank: tuple[str, ...] = ()
    baseline: Path | None = None
    revisions: Mapping[str, str] = {}  # PMU id -> the core revision that corrections are applied for
    inputs: tuple[Input, ...] = msgspec.field(default=(), name="input")
    targets: tuple[Target, ...] = msgspec.field(default=(), name="target")
    downstream: tuple[Downstream, ...] = ()
