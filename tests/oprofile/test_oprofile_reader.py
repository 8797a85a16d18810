from pathlib import Path

import pytest

from evgen.catalog.merge import merge
from evgen.ingest import ReadOptions, oprofile
from evgen.system.errors import InputError, NoEventsError

EXAMPLE = Path(__file__).parents[2] / "examples/oprofile/arm/armv8-kestrel-1"
ZERO = "name:zero type:mandatory default:0x0\n\t0x0 None\n"
UOPS = """name:uops type:exclusive default:stalls
\t0x1 extra: all Every one
\t0x1 extra:cmask=10,inv,edge,any stalls None at all
\t0x2 extra:pebs slots.used Precisely
"""


def line(name="WORK", code="0x1b", counters="cpuid", um="zero"):
    return f"event:{code} counters:{counters} um:{um} minimum:500 name:{name} : Counts: work\n"


@pytest.fixture
def write(tmp_path):
    def run(folder, events, masks=ZERO):
        (tmp_path / "events" / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / "events" / folder / "unit_masks").write_bytes(masks.encode())
        (tmp_path / "events" / folder / "events").write_bytes(events.encode())
        return tmp_path / "events" / folder / "events"

    return run


def read(path, pmu=None):
    (snapshot,) = oprofile.read(path, ReadOptions(pmu=pmu)).snapshots
    return snapshot


def encodings(snapshot):
    return {event.name: str(event.encoding) for event in snapshot.events}


def test_the_example_describes_the_made_up_core():
    snapshot = read(EXAMPLE / "events")
    assert (snapshot.cpu.id, encodings(snapshot)["PERCH_MISS"]) == ("kestrel-1", "event=0xc3")
    assert read(EXAMPLE / "unit_masks") == snapshot


@pytest.mark.parametrize(
    ("folder", "pmu_id", "architecture"),
    [
        ("arm/armv7-ca15", "cortex-a15", "armv7-a"),
        ("arm/armv7", "cortex-a8", "armv7-a"),
        ("arm/armv8-wren", "wren", "armv8-a"),
        ("i386/atom", "bonnell", "x86"),
        ("i386/newlake", "newlake", "x86"),
        ("i386/p4", "pentium-4", "netburst"),
        ("x86-64/family10", "amd-family10", "amd"),
        ("mips/24K", "mips-24k", "mips"),
        ("ppc64/power5++", "power5-plus-plus", "ppc64"),
        ("downloads/ivybridge", "ivybridge", "x86"),
        ("downloads/thing", "thing", "unknown"),
    ],
)
def test_the_folder_names_the_cpu(write, folder, pmu_id, architecture):
    pmu = merge([read(write(folder, line()))])
    assert (pmu.id, pmu.cpu.architecture) == (pmu_id, architecture)
    assert (pmu.config(pmu.events[0]) is not None) == (
        pmu.cpu.architecture.startswith("arm") or architecture == "x86"
    )


def test_includes_nest_and_origins_name_the_real_file(write):
    write("arm/armv7-common", "# shared\n" + line("A", "1"))
    write("arm/middle", "include:arm/armv7-common\n" + line("B", "2"))
    path = write("arm/armv7-ca7", "include:arm/middle\n\n" + line("C", "3"), "include:arm/middle\n")
    reading = oprofile.read(path, ReadOptions())
    assert [str(event.origins[0]) for event in reading.snapshots[0].events] == [
        "arm/armv7-common/events:2",
        "arm/middle/events:2",
        "arm/armv7-ca7/events:3",
    ]
    with pytest.raises(NoEventsError, match="several CPUs include"):
        read(path.parents[1] / "armv7-common/events")


def test_named_entries_become_intels_names(write):
    events = read(write("i386/skylake", line("uops", "0xc2", um="uops"), UOPS)).events
    assert [(event.name, str(event.encoding), event.aliases, event.precise) for event in events] == [
        ("UOPS.ALL", "event=0xc2,umask=0x1", (), "no"),
        ("UOPS.STALLS", "event=0xc2,umask=0x1,any=0x1,cmask=0x10,edge=0x1,inv=0x1", ("UOPS",), "no"),
        ("UOPS.SLOTS.USED", "event=0xc2,umask=0x2", (), "only"),
    ]
    assert (events[1].mnemonic, events[1].bare_numbers["cmask"]) == ("uops:stalls", "10")
    assert list(map(str, events[1].origins)) == ["i386/skylake/unit_masks:3", "i386/skylake/events:1"]


