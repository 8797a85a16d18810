"""Matches the sources' events with one another: by number or by name, as their vendor has it."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evgen.catalog.merge.contradictions import share_a_counter
from evgen.catalog.merge.rank import superseded
from evgen.formats.table import VENDOR_KINDS, traits_of
from evgen.model import Cpu, Event, Pmu, Snapshot
from evgen.model.naming import make_derived_names_unique
from evgen.vendors import Vendor, vendor_of


class _Claim(NamedTuple):
    rank: int  # of its source
    event: Event


_Claims = list[_Claim]  # about one event; the first decides


def merge_events(pmu: Pmu) -> tuple[Event, ...]:
    """The events of a PMU that so far has only its units and sources."""
    cpu, units, sources, vendor = pmu.cpu, pmu.units, pmu.sources, vendor_of(pmu.cpu)
    if not vendor.by_number and (events := _without_overlap(sources)):
        return events
    matched = _match_by_number(pmu) if vendor.by_number else _match_by_name(sources, vendor)
    withheld = _Withholding(sources)
    merged = [_combine(claims, withheld.reason(claims)) for claims in matched]
    if not vendor.by_number:
        return tuple(map(_with_other_spellings, merged, matched))
    position = {name: index for index, name in enumerate(units)}
    merged.sort(key=lambda event: (position[event.unit], *event.encoding.values()))
    unique = make_derived_names_unique([event for event in merged if not event.withheld])
    return tuple(_with_safe_aliases(unique, matched, cpu) + [event for event in merged if event.withheld])


def _without_overlap(sources: Sequence[Snapshot]) -> tuple[Event, ...]:
    """All events, if there is nothing to decide, as in Intel's tree; else none."""
    if any(each.document.kind not in VENDOR_KINDS or superseded(each, sources) for each in sources):
        return ()
    events = tuple([event for source in sources for event in source.events])
    return events if len({(event.unit, event.name.upper()) for event in events}) == len(events) else ()


def _match_by_name(sources: Sequence[Snapshot], vendor: Vendor) -> list[_Claims]:
    table = _Table(vendor)
    # oprofile and libpfm4 write some of a name's dots as underscores.
    higher: dict[tuple[str, str], set[str]] = {}
    for rank, source in enumerate(sources):
        for event in source.events:
            name = event.name.upper()
            spellings = higher.get((event.unit, name.replace(".", "_")), ())
            if len(spellings) == 1 and source.document.kind not in VENDOR_KINDS:
                (name,) = spellings
            table.add((event.unit, name), _Claim(rank, event))
        for claims in table.rows:
            if claims[0].rank == rank:
                unit, name = claims[0].event.unit, claims[0].event.name.upper()
                higher.setdefault((unit, name.replace(".", "_")), set()).add(name)
    return table.rows


def _match_by_number(pmu: Pmu) -> list[_Claims]:
    sources, vendor = pmu.sources, vendor_of(pmu.cpu)
    table = _Table(vendor)
    named: dict[tuple[str, str], list[_Claims]] = {}  # what higher sources call their events
    for rank, source in enumerate(sources):
        for printed, event in zip(
            source.events, vendor.with_true_names(source, traits_of(source.document), pmu), strict=True
        ):
            keys = [(each.unit, vendor.spelling(each.name)) for each in (printed, event) if not each.derived]
            namesakes = next(filter(None, map(named.get, keys)), None)
            if namesakes and all(claims[0].event.encoding != event.encoding for claims in namesakes):
                # A known name on another number is a wrong number, not news about that number's event.
                namesakes[0].append(_Claim(rank, event))
            else:
                table.add((event.unit, event.encoding), _Claim(rank, event))
        for claims in table.rows:
            if claims[0].rank == rank and not (first := claims[0].event).derived:
                named.setdefault((first.unit, vendor.spelling(first.name)), []).append(claims)
    return table.rows


