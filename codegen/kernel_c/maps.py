"""The tables that turn perf's generic events into a core's own."""

from collections.abc import Sequence
from typing import NamedTuple

from evgen.codegen import Omission
from evgen.codegen.kernel_c import pmuv3
from evgen.codegen.kernel_c.layout import comment
from evgen.codegen.kernel_c.styles import style_of
from evgen.model import Event, Pmu, Unit
from evgen.vendors import generic_events


class MapEntry(NamedTuple):
    comment: str
    designator: str
    config: str
    config1: str | None


class Maps(NamedTuple):
    hardware: list[MapEntry]
    cache: list[MapEntry]
    omitted: list[Omission]


def maps(pmu: Pmu, unit: Unit, events: Sequence[Event]) -> Maps:
    result = Maps([], [], [])
    for mapping in generic_events.mappings(pmu, unit, events):
        is_cache = mapping.generic in generic_events.CACHE
        config = pmu.config(mapping.event)
        words = style_of(pmu).cache_words if is_cache else 1
        if not style_of(pmu).maps or config is None or any(config[words:]):
            result.omitted.append(
                Omission(mapping.event.name, "a generic event map cannot hold its encoding")
            )
            continue
        if is_cache:
            table, index = (
                result.cache,
                "".join(f"[C({each})]" for each in generic_events.CACHE[mapping.generic]),
            )
        else:
            table, index = result.hardware, f"[PERF_COUNT_HW_{generic_events.HARDWARE[mapping.generic]}]"
        text = f"{'Loose fit: ' * mapping.loose}{mapping.event.name} {mapping.reason}."
        extra = f"{config.config1:#x}" if config.config1 else None
        number = pmuv3.macro(pmu, mapping.event) or f"{config.config:#06x}"
        table.append(MapEntry(comment(text), index, number, extra))
    return result
