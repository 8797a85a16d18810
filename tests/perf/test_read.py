import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen.ingest import ReadOptions
from evgen.ingest.perf_json import find, read
from evgen.model import Origin
from evgen.model.encoding import Encoding
from evgen.system.errors import InputError, NoEventsError
from tests.builders import INTEL, event, pmu
from tests.perf.tables import write_files, write_tree

ARCH = "tools/perf/pmu-events/arch"
HEADING = "Family-model,Version,Filename,EventType\n"
SHARED = "arm64/arm/cortex-a57-a72"


@pytest.fixture
def arch(tmp_path):
    rows = "".join(f"0x00000000410fd0{part}0,v1,arm/cortex-a57-a72,core\n" for part in "78")
    standard = {"EventCode": "0x04", "EventName": "L1D_CACHE", "BriefDescription": "Data accesses"}
    files = {
        "arm64/mapfile.csv": HEADING + rows,
        "arm64/common.json": [{"MetricName": "bound", "MetricExpr": "1"}, standard],
        f"{SHARED}/cache.json": [
            {"ArchStdEvent": "l1d_cache", "EventCode": "0x99"},
            {"ArchStdEvent": "bound"},
        ],
        "x86/mapfile.csv": HEADING + "GenuineIntel-6-5[CF],v1.07,testlake,core\n",
        "x86/testlake/cache.json": [{"EventCode": "0x2e", "EventName": "L2.MISS"}],
        "x86/testlake/counter.json": [{"Unit": "core", "CountersNumFixed": 3}],
        "x86/testlake/metricgroups.json": {"Group": "A group"},
        "test/test_soc/cpu/cache.json": [{"EventCode": "0x1", "EventName": "FAKE"}],
    }
    write_files(tmp_path, {"drivers/other.json": []})
    return write_files(tmp_path / ARCH, files)


def inspect_entry(arch, **keys):
    entry = {"EventName": "A.B"} | keys
    return read(
        write_files(arch, {"x86/testlake/cache.json": [entry]}) / "x86/testlake", ReadOptions(audit=True)
    )


@pytest.mark.parametrize("start", ["", "tools", "tools/perf", "tools/perf/pmu-events", ARCH])
def test_find_takes_a_tree_or_any_part(arch, tmp_path, start):
    first, skipped, last = find(tmp_path / start)
    assert (first, last) == (arch / SHARED, arch / "x86/testlake")
    assert isinstance(skipped, NoEventsError)


@pytest.mark.parametrize("start", ["arm64", "arm64/arm", SHARED])
def test_find_below_arch(arch, start):
    assert list(find(arch / start)) == [arch / SHARED]


def test_a_shared_folder_gives_each_cpu_the_standard_code(arch):
    snapshots = read(arch / SHARED, ReadOptions()).snapshots
    assert [each.cpu.id for each in snapshots] == ["cortex-a57", "cortex-a72"]
    (found,) = snapshots[1].events
    assert (found.name, found.code, found.summary) == ("L1D_CACHE", 4, "Data accesses")
    assert found.origins == (Origin(f"{SHARED}/cache.json", line=2), Origin("arm64/common.json", line=6))
    assert read(arch / SHARED, ReadOptions("cortex-a72")).snapshots == snapshots[1:]
    with pytest.raises(NoEventsError, match="did you mean cortex-a72"):
        read(arch / SHARED, ReadOptions("cortex-a73"))


def test_a_file_gives_the_same_events_alone(arch, monkeypatch):
    (whole,) = read(arch / "x86/testlake", ReadOptions()).snapshots
    monkeypatch.chdir(arch / "x86/testlake")
    (alone,) = read(type(arch)("cache.json"), ReadOptions()).snapshots
    assert (alone.cpu, alone.events) == (whole.cpu, whole.events)
    assert whole.cpu.cpu_ids == ("GenuineIntel-6-5C", "GenuineIntel-6-5F")
    assert whole.document.revision == "1.07"


def test_a_file_outside_any_tree_resolves_from_evgens_own_data(tmp_path):
    write_files(tmp_path, {"t.json": [{"ArchStdEvent": "L2D_TLB"}, {"ArchStdEvent": "INT_SPEC"}]})
    (snapshot,) = read(tmp_path / "t.json", ReadOptions("neoverse-n2")).snapshots
    assert snapshot.cpu.name == "Neoverse N2"
    assert [each.code for each in snapshot.events] == [0x2F, 0x8040]
    assert "--pmu overrides" in read(tmp_path / "t.json", ReadOptions()).warnings[0]


@pytest.mark.parametrize("core", ["emag", "x-gene"])
def test_the_folder_tells_apart_cores_that_share_a_midr(tmp_path, core):
    tree = write_tree(tmp_path, [pmu([event("X", 0xC0)], cpu=core)])
    assert [each.cpu.id for each in read(*find(tree), ReadOptions()).snapshots] == [core]


def test_a_wrong_midr_stays_with_the_folders_core(tmp_path):
    row = "0x00000000410fc000,v1,arm/cortex-a57,core\n"
    files = {"mapfile.csv": HEADING + row, "arm/cortex-a57/bus.json": [{"ArchStdEvent": "BUS_ACCESS"}]}
    (snapshot,) = read(write_files(tmp_path / "arm64", files) / "arm/cortex-a57", ReadOptions()).snapshots
    assert (snapshot.cpu.id, snapshot.cpu.cpu_ids) == ("cortex-a57", ("0x410fc000",))


