"""Documents that describe several units or several cores."""

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from evgen.model.table_spec import TableSpec
from tests.manuals.samples import HEADINGS, ROWS, WIDTHS, chapter, drafted, facts, ruled, skips, units
from tests.manuals.typesetter import Manual


@ruled
def test_an_interconnect_has_a_unit_for_each_kind_of_port(read, refuse, rules):
    manual = chapter(rules, "CoreLink CCI-900 Cache Coherent Interconnect<br/>Technical Reference Manual")
    sources = [["0x0", "Slave interface 0"], ["0x8", "Master interface 0"]]
    manual.table("Table 2-2 Event source codes", ["Code[8:5]", "Source"], sources, [100, 380])
    for number, kind in enumerate(["Slave", "Master"], 3):
        rows = [[f"{kind} read, any.", "0x00", "0", "-"], [f"{kind} write, any.", "0x01", "1", "Yes"]]
        headings = [f"{kind} event", "Code[4:0]", "EVNTBUS offset", "Secure exempt"]
        manual.table(f"Table 2-{number} {kind} interface event codes", headings, rows, [240, 70, 90, 80])

    assert "gives only bits [4:0]" in refuse(manual).problem
    snapshot = read(
        manual,
        tables=(
            TableSpec("2-3", unit="slave", terms="source=0"),
            TableSpec("2-4", unit="master", terms="source=8"),
        ),
    )

    assert [each.encoding.term("source") for each in snapshot.events] == [0, 0, 8, 8]
    assert (snapshot.cpu.id, snapshot.cpu.architecture) == ("cci-900", "arm")
    assert units(snapshot) == [("slave", 0), ("slave", 1), ("master", 0), ("master", 1)]
    assert {unit.kind for unit in snapshot.units} == {"uncore"}


def test_a_mesh_numbers_the_events_of_each_node_in_decimal(read, refuse):
    manual = chapter(title="Neoverse CMN-900 Coherent Mesh Network<br/>Technical Reference Manual")
    for number, node in enumerate(["HN-F", "RN-I"], 1):
        manual.heading(f"7.{number} {node} performance events", 1)
        rows = [[str(code), f"PMU_{node[:2]}_{code}_EVENT", "It counts."] for code in (9, 10)]
        manual.table(f"Table 7-{number} {node} events", ["Number", "Name", "Description"], rows, WIDTHS)
    error = refuse(manual)
    assert "nothing says what selects one list" in error.problem
    assert units(read(manual, tables=drafted(error))) == [
        ("hn_f", 9),
        ("hn_f", 10),
        ("rn_i", 9),
        ("rn_i", 10),
    ]


def test_two_blocks_may_share_some_events(read):
    manual = chapter(title="CoreLink MMU-900 System Memory Management Unit<br/>Technical Reference Manual")
    headings = ["Event", "Event ID", "Filterable", "Description"]
    for number, block in enumerate(["TCU", "TBU"]):
        shared, own = (
            ["Clock cycle", "0x0", "No", "Each tick."],
            [f"{block} lookup", "0x80", "Yes", "Each one."],
        )
        manual.table(
            f"Table 2-{2 * number} SMMUv3 performance events for the {block}",
            headings,
            [shared],
            [120, 70, 70, 220],
        )
        manual.table(
            f"Table 2-{2 * number + 1} MMU-900 performance events for the {block}",
            headings,
            [own],
            [120, 70, 70, 220],
        )
    assert units(read(manual)) == [("tcu", 0), ("tcu", 0x80), ("tbu", 0), ("tbu", 0x80)]


def test_a_column_or_a_heading_row_may_name_the_block(read):
    title = "Heron Uncore<br/>Technical Reference Manual"
    rows = [["Home node", "0x1", "A miss."], ["", "0x2", "A hit."], ["Crosspoint", "0x1", "A flit."]]
    by_column = chapter(title=title).table("Table 7-1 PMU events", ["Source", "Code", "Event"], rows, WIDTHS)
    rows = [
        "Home node events",
        ["0x1", "A miss."],
        ["0x2", "A hit."],
        "Crosspoint events",
        ["0x1", "A flit."],
    ]
    by_row = chapter(title=title).table("Table 7-1 PMU events", ["Code", "Event"], rows, [100, 380])
    assert (
        units(read(by_column))
        == units(read(by_row))
        == [("home_node", 1), ("home_node", 2), ("crosspoint", 1)]
    )


