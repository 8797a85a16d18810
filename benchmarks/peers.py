"""evgen beside the best other way to do the same work."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import MISSED, Timing, Work, evgen, python, run, side_by_side
from benchmarks.workspaces import event_pages, whole_corpus

HEADINGS = ("Work", "evgen", "Beside", "Takes", "Ratio", "Must reach")
A72 = "cortex-a72_100095_0003_06.pdf"

_PDFPLUMBER = """
import sys, pdfplumber
with pdfplumber.open(sys.argv[1], pages=[int(page) for page in sys.argv[2:]] or None) as pdf:
    for page in pdf.pages:
        page.extract_tables()
        page.close()
"""
_HAS_OUTLINE = "import sys, pypdfium2; sys.exit(not list(pypdfium2.PdfDocument(sys.argv[1]).get_toc()))"
_COLD_SYNC = """
import pathlib
for path in pathlib.Path("sources").glob("*/*.json"):
    path.unlink()
"""


class Comparison(NamedTuple):
    work: str
    peer: str
    ours: Timing
    theirs: Timing
    least_ratio: float | None  # of their time to ours; None where it is only reported
    most_megabytes: float = float("inf")

    def cells(self) -> tuple[str, ...]:
        ratio, least = self.theirs.seconds / self.ours.seconds, self.least_ratio or 0
        measured = f"{ratio:.2f}x as fast" if ratio >= 1 else f"{1 / ratio:.2f}x as long"
        bound = "" if not least else f"{least:g}x" if least >= 1 else f"at most {1 / least:g}x"
        holds = ratio >= least and self.ours.megabytes <= self.most_megabytes
        ours, theirs = (f"{one.seconds:.3f} s, {one.megabytes:.0f} MB" for one in (self.ours, self.theirs))
        return self.work, ours, self.peer, theirs, measured, bound + ("" if holds else MISSED)


def whole_manual(corpus: Path, scratch: Path, rounds: int) -> Iterator[Comparison]:
    manual = corpus / "trm" / A72
    theirs = run(Work(scratch / "peer", [python(_PDFPLUMBER, manual)]))  # once: it takes half a minute
    (ours,) = side_by_side([_ingest(manual, scratch)], rounds)
    yield Comparison(f"Ingest {manual.stem}", "pdfplumber on every page", ours, theirs, 100)


def manuals(corpus: Path, scratch: Path, rounds: int) -> Iterator[Comparison]:
    for manual in sorted((corpus / "trm").glob("*.pdf"), key=lambda path: (path.name != A72, path)):
        pages = event_pages(manual, scratch / "manual")
        if pages and subprocess.run(python(_HAS_OUTLINE, manual), check=False).returncode == 0:
            peer = Work(scratch / "peer", [python(_PDFPLUMBER, manual, *map(str, pages))])
            ours, theirs = side_by_side([_ingest(manual, scratch), peer], rounds)
            least = 4 if manual.name == A72 else None
            yield Comparison(
                f"Ingest {manual.stem}", f"pdfplumber on {len(pages)} pages", ours, theirs, least
            )


def _ingest(manual: Path, scratch: Path) -> Work:
    return Work(scratch / "manual", [evgen("ingest", manual)], ["sources"])


def intel(perfmon: Path, scratch: Path, rounds: int) -> Iterator[Comparison]:
    tree = shutil.copytree(perfmon, scratch / "perfmon", ignore=shutil.ignore_patterns(".git"))
    ours = [evgen("ingest", tree), evgen("emit", "--target", "perf-json")]
    theirs = [sys.executable, tree / "scripts/create_perf_json.py", "--outdir", "out"]
    works = Work(scratch / "intel", ours, ["sources", "generated"]), Work(scratch / "peer", [theirs], ["out"])
    timings = side_by_side(works, rounds)
    yield Comparison(
        "Intel's tree to perf JSON, cold",
        "`create_perf_json.py`",
        timings[0],
        timings[1],
        5,
        200,
    )


def arm_telemetry(
    corpus: Path, consumers: Path, telemetry: Path, scratch: Path, rounds: int
) -> Iterator[Comparison]:
    """Arm's script edits a copy of perf's tables in place."""
    specification, tables = corpus / "arm-telemetry/neoverse-v3.json", "pmu-events/arch/arm64"
    shutil.copytree(consumers / "linux/tools/perf" / tables, scratch / "perf" / tables)
    ours = [evgen("ingest", specification), evgen("emit", "--target", "perf-json")]
    script = [sys.executable, telemetry / "tools/perf_json_generator/generate.py"]
    theirs = [*script, ".", "--telemetry-files", specification]
    (project := scratch / "arm-project").mkdir()
    (project / "evgen.toml").write_text(
        f'[[input]]\npath = {json.dumps(str(specification))}\n[[target]]\nname = "perf-json"\n'
    )
    works = (
        Work(scratch / "arm", ours, ["sources", "generated"]),
        Work(project, [evgen("sync")], ["sources", "generated"]),
        Work(scratch / "perf", [theirs], [f"{tables}/arm/neoverse-v3"]),
    )
    *timings, peer = side_by_side(works, rounds * 3)
    for way, timing in zip(("`ingest` and `emit`", "`sync`"), timings, strict=True):
        yield Comparison(f"Neoverse V3 to perf JSON, by {way}", "Arm's `generate.py`", timing, peer, None)


def check(corpus: Path, scratch: Path, rounds: int) -> Iterator[Comparison]:
    folder = whole_corpus(corpus, scratch / "corpus")
    colds, checks = [], []
    for _ in range(rounds):
        run(Work(folder, [python(_COLD_SYNC)], ["generated"]))
        colds.append(run(Work(folder, [evgen("sync")])))
        checks.append(run(Work(folder, [evgen("check")])))
    ours, theirs = (sorted(each)[len(each) // 2] for each in (checks, colds))
    yield Comparison("`check`, whole corpus, nothing changed", "a cold `sync`", ours, theirs, 1)


def start_up(corpus: Path, scratch: Path, rounds: int) -> Iterator[Comparison]:
    folder = whole_corpus(corpus, scratch / "corpus")
    commands = [
        ("list",),
        ("show", "L1D_CACHE"),
        *(("emit", "-t", each) for each in ("kernel-c", "libpfm", "perf-json")),
    ]
    works = [Work(folder, [evgen(*command, "--pmu", "cortex-a72")]) for command in commands]
    *ours, theirs = side_by_side([*works, Work(folder, [python("import typer")])], rounds * 3)
    for command, timing in zip(commands, ours, strict=True):
        yield Comparison(
            f"`{' '.join(command)}`, one PMU of the corpus", "`import typer`", timing, theirs, 1 / 3
        )
