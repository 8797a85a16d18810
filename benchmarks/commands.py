"""Every reader, target and command, on a small input and a large one, by command line and by API."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import Work, evgen, python, run, side_by_side
from benchmarks.workspaces import whole_corpus

HEADINGS = ("Work", "Small: command", "Small: API call", "Large: command", "Large: API call", "Large: peak")
_ROUNDS = 3
_EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
_OTHER_VENDORS = {
    "AMD": ("x86/amdzen1", "x86/amdzen*"),
    "RISC-V": ("riscv/sifive", "riscv"),
    "POWER": ("powerpc/power10", "powerpc"),
    "IBM Z": ("s390/cf_z16", "s390"),
}
_TIMED_CALL = """
import time
from evgen import Workspace
began = time.perf_counter()
result = Workspace().{call}
list(result) if hasattr(result, "__next__") else None
print(time.perf_counter() - began)
"""


class Use(NamedTuple):
    folder: Path
    command: tuple[str | Path, ...]
    call: str
    remove_first: tuple[str, ...] = ()


def rows(corpus: Path, consumers: Path, scratch: Path) -> Iterator[tuple[str, ...]]:
    for name, small, large in _cases(corpus, consumers, scratch):
        *little, _ = measure(small)
        yield name, *little, *measure(large)


def measure(use: Use) -> tuple[str, str, str]:
    (whole,) = side_by_side([Work(use.folder, [evgen(*use.command)], use.remove_first, (0, 1))], _ROUNDS)
    calls = []
    for _ in range(_ROUNDS):
        run(Work(use.folder, [], use.remove_first))
        command = python(_TIMED_CALL.format(call=use.call))
        calls.append(float(subprocess.run(command, cwd=use.folder, capture_output=True, check=True).stdout))
    return f"{whole.seconds:.2f} s", f"{sorted(calls)[_ROUNDS // 2]:.2f} s", f"{whole.megabytes:.0f} MB"


def _cases(corpus: Path, consumers: Path, scratch: Path) -> Iterator[tuple[str, Use, Use]]:
    large, small = whole_corpus(corpus, scratch / "corpus"), scratch / "example"
    manual = _EXAMPLES / "kestrel-1_trm.pdf"
    run(Work(small, [evgen("ingest", manual, _EXAMPLES / "arm-telemetry"), evgen("emit", "--target", "all")]))
    run(Work(one_model := scratch / "one-model", [evgen("ingest", corpus / "intel/HSX")]))
    trees = {"perf-json": consumers / "linux", "libpfm": consumers / "libpfm4"}

    def ingest(*paths: Path) -> Use:
        return Use(scratch / "fresh", ("ingest", *paths), f"ingest({[*map(str, paths)]!r})", ("sources",))

    yield "`ingest` manuals", ingest(manual), ingest(corpus / "trm")
    for name in ("intel", "arm-data", "arm-telemetry", "gator", "oprofile"):
        yield f"`ingest` {name}", ingest(_EXAMPLES / name), ingest(corpus / name)
    for name, tree in trees.items():
        yield f"`ingest` {name}", ingest(small / "generated" / name), ingest(tree)

    arch = consumers / "linux/tools/perf/pmu-events/arch"
    for vendor, (one, every) in _OTHER_VENDORS.items():
        yield f"`ingest` perf's {vendor} tables", ingest(arch / one), ingest(*arch.glob(every))

    def both(command: tuple[str, ...], call: str, *remove: str) -> tuple[Use, Use]:
        return Use(small, command, call, remove), Use(large, command, call, remove)

    for target in ("kernel-c", "libpfm", "perf-json", "sysfs", "gator", "oprofile"):
        uses = both(("emit", "-t", target, "--out", "out"), f"emit({target!r}, out='out')", "out")
        yield f"`emit` {target}", *uses
    yield "`pmus`", *both(("pmus",), "pmus()")
    yield "`list --json`", *both(("list", "--json"), "events()")
    yield "`list --metrics`", *both(("list", "--metrics"), "metrics()")
    yield "`show`, every PMU", *both(("show", "CPU_CYCLES"), "show('CPU_CYCLES')")
    yield "`audit` of the sources", *both(("audit",), "audit()")
    yield "`report`", *both(("report",), "report()", "report")

    for name, tree in trees.items():
        places = (small, small / "generated" / name), (large, tree)
        audits = [Use(folder, ("audit", path), f"audit({str(path)!r})") for folder, path in places]
        yield f"`audit` {name}", audits[0], audits[1]
        updates = [
            Use(folder, ("update", path, "--dry-run"), f"update({str(path)!r}, dry_run=True)")
            for folder, path in ((small, tree), (large, tree))
        ]
        yield f"`update --dry-run` {name}", updates[0], updates[1]
    series = [
        Use(
            folder,
            ("update", trees["perf-json"], "--patches", "out"),
            f"update({str(trees['perf-json'])!r}, patches='out')",
            ("out",),
        )
        for folder in (one_model, large)
    ]
    yield "`update --patches`", series[0], series[1]
    pairs = (manual, _EXAMPLES / "gator"), (corpus / "intel", consumers / "linux")
    diffs = [Use(small, ("diff", old, new), f"diff({str(old)!r}, {str(new)!r})") for old, new in pairs]
    yield "`diff`", diffs[0], diffs[1]
