"""`evgen init`, `evgen sync` and `evgen check`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import typer

from evgen.cli.audit import Form, FormOption, print_findings, summary
from evgen.cli.diff import paragraphs
from evgen.cli.emit import KEPT, is_record, report_contradictions, report_gaps, report_removals
from evgen.cli.ingest import report_skips
from evgen.cli.options import Directory, Json, Verbose, workspace
from evgen.cli.terminal import count, note, progress_bar, say
from evgen.compare.differences import Difference
from evgen.model.diagnostic import Diagnostic, Place
from evgen.sync.emitting import Emitted
from evgen.sync.syncing import SyncResult
from evgen.system.change import Change

_MOST_LINES_A_KIND = 30
_MOST_DIFFS = 10
_DRIFT = {"created": "missing", "updated": "stale", "removed": "orphaned"}


def init_command(directory: Directory = None) -> None:
    """Write a commented evgen.toml.

    \b
    Example:
      evgen init && $EDITOR evgen.toml && evgen sync
    """
    say(f"created   {workspace().init()}")


def sync_command(verbose: Verbose = False, directory: Directory = None) -> None:
    """Ingest the inputs that evgen.toml names, and emit its targets.

    It says which events changed. Unchanged files are not touched, and only what evgen wrote, unchanged
    since, is ever removed. With no targets in evgen.toml, those already in generated/ are kept up to date.

    \b
    Example:
      evgen sync && git add sources generated
    """
    here = workspace()
    with progress_bar("Reading") as progress:
        result = here.sync(progress=progress)
    for change in _worth_naming(result.changes):
        if change.action != "removed":
            say(f"{change.action:<9} {change.path}")
    report_removals(result.changes, result.emitted.kept)
    _print_differences(result.differences, verbose)
    _note_absent(result)
    is_news = any(each.change.action != "unchanged" for each in result.ingested.stored)
    report_skips(result.ingested, verbose, is_news=is_news)
    _report_new_gaps(result, verbose)
    if report_contradictions(result.emitted, here.catalog.sources):
        raise typer.Exit(1)
    state = "Not in sync until the kept files are gone" if result.emitted.kept else "In sync"
    note(f"{state}; {count(len(_worth_naming(result.changes)), 'file')} changed.")


def check_command(
    form: FormOption = Form.text, json: Json = False, verbose: Verbose = False, directory: Directory = None
) -> None:
    """Fail on stale files or wrong downstream entries.

    Exits 1 if `evgen sync` would change anything, if it would emit what `evgen audit` calls an error, or if
    a downstream table that evgen.toml names has an error or cannot be checked. Writes nothing.

    \b
    Examples:
      evgen check
      evgen check --format sarif > evgen.sarif
    """
    here = workspace()
    with progress_bar("Reading") as progress:
        result = here.check(progress=progress)
    form = Form.json if json else form
    # Warnings about another project's table would bury what fails the check; `evgen audit` prints them.
    findings = [each for each in result.findings if each.severity == "error" or each.rule == "stale-baseline"]
    if form is Form.text:
        _print_drift(result)
        _print_differences(result.differences, verbose)
    else:
        findings = [*(each.finding() for each in _drift(result, here.catalog.sources, verbose)), *findings]
    if findings or form is not Form.text:
        print_findings(findings, form)
    _note_absent(result)
    report_contradictions(result.emitted, here.catalog.sources)
    for warning in result.ingested.warnings if verbose else ():
        note(f"warning: {warning}")
    if result.own:
        note(f"Sources: {summary(result.own)} Correct them, or accept them in a baseline.")
    if here.catalog.config.downstream:
        mendable = any(each.severity == "error" for each in result.downstream)
        note(f"Downstream: {summary(result.downstream)}" + " Try `evgen update --fix-only TREE`." * mendable)
    if result.changes:
        note(f"{count(len(_worth_naming(result.changes)), 'file')} out of date; run `evgen sync`.")
    if not result.ok:
        raise typer.Exit(1)
    note("In sync.")


def _report_new_gaps(result: SyncResult, verbose: bool) -> None:
    """Those of files that stay as they are only get counted. A fault in the sources is told every time."""
    changed = {change.path.parent for change in result.changes}
    news, old = [], 0
    for each in result.emitted.emitted:
        is_rewritten = any(one.action != "unchanged" for one in each.changes)
        if verbose or is_rewritten or (not each.changes and each.folder in changed):
            news.append(each)
        else:
            news.append(Emitted(each.target, each.pmu, each.folder, known_faults=each.known_faults))
            old += len(each.notes) + sum(not one.is_expected for one in each.omitted)
    report_gaps(news, verbose)
    if old:
        note(f"The unchanged files have {count(old, 'gap')}; --verbose names each.")


def _worth_naming(changes: Sequence[Change]) -> Sequence[Change]:
    """evgen's records change along with the files that they list."""
    return [change for change in changes if not is_record(change)] or changes


def _print_drift(result: SyncResult) -> None:
    for number, change in enumerate(_worth_naming(result.changes)):
        say(f"{_DRIFT[change.action]:<9} {change.path}")
        if change.diff and number < _MOST_DIFFS:
            say("\n".join(f"    {line}" for line in change.diff.split("\n")))
    for path in result.emitted.kept:
        say(f"orphaned  {path}: {KEPT}")


def _print_differences(differences: Sequence[Difference], verbose: bool) -> None:
    for text in _abridged(differences, verbose):
        say(f"\n{text}")


def _abridged(differences: Sequence[Difference], verbose: bool) -> Iterator[str]:
    for paragraph in paragraphs(differences):
        lines = paragraph.split("\n")
        if len(lines) > _MOST_LINES_A_KIND and not verbose:
            lines[_MOST_LINES_A_KIND:] = ["  ... (--verbose lists all)"]
        yield "\n".join(lines)


def _drift(result: SyncResult, sources: Path, verbose: bool) -> Iterator[Diagnostic]:
    by_pmu = {sources / pmu: list(some) for pmu, some in groupby(result.differences, lambda each: each.pmu)}
    for change in _worth_naming(result.changes):
        events = "\n".join(_abridged(by_pmu.pop(change.path.parent, []), verbose))
        message = f"this file is {_DRIFT[change.action]}; run `evgen sync`\n{events or change.diff}".rstrip()
        yield Diagnostic("out-of-date", Place(change.path), message)
    yield from (
        Diagnostic("out-of-date", Place(path), f"this file is {KEPT}") for path in result.emitted.kept
    )
    for pmu, contradictions in result.emitted.contradictions.items():
        yield from (
            Diagnostic("contradiction", Place(sources / pmu), each.problem) for each in contradictions
        )


def _note_absent(result: SyncResult) -> None:
    for path in result.absent:
        note(f"note: {path} is not here, so the stored snapshots stand")