def test_each_mask_type_and_its_default(write):
    masks = """name:x41 type:mandatory default:0x41\n\t0x41 None
name:div type:mandatory default:0x1\n\t0x1 extra: busy Busy
name:fp type:exclusive default:u128b\n\t0x4 extra: u128b Wide
name:who type:bitmask default:0x40\n\t0x40 Mine\n\t0x80 Theirs
name:state type:bitmask default:0x3\n\t0x1 extra: clean C\n\t0x2 extra: dirty D\n"""
    events = line("MISS", "1", um="x41") + line("div_busy", "2", um="div") + line("L2", "3", um="who,state")
    events += line("fp", "5", um="fp")
    assert encodings(read(write("i386/newlake", events, masks))) == {
        "MISS": "event=0x1,umask=0x41",
        "DIV.BUSY": "event=0x2,umask=0x1",
        "L2": "event=0x3,umask=0x43",
        "L2.MINE": "event=0x3,umask=0x40",
        "L2.THEIRS": "event=0x3,umask=0x80",
        "L2.CLEAN": "event=0x3,umask=0x1",
        "L2.DIRTY": "event=0x3,umask=0x2",
        "FP.128B": "event=0x5,umask=0x4",
    }


def test_only_a_name_that_oprofile_itself_cannot_tell_apart_is_a_contradiction(write):
    masks = ZERO + "name:two type:exclusive default:0x1\n\t0x1 extra: s One\n\t0x2 extra: s Another\n"
    events = line("WORK", "1") + line("work", "2") + line("WORK", "3", um="two")
    pmu = merge([read(write("i386/newlake", events, masks))])
    assert [event.name for event in pmu.events] == ["WORK", "WORK_02", "WORK.S", "WORK.S_03_02"]
    assert not pmu.contradictions
    assert merge([read(write("i386/newlake", line("WORK", "1") + line("WORK", "2")))]).contradictions


@pytest.mark.parametrize(
    ("folder", "lists", "expected"),
    [
        ("arm/armv7-ca9", ["1,2,3,4,5,6", "0", "1,2"], [None, "fixed0", "0-1"]),
        ("arm/armv7", ["1,2,3,4,5,6", "1,2,3,4"], [None, None]),
        ("arm/armv6", ["0,1", "2", "0,1,2"], [None, "fixed0", None]),
        ("i386/haswell", ["cpuid", "0,1,2,3", "2"], [None, None, "2"]),
        ("mips/74K", ["0,2", "1,3", "0,1,2,3"], ["0,2", "1,3", None]),
    ],
)
def test_counters_are_numbered_as_in_the_kernel(write, folder, lists, expected):
    events = read(write(folder, "".join(line(f"E{n}", counters=each) for n, each in enumerate(lists)))).events
    assert [event.counters and str(event.counters) for event in events] == expected


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("0xc2", "0XC2"),
        lambda text: text.replace("0xc2", "c2"),
        lambda text: text.replace(" ", " \t ").replace("\n", "  \n"),
        lambda text: text.replace("\t", "    "),
        lambda text: text.replace(" : ", " :"),
        lambda text: text.replace("event:0xc2 counters:cpuid", "counters:cpuid event:0xc2").rstrip(),
    ],
)
def test_other_ways_to_save_a_file_give_the_same_events(write, save):
    events = line("uops", "0xc2", um="uops")
    clean = read(write("i386/skylake", events, UOPS)).events
    assert read(write("i386/skylake", save(events), save(UOPS))).events == clean