def test_a_block_with_one_pmu_described_among_its_registers(read):
    title = "CoreLink GIC-900 Generic Interrupt Controller<br/>Technical Reference Manual"
    manual = Manual(title, running_head="GIC-900 Generic Interrupt Controller Manual").heading(
        "5 Event Type Configuration Registers"
    )
    manual.text("Each chooses what its counter counts.")
    rows = [["0x0", "CLK", "Clock cycle", "None"], ["0x20", "OFLOW", "Overflow of a counter", "Target"]]
    manual.table(
        "Table 5-60 EVENT field encodings",
        ["EventID", "Event", "Description", "Filter"],
        rows,
        [70, 100, 240, 70],
    )
    snapshot = read(manual)
    assert facts(snapshot) == [(0, "CLK", "Clock cycle"), (0x20, "OFLOW", "Overflow of a counter")]
    assert [(unit.name, unit.kind) for unit in snapshot.units] == [("uncore", "uncore")]


def test_a_guide_to_two_cores_gives_two_snapshots(tmp_path):
    manual = chapter(title="Birdworks SoC<br/>PMU Guide")
    manual.table("Table 7-1 Common PMU events", HEADINGS, ROWS[:1], WIDTHS)
    for number, core in enumerate(["Cortex-A53", "Cortex-A57"], 2):
        manual.table(
            f"Table 7-{number} {core} PMU events", HEADINGS, [["0xC0", f"OWN_{number}", "Own."]], WIDTHS
        )
    path = manual.save(tmp_path / "guide.pdf")

    def names(**options):
        snapshots = reader.read(path, ReadOptions(**options)).snapshots
        return {each.cpu.id: [event.name for event in each.events] for each in snapshots}

    assert names() == {"cortex-a53": ["FETCH_MISS", "OWN_2"], "cortex-a57": ["FETCH_MISS", "OWN_3"]}
    assert names(pmu="cortex-a57") == {"cortex-a57": ["FETCH_MISS", "OWN_3"]}


def test_a_guide_with_uncore_chapters(read):
    manual = Manual("BIRDWORKS-HERON<br/>Specification<br/>PMU Events").heading("Contents")
    manual.text("0x0000, CORE_0", "0x0001, CORE_1", "0x0010, CORE_16").heading("1 Core PMU Events")
    for code in (0, 1, 0x10):
        manual.section(f"{code:#06x}, CORE_{code}", "This event counts.", indent=12)
    manual.section("0x0011, Reserved")
    manual.heading("2 Un-core PMU Events")
    for number, (block, names) in enumerate(
        {"MAC": ["MAC_CYCLES", "MAC_READ"], "Ring": ["cycles", "read-count"]}.items(), 1
    ):
        manual.heading(f"2.{number} {block} Events", 1)
        for code, name in zip((0, 0x10), names, strict=True):
            manual.section(f"{code:#05x}, {name}", "This event counts.", indent=12)

    snapshot = read(manual)

    assert snapshot.cpu.id == "birdworks-heron"
    assert units(snapshot)[2:] == [("cpu", 0x10), ("mac", 0), ("mac", 0x10), ("ring", 0), ("ring", 0x10)]
    assert [each.mnemonic for each in snapshot.events[-2:]] == ["cycles", "read-count"]
    assert {each.summary for each in snapshot.events} == {"This event counts."}
    assert skips(snapshot) == [("reserved", "0x11")]


def test_the_core_need_not_be_the_first_pmu(read):
    manual = chapter(title="Heron SoC<br/>PMU Guide")
    lists = {"Ring PMU events": "RING_FLIT", "Cycle events": "CPU_CYCLES", "Bridge PMU events": "BRIDGE_READ"}
    for number, (title, name) in enumerate(lists.items()):
        manual.table(f"Table 7-{number} {title}", HEADINGS, [["0x11", name, "It counts."]], WIDTHS)
    assert units(read(manual)) == [("ring", 0x11), ("cpu", 0x11), ("bridge", 0x11)]
