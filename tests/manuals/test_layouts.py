"""The ways in which manuals of different ages, blocks and vendors lay out their lists."""

import pypdfium2
import pytest

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from tests.manuals.samples import HEADINGS, ROWS, WIDTHS, chapter, facts, listed, ruled, skips, units
from tests.manuals.typesetter import RULES, Manual, Style


@pytest.mark.parametrize("rules", RULES)
def test_any_ruling(read, rules):
    snapshot = read(listed(ROWS, rules=rules).text("Software selects them by number, one for each counter."))
    assert facts(snapshot) == [
        (1, "FETCH_MISS", "Fetch that misses."),
        (0x1A, "LOAD_MISS", "Load that misses."),
    ]


@ruled
def test_a_number_in_a_smaller_font_is_no_footnote_mark(read, rules):
    rows = [
        [f'<font face="Courier"><super size="7.5" rise="2">{number}</super></font>', *rest]
        for number, *rest in ROWS
    ]
    assert [each.code for each in read(listed(rows, rules=rules)).events] == [1, 0x1A]


def test_values_of_a_selection_register(read):
    manual = Manual(style=Style("horizontal"), running_head="System Control Coprocessor")
    manual.heading("3 Registers").heading("3.2.49 c9, Event Selection Register", 1)
    manual.text("Chooses what a Performance Monitor Count Register counts.")
    fields = [["[31:8]", "-", "Reads as zero."], ["[7:0]", "SEL", "The event."]]
    manual.table(
        "Table 3-95 Event Selection Register bit functions", ["Bits", "Field", "Function"], fields, WIDTHS
    )
    rows = [["0x00", "Software increment."], ["0x01-0x3F", "Reserved."], ["0x40", "Write buffer is full."]]
    manual.table("Table 3-97 Values for predefined events", ["Value", "Description"], rows, [100, 380])
    manual.new_page().heading("14 Trace")
    rows = [["0x40", "Maps to the first external input."], ["0x41", "Maps to the second external input."]]
    manual.table("Table 14-9 ETM events", ["Event number", "Description"], rows, [100, 380])

    snapshot = read(manual)

    assert [(each.name, each.derived) for each in snapshot.events] == [
        ("SOFTWARE_INCREMENT", True),
        ("WRITE_BUFFER_FULL", True),
    ]
    assert skips(snapshot) == [("reserved", "0x1-0x3f")]


@ruled
def test_an_event_bus_with_the_number_last(read, rules):
    headings = ["EVNTBUS bit position", "Description", "Log update", "Event Ref. Value"]
    rows = [
        ["N/A", "Software increment.", "-", "0x00"],
        ["[0]", "Parity error in a tag.", "Yes", "0x4A"],
        ["[1]", "Seen on the bus alone.", "-", "N/A"],
        ["N/A", "Cycle count.", "-", "0xFF"],
    ]
    manual = chapter(rules, "Cortex-R5<br/>Technical Reference Manual")
    snapshot = read(
        manual.table("Table 6-1 Event bus interface bit functions", headings, rows, [80, 240, 70, 90])
    )

    assert [each.code for each in snapshot.events] == [0, 0x4A, 0xFF]
    assert snapshot.events[1].details == {"EVNTBUS bit position": "[0]", "Log update": "Yes"}
    assert [each.counters for each in snapshot.events] == [None, None, Counters(fixed=[0])]
    assert skips(snapshot) == [("no event number", None)]


@ruled
def test_rows_that_are_no_events_are_skipped_with_a_reason(read, rules):
    rows = [
        "Common events",
        ROWS[0],
        ["0x02", "-", "Reserved."],
        ["0x03 - 0x0F", "Reserved", "-"],
        HEADINGS,
        ["Private events", "", ""],
        ["0xC0", "-", "Request to the outside."],
        ["-", "-", "Two instructions retire, as event 0x08 also shows."],
        ["All other values", "-", "Reserved. The count is unknown."],
    ]
    snapshot = read(listed(rows, rules=rules))

    assert facts(snapshot) == [
        (1, "FETCH_MISS", "Fetch that misses."),
        (0xC0, None, "Request to the outside."),
    ]
    assert skips(snapshot) == [
        ("heading", None), ("reserved", "0x2"), ("reserved", "0x3-0xf"), ("heading", None), ("heading", None),
        ("no event number", None), ("reserved", None),
    ]  # fmt: skip


