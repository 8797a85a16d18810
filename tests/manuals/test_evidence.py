"""A table is the list, and a document a processor's manual, only where that is shown."""

import pytest

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from evgen.model.table_spec import TableSpec
from tests.manuals.samples import HEADINGS, ROWS, WIDTHS, chapter, drafted, facts, listed, skips, units
from tests.manuals.typesetter import Manual, Style

VALUES = [[f"{code:#x}", f"Cache miss of kind {code}."] for code in range(1, 9)]
GIC = "CoreLink GIC-900 Generic Interrupt Controller<br/>Technical Reference Manual"
DECOYS = {
    "it lists registers or counters": [
        (
            "Event counter list",
            ["Name", "Index", "Description"],
            [["MHPMCOUNTER3", "0xB03", "Counts events."], ["MHPMCOUNTER4", "0xB04", "Counts events."]],
        ),
        (
            "Performance events and counters",
            ["Number", "Access", "Description"],
            [["0x7E0", "RW", "Counts misses."], ["0x7E1", "RW", "Counts hits."]],
        ),
    ],
    "it lists errata": [("PMU event errata", HEADINGS, ROWS)],
    "it gives the values of the field EVENT_TYPE": [
        (
            "PMEVTYPERn.EVENT_TYPE field encoding",
            ["Value", "Name", "Description"],
            [["0b00", "SUM_UP", "Count events."], ["0b10", "KEEP_MAX", "Count the most."]],
        )
    ],
    "it gives the values of the field MODE": [
        ("MODE field encodings", ["Value", "Event", "Description"], ROWS)
    ],
    "neither its titles nor its headings say": [
        ("Performance counters", ["ID", "Name", "Description"], ROWS)
    ],
    "its rows do not read as things to count": [
        (
            "Events",
            ["Code", "Name", "Description"],
            [["0x1", "LID_OPEN", "The lid opens."], ["0x2", "LID_SHUT", "The lid shuts."]],
        )
    ],
}


@pytest.mark.parametrize(
    ("reason", "decoy"), [(why, each) for why, tables in DECOYS.items() for each in tables]
)
def test_a_decoy_is_rejected_with_its_reason(tmp_path, refuse, reason, decoy):
    caption, headings, rows = decoy
    manual = chapter().text("They count events.").table(f"Table 7-1 {caption}", headings, rows, WIDTHS)
    assert f"page 2: Table 7-1 ({caption}) is not the event list: {reason}" in refuse(manual).advice

    manual.new_page().text("More.").new_page().table(
        "Table 7-2 PMU events", ["Event number", "Description"], VALUES, [100, 380]
    )
    reading = reader.read(manual.save(tmp_path / "manual.pdf"), ReadOptions())
    assert len(reading.snapshots[0].events) == len(VALUES)
    assert [reason in str(each) for each in reading.rejected] == [True]


@pytest.mark.parametrize(
    "caption", ["PMEVTYPERn.EVENT field encoding", "GICP_EVTYPERn.EVENT field encodings"]
)
@pytest.mark.parametrize("head", ["Programmers model", "Interrupt registers"])
def test_a_list_that_is_captioned_as_a_fields_encoding(read, caption, head):
    manual = Manual(GIC, running_head=head).heading("5 Register descriptions")
    snapshot = read(manual.table(f"Table 5-9 {caption}", ["Value", "Description"], VALUES, [100, 380]))
    assert units(snapshot) == [("uncore", code) for code in range(1, 9)]


def test_a_list_among_signals_is_read_if_there_is_no_better(read):
    manual = chapter().table("Table 7-1 PMU event signals", HEADINGS, ROWS, WIDTHS)
    assert [each.code for each in read(manual).events] == [1, 0x1A]
    manual.table("Table 7-2 PMU events", HEADINGS, [["0x2B", "L3_READ", "A read."]], WIDTHS)
    assert [each.code for each in read(manual).events] == [0x2B]


def test_a_list_under_the_name_of_an_interrupt_controller(read):
    manual = Manual(GIC, running_head="GIC-900 Generic Interrupt Controller").heading("5 Counting")
    assert len(read(manual.table("Table 5-1 Events", HEADINGS, ROWS, WIDTHS)).events) == 2


