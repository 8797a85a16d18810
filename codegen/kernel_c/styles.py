"""How each vendor's core driver writes its tables."""

from collections.abc import Callable
from typing import NamedTuple

from evgen.model import Cpu, Pmu, Unit
from evgen.vendors import vendor_of
from evgen.vendors.arm import arch_events


class Style(NamedTuple):
    maps: str | None = None  # the template of its generic event maps
    cache_words: int = 1  # of `perf_event_attr` that its cache map holds
    x86_core: bool = False  # it uses arch/x86/events/perf_event.h for its attributes and constraints
    wants_strings: Callable[[Cpu], bool] = lambda cpu: False  # even for attributes that are one number


_STYLES = {
    "arm": Style(
        "arm_maps.c.j2", wants_strings=lambda cpu: arch_events.pmu_version(cpu) in ("pmuv1", "pmuv2")
    ),
    "intel": Style("x86_maps.c.j2", cache_words=2, x86_core=True),
}


def style_of(pmu: Pmu) -> Style:
    return _STYLES.get(vendor_of(pmu.cpu).name, Style())


def is_x86_core(pmu: Pmu, unit: Unit) -> bool:
    return style_of(pmu).x86_core and unit.kind == "core"
