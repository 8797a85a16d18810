"""`evgen show`."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import typer

from evgen.cli.options import Directory, Json, PmuIds, workspace
from evgen.cli.terminal import count, note, print_json_array, print_table, say
from evgen.query import Explanation, as_json, explanations
from evgen.query.claims import Claim
from evgen.query.lookup import check_found
from evgen.query.match import Match
from evgen.system.errors import EvgenError
from evgen.vendors import vendor_of

_MOST_IN_FULL = 8  # events of one PMU


def show_command(
    event: Annotated[
        str, typer.Argument(metavar="EVENT", help="A name, a number, or any spelling of perf's or libpfm4's.")
    ],
    pmu: PmuIds = None,
    json: Json = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="Explain each event in full, however many there are.")
    ] = False,
    directory: Directory = None,
) -> None:
    """Explain an event or a metric, or decode a raw value.

    Prints its meaning, its origins, and how perf, libpfm4 and sysfs spell it. Where several PMUs or many
    events fit, it prints a table of them.

    \b
    Examples:
      evgen show L1D_CACHE_REFILL
      evgen show LLC-load-misses --pmu host
      evgen show r20002c2:u --pmu icx
      evgen show cpu/event=0xc2,umask=0x2/ --pmu "Ice Lake-SP"
      evgen show icx::UOPS_RETIRED:SLOTS --json
    """
    try:
        found = workspace().look_up(event, pmu=pmu)
    except EvgenError:
        from evgen.cli.metrics import print_explanations

        if not (metrics := workspace().show_metric(event, pmu=pmu)):
            raise
        print_explanations(metrics, json)
        return
    hits, misses = [each for each in found if each.event], [each for each in found if not each.event]
    if json:
        check_found(found)
        print_json_array(map(_explanation_json, explanations(hits)))
        return
    if hits and not verbose and (len({each.pmu.id for each in found}) > 1 or len(hits) > _MOST_IN_FULL):
        _print_overview(found)
    else:
        blocks = [*map(_explanation_lines, explanations(hits)), *map(_miss_lines, misses)]
        say("\n\n".join("\n".join(lines) for lines in blocks))
    sys.stdout.flush()
    check_found(found)


def _print_overview(found: Sequence[Match]) -> None:
    """A row for each name and encoding, with the PMUs that have it."""
    owners: dict[tuple[str, str, str], dict[str, None]] = {}
    for each in found:
        event = each.event
        encoding = each.fields if each.modifiers or not event else event.encoding
        state = event and ("withheld" if event.withheld else event.state != "ok" and event.state)
        remarks = state, each.loose and "a loose fit", not (event and each.generic) and each.remark
        row = (
            each.title,
            str(encoding or "-").replace(",", ", " if sys.stdout.isatty() else ","),
            "; ".join(str(one) for one in remarks if one),
        )
        owners.setdefault(row, {})[each.pmu.id + f"/{each.unit}" * (each.unit != "cpu")] = None
    rows = [[*row, ", ".join(pmus)] for row, pmus in sorted(owners.items(), key=lambda item: -len(item[1]))]
    headings = ["Name", "Encoding", "Remark", "PMUs"]
    if sys.stdout.isatty() and not any(row[2] for row in rows):
        for cells in (headings, *rows):
            del cells[2]
    print_table(headings, rows)
    pmus = len({each.pmu.id for each in found if each.event})
    events = count(sum(each.event is not None for each in found), "event")
    note(f"{events} of {count(pmus, 'PMU')}. Choose one by name or with --pmu, or add --verbose.")


def _miss_lines(miss: Match) -> Iterator[str]:
    yield f"{miss.asked} is no event of {_place(miss)}"
    yield from _labelled(_match_facts(miss))


def _place(match: Match) -> str:
    return match.pmu.id + f", unit {match.unit}" * (len(match.pmu.units) > 1)


def _match_lines(match: Match) -> Iterator[str]:
    """How the spelling leads to the event, unless it is just its name."""
    if match.generic or match.fields or match.setup or match.remark:
        yield f"{match.asked} is {match.title}"
        yield from _labelled(_match_facts(match))
        yield ""


def _match_facts(match: Match) -> Iterator[tuple[str, object]]:
    if match.generic and match.event:
        yield "fit", f"{'loose' if match.loose else 'close'}: {match.remark}"
    else:
        yield "remark", match.remark
    yield "fields", match.fields
    yield "setup", ", ".join(match.setup)
    yield "command", _command(match)
    yield from (("nearest", f"{each.name}  {each.encoding}") for each in match.nearest)


def _command(match: Match) -> str | None:
    from evgen.query.spellings import raw_command

    unit = match.pmu.units[match.unit]
    return (
        raw_command(match.pmu, unit, match.fields, match.event) if match.fields and match.modifiers else None
    )


def _labelled(facts: Iterator[tuple[str, object]]) -> Iterator[str]:
    return (f"  {label:<10} {value}" for label, value in facts if value)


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
    more: dict[str, Any] = {
        "spellings": explanation.spellings,
        "generic": explanation.generic,
        "sources": sources,
    }
    more |= {"metrics": explanation.metrics, "caveats": explanation.caveats, "raw": explanation.raw}
    if match := explanation.match:
        names = ("asked", "modifiers", "fields", "setup", "generic", "loose", "remark")
        more["match"] = {name: getattr(match, name) for name in names}
    return as_json(explanation.pmu, explanation.event) | more


def _explanation_lines(explanation: Explanation) -> Iterator[str]:
    pmu, event = explanation.pmu, explanation.event
    yield from _match_lines(explanation.match) if explanation.match else ()
    yield f"{event.name}  {event.code:#04x}  {pmu.id}" + (
        f", unit {event.unit}" if len(pmu.units) > 1 else ""
    )
    width = min(shutil.get_terminal_size().columns, 100) if sys.stdout.isatty() else sys.maxsize
    for paragraph in filter(None, (event.text, *event.notes)):
        for line in paragraph.splitlines():
            yield textwrap.fill(line, width, initial_indent="  ", subsequent_indent="  ")
        yield ""
    yield from _labelled(_facts(explanation))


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
    yield "perf raw", explanation.raw
    for tool, spelling in explanation.spellings.items():
        yield tool, "  # ".join(filter(None, (spelling, explanation.caveats.get(tool))))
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
