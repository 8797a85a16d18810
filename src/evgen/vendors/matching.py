"""Finds the workspace's event for each entry of a table, and tells whether the two count the same."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol, TypeVar

from evgen.model import Event, Origin, Pmu, Snapshot
from evgen.model.encoding import Config, Encoding, EncodingError, pack
from evgen.model.traits import Traits
from evgen.vendors import near_names

Key = TypeVar("Key", bound=Hashable)


_SEPARATORS = re.compile(r"[^A-Z0-9]+")


class Reference(Protocol):
    """The workspace's PMU, as it stands to the table."""

    pmu: Pmu
    above: list[Snapshot]  # the sources that outrank the table

    def knows(self, event: Event) -> bool:
        """Whether the event is one of the CPU's by some other word than the table's own."""

    def decides(self, event: Event) -> bool:
        """Whether an entry that differs from the event is thereby wrong."""

    def demands(self, event: Event) -> bool:
        """Whether a complete table has the event."""


class Match(NamedTuple):
    entry: Event
    truth: Event | None = None
    expected: Encoding | None = None  # None if the entry counts what `truth` does
    excused: bool = False  # a tool's own device, such as an alias, which no vendor would list


def overruled(entry: Event, right: Encoding, architecture: Origin) -> Match:
    """An entry that no source names, and that the architecture encodes otherwise."""
    return Match(entry, Event(entry.name, right, (architecture,), entry.unit), right)


def offered(matches: Sequence[Match]) -> set[tuple[str, Encoding]]:
    """What the table counts once it is mended. An alias of a wrong entry will go with that entry."""
    wrong = {each.entry.encoding for each in matches if each.expected}
    return {
        (truth.unit, truth.encoding)
        for entry, truth, expected, _ in matches
        if truth and (expected or not entry.alias_of or entry.encoding not in wrong)
    }


class Matcher(ABC):
    def __init__(self, traits: Traits, snapshot: Snapshot, reference: Reference) -> None:
        self.traits, self.entries, self.reference = traits, snapshot.events, reference
        self.pmu = reference.pmu
        self._formats = {unit.name: unit.format for unit in snapshot.units}

    @abstractmethod
    def match(self) -> tuple[list[Match], list[Event]]:
        """A match for each entry, and the events that the table does not offer."""

    def final(self, unit: str, encoding: Encoding, *, of_entry: bool = False) -> Config | Encoding:
        """What the kernel is given, if the layout is known: different terms can set the same bits."""
        own = self._formats.get(unit) if of_entry else None
        fields = own or (self.pmu.units[unit].format if unit in self.pmu.units else None)
        try:
            return pack(encoding, fields) if fields else encoding
        except EncodingError:
            return encoding

    def same_bits(self, entry: Event, encoding: Encoding) -> bool:
        if entry.encoding == encoding and not self._formats.get(entry.unit):
            return True
        return self.final(entry.unit, entry.encoding, of_entry=True) == self.final(entry.unit, encoding)


