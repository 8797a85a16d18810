"""An audit of ten times as many PMUs. Linear growth is a ratio of ten or less."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.scaling import growth
from benchmarks.timing import Work, evgen, run

_EVENTS = 30


def rows(scratch: Path) -> Iterator[tuple[str, ...]]:
    sizes = [_workspaces(scratch / f"pmus-{count}", count) for count in (50, 500)]
    for name in sizes[0]:
        yield f"Audit 50 PMUs in four formats, {name}", *growth([each[name] for each in sizes])


def _workspaces(folder: Path, count: int) -> dict[str, Work]:
    """The same made-up cores under two sets of names, with the tables of the first."""
    for prefix in ("own", "other"):
        lists = folder / prefix / "lists"
        lists.mkdir(parents=True)
        for number in range(count):
            events = [
                {"code": 0xC000 + each, "name": f"MADE_UP_{each}", "description": f"Made-up event {each}"}
                for each in range(_EVENTS)
            ]
            core = {"cpu": f"{prefix}-{number}", "architecture": "armv8-a", "cpuid": hex(0x7F000 + number)}
            (lists / f"{number}.json").write_text(json.dumps(core | {"counters": 6, "events": events}))
        run(Work(folder / prefix, [evgen("ingest", "lists")]))
    targets = [word for each in ("perf-json", "libpfm", "gator", "oprofile") for word in ("-t", each)]
    run(Work(folder / "own", [evgen("emit", *targets)]))
    audit = [evgen("audit", folder / "own/generated")]
    return {
        "under the workspace's names": Work(folder / "own", audit),
        "known only by their CPU ids": Work(folder / "other", audit),
    }
