"""Reads a manual again, to learn where a snapshot's events stand in it."""

from collections import defaultdict, deque
from collections.abc import Hashable
from contextlib import suppress
from functools import partial
from pathlib import Path

from evgen.ingest import ReadOptions
from evgen.ingest.manual import Geometry, Place, geometry
from evgen.model import Event, Snapshot
from evgen.system.confined import confined
from evgen.system.errors import InputError


def geometry_of(pdf: Path, snapshot: Snapshot) -> Geometry:
    """Its rows hold the snapshot's own events, as far as they are found."""
    cited = [event.origins[0].page or 1 for event in snapshot.events] or [1]
    best = Geometry({}, [])
    # A snapshot does not say whether it was made with --pages. Its last row may end a page after it starts.
    for pages in (None, (min(cited), max(cited) + 1), (min(cited), max(cited))):
        with suppress(InputError):
            seen = confined(pdf, partial(geometry, pdf, ReadOptions(snapshot.cpu.id, pages)))
            found = _matched(seen, snapshot)
            best = max(best, found, key=lambda each: len(each.rows))
        if len(best.rows) == len(snapshot.events):
            break
    return best


def _matched(found: Geometry, snapshot: Snapshot) -> Geometry:
    printed: dict[Hashable, deque[list[Place]]] = defaultdict(deque)
    for event, places in found.rows:
        printed[_identity(event)].append(places)
    rows = [(event, alike.popleft()) for event in snapshot.events if (alike := printed[_identity(event)])]
    return Geometry(found.pages, rows)


def _identity(event: Event) -> Hashable:
    return event.unit, event.encoding, event.origins[0].page
