"""The same work at the usual size and at ten times that. Linear growth is a ratio of ten or less."""

import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.peers import A72
from benchmarks.timing import Work, evgen, python, run, side_by_side

HEADINGS = ("Work", "Usual size", "Ten times", "Time grows", "Memory grows")

# Pages of another chapter before the manual; the copy has no outline, so every page is searched.
_PADDED_MANUAL = """
import sys, pypdfium2
source, padded = pypdfium2.PdfDocument(sys.argv[1]), pypdfium2.PdfDocument.new()
padded.import_pages(source)
while len(padded) < int(sys.argv[2]):
    padded.import_pages(source, list(range(20, 120))[: int(sys.argv[2]) - len(padded)])
padded.save("manual.pdf")
"""


def rows(corpus: Path, scratch: Path) -> Iterator[tuple[str, ...]]:
    cases: dict[str, Callable[[Path, Path, int], Work]] = {
        "Ingest a manual of 600 pages with no outline": _manual,
        "45,000 Intel events to perf JSON": _intel_tree,
        "One PMU of 500 events: ingest, emit all, audit, report": _large_pmu,
    }
    for number, (name, prepare) in enumerate(cases.items()):
        works = [prepare(corpus, scratch / f"scale-{number}-{factor}", factor) for factor in (1, 10)]
        usual, tenfold = side_by_side(works, 3)
        sizes = (f"{each.seconds:.2f} s, {each.megabytes:.0f} MB" for each in (usual, tenfold))
        yield name, *sizes, *(f"{big / little:.1f}x" for big, little in zip(tenfold, usual, strict=True))


def _manual(corpus: Path, folder: Path, factor: int) -> Work:
    run(Work(folder, [python(_PADDED_MANUAL, corpus / "trm" / A72, str(600 * factor))]))
    return Work(folder, [evgen("ingest", "manual.pdf")], ["sources"])


def _intel_tree(corpus: Path, folder: Path, factor: int) -> Work:
    tree = shutil.copytree(corpus / "intel", folder / "tree", copy_function=shutil.copyfile)
    run(Work(folder, [python(_MULTIPLY_EVENTS, tree, str(factor))]))
    return Work(folder, [evgen("ingest", tree), evgen("emit", "-t", "perf-json")], ["sources", "generated"])


_MULTIPLY_EVENTS = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*/events/*.json"):
    file = json.loads(path.read_text())
    events = [each for each in file["Events"] if "EventName" in each]
    for copy in range(1, int(sys.argv[2])):
        file["Events"] += [each | {"EventName": f"{each['EventName']}_COPY{copy}"} for each in events]
    path.write_text(json.dumps(file, indent=2))
"""


def _large_pmu(corpus: Path, folder: Path, factor: int) -> Work:
    folder.mkdir()
    core = json.loads((corpus / "arm-data/pmu/neoverse-n2.json").read_text())
    core["events"] = [
        {"code": 0xC000 + number, "name": f"MADE_UP_{number}", "description": f"Made-up event {number}"}
        for number in range(500 * factor)
    ]
    (folder / "core.json").write_text(json.dumps(core, indent=2))
    steps = [("ingest", "core.json"), ("emit", "-t", "all"), ("audit", "generated"), ("report",)]
    return Work(folder, [evgen(*step) for step in steps], ["sources", "generated", "report"])
