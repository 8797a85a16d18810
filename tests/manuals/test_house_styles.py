"""Habits of the typesetters that vendors use, each of which could cost a list some of its rows."""

import pytest

from tests.manuals.samples import HEADINGS, ROWS, WIDTHS, chapter, drafted, facts, skips, units
from tests.manuals.typesetter import LAST, Manual, Style

MORE = [["0x40", "STORE_MISS", "Store that misses."], ["0x41", "WALK_DONE", "Walk that ends."]]
ALL = [(int(number, 16), name, text) for number, name, text in ROWS + MORE]


def rule(first, last):
    return ("LINEBELOW", first, last, 0.5, "black")


def test_only_the_first_of_several_tables_mentions_the_pmu(read, refuse):
    manual = Manual("CCI-990 Interconnect<br/>Technical Reference Manual")
    manual.heading("2 Performance Monitoring Unit")
    for number, port in enumerate(["Slave", "Master", "Global"], 1):
        rows = [[f"{port} handshake.", "0x00"], [f"{port} stall.", "0x01"]]
        manual.table(f"Table 2-{number} {port} event codes", [f"{port} event", "Code[4:0]"], rows, [380, 100])
        manual.new_page()
    assert units(read(manual, tables=drafted(refuse(manual)))) == [
        (unit, code) for unit in ("slave", "master", "global") for code in (0, 1)
    ]


@pytest.mark.parametrize("heading", ["Bits[4:0]", "Number, code[4:0]"])
def test_a_selector_of_two_fields(read, refuse, heading):
    manual = chapter(title="CCI-990 Interconnect<br/>Technical Reference Manual")
    ports = [["0x6", "The first port."], ["0x7", "The second port."]]
    manual.table("Table 7-1 Origins of events", ["Source, code[7:5]", "Description"], ports, [140, 340])
    rows = [["0x00", "Read handshake."], ["0x01", "Write handshake."]]
    manual.table("Table 7-2 Port events", [heading, "Description"], rows, [140, 340])
    error = refuse(manual)
    assert "Table 7-2 gives only bits [4:0] of each selector" in error.problem
    events = read(manual, tables=drafted(error, "6")).events
    assert [str(each.encoding) for each in events] == ["event=0x0,source=0x6", "event=0x1,source=0x6"]


def test_topics_that_stand_pages_apart(read):
    manual = chapter()
    for number, (topic, row) in enumerate(zip(["Fetch", "Load", "Debug", "Walk"], ROWS + MORE, strict=True)):
        manual.table(f"Table 7-{number} {topic} events", HEADINGS, [row], WIDTHS)
        manual.new_page().text("More on the topic.").new_page()
    assert facts(read(manual)) == ALL


def test_the_upper_half_of_a_bit_map_is_no_list(read):
    rows = [[f"[{32 + index}]", f"{0x4000 + index:#x}", f"SAMPLE_{index}", "Present."] for index in (1, 0)]
    manual = chapter().table("Table 7-1 PMU events", ["Bit", *HEADINGS], rows, [60, 100, 140, 180])
    assert facts(read(manual.table("Table 7-2 PMU events", HEADINGS, ROWS + MORE, WIDTHS))) == ALL


def test_rows_indented_under_headings_that_have_no_rule(read):
    rows = [
        "Events that all cores have in common",
        *(["", *row] for row in ROWS),
        "Private events",
        *(["", *row] for row in MORE),
    ]
    rules = [rule((0, row), (LAST, row)) for row in (0, 3, 6)] + [
        rule((1, row), (LAST, row)) for row in (2, 5)
    ]
    top = [("LINEABOVE", (0, 0), (LAST, 0), 1, "black"), ("SPAN", (0, 0), (1, 0))]
    headings = [HEADINGS[0], "", *HEADINGS[1:]]
    snapshot = read(
        chapter("none").table("Table 7-1 PMU events", headings, rows, [13, *WIDTHS], more=top + rules)
    )
    assert facts(snapshot) == ALL
    assert skips(snapshot) == [("heading", None)] * 2


def test_a_header_whose_rule_is_only_partial(read):
    rules = [("LINEABOVE", (0, 0), (LAST, 0), 1, "black"), rule((1, 0), (1, 0)), rule((0, 1), (LAST, LAST))]
    manual = chapter("none").table("Table 7-1 PMU events", HEADINGS, ROWS + MORE, WIDTHS, more=rules)
    assert facts(read(manual)) == ALL


def test_headings_that_nearly_touch(read):
    manual = Manual(style=Style("horizontal", padding=2)).heading("7 Performance Monitoring Unit")
    rows = [["0x01", "FETCH", "[0]", "Fetch that misses."], ["0x02", "LOAD", "[1]", "Load that misses."]]
    headings = ["Event number", "Mnemonic", "Bus", "Description"]
    snapshot = read(manual.table("Table 7-1 PMU events", headings, rows, [100, 50, 60, 240]))
    assert [(each.mnemonic, each.details) for each in snapshot.events] == [
        ("FETCH", {"Bus": "[0]"}),
        ("LOAD", {"Bus": "[1]"}),
    ]


@pytest.mark.parametrize("note", ["Each event is approximate.", "0x1A"])
def test_a_footnote_between_the_last_rule_and_the_footers(read, note):
    small = '<font size="7">{}</font>'.format
    rows = [*ROWS, [small('<super size="7" rise="2.4">ab</super>'), small(note), ""]]
    manual = chapter("horizontal").table("Table 7-1 PMU events", HEADINGS, rows, WIDTHS).new_page()
    snapshot = read(manual.table("Table 7-1 PMU events (continued)", HEADINGS, MORE, WIDTHS))
    assert (facts(snapshot), skips(snapshot)) == (ALL, [])


def test_a_frame_that_takes_in_the_continued_caption(read):
    manual = chapter().table("Table 7-1 PMU events", HEADINGS, ROWS, WIDTHS).new_page()
    rows = [[f"<b>{each}</b>" for each in HEADINGS], ["", "", "It may be speculative."], *MORE]
    caption = ["Table 7-1 PMU events (continued)", "", ""]
    snapshot = read(manual.table(None, caption, rows, WIDTHS, spans=[((0, 0), (LAST, 0))]))
    assert (facts(snapshot), skips(snapshot)) == (ALL, [])
    assert snapshot.events[1].description == "Load that misses.\n\nIt may be speculative."


@pytest.mark.parametrize(
    ("head", "larger", "text"),
    [
        ("0x40. STORE_MISS", 0, "Counts stores."),
        ("0x40, STORE_MISS", 0.5, "Counts stores."),
        ("0x40,&nbsp;&nbsp;&nbsp;&nbsp;STORE_MISS", 0, "Counts stores. See<br/><u>this</u><br/><u>that</u>"),
    ],
    ids=["a stop for the comma", "another size", "a tab, and links below"],
)
def test_one_heading_of_a_guide_is_set_differently(read, head, larger, text):
    manual = Manual("Osprey-2<br/>PMU Events").heading("Events")
    for number, name, prose in ROWS:
        manual.section(f"{number}, {name}", prose)
    manual.section(head, text, larger=larger).section("0x41, WALK_DONE", "Counts walks.")
    assert [each[:2] for each in facts(read(manual))] == [each[:2] for each in ALL]
