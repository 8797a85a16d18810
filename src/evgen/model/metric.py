"""A metric: a named formula over events and other metrics."""

from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta

from evgen.model.event import Origin
from evgen.system.records import Record

# When perf must not put a metric's events in one group, in the words of its tables.
Constraint = Literal["NO_GROUP_EVENTS", "NO_GROUP_EVENTS_NMI", "NO_GROUP_EVENTS_SMT", "NO_THRESHOLD_AND_NMI"]


class Metric(Record, frozen=True):
    """Formulas are kept as text in perf's syntax, so that only commands that use them pay for parsing."""

    name: Annotated[str, Meta(min_length=1)]
    formula: str
    origins: Annotated[tuple[Origin, ...], Meta(min_length=1)]
    unit: str = "cpu"
    summary: str = ""
    description: str = ""
    groups: tuple[str, ...] = ()
    parent: str | None = None  # in the top-down tree
    scale: str | None = None  # a factor and a unit for display, such as "100%"
    threshold: str | None = None  # a formula that is true where the value deserves attention
    constraint: Constraint | None = None
    default_group: str | None = None  # the heading under which a plain `perf stat` shows it
    ungrouped_in: tuple[str, ...] = ()  # the metric groups whose events perf is not to group by metric
    standard: bool = False  # it is one of the architecture's standard metrics in perf's tables
    revision: str | None = None  # the first revision of the core that the formula holds for
    topic: str | None = None  # its file in perf's tables, without `.json`
    carried: Mapping[str, str] = {}  # further keys of its entry there
    withheld: str = ""  # why it is not emitted

    @property
    def key(self) -> tuple[str, str]:
        """perf tells metrics apart by unit, and by name in any case."""
        return self.unit, self.name.lower()
