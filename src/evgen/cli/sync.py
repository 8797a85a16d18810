"""`evgen init`, `evgen sync` and `evgen check`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from evgen.cli.audit import Form, FormOption, print_findings, summary
from evgen.cli.emit import report_contradictions, report_gaps
from evgen.cli.ingest import report_skips
from evgen.cli.options import Directory, Json, Verbose, workspace
from evgen.cli.terminal import count, note, progress_bar, say
from evgen.pipeline.syncing import SyncResult

if TYPE_CHECKING:
    from evgen.audit import Finding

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

    Unchanged files are not touched, and only files that evgen generated are ever removed. With no targets
    in evgen.toml, those already in generated/ are kept up to date.

    \b
    Example:
      evgen sync && git add sources generated
    """
    here = workspace()
    with progress_bar("Reading") as progress:
        result = here.sync(progress=progress)
    for change in result.changes:
        say(f"{change.action:<9} {change.path}")
    _note_absent(result)
    report_skips(result.ingested, verbose)
    report_gaps(result.emitted, verbose)
    if report_contradictions(result.emitted, here.catalog.sources):
        raise typer.Exit(1)
    note(f"In sync; {count(len(result.changes), 'file')} changed.")


def check_command(form: FormOption = Form.text, json: Json = False, directory: Directory = None) -> None:
    """Fail on stale files or wrong downstream entries.

    Exits 1 if `evgen sync` would change anything, or if a downstream table that evgen.toml names has an
    error. Writes nothing.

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
    else:
        findings = [*_drift_findings(result, here.catalog.sources), *findings]
    if findings or form is not Form.text:
        print_findings(findings, form)
    _note_absent(result)
    report_contradictions(result.emitted, here.catalog.sources)
    if here.catalog.config.downstream:
        mendable = any(each.severity == "error" for each in result.findings)
        note(f"Downstream: {summary(result.findings)}" + " Try `evgen update --fix-only TREE`." * mendable)
    if result.changes:
        note(f"{count(len(result.changes), 'file')} out of date; run `evgen sync`.")
    if not result.ok:
        raise typer.Exit(1)
    note("In sync.")


def _print_drift(result: SyncResult) -> None:
    for number, change in enumerate(result.changes):
        say(f"{_DRIFT[change.action]:<9} {change.path}")
        if change.diff and number < _MOST_DIFFS:
            say("\n".join(f"    {line}" for line in change.diff.split("\n")))


def _drift_findings(result: SyncResult, sources: Path) -> Iterator["Finding"]:
    from evgen.audit.finding import Place, finding

    for change in result.changes:
        message = f"this file is {_DRIFT[change.action]}; run `evgen sync`\n{change.diff}".rstrip()
        yield finding("out-of-date", Place(change.path), message)
    for pmu, contradictions in result.emitted.contradictions.items():
        yield from (finding("contradiction", Place(sources / pmu), each.problem) for each in contradictions)


def _note_absent(result: SyncResult) -> None:
    for path in result.absent:
        note(f"note: {path} is not here, so the stored snapshots stand")
