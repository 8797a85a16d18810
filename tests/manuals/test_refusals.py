"""What cannot be read exactly is refused, with its cause."""

import random

import pypdfium2
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from evgen.ingest.pdf.document import MAX_PAGES
from evgen.system.errors import InputError, NoEventsError
from tests.manuals.samples import HEADINGS, ROWS, WIDTHS, chapter, listed
from tests.manuals.typesetter import Manual

MANY = [[f"{code:#x}", f"EVENT_{code}", "It counts."] for code in range(90)]


def refusal(path, **options):
    with pytest.raises(InputError) as caught:
        reader.read(path, ReadOptions(**options))
    return caught.value


def scan(path, pages):
    """Replaces these pages, counted from 0, with pictures of them."""
    document = pypdfium2.PdfDocument(path.read_bytes())
    for index in pages:
        picture = pypdfium2.PdfImage.new(document)
        picture.set_bitmap(document[index].render(0.3))
        document.del_page(index)
        page = document.new_page(595, 842, index)
        page.insert_obj(picture)
        page.gen_content()
    document.save(path)
    return path


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda _: b"", "the file is empty"),
        (lambda _: b"<html>Please sign in</html>", "not a PDF file"),
        (lambda content: content[: len(content) // 2], "damaged or truncated"),
    ],
)
def test_a_broken_file(tmp_path, change, problem):
    path = listed(ROWS).save(tmp_path / "manual.pdf")
    path.write_bytes(change(path.read_bytes()))
    assert problem in refusal(path).problem


def test_a_password_is_needed_only_if_it_is_not_empty(tmp_path):
    locked = listed(ROWS).save(tmp_path / "locked.pdf", encrypt=StandardEncryption("secret"))
    assert "needs a password" in refusal(locked).problem
    restricted = listed(ROWS).save(tmp_path / "restricted.pdf", encrypt=StandardEncryption("", "owner"))
    assert len(reader.read(restricted, ReadOptions()).snapshots[0].events) == 2


def test_a_scan(tmp_path):
    error = refusal(scan(listed(ROWS).save(tmp_path / "manual.pdf"), [0, 1]))
    assert "no text, as in a scan" in error.problem
    assert not isinstance(error, NoEventsError)


def test_a_scanned_page_inside_the_table(tmp_path):
    error = refusal(scan(listed(MANY).save(tmp_path / "manual.pdf"), [2]))
    assert (error.page, "a picture with no text" in error.problem) == (3, True)


def test_a_table_whose_start_is_missing(tmp_path):
    path = (
        chapter()
        .table("Table 7-1 PMU events (continued)", HEADINGS, ROWS, WIDTHS)
        .save(tmp_path / "manual.pdf")
    )
    assert "Table 7-1 continues here, but its start cannot be found" in refusal(path).problem
    assert len(reader.read(path, ReadOptions(pages=(2, 2))).snapshots[0].events) == 2


def test_a_table_whose_rest_cannot_be_read(tmp_path):
    manual = listed(ROWS).new_page()
    manual.table(
        "Table 7-1 PMU events (continued)", ["", "", ""], [["0x2B", "L3_READ", "A read."]], [90, 90, 90]
    )
    error = refusal(manual.save(tmp_path / "manual.pdf"))
    assert (error.page, error.problem) == (3, "cannot read the rest of Table 7-1")


def test_a_second_table_that_cannot_be_read(tmp_path):
    manual = listed(ROWS).table("Table 7-2 Private events", ["", "", ""], MANY[64:67], [90, 90, 90])
    assert "Table 7-2 seems to list events too" in refusal(manual.save(tmp_path / "manual.pdf")).problem


@pytest.mark.parametrize("rules", ["grid", "horizontal"])
@pytest.mark.parametrize(
    ("number", "problem"),
    [
        ("0x1G", "no event number"),
        ("TBD", "no event number"),
        ("", "no event number"),
        ("0x20-0x10", "no event number"),
        ("10", "a number that may be hex or decimal"),
        ("0x100-0xFFF", "more than 64 event numbers"),
    ],
)
@pytest.mark.parametrize("place", [1, 3])
def test_a_row_that_makes_no_sense_stops_the_ingest(tmp_path, rules, number, problem, place):
    rows = [*MANY[:3]]
    rows.insert(place, [number, "ODD_ONE", "It counts."])
    error = refusal(listed(rows, rules=rules).save(tmp_path / "manual.pdf"))
    assert error.page == 2
    assert f"{problem} in the row '{number} | ODD_ONE | It counts.'" in error.problem


def test_padded_digits_may_be_hex_or_decimal(tmp_path):
    rows = [["01", "ONE_A", "It counts."], ["12", "TWELVE_A", "It counts."]]
    assert "may be hex or decimal" in refusal(listed(rows).save(tmp_path / "manual.pdf")).problem


def test_a_heading_that_makes_no_sense_stops_a_guide(tmp_path):
    manual = chapter().text("The events follow.")
    for head in ("0x01, STALL_A", "0x02, STALL_B", "0x03-0x04, STALL_C", "0x05, STALL_D"):
        manual.section(head, "This event counts.", indent=12)
    assert (
        "cannot read the event heading '0x03-0x04, STALL_C'"
        in refusal(manual.save(tmp_path / "guide.pdf")).problem
    )


def test_events_of_other_kinds_are_no_list(tmp_path):
    manual = Manual().heading("4 Translation")
    manual.table("Table 4-1 Fault events", HEADINGS, ROWS, WIDTHS)
    manual.table("Table 4-2 Trace unit events", HEADINGS, ROWS, WIDTHS)
    manual.heading("5 Commands")
    for code in (1, 2, 3):
        manual.section(f"{code:#04x}, CMD_SYNC_{code}", "Waits for the commands before it.")
    assert isinstance(refusal(manual.save(tmp_path / "manual.pdf")), NoEventsError)


def test_pages_vouch_for_a_table_with_strange_headings(tmp_path):
    path = (
        Manual()
        .heading("9 Zähler")
        .table("", ["Kennung", "Kürzel", "Bedeutung"], ROWS, WIDTHS)
        .save(tmp_path / "manual.pdf")
    )
    assert "name its pages with --pages" in refusal(path).problem
    (snapshot,) = reader.read(path, ReadOptions(pages=(2, 2))).snapshots
    assert [each.mnemonic for each in snapshot.events] == ["FETCH_MISS", "LOAD_MISS"]
    assert "on pages 1-1" in refusal(path, pages=(1, 1)).problem
    assert "outside its pages, 1-2" in refusal(path, pages=(2, 3)).problem


def test_too_many_pages(tmp_path):
    # A page tree that lists one page again and again.
    count = MAX_PAGES + 1
    (tmp_path / "long.pdf").write_text(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        f"2 0 obj<</Type/Pages/Count {count}/Kids[{'3 0 R ' * count}]>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]>>endobj\ntrailer<</Root 1 0 R>>"
    )
    assert "more than the limit of 50,000 pages" in refusal(tmp_path / "long.pdf").problem


def test_a_damaged_file_is_read_or_refused(tmp_path):
    path = listed(MANY[:12], rules="horizontal").save(tmp_path / "manual.pdf", pageCompression=0, invariant=1)
    sound, chance, outcomes = path.read_bytes(), random.Random(0), set()
    for _ in range(150):
        content = bytearray(sound)
        for _ in range(30):
            content[chance.randrange(len(content))] = chance.choice(b"0123456789 .-x")
        path.write_bytes(content)
        try:
            outcomes.add(len(reader.read(path, ReadOptions()).snapshots))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {1, "refused"}
