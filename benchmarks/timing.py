"""Runs commands in turns, so that a machine that speeds up or slows down treats them all alike."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]
EVGEN = Path(sys.executable).with_name("evgen")
MISSED = " MISSED"  # ends a cell whose figure misses its bound


@dataclass(frozen=True)
class Work:
    """Commands that are timed together."""

    folder: Path
    commands: Sequence[Command]
    remove_first: Sequence[str] = ()  # folders that a cold run must not find
    statuses: Sequence[int] = (0,)


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process, workers included

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def evgen(*arguments: str | Path) -> Command:
    return [EVGEN, *arguments]


def python(code: str, *arguments: str | Path) -> Command:
    return [sys.executable, "-c", code, *arguments]


def run(work: Work) -> Timing:
    work.folder.mkdir(parents=True, exist_ok=True)
    for name in work.remove_first:
        shutil.rmtree(work.folder / name, ignore_errors=True)
    log = work.folder.with_name(f"{work.folder.name}.log")
    peak, began = 0, time.perf_counter()
    for command in work.commands:
        with log.open("wb") as errors:
            process = subprocess.Popen(command, cwd=work.folder, stdout=subprocess.DEVNULL, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in work.statuses:
            sys.exit(f"{command} exited with {process.returncode}:\n{log.read_text()[-2000:]}")
        peak = max(peak, usage.ru_maxrss)
    return Timing(time.perf_counter() - began, peak / 1024)


def side_by_side(works: Sequence[Work], rounds: int) -> list[Timing]:
    """The median time and the highest peak of each."""
    runs = [[run(work) for work in works] for _ in range(rounds)]
    return [
        Timing(statistics.median(each.seconds for each in own), max(each.megabytes for each in own))
        for own in zip(*runs, strict=True)
    ]
