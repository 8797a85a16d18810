"""What changed between two lists of one PMU's events."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Literal, get_args

from msgspec import Struct

from evgen.catalog.merge.rank import ranked, superseded
from evgen.compare.encodings import spelled
from evgen.model import Cpu, Event, Origin, Snapshot
from evgen.model.event import LESSER_FIELDS, in_words
from evgen.vendors import vendor_of
from evgen.vendors.matching import grouped

Kind = Literal[
    "added",
    "removed",
    "renamed",
    "re-encoded",
    "state",
    "counters",
    "changed",
    "reworded",
    "metric added",
    "metric removed",
    "metric changed",
]
KINDS: tuple[Kind, ...] = get_args(Kind)
# What only two readings of one format can be expected to agree on.
_FINE_POINTS = (
    "aliases", "alternatives", "counters", "counters_smt_off", "precise", "precise_counters", "data_address",
    "period", "errata", "leader", "details", "notes", "perf_entry", *LESSER_FIELDS,
)  # fmt: skip


class Difference(Struct, frozen=True):
    kind: Kind
    pmu: str
    unit: str
    event: str  # its name in the new document, if it is there
    code: str
    old: str | None  # the encoding, or whatever else changed
    new: str | None
    old_origin: Origin | None
    new_origin: Origin | None


def between(old: Sequence[Snapshot], new: Sequence[Snapshot], *, finely: bool = False) -> list[Difference]:
    """The differences within one PMU, by kind. `finely` adds those in an event's lesser fields."""
    differences = _compare((new or old)[0].cpu, _events(old), _events(new), finely)
    return sorted(differences, key=lambda each: (KINDS.index(each.kind), each.unit))


def _events(snapshots: Sequence[Snapshot]) -> list[Event]:
    """The events as printed, since the merge would hide a change of name."""
    order = ranked(snapshots)
    return [event for each in order if not superseded(each, order) for event in each.events]


def _compare(cpu: Cpu, old: list[Event], new: list[Event], finely: bool) -> Iterator[Difference]:
    vendor = vendor_of(cpu)
    number = partial(vendor.real_encoding, cpu=cpu)

    def name(event: Event) -> Hashable:
        return id(event) if event.derived else vendor.name_key(event.name)

    # From the surest sign of being one event to the weakest.
    keys: list[Callable[[Event], Hashable]] = [
        lambda event: (event.name, number(event)),
        lambda event: (name(event), number(event)),
        name,
        number,
        lambda event: (event.name, event.text),
    ]
    for key in keys:
        pairs, old, new = _paired(old, new, key)
        for first, second in pairs:
            is_fixed = vendor.is_pseudo_code_of(first.encoding, second) or vendor.is_pseudo_code_of(
                second.encoding, first
            )
            same = is_fixed or number(first) == number(second)
            changes = list(_changes(cpu, first, second, same))
            yield from changes
            if finely:
                yield from _fine_changes(cpu, first, second, {each.kind for each in changes})
    yield from (_difference("added", cpu, None, each, None, spelled(each.encoding)) for each in new)
    yield from (_difference("removed", cpu, each, None, spelled(each.encoding), None) for each in old)


def _paired(
    old: list[Event], new: list[Event], key: Callable[[Event], Hashable]
) -> tuple[list[tuple[Event, Event]], list[Event], list[Event]]:
    """The events that have the same key, and what is left of each side."""
    waiting = grouped(reversed(old), lambda each: (each.unit, key(each)))
    pairs, unpaired = [], []
    for event in new:
        if partners := waiting.get((event.unit, key(event))):
            pairs.append((partners.pop(), event))
        else:
            unpaired.append(event)
    taken = {id(first) for first, _ in pairs}
    return pairs, [each for each in old if id(each) not in taken], unpaired


def _changes(cpu: Cpu, old: Event, new: Event, same_encoding: bool) -> Iterator[Difference]:
    if not (old.derived or new.derived) and _letters(old.name) != _letters(new.name):
        yield _difference("renamed", cpu, old, new, old.name, new.name)
    if not same_encoding:
        yield _difference("re-encoded", cpu, old, new, spelled(old.encoding), spelled(new.encoding))
    if old.state != new.state:
        yield _difference("state", cpu, old, new, old.state, new.state)
    counters = [{each.counters, each.counters_smt_off} - {None} for each in (old, new)]
    if all(counters) and counters[0].isdisjoint(counters[1]):
        yield _difference("counters", cpu, old, new, str(old.counters), str(new.counters))
    if old.text and new.text and _letters(old.summary) != _letters(new.summary):
        yield _difference("reworded", cpu, old, new, old.summary, new.summary)
    elif old.description and new.description and _letters(old.description) != _letters(new.description):
        yield _difference("reworded", cpu, old, new, old.description, new.description)


def _fine_changes(cpu: Cpu, old: Event, new: Event, told: set[Kind]) -> Iterator[Difference]:
    for field in _FINE_POINTS:
        before, after = getattr(old, field), getattr(new, field)
        if before != after and field not in told:
            yield _difference("changed", cpu, old, new, f"{field} {in_words(before)}", in_words(after))
    if "reworded" not in told and (old.summary, old.description) != (new.summary, new.description):
        texts = (old.summary, new.summary) if old.summary != new.summary else (old.text, new.text)
        yield _difference("reworded", cpu, old, new, *texts)


def _letters(text: str) -> str:
    """The text without what typesetting and each format's syntax change."""
    return re.sub(r"[^a-z0-9<>=+]", "", unicodedata.normalize("NFKD", text).lower())


def _difference(
    kind: Kind, cpu: Cpu, old: Event | None, new: Event | None, before: str | None, after: str | None
) -> Difference:
    event = new or old
    assert event
    name = old.name if old and event.derived and not old.derived else event.name
    origins = (old.origins[0] if old else None, new.origins[0] if new else None)
    return Difference(kind, cpu.id, event.unit, name, hex(event.code), before, after, *origins)
