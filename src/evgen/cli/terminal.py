"""Printing. Results go to stdout, all else to stderr, and vendors' text never reaches a terminal as codes."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from rich.progress import Progress

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# rich lays a table out in memory at about a millisecond a row.
_MOST_RICH_ROWS = 500


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "") -> None:
    print(harmless(text))


def note(text: str) -> None:
    sys.stdout.flush()
    print(harmless(text), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    print(harmless(f"evgen: error: {text}"), file=sys.stderr, flush=True)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def print_json(value: object) -> None:
    print(_json(value))


def print_json_array(items: Iterable[object]) -> None:
    """Item by item, so that a long list is never whole in memory."""
    opening = "["
    for item in items:
        sys.stdout.write(f"{opening}\n{_json([item])[2:-2]}")
        opening = ","
    print("[]" if opening == "[" else "\n]")


def _json(value: object) -> str:
    text = msgspec.json.format(msgspec.json.encode(value, enc_hook=str), indent=2).decode()
    return text if text.isascii() else _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Columns on a terminal, where the last one wraps; tab-separated lines with no headings in a pipe."""
    cells = ([" ".join(cell.split()) for cell in row] for row in rows)
    if not sys.stdout.isatty():
        for row in cells:
            say("\t".join(row))
        return
    everything = [[harmless(cell) for cell in row] for row in cells]
    widths = [max(map(len, column)) for column in zip(headings, *everything, strict=True)]
    if len(everything) > _MOST_RICH_ROWS:
        for line in (headings, *everything):
            print("  ".join(map(str.ljust, line, widths)).rstrip())
        return

    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        is_key = heading in ("Name", "PMU")  # kept whole, to be copied
        table.add_column(heading, overflow="fold", no_wrap=is_key, style="bold" if is_key else "")
    for row in everything:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, once there is more than one thing to do."""
    with ExitStack() as stack:
        bar = None

        def advance(done: int, total: int) -> None:
            nonlocal bar
            if total > 1 and sys.stderr.isatty():
                bar = bar or stack.enter_context(_bar(label))
                bar.update(bar.task_ids[0], completed=done, total=total, refresh=True)

        yield advance


def _bar(label: str) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    # No refreshing thread, as workers are forked.
    columns = label, BarColumn(), MofNCompleteColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
    bar.add_task(label)
    return bar
