"""Reads a manual again, to learn where a snapshot's events stand in it."""

from collections import defaultdict, deque
from collections.abc import Hashable
from functools import partial
from pathlib import Path

from evgen.ingest import ReadOptions
from evgen.ingest.manual import Geometry, Place, geometry
from evgen.model import Event, Snapshot
from evgen.system.confined import confined
from evgen.system.errors import InputError


def geometry_of(pdf: Path, snapshot: Snapshot) -> Geometry:
    """Its rows hold the snapshot's own events, as far as they are found."""
    options = ReadOptions(snapshot.cpu.id, snapshot.document.pages, tables=snapshot.document.tables)
    try:
        return _matched(confined(pdf, partial(geometry, pdf, options)), snapshot)
    except InputError:
        return Geometry({}, [])


def _matched(found: Geometry, snapshot: Snapshot) -> Geometry:
    printed: dict[Hashable, deque[list[Place]]] = defaultdict(deque)
    for event, places in found.rows:
        printed[_identity(event)].append(places)
    rows = [(event, alike.popleft()) for event in snapshot.events if (alike := printed[_identity(event)])]
    return Geometry(found.pages, rows)


def _identity(event: Event) -> Hashable:
    return event.unit, event.encoding, event.origins[0].page
