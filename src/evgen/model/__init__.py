"""The one form that every reader produces and every generator consumes."""

from evgen.model.event import Event, Origin, State
from evgen.model.pmu import (
    PDF_KINDS,
    PMU_ID,
    SNAPSHOT_VERSION,
    Contradiction,
    Cpu,
    Document,
    Pmu,
    Skipped,
    Snapshot,
    SourceKind,
    Unit,
)
from evgen.system.records import Record

__all__ = [
    "PDF_KINDS", "PMU_ID", "SNAPSHOT_VERSION", "Contradiction", "Cpu", "Document", "Event", "Origin", "Pmu",
    "Record", "Skipped", "Snapshot", "SourceKind", "State", "Unit",
]  # fmt: skip
