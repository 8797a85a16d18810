"""Every command at the usual size and at ten times that. Linear growth is a ratio of ten or less."""

import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers import A72
from benchmarks.timing import MISSED, Work, evgen, python, run, side_by_side

MOST_TIME, MOST_MEMORY = 12, 10
_ROUNDS = 3


class _Size(NamedTuple):
    events: int = 100
    metrics: int = 10
    pmus: int = 1


_USUAL = {"events": 2_000, "metrics": 300, "pmus": 40}
# In an order in which each finds what it needs. After the command, what a cold run must not find.
_COMMANDS = [
    (("ingest", "vendor"), ["sources"]),
    (("emit", "-t", "all"), ["generated"]),
    (("sync",), ["generated"]),
    (("check",), []),
    (("audit", "generated"), []),
    (("update", "generated/perf-json", "--dry-run"), []),
    (("diff", "vendor", "generated/perf-json"), []),
    (("list", "made up"), []),
    (("list", "--metrics"), []),
    (("show", "MADE_UP_1"), []),
    (("report",), ["report"]),
]

HEADINGS = ("Command", *(f"{count:,} {name.replace('pmu', 'PMU')}" for name, count in _USUAL.items()))
INPUT_HEADINGS = ("Work", "Usual size", "Ten times", "Time and memory grow")

# Pages of another chapter before the manual; the copy has no outline, so every page is searched.
_PADDED_MANUAL = """
import sys, pypdfium2
source, padded = pypdfium2.PdfDocument(sys.argv[1]), pypdfium2.PdfDocument.new()
padded.import_pages(source)
while len(padded) < int(sys.argv[2]):
    padded.import_pages(source, list(range(20, 120))[: int(sys.argv[2]) - len(padded)])
padded.save("manual.pdf")
"""
_MULTIPLY_EVENTS = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*/events/*.json"):
    file = json.loads(path.read_text())
    events = [each for each in file["Events"] if "EventName" in each]
    for copy in range(1, int(sys.argv[2])):
        file["Events"] += [each | {"EventName": f"{each['EventName']}_COPY{copy}"} for each in events]
    path.write_text(json.dumps(file, indent=2))
"""


def rows(scratch: Path) -> Iterator[tuple[str, ...]]:
    pairs = [
        [
            _made_up(scratch / f"{name}-{factor}", _Size()._replace(**{name: count * factor}))
            for factor in (1, 10)
        ]
        for name, count in _USUAL.items()
    ]
    for command, cold in _COMMANDS:
        works = ([Work(folder, [evgen(*command)], cold, (0, 1)) for folder in pair] for pair in pairs)
        yield (
            f"`{' '.join(command[:2]) if '--metrics' in command else command[0]}`",
            *(growth(each)[-1] for each in works),
        )


def input_rows(corpus: Path, scratch: Path) -> Iterator[tuple[str, ...]]:
    cases: dict[str, Callable[[Path, Path, int], Work]] = {
        "Ingest a manual of 600 pages with no outline": _manual,
        "45,000 Intel events to perf JSON": _intel_tree,
    }
    for number, (name, prepare) in enumerate(cases.items()):
        yield name, *growth([prepare(corpus, scratch / f"scale-{number}-{each}", each) for each in (1, 10)])


def growth(works: list[Work]) -> tuple[str, ...]:
    usual, tenfold = side_by_side(works, _ROUNDS)
    time, memory = (big / little for big, little in zip(tenfold, usual, strict=True))
    verdict = MISSED * (time > MOST_TIME or memory > MOST_MEMORY)
    return str(usual), str(tenfold), f"{time:.1f}x, {memory:.1f}x{verdict}"


def _manual(corpus: Path, folder: Path, factor: int) -> Work:
    run(Work(folder, [python(_PADDED_MANUAL, corpus / "trm" / A72, str(600 * factor))]))
    return Work(folder, [evgen("ingest", "manual.pdf")], ["sources"])


def _intel_tree(corpus: Path, folder: Path, factor: int) -> Work:
    tree = shutil.copytree(corpus / "intel", folder / "tree", copy_function=shutil.copyfile)
    run(Work(folder, [python(_MULTIPLY_EVENTS, tree, str(factor))]))
    return Work(folder, [evgen("ingest", tree), evgen("emit", "-t", "perf-json")], ["sources", "generated"])


def _made_up(folder: Path, size: _Size) -> Path:
    """A workspace whose input is Arm's telemetry specifications of made-up cores."""
    events = {
        f"MADE_UP_{each}": {"code": hex(0x9000 + each), "title": f"Made-up event {each}", "accesses": ["PMU"]}
        for each in range(size.events)
    }
    metrics = {
        f"rate_{each}": {
            "formula": f"MADE_UP_{each % size.events} * {each + 1} / (MADE_UP_0 + 1) + rate_{each // 2}"
        }
        for each in range(size.metrics)
    } | {"rate_0": {"formula": "MADE_UP_1 / MADE_UP_0"}}
    (folder / "vendor").mkdir(parents=True)
    for number in range(size.pmus):
        core = {"product_name": f"Wren-{number}", "implementer": "0x00", "part_num": hex(0x100 + number)}
        core |= {"major_revision": "0", "minor_revision": "0", "architecture": "armv8.2"}
        file = {"product_configuration": core, "events": events, "metrics": metrics}
        (folder / f"vendor/wren-{number}.json").write_text(json.dumps(file, indent=2))
    targets = "".join(f'[[target]]\nname = "{name}"\n' for name in ("kernel-c", "libpfm", "perf-json"))
    (folder / "evgen.toml").write_text(f'[[input]]\npath = "vendor"\n{targets}')
    return folder
