"""Spreading independent jobs over the machine's cores."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from evgen.system.errors import EvgenError

Job = TypeVar("Job")
Result = TypeVar("Result")
Progress = Callable[[int, int], None]  # called with the jobs done and their total

# Below about this much input, starting workers costs more than it saves.
_WORTH_WORKERS = 1 << 20
# evgen makes many objects and few cycles. At Python's default, collecting takes a sixth of its time.
_OBJECTS_PER_COLLECTION = 100_000
_WATCHER = "evgen-watcher"  # a worker's second thread, which only waits


def run_all(
    work: Callable[[Job], Result], jobs: Sequence[Job], sizes: Sequence[int], progress: Progress | None = None
) -> list[Result]:
    """The results in the order of the jobs. Of several errors, the first job's is raised."""
    report = progress or (lambda done, total: None)
    report(0, len(jobs))
    workers = min(_worker_count(), len(jobs))
    if workers < 2 or sum(sizes) < _WORTH_WORKERS or not _may_start_workers():
        results = []
        for job in jobs:
            results.append(work(job))
            report(len(results), len(jobs))
        return results

    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(workers, get_context("fork"), _start_worker)
    try:
        largest_first = sorted(range(len(jobs)), key=lambda index: -sizes[index])
        futures = {index: pool.submit(work, jobs[index]) for index in largest_first}
        for done, _ in enumerate(as_completed(futures.values()), 1):
            report(done, len(jobs))
        return [futures[index].result() for index in range(len(jobs))]
    except BrokenExecutor:
        raise EvgenError("a worker process was killed; nothing was changed") from None
    finally:
        pool.shutdown(cancel_futures=True)


def collect_rarely() -> None:
    """For a process that is evgen's own; a program that imports evgen keeps its settings."""
    gc.set_threshold(_OBJECTS_PER_COLLECTION)


def may_fork() -> bool:
    """A fork copies the locks that other threads hold, and nothing would ever release them."""
    return sum(each.name != _WATCHER for each in threading.enumerate()) == 1


def _may_start_workers() -> bool:
    from multiprocessing import current_process

    return may_fork() and not current_process().daemon  # as the workers of a multiprocessing.Pool are


def _worker_count() -> int:
    setting = os.environ.get("EVGEN_JOBS")
    if not setting:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not setting.isdecimal():
        raise EvgenError(f"EVGEN_JOBS must be a number of processes, not {setting!r}")
    return int(setting)


def _start_worker() -> None:
    from multiprocessing import parent_process

    def follow_parent() -> None:
        # An orphan would wait for work for ever, holding the workspace's lock.
        if parent := parent_process():
            parent.join()
            os._exit(1)

    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=follow_parent, name=_WATCHER, daemon=True).start()
