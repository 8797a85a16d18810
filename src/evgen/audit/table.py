"""A list of events under audit, with the way back from each fact to its line."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.audit.finding import Finding, Place, finding
from evgen.model import Event, Origin, Skipped, Snapshot


class Listing(NamedTuple):
    """A table as one CPU sees it."""

    snapshot: Snapshot
    cpu_ids: Mapping[str, Place] = {}  # those that the files themselves state
    counter_count: Place | None = None  # where the files state one


class Table(NamedTuple):
    format: str  # a key of `evgen.ingest.READERS`
    path: Path  # what the format's reader takes: a file, or a folder for perf and sysfs
    listings: Sequence[Listing]  # one for each CPU that the table serves
    start: Place
    # An entry's own place and then any other that it draws on; the last one holds the event number.
    locate: Callable[[Event | Skipped], Sequence[Place]]
    whole: bool = True  # False for a part, from which nothing can be missing
    is_snapshot: bool = False  # its places are then not those of its entries' origins


class Loaded(NamedTuple):
    """A source's tables, and the faults that are plain from its text."""

    tables: Sequence[Table] = ()
    findings: Sequence[Finding] = ()


def locator(file_of: Callable[[str], Path]) -> Callable[[Event | Skipped], Sequence[Place]]:
    """A `Table.locate`, from the file that holds each origin's document."""

    def locate(entry: Event | Skipped) -> Sequence[Place]:
        origins = entry.origins if isinstance(entry, Event) else (entry.origin,)
        return [Place(file_of(each.document), each.line, each.pointer, each.page) for each in origins]

    return locate


class Subject(NamedTuple):
    """An event of a table, or one that it lacks."""

    table: Table
    snapshot: Snapshot
    event: Event

    @property
    def places(self) -> Sequence[Place]:
        return self.table.locate(self.event)

    def finding(
        self,
        rule: str,
        problem: str,
        evidence: Origin | None = None,
        *,
        found: str | None = None,
        expected: str | None = None,
        field: str | None = None,
        place: Place | None = None,
    ) -> Finding:
        """`problem` continues a sentence that starts with the event's name."""
        name = self.event.name
        if self.table.is_snapshot and place != self.table.start:
            problem += f" (read from {self.event.origins[0]})"
        return replace(
            finding(rule, place or self.places[0], f"{name} {problem}", name),
            pmu=self.snapshot.cpu.id,
            unit=self.event.unit,
            found=found,
            expected=expected,
            field=field,
            evidence=evidence,
        )
