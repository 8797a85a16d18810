"""Short ways to typeset a chapter with an event list, and to look at what was read."""

import tomllib

import msgspec
import pytest

from evgen.model.table_spec import TableSpec
from tests.manuals.typesetter import Manual, Style

HEADINGS = ["Event number", "Mnemonic", "Description"]
WIDTHS = [100, 140, 240]
ROWS = [["0x01", "FETCH_MISS", "Fetch that misses."], ["0x1A", "LOAD_MISS", "Load that misses."]]
ruled = pytest.mark.parametrize("rules", ["grid", "horizontal"])


def chapter(rules="grid", title="Osprey-2 Core<br/>Technical Reference Manual", **more):
    return Manual(title, style=Style(rules), **more).heading("7 Performance Monitoring Unit")


def listed(rows, headings=HEADINGS, widths=WIDTHS, rules="grid", **more):
    return chapter(rules).table("Table 7-1 PMU events", headings, rows, widths, **more)


def facts(snapshot):
    return [(event.code, event.mnemonic, event.summary) for event in snapshot.events]


def units(snapshot):
    return [(event.unit, event.code) for event in snapshot.events]


def skips(snapshot):
    return [(each.reason, each.code) for each in snapshot.skipped]


def drafted(error, blank=None):
    """The tables of the draft that a refusal prints, with `blank` for each question mark."""
    text = error.advice[error.advice.index("[[input]]") :]
    (given,) = tomllib.loads(text if blank is None else text.replace("?", blank))["input"]
    return msgspec.convert(given["table"], tuple[TableSpec, ...])
