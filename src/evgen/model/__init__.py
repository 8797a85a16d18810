"""The one form that every reader produces and every generator consumes."""

from evgen.model.event import Event, Origin, PerfEntry, State
from evgen.model.metric import Metric
from evgen.model.pmu import (
    PMU_ID,
    SNAPSHOT_VERSION,
    Contradiction,
    Cpu,
    Document,
    Pmu,
    Skipped,
    Snapshot,
    Unit,
)
from evgen.system.records import Record

__all__ = [
    "PMU_ID", "SNAPSHOT_VERSION", "Contradiction", "Cpu", "Document", "Event", "Metric", "Origin",
    "PerfEntry", "Pmu", "Record", "Skipped", "Snapshot", "State", "Unit",
]  # fmt: skip