class NameMatcher(Matcher):
    """Several events can share an encoding, so the name decides."""

    def match(self) -> tuple[list[Match], list[Event]]:
        exact = grouped(self.pmu.events, lambda each: (each.unit, each.name.upper()))
        matches = []
        for entry in self.entries:
            namesakes = exact.get((entry.unit, entry.name.upper()))
            if not namesakes or not self._agrees(entry, namesakes[0]):
                namesakes = self._namesakes(entry, namesakes or [])
            matches.append(self._judged(entry, namesakes) if namesakes else self.nameless(entry))
        absent = list(self.unmatched(matches, offered(matches)))
        if placed := self._placed_strays(matches, absent):
            matches = [placed.get(index, each) for index, each in enumerate(matches)]
            absent = list(self.unmatched(matches, offered(matches)))
        return matches, absent

    def name_key(self, name: str) -> str:
        return plain_name(name)

    def namesakes(self, unit: str, name: str) -> list[Event]:
        return self._names.get((unit, self.name_key(name)), [])

    def selectors(self, event: Event) -> Sequence[Encoding]:
        """Every encoding that leads to the event."""
        return (*event.alternatives, event.encoding)

    def equivalents(self, entry: Event, truth: Event) -> Iterable[Encoding]:
        """What else an entry for the event may encode."""
        return ()

    def expected(self, entry: Event, truth: Event) -> Encoding:
        return truth.encoding

    def nameless(self, entry: Event) -> Match:
        """For an entry whose name no source has."""
        truth = self._encodings.get((entry.unit, self.final(entry.unit, entry.encoding, of_entry=True)))
        return Match(entry, truth, excused=self.is_tools_own(entry))

    def is_tools_own(self, entry: Event) -> bool:
        """An alias, or one of the kernel's names, such as `mem-loads`."""
        is_drivers = self.traits.lists_driver_events and "-" in entry.name
        return entry.derived or entry.alias_of is not None or is_drivers

    def unmatched(self, matches: Sequence[Match], counted: set[tuple[str, Encoding]]) -> Iterator[Event]:
        named = {id(each.truth) for each in matches}
        # With a modifier, the user puts together what the vendor lists one by one.
        open_terms = {each.entry.modifier for each in matches}
        for event in self.pmu.events:
            is_counted = not self.traits.keeps_spelling and (event.unit, event.encoding) in counted
            if id(event) not in named and not is_counted and open_terms.isdisjoint(event.encoding):
                yield event

    @cached_property
    def _names(self) -> dict[tuple[str, str], list[Event]]:
        names = grouped(self.pmu.events, lambda each: (each.unit, self.name_key(each.name)))
        for event in self.pmu.events:
            for alias in event.aliases:
                names.setdefault((event.unit, self.name_key(alias)), [event])
        return names

    @cached_property
    def _encodings(self) -> dict[tuple[str, Config | Encoding], Event]:
        known = filter(self.reference.knows, reversed(self.pmu.events))
        return {
            (each.unit, self.final(each.unit, way)): each for each in known for way in self.selectors(each)
        }

    def _placed_strays(self, matches: Sequence[Match], absent: Sequence[Event]) -> dict[int, Match]:
        """An entry under the tool's own name that selects no event, or one that another entry has, may be
        named much like an event that the table lacks."""
        if self.traits.keeps_spelling or self.traits.by_vendor:
            return {}
        named = {id(truth) for entry, truth, *_ in matches if truth and self._is_namesake(entry, truth)}
        lacking = [each for each in absent if self.reference.demands(each) and self.reference.decides(each)]
        strays = {
            index: entry
            for index, (entry, truth, expected, excused) in enumerate(matches)
            if not (expected or excused)
            and (truth is None or (id(truth) in named and not self._is_namesake(entry, truth)))
        }
        return {
            index: self._judged(strays[index], [truth])
            for index, truth in near_names.intended(strays, lacking, self.pmu.events)
        }

    def _is_namesake(self, entry: Event, truth: Event) -> bool:
        return any(each is truth for each in self.namesakes(entry.unit, entry.name))

    def _namesakes(self, entry: Event, exact: Sequence[Event]) -> list[Event]:
        """The vendor's event under another spelling comes before the table's own copy in the workspace."""
        known = [each for each in exact if self.reference.knows(each)]
        if entry.derived or (known and self.traits.keeps_spelling):
            return known
        return known + [each for each in self.namesakes(entry.unit, entry.name) if self.reference.knows(each)]

    def _judged(self, entry: Event, namesakes: Sequence[Event]) -> Match:
        for truth in namesakes:
            is_exact = self.traits.by_vendor and not entry.filter_register
            others = () if is_exact else self.equivalents(entry, truth)
            if self._agrees(entry, truth) or any(self.same_bits(entry, each) for each in others):
                return Match(entry, truth)
        return Match(entry, namesakes[0], self.expected(entry, namesakes[0]))

    def _agrees(self, entry: Event, truth: Event) -> bool:
        ways = (truth.encoding, *truth.alternatives)
        if not self.reference.knows(truth) or (
            self.traits.by_vendor and not set(entry.alternatives) <= set(ways)
        ):
            return False
        return any(self.same_bits(entry, each) for each in ways)


def plain_name(name: str) -> str:
    """Each tool has its own separators."""
    return _SEPARATORS.sub("_", name.upper()).strip("_")


def grouped(events: Iterable[Event], key: Callable[[Event], Key]) -> dict[Key, list[Event]]:
    groups: dict[Key, list[Event]] = {}
    for event in events:
        groups.setdefault(key(event), []).append(event)
    return groups
