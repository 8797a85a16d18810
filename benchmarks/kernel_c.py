"""How long the audit of Linux's C takes."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Work, evgen, python, run, side_by_side

HEADINGS = ("`audit` of Linux's C", "Command", "API, with imports", "Peak")
_ROUNDS = 5
_CALL = "import sys; from evgen import Workspace; Workspace().audit(sys.argv[1])"


def rows(corpus: Path, consumers: Path, scratch: Path) -> Iterator[tuple[str, ...]]:
    one, every = scratch / "one-model", scratch / "every-model"
    run(Work(one, [evgen("ingest", corpus / "intel/SPR")]))
    run(Work(every, [evgen("ingest", corpus / "intel", corpus / "arm-data")]))
    for name, folder, path in (
        ("`core.c`, one model ingested", one, "arch/x86/events/intel/core.c"),
        ("Intel's drivers, every model", every, "arch/x86/events"),
        ("Arm's drivers, every core", every, "drivers/perf"),
    ):
        tree = consumers / "linux" / path
        works = [
            Work(folder, [each], statuses=(0, 1)) for each in (evgen("audit", tree), python(_CALL, tree))
        ]
        command, call = side_by_side(works, _ROUNDS)
        yield name, f"{command.seconds:.2f} s", f"{call.seconds:.2f} s", f"{command.megabytes:.0f} MB"
