"""`evgen report`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer

from evgen.cli.emit import report_removals
from evgen.cli.options import Directory, PmuIds, workspace
from evgen.cli.terminal import count, note, progress_bar, say


def report_command(
    pdfs: Annotated[
        list[Path] | None, typer.Argument(metavar="[PDF]...", help="Manuals to look at, even refused ones.")
    ] = None,
    pages: Annotated[str | None, typer.Option(metavar="A-B", help="The PDF pages to look at.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder to write. Default: report/.")
    ] = None,
    pmu: PmuIds = None,
    manuals: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A PDF, or a folder of PDFs, to take pictures from. Repeatable."),
    ] = None,
    directory: Directory = None,
) -> None:
    """Write a static HTML review of the workspace.

    It has a table of each PMU's events, a grid of which source has which, the top-down tree of its
    metrics, and the audit's findings. Where the PDF is at hand, each event stands beside a picture of its
    row. A manual that was ingested with --facts-only is pictured only if --manuals names it.

    Name a PDF to see its pages, the tables that evgen finds there, and why it rejects each.

    \b
    Examples:
      evgen report
      evgen report --pmu cortex-a72 --manuals ~/manuals --out /tmp/review
      evgen report refused.pdf --pages 40-45
    """
    with progress_bar("Reporting") as progress:
        result = workspace().report(
            out, pmu=pmu, manuals=manuals or (), pdfs=pdfs or (), pages=pages, progress=progress
        )
    report_removals(result.changes, result.kept)
    totals = count(result.pmus, "PMU"), count(result.events, "event"), count(result.findings, "finding")
    if result.pmus:
        say(f"{result.index}: {', '.join(totals)}")
    for page in result.surveys:
        say(f"{page}: the manual's pages, with the tables that evgen saw")
    if result.pictured or result.surveys:
        manuals_shown = count(len(result.pictured) + len(result.surveys), "manual")
        note(f"It shows pages of {manuals_shown}; share it only as far as you may share those.")
    unpictured = defaultdict(list)
    for document, obstacle in result.unpictured:
        unpictured[obstacle].append(" ".join(filter(None, (document.id, document.revision))))
    for obstacle, names in unpictured.items():
        which = ", ".join(names) if len(names) <= 3 else count(len(names), "manual")
        note(f"Pictures are missing for {which}: {obstacle}.")
