"""`evgen ingest`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from evgen.cli.options import Directory, Verbose, workspace
from evgen.cli.terminal import count, note, progress_bar, say
from evgen.formats.table import FORMATS
from evgen.sync.ingesting import IngestResult, Stored
from evgen.vendors import vendor_of

_MOST_IN_FULL = 4


def ingest_command(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, or vendors' whole trees.")],
    pmu: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="The id to store the events under; of several PMUs, the one to read."
        ),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(metavar="F", autocompletion=lambda: list(FORMATS), help=f"One of {', '.join(FORMATS)}."),
    ] = None,
    pages: Annotated[
        str | None, typer.Option(metavar="A-B", help="The PDF pages that hold the event list.")
    ] = None,
    facts_only: Annotated[
        bool, typer.Option("--facts-only", help="Keep numbers, mnemonics and origins, but no vendor's prose.")
    ] = False,
    verbose: Verbose = False,
    directory: Directory = None,
) -> None:
    """Read manuals and event files into sources/.

    evgen works out the format and the PMU from the content. Either every file is stored or none is.

    \b
    Examples:
      evgen ingest a72_trm.pdf
      evgen ingest --facts-only manuals/
      evgen ingest perfmon/ oprofile/events/
    """
    with progress_bar("Reading") as progress:
        result = workspace().ingest(
            paths, pmu=pmu, format=format, pages=pages, facts_only=facts_only, progress=progress
        )
    if len(result.stored) <= _MOST_IN_FULL:
        for stored in result.stored:
            _describe(stored)
    else:
        _summarize(result)
    report_skips(result, verbose)


def _describe(stored: Stored) -> None:
    cpu, document = stored.cpu, stored.document
    counters = {unit.counters for unit in stored.units}
    facts = [" ".join(filter(None, (cpu.name, cpu.revision)))]
    facts += [f"{vendor_of(cpu).id_name} {', '.join(cpu.cpu_ids)}"] * bool(cpu.cpu_ids)
    facts += [count(number, "counter") for number in counters if number and len(counters) == 1]
    say(f"{stored.source}: {', '.join(facts)}")
    say(f"  document  {' '.join(filter(None, (document.id, document.revision)))}")
    say(
        f"  found     {count(stored.events, 'event')}"
        + (f" in {document.location}" if document.location else "")
    )
    say(f"  stored    {stored.change.path} ({stored.change.action})")


def _summarize(result: IngestResult) -> None:
    for stored in result.stored:
        say(f"{stored.change.action:<9} {stored.change.path}  ({count(stored.events, 'event')})")
    events = count(sum(each.events for each in result.stored), "event")
    files = count(len({each.source for each in result.stored}), "file")
    say(f"Stored {events} of {count(len({each.cpu.id for each in result.stored}), 'PMU')} from {files}.")


def report_skips(result: IngestResult, verbose: bool) -> None:
    for warning in result.warnings:
        note(f"warning: {warning}")
    for passed_over in result.passed_over:
        note(f"skipped {passed_over}")
    records = list(dict.fromkeys(each for stored in result.stored for each in stored.skipped))
    if verbose:
        for record in records:
            note(f"skipped {record.origin}: {record.reason}")
    else:
        for reason, number in Counter(record.reason for record in records).items():
            note(f"skipped {count(number, 'record')}: {reason}")
