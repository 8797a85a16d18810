import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen.formats.c_source import CompileError
from evgen.ingest import ReadOptions, libpfm
from evgen.system.errors import InputError, NoEventsError
from tests.libpfm.samples import ARM, INTEL

DESCRIPTORS = """\
#include "events/table.h"
static const int desktop[] = { 78,
    0x5e, 0 };
static const int server[] = { 85, 0 };
static int newer(void *this) { return pfm_intel_x86_cfg.stepping >= 14 ? PFM_SUCCESS : PFM_ERR_NOTSUPP; }
static int core(void *this)
{
    if ((pfm_arm_cfg.implementer == 0x41) &&
        (pfm_arm_cfg.part == 0xc00))
        return PFM_SUCCESS;
    return PFM_ERR_NOTSUPP;
}
pfmlib_pmu_t a={ .name = "skl", .pmu = PFM_PMU_INTEL_SKL, .pe = intel_skl_pe, .cpu_family = 6,
    .cpu_models = desktop, .num_cntrs = 8, .num_fixed_cntrs = 3, PFMLIB_ENCODE_PERF(encode), };
pfmlib_pmu_t b={ .name = "skx", .pmu = PFM_PMU_INTEL_SKX, .pe = intel_skl_pe, .cpu_family = 6,
    .cpu_models = server, .pmu_detect = newer, .get_event_encoding[PFM_OS_NONE] = encode };
pfmlib_pmu_t c={ .name = "arm_ac57", .pe = arm_cortex_a57_pe, .pmu_detect = core,
    .num_cntrs = 5 };
pfmlib_pmu_t d={ .name = "arm_ac72", .pe = arm_cortex_a57_pe };
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("alone") / "table.h"

    def read(content, pmu=None):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return libpfm.read_header(path, ReadOptions(pmu=pmu))

    return read


def in_tree(root, content):
    (root / "lib/events").mkdir(parents=True)
    (root / "lib/pfmlib_arm_and_intel.c").write_text(DESCRIPTORS)
    (root / "lib/events/table.h").write_text(content)
    return libpfm.read_header(root / "lib/events/table.h", ReadOptions())


def encodings(table):
    return {event.name: str(event.encoding) for event in table.snapshot.events}


def test_arm_entries_keep_their_order_lines_and_duplicates(read):
    (table,) = read(ARM).views
    events = table.snapshot.events
    assert (table.snapshot.cpu.id, table.array.span.line) == ("cortex-a57", 3)
    assert [(each.name, each.code, str(each.origins[0]), each.alias_of) for each in events] == [
        ("L1D_CACHE", 0x04, "table.h:4", None),
        ("OLD_NAME", 0x04, "table.h:10", "l1d_cache"),
        ("SAMPLE_POP", 0x4008, "table.h:14", None),
        ("L1D_CACHE", 0x07, "table.h:15", None),
    ]
    assert events[0].summary == 'Looks at the "first" cache!'


@pytest.mark.parametrize(
    ("expression", "code"),
    [("1 < 4", 1), ("2 || 4", 1), ("-1 < 1u", 0), ("~0 & 0xff", 0xFF), ("(uint64_t)1 << 40 >> 36", 0x10)],
)
def test_arithmetic_is_that_of_c(read, expression, code):
    assert read(ARM.replace("0x07", expression)).views[0].snapshot.events[-1].code == code


def test_intel_encodings_are_the_final_ones(read):
    assert encodings(read(INTEL, "skylake").views[0]) == {
        "UOPS.ANY": "event=0xe,umask=0x1",
        "UOPS.STALLS": "event=0xe,umask=0x1,cmask=0x1,inv=0x1",
        "UOPS.MANY": "event=0xe,umask=0x1,cmask=0xc8,config=0xffffffff00000000",
        "UOPS.WIDE": "event=0xe,umask=0x1,cmask=0xc8",
        "UOPS.MOVED": "event=0xa4,umask=0x2",
        "IDLE": "event=0xe,umask=0x1,cmask=0x1,inv=0x1",
        "REF": "event=0x0,umask=0x3",
        "LOADS.SLOW": "event=0xcd,umask=0x1,ldlat=0x3",
        "LOADS.OVER_32": "event=0xcd,umask=0x1,ldlat=0x20",
        "OFFCORE.READ": "event=0xb7,umask=0x1,offcore_rsp=0x10001",
        "OFFCORE.ALL": "event=0xb7,umask=0x1,offcore_rsp=0x10003",
        "OFFCORE.ANY_RESPONSE": "event=0xb7,umask=0x1,offcore_rsp=0x10003",
        "OFFCORE.HIT": "event=0xb7,umask=0x1,offcore_rsp=0x80040003",
        "OFFCORE.SNOOP": "event=0xb7,umask=0x1,offcore_rsp=0x80010003",
        "FRONT.BUBBLES": "event=0xc6,umask=0x1,frontend=0x400106",
        "FRONT.MISS": "event=0xc6,umask=0x1,frontend=0x11",
    }


def test_intel_counters_aliases_and_lines(read):
    events = {each.name: each for each in read(INTEL).views[0].snapshot.events}
    counters = [str(events[name].counters) for name in ("UOPS.ANY", "UOPS.MOVED", "REF")]
    assert counters == ["0-3", "0,fixed0", "fixed2"]
    assert [events[name].precise for name in ("UOPS.ANY", "UOPS.WIDE")] == ["able", "no"]
    assert [events[name].origins[0].line for name in ("UOPS.MOVED", "REF")] == [6, 30]
    assert {name: fact for name, each in events.items() if (fact := each.alias_of or each.modifier)} == {
        "UOPS.STALLS": "UOPS:ANY:c=1:i",
        "IDLE": "UOPS:STALLS",
        "LOADS.SLOW": "ldlat",
        "LOADS.OVER_32": "LOADS:SLOW:ldlat=32",
        "FRONT.BUBBLES": "fe_thres",
    }


def test_a_shared_table_gives_each_cpu_its_own_events(read):
    has_it = {each.snapshot.cpu.id: "UOPS.SERVER" in encodings(each) for each in read(INTEL).views}
    assert has_it == {"skylake": False, "skylakex": True, "cascadelakex": False}


@pytest.mark.parametrize(
    ("array", "option", "pmu"),
    [
        ("arm_n3_pe", None, "neoverse-n3"),
        ("arm_cortex_a78_pe", None, "cortex-a78"),
        ("arm_own_core_pe", None, "own-core"),
        ("arm_n1_pe", "cortex-a76", "cortex-a76"),
    ],
)
def test_the_pmu_comes_from_the_array_or_the_option(read, array, option, pmu):
    (table,) = read(ARM.replace("arm_cortex_a57_pe", array), option).views
    assert table.snapshot.cpu.id == pmu


@pytest.mark.parametrize(("array", "counters"), [("arm_cortex_a9_pe", "fixed0"), ("arm_1176_pe", "None")])
def test_0xff_is_the_cycle_counter_on_armv7_only(read, array, counters):
    (table,) = read(f'arm_entry_t {array}[] = {{ {{.name = "CPU_CYCLES", .code = 0xff}} }};').views
    assert str(table.snapshot.events[0].counters) == counters


def test_a_tree_gives_arm_cpu_ids_and_counters_with_their_lines(tmp_path):
    header = in_tree(tmp_path, ARM)
    a57, a72 = header.views
    assert (a57.snapshot.cpu.cpu_ids, a57.snapshot.units[0].counters) == (("0x410fc000",), 5)
    assert a57.descriptor.cpu_ids == {"0x410fc000": 9}
    assert a57.descriptor.entry.fields["num_cntrs"].span.line == 18
    assert a57.snapshot.events[0].origins[0].document == "lib/events/table.h"
    assert a72.snapshot.cpu.id == "cortex-a72"


def test_a_tree_gives_intel_models_and_steppings(tmp_path):
    assert {each.snapshot.cpu.id: each.descriptor.cpu_ids for each in in_tree(tmp_path, INTEL).views} == {
        "skylake": {"GenuineIntel-6-4E": 2, "GenuineIntel-6-5E": 3},
        "skylakex": {"GenuineIntel-6-55-[EF]": 4},
    }


def test_a_snapshot_does_not_depend_on_where_the_tree_is(tmp_path):
    first = in_tree(tmp_path / "one", INTEL).views[0].snapshot
    moved = shutil.move(tmp_path / "one", tmp_path / "two")
    assert libpfm.read(moved / "lib/events/table.h", ReadOptions()).snapshots[0] == first


@pytest.mark.parametrize(("start", "newline"), [("\ufeff", "\n"), ("", "\r\n"), ("", "\r")])
def test_spans_are_offsets_into_the_file_as_saved(read, start, newline):
    content = (start + ARM.replace("\n", newline).replace("comment", "commént")).encode()
    (table,) = read(content).views
    field = table.rows[2].entry.fields["code"]
    assert content[field.span.start : field.span.end] == b".code = BASE | 010"
    assert content[field.value.start : field.value.end] == b"BASE | 010"
    assert table.snapshot.events == read(ARM).views[0].snapshot.events


@pytest.mark.parametrize(
    ("old", "new", "kind", "line", "words"),
    [
        ('"An alias"', '"An "odd" alias"', CompileError, 10, "quote in `.desc` is not escaped"),
        ('"An alias"', '"A 5" alias"', CompileError, 10, "quote is not escaped"),
        ('"Again"', '"Again', CompileError, 15, "string not closed"),
        ('"Again"', '"Why??!"', CompileError, 15, "'??!' in a string"),
        ('"Again"', r'"C:\data"', CompileError, 15, "in a string"),
        ("ARMV8_ATTRS,", "ARMV8_ATTRS", CompileError, 5, "comma is missing"),
        ("0x07,", "0x07, .code = 8,", CompileError, 15, "set twice"),
        ("0x07", "0x100000007", CompileError, 15, "does not fit"),
        ("0x07", "1 << 32", CompileError, 15, "shifted by 32"),
        ("0x07", "09", CompileError, 15, "not an integer"),
        (".code = 0x07", ".cod = 0x07", InputError, 15, "did you mean code"),
        (".code = 0x07", "0x07", InputError, 15, "expected `.field = value`"),
        ("0x07", "ELSEWHERE", InputError, 15, "value of `ELSEWHERE`"),
        ("0x07", "(" * 500 + "7" + ")" * 500, InputError, 15, "nested"),
        ("BASE 0x4000", "BASE 1 + 1", InputError, 14, "parentheses"),
        ("BASE 0x4000", "BASE (BASE)", InputError, 14, "nested"),
        ("#if 0", "#ifdef NEW", InputError, 11, "preprocessor"),
        ('.name = "SAMPLE_POP", ', "", InputError, 14, "no `.name`"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_is_refused_at_its_line(read, old, new, kind, line, words):
    with pytest.raises(InputError) as error:
        read(ARM.replace(old, new))
    assert (type(error.value), error.value.line) == (kind, line)
    assert words in error.value.problem


@pytest.mark.parametrize(
    ("sample", "old", "new", "name", "words"),
    [
        (ARM, '"l1d_cache"', '"GONE"', "OLD_NAME", "table lacks"),
        (ARM, "SAMPLE_POP", "SAMPLE.POP", "SAMPLE.POP", "separator"),
        (INTEL, '"WIDE"', '"0X1"', "UOPS.0X1", "as a number"),
        (INTEL, "SLOW:ldlat=32", "OVER_32", "LOADS.OVER_32", "circle"),
        (INTEL, "SLOW:ldlat=32", "SLOW:c=256", "LOADS.OVER_32", "out of range"),
        (INTEL, "SLOW:ldlat=32", "FAST", "LOADS.OVER_32", "neither"),
        (INTEL, ".numasks = 2", ".numasks = 1", "LOADS.OVER_32", "stops short"),
        (INTEL, ".numasks = 2", ".numasks = 3", "LOADS", "there are 2"),
        (INTEL, "0x11 << 8", "0x11 << 8, .grpid = 1", "FRONT.MISS", "`ngrp`"),
    ],
    ids=lambda value: value[:16],
)
def test_entries_that_the_library_cannot_encode_are_reported(read, sample, old, new, name, words):
    header = read(sample.replace(old, new))
    (fault,) = header.views[0].unusable
    assert (fault.name, fault.is_fault) == (name, True)
    (warning,) = libpfm.read(header.source.path, ReadOptions()).warnings
    assert warning.startswith(f"{header.source.path}:{fault.line}: ")
    assert words in warning


@pytest.mark.parametrize("content", ["", "int x[] = {1};", ARM.replace("a57_pe", "a57_unc_pe")], ids=len)
def test_other_headers_hold_no_events(read, content):
    with pytest.raises(NoEventsError):
        read(content)


@given(
    st.sampled_from([ARM, INTEL]), st.integers(0, len(INTEL)), st.integers(0, 9), st.text('"{}(),.\\#\n0<')
)
def test_damage_gives_events_or_a_message(read, sample, start, length, text):
    start %= len(sample)
    damaged = sample[:start] + text + sample[start + length :]
    try:
        lines = [event.origins[0].line for event in read(damaged).views[0].snapshot.events]
    except InputError as error:
        lines = [error.line or 1]
    assert all(1 <= line <= damaged.count("\n") + 1 for line in lines)
