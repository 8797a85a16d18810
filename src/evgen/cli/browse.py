"""`evgen pmus` and `evgen list`."""

import sys
from typing import Annotated, Any

import typer
from msgspec.structs import asdict

from evgen.cli.options import Directory, Json, PmuIds, workspace
from evgen.cli.terminal import count, note, print_json_array, print_table
from evgen.model import Pmu
from evgen.query import as_json


def pmus_command(pmu: PmuIds = None, json: Json = False, directory: Directory = None) -> None:
    """List the PMUs and their sources.

    \b
    Examples:
      evgen pmus
      evgen pmus --pmu host --json
    """
    here = workspace()
    if json:
        print_json_array(map(_pmu_json, here.pmus(pmu)))
    elif not here.catalog.ids():
        note(here.catalog.nothing_yet())
    else:
        print_table(("PMU", "CPU", "Architecture", "Events", "Sources"), map(_pmu_row, here.pmus(pmu)))


def _event_count(pmu: Pmu) -> int:
    return sum(not event.withheld for event in pmu.events)


def _pmu_row(pmu: Pmu) -> tuple[str, ...]:
    documents = [source.document for source in pmu.sources]
    sources = ", ".join(" ".join(filter(None, (each.kind, each.id, each.revision))) for each in documents)
    return pmu.id, pmu.cpu.name, pmu.cpu.architecture, str(_event_count(pmu)), sources or "corrections"


def _pmu_json(pmu: Pmu) -> dict[str, Any]:
    return asdict(pmu.cpu) | {
        "counters": next(iter(pmu.units.values())).counters,
        "units": [asdict(unit) for unit in pmu.units.values()],
        "events": _event_count(pmu),
        "sources": [asdict(source.document) for source in pmu.sources],
        "contradictions": [each.problem for each in pmu.contradictions],
    }


def list_command(
    pattern: Annotated[
        str | None,
        typer.Argument(help="Words to find in names and descriptions, a glob over names, or 0xNN."),
    ] = None,
    pmu: PmuIds = None,
    json: Json = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Also events that are dropped, or that the vendor does not list.")
    ] = False,
    metrics: Annotated[
        bool, typer.Option("--metrics", help="List metrics instead, as the top-down tree.")
    ] = False,
    directory: Directory = None,
) -> None:
    """List and search events, in every state.

    In a pipe, each line holds the PMU, unit, encoding, name, state and summary, separated by tabs.

    \b
    Examples:
      evgen list --pmu cortex-a72
      evgen list 'L2D_*'
      evgen list "L2 refill" --json
      evgen list --metrics --pmu neoverse-n3
    """
    if metrics:
        from evgen.cli.metrics import print_list

        print_list(workspace().metrics(pattern, pmu=pmu, withheld=everything), json)
        return
    found = workspace().events(pattern, pmu=pmu, withheld=everything)
    if json:
        print_json_array(as_json(*each) for each in found)
        return
    rows = [
        (
            owner.id,
            event.unit,
            f"{event.code:#04x}" if len(event.encoding) == 1 else str(event.encoding),
            event.name,
            "withheld" if event.withheld else event.state,
            event.summary,
        )
        for owner, event in found
    ]
    headings = ("PMU", "Unit", "Code", "Name", "State", "Summary")
    if not rows:
        note("No event matches." if workspace().catalog.ids() else workspace().catalog.nothing_yet())
    elif sys.stdout.isatty():
        # A column that says the same in every row only takes room from the summary.
        dull = {"PMU": rows[0][0], "Unit": rows[0][1], "State": "ok", "Summary": ""}
        shown = [n for n, name in enumerate(headings) if any(row[n] != dull.get(name) for row in rows)]
        wrappable = ((*row[:2], row[2].replace(",", ", "), *row[3:]) for row in rows)
        print_table([headings[n] for n in shown], ([row[n] for n in shown] for row in wrappable))
        note(f"{count(len(rows), 'event')} of {rows[0][0] if 0 not in shown else 'several PMUs'}")
    else:
        print_table(headings, rows)