@pytest.mark.parametrize(
    "title",
    [
        "Heron-A Series<br/>Programmer's Guide",
        "Birdworks Architecture Reference Manual<br/>Supplement for Wings2",
        "The Heron Instruction Set Manual",
        "Armv8.1-M Performance Monitoring User Guide",
        "Osprey-2 Performance Analysis Methodology",
    ],
)
def test_a_document_about_no_one_processor_needs_an_id(read, refuse, title):
    manual = (
        chapter(title=title)
        .text("The Cortex-A8 processor has these.")
        .table("Table 7-1 PMU events", HEADINGS, ROWS, WIDTHS)
    )
    assert "is not the manual of one processor or block" in refuse(manual).problem
    assert read(manual, pmu="mine").cpu.name == "mine"


def test_a_title_without_a_product_is_not_filed_under_a_core_that_it_mentions(refuse):
    manual = chapter(title="Tuning Your Software<br/>User Guide").text(
        "Cortex-A8 and Cortex-A9 have these. Cortex-A8 is older."
    )
    error = refuse(manual.table("Table 7-1 PMU events", HEADINGS, ROWS, WIDTHS))
    assert "does not name its processor" in error.problem


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("BIRDWORKS-<br/>HERON<br/>PMU Events", "BIRDWORKS-HERON"),
        (
            "6th Generation Heron Processor Family<br/>Uncore Performance Monitoring Manual",
            "6th Generation Heron",
        ),
        ("Wren-C9-UserManual", "Wren-C9"),
    ],
)
def test_names(read, title, name):
    assert read(chapter(title=title).table("Table 7-1 PMU events", HEADINGS, ROWS, WIDTHS)).cpu.name == name


@pytest.mark.parametrize("heading", ["Extra select bit", "Qualifier", "Bank"])
def test_an_unexplained_column_of_numbers_is_refused_until_it_is_stated(read, refuse, heading):
    rows = [[ROWS[0][0], "0", *ROWS[0][1:]], [ROWS[1][0], "1", *ROWS[1][1:]]]
    manual = listed(rows, [HEADINGS[0], heading, *HEADINGS[1:]], [80, 80, 120, 200])
    error = refuse(manual, pages=(2, 2))
    assert (error.page, f"the column {heading!r} of Table 7-1 may be part" in error.problem) == (2, True)
    assert "replace each `?`" in refuse(manual, tables=drafted(error)).problem
    events = read(manual, tables=drafted(error, "term:ext")).events
    assert [str(each.encoding) for each in events] == ["event=0x1", "event=0x1a,ext=0x1"]


def test_unit_masks_in_tables_of_their_own(read, refuse):
    masks = [["READ", "bxxx1", "Reads."], ["WRITE", "bxx1x", "Writes."]]
    manual = (
        listed(ROWS)
        .new_page()
        .table("Table 7-2 Unit masks for LOAD_MISS", ["Extension", "Bits", "Description"], masks, WIDTHS)
    )
    error = refuse(manual, pages=(2, 2))
    assert (error.page, "the text speaks of 'Unit masks'" in error.problem) == (3, True)
    assert [each.encoding.umask for each in read(manual, tables=drafted(error, "3")).events] == [3, 3]


@pytest.mark.parametrize(
    ("manual", "cause"),
    [
        (
            lambda: chapter().table("Table 7-1 PMC1 events", HEADINGS, ROWS, WIDTHS),
            "events of one counter, PMC1",
        ),
        (
            lambda: listed([["0x1", "A miss.", "A hit."]], ["Event number", "Counter 0", "Counter 1"]),
            "columns for single counters",
        ),
        (
            lambda: listed([["0x1", "A miss.", "A hit."]], ["Event number", "Counter 0/2", "Counter 1/3"]),
            "single counters",
        ),
        (
            lambda: listed([["0x1", "MISS_A", "HIT_A"]], ["Event number", "Slot A0", "Slot A1"]),
            "single counters",
        ),
        (lambda: listed([["0x1", f"MISS_{n}", "A miss."] for n in range(4)]), "repeats 3 numbers"),
        (lambda: listed([["0x1", "STALL_ANY", "A stall. Set Cmask = 1 for it."]]), "also needs 'Cmask = 1'"),
        (
            lambda: listed(ROWS).table(
                "Table 7-2 Other events", HEADINGS, [["0x01", "RING_FLIT", "A flit."]], WIDTHS
            ),
            "nothing says what selects one list",
        ),
    ],
)
def test_other_signs_of_a_partial_selector(refuse, manual, cause):
    assert cause in refuse(manual()).problem


