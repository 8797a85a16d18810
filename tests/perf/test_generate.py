import json

import pytest

from evgen.codegen import perf_json
from evgen.codegen.perf_json import entry
from evgen.model import Cpu, Unit
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.system.errors import NotApplicableError
from tests.builders import INTEL, event, pmu
from tests.perf.tables import entries, generate

HASWELL_EP = Cpu("haswellx", "Haswell-EP", "x86", "Intel", ("GenuineIntel-6-3F",))
NEW_CORE = Cpu("kite", "Kite", "armv9-a", "Kite Labs", ("0x7f0f0010",))


def intel(*events, cpu=INTEL, units=None, **document):
    return pmu(events, cpu=cpu, kind="intel", units=units, **document)


def causes(table):
    return {each.event: each.cause for each in generate(table).omitted}


def test_standard_events_are_references_and_others_are_spelled_out():
    table = pmu(
        [
            event("L1D_CACHE", 0x04, summary="Data accesses."),
            event("BUS_SNOOP", 0xC1, summary="Snoops.", description="Snoops.\nOf any kind."),
        ]
    )
    output = generate(table)
    assert {path: json.loads(text) for path, text in output.files.items()} == {
        "arm64/arm/cortex-a72/cache.json": [
            {"ArchStdEvent": "L1D_CACHE", "PublicDescription": "Data accesses."}
        ],
        "arm64/arm/cortex-a72/bus.json": [
            {
                "PublicDescription": "Snoops. Of any kind.",
                "EventCode": "0xC1",
                "EventName": "BUS_SNOOP",
                "BriefDescription": "Snoops.",
            }
        ],
    }
    assert output.shared == {"arm64/mapfile.csv": ["0x00000000410fd080,v1,arm/cortex-a72,core"]}


def test_a_standard_name_on_another_code_is_no_reference():
    table = pmu([event("L1D_CACHE_RD", 0xE0)], cpu=NEW_CORE)
    assert entries(table)["L1D_CACHE_RD"]["EventCode"] == "0xE0"


def test_an_architectural_event_that_linux_lacks_is_spelled_out():
    table = pmu([event("INT_SPEC", 0x8040)], cpu="neoverse-n2")
    assert entries(table)["INT_SPEC"]["EventCode"] == "0x8040"
    assert entry(table, table.events[0], {"INT_SPEC": 0x8040}) == {"ArchStdEvent": "INT_SPEC"}


def test_armv7_tables_stand_alone():
    output = generate(pmu([event("L1D_CACHE", 0x04)], cpu="cortex-a15"))
    assert json.loads(output.files["arm/arm/cortex-a15/cache.json"])[0]["EventCode"] == "0x04"
    assert list(output.shared) == ["arm/mapfile.csv"]


def test_older_cores_are_not_filed_under_arm64():
    assert list(generate(pmu([event("X", 1)], cpu=Cpu("old", "Old", "armv5"))).shared) == ["arm/mapfile.csv"]


def test_names_are_made_safe_and_the_exact_one_wins_a_clash():
    table = pmu([event("0INST", 0xC0), event("A/B", 0xC1), event("A_B", 0xC2)], cpu=NEW_CORE)
    assert {name: keys["EventCode"] for name, keys in entries(table).items()} == {
        "_0INST": "0xC0",
        "A_B": "0xC2",
    }
    assert causes(table) == {"A/B": "perf would know another event by the same name"}


def test_a_published_model_has_its_row_though_no_source_gives_its_id():
    output = generate(pmu([event("X", 0xC0)], cpu=Cpu("haswellx", "haswellx", "x86"), kind="oprofile"))
    assert output.shared == {"x86/mapfile.csv": ["GenuineIntel-6-3F,v1,haswellx,core"]}


def test_a_core_without_an_id_gets_a_comment_for_a_row():
    output = generate(pmu([event("X", 0xC0)], cpu=Cpu("kite", "Kite", "armv8-a")))
    assert output.shared == {"arm64/mapfile.csv": ["# arm/kite: no source gives its CPU id"]}


@pytest.mark.parametrize(
    ("cpu", "unit", "reason"),
    [
        ("cortex-m85", Unit(), "M-profile"),
        ("dsu", Unit("dsu", "uncore"), "by which `Unit`"),
        (Cpu("spe", "SPE", "arm"), Unit("spe", "spe", version="v1"), "sample filters"),
        (Cpu("power7", "POWER7", "ppc64"), Unit(), "takes these numbers as they are"),
        (Cpu("kite-sys", "Kite", "armv8-a"), Unit(), "`sys`"),
    ],
)
def test_pmus_that_perf_cannot_reach_are_refused(cpu, unit, reason):
    with pytest.raises(NotApplicableError, match=reason):
        perf_json.check_applies(pmu([event("X", 0xC0, unit=unit.name)], cpu=cpu, units=[unit]))


def test_an_intel_entry_has_sorted_keys_and_no_zeros():
    stalls = event(
        "UOPS_ISSUED.STALLS",
        "event=0xe,umask=0x101,cmask=10,inv=1,eq=1",
        summary="Stalls.",
        description="Cycles with few uops.",
        counters=Counters(range(4)),
        period=1000003,
        precise="only",
        data_address=True,
        errata=("T1", "T2"),
        state="deprecated",
    )
    assert list(entries(intel(stalls))[stalls.name].items()) == [
        ("BriefDescription", "Stalls."),
        ("Counter", "0,1,2,3"),
        ("CounterMask", "10"),
        ("Data_LA", "1"),
        ("Deprecated", "1"),
        ("Errata", "T1, T2"),
        ("EventCode", "0xe"),
        ("EventName", "UOPS_ISSUED.STALLS"),
        ("Filter", "eq=0x1"),
        ("Invert", "1"),
        ("PEBS", "2"),
        ("PublicDescription", "Cycles with few uops."),
        ("SampleAfterValue", "1000003"),
        ("UMask", "0x101"),
    ]
    assert entries(intel(event("A.B", 0x10))) == {
        "A.B": {"BriefDescription": "A.B", "EventCode": "0x10", "EventName": "A.B"}
    }


