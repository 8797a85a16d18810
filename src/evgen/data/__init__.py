"""Facts about architectures, cores and drivers. Each file says what it holds and where that comes from."""

from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


@cache
def toml(name: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads((FOLDER / name).read_text("utf-8"))


def rows(name: str) -> list[list[str]]:
    """The rows of a table whose columns are separated by blanks; long tables load faster so than as TOML."""
    lines = (FOLDER / name).read_text("utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]
