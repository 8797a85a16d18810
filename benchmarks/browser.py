"""How soon the report answers a search or a sort in Chromium."""

import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.timing import MISSED, Work, evgen, run
from benchmarks.workspaces import whole_corpus
from evgen import Workspace
from tests.report.browser import Browser

HEADINGS = ("In the report", "Median", "Slowest", "Limit")
LIMIT = 200  # ms

# From the reader's action until the frame that shows its result has been drawn.
_TIMED = """(async () => {{
    const began = performance.now();
    {action};
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - began;
}})()"""
_SEARCHES = ("u", "unc", "miss", "l2 request", "0x35", "17", "r1c2", "*tor*miss*", "zzzz", "")
_COLUMNS = ("name", "name", "encoding", "origin", "state", "code")


def rows(corpus: Path, scratch: Path, rounds: int) -> Iterator[tuple[str, ...]]:
    folder = whole_corpus(corpus, scratch / "corpus")
    run(Work(folder, [evgen("report", "--out", scratch / "browsed")]))
    largest = max(Workspace(folder).pmus(), key=lambda pmu: len(pmu.events))
    return measure(scratch / "browsed", largest.id, len(largest.events), rounds)


def measure(report: Path, pmu: str, events: int, rounds: int) -> Iterator[tuple[str, ...]]:
    searches = [
        f"input.value = {json.dumps(text)}; input.dispatchEvent(new Event('input'))" for text in _SEARCHES
    ]
    sorts = [f"document.querySelector('th[data-key={key}]').click()" for key in _COLUMNS]
    works = [
        (f"Search the {events:,} events of {pmu}", f"pmus/{pmu}.html", searches),
        ("Sort them", f"pmus/{pmu}.html", sorts),
        ("Search every PMU from the index", "index.html", searches),
    ]
    program = shutil.which("chromium") or sys.exit("chromium is needed")
    with tempfile.TemporaryDirectory() as profile, closing(Browser(program, profile)) as browser:
        for label, page, actions in works:
            runs = [_times(browser, report / page, actions) for _ in range(rounds)]
            medians = [statistics.median(own) for own in zip(*runs, strict=True)]
            limit = f"{LIMIT} ms" + MISSED * (max(medians) >= LIMIT)
            yield label, f"{statistics.median(medians):.0f} ms", f"{max(medians):.0f} ms", limit


def _times(browser: Browser, page: Path, actions: list[str]) -> list[float]:
    """On a page that is newly loaded, so that the first action counts too."""
    browser.open(page)
    browser.value("(window.input = document.querySelector('input')).focus()")
    times = []
    for action in actions:
        browser.settle()
        times.append(browser.value(_TIMED.format(action=action)))
    return times
