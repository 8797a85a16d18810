"""Which of a core's events stand for perf's generic ones, such as `branch-misses`."""

from collections.abc import Mapping as MappingType
from collections.abc import Sequence
from typing import Any, NamedTuple

from evgen.model import Event, Origin, Pmu, Unit
from evgen.model.encoding import Encoding
from evgen.system import data
from evgen.system.data import fits
from evgen.system.errors import EvgenError, unknown
from evgen.vendors.arm import arch_events

# perf's names, with the endings of the kernel's constants for them.
HARDWARE = {
    "cpu-cycles": "CPU_CYCLES",
    "instructions": "INSTRUCTIONS",
    "cache-references": "CACHE_REFERENCES",
    "cache-misses": "CACHE_MISSES",
    "branch-instructions": "BRANCH_INSTRUCTIONS",
    "branch-misses": "BRANCH_MISSES",
    "bus-cycles": "BUS_CYCLES",
    "stalled-cycles-frontend": "STALLED_CYCLES_FRONTEND",
    "stalled-cycles-backend": "STALLED_CYCLES_BACKEND",
    "ref-cycles": "REF_CPU_CYCLES",
}
_CACHES = {
    "L1-dcache": "L1D",
    "L1-icache": "L1I",
    "LLC": "LL",
    "dTLB": "DTLB",
    "iTLB": "ITLB",
    "branch": "BPU",
    "node": "NODE",
}
_OPERATIONS = {
    "loads": ("OP_READ", "RESULT_ACCESS"),
    "load-misses": ("OP_READ", "RESULT_MISS"),
    "stores": ("OP_WRITE", "RESULT_ACCESS"),
    "store-misses": ("OP_WRITE", "RESULT_MISS"),
    "prefetches": ("OP_PREFETCH", "RESULT_ACCESS"),
    "prefetch-misses": ("OP_PREFETCH", "RESULT_MISS"),
}
CACHE = {
    f"{cache}-{operation}": (constant, *indexes)
    for cache, constant in _CACHES.items()
    for operation, indexes in _OPERATIONS.items()
}
_SPELLINGS = {name.lower(): name for name in (*HARDWARE, *CACHE)} | {
    "cycles": "cpu-cycles",
    "branches": "branch-instructions",
}


class Mapping(NamedTuple):
    generic: str  # a key of HARDWARE or CACHE
    event: Event
    reason: str  # continues a sentence that starts with the event's name
    loose: bool  # the event counts more, less or something else than the generic name promises


def mappings(pmu: Pmu, unit: Unit, events: Sequence[Event] | None = None) -> list[Mapping]:
    """The generic events that a core unit supports, chosen from `events` (by default, from all)."""
    overrides = _overrides(pmu)
    if unit.kind != "core":
        return []
    own = [each for each in (pmu.emitted() if events is None else events) if each.unit == unit.name]
    finder = _Finder(pmu, unit, own)
    chosen: dict[str, Mapping] = {}
    for row in data.toml("vendors/generic-events.toml").get(
        "arm" if pmu.cpu.is_arm else pmu.cpu.architecture, ()
    ):
        applies = row["generic"] not in chosen and fits(row, pmus=pmu.id, architectures=pmu.cpu.architecture)
        if applies and (event := finder.find(row)):
            chosen[row["generic"]] = Mapping(row["generic"], event, row["reason"], row.get("loose", False))
    for generic, name in overrides.items():
        if not name:
            chosen.pop(generic, None)
        elif event := _called(name, own):
            chosen[generic] = Mapping(generic, event, "is named in the corrections file", False)
    return [chosen[generic] for generic in (*HARDWARE, *CACHE) if generic in chosen]


def _overrides(pmu: Pmu) -> dict[str, str]:
    """The user's choices, checked, under the names of HARDWARE and CACHE."""
    if not pmu.generic:
        return {}
    usable = [each for each in pmu.emitted() if pmu.units[each.unit].kind == "core"]
    checked = {}
    for generic, name in pmu.generic.items():
        where = f"[generic] in the corrections of {pmu.id}"
        if generic.lower() not in _SPELLINGS:
            raise EvgenError(f"{where}: {unknown('generic event', generic, _SPELLINGS.values())}")
        if name and not _called(name, usable):
            raise EvgenError(f"{where}: {unknown('core event', name, (each.name for each in usable))}")
        checked[_SPELLINGS[generic.lower()]] = name
    return checked


def _called(name: str, events: Sequence[Event]) -> Event | None:
    wanted = name.upper()
    return next((each for each in events if wanted in map(str.upper, (each.name, *each.aliases))), None)


class _Finder:
    """Finds the event that a row of the data means."""

    def __init__(self, pmu: Pmu, unit: Unit, events: Sequence[Event]) -> None:
        self._cpu, self._unit = pmu.cpu, unit
        # Of several events with one key, the first that is not deprecated wins.
        worst_first = sorted(events, key=lambda event: event.state != "ok")[::-1]
        self._by_encoding = {event.encoding: event for event in worst_first}
        self._by_name = {event.name.upper(): event for event in worst_first}

    def find(self, row: MappingType[str, Any]) -> Event | None:
        if "code" in row:
            umask, code = divmod(row["code"], 0x100)
            encoding = Encoding(event=code, umask=umask)
            if encoding not in self._by_encoding and "driver" in row:
                return Event(HARDWARE[row["generic"]], encoding, (Origin(row["driver"]),), self._unit.name)
            return self._by_encoding.get(encoding)
        named = self._architectural if self._cpu.is_arm else self._by_name.get
        return next(filter(None, map(named, row["events"])), None)

    def _architectural(self, name: str) -> Event | None:
        """The event at the architecture's number for the name, if the number means that on this core."""
        standard = arch_events.named(name)
        event = self._by_encoding.get(Encoding(event=standard.code)) if standard else None
        if event is None or event.code in arch_events.defined_events(self._cpu):
            return event
        return event if not event.derived and arch_events.named(event.name) == standard else None
