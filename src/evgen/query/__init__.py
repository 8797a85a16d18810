"""Finding events, and all that is known about one."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from evgen.model import Event, Pmu, Record
from evgen.model.event import LESSER_FIELDS
from evgen.query.claims import Claim, Claims
from evgen.query.match import Match
from evgen.query.users import users
from evgen.vendors import generic_events


class Explanation(Record, frozen=True):
    pmu: Pmu
    event: Event
    spellings: Mapping[str, str]  # by tool: perf, libpfm4, sysfs
    claims: Sequence[Claim]
    generic: Sequence[str]  # the generic perf events that map to it, with a remark where the fit is loose
    metrics: Sequence[str] = ()  # those whose formulas name it
    caveats: Mapping[str, str] = {}  # by tool, where the spelling is not known to work without evgen's table
    raw: str | None = None  # a perf command that needs no table
    match: Match | None = None  # how the user's spelling leads to it


def explanations(found: Sequence[Match]) -> list[Explanation]:
    """For those of the matches that have an event."""
    explained = []
    for _, own in groupby((each for each in found if each.event), lambda each: each.pmu.id):
        hits = list(own)
        pmu, events = hits[0].pmu, [each.event for each in hits if each.event]
        explained += [
            replace(each, metrics=names, match=match)
            for each, names, match in zip(explain(pmu, events), users(pmu, events), hits, strict=True)
        ]
    return explained


def explain(pmu: Pmu, events: Sequence[Event]) -> list[Explanation]:
    from evgen.query.spellings import Spellings  # here, as it loads the targets

    mappings = {
        unit: generic_events.mappings(pmu, pmu.units[unit]) for unit in {each.unit for each in events}
    }
    spellings, claims, found = Spellings(pmu, events), Claims(pmu, events), []
    for event in events:
        mapped = [
            f"{each.generic} (a loose fit: it {each.reason})" if each.loose else each.generic
            for each in mappings[event.unit]
            if each.event == event
        ]
        by_tool, caveats, raw = spellings.of(event)
        found.append(Explanation(pmu, event, by_tool, claims.about(event), mapped, (), caveats, raw))
    return found


def as_json(pmu: Pmu, event: Event) -> dict[str, Any]:
    """An event as `list --json` prints it."""
    config = pmu.config(event)
    return {
        "pmu": pmu.id,
        "unit": event.unit,
        "name": event.name,
        "mnemonic": event.mnemonic,
        "derived": event.derived,
        "aliases": event.aliases,
        "code": hex(event.code),
        "config": config and hex(config.config),
        "config1": config and hex(config.config1),
        "encoding": str(event.encoding),
        "alternatives": [str(each) for each in event.alternatives],
        "counters": event.counters and str(event.counters),
        "precise": event.precise,
        "leader": event.leader,
        "state": event.state,
        "withheld": event.withheld or None,
        "summary": event.summary,
        "description": event.text,
        "notes": event.notes,
        "errata": event.errata,
        **{name: getattr(event, name) for name in LESSER_FIELDS},
        "details": event.details,
        "origins": event.origins,
    }
