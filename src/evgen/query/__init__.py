"""Finding events, and all that is known about one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import translate
from typing import Any, cast

from msgspec.structs import replace

from evgen.codegen import SPELLERS, Speller, SpellingGenerator, generator
from evgen.model import Event, Pmu, Record
from evgen.model.event import LESSER_FIELDS
from evgen.query.claims import Claim, Claims
from evgen.system.errors import NotApplicableError
from evgen.vendors import generic_events, vendor_of


class Explanation(Record, frozen=True):
    pmu: Pmu
    event: Event
    spellings: Mapping[str, str]  # by tool: perf, libpfm4, sysfs
    claims: Sequence[Claim]
    generic: Sequence[str]  # the generic perf events that map to it, with a remark where the fit is loose
    metrics: Sequence[str] = ()  # those whose formulas name it


def search(pmu: Pmu, pattern: str | None, withheld: bool) -> list[Event]:
    """A pattern with `*`, `?` or `[` is matched against names; any other is looked for in the text too."""
    events = [event for event in pmu.events if withheld or not event.withheld]
    if not pattern:
        return events
    if re.search(r"[*?\[]", pattern):
        matches = re.compile(translate(pattern), re.IGNORECASE).match
        return [event for event in events if any(map(matches, event.names))]
    wanted, code = pattern.lower(), _number(pattern)
    if code is not None and wanted.startswith("0x"):
        return [event for event in events if event.code == code]
    return [
        event
        for event in events
        if wanted in "\n".join((*event.names, event.summary, event.description)).lower()
    ]


def find(pmu: Pmu, name_or_code: str) -> list[Event]:
    """By name, else by alias or printed mnemonic, else by event number or raw `config`."""
    wanted = name_or_code.strip().upper().replace(":", ".")
    number = _number(wanted)
    found = [event for event in pmu.events if event.name.upper() == wanted]
    found = found or [event for event in pmu.events if wanted in map(str.upper, event.names)]
    if not found:
        spelling = vendor_of(pmu.cpu).spelling
        found = [event for event in pmu.events if spelling(event.name) == spelling(wanted)]
    if not found and number is not None:
        found = [event for event in pmu.events if number in _numbers(pmu, event, is_raw=wanted[0] == "R")]
    return [event for event in found if not event.withheld] or found


def _numbers(pmu: Pmu, event: Event, *, is_raw: bool) -> tuple[int, ...]:
    """perf's `r` stands for the whole of `config`; any other number may be just the event's."""
    config = pmu.config(event)
    whole = (config and config.config) or event.code
    return (whole,) if is_raw else (whole, event.code)


def _number(text: str) -> int | None:
    """0x11, 17, or perf's raw r11."""
    match = re.fullmatch(r"(?:0x|r)([0-9a-f]{1,16})|([0-9]{1,19})", text.lower())
    return None if match is None else int(match[1], 16) if match[1] else int(match[2])


def explanations(pmu: Pmu, name_or_code: str) -> list[Explanation]:
    found = find(vendor_of(pmu.cpu).with_driver_events(pmu), name_or_code)
    explained = explain(pmu, found) if found else []
    if not (explained and pmu.metrics):
        return explained
    from evgen.query.metrics import users

    return [replace(each, metrics=names) for each, names in zip(explained, users(pmu, found), strict=True)]


def explain(pmu: Pmu, events: Sequence[Event]) -> list[Explanation]:
    spellers = dict(_spellers(pmu))
    mappings = {
        unit: generic_events.mappings(pmu, pmu.units[unit]) for unit in {each.unit for each in events}
    }
    claims, found = Claims(pmu), []
    for event in events:
        mapped = [
            f"{each.generic} (a loose fit: it {each.reason})" if each.loose else each.generic
            for each in mappings[event.unit]
            if each.event == event
        ]
        found.append(Explanation(pmu, event, _spellings(pmu, event, spellers), claims.about(event), mapped))
    return found


def _spellers(pmu: Pmu) -> Iterator[tuple[str, Speller]]:
    for tool, target in SPELLERS.items():
        module = cast(SpellingGenerator, generator(target))
        with suppress(NotApplicableError):
            module.check_applies(pmu)
            yield tool, module.speller(pmu)


def _spellings(pmu: Pmu, event: Event, spellers: Mapping[str, Speller]) -> dict[str, str]:
    if event.withheld or event.state not in ("ok", "deprecated"):
        return {}
    found = {tool: spelling for tool, spell in spellers.items() if (spelling := spell(event))}
    if any(each is event for each in pmu.events):
        return found
    # The driver's own event is in no table: perf finds it in sysfs.
    device = pmu.units[event.unit].kernel_name
    group = ",".join(f"{device}/{name}/" for name in (event.leader, event.name) if name)
    return {"perf": f"perf stat -e '{{{group}}}'" if event.leader else f"perf stat -e {group}"} | found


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
