"""The example manual, and the geometry that the report draws on it."""

import runpy
import shutil
from pathlib import Path

import pypdfium2

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from evgen.model import Cpu
from tests.manuals.typesetter import Manual, Style

EXAMPLES = Path(__file__).parents[2] / "examples"
MANUAL = EXAMPLES / "kestrel-1_trm.pdf"
SCRIPT = runpy.run_path(str(EXAMPLES / "typeset_manual.py"))


def read(path):
    (snapshot,) = reader.read(path, ReadOptions()).snapshots
    return snapshot


def test_the_example_reads_as_its_script_wrote_it():
    snapshot = read(MANUAL)
    assert snapshot.cpu == Cpu("kestrel-1", "Kestrel-1", "armv8.2-a", None, ("0x000f7e10",), "r1p0")
    assert (snapshot.units[0].counters, snapshot.document.licence) == (6, "CC0-1.0")
    rows = [row for row in SCRIPT["EVENTS"] if row[1] != "-"]
    assert [(each.code, each.name, each.summary) for each in snapshot.events] == [
        (int(number[:4], 16), name, summary) for number, name, _, summary, *_ in rows
    ]
    assert [each.name for each in snapshot.events if each.state != "ok"] == ["DIVE_ABORT"]


def test_the_script_makes_the_same_manual_every_time(tmp_path):
    for name in ("one.pdf", "two.pdf"):
        SCRIPT["typeset"](tmp_path / name)
    assert (tmp_path / "one.pdf").read_bytes() == (tmp_path / "two.pdf").read_bytes()
    assert read(tmp_path / "one.pdf").events == read(MANUAL).events


def test_the_file_name_does_not_matter(tmp_path):
    assert read(Path(shutil.copy(MANUAL, tmp_path / "cortex-a72.pdf"))) == read(MANUAL)


def text_in(path, place):
    page = pypdfium2.PdfDocument(path)[place.page - 1]
    x0, top, x1, bottom = place.box
    return page.get_textpage().get_text_bounded(x0, page.get_height() - bottom, x1, page.get_height() - top)


def test_each_row_box_holds_its_event_and_no_other():
    geometry, events = reader.geometry(MANUAL, ReadOptions()), read(MANUAL).events
    assert sorted(geometry.pages) == [3, 4]
    assert sum(len(page.cells) for page in geometry.pages.values()) == 4 * len(SCRIPT["EVENTS"])
    assert tuple(event for event, _ in geometry.rows) == events
    for event, (place,) in geometry.rows:
        text = text_in(MANUAL, place)
        assert (text.count("0x"), event.name in text) == (1, True)


def test_a_split_row_has_a_box_on_each_page(tmp_path):
    rows = [["0x01", [f"Line {number}." for number in range(60)]]]
    manual = Manual(style=Style(split_rows=True)).heading("7 PMU")
    path = manual.table("Table 7-1 PMU events", ["Event number", "Description"], rows, [100, 380]).save(
        tmp_path / "manual.pdf"
    )
    ((_, (first, second)),) = reader.geometry(path, ReadOptions()).rows
    assert (first.page, second.page) == (2, 3)
    assert "Line 0." in text_in(path, first)
    assert "Line 59." in text_in(path, second)