@ruled
def test_a_row_of_several_numbers_gives_an_event_for_each(read, rules):
    rows = [
        ["0x10-0x12", "PORT&lt;0-2&gt;_BUSY", "A port is busy."],
        ["0x20, 0x22", "RD_HIT, WR_HIT", "An access hits."],
        ["0x30 to 0x31", "EXT_IN", "An input is high."],
    ]
    snapshot = read(listed(rows, rules=rules))
    assert [(each.code, each.name, each.derived) for each in snapshot.events] == [
        (0x10, "PORT0_BUSY", False), (0x11, "PORT1_BUSY", False), (0x12, "PORT2_BUSY", False),
        (0x20, "RD_HIT", False), (0x22, "WR_HIT", False),
        (0x30, "EXT_IN_30", True), (0x31, "EXT_IN_31", True),
    ]  # fmt: skip


@ruled
def test_cells_that_span_rows(read, rules):
    rows = [
        ["0x01", "[0]", "Two lines carry it."],
        ["", "[1]", ""],
        ["0x02", "[2]", "A port is busy."],
        ["0x03", "[3]", ""],
    ]
    spans = [((0, 1), (0, 2)), ((2, 1), (2, 2)), ((2, 3), (2, 4))]
    snapshot = read(listed(rows, ["Event number", "Event bus", "Description"], rules=rules, spans=spans))
    assert [(each.code, each.summary, each.details["Event bus"]) for each in snapshot.events] == [
        (1, "Two lines carry it.", "[0] [1]"), (2, "A port is busy.", "[2]"), (3, "A port is busy.", "[3]"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("heading", "printed", "codes"),
    [
        ("Number", ["1", "9", "10", "17"], [1, 9, 10, 17]),
        ("Event ID", ["09", "0A", "10"], [9, 10, 16]),
        ("Event code (hex)", ["01", "10"], [1, 16]),
        ("Event code", ["0b0001", "0b1010"], [1, 10]),
        ("Encoding", ["b0001", "b1010"], [1, 10]),
        ("Encoding", ["0001", "1010"], [1, 10]),
        ("Event number", ["0x11 (17)", "0x12 (18)"], [17, 18]),
        ("Event number", ["0x11*", "0x0000_4004"], [17, 0x4004]),
        ("Selector", ["6'h01", "6'h1F"], [1, 31]),
    ],
)
def test_numbers_in_any_radix(read, heading, printed, codes):
    rows = [[number, f"E_{index}", "It counts."] for index, number in enumerate(printed)]
    assert [each.code for each in read(listed(rows, [heading, "Name", "Description"])).events] == codes


def test_a_count_of_rows_is_not_the_event_number(read):
    rows = [[str(index), *row] for index, row in enumerate(ROWS, 1)]
    snapshot = read(listed(rows, ["No.", "Code", "Name", "Description"], [40, 60, 140, 240]))
    assert [each.code for each in snapshot.events] == [1, 0x1A]


def test_a_unit_mask_is_part_of_the_encoding(read):
    rows = [["0x24", "0x01", "L2_READ", "A read."], ["0x24", "0x02", "L2_WRITE", "A write."]]
    snapshot = read(listed(rows, ["Event code", "Umask", "Name", "Description"], [70, 60, 110, 240]))
    assert [each.encoding for each in snapshot.events] == [
        Encoding(event=0x24, umask=mask) for mask in (1, 2)
    ]


@pytest.mark.parametrize(
    "style",
    [
        Style("horizontal", centred_headings=True, split_rows=True),
        Style("open", split_rows=True, footer_rule=True),
    ],
)
def test_the_end_of_the_last_row_alone_on_its_page(read, style):
    lines = [
        f"Line {number} of a text that is long enough to pass under its heading." for number in range(48)
    ]
    manual = Manual(style=style).heading("7 PMU")
    manual.table(
        "Table 7-1 PMU events", ["Code", "Description"], [["0x01", "Short."], ["0x02", lines]], [100, 380]
    )
    assert read(manual).events[1].description.split() == " ".join(lines).split()


def test_paragraphs_bullets_and_exponents(read):
    text = [
        "Load that misses. It may retry.",
        "It leaves out:",
        "• Prefetches.",
        "• Counts past 2<super>32</super>.",
    ]
    (event,) = read(listed([["0x01", "LOAD_MISS", text]])).events
    assert event.summary == "Load that misses."
    assert (
        event.description
        == "Load that misses. It may retry.\n\nIt leaves out:\n- Prefetches.\n- Counts past 2^32."
    )


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (["Not implemented."], "unimplemented"),
        (["A load (not implemented)."], "unimplemented"),
        (["A load. This event is not implemented in this core."], "unimplemented"),
        (["A load.", "This event does not count on the Osprey-2."], "unimplemented"),
        (["A load. This event does not count on the secure side."], "ok"),
        (["A load. This event is not supported in AArch32 state."], "ok"),
        (["A load. If there is no L2 cache, this event is not implemented."], "ok"),
        (["A load.", "When the core has no L2 cache:", "This event is not implemented."], "ok"),
        (["An instruction that is not implemented."], "ok"),
        (["An overflow. This event is exported only to the trace unit."], "trace-only"),
        (["A load. This event is deprecated."], "deprecated"),
    ],
)
def test_states(read, text, state):
    assert read(listed([["0x01", "LOAD", text]])).events[0].state == state


