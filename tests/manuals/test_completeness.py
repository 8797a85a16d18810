"""A list is refused if a second count finds more rows, or a page of it is missing."""

import pypdfium2
import pytest

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from evgen.system.errors import InputError
from tests.manuals import alterations
from tests.manuals.samples import HEADINGS, ROWS, WIDTHS, chapter, listed
from tests.manuals.typesetter import Manual

LONG = [[f"{code:#x}", f"EVENT_{code}", "It counts."] for code in range(140)]
FORMS = {"hex": "{:#04x}", "decimal": "{}", "binary": "{:06b}"}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_continuation_with_no_header_and_other_columns(refuse, form):
    rows = [[form.format(code), f"EVENT_{code}", "It counts."] for code in range(1, 16)]
    manual = listed(rows[:11]).new_page()
    for row in rows[11:]:
        manual.text(("&nbsp;" * 9).join(["", *row]))
    error = refuse(manual)
    assert (error.page, f"'{' '.join(rows[11])}' looks like a row of Table 7-1" in error.problem) == (3, True)


@pytest.mark.parametrize(("numbers", "radix"), [(["11", "12"], "decimal"), (["1011", "1100"], "binary")])
def test_rows_that_are_fused_into_one_number(refuse, numbers, radix):
    rows = [[numbers[0][:-1] + "0", "ONE_A", "A miss."], [numbers, "TWO_A", "of two rows"]]
    error = refuse(listed(rows, [f"Event number ({radix})", *HEADINGS[1:]], [140, 100, 240]))
    assert f"in the row '{' '.join(numbers)} | TWO_A" in error.problem


def test_a_number_in_the_wrong_column(refuse):
    rows = [["0x01", "A fetch."], ["", "0x02" + "&nbsp;" * 9 + "A load."], ["0x03", "A hit."]]
    error = refuse(listed(rows, ["Event number", "Description"], [100, 380]))
    assert "'0x02 A load.' looks like a row" in error.problem


@pytest.fixture
def extract(tmp_path):
    """Reads some pages of a manual whose list stands on pages 3 to 6."""
    manual = (
        chapter().text("The list follows.").new_page().table("Table 7-1 PMU events", HEADINGS, LONG, WIDTHS)
    )
    path = manual.new_page().heading("8 Debug").save(tmp_path / "whole.pdf")

    def run(*kept, **options):
        alterations.extract(pypdfium2.PdfDocument(path), kept).save(tmp_path / "extract.pdf")
        return reader.read(tmp_path / "extract.pdf", ReadOptions(**options))

    return run


def test_an_extract_with_a_page_on_either_side_is_whole(extract):
    assert len(extract(2, 3, 4, 5, 6, 7, pmu="mine").snapshots[0].events) == len(LONG)


@pytest.mark.parametrize(
    ("kept", "problem"),
    [
        ((1, 2, 3, 5, 6, 7), "jump from 3 to 5, inside the event list"),
        ((1, 2, 4, 5, 6, 7), "jump from 2 to 4, so the start"),
        ((1, 2, 3, 4, 5, 7), "jump from 5 to 7, so the end"),
        ((1, 4, 5, 6, 7), "the file holds nothing before page 4"),
        ((1, 2, 3, 4), "nothing shows that none follows"),
        ((2, 3, 4, 5, 6), "the file is an extract that ends with page 6"),
    ],
)
def test_a_missing_page(extract, kept, problem):
    with pytest.raises(InputError, match=problem):
        extract(*kept, pmu="mine")


def test_pages_vouch_for_the_ends_of_an_extract_but_not_for_a_gap(extract):
    reading = extract(3, 4, 5, 6, pmu="mine", pages=(1, 4))
    assert (len(reading.snapshots[0].events), len(reading.warnings)) == (len(LONG), 2)
    with pytest.raises(InputError, match="inside the event list"):
        extract(3, 5, 6, pmu="mine", pages=(1, 3))


def test_the_second_of_two_manuals_can_be_read_by_its_pages(tmp_path):
    first = chapter().text("Nothing.")
    for _ in range(60):
        first.new_page().text("Nothing more.")
    second = chapter(title="Heron-3 Core<br/>Technical Reference Manual").table(
        "Table 7-1 PMU events", HEADINGS, ROWS, WIDTHS
    )
    both = (pypdfium2.PdfDocument(each.save(tmp_path / f"{n}.pdf")) for n, each in enumerate((first, second)))
    alterations.bundled(*both).save(path := tmp_path / "both.pdf")
    with pytest.raises(InputError, match="page 63: a second document starts here, 'Heron-3"):
        reader.read(path, ReadOptions())
    (snapshot,) = reader.read(path, ReadOptions("heron-3", (63, 64))).snapshots
    assert (snapshot.cpu.name, len(snapshot.events)) == ("Heron-3", 2)


@pytest.mark.parametrize("first_chapter", ["1 Introduction", "Overview"])
def test_an_outline_that_spans_two_manuals_does_not_hide_the_second(refuse, first_chapter):
    manual = Manual().heading(first_chapter)
    for _ in range(60):
        manual.text("Nothing.").new_page()
    manual.start_again("Heron-3 Core<br/>Technical Reference Manual").heading(first_chapter)
    manual.heading("PMU events").table("Table 7-1 PMU events", HEADINGS, ROWS, WIDTHS).new_page().heading(
        "Debug"
    )
    assert "a second document starts here" in refuse(manual).problem


def test_more_of_the_same_table_overleaf_is_never_dropped_for_its_heading(refuse):
    manual = (
        listed(ROWS).new_page().heading("Property of Trace Tools").table("", HEADINGS, LONG[64:67], WIDTHS)
    )
    assert "seems to list events too" in refuse(manual).problem