@pytest.mark.parametrize(
    ("first", "others", "expected"),
    [
        ("event=0xb7,umask=1", ["event=0xbb,umask=1"], ("0xb7,0xbb", "0x1", "0x1a6,0x1a7")),
        ("event=0xb7,umask=1", ["event=0xb7,umask=2"], ("0xb7", "0x1", "0x1a6,0x1a7")),
        ("event=0xb7,umask=2", [], ("0xb7", "0x2", "0x1a7")),
    ],
)
def test_offcore_events_list_their_codes_but_never_their_umasks(first, others, expected):
    alternatives = tuple(Encoding.parse(f"{each},offcore_rsp=0x1f") for each in others)
    keys = entries(intel(event("OCR.A.B", f"{first},offcore_rsp=0x1f", alternatives=alternatives)))["OCR.A.B"]
    assert (keys["EventCode"], keys["UMask"], keys["MSRIndex"], keys["MSRValue"]) == (*expected, "0x1F")


def test_uncore_entries_keep_extsel_and_take_the_kernels_unit():
    flits = event("UNC_Q_FLITS.DRS", "event=0x100,umask=0x18", unit="qpi")
    table = intel(flits, cpu=HASWELL_EP, units=[Unit("qpi", "uncore", label="QPI LL")])
    assert json.loads(generate(table).files["x86/haswellx/uncore-interconnect.json"]) == [
        {
            "BriefDescription": flits.name,
            "EventName": flits.name,
            "ExtSel": "1",
            "PerPkg": "1",
            "UMask": "0x18",
            "Unit": "QPI",
        }
    ]


def test_extsel_that_the_driver_lacks_is_written_and_reported():
    table = intel(event("UNC_P_X", 0x103, unit="pcu"), cpu=HASWELL_EP, units=[Unit("pcu", "uncore")])
    assert entries(table)["UNC_P_X"]["ExtSel"] == "1"
    assert "perf refuses it" in causes(table)["UNC_P_X"]


@pytest.mark.parametrize(
    ("name", "encoding", "unit", "cause"),
    [
        ("A.WIDE", "event=0x1c0", "cpu", "`event` is wider"),
        ("UNC_NEW", "event=1,unknown_field=1", "new", "no `unknown_field` field"),
        ("INST_RETIRED.ANY_P", "event=0xc2", "cpu", "an encoding of its own"),
    ],
)
def test_what_perf_would_get_wrong_is_left_out(name, encoding, unit, cause):
    table = intel(event(name, encoding, unit=unit), event("A.FINE", 1), units=[Unit(), Unit("new", "uncore")])
    assert list(entries(table)) == ["A.FINE"]
    assert cause in causes(table)[name]
    assert perf_json.speller(table)(next(each for each in table.events if each.name == name)) is None


def test_fixed_counters_are_written_as_the_kernels_tables_have_them():
    found = entries(
        intel(
            event("CPU_CLK_UNHALTED.THREAD", 0x3C, counters=Counters(fixed=[1])),
            event("TOPDOWN_BAD_SPECULATION.ALL", 0x73, counters=Counters(fixed=[4])),
        )
    )
    assert [(keys["Counter"], keys.get("EventCode"), keys.get("UMask")) for keys in found.values()] == [
        ("Fixed counter 1", None, "0x2"),
        ("Fixed counter 4", "0x73", None),
    ]


@pytest.mark.parametrize(
    ("models", "patterns"),
    [
        (["6-8F"], ["6-8F"]),
        (["6-5F", "6-5C"], ["6-5[CF]"]),
        (["6-3D", "6-47", "18-1"], ["18-1", "6-(3D|47)"]),
        (["6-55-[01234]", '6-"'], ["6-55-[01234]"]),
    ],
)
def test_intel_mapfile_rows(models, patterns):
    cpu = Cpu("testlake", "Test Lake", "x86", "Intel", tuple(f"GenuineIntel-{each}" for each in models))
    rows = generate(intel(event("A.B", 1), cpu=cpu, revision="1.07")).shared["x86/mapfile.csv"]
    assert rows == [f"GenuineIntel-{each},v1.07,testlake,core" for each in patterns]
    assert perf_json.join("x86/mapfile.csv", rows).splitlines()[1:] == rows


def test_spell_gives_the_command():
    units = [Unit("cpu_core"), Unit("imc", "uncore")]
    table = intel(
        event("TOPDOWN.SLOTS", "event=0,umask=4", unit="cpu_core"),
        event("PERF_METRICS.RETIRING", "event=0,umask=0x80", unit="cpu_core", leader="TOPDOWN.SLOTS"),
        event("UNC_M_CAS", 4, unit="imc"),
        units=units,
    )
    assert {perf_json.speller(table)(each) for each in table.events} == {
        "perf stat -e cpu_core/topdown.slots/",
        "perf stat -e '{cpu_core/topdown.slots/,cpu_core/perf_metrics.retiring/}'",
        "perf stat -a -e unc_m_cas",
    }
