"""An entry that a finding is about."""

from collections.abc import Sequence
from typing import NamedTuple

from evgen.ingest.inspection import Table
from evgen.model import Event, Origin, Snapshot
from evgen.model.diagnostic import Diagnostic, Finding, Place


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
        facts = name, self.snapshot.cpu.id, found, expected, field, self.event.unit, evidence
        return Diagnostic(rule, place or self.places[0], f"{name} {problem}", *facts).finding()
