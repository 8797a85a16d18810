"""What `evgen.toml` may hold. Every key is optional, and so is the file."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from evgen.codegen import EmitOptions
from evgen.ingest import Input
from evgen.model import Record


class Target(EmitOptions, frozen=True):
    name: str = ""
    out: Path | None = None  # the folder itself; by default generated/<name>
    pmus: tuple[str, ...] | None = None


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
