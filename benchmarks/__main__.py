"""Prints the tables of docs/performance.md, and exits 1 if a ratio misses its floor."""

import argparse
import compileall
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import evgen
from benchmarks import browser, commands, kernel_c, lookups, many_pmus, peers, scaling
from benchmarks.timing import MISSED

Rows = Iterable[tuple[str, ...]]

# Each part, and the options that it needs beside --corpus.
_NEEDS = {
    "manuals": (),
    "intel": ("perfmon",),
    "arm": ("consumers", "telemetry"),
    "check": (),
    "one-pmu": (),
    "commands": ("consumers",),
    "kernel-c": ("consumers",),
    "scaling": (),
    "browser": (),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--corpus", type=_folder, default=os.environ.get("EVGEN_CORPUS"))
    parser.add_argument("--consumers", type=_folder, default=os.environ.get("EVGEN_CONSUMERS"))
    parser.add_argument("--perfmon", type=_folder, help="a checkout of intel/perfmon")
    parser.add_argument("--telemetry", type=_folder, help="a checkout of Arm's telemetry-solution")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", action="append", choices=_NEEDS)
    given = parser.parse_args()
    parts = given.only or list(_NEEDS)
    for option in ("corpus", *(each for part in parts for each in _NEEDS[part])):
        if not getattr(given, option):
            parser.error(f"--{option} is needed")

    # pip compiles what it installs, so the peers have their bytecode; an editable evgen may lack it.
    for folder in ("", "ingest", "codegen"):
        compileall.compile_dir(Path(evgen.__file__).parent / folder, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        os.environ |= {"GIT_AUTHOR_NAME": "Benchmark", "GIT_AUTHOR_EMAIL": "benchmark@example.org"}
        tables = (table for name, table in _tables(given, Path(scratch)) if name in parts)
        misses = sum(_print_table(*table) for table in tables)
    return 1 if misses else 0


def _tables(given: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, tuple[tuple[str, ...], Rows]]]:
    """Rows are generators, so a table is measured only as it is printed."""
    corpus, consumers, rounds = given.corpus, given.consumers, given.rounds
    for name, *measures in (
        ("manuals", peers.whole_manual(corpus, scratch, rounds), peers.manuals(corpus, scratch, rounds)),
        ("intel", peers.intel(given.perfmon, scratch, rounds)),
        ("arm", peers.arm_telemetry(corpus, consumers, given.telemetry, scratch, rounds)),
        ("check", peers.check(corpus, scratch, rounds)),
        ("one-pmu", peers.start_up(corpus, scratch, rounds), lookups.on_one_pmu(corpus, scratch, rounds * 3)),
    ):
        yield name, (peers.HEADINGS, (each.cells() for each in chain(*measures)))
    uses = chain(commands.rows(corpus, consumers, scratch), lookups.rows(corpus, scratch))
    yield "commands", (commands.HEADINGS, uses)
    yield "kernel-c", (kernel_c.HEADINGS, kernel_c.rows(corpus, consumers, scratch))
    yield "scaling", (scaling.HEADINGS, scaling.rows(scratch))
    inputs = chain(scaling.input_rows(corpus, scratch), many_pmus.rows(scratch))
    yield "scaling", (scaling.INPUT_HEADINGS, inputs)
    yield "browser", (browser.HEADINGS, browser.rows(corpus, scratch, rounds))


def _folder(text: str) -> Path:
    return Path(text).resolve(strict=True)


def _print_table(headings: tuple[str, ...], rows: Rows) -> int:
    """Returns the number of figures that miss their bound."""
    misses = 0
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
        misses += sum(cell.endswith(MISSED) for cell in row)
    return misses


sys.exit(main())
