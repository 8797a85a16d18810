"""Which source has which event, and where they disagree."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from evgen.model import Document, Event, Origin, Pmu
from evgen.query import Claim, claims


class Column(NamedTuple):
    """One source or, like Intel's core and uncore files, several that are released together."""

    kind: str
    revision: str | None
    units: frozenset[str]


class Cell(NamedTuple):
    verdict: Literal["agrees", "differs", "missing", "elsewhere"]  # the last: it lacks the whole unit
    claims: Sequence[Claim] = ()


class _Spot:
    """A source's events on one page or line, which in a file without line breaks are all of them."""

    def __init__(self) -> None:
        self._events: dict[object, list[Event]] = {}

    def add(self, event: Event) -> None:
        for key in (event.name.upper(), event.encoding, None):
            self._events.setdefault(key, []).append(event)

    def like(self, event: Event) -> list[Event]:
        return self._events.get(event.name.upper()) or self._events.get(event.encoding) or self._events[None]


class Coverage:
    def __init__(self, pmu: Pmu) -> None:
        self._documents = [source.document for source in pmu.sources]
        self._by_origin: dict[Origin, dict[int, _Spot]] = defaultdict(lambda: defaultdict(_Spot))
        units: dict[tuple[str, str | None], set[str]] = defaultdict(set)
        for rank, source in enumerate(pmu.sources):
            units[_release(source.document)].update(unit.name for unit in source.units)
            for event in source.events:
                self._by_origin[event.origins[0]][rank].add(event)
        self.columns = [Column(*release, frozenset(names)) for release, names in units.items()]

    def claims(self, event: Event) -> list[Claim]:
        """What each source says of the event, the highest rank first."""
        candidates: dict[int, list[Event]] = defaultdict(list)
        for origin in event.origins:
            for rank, spot in self._by_origin.get(origin, {}).items():
                candidates[rank] += spot.like(event)
        return list(claims(event, [(self._documents[rank], candidates[rank]) for rank in sorted(candidates)]))

    def cells(self, event: Event, claims: Sequence[Claim]) -> list[Cell]:
        cells = []
        for column in self.columns:
            own = [claim for claim in claims if _release(claim.document) == column[:2]]
            if own:
                cells.append(Cell("differs" if any(each.disagrees for each in own) else "agrees", own))
            else:
                cells.append(Cell("missing" if event.unit in column.units else "elsewhere"))
        return cells


def _release(document: Document) -> tuple[str, str | None]:
    return document.kind, document.revision
