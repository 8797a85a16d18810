"""What is added to a copy is taken off, and a page's own text never is."""

import random

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from tests.manuals import alterations
from tests.manuals.samples import HEADINGS, WIDTHS, facts, listed
from tests.manuals.typesetter import Manual, Style

ROWS = [[f"{code:#x}", f"EVENT_{code}", f"Counts kind {code}. It may count twice."] for code in range(60)]


@settings(max_examples=25)
@given(
    way=st.sampled_from(["watermark", "licensee_stamp", "added_notes", "turned"]),
    rules=st.sampled_from(["grid", "horizontal", "striped"]),
    font=st.sampled_from(["Helvetica", "Times-Roman"]),
    seed=st.integers(0, 1000),
)
def test_a_marked_copy_reads_as_the_clean_one(tmp_path, way, rules, font, seed):
    manual = (
        Manual(style=Style(rules, font))
        .heading("7 PMU")
        .table("Table 7-1 PMU events", HEADINGS, ROWS, WIDTHS)
    )
    clean = manual.new_page().heading("8 Debug").text("More.").save(tmp_path / "clean.pdf")
    document = pypdfium2.PdfDocument(clean.read_bytes())
    getattr(alterations, way)(document, range(1, len(document) + 1), random.Random(seed)).save(
        tmp_path / "copy.pdf"
    )
    (expected,), (found,) = (
        reader.read(tmp_path / name, ReadOptions()).snapshots for name in ("clean.pdf", "copy.pdf")
    )
    assert (found.cpu, found.events) == (expected.cpu, expected.events)


@pytest.mark.parametrize("count", [1, 5])
def test_a_last_cell_in_a_font_of_its_own_is_the_pages(read, count):
    rows = [*ROWS[:count], ["0x80", "LAST_ONE", '<font face="Courier">Counts the rest.</font>']]
    assert facts(read(listed(rows)))[-1] == (0x80, "LAST_ONE", "Counts the rest.")


def test_the_report_turns_a_page_as_the_reader_did(evgen, tmp_path):
    document = pypdfium2.PdfDocument(listed(ROWS[:3]).save(tmp_path / "upright.pdf"))
    document[1].set_rotation(90)
    document.save(tmp_path / "turned.pdf")
    pictures = []
    for name in ("upright.pdf", "turned.pdf"):
        evgen("ingest", name)
        evgen("report")
        pictures += [path.read_bytes() for path in tmp_path.glob("**/*-2.png")]
    assert pictures == [pictures[0]] * 2


def test_a_large_stamp_at_the_edge_is_neither_a_title_nor_a_heading(read, tmp_path):
    manual = listed(ROWS).new_page().heading("8 Debug")
    document = pypdfium2.PdfDocument(manual.save(tmp_path / "clean.pdf"))
    mark = alterations.Mark("Property of Trace Tools 12", 0.5, 0.97, 16, "Helvetica-Bold")
    alterations.stamp(document, range(1, len(document) + 1), [mark], alterations.as_text).save(
        tmp_path / "copy.pdf"
    )
    (found,) = reader.read(tmp_path / "copy.pdf", ReadOptions()).snapshots
    assert (found.cpu, found.events) == (read(manual).cpu, read(manual).events)
