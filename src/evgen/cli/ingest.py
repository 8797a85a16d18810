"""`evgen ingest`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from evgen.cli.options import Directory, Verbose, workspace
from evgen.cli.terminal import count, note, progress_bar, say
from evgen.formats.table import FORMATS
from evgen.model.table_spec import from_options
from evgen.sync.ingesting import IngestResult, Stored
from evgen.system.errors import NoEventsError
from evgen.vendors import vendor_of

_MOST_IN_FULL = 4
_MANUAL_SUFFIXES = {suffix for each in FORMATS.values() if each.traits.typeset for suffix in each.suffixes}


def _stated(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel="What a refusal asks for")


def ingest_command(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, or vendors' whole trees.")],
    pmu: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="The id to store the events under; of several PMUs, one to read. Repeatable."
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
    table: Annotated[
        list[str] | None, _stated("NAME", "A table or sheet that lists events, such as 11-5.")
    ] = None,
    columns: Annotated[list[str] | None, _stated("ROLE,...", "Each column's role, from the left.")] = None,
    radix: Annotated[list[int] | None, _stated("N", "Of numbers with no prefix: 2, 8, 10 or 16.")] = None,
    unit: Annotated[list[str] | None, _stated("NAME", "The unit that counts the table's events.")] = None,
    counters: Annotated[list[str] | None, _stated("LIST", "The counters that can count them.")] = None,
    terms: Annotated[
        list[str] | None, _stated("T=V,...", "The rest of their selector, such as type=5.")
    ] = None,
    skip: Annotated[list[str] | None, _stated("TEXT", "Leave out rows that have this for a number.")] = None,
    verbose: Verbose = False,
    directory: Directory = None,
) -> None:
    """Read manuals and event files into sources/.

    evgen works out the format and the PMU from the content. Either every file is stored or none is.

    If it cannot make out a table of a PDF or a spreadsheet, state the table. Give each such option once
    for all tables, or once for each --table.

    \b
    Examples:
      evgen ingest a72_trm.pdf
      evgen ingest --facts-only manuals/
      evgen ingest perfmon/ oprofile/events/
      evgen ingest events.csv --pmu kestrel-2
      evgen ingest mesh.pdf --table 6-1 --unit hnf --terms type=5
    """
    roles = [tuple(map(str.strip, each.split(","))) for each in columns or ()]
    tables = from_options(
        skip or (), name=table, columns=roles, radix=radix, unit=unit, counters=counters, terms=terms
    )
    with progress_bar("Reading") as progress:
        result = workspace().ingest(
            paths,
            pmu=pmu,
            format=format,
            pages=pages,
            facts_only=facts_only,
            tables=tables,
            progress=progress,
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


def report_skips(result: IngestResult, verbose: bool, *, is_news: bool = True) -> None:
    """Unless it `is_news`, it was all said when the snapshots were stored, and only files are counted."""
    for warning in result.warnings:
        note(f"warning: {warning}")
    for line in (
        map("skipped {}".format, result.passed_over) if verbose else _by_reason(result.passed_over, is_news)
    ):
        note(line)
    records = list(dict.fromkeys(each for stored in result.stored for each in stored.skipped))
    if verbose:
        for rejected in result.rejected:
            note(f"skipped {rejected}")
        for record in records:
            note(f"skipped {record.origin}: {record.reason}")
    elif is_news:
        for reason, number in Counter(record.reason for record in records).items():
            note(f"skipped {count(number, 'record')}: {reason}")


def _by_reason(passed_over: Sequence[NoEventsError], is_news: bool) -> Iterator[str]:
    """A tree's other files are counted. A manual that gives nothing is a surprise, and is named."""
    groups: dict[object, list[NoEventsError]] = {}
    for each in passed_over:
        is_manual = Path(each.path).suffix.lower() in _MANUAL_SUFFIXES
        cause = each.problem.partition(":")[0] if is_news else "no events to read"
        groups.setdefault(each.path if is_manual else cause, []).append(each)
    for reason, files in groups.items():
        if len(files) == 1:
            yield f"skipped {files[0]}"
        else:
            yield f"skipped {count(len(files), 'file')}: {reason} (--verbose names them)"
