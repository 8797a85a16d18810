"""Loads the tables of facts that lie beside the code. Each says what it holds and where that comes from."""

import tomllib
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent.parent


@cache
def toml(name: str) -> dict[str, Any]:
    """`name` is a path inside the package, such as `vendors/arm/drivers.toml`."""
    return tomllib.loads((PACKAGE / name).read_text("utf-8"))


def optional_toml(name: str) -> dict[str, Any]:
    return toml(name) if (PACKAGE / name).exists() else {}


def rows(name: str) -> list[list[str]]:
    """The rows of a table whose columns are separated by blanks; long tables load faster so than as TOML."""
    lines = (PACKAGE / name).read_text("utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


def fits(row: Mapping[str, Any], **facts: str) -> bool:
    """Whether each fact matches one of the row's shell patterns for it, if the row has any."""
    return all(key not in row or _matches(fact, row[key]) for key, fact in facts.items())


def _matches(fact: str, patterns: Sequence[str]) -> bool:
    # Most patterns are plain names, and compiling them all would slow every command's start.
    return fact in patterns or any(fnmatchcase(fact, each) for each in patterns if not each.isidentifier())
