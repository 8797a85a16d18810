"""Following a table from page to page."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from evgen.ingest.trm.columns import may_head_events
from evgen.ingest.trm.extent import Table
from evgen.ingest.trm.frames import MARGIN, caption
from evgen.ingest.trm.page import usual_size
from evgen.ingest.trm.pdf import Pdf
from evgen.ingest.trm.tables import find_tables
from evgen.ingest.trm.titles import Caption, caption_of, titles_above
from evgen.ingest.trm.vocabulary import EVENT

_PREFIXED = re.compile(r"0X\w|b[01]{2}|['\u2019][hbd][0-9A-Fa-f]|\d[A-F]*h\b")
_BARE = re.compile(r"^\d[0-9A-F]{0,4}\b(?![.-]\d)| \d{1,4}(?:\r| \w+_)", re.MULTILINE)


class Run(NamedTuple):
    """One table, in its parts on successive pages."""

    caption: Caption
    parts: list[Table]


def find_runs(pdf: Pdf, starts: Iterable[int], within: range, *, any_headings: bool = False) -> list[Run]:
    """The tables that may list events on these pages, each followed to its end."""
    runs: list[Run] = []
    pending = sorted(starts, reverse=True)
    while pending:
        number = pending.pop()
        last = runs[-1].parts[-1] if runs and runs[-1].parts[-1].page.number == number - 1 else None
        before = last if last and ends_its_page(last) else None
        if not _is_worth_decoding(pdf.text(number), before, any_headings=any_headings):
            continue
        tables = find_tables(pdf.page(number), before, bool if any_headings else may_head_events)
        for table in tables:
            title = Caption() if table.headless else caption_of(table)
            may_continue = table is tables[0] and (before or (last and title.continued))
            if not (may_continue and _continues(runs[-1], table, title)):
                runs.append(Run(title, []))
            runs[-1].parts.append(table)
        if tables and ends_its_page(tables[-1]) and number + 1 in within and number + 1 not in pending[-1:]:
            pending.append(number + 1)
    return runs


def _is_worth_decoding(text: str, before: Table | None, *, any_headings: bool) -> bool:
    if before and before.box.bottom > (1 - 2 * MARGIN) * before.page.height:
        return True  # it may hold just the end of a split row
    return may_hold_rows(text) and bool(before or any_headings or EVENT.search(text))


def ends_its_page(table: Table) -> bool:
    """Whether no heading, and no caption of another table, follows on the page."""
    page, size = table.page, _header_size(table)
    below = page.between(table.box.bottom, (1 - MARGIN) * page.height)
    return all(line.size < size + 3 for line in below) and not any(map(caption, below[1:]))


def _header_size(table: Table) -> float:
    return usual_size(line for cell in table.header for line in cell)


def _continues(run: Run, table: Table, title: Caption) -> bool:
    last, page = run.parts[-1], table.page
    if table.headless:
        return True
    if len(table.header) != len(last.header):
        return False
    if title.label:
        return title.label == run.caption.label and (title.continued or _are_alike(table, last))
    opens_page = all(line.top < MARGIN * page.height for line in page.between(0, table.top))
    return (
        opens_page and _are_alike(table, last) and not titles_above(page, table.top, _header_size(table) + 1)
    )


def _are_alike(one: Table, other: Table) -> bool:
    first, second = ("".join(each.headings).replace(" ", "").lower() for each in (one, other))
    return first == second


def may_hold_rows(text: str) -> bool:
    """A cheap test on a page's plain text: a number in hex or binary, or two lines with a bare one."""
    return "0x" in text or bool(_PREFIXED.search(text)) or len(_BARE.findall(text)) > 1
