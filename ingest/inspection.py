"""A source's lists of events, with the way back from each fact to its line, for audits and edits."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from evgen.formats.table import Format
from evgen.model import Event, Metric, Skipped, Snapshot
from evgen.model.diagnostic import Place
from evgen.model.traits import Traits


class Listing(NamedTuple):
    """A table as one CPU sees it."""

    snapshot: Snapshot
    cpu_ids: Mapping[str, Place] = {}  # those that the files themselves state
    counter_count: Place | None = None  # where the files state one


class Table(NamedTuple):
    format: Format
    path: Path  # what the format's reader takes: a file, or a folder for perf and sysfs
    listings: Sequence[Listing]  # one for each CPU that the table serves
    start: Place
    # An entry's own place and then any other that it draws on; the last one holds the event number.
    locate: Callable[[Event | Metric | Skipped], Sequence[Place]]
    whole: bool = True  # False for a part, from which nothing can be missing
    is_snapshot: bool = False  # its places are then not those of its entries' origins
    mask_group: Callable[[Event], int] = lambda _: 0  # unit masks of different groups are used together

    @property
    def traits(self) -> Traits:
        return self.format.traits


def locator(file_of: Callable[[str], Path]) -> Callable[[Event | Metric | Skipped], Sequence[Place]]:
    """A `Table.locate`, from the file that holds each origin's document."""

    def locate(entry: Event | Metric | Skipped) -> Sequence[Place]:
        origins = (entry.origin,) if isinstance(entry, Skipped) else entry.origins
        return [Place(file_of(each.document), each.line, each.pointer, each.page) for each in origins]

    return locate
