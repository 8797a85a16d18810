"""`evgen pmus`, `evgen list` and `evgen show`."""

import shutil
import sys
import textwrap
from collections.abc import Iterator
from typing import Annotated, Any

import typer
from msgspec.structs import asdict

from evgen.cli.options import Directory, Json, PmuId, workspace
from evgen.cli.terminal import count, note, print_json_array, print_table, say
from evgen.model import Pmu
from evgen.query import Explanation, as_json
from evgen.query.claims import Claim
from evgen.system.errors import EvgenError
from evgen.vendors import vendor_of


def pmus_command(json: Json = False, directory: Directory = None) -> None:
    """List the PMUs and their sources.

    \b
    Examples:
      evgen pmus
      evgen pmus --json
    """
    here = workspace()
    if json:
        print_json_array(map(_pmu_json, here.pmus()))
    elif not here.catalog.ids():
        note(here.catalog.nothing_yet())
    else:
        print_table(("PMU", "CPU", "Architecture", "Events", "Sources"), map(_pmu_row, here.pmus()))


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
        str | None, typer.Argument(help="Text to find in names and descriptions, a glob over names, or 0xNN.")
    ] = None,
    pmu: PmuId = None,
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
      evgen list refill --json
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


def show_command(
    event: Annotated[str, typer.Argument(metavar="NAME-OR-CODE", help="A name, an alias, 0x11, 17 or r11.")],
    pmu: PmuId = None,
    json: Json = False,
    directory: Directory = None,
) -> None:
    """Explain an event, given its name or its number, or a metric.

    Prints its meaning, its origins, and how perf, libpfm4 and sysfs spell it.

    \b
    Examples:
      evgen show L1D_CACHE_REFILL
      evgen show 0x69 --pmu cortex-a72
      evgen show topdown.slots --json
    """
    try:
        found = workspace().show(event, pmu=pmu)
    except EvgenError:
        from evgen.cli.metrics import print_explanations

        if not (metrics := workspace().show_metric(event, pmu=pmu)):
            raise
        print_explanations(metrics, json)
        return
    if json:
        print_json_array(map(_explanation_json, found))
    else:
        say("\n\n".join("\n".join(_explanation_lines(each)) for each in found))


def _explanation_json(explanation: Explanation) -> dict[str, Any]:
    sources = [
        {
            "kind": each.document.kind,
            "origin": each.event.origins[0],
            "gave": each.gave,
            "disagrees": each.disagrees,
        }
        for each in explanation.claims
    ]
    more = {"spellings": explanation.spellings, "generic": explanation.generic, "sources": sources}
    return as_json(explanation.pmu, explanation.event) | more | {"metrics": explanation.metrics}


def _explanation_lines(explanation: Explanation) -> Iterator[str]:
    pmu, event = explanation.pmu, explanation.event
    yield f"{event.name}  {event.code:#04x}  {pmu.id}" + (
        f", unit {event.unit}" if len(pmu.units) > 1 else ""
    )
    width = min(shutil.get_terminal_size().columns, 100) if sys.stdout.isatty() else sys.maxsize
    for paragraph in filter(None, (event.text, *event.notes)):
        for line in paragraph.splitlines():
            yield textwrap.fill(line, width, initial_indent="  ", subsequent_indent="  ")
        yield ""
    for label, value in _facts(explanation):
        if value:
            yield f"  {label:<10} {value}"


def _facts(explanation: Explanation) -> Iterator[tuple[str, object]]:
    pmu, event = explanation.pmu, explanation.event
    config = pmu.config(event)
    words = [f"{name}={value:#x}" for name, value in config._asdict().items() if value] if config else []
    yield "encoding", " or ".join(map(str, (event.encoding, *event.alternatives)))
    yield "perf_attr", (", ".join(words) or "config=0x0") if config else "unknown: no kernel layout holds it"
    yield "state", f"withheld: {event.withheld}" if event.withheld else event.state
    yield "name", event.derived and "not the vendor's: derived by evgen, or the kernel's own"
    architectural = vendor_of(pmu.cpu).defined_events(pmu.cpu).get(event.code)
    yield "name", architectural and architectural.name == event.name and "the architecture's"
    yield "printed as", event.mnemonic != event.name and event.mnemonic
    yield "aliases", ", ".join(event.aliases)
    yield "counters", event.counters
    yield "precise", event.precise != "no" and event.precise
    yield "errata", ", ".join(event.errata)
    yield from (("generic", each) for each in explanation.generic)
    yield from explanation.spellings.items()
    yield "metrics", ", ".join(explanation.metrics)
    yield from (("detail", f"{key}: {value}") for key, value in event.lesser_facts())
    yield from (("source", _claim_line(claim)) for claim in explanation.claims)
    cited = {origin for claim in explanation.claims for origin in claim.event.origins}
    yield from (("source", origin) for origin in event.origins if origin not in cited)


def _claim_line(claim: Claim) -> str:
    remarks = [f"gave the {', '.join(claim.gave)}"] * bool(claim.gave)
    remarks += [f"disagrees: {', '.join(claim.disagrees)}"] * bool(claim.disagrees)
    places = ", ".join(map(str, claim.event.origins))
    return f"{claim.document.kind} {places}: {'; '.join(remarks) or 'agrees'}"
