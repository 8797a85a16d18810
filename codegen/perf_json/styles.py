"""Which vendors' tables have a style of their own."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from evgen.codegen.perf_json import intel, plain
from evgen.model import Cpu, Event, Pmu, Unit
from evgen.vendors import vendor_of


class Style(Protocol):
    def tables(
        self, pmu: Pmu, events: Sequence[Event], standard: Mapping[str, int] | None
    ) -> dict[str, list[Any]]:
        """The entries by topic."""

    def further_tables(self, pmu: Pmu) -> dict[str, list[Any]]:
        """The files that hold neither events nor metrics."""

    def topic(self, pmu: Pmu, event: Event) -> str:
        """The name, without `.json`, of the file that the event goes in."""

    def unit_obstacle(self, unit: Unit) -> str | None:
        """Why no entry could reach the unit's kernel PMU."""


_STYLES: dict[str, Style] = {"intel": intel}


def style_of(cpu: Cpu) -> Style:
    return _STYLES.get(vendor_of(cpu).name, plain)
