"""The spellings of perf's generic events, in perf and in libpfm4."""

import re
from collections.abc import Sequence

from evgen.vendors.generic_events import CACHE, HARDWARE

# Those of perf's parse-events.l and evsel.c, by the word that evgen's names are made of.
_HARDWARE = {name: name for name in HARDWARE} | {
    "cycles": "cpu-cycles",
    "branches": "branch-instructions",
    "idle-cycles-frontend": "stalled-cycles-frontend",
    "idle-cycles-backend": "stalled-cycles-backend",
}
_CACHES = {
    "L1-dcache": "l1-dcache|l1-d|l1d|l1-data",
    "L1-icache": "l1-icache|l1-i|l1i|l1-instruction",
    "LLC": "llc|l2",
    "dTLB": "dtlb|d-tlb|data-tlb",
    "iTLB": "itlb|i-tlb|instruction-tlb",
    "branch": "branch|branches|bpu|btb|bpc",
    "node": "node",
}
_OPERATIONS = {
    "load": "loads?|read",
    "store": "stores?|write",
    "prefetch": "prefetch|prefetches|speculative-read|speculative-load",
}
_RESULTS = {"access": "refs|reference|ops|access", "miss": "miss|misses"}
_WORD = "|".join([*_OPERATIONS.values(), *_RESULTS.values()])
_CACHE_EVENT = f"({'|'.join(_CACHES.values())})(?:-({_WORD}))?(?:-({_WORD}))?"

SOFTWARE = frozenset(
    {"cpu-clock", "task-clock", "page-faults", "faults", "minor-faults", "major-faults", "context-switches"}
    | {"cs", "cpu-migrations", "migrations", "alignment-faults", "emulation-faults", "dummy", "bpf-output"}
    | {"cgroup-switches", "duration_time", "user_time", "system_time"}
)


def generic_name(parts: Sequence[str]) -> str | None:
    """The key of HARDWARE or CACHE that a name and its unit masks stand for."""
    first, *umasks = (each.lower() for each in parts)
    if constant := first.partition("perf_count_hw_")[2].upper():
        hardware = (name for name, own in HARDWARE.items() if own == constant and not umasks)
        caches = (name.removesuffix("-loads") for name, own in CACHE.items() if f"CACHE_{own[0]}" == constant)
        first = next(hardware, None) or "-".join([next(caches, "?"), *umasks]).lower()
        if umasks == ["miss"]:  # `branch-miss` is no hardware event
            first += "-load"
    elif umasks:
        return None
    return _HARDWARE.get(first) or _cache_event(first)


def _cache_event(name: str) -> str | None:
    match = re.fullmatch(_CACHE_EVENT, name)
    if not match:
        return None
    (cache,), operations, results = (
        [key for word in words if word for key, pattern in table.items() if re.fullmatch(pattern, word)]
        for table, words in (
            (_CACHES, [match[1]]),
            (_OPERATIONS, match.groups()[1:]),
            (_RESULTS, match.groups()[1:]),
        )
    )
    operation = operations[0] if operations else "load"
    if results[:1] == ["miss"]:
        return f"{cache}-{operation}-misses"
    return f"{cache}-{operation}{'es' if operation == 'prefetch' else 's'}"
