"""Which of a core's events stand for perf's generic ones, such as `branch-misses`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evgen.model import Cpu, Event, Origin, Pmu, Unit
from evgen.model.encoding import Encoding
from evgen.system import data
from evgen.system.data import fits
from evgen.system.errors import EvgenError, unknown
from evgen.vendors import vendor_of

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


class GenericEvent(NamedTuple):
    generic: str  # a key of HARDWARE or CACHE
    event: Event
    reason: str  # continues a sentence that starts with the event's name
    loose: bool  # the event counts more, less or something else than the generic name promises


def mappings(pmu: Pmu, unit: Unit, events: Sequence[Event] | None = None) -> list[GenericEvent]:
    """The generic events that a core unit supports, chosen from `events` (by default, from all)."""
    overrides = _overrides(pmu)
    if unit.kind != "core":
        return []
    own = [each for each in (pmu.emitted() if events is None else events) if each.unit == unit.name]
    rows = _rows(pmu.cpu)
    names = {name for row in rows for name in row.get("events", ())}
    numbers = {row["code"] & 0xFF for row in rows if "code" in row}
    is_by_number = vendor_of(pmu.cpu).by_number
    likely = (e for e in own if is_by_number or e.name.upper() in names or e.encoding.event in numbers)
    best_first = sorted(likely, key=lambda event: event.state != "ok")
    chosen: dict[str, GenericEvent] = {}
    for row in rows:
        if row["generic"] not in chosen and (event := _find(row, pmu.cpu, unit, best_first)):
            chosen[row["generic"]] = GenericEvent(
                row["generic"], event, row["reason"], row.get("loose", False)
            )
    for generic, name in overrides.items():
        if not name:
            chosen.pop(generic, None)
        elif event := _called(name, own):
            chosen[generic] = GenericEvent(generic, event, "is named in the corrections file", False)
    return [chosen[generic] for generic in (*HARDWARE, *CACHE) if generic in chosen]


def why_unmapped(pmu: Pmu, generic: str) -> str:
    """For a generic event that `mappings` gives nothing for."""
    if generic in _overrides(pmu):
        return "the corrections file gives it none here"
    if not (rows := _rows(pmu.cpu)):
        return "evgen does not know which events this vendor's driver takes for the generic ones"
    own = [row for row in rows if row["generic"] == generic]
    wanted = [name for row in own for name in row.get("events") or [f"an event {row['code']:#x}"]]
    if not wanted:
        return "no event of this core is known to count that"
    return f"that takes {' or '.join(dict.fromkeys(wanted))}, which the sources do not give this core"


def _rows(cpu: Cpu) -> list[Mapping[str, Any]]:
    rows = data.optional_toml(f"vendors/{vendor_of(cpu).name}/generic-events.toml").get("event", ())
    return [row for row in rows if fits(row, pmus=cpu.id, architectures=cpu.architecture)]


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


def _find(row: Mapping[str, Any], cpu: Cpu, unit: Unit, events: Sequence[Event]) -> Event | None:
    """The event that a row of the data means."""
    if "code" not in row:
        return next(
            filter(None, (vendor_of(cpu).generic_event(name, cpu, events) for name in row["events"])), None
        )
    umask, code = divmod(row["code"], 0x100)
    encoding = Encoding(event=code, umask=umask)
    listed = next((each for each in events if each.encoding == encoding), None)
    if listed or "driver" not in row:
        return listed
    return Event(HARDWARE[row["generic"]], encoding, (Origin(row["driver"]),), unit.name)
