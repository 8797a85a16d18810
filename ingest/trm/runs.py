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

_SOME_NUMBER = re.compile(r"0[xX]\w|b[01]{2}|['\u2019][hbd]\w|\dh\b|^\W?\d\w{0,3} | \d{1,4}\r", re.MULTILINE)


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
        last = runs[-1].parts[-1] if runs else None
        before = last if last and last.page.number == number - 1 and ends_its_page(last) else None
        text = pdf.text(number)
        if not before and not ((any_headings or EVENT.search(text)) and _SOME_NUMBER.search(text)):
            continue
        tables = find_tables(pdf.page(number), before, bool if any_headings else may_head_events)
        for table in tables:
            title = Caption() if table.headless else caption_of(table)
            if not (before and table is tables[0] and _continues(runs[-1], table, title)):
                runs.append(Run(title, []))
            runs[-1].parts.append(table)
        if tables and ends_its_page(tables[-1]) and number + 1 in within and number + 1 not in pending[-1:]:
            pending.append(number + 1)
    return runs


def ends_its_page(table: Table) -> bool:
    """Whether no heading, and no caption of another table, follows on the page."""
    page, size = table.page, _header_size(table)
    below = page.between(table.box.bottom, (1 - MARGIN) * page.height)
    return all(line.size < size + 3 for line in below) and not any(map(caption, below[1:]))


def _header_size(table: Table) -> float:
    return usual_size(line for cell in table.header for line in cell)


def _continues(run: Run, table: Table, title: Caption) -> bool:
    if table.headless:
        return True
    if _squeezed(table.headings) != _squeezed(run.parts[-1].headings):
        return False
    if title.label:
        return title.label == run.caption.label
    lines = table.page.between(MARGIN * table.page.height / 2, table.top)
    return all(line.top < MARGIN * table.page.height for line in lines) and not titles_above(
        table.page, table.top, _header_size(table) + 1
    )


def _squeezed(headings: list[str]) -> list[str]:
    return [heading.replace(" ", "").lower() for heading in headings]