@pytest.mark.parametrize(
    ("text", "is_event"),
    [
        ("Not defined", False), ("Counter off", False), ("Counter disabled.", False),
        ("No event counted", False), ("Register holds current value.", False), ("Unused, do not use.", False),
        ("Unused (idle) issue slots.", True), ("Undefined, or illegal, instruction taken.", True),
    ],
)  # fmt: skip
def test_rows_that_select_no_event(read, text, is_event):
    snapshot = read(listed([["0x0", text], *VALUES], ["Event number", "Description"], [100, 380]))
    assert (snapshot.events[0].code == 0, skips(snapshot)) == (
        is_event,
        [] if is_event else [("reserved", "0x0")],
    )


def test_a_row_that_cannot_be_read_can_be_left_out(read, refuse):
    manual = listed([*ROWS, ["TBD", "LATER_ONE", "It counts."]])
    snapshot = read(manual, tables=drafted(refuse(manual)))
    assert (len(snapshot.events), skips(snapshot)) == (2, [("left out as stated", None)])


@pytest.mark.parametrize(("radix", "codes"), [(10, [11, 20]), (16, [0x11, 0x20])])
def test_a_stated_radix(read, refuse, radix, codes):
    manual = listed([["11", "ONE_A", "It counts."], ["20", "TWO_A", "It counts."]])
    assert "may be hex or decimal" in refuse(manual).problem
    assert [each.code for each in read(manual, tables=(TableSpec(radix=radix),)).events] == codes


@pytest.mark.parametrize("number", ["11", "17"])
def test_an_architectures_own_events_show_the_radix(read, number):
    assert [each.code for each in read(listed([[number, "CPU_CYCLES", "A cycle."]])).events] == [0x11]


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        (TableSpec("7-9"), "cannot find '7-9'"),
        (
            TableSpec("7-1", ("number", "mnemonic")),
            "2 roles are stated, but the table's columns are: Event number |",
        ),
        (TableSpec("7-1", ("number", "name", "note")), "unknown role 'name'"),
        (TableSpec("7-1", ("mnemonic", "note", "note")), "exactly one column must have the role"),
        (TableSpec("7-1", terms="event=1"), "event=0x1 overlaps the number 0x1"),
        (TableSpec("7-1", ("number", "term:type", "note"), terms="type=1"), "`type` is stated twice"),
        (TableSpec("7-1", terms="type"), "is not an encoding"),
        (TableSpec("7-1", unit="../x"), "cannot be a unit"),
        (TableSpec("7-1", counters="many"), "is not a counter list"),
    ],
)
def test_a_statement_that_does_not_fit(refuse, spec, problem):
    assert problem in refuse(listed(ROWS), tables=(spec,)).problem


def test_a_table_without_a_caption_is_named_by_its_page(read):
    manual = Manual().heading("9 Zähler").table("", ["Kennung", "Kürzel", "Bedeutung"], ROWS, WIDTHS)
    spec = TableSpec("page 2", ("number", "ignore", "description"), unit="hn_f", terms="type=5")
    snapshot = read(manual, tables=(spec,))
    assert [(each.unit, str(each.encoding), each.mnemonic) for each in snapshot.events] == [
        ("hn_f", "event=0x1,type=0x5", None),
        ("hn_f", "event=0x1a,type=0x5", None),
    ]


def test_the_footnotes_of_headings_are_kept(read):
    manual = listed(ROWS, [*HEADINGS[:2], "Description<super>a</super>"]).notes(
        "a. All counts are approximate."
    )
    assert read(manual).document.notes == ("Description: All counts are approximate.",)


def guide():
    manual = Manual("Osprey-2<br/>PMU Events", style=Style("horizontal")).heading("Events")
    return manual.section("0x01, FETCH_MISS", "Counts fetches.").section("0x02, LOAD_MISS", "Counts loads.")


def test_a_guide_keeps_the_text_after_a_table_or_a_subheading(read):
    manual = guide().table(
        "Table 1 Sizes", ["Value", "Meaning"], [["0x4", "A word."], ["0x8", "Two."]], [100, 380]
    )
    manual.text("Larger ones count twice.").section("Note", "It may be late.", larger=2)
    snapshot = read(manual.section("0x03, STORE_MISS", "Counts stores."))
    assert [each[0] for each in facts(snapshot)] == [1, 2, 3]
    assert all(each in snapshot.events[1].text for each in ("A word.", "count twice.", "It may be late."))


def test_a_guide_keeps_a_text_of_many_pages(read):
    lines = [f"Sentence {'very ' * (number % 7)}long." for number in range(170)]
    manual = guide().section("0x03, STORE_MISS", *lines).section("0x04, WALK_DONE", "Counts walks.")
    assert read(manual).events[2].text.split() == " ".join(lines).split()
