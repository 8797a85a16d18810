"""What the two ways of matching share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from evgen.audit.reference import Reference
from evgen.model import Event, Origin, Snapshot
from evgen.model.encoding import Config, Encoding, EncodingError, pack
from evgen.model.traits import Traits

Key = TypeVar("Key", bound=Hashable)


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


def grouped(events: Iterable[Event], key: Callable[[Event], Key]) -> dict[Key, list[Event]]:
    groups: dict[Key, list[Event]] = {}
    for event in events:
        groups.setdefault(key(event), []).append(event)
    return groups
