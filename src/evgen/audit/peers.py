"""Where no vendor has a list, holds a table against other projects' tables, and takes no side."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_

from msgspec.structs import replace

from evgen.audit.details import is_confirmed
from evgen.compare.comparison import Comparison
from evgen.compare.encodings import misencoded, spelled
from evgen.compare.subject import Subject
from evgen.formats.table import traits_of
from evgen.ingest.inspection import Table
from evgen.model import Event, Snapshot
from evgen.model.diagnostic import Finding
from evgen.vendors import vendor_of
from evgen.vendors.matching import grouped

_RULE = "sources-disagree"
_EVERYTHING = 0xFF  # tables write it for all of an event's unit masks, whichever those are

Neighbours = Mapping[str, Sequence[Snapshot]]  # by PMU id: what `introduce` has found


def introduce(snapshots: Sequence[Snapshot]) -> list[list[Snapshot]]:
    """For each table of one audit, what it is to be held against: other projects' tables of its CPU, and
    those events of its vendor's other CPUs that have a unit mask where it has the same name without one."""
    by_pmu: dict[str, list[Snapshot]] = {}
    masked: dict[Hashable, tuple[Snapshot, Event]] = {}
    for snapshot in snapshots:
        by_pmu.setdefault(snapshot.cpu.id, []).append(snapshot)
        for event in (each for each in snapshot.events if each.encoding.umask):
            masked.setdefault(_lineage(snapshot, event), (snapshot, event))
    found = []
    for own in snapshots:
        others = [each for each in by_pmu[own.cpu.id] if each.document.kind != own.document.kind]
        # Only where the names are the vendor's does one name mean one thing on all its CPUs.
        named = own.events if traits_of(own.document).keeps_spelling else ()
        bare = (_lineage(own, each) for each in named if "." in each.name and not each.encoding.umask)
        kin = (masked[each] for each in bare if each in masked and masked[each][0] is not own)
        found.append(others + [replace(snapshot, events=(event,)) for snapshot, event in kin])
    return found


def _lineage(snapshot: Snapshot, event: Event) -> Hashable:
    return snapshot.document.kind, vendor_of(snapshot.cpu).name, event.unit, event.name, event.code


def of(comparison: Comparison, neighbours: Neighbours) -> list[Snapshot]:
    """The other projects' tables of the CPU: those at hand, and of other kinds those that are ingested."""
    at_hand = neighbours.get(comparison.listing.snapshot.cpu.id, ())
    kinds = {each.document.kind for each in at_hand}
    ingested = comparison.reference.peers if comparison.reference else ()
    return [*at_hand, *(each for each in ingested if each.document.kind not in kinds)]


def check(table: Table, comparison: Comparison, neighbours: Neighbours) -> Iterator[Finding]:
    snapshot, reference = comparison.listing.snapshot, comparison.reference
    if table.traits.by_vendor or not (others := of(comparison, neighbours)):
        return
    vendors = (each for each in (reference.others if reference else ()) if traits_of(each.document).by_vendor)
    listed = {unit.name for each in vendors for unit in each.units}
    entries = [
        pair.entry
        for pair in comparison.pairs
        if pair.entry
        and pair.verdict in ("right", "extra", "unknown")
        and pair.entry.unit not in listed
        and pair.entry.alias_of is None
        and not is_confirmed(pair, reference)
    ]
    disputed = set()
    for source in others:
        peer = _Peer(source, snapshot)
        for entry in entries:
            if id(entry) not in disputed and (found := peer.objection(Subject(table, snapshot, entry))):
                disputed.add(id(entry))
                yield found


class _Peer:
    def __init__(self, source: Snapshot, audited: Snapshot) -> None:
        self._key, self._is_same = vendor_of(audited.cpu).name_key, vendor_of(audited.cpu).same_count
        self._is_whole = source.cpu.id == audited.cpu.id
        named = (each for each in source.events if not each.derived)
        self._names = grouped(named, lambda each: (each.unit, self._key(each.name)))
        self._theirs, self._ours = (grouped(each.events, _number) for each in (source, audited))

    def objection(self, subject: Subject) -> Finding | None:
        entry = subject.event
        if not entry.derived and (namesakes := self._names.get((entry.unit, self._key(entry.name)))):
            if any(self._is_same(each.encoding, entry.encoding) for each in namesakes):
                return None
            other = namesakes[0]
            return misencoded(subject, other.encoding, other.origins[0], {}, subject.places[-1], rule=_RULE)
        if not self._is_whole:
            return None
        # Projects name AMD's events freely, so there only the encodings tell.
        mask = entry.encoding.umask
        if kin := self._theirs.get(_number(entry)):
            known = reduce(or_, _masks(kin))
            if not mask and 0 not in _masks(kin):
                return self._finding(subject, "always has a unit mask", kin[0])
            if mask & ~known and mask != _EVERYTHING:
                return self._finding(subject, f"has no unit mask with the bits {mask & ~known:#x}", kin[0])
        elif moved := self._moved(entry):
            return self._finding(subject, "has these unit masks under another number", moved)
        return None

    def _moved(self, entry: Event) -> Event | None:
        """The peer's event with the same unit masks, on a number that the table lacks and a digit away."""
        masks = _masks(self._ours[_number(entry)])
        numbers = (entry.code ^ digit << shift for shift in (0, 4, 8) for digit in range(1, 16))
        keys = ((entry.unit, each) for each in numbers if (entry.unit, each) not in self._ours)
        kin = (self._theirs[each] for each in keys if each in self._theirs)
        return next((each[0] for each in kin if masks != {0} and _masks(each) == masks), None)

    def _finding(self, subject: Subject, objection: str, other: Event) -> Finding:
        code, theirs = spelled(subject.event.encoding), spelled(other.encoding)
        problem = f"is {code}, but elsewhere the event {objection}: {other.name} is {theirs}"
        return subject.finding(_RULE, problem, other.origins[0], found=code)


def _number(event: Event) -> tuple[str, int]:
    return event.unit, event.code


def _masks(events: Sequence[Event]) -> set[int]:
    return {each.encoding.umask for each in events}