def test_a_column_may_say_what_is_implemented(read):
    rows = [[*ROWS[0], "Yes"], [*ROWS[1], "No"]]
    snapshot = read(listed(rows, [*HEADINGS, "Implemented"], [80, 120, 200, 80]))
    assert [each.state for each in snapshot.events] == ["ok", "unimplemented"]


def test_tables_on_different_topics_are_one_unit(read):
    manual = listed(ROWS).heading("7.2 L3 cache events", 1)
    manual.table("Table 7-2 L3 cache events", HEADINGS, [["0x2B", "L3_READ", "A read."]], WIDTHS)
    assert units(read(manual)) == [("cpu", 1), ("cpu", 0x1A), ("cpu", 0x2B)]


def test_in_a_series_of_topics_debug_is_one_more(read):
    manual = chapter()
    for code, topic in enumerate(["Cache", "Branch", "Debug", "Interrupt"]):
        manual.table(
            f"Table 7-{code} {topic} events", HEADINGS, [[f"{code:#x}", f"E_{code}", "It counts."]], WIDTHS
        )
    assert [each.code for each in read(manual).events] == [0, 1, 2, 3]


@pytest.mark.parametrize("start", ["under its title", "a page before its title"])
def test_a_long_manual_is_read_where_its_outline_points(read, start):
    manual = Manual().heading("1 Introduction")
    for _ in range(70):
        manual.text("Nothing of interest.").new_page()
    manual.heading("7 Performance Monitoring Unit")
    if start == "under its title":
        manual.heading("7.1 Events", 1)
    manual.table("Table 7-1 PMU events", HEADINGS, ROWS, WIDTHS).new_page().heading("7.2 Private events", 1)
    manual.table("Table 7-2 Private PMU events", HEADINGS, [["0xC0", "OWN_STALL", "A stall."]], WIDTHS)
    assert [each.code for each in read(manual).events] == [1, 0x1A, 0xC0]


def test_a_table_given_twice_counts_once(read):
    manual = listed(ROWS).heading("A Summary")
    manual.table("Table A-1 PMU events by number", HEADINGS[:2], [row[:2] for row in ROWS], [100, 380])
    assert units(read(manual)) == [("cpu", 1), ("cpu", 0x1A)]


def test_a_range_that_only_points_to_another_list(read):
    snapshot = read(
        listed([["0x00-3F", "-", "Common events. See the architecture."], ["0x40", "OWN_A", "Own."]])
    )
    assert (units(snapshot), skips(snapshot)) == ([("cpu", 0x40)], [("listed elsewhere", "0x0-0x3f")])


def test_a_guide_may_give_the_number_below_the_name(read):
    manual = chapter()
    for code in (1, 2, 3):
        manual.section(
            f"7.1.{code} STALL_{code}", f"Event number: {code:#x}", f"Counts stalls of kind {code}.", larger=2
        )
    assert facts(read(manual)) == [
        (code, f"STALL_{code}", f"Counts stalls of kind {code}.") for code in (1, 2, 3)
    ]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_page_that_is_placed_as_a_form_and_turned(tmp_path, turn):
    source = pypdfium2.PdfDocument(listed(ROWS).save(tmp_path / "upright.pdf"))
    target = pypdfium2.PdfDocument.new()
    target.import_pages(source, [0])
    page = target.new_page(1000, 1000)
    form = source.page_as_xobject(1, target).as_pageobject()
    form.transform(pypdfium2.PdfMatrix().translate(-500, -500).rotate(turn, ccw=True).translate(500, 500))
    page.insert_obj(form)
    page.gen_content()
    page.set_rotation(turn)
    target.save(tmp_path / "turned.pdf")

    (snapshot,) = reader.read(tmp_path / "turned.pdf", ReadOptions()).snapshots

    assert [each.mnemonic for each in snapshot.events] == ["FETCH_MISS", "LOAD_MISS"]
