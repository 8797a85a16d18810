"""The table of commands. A run imports only the one that it needs."""

from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from evgen.cli.options import Directory
from evgen.system.version import __version__

# name -> module in this package, in the order of `--help`
COMMANDS = {
    "ingest": "ingest",
    "emit": "emit",
    "pmus": "browse",
    "list": "browse",
    "show": "show",
    "init": "sync",
    "sync": "sync",
    "check": "sync",
    "audit": "audit",
    "update": "update",
    "diff": "diff",
    "report": "report",
}


def application(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_top)
    rest = arguments[2:] if arguments[:1] == ["-C"] else arguments
    for name in rest[:1] if rest and rest[0] in COMMANDS else COMMANDS:
        module = import_module(f"evgen.cli.{COMMANDS[name]}")
        app.command(name)(getattr(module, f"{name}_command"))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"evgen {__version__}")
        raise typer.Exit


def _top(
    directory: Directory = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Exact CPU performance-event tables: from vendors' manuals to Linux, perf and libpfm4.

    \b
    Examples:
      evgen ingest a72_trm.pdf
      evgen emit --target kernel-c
      evgen show L1D_CACHE_REFILL

    Exit status: 0 done, 1 drift or findings, 2 bad usage or bad input.
    """
