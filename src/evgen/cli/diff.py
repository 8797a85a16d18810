"""`evgen diff`."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from evgen.cli.options import Directory, Json, PmuIds, workspace
from evgen.cli.terminal import note, print_json_array, say
from evgen.compare.differences import Difference

_WIDTH = 72  # of a commit message
_HEADINGS = {"state": "State changed", "counters": "Counters changed", "changed": "Otherwise changed"}
_CONTEXT = 4  # words on each side of a change in a text
_MOST_WORDS = 24


def diff_command(
    old: Annotated[Path, typer.Argument(metavar="OLD", help="A file or a tree in any format, or a PMU.")],
    new: Annotated[Path, typer.Argument(metavar="NEW", help="Another; it need not be in the same format.")],
    pmu: PmuIds = None,
    json: Json = False,
    exit_code: Annotated[bool, typer.Option("--exit-code", help="Exit with 1 if anything differs.")] = False,
    directory: Directory = None,
) -> None:
    """Show what changed between two documents or PMUs, in a form fit for a commit message.

    \b
    Examples:
      evgen diff a72_r0p1.pdf a72_r0p3.pdf
      evgen diff cortex-a76 neoverse-n1
      evgen diff lib/events/arm_neoverse_n1_events.h neoverse-n1.json
    """
    differences = workspace().diff(old, new, pmu=pmu)
    if json:
        print_json_array(differences)
    elif differences:
        say("\n\n".join(paragraphs(differences)))
    else:
        note("No differences.")
    if exit_code and differences:
        raise typer.Exit(1)


def paragraphs(differences: Sequence[Difference]) -> Iterator[str]:
    for pmu, of_pmu in groupby(differences, lambda each: each.pmu):
        kinds = {kind: list(some) for kind, some in groupby(of_pmu, lambda each: each.kind)}
        headings = {kind: _HEADINGS.get(kind, kind.capitalize()) for kind in kinds}
        counts = ", ".join(f"{len(some)} {headings[kind].lower()}" for kind, some in kinds.items())
        yield _wrapped(f"{pmu}: {counts}", 0)
        for kind, some in kinds.items():
            yield "\n".join([f"{headings[kind]}:", *(line for each in some for line in _lines(each))])


def _lines(each: Difference) -> list[str]:
    name = each.event if each.unit == "cpu" else f"{each.unit}/{each.event}"
    if each.kind in ("added", "removed", "metric added", "metric removed"):
        return [_wrapped(f"{name} ({each.new or each.old})", 2)]
    if each.kind == "renamed":
        return [_wrapped(f"{each.old} -> {name} ({each.code})", 2)]
    if each.kind == "reworded":
        old, new = _changed_words(each.old or "", each.new or "")
        return [_wrapped(f"{name} ({each.code})", 2), _wrapped(f"was: {old}", 4), _wrapped(f"now: {new}", 4)]
    return [_wrapped(f"{name}: {each.old} -> {each.new}", 2)]


def _changed_words(old: str, new: str) -> list[str]:
    """Both texts, from just before the first word that differs."""
    texts = old.split(), new.split()
    first = next(
        (index for index, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), min(map(len, texts))
    )
    start = max(first - _CONTEXT, 0) if max(map(len, texts)) > _MOST_WORDS else 0
    end = start + _MOST_WORDS
    return [
        " ".join(["..."] * (start > 0) + words[start:end] + ["..."] * (len(words) > end)) for words in texts
    ]


def _wrapped(text: str, indent: int) -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=" " * indent,
        subsequent_indent=" " * (indent + 4),
        break_long_words=False,
        break_on_hyphens=False,
    )
