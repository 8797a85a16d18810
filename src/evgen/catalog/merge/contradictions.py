"""Finds events that cannot all be right, and drafts the correction that would settle each case."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from evgen.model import Contradiction, Event, Pmu
from evgen.system.toml_files import quoted
from evgen.vendors import vendor_of


def share_a_counter(first: Event, second: Event) -> bool:
    if first.counters and second.counters:
        return first.counters.overlaps(second.counters)
    known = first.counters or second.counters
    return known is None or not known.dedicated


def find_contradictions(pmu: Pmu) -> tuple[Contradiction, ...]:
    events, found = pmu.emitted(), []
    if vendor_of(pmu.cpu).by_number:
        used = {event.code for event in events}
        settled: set[int] = set()
        # A deprecated name for a number is an alias of the current one.
        current = [event for event in events if event.state != "deprecated"]
        for clash in _clashes(current, lambda event: event.encoding):
            drafts = list(_number_drafts(pmu, clash, used))
            places = " and ".join(f"{event.name} ({event.origins[0]})" for event in clash)
            problem = f"{clash[0].encoding} is both {places}"
            found.append(Contradiction(problem, tuple(clash), "\n".join(draft for _, draft in drafts)))
            settled.update(id(event) for event, _ in drafts)
        # One event gets one draft, so that the drafts can be taken together.
        events = [event for event in events if id(event) not in settled]
    found += [_one_name(pmu, clash) for clash in _clashes(events, lambda event: event.name.upper())]
    return tuple(found)


def known_faults(pmu: Pmu) -> Iterator[tuple[str, str]]:
    """Each value of a source that evgen's own data calls wrong: the problem, and its correction."""
    for event, right, reason in vendor_of(pmu.cpu).known_faults(pmu):
        correction = _draft(pmu, "set", event, f'new = {{ encoding = "{right}" }}', reason)
        yield f"{event.name} is written as {event.origins[0]} has it, but {reason}", correction


def _clashes(events: Sequence[Event], key: Callable[[Event], Hashable]) -> Iterator[list[Event]]:
    if len(set(map(key, events))) == len(events):
        return
    groups: dict[Hashable, list[Event]] = {}
    for event in events:
        groups.setdefault((event.unit, key(event)), []).append(event)
    for group in groups.values():
        clash = [
            one for one in group if any(one is not other and share_a_counter(one, other) for other in group)
        ]
        if clash:
            yield clash


def _one_name(pmu: Pmu, events: list[Event]) -> Contradiction:
    name = events[0].name
    places = " and ".join(f"{event.encoding} ({event.origins[0]})" for event in events)
    drafts = [
        _draft(pmu, "rename", event, f"to = {quoted(f'{name}_{number}')}", f"{name} is listed twice.")
        for number, event in enumerate(events[1:], 2)
    ]
    return Contradiction(f"{name} is both {places}", tuple(events), "\n".join(drafts))


def _number_drafts(pmu: Pmu, events: list[Event], used: set[int]) -> Iterator[tuple[Event, str]]:
    """Move each event whose name has a free architectural number there; of the rest, keep the first."""
    vendor, kept = vendor_of(pmu.cpu), None
    for event in events:
        owner = vendor.named(event.name, pmu.cpu)
        if owner and owner.code not in used and [each.name for each in pmu.emitted()].count(event.name) == 1:
            used.add(owner.code)
            reason = f"{vendor.title}'s architecture has this event at {owner.code:#x}."
            yield event, _draft(pmu, "set", event, f"new = {{ code = {owner.code:#x} }}", reason)
        elif kept:
            yield event, _draft(pmu, "drop", event, "", f"Its number is that of {kept.name}.")
        else:
            kept = event


def _draft(pmu: Pmu, action: str, event: Event, change: str, reason: str) -> str:
    plain = list(event.encoding) == ["event"]
    old = f"code = {event.code:#x}" if plain else f'encoding = "{event.encoding}"'
    lines = [
        f"[[{action}]]",
        f"event = {quoted(event.name)}",
        f"unit = {quoted(event.unit)}" if len(pmu.units) > 1 else "",
        f"old = {{ {old} }}",
        change,
        f"reason = {quoted(reason)}",
    ]
    return "".join(f"{line}\n" for line in lines if line)
