"""What `show` makes of each way to write an event."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evgen import EvgenError
from evgen.query import explain
from evgen.query.lookup import look_up
from evgen.query.selectors import MAX_LENGTH
from tests.builders import INTEL, event, pmu, stored
from tests.lookups.conftest import OFFCORE, made_up

SLOTS = "UOPS_RETIRED.SLOTS"


@pytest.mark.parametrize(
    ("spelling", "meaning"),
    [
        ("branches", "BR_INST_RETIRED.ALL_BRANCHES"),
        ("cycles", "CPU_CLK_UNHALTED.THREAD_P"),
        ("cycles:upp", "CPU_CLK_UNHALTED.THREAD_P"),
        ("cycles/period=1000,name='a,b'/u", "CPU_CLK_UNHALTED.THREAD_P"),
        ("cpu/cpu-cycles,cmask=3/", "CPU_CLK_UNHALTED.THREAD_P with cmask=3"),
        ("perf::PERF_COUNT_HW_CPU_CYCLES:u=1", "CPU_CLK_UNHALTED.THREAD_P"),
        ("LLC-load-misses", "OCR.DEMAND_DATA_RD.L3_MISS"),
        ("L2-miss-read", "OCR.DEMAND_DATA_RD.L3_MISS"),
        ("PERF_COUNT_HW_CACHE_LL:READ:MISS", "OCR.DEMAND_DATA_RD.L3_MISS"),
        ("cpu/mem-loads,ldlat=30/P", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4 with ldlat=0x1f"),  # perf ORs
        ("mem-loads", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4 with ldlat=3"),
        ("r02c2:u", SLOTS),
        ("0x5302c2", SLOTS),
        ("r20002c2", f"{SLOTS} with cmask=2"),
        ("r18002c2", "UOPS_RETIRED.STALL_CYCLES"),
        ("r18402c2", "UOPS_RETIRED.STALL_CYCLES with edge=1"),
        ("r1000002c2", f"{SLOTS} with in_tx=1"),
        ("cpu/event=0xc2,umask=0x2/", SLOTS),
        ("cpu/event=194, umask=2, inv/k", f"{SLOTS} with inv=1"),
        ("cpu/r2c2/", SLOTS),
        ("cpu/config=0x1b7,config1=0x3fbfc00001/", "OCR.DEMAND_DATA_RD.L3_MISS"),
        (OFFCORE, "OCR.DEMAND_DATA_RD.L3_MISS"),
        ("uops_retired.slots/cmask=2/", f"{SLOTS} with cmask=2"),
        ("uops_retired.slots:e", SLOTS),  # perf's `exclusive`
        (f"{SLOTS} with cmask=2", f"{SLOTS} with cmask=2"),
        ("icx::UOPS_RETIRED:SLOTS", SLOTS),
        ("ICX::uops_retired:u:slots:c=010:e", f"{SLOTS} with cmask=8,edge=1"),
        ("icx::UOPS_RETIRED:STALL_CYCLES:i=0", "UOPS_RETIRED.STALL_CYCLES with inv=0"),
        ("icx::UOPS_RETIRED:0x2", SLOTS),
        ("icx::L2_LINES_IN:I:i=1", "L2_LINES_IN.I with inv=1"),
        ("icx::UNHALTED_CORE_CYCLES", "CPU_CLK_UNHALTED.THREAD_P"),
        ("icx::OCR:DEMAND_DATA_RD_L3_MISS", "OCR.DEMAND_DATA_RD.L3_MISS"),
        ("icx::MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=4", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4"),
        ("uncore_cha_3/event=0x35,umask=0xc001ff01,thresh=1/", "UNC_CHA_TOR_INSERTS.IA with thresh=1"),
        ("icx_unc_cha0::UNC_CHA_TOR_INSERTS:IA", "UNC_CHA_TOR_INSERTS.IA"),
        ("$ sudo perf record --event=r2c2 -- true  # a remark", SLOTS),
        ("/sys/bus/event_source/devices/cpu/events/uops_retired.slots", SLOTS),
    ],
)
def test_a_spelling_has_its_meaning(cores, spelling, meaning):
    assert [each.title for each in cores.look_up(spelling, pmu="icelakex")] == [meaning]


@pytest.mark.parametrize(
    ("spelling", "pmu_id", "meaning"),
    [
        ("armv8_pmuv3_0/event=0x11,long/", "neoverse-n1", ["CPU_CYCLES with long=1"]),
        ("0x88000011", "neoverse-n1", ["CPU_CYCLES"]),
        (
            "{cycles,armv8_neoverse_n1/l1d_cache/}:u,r17",
            "n1",
            ["CPU_CYCLES", "L1D_CACHE", "L2D_CACHE_REFILL"],
        ),
        ("0 ODD/NAME,1", "kite", ["0 ODD/NAME,1"]),
        ("r10053078e", "amdzen3", ["ic_tag.hit"]),
        ("amd64_fam19h_zen3::RETIRED_INSTRUCTIONS:u", None, ["ex_ret_instr"]),
        ("power9::PM_INST_CMPL", None, ["PM_INST_CMPL"]),
        ("instructions", "z15", ["INSTRUCTIONS"]),
        ("L2_LINES_OUT", "icx", ["L2_LINES_OUT.SILENT", "L2_LINES_OUT.NON_SILENT"]),
    ],
)
def test_other_vendors_and_lists(cores, spelling, pmu_id, meaning):
    assert [each.title for each in cores.look_up(spelling, pmu=pmu_id)] == meaning


def test_a_hybrid_core_is_told_by_its_device_or_its_library_name(cores):
    for spelling, codes in (("ld.x", [3, 4]), ("cpu_atom/ld.x/", [4]), ("adl_glc::LD:X", [3])):
        assert [each.event.code for each in cores.show(spelling, pmu="adl")] == codes


def test_a_generic_name_says_how_well_it_fits_or_why_nothing_does(cores):
    (close,), (loose,), (none,), (foreign,) = (
        cores.look_up(name, pmu=pmu_id)
        for name, pmu_id in (
            ("cycles", "n1"),
            ("cache-references", "n1"),
            ("bus-cycles", "n1"),
            ("cycles", "zen3"),
        )
    )
    assert (close.loose, loose.loose, loose.event.name) == (False, True, "L1D_CACHE")
    assert "level 1" in loose.remark
    assert none.event is None and "BUS_CYCLES" in none.remark
    assert foreign.event is None and "this vendor's driver" in foreign.remark


def test_an_undefined_value_shows_its_fields_and_the_nearest_events(cores, evgen):
    shown = evgen("show", "r3f2", "--pmu", "icx", cwd=cores.root, status=2).stdout
    assert "event=0xf2,umask=0x3" in shown and shown.count("nearest    L2_LINES_OUT.") == 2
    (combined,), (stray,) = (
        cores.look_up(e, pmu="icx") for e in ("L2_LINES_OUT:SILENT:NON_SILENT", "r8000000002c2")
    )
    assert (combined.event, str(combined.fields)) == (None, "event=0xf2,umask=0x3")
    assert stray.event is None and "0x800000000000 in config" in stray.remark


@pytest.mark.parametrize(
    ("spelling", "problem"),
    [
        ("cpu/event=0xc2", "out of place"),
        ("cpu/event=0xzz/", "no number"),
        ("cpu/event=0x1c2/", "`event` is wider"),
        ("cpu/event=0xc2,umsk=2/", "no `umsk` field"),
        ("cpu/event=0xc2,umask=2/z", "modifiers"),
        ("gpu/event=1/", "no unit or event here is called 'gpu'"),
        ("UOPS_RETIRED:SLOTS:c=256", "`cmask` is wider"),
        ("UOPS_RETIRED:SLOT", f"did you mean {SLOTS}"),
        ("skl::UOPS_RETIRED:SLOTS", "`skl::` is not libpfm4's name for icelakex"),
        ("cycles,nothing", "unknown event 'nothing'"),
        ("OCR:DEMAND_DATA_RD_L3_MISS:DEMAND_RFO_L3_MISS", "cannot combine"),
        ("task-clock", "with no PMU"),
        ("perf stat -e 'a", "no closing quotation"),
        ("cpu/a" + ":u" * 65 + "/", "64 attributes"),
        ("", "between 1 and"),
        ("a" * (MAX_LENGTH + 1), f"{MAX_LENGTH} characters"),
    ],
    ids=lambda each: each[:30],
)
def test_a_bad_spelling_is_explained(cores, spelling, problem):
    with pytest.raises(EvgenError, match=problem):
        cores.show(spelling, pmu="icelakex")


def test_a_name_that_libpfm4_lacks_is_replaced_or_marked(cores, evgen):
    (fixed,), (own,) = (cores.show(name, pmu="skl") for name in ("INST_RETIRED.ANY", "OWN.THING"))
    assert fixed.spellings["libpfm4"] == "skl::INST_RETIRED:ANY_P" and "libpfm4" not in fixed.caveats
    assert fixed.raw == "perf stat -e rc0"  # Skylake's driver does not take Intel's placeholder
    assert own.caveats.keys() == {"perf", "libpfm4", "sysfs"}
    assert "skl::OWN:THING  # needs evgen's table" in evgen("show", "OWN.THING", cwd=cores.root).stdout


def test_a_name_that_libpfm4_encodes_otherwise_gives_both_meanings(tmp_path):
    events = [event("UOPS_RETIRED.SLOTS", "event=0xc2,umask=4"), event("OTHER", "event=0xc2,umask=2")]
    workspace = stored(tmp_path, made_up("icelakex", events))
    ours, theirs = workspace.show("icx::UOPS_RETIRED:SLOTS")
    assert "libpfm4" in ours.caveats and theirs.event.name == "OTHER" and "4.13" in theirs.match.remark


def test_json_says_how_the_spelling_was_read(cores, evgen):
    (row,) = json.loads(evgen("show", "r20002c2:u", "--pmu", "icx", "--json", cwd=cores.root).stdout)
    assert (row["name"], row["match"]["modifiers"], row["match"]["setup"]) == (SLOTS, {"cmask": 2}, ["user"])


def test_across_pmus_there_is_one_table(cores, evgen):
    shown = evgen("show", "L2D_CACHE_REFILL", cwd=cores.root).stdout
    assert shown == "L2D_CACHE_REFILL\tevent=0x17\t\tcortex-a55, cortex-a76, kite, neoverse-n1\n"
    assert evgen("show", "L2D_CACHE_REFILL", "-v", cwd=cores.root).stdout.count("  encoding ") == 4


def test_words_are_found_in_any_order_and_the_best_comes_first(cores):
    for words in ("L2 refill", "refill  level 2"):
        found = [each.name for _, each in cores.events(words, pmu="n1")]
        assert found == ["L2D_CACHE_REFILL", "L2D_TLB", "BUS_ACCESS"]
    assert [each.name for _, each in cores.events("L2 refill")][:4] == ["L2D_CACHE_REFILL"] * 4


def test_diff_compares_two_pmus(cores, evgen):
    found = [(each.kind, each.event) for each in cores.diff("cortex-a76", "neoverse-n1")]
    assert found == [("added", "SAMPLE_POP"), ("removed", "LDST_SPEC")]
    assert "unknown PMU" in evgen("diff", "cortex-a76", "neoverse-n9", cwd=cores.root, status=2).stderr


NAMES = st.lists(st.text("AB._:-é", min_size=1, max_size=4), min_size=2, max_size=8, unique=True)


@settings(max_examples=25)
@given(NAMES, st.booleans())
def test_one_event_is_spelled_as_in_the_whole_table(names, is_intel):
    events = [event(name, 0xC0 + code) for code, name in enumerate(names)]
    merged = pmu(events, cpu=INTEL, kind="intel") if is_intel else pmu(events)
    whole = explain(merged, [*merged.events] * 20)[: len(merged.events)]
    assert [explain(merged, [each])[0].spellings for each in merged.events] == [e.spellings for e in whole]


PIECES = [
    *"/,:.{}='\" #*[?", "::", "cpu", "cha", "icx", "event", "umask", "config1", "c", "e", "u", "r", "0x", "0",
    "2c2", "f" * 16, "9" * 20, "cycles", "UOPS_RETIRED", "SLOTS", " with ", " or ", "perf stat -e ",
    "/events/", "\u0663",
]  # fmt: skip


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_gives_an_answer_or_a_message(cores, text):
    try:
        assert look_up(cores.catalog, text, "icelakex")
    except EvgenError as error:
        assert str(error)