@pytest.mark.parametrize(
    ("events", "masks", "place", "problem"),
    [
        (line(code="0xZ"), ZERO, "events:1", "not a hexadecimal"),
        (line(code="1_0"), ZERO, "events:1", "not a hexadecimal"),
        (line("A/B"), ZERO, "events:1", "contains"),
        (line(counters="32"), ZERO, "events:1", "0 to 31"),
        (line(counters="0,,1"), ZERO, "events:1", "not a decimal"),
        (line(um="nope"), ZERO, "events:1", "unknown unit mask"),
        (line(um="uops"), "", "events:1", "needs a unit_masks file"),
        (line(um="zero,uops"), ZERO + UOPS, "events:1", "one type"),
        ("\ncolour:red " + line(), ZERO, "events:2", "unknown tag"),
        ("event:1 " + line(), ZERO, "events:1", "given twice"),
        ("um:zero name:A : text", ZERO, "events:1", "`event:` is missing"),
        ("include:i386/newlake", ZERO, "events:1", "include cycle"),
        ("include:../outside", ZERO, "events:1", "leaves the events tree"),
        ("include:/outside", ZERO, "events:1", "leaves the events tree"),
        ("include:i386/gone", ZERO, "events:1", "cannot include"),
        ("include:a\0b", ZERO, "events:1", "cannot include"),
        ("include:" + "a" * 5000, ZERO, "events:1", "cannot include"),
        ('# evgen-pmu: {"cpu": 1}\n' + line(), ZERO, "events:1", "bad evgen-pmu comment"),
        (line(), "include:i386/newlake", "unit_masks:1", "include cycle"),
        (line(), "\t0x1 Stray", "unit_masks:1", "must follow"),
        (line(), ZERO + ZERO, "unit_masks:3", "already defined"),
        (line(), ZERO.replace("mandatory", "optional"), "unit_masks:1", "unknown mask type"),
        (line(), ZERO.replace("default:0x0", "default:0x5"), "unit_masks:1", "none of the mask's entries"),
        (line(um="uops"), UOPS.replace(":stalls", ":stall"), "unit_masks:1", "did you mean stalls"),
        (line(um="uops"), UOPS.replace("inv", "invert"), "unit_masks:3", "unknown flag"),
        (line(um="uops"), UOPS.replace("=10", "=200"), "unit_masks:3", "at most ff"),
    ],
)
def test_malformed_files_name_the_line(write, events, masks, place, problem):
    with pytest.raises(InputError, match=problem) as caught:
        read(write("i386/newlake", events, masks))
    assert f"{caught.value.path.name}:{caught.value.line}" == place


def test_a_link_cannot_lead_an_include_out_of_the_tree(write, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/events").write_text(line())
    path = write("arm/armv8-wren", "include:arm/link")
    (tmp_path / "events/arm/link").symlink_to(tmp_path / "outside")
    with pytest.raises(InputError, match="leaves the events tree"):
        read(path)


@pytest.mark.parametrize(("levels", "copies", "problem"), [(40, 1, "nest deeper"), (25, 2, "256 includes")])
def test_includes_have_limits(write, levels, copies, problem):
    path = write("arm/level0", line())
    for level in range(levels):
        path = write(f"arm/level{level + 1}", f"include:arm/level{level}\n" * copies)
    with pytest.raises(InputError, match=problem):
        read(path)


def test_every_line_of_oprofiles_tree_is_an_event(corpus):
    root = corpus / "oprofile/events"
    records, seen, documents, contradictory = set(), set(), [], set()
    for path in root.glob("*/*/events"):
        rows = enumerate(path.read_text().split("\n"), 1)
        records |= {(str(path.relative_to(root)), n) for n, row in rows if "event:" in row.partition("#")[0]}
        if not path.parent.name.endswith("-common"):
            snapshot = read(path)
            seen |= {(event.origins[-1].document, event.origins[-1].line) for event in snapshot.events}
            documents.append((snapshot.cpu.id, snapshot.document.id))
            if snapshot.cpu.architecture == "x86" and merge([snapshot]).contradictions:
                contradictory.add(snapshot.cpu.id)
    assert seen == records
    assert len(set(documents)) == len(documents) == 87
    assert not contradictory


def test_known_faults_are_recorded_as_they_stand(corpus):
    root = corpus / "oprofile/events"
    store = next(each for each in read(root / "arm/armv7-ca15/events").events if each.name == "L2D_CACHE_ST")
    assert (store.code, str(store.origins[0])) == (0x52, "arm/armv7-ca15/events:19")
    cycles = {each.name: each for each in read(root / "i386/ivybridge/events").events}[
        "UOPS_RETIRED.TOTAL_CYCLES"
    ]
    assert (cycles.encoding["cmask"], str(cycles.origins[0])) == (16, "i386/ivybridge/unit_masks:203")
