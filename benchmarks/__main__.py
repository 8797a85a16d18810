"""Prints the tables of docs/performance.md, and exits 1 if a ratio misses its floor."""

import argparse
import compileall
import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import evgen
from benchmarks import browser, commands, kernel_c, lookups, peers, scaling

GROUPS = (
    "whole-manual",
    "manuals",
    "intel",
    "check",
    "start-up",
    "look-ups",
    "commands",
    "kernel-c",
    "scaling",
    "browser",
)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--corpus", type=_folder, default=os.environ.get("EVGEN_CORPUS"))
    parser.add_argument("--consumers", type=_folder, default=os.environ.get("EVGEN_CONSUMERS"))
    parser.add_argument("--perfmon", type=_folder, help="a checkout of intel/perfmon")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", action="append", choices=GROUPS)
    given = parser.parse_args()
    groups = given.only or GROUPS
    for option, users in (
        ("corpus", GROUPS),
        ("perfmon", ["intel"]),
        ("consumers", ["commands", "kernel-c"]),
    ):
        if not getattr(given, option) and set(groups) & set(users):
            parser.error(f"--{option} is needed")

    # pip compiles what it installs, so the peers have their bytecode; an editable evgen may lack it.
    for folder in ("", "ingest", "codegen"):
        compileall.compile_dir(Path(evgen.__file__).parent / folder, quiet=1)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
        measures = {
            "whole-manual": peers.whole_manual(given.corpus, scratch, given.rounds),
            "manuals": peers.manuals(given.corpus, scratch, given.rounds),
            "intel": peers.intel(given.perfmon, scratch, given.rounds),
            "check": peers.check(given.corpus, scratch, given.rounds),
            "start-up": peers.start_up(given.corpus, scratch, given.rounds),
            "look-ups": lookups.on_one_pmu(given.corpus, scratch, given.rounds),
        }
        holds = _print_comparisons(row for group in groups for row in measures.get(group, ()))
        if "commands" in groups:
            _print_table(commands.HEADINGS, commands.rows(given.corpus, given.consumers, scratch))
        if "look-ups" in groups:
            _print_table(commands.HEADINGS, lookups.rows(given.corpus, scratch))
        if "kernel-c" in groups:
            _print_table(kernel_c.HEADINGS, kernel_c.rows(given.corpus, given.consumers, scratch))
        if "scaling" in groups:
            _print_table(scaling.HEADINGS, scaling.rows(given.corpus, scratch))
        if "browser" in groups:
            answers = list(browser.rows(given.corpus, scratch, given.rounds))
            _print_table(browser.HEADINGS, answers)
            holds = holds and not any("MISSED" in row[-1] for row in answers)
    return 0 if holds else 1


def _folder(text: str) -> Path:
    return Path(text).resolve(strict=True)


def _print_comparisons(comparisons: Iterable[peers.Comparison]) -> bool:
    verdicts = []

    def cells(each: peers.Comparison) -> tuple[str, ...]:
        verdicts.append(each.holds)
        ratio, floor = f"{each.ratio:.1f}x as fast", f"{each.least_ratio:g}x"
        if each.least_ratio < 1:
            ratio, floor = f"{1 / each.ratio:.1f}x as long", f"at most {1 / each.least_ratio:g}x"
        ours, theirs = (f"{one.seconds:.3f} s, {one.megabytes:.0f} MB" for one in (each.ours, each.theirs))
        return each.work, ours, each.peer, theirs, ratio, floor + ("" if each.holds else " MISSED")

    _print_table(("Work", "evgen", "Beside", "Takes", "Ratio", "Floor"), map(cells, comparisons))
    return all(verdicts)


def _print_table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    for number, row in enumerate(rows):
        if number == 0:
            print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
        print(f"| {' | '.join(row)} |", flush=True)


sys.exit(main())
