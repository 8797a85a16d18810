"""Runs the work on a PDF or a user's template in a process of its own, with limits on memory and time.

PDFium is not thread-safe, inflates a stream however large it grows, and aborts when memory runs out.
"""

import os
import pickle
import resource
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from evgen.system import inputs
from evgen.system.errors import InputError
from evgen.system.workers import may_fork

Result = TypeVar("Result")

BASE_MEMORY, MEMORY_PER_BYTE = 768 << 20, 4
BASE_SECONDS, SECONDS_PER_MIB = 20, 20

_MAIN = """import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
sys.stdout.buffer.write(pickle.load(sys.stdin.buffer)())"""


class LimitError(Exception):
    """The work ran out of time, or else out of memory, or crashed."""

    def __init__(self, is_time: bool) -> None:
        self.is_time = is_time


def confined(pdf: Path, work: Callable[[], Result]) -> Result:
    """Return or raise what `work` does. It, and its result, must survive pickling."""
    inputs.check_size(pdf, inputs.MAX_PDF_BYTES)
    size = pdf.stat().st_size
    memory, seconds = BASE_MEMORY + MEMORY_PER_BYTE * size, BASE_SECONDS + (SECONDS_PER_MIB * size >> 20)
    try:
        return within(memory, seconds, work)
    except LimitError as error:
        problem = f"this PDF inflates past the limit of {memory >> 20} MiB of memory, or crashes PDFium"
        slow = f"reading this PDF takes more than the limit of {seconds} s of processor time"
        raise InputError(pdf, slow if error.is_time else f"{problem}; get a sound copy of it") from None


def within(memory: int, seconds: int, work: Callable[[], Result]) -> Result:
    """As `confined`, with limits of the caller's. Raises LimitError."""
    job = partial(_within_limits, work, memory, seconds)
    outcome, status = _forked(job) if may_fork() else _spawned(job)
    if status or not outcome:
        raise LimitError(status == -signal.SIGXCPU)
    result, error = pickle.loads(outcome)
    if error:
        raise error
    return cast(Result, result)


def _within_limits(work: Callable[[], object], memory: int, seconds: int) -> bytes:
    """In the child: the pickled result and error, or nothing if memory ran out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # PDFium's last words would only confuse
    _lower(resource.RLIMIT_CORE, 0)
    _lower(resource.RLIMIT_CPU, seconds)
    with suppress(FileNotFoundError):  # only Linux tells the present size, and enforces this limit
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        _lower(resource.RLIMIT_AS, pages * resource.getpagesize() + memory)
    try:
        return pickle.dumps((work(), None))
    except MemoryError:
        return b""
    except Exception as error:
        error.add_note(traceback.format_exc())
        return pickle.dumps((None, error))


def _lower(kind: int, limit: int) -> None:
    soft, hard = resource.getrlimit(kind)
    if soft == resource.RLIM_INFINITY or limit < soft:
        resource.setrlimit(kind, (limit, hard))


def _forked(job: Callable[[], bytes]) -> tuple[bytes, int]:
    """Not through multiprocessing, which allows the workers of a Pool no children."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                pipe.write(job())
        finally:
            os._exit(0)  # the parent's clean-up is not the child's to run
    os.close(writing)
    try:
        with open(reading, "rb") as source:
            outcome = source.read()
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        status = os.waitpid(child, 0)[1]
    return outcome, os.waitstatus_to_exitcode(status)


def _spawned(job: Callable[[], bytes]) -> tuple[bytes, int]:
    """Slower than a fork, but safe among threads. multiprocessing would run the caller's script again."""
    request = pickle.dumps(sys.path) + pickle.dumps(job)
    done = subprocess.run([sys.executable, "-P", "-c", _MAIN], input=request, stdout=subprocess.PIPE)
    return done.stdout, done.returncode
