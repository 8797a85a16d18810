"""Options that several commands take."""

from contextvars import ContextVar
from pathlib import Path
from typing import Annotated

import typer

from evgen.system.errors import EvgenError
from evgen.workspace import Workspace

_directory: ContextVar[Path | None] = ContextVar("directory", default=None)


def workspace() -> Workspace:
    directory = _directory.get()
    return Workspace.find() if directory is None else Workspace(directory)


def _use_directory(directory: Path | None) -> None:
    if directory is not None:
        _directory.set(directory)


def _complete_pmu(incomplete: str) -> list[str]:
    try:
        return [each for each in workspace().catalog.ids() if each.startswith(incomplete)]
    except EvgenError:
        return []


Directory = Annotated[
    Path | None,
    typer.Option(
        "-C",
        metavar="DIR",
        callback=_use_directory,
        help="The workspace. Default: the nearest folder with an evgen.toml, else this one.",
    ),
]
PmuIds = Annotated[
    list[str] | None,
    typer.Option(
        "--pmu",
        metavar="PMU",
        autocompletion=_complete_pmu,
        help="Only this PMU: its id, a name such as icx, a MIDR or CPUID, or `host`. Repeatable.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Name each thing that is skipped or left out.")
]
