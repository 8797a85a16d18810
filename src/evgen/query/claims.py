"""What each source says about a merged event."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from evgen.model import Cpu, Document, Event, Origin, Pmu, Record
from evgen.vendors import vendor_of


class Claim(Record, frozen=True):
    """What one source says about an event."""

    document: Document
    event: Event
    gave: tuple[str, ...]  # the facts that the merged event has from it
    disagrees: tuple[str, ...]  # such as "encoding event=0x52"


class _Spot:
    """A source's events on one page or line, which in a file without line breaks are all of them."""

    def __init__(self) -> None:
        self._events: dict[object, list[Event]] = {}

    def add(self, event: Event) -> None:
        for key in (event.name.upper(), event.encoding, None):
            self._events.setdefault(key, []).append(event)

    def like(self, event: Event) -> list[Event]:
        return self._events.get(event.name.upper()) or self._events.get(event.encoding) or self._events[None]


class Claims:
    """A PMU's sources, indexed by origin."""

    def __init__(self, pmu: Pmu, events: Iterable[Event] | None = None) -> None:
        """With `events`, it answers for those alone."""
        self._pmu = pmu
        wanted = None if events is None else {origin for each in events for origin in each.origins}
        self._by_origin: dict[Origin, dict[int, _Spot]] = defaultdict(lambda: defaultdict(_Spot))
        for rank, source in enumerate(pmu.sources):
            for event in source.events:
                if wanted is None or event.origins[0] in wanted:
                    self._by_origin[event.origins[0]][rank].add(event)

    def about(self, event: Event) -> list[Claim]:
        """The highest rank first."""
        candidates: dict[int, list[Event]] = defaultdict(list)
        for origin in event.origins:
            for rank, spot in self._by_origin.get(origin, {}).items():
                candidates[rank] += spot.like(event)
        sources = [(self._pmu.sources[rank].document, candidates[rank]) for rank in sorted(candidates)]
        return list(_claims(self._pmu.cpu, event, sources))


def _claims(cpu: Cpu, event: Event, sources: Iterable[tuple[Document, Iterable[Event]]]) -> Iterator[Claim]:
    unclaimed = {"encoding": event.encoding, "name": event.name, "state": event.state, "text": event.text}
    for document, candidates in sources:
        # One line can give several events, as with unit masks and gator's options.
        here = [each for each in candidates if all(origin in event.origins for origin in each.origins)]
        named = [each for each in here if each.name.upper() == event.name.upper()]
        numbered = [each for each in here if each.encoding == event.encoding]
        # A pointer may lead to another event in another revision.
        for said in named or numbered or [each for each in here if each.origins[0].pointer is None]:
            gave = tuple(fact for fact, value in unclaimed.items() if value and getattr(said, fact) == value)
            # Only the text can come from a lower source; a name that the highest lacks is the architecture's.
            unclaimed = {"text": event.text} if "text" in unclaimed and "text" not in gave else {}
            yield Claim(document, said, gave, tuple(_disagreements(said, event, cpu)))


def _disagreements(said: Event, event: Event, cpu: Cpu) -> Iterator[str]:
    if said.encoding != event.encoding and not vendor_of(cpu).is_cycle_counter(said):
        yield f"encoding {said.encoding}"
    if not said.derived and said.name.upper() not in map(str.upper, (event.name, *event.aliases)):
        yield f"name {said.name}"
    if said.state != event.state:
        yield f"state {said.state}"
    if said.counters and event.counters and said.counters != event.counters:
        yield f"counters {said.counters}"