class _Table:
    """Claims by key. One key has several rows only where its highest source has several events there."""

    def __init__(self, vendor: Vendor) -> None:
        self._vendor = vendor
        self.rows: list[_Claims] = []
        self._by_key: dict[Hashable, list[_Claims]] = {}

    def add(self, key: Hashable, claim: _Claim) -> None:
        rivals = self._by_key.setdefault(key, [])
        for claims in rivals:
            if _same_event(claims[0].event, claim.event, self._vendor):
                claims.append(claim)
                return
        if rivals and rivals[0][0].rank != claim.rank:
            rivals[0].append(claim)
        else:
            rivals.append([claim])
            self.rows.append(rivals[-1])


def _same_event(first: Event, second: Event, vendor: Vendor) -> bool:
    if first.encoding != second.encoding or not share_a_counter(first, second):
        return False
    declared = first.alias_of is not None or second.alias_of is not None
    return declared or vendor.spelling(first.name) == vendor.spelling(second.name)


class _Withholding:
    """Which sources may add events to a unit: the vendor's current documents, or else any current one."""

    def __init__(self, sources: Sequence[Snapshot]) -> None:
        self._current = {rank for rank, each in enumerate(sources) if not superseded(each, sources)}
        self._vendor = {rank for rank, each in enumerate(sources) if each.document.kind in VENDOR_KINDS}
        self._listed = {unit.name for rank in self._vendor for unit in sources[rank].units}

    def reason(self, claims: _Claims) -> str:
        ranks = {claim.rank for claim in claims}
        if claims[0].event.unit in self._listed:
            ranks &= self._vendor
            if not ranks:
                return "the vendor does not list it"
        return "" if ranks & self._current else "the latest revision of its source no longer lists it"


def _combine(claims: _Claims, withheld: str) -> Event:
    first = claims[0].event
    agreeing = [claim.event for claim in claims if claim.event.encoding == first.encoding]
    worded = next((event for event in agreeing if event.text), first)
    return replace(
        first,
        origins=tuple(dict.fromkeys(origin for claim in claims for origin in claim.event.origins)),
        summary=worded.summary,
        description=worded.description,
        group=next((event.group for event in agreeing if event.group), None),
        scale=next((event.scale for event in agreeing if event.scale), None),
        withheld=withheld or first.withheld,
    )


def _with_other_spellings(event: Event, claims: _Claims) -> Event:
    others = {each.name for _, each in claims if each.encoding == event.encoding and not each.derived}
    aliases = [name for name in sorted(others) if name.upper() not in map(str.upper, event.names)]
    return replace(event, aliases=(*event.aliases, *aliases)) if aliases else event


def _with_safe_aliases(events: list[Event], matched: list[_Claims], cpu: Cpu) -> list[Event]:
    """Give each event its other names, except those that could lead to a different event."""
    vendor = vendor_of(cpu)
    candidates: dict[Hashable, list[str]] = {}
    meanings: dict[tuple[str, str], tuple[int, set[Hashable]]] = {}  # the best rank, and its encodings
    for claims in matched:
        first = claims[0].event
        names = candidates.setdefault((first.unit, first.encoding, first.origins[0]), [])
        for rank, event in claims:
            if event.encoding != first.encoding:
                continue
            for name in event.aliases if event.derived else (event.name, *event.aliases):
                names.append(name)
                key = (event.unit, vendor.spelling(name))
                if key not in meanings or rank < meanings[key][0]:
                    meanings[key] = (rank, set())
                if meanings[key][0] == rank:
                    meanings[key][1].add(event.encoding)
    taken = {(event.unit, vendor.spelling(event.name)): event for event in events}

    def safe(name: str, event: Event) -> bool:
        key = (event.unit, vendor.spelling(name))
        owner = vendor.named(name, cpu)
        return (
            name.upper() != event.name.upper()
            and taken.get(key, event) is event
            and meanings[key][1] == {event.encoding}
            and (owner is None or owner.code == event.code)
        )

    def aliases(event: Event) -> tuple[str, ...]:
        names = candidates[event.unit, event.encoding, event.origins[0]]
        return tuple({name.upper(): name for name in names if safe(name, event)}.values())

    return [replace(event, aliases=aliases(event)) for event in events]