@pytest.mark.parametrize(
    ("keys", "encoding"),
    [
        (
            {"EventCode": "0xB7, 0xBB", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x10"},
            "event=0xb7,offcore_rsp=16",
        ),
        ({"EventCode": "10", "CounterMask": "010", "Invert": "0"}, "event=10,cmask=10"),
        ({"ExtSel": "1", "UMask": "0x18", "UMaskExt": "0x1", "Equal": "1"}, "event=0x100,umask=0x18"),
        (
            {"UMask": "0x1", "Filter": "filter_opc=0x182,filter_nc,umask=2"},
            "event=0,umask=3,filter_opc=386,filter_nc=1",
        ),
        ({"ExtSel": 1, "BriefDescription": None, "Unit": None, "Other": [1]}, "event=0x100"),
        ({"EventCode": "0x1", "ConfigCode": "0x20"}, "config=0x20"),
        ({"EventidCode": "0x2", "NodeType": "0x5"}, "eventid=2,type=5"),
        ({"EventName": "INST_RETIRED.ANY", "UMask": "0x1"}, "event=0xc0"),
    ],
)
def test_encodings_are_what_perf_programs(arch, keys, encoding):
    found = inspect_entry(arch, **keys)
    assert found.snapshots[0].events[0].encoding == Encoding.parse(encoding)
    assert [each.field for each in found.diagnostics] == [key for key in ("UMaskExt", "Equal") if key in keys]


def test_fixed_counters_are_numbered_by_their_code(arch):
    found = inspect_entry(arch, EventName="CPU_CLK_UNHALTED.REF", Counter="Fixed counter 3")
    assert str(found.snapshots[0].events[0].counters) == "fixed2"


BREAKING = [
    {"UMask": "0X1"},
    {"UMask": "0x1,0x2"},
    {"UMask": 1},
    {"ExtSel": "0x1"},
    {"MSRIndex": "0x00", "MSRValue": "0x0"},
    {"MSRIndex": "0x3E0", "MSRValue": "0x1"},
    {"BriefDescription": "a */ b"},
    {"PublicDescription": "a /* b"},
    {"BriefDescription": "a \\q"},
    {"BriefDescription": "what??!"},
    {"BriefDescription": "a", "Errata": 'T"1'},
    {"Unit": "NEW LL"},
]
MEANINGLESS = [
    {"UMask": ""},
    {"EventCode": "01"},
    {"EventCode": "b7"},
    {"UMask": None},
    {"ArchStdEvent": "NONE"},
]


@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        *((keys, "breaks-build") for keys in [*BREAKING, {"Deprecated": "true"}]),
        *(
            (keys, "unreadable")
            for keys in [*MEANINGLESS, {"EventCode": "0x1" + "0" * 16}, {"Filter": "a b"}]
        ),
        ({"MSRIndex": "0x3F6"}, "unusable"),
        ({"Unit": "cpu"}, "unusable"),
        ({"EventName": "", "EventCode": "0x1"}, "unusable"),
    ],
    ids=str,
)
def test_faulty_entries_are_problems_with_a_place(arch, keys, rule):
    (problem,) = inspect_entry(arch, **keys).diagnostics
    assert (problem.rule, *problem.place[:2]) == (rule, arch / "x86/testlake/cache.json", 2)


def test_a_broken_file_hides_no_other_but_stops_an_ingest(arch):
    folder = write_files(arch / "x86/testlake", {"bad.json": '[\n{"EventName": }]'})
    found = read(folder, ReadOptions(audit=True))
    assert [each.name for each in found.snapshots[0].events] == ["L2.MISS"]
    assert [(each.rule, each.place.line) for each in found.diagnostics] == [("unreadable", 2)]
    with pytest.raises(InputError, match=r"bad\.json:2: not valid JSON"):
        read(folder, ReadOptions())


def test_a_row_on_the_first_line_is_a_problem(arch):
    write_files(arch, {"x86/mapfile.csv": "GenuineIntel-6-5C,v1,testlake,core\n"})
    (warning,) = read(arch / "x86/testlake", ReadOptions()).warnings
    assert "mapfile.csv:1: jevents.py skips the first line" in warning


def test_files_saved_on_windows_give_the_same_events(arch):
    before = read(arch / SHARED, ReadOptions()).snapshots
    for path in [*arch.rglob("*.json"), *arch.rglob("*.csv")]:
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    after = read(arch / SHARED, ReadOptions())
    assert [(each.cpu, each.events) for each in after.snapshots] == [
        (each.cpu, each.events) for each in before
    ]
    assert "byte-order mark" in after.warnings[0]


def test_duplicates_stay(arch):
    twins = json.dumps([{"EventName": "A", "EventCode": code} for code in ("1", "2")])
    folder = write_files(arch / "x86/testlake", {"cache.json": twins})
    assert [each.code for each in read(folder, ReadOptions()).snapshots[0].events] == [1, 2]


TERMS = st.fixed_dictionaries(
    {"event": st.integers(0, 0xFF), "umask": st.integers(0, 0xFFFF), "cmask": st.integers(0, 0xFF)},
    optional=dict.fromkeys(("inv", "edge", "any", "eq"), st.just(1)),
)
MSRS = st.dictionaries(
    st.sampled_from(["offcore_rsp", "ldlat", "frontend"]), st.integers(0, 0xFFFF), max_size=1
)


@given(TERMS, MSRS)
def test_generated_tables_read_back(tmp_path_factory, terms, msr):
    encoding = Encoding(**terms, **msr)
    tree = write_tree(
        tmp_path_factory.mktemp("t"), [pmu([event("A.B", str(encoding))], cpu=INTEL, kind="intel")]
    )
    reading = read(*find(tree), ReadOptions())
    assert not reading.warnings
    assert reading.snapshots[0].cpu.cpu_ids == INTEL.cpu_ids
    assert [each.encoding for each in reading.snapshots[0].events] == [encoding]
