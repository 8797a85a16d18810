"""`evgen update`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from evgen.cli.options import Directory, PmuIds, Verbose, workspace
from evgen.cli.terminal import count, note, say
from evgen.update import LeftAlone, UpdateResult, describe

_MOST_NAMES = 4


def update_command(
    tree: Annotated[Path, typer.Argument(metavar="TREE", help="A Linux or libpfm4 tree, or a part of one.")],
    pmu: PmuIds = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the patch, and write nothing.")] = False,
    patches: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a series for `git am`, and leave the tree alone."),
    ] = None,
    fix_only: Annotated[bool, typer.Option("--fix-only", help="Correct encodings, and add nothing.")] = False,
    events: Annotated[
        list[str] | None,
        typer.Option("--event", metavar="NAME", help="Only this event, or family of events. Repeatable."),
    ] = None,
    counters: Annotated[
        bool, typer.Option("--counters", help="Also correct the counters that each event may use.")
    ] = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="Remove events that the CPU lacks or cannot count.")
    ] = False,
    rename: Annotated[
        bool, typer.Option("--rename", help="Use the vendor's names. libpfm4 keeps the old ones as aliases.")
    ] = False,
    reword: Annotated[bool, typer.Option("--reword", help="Use the vendor's descriptions.")] = False,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Findings to leave. Default: the one in evgen.toml.")
    ] = None,
    verbose: Verbose = False,
    directory: Directory = None,
) -> None:
    """Make the smallest edit to a Linux or libpfm4 tree.

    It corrects wrong encodings and adds missing events and CPUs; every other byte stays. It prints a
    commit message. Exit status 1 means that a table could not be parsed, and was left alone.

    \b
    Examples:
      evgen update ~/libpfm4 --pmu sapphirerapids --fix-only
      evgen update ~/linux --pmu neoverse-n2 --dry-run > n2.patch
      evgen update ~/linux --pmu neoverse-n3 --patches outgoing
    """
    result = workspace().update(
        tree,
        pmu=pmu,
        dry_run=dry_run,
        fix_only=fix_only,
        events=events or (),
        counters=counters,
        remove=remove,
        rename=rename,
        reword=reword,
        baseline=baseline,
        patches=patches,
    )
    if patches:
        for path in result.patches:
            say(str(path))
    elif result.message:
        say(result.message if dry_run else result.message.rstrip())
    if dry_run:
        _print_patch(result.patch)
    for change in result.changes if verbose else ():
        note(f"{change.file}: {describe(change)}")
    for warning in result.warnings if verbose else result.warnings[:_MOST_NAMES]:
        note(f"warning: {warning}")
    if not verbose and (rest := len(result.warnings[_MOST_NAMES:])):
        note(f"warning: and {rest} more (-v prints them)")
    for line in _left_alone(result.left_alone, verbose):
        note(line)
    note(_summary(result, dry_run or patches is not None))
    if any(each.unparsed for each in result.left_alone):
        raise typer.Exit(1)


def _print_patch(patch: bytes) -> None:
    """Byte for byte, except on a terminal."""
    if sys.stdout.isatty():
        say(patch.decode(errors="replace").replace("\r\n", "\n").removesuffix("\n"))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(patch)


def _left_alone(everything: Sequence[LeftAlone], verbose: bool) -> Iterator[str]:
    groups: dict[tuple[str, str, int], list[LeftAlone]] = {}
    for index, each in enumerate(everything):
        groups.setdefault((each.file, each.reason, index if verbose else 0), []).append(each)
    for first, *others in groups.values():
        names = [each.event for each in (first, *others) if each.event]
        listed = ", ".join(names[:_MOST_NAMES])
        if len(names) > _MOST_NAMES:
            listed += f" and {len(names) - _MOST_NAMES} more (-v names them)"
        place = f"{first.file}:{first.line}" if first.line and not others else first.file
        yield ": ".join(filter(None, ("left alone", place, listed, first.reason)))


def _summary(result: UpdateResult, dry_run: bool) -> str:
    if not result.files:
        return "Nothing to change." if not result.left_alone else "Nothing was changed."
    lines = f"+{result.lines_added:,} -{result.lines_removed:,} lines"
    return f"{'Would change' if dry_run else 'Changed'} {count(len(result.files), 'file')}: {lines}."
