"""`evgen init`, `evgen sync` and `evgen check`."""

import typer

from evgen.cli.emit import report_contradictions, report_gaps
from evgen.cli.ingest import report_skips
from evgen.cli.options import Directory, Verbose, workspace
from evgen.cli.terminal import count, note, progress_bar, say
from evgen.pipeline.syncing import SyncResult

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


def check_command(directory: Directory = None) -> None:
    """Fail if `evgen sync` would change anything. Writes nothing.

    \b
    Example:
      evgen check
    """
    here = workspace()
    with progress_bar("Reading") as progress:
        result = here.check(progress=progress)
    for number, change in enumerate(result.changes):
        say(f"{_DRIFT[change.action]:<9} {change.path}")
        if change.diff and number < _MOST_DIFFS:
            say("\n".join(f"    {line}" for line in change.diff.split("\n")))
    _note_absent(result)
    contradicted = report_contradictions(result.emitted, here.catalog.sources)
    if result.changes:
        note(f"{count(len(result.changes), 'file')} out of date; run `evgen sync`.")
    if contradicted or result.changes:
        raise typer.Exit(1)
    note("In sync.")


def _note_absent(result: SyncResult) -> None:
    for path in result.absent:
        note(f"note: {path} is not here, so the stored snapshots stand")
