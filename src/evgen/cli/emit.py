"""`evgen emit`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from evgen.cli.options import Directory, PmuIds, Verbose, workspace
from evgen.cli.terminal import count, note, say
from evgen.codegen import TARGETS, EmitOptions
from evgen.model.event import CORRECTIONS
from evgen.sync.emitting import EmitResult, Emitted
from evgen.system.change import Change

_CHOICES = [*TARGETS, "all"]
_MOST_FILES_NAMED = 24
KEPT = "no longer generated, but it may hold edits; move or delete it"


def emit_command(
    target: Annotated[
        list[str] | None,
        typer.Option(
            "--target",
            "-t",
            metavar="T",
            autocompletion=lambda: _CHOICES,
            help=f"{', '.join(_CHOICES)}. Repeatable.",
        ),
    ] = None,
    template: Annotated[
        list[Path] | None,
        typer.Option(metavar="NAME.EXT.j2", help="Render your own Jinja template into generated/NAME/."),
    ] = None,
    pmu: PmuIds = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write DIR/T/ instead of generated/T/.")
    ] = None,
    guard: Annotated[
        str | None, typer.Option(metavar="CONFIG_X", help="kernel-c: wrap the tables in this Kconfig symbol.")
    ] = None,
    prefix: Annotated[
        str | None, typer.Option(metavar="NAME", help="kernel-c: start every symbol so.")
    ] = None,
    architectural_only: Annotated[
        bool, typer.Option("--architectural-only", help="kernel-c: leave out implementation-defined events.")
    ] = False,
    linux: Annotated[
        str | None,
        typer.Option(metavar="VERSION", help="kernel-c, perf-json, sysfs: write for this release, as 7.3."),
    ] = None,
    libpfm: Annotated[
        str | None, typer.Option(metavar="VERSION", help="libpfm: write for this release, 4.13 or 2026.")
    ] = None,
    verbose: Verbose = False,
    directory: Directory = None,
) -> None:
    """Generate a tool's tables from sources/.

    An event that the target cannot express is left out and reported. A PMU whose sources contradict
    themselves is skipped, with exit status 1 and the correction that would settle it.

    \b
    Examples:
      evgen emit --target kernel-c
      evgen emit -t libpfm -t perf-json --pmu cortex-a72
      evgen emit --template likwid.txt.j2 --pmu icx
      evgen emit -t kernel-c --guard CONFIG_PMU_EVENT_NAMES --out /tmp/tables
    """
    options = EmitOptions(guard, prefix, architectural_only, linux, libpfm)
    here = workspace()
    given = None if options == EmitOptions() else options
    result = here.emit(target or (), template=template or (), pmu=pmu, out=out, options=given)
    files = [each for each in result.changes if each.action != "removed" and not is_record(each)]
    if verbose or len(files) <= _MOST_FILES_NAMED:
        for change in files:
            say(f"{change.action:<9} {change.path}")
    else:
        for folder in dict.fromkeys(each.folder for each in result.emitted if each.share):
            pmus = sum(each.folder == folder and each.share is not None for each in result.emitted)
            actions = [each.action for each in files if f"{each.path}".startswith(f"{folder}/")]
            tally = ", ".join(f"{actions.count(action):,} {action}" for action in sorted(set(actions)))
            say(f"{folder}/: {count(pmus, 'PMU')}; files: {tally}")
    report_removals(result.changes, result.kept)
    report_gaps(result.emitted, verbose)
    if report_contradictions(result, here.catalog.sources):
        raise typer.Exit(1)


def is_record(change: Change) -> bool:
    """Whether the file is one of evgen's hidden lists of what it wrote."""
    return change.path.name.startswith(".")


def report_removals(changes: Iterable[Change], kept: Iterable[Path]) -> None:
    for change in changes:
        if change.action == "removed":
            say(f"removed   {change.path}")
    for path in kept:
        say(f"kept      {path}: {KEPT}")


def report_gaps(emitted: Sequence[Emitted], verbose: bool) -> None:
    """What each target could not express, by cause."""
    inapplicable, omitted = defaultdict(list), defaultdict(list)
    for each in emitted:
        if each.not_applicable:
            inapplicable[each.target, each.not_applicable].append(each.pmu)
        for omission in (one for one in each.omitted if verbose or not one.is_expected):
            omitted[each.target, omission.cause, omission.kind].append(f"{each.pmu} {omission.event}")
        for text in each.notes:
            note(f"{each.target}: {text}")
    for (target, reason), pmus in inapplicable.items():
        which = ", ".join(pmus) if verbose or len(pmus) <= 3 else count(len(pmus), "PMU")
        note(f"{target}: does not apply to {which}: {reason}")
    for (target, cause, kind), events in omitted.items():
        note(f"{target}: {count(len(events), kind)}: {cause}")
        if verbose:
            note("\n".join(f"  {event}" for event in events))
    expected = {(each.pmu, one.event) for each in emitted for one in each.omitted if one.is_expected}
    if expected and not verbose:
        note(f"Left out as usual: {count(len(expected), 'event')}. --verbose names each event.")
    elif omitted and not verbose:
        note("--verbose names each event.")
    for pmu, faults in {each.pmu: each.known_faults for each in emitted if each.known_faults}.items():
        for problem, _ in faults:
            note(f"warning: {pmu}: {problem}")
        note(f"To correct that, add this to sources/{pmu}/{CORRECTIONS}:\n")
        note("\n".join(correction for _, correction in faults))


def report_contradictions(result: EmitResult, sources: Path) -> bool:
    for pmu, contradictions in result.contradictions.items():
        note(f"\n{pmu} was skipped, as its sources contradict themselves:")
        for contradiction in contradictions:
            note(f"  {contradiction.problem}")
        note(f"Ingest the vendor's own list, or review this and add it to {sources / pmu / CORRECTIONS}:\n")
        note("\n".join(contradiction.correction for contradiction in contradictions))
    return bool(result.contradictions)
