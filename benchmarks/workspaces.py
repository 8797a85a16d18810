"""The workspaces that benchmarks run in."""

import json
import subprocess
from pathlib import Path

from benchmarks.timing import Work, evgen, python, run

TREES = ("trm", "intel", "arm-data", "arm-telemetry", "gator", "oprofile")
TARGETS = ("kernel-c", "libpfm", "perf-json")

_ACCEPT_DRAFTS = """
from evgen import Workspace
for pmu in Workspace().pmus():
    if pmu.contradictions:
        with open(f"sources/{pmu.id}/corrections.toml", "w") as file:
            file.write("\\n".join(each.correction for each in pmu.contradictions))
"""


def whole_corpus(corpus: Path, folder: Path) -> Path:
    """Every tree ingested, its drafted corrections and own errors accepted, and three targets in sync."""
    if not folder.exists():
        folder.mkdir(parents=True)
        inputs = [f"[[input]]\npath = {json.dumps(str(corpus / tree))}\n" for tree in TREES]
        targets = [f'[[target]]\nname = "{name}"\n' for name in TARGETS]
        (folder / "evgen.toml").write_text("\n".join(['baseline = "baseline.toml"', *inputs, *targets]))
        (folder / "baseline.toml").touch()
        ingest = evgen("ingest", *(corpus / tree for tree in TREES))
        accept = evgen("audit", "--severity", "error", "--accept", "As published")
        run(Work(folder, [ingest, python(_ACCEPT_DRAFTS), evgen("sync"), accept]))
    return folder


def event_pages(manual: Path, folder: Path) -> list[int]:
    """The pages on which a manual's events stand; none if it lists no events."""
    run(Work(folder, [evgen("ingest", manual)], ["sources"], statuses=(0, 2)))
    listing = subprocess.run(evgen("list", "--json"), cwd=folder, capture_output=True, check=True)
    return sorted({origin["page"] for event in json.loads(listing.stdout) for origin in event["origins"]})
