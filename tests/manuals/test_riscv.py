"""How RISC-V cores select an event: an index, a class with a mask bit, or one bit each."""

import pytest

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from evgen.model.counters import Counters
from tests.manuals.samples import drafted, skips
from tests.manuals.typesetter import Manual, Style

MASK = "The low bits of mhpmevent3 choose a class, and the rest form a mask of events in it."
BITS = ["Bits", "Description"]


def opened(text, rules="grid", **style):
    manual = Manual("Wren-5 Core<br/>User Manual", style=Style(rules, **style)).heading(
        "3 Hardware Performance Monitor"
    )
    return manual.text("Wren-5 is a RISC-V core.", text)


def codes(snapshot):
    return [each.code for each in snapshot.events]


def bit_rows(first, count):
    return [[str(bit), f"Stall of kind {bit}"] for bit in range(first, first + count)]


def test_an_index_with_the_counter_that_it_is_wired_to(read):
    rows = [
        ["0x1", "Fetch miss", "mhpmcounter3"],
        ["0x2", "Load miss", "mhpmcounter4"],
        ["0x3~0x1F", "Not defined", "-"],
    ]
    manual = opened("mhpmevent3 takes an index.").table(
        "Table 3.1: Counters and events", ["Index", "Event", "Counter"], rows, [80, 260, 140]
    )
    snapshot = read(manual)
    assert [(each.code, each.counters) for each in snapshot.events] == [
        (1, Counters([3])),
        (2, Counters([4])),
    ]
    assert (snapshot.cpu.architecture, skips(snapshot)) == ("riscv", [("reserved", "0x3-0x1f")])


@pytest.mark.parametrize("heading", ["Bit #", "Event ID/Bit"])
def test_one_bit_to_an_event(read, heading):
    manual = opened("If a bit in an event selector CSR, mhpmevent3, is set to 1, that event is counted.")
    manual.table(
        "",
        [heading, "Event name", "Description"],
        [[str(n), f"NumStall{n}", "A stall."] for n in range(12)],
        [80, 140, 260],
    )
    rows = [[f"mhpmcounter{n}(h)", f"{0xB00 + n:#x}", str(n), f"NumStall{n}"] for n in (3, 4)]
    manual.text("Each counter has its own.").table(
        "", ["Event counter", "CSR address", heading, "Event name"], rows, [120] * 4
    )
    snapshot = read(manual.new_page().heading("4 Debug"))
    assert [(each.code, each.mnemonic) for each in snapshot.events] == [
        (1 << n, f"NumStall{n}") for n in range(12)
    ]


@pytest.mark.parametrize("repeat_header", [False, True])
@pytest.mark.parametrize("spelling", ["mhpmeventX[7:0] = {}", "mhpmeventX[7:0]=0x{}"])
def test_classes_in_one_table_over_several_pages(read, spelling, repeat_header):
    rows = []
    for number in range(3):
        rows += [f"Events of class {'ABC'[number]}, {spelling.format(number)}", BITS, *bit_rows(8, 24)]
    banner = ["Machine Hardware Performance Monitor Event Register", ""]
    manual = opened(MASK, repeat_header=repeat_header).table(
        "Table 3: mhpmevent register", banner, rows, [60, 380], spans=[((0, 0), (1, 0))]
    )
    assert codes(read(manual.new_page().heading("4 Debug"))) == [
        1 << bit | number for number in range(3) for bit in range(8, 32)
    ]


@pytest.mark.parametrize("rules", ["grid", "horizontal"])
def test_a_table_to_each_class(read, rules):
    manual = opened(MASK, rules)
    for number in (0, 1):
        manual.table(
            f"Table {number + 3}: Events of mhpmeventX[7:0] = {number}", BITS, bit_rows(8, 2), [60, 380]
        )
    assert codes(read(manual)) == [0x100, 0x200, 0x101, 0x201]


@pytest.mark.parametrize(
    ("text", "caption", "headings", "rows", "cause"),
    [
        (
            MASK,
            "mhpmevent events",
            BITS,
            bit_rows(8, 4),
            "does not say what the selector's low bits must hold",
        ),
        (
            MASK,
            "Events of mhpmeventX[7:0] = 1",
            BITS,
            bit_rows(6, 4),
            "a bit that the selector has no room for",
        ),
        (MASK, "PMU events", ["Event ID", "Description"], bit_rows(0, 4), "may be values or bits"),
        (MASK, "mcountinhibit", BITS, bit_rows(0, 4), "it gives the bits of a register"),
        ("See mhpmevent3.", "mhpmevent events", BITS, bit_rows(0, 4), "that setting a bit selects an event"),
    ],
)
def test_bits_whose_meaning_is_not_shown(refuse, text, caption, headings, rows, cause):
    error = refuse(opened(text).table(f"Table 3: {caption}", headings, rows, [60, 380]))
    assert cause in error.problem + error.advice


def test_a_class_that_only_the_text_gives_can_be_stated(read, refuse):
    manual = opened(MASK).table("Table 3: mhpmevent events", BITS, bit_rows(8, 2), [60, 380])
    assert codes(read(manual, tables=drafted(refuse(manual), "2"))) == [0x102, 0x202]


def two_cores(titles):
    manual = Manual("Wren-540<br/>Manual", running_head="")
    for number, title in enumerate(titles):
        manual.heading(f"{number + 3} {title}").text("A RISC-V core.", MASK)
        manual.table(
            f"Table {number}: Events of mhpmeventX[7:0] = 0", BITS, bit_rows(8, 3 + number), [60, 380]
        )
        manual.new_page().text("More.").new_page()
    return manual.heading("9 Debug")


def test_each_core_of_a_chip_is_a_pmu(tmp_path):
    reading = reader.read(
        two_cores(["S5 RISC-V Core", "U5 RISC-V Core"]).save(tmp_path / "manual.pdf"), ReadOptions()
    )
    assert {each.cpu.id: len(each.events) for each in reading.snapshots} == {
        "wren-540-s5": 3,
        "wren-540-u5": 4,
    }


def test_two_versions_of_a_list_are_not_mixed(refuse):
    assert "nothing says what selects one list" in refuse(two_cores(["Monitor", "Application"])).problem
