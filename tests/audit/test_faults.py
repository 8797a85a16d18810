"""Each kind of fault that published tables have had, and the kinds next to them."""

import json
import shutil

import pytest

from evgen import Workspace
from evgen.model import Unit
from evgen.model.counters import Counters
from tests.audit import tables as t
from tests.audit.tables import ALL_OF_N1, N1, said
from tests.builders import EXAMPLES, event, snapshot, stored


@pytest.fixture
def empty(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def n1(tmp_path):
    return stored(tmp_path, snapshot(N1, "neoverse-n1"))


def test_an_architectural_name_on_the_wrong_number_needs_no_source(empty, tmp_path):
    header = t.arm_header(tmp_path, {"L2D_TLB_REFILL": 0x2D, "L2D_TLB": 0x2D, "ITLB_WALK": 0x34})
    assert said(empty.audit(header)) == [
        ("wrong-encoding", 3, "L2D_TLB", "0x2d", "0x2f"),
        ("wrong-encoding", 4, "ITLB_WALK", "0x34", "0x35"),
    ]


def test_a_wrong_number_is_one_error_with_its_evidence(n1, tmp_path):
    (found,) = n1.audit(t.arm_header(tmp_path, ALL_OF_N1 | {"TALON_STALL": 0x14}))
    assert said([found]) == [("wrong-encoding", 6, "TALON_STALL", "0x14", "0xc0")]
    assert (found.severity, found.pmu, found.evidence) == ("error", "neoverse-n1", N1[-1].origins[0])


def test_missing_and_extra_events_are_warnings(n1, tmp_path):
    entries = {name: code for name, code in ALL_OF_N1.items() if name != "L2D_TLB"} | {"LDST_SPEC": 0x72}
    findings = n1.audit(t.arm_header(tmp_path, entries))
    assert said(findings) == [
        ("missing-event", 1, "L2D_TLB", None, "0x2f"),
        ("extra-event", 6, "LDST_SPEC", "0x72", None),
    ]
    assert {each.severity for each in findings} == {"warning"}


@pytest.mark.parametrize("wrong", [0xC7, 0x2F])
def test_an_entry_without_a_mnemonic_is_known_by_its_words(n1, tmp_path, wrong):
    rows = [(wrong if each.code == 0xC0 else each.code, each.summary) for each in N1 if each.summary]
    (found,) = n1.audit(t.gator_file(tmp_path, rows))
    assert (found.rule, found.line, found.found, found.expected) == ("wrong-encoding", 7, hex(wrong), "0xc0")


def test_two_events_on_one_number(empty, tmp_path):
    path = t.oprofile_file(
        tmp_path, "arm/armv7-ca15", ("L2D_CACHE_ST", "0x52"), ("L2D_CACHE_REFILL_LD", "0x52")
    )
    assert said(empty.audit(path)) == [("duplicate-code", 1, "L2D_CACHE_ST", "0x52", "0x51")]


def test_an_event_that_the_core_does_not_implement(tmp_path):
    workspace = stored(tmp_path, snapshot([event("INST_RETIRED", 8, state="unimplemented")], "cortex-a9"))
    path = t.oprofile_file(tmp_path, "arm/armv7-ca9", ("INSTR_EXECUTED", "0x08"))
    assert said(workspace.audit(path)) == [("not-implemented", 1, "INSTR_EXECUTED", "0x8", None)]


def test_a_trace_only_event_is_an_error_where_it_is_offered_and_not_where_it_is_defined(empty, tmp_path):
    standard = t.perf_file(tmp_path, "arm64", [t.perf_entry("PMU_OVFS", 0x400D)], "common.json")
    model = t.perf_file(tmp_path, "arm64/arm/cortex-a510", [{"ArchStdEvent": "PMU_OVFS"}])
    assert said(empty.audit(standard)) == []
    (found,) = [each for each in empty.audit(tmp_path / "arch") if each.severity == "error"]
    assert (found.rule, found.file, found.line) == ("trace-only", str(model), 2)


def test_a_wrong_standard_event_is_blamed_where_its_number_stands(empty, tmp_path):
    standard = t.perf_file(tmp_path, "arm64", [t.perf_entry("L2D_TLB", 0x2D)], "common.json")
    t.perf_file(tmp_path, "arm64/arm/cortex-a76", [{"ArchStdEvent": "L2D_TLB"}])
    (found,) = [each for each in empty.audit(tmp_path / "arch") if each.severity == "error"]
    assert (found.file, found.line, found.expected) == (str(standard), 2, "0x2f")


@pytest.mark.parametrize("given", ["lib", "lib/events/table.h", "lib/pfmlib_arm_armv8.c"])
def test_a_wrong_part_number_in_libpfm(empty, tmp_path, given):
    t.arm_header(tmp_path, {"L1I_CACHE": 0x14}, "arm_cortex_a57_pe")
    code = t.arm_descriptor(tmp_path, "arm_ac57", "arm_cortex_a57_pe", 0xC00, 6)
    (found,) = [each for each in empty.audit(tmp_path / given) if each.severity != "note"]
    assert said([found]) == [("wrong-cpu-id", 3, None, "0xc00", "0xd07")]
    assert found.file == str(code)


def test_a_counter_count_that_differs(tmp_path):
    workspace = stored(
        tmp_path, snapshot([event("L1I_CACHE", 0x14)], "neoverse-n1", units=[Unit(counters=8)])
    )
    header = t.arm_header(tmp_path, {"L1I_CACHE": 0x14})
    t.arm_descriptor(tmp_path, "arm_n1", "arm_n1_pe", 0xD0C, 6)
    assert said(workspace.audit(header)) == [("counter-count", 7, None, "0x6", "0x8")]


def test_a_wrong_id_and_count_in_gators_pmus(n1, tmp_path):
    t.gator_file(tmp_path, [(each.code, each.summary) for each in N1 if each.summary])
    entry = '<pmu id="ARMv8_Neoverse_N1" cpuid="0x41d0b" core_name="N1" pmnc_counters="4"/>'
    pmus = t.write(tmp_path / "pmus.xml", f"<pmus>\n{entry}\n</pmus>\n")
    assert said(n1.audit(pmus)) == [
        ("wrong-cpu-id", 2, None, "0x41d0b", "0x41d0c"),
        ("counter-count", 2, None, "0x4", "0x6"),
    ]


@pytest.mark.parametrize(
    ("model", "row", "right"),
    [
        ("arm64/arm/cortex-a57-a72", "0x00000000410fc000", "0x410fd070"),
        ("x86/sapphirerapids", "GenuineIntel-6-8E", "GenuineIntel-6-8F"),
        ("x86/novalake", "GenuineIntel-18-01", "GenuineIntel-18-1"),
    ],
)
def test_a_wrong_id_in_perfs_mapfile(empty, tmp_path, model, row, right):
    architecture, _, folder = model.partition("/")
    t.perf_file(tmp_path, model, [t.perf_entry("TALON", 0xC1)])
    others = [("0x00000000410fd080", folder)] * (architecture == "arm64")
    path = t.mapfile(tmp_path, architecture, (row, folder), *others)
    assert [(rule, line, expected) for rule, line, _, _, expected in said(empty.audit(path))] == [
        ("wrong-cpu-id", 2, right)
    ]


def test_a_folder_that_no_row_chooses(empty, tmp_path):
    t.perf_file(tmp_path, "x86/sapphirerapids", [t.perf_entry("TALON", 0xC1)])
    t.mapfile(tmp_path, "x86", ("GenuineIntel-6-8F", "sapphirerapid"))
    assert said(empty.audit(tmp_path / "arch")) == [("missing-cpu-id", 1, None, None, None)]


def test_a_rename_must_leave_an_alias(n1, tmp_path):
    n1.ingest(t.arm_header(tmp_path, ALL_OF_N1))
    renamed = {name.replace("L1I_CACHE", "L1I_CACHE_ACCESS"): code for name, code in ALL_OF_N1.items()}
    assert said(n1.audit(t.arm_header(tmp_path, renamed))) == [
        ("name-removed", 2, "L1I_CACHE", "L1I_CACHE_ACCESS", "L1I_CACHE")
    ]
    alias = {"L1I_CACHE": '.equiv = "L1I_CACHE_ACCESS", .code = 0x14, .desc = "x"'}
    assert said(n1.audit(t.arm_header(tmp_path, renamed | alias))) == []


@pytest.mark.parametrize(
    ("name", "code", "umask", "fault"),
    [
        ("LONGEST_LAT_CACHE.MISS", 0x2E, "0x0100", ("0x1", "0x41")),
        ("INST_RETIRED.ANY_P", 0x00, "0x0000", ("0x0", "0xc0")),
        ("INST_RETIRED.ANY_P", 0x00, "0x0100", ("0x100", "0xc0")),
        ("TOPDOWN.BAD_SPEC_SLOTS", 0x00, "0x0400", ("0x0", None)),
    ],
)
def test_intels_architecture_needs_no_source(empty, tmp_path, name, code, umask, fault):
    family, member = name.split(".")
    header = t.intel_header(tmp_path, "icl", family, code, {member: umask})
    assert said(empty.audit(header)) == [("wrong-encoding", 2, name, *fault)]


def test_the_line_is_that_of_what_must_change(tmp_path):
    events = [t.fixed("TOPDOWN.SLOTS", "event=0,umask=4", 3), event("TOPDOWN.BAD", "event=0xa4,umask=4")]
    workspace = stored(tmp_path, t.intel("sapphirerapids", events))
    mixed = t.intel_header(tmp_path, "spr", "TOPDOWN", 0, {"SLOTS": "0x400", "BAD": "0x400"})
    assert said(workspace.audit(mixed)) == [("wrong-encoding", 3, "TOPDOWN.BAD", "0x0", "0xa4")]
    alone = t.intel_header(tmp_path, "spr", "TOPDOWN", 0xA5, {"BAD": "0x400"})
    assert said(workspace.audit(alone))[-1] == ("wrong-encoding", 5, "TOPDOWN.BAD", "0xa5", "0xa4")


@pytest.mark.parametrize("member", ["READ_ANY", "OWN_BIT"])
def test_the_second_offcore_event_has_the_second_code(tmp_path, member):
    first = event("OCR.READ.ANY", "event=0xb7,umask=1,offcore_rsp=0x10001")
    both = event(first.name, str(first.encoding), alternatives=(first.encoding.replace(umask=2),))
    workspace = stored(tmp_path, t.intel("snowridgex", [both]))
    for code, faults in ((0x01BB, [("0x1bb", "0x2b7")]), (0x01B7, []), (0x02B7, [])):
        header = t.intel_header(
            tmp_path, "tmt", "OFFCORE_RESPONSE_1", code, {member: "0x1000100"}, "INTEL_X86_NHM_OFFCORE"
        )
        assert [each[3:] for each in said(workspace.audit(header))] == faults


@pytest.mark.parametrize(
    ("right", "keys", "fault"),
    [
        (
            "event=0xc6,umask=3,frontend=0xa",
            {"UMask": "3", "MSRIndex": "0x3F7", "MSRValue": "9"},
            ("frontend", "0x9", "0xa"),
        ),
        ("event=0xc6,umask=0x100", {}, ("umask", "0x0", "0x100")),
        ("event=0xc6,cmask=1,inv=1", {"CounterMask": "1"}, ("inv", "0x0", "0x1")),
        ("event=0xc6,cmask=10", {"CounterMask": "16"}, ("cmask", "0x10", "0xa")),
        ("event=0xc6", {"EdgeDetect": "1", "CounterMask": "1"}, ("config", "0x10400c6", "0xc6")),
    ],
)
def test_a_changed_field_in_perf(tmp_path, right, keys, fault):
    workspace = stored(
        tmp_path, t.intel("clearwaterforest" if "0x100" in right else "graniterapids", [event("A.B", right)])
    )
    path = t.perf_file(tmp_path, f"x86/{workspace.catalog.ids()[0]}", [t.perf_entry("A.B", 0xC6, **keys)])
    (found,) = workspace.audit(path)
    assert (found.rule, found.field, found.found, found.expected) == ("wrong-encoding", *fault)


def test_a_dropped_extsel_and_a_wrong_box(tmp_path):
    events = [event("FLITS", "event=0x100,umask=0x18", unit="qpi"), event("READS", 4, unit="imc")]
    workspace = stored(tmp_path, t.intel("haswellx", events))
    entries = [t.perf_entry("FLITS", 0, UMask="0x18", Unit="QPI"), t.perf_entry("READS", 4, Unit="HA")]
    errors = [
        each
        for each in workspace.audit(t.perf_file(tmp_path, "x86/haswellx", entries))
        if each.severity == "error"
    ]
    assert said(errors) == [
        ("wrong-encoding", 2, "FLITS", "0x0", "0x100"),
        ("wrong-unit", 3, "READS", "ha", "imc"),
    ]


def test_other_counters_are_a_warning(tmp_path):
    workspace = stored(
        tmp_path, t.intel("sapphirerapids", [event("A.B", "event=1,umask=1", counters=Counters([2]))])
    )
    header = t.intel_header(tmp_path, "spr", "A", 1, {"B": "0x100"}, counters=0xF)
    assert said(workspace.audit(header)) == [("wrong-counters", 5, "A.B", "0xf", "0x4")]


def test_perfs_own_hazards_need_no_source(empty, tmp_path):
    entries = [
        t.perf_entry("A", 0xC2, Unit="IIO", UMask="0x7001004", PortMask="1", FCMask="7"),
        t.perf_entry("B", 1, UMaskExt="0x01"),
        t.perf_entry("C", 2, BriefDescription="Intel\u00ae"),
        t.perf_entry("D/E", 3),
        t.perf_entry("F", 4, BriefDescription="ends a comment */"),
        t.perf_entry("c", 2),
    ]
    findings = said(empty.audit(t.perf_file(tmp_path, "x86/sapphirerapids", entries)))
    rules = ["unusable", "ignored-field", "non-ascii", "bad-name", "breaks-build", "duplicate-name"]
    assert [each[:2] for each in findings] == list(zip(rules, range(2, 8), strict=True))


def test_a_name_twice(empty, tmp_path):
    header = t.arm_header(tmp_path, [("BUSY", 0xC0), ("BUSY", 0xC1), ("IDLE", 0xC2), ("IDLE", 0xC2)])
    assert said(empty.audit(header)) == [
        ("duplicate-name", 3, "BUSY", "0xc1", None),
        ("repeated-entry", 5, "IDLE", "0xc2", None),
    ]


def test_a_file_that_is_included_twice(empty, tmp_path):
    t.oprofile_file(tmp_path, "arm/armv7-common", ("L1D_CACHE", "0x04"))
    path = t.oprofile_file(tmp_path, "arm/armv7-ca7", "include:arm/armv7-common", "include:arm/armv7-common")
    (found,) = [each for each in empty.audit(path) if each.severity != "note"]
    assert (found.rule, found.event) == ("repeated-entry", "L1D_CACHE")
    assert "included twice" in found.message


def test_a_common_file_is_judged_by_the_cpus_that_include_it(empty, tmp_path):
    common = t.oprofile_file(tmp_path, "arm/armv7-common", ("L1D_CACHE", "0x05"))
    t.oprofile_file(tmp_path, "arm/armv7-ca7", "include:arm/armv7-common", ("L1I_CACHE", "0x15"))
    assert said(empty.audit(common)) == [("wrong-encoding", 1, "L1D_CACHE", "0x5", "0x4")]


def test_a_name_that_oprofile_cannot_parse(empty, tmp_path):
    path = t.oprofile_file(tmp_path, "x86-64/hammer", ("SOUND", "0x01"), ("RETIRED_MMX/FP", "0xcb"))
    (found,) = [each for each in empty.audit(path) if each.severity != "note"]
    assert (found.severity, found.line) == ("error", 2)
    assert "RETIRED_MMX/FP" in found.message


def test_a_decimal_number_that_is_read_as_hex(empty, tmp_path):
    path = t.oprofile_file(tmp_path, "arm/armv7-ca7", ("EXC_RETURN", "10"), ("TALON", "96"))
    assert said(empty.audit(path)) == [
        ("ambiguous-radix", 1, "EXC_RETURN", "0x10", "0xa"),
        ("doubtful", 2, "TALON", "0x96", None),
    ]


def test_an_unescaped_quote_breaks_the_build(empty, tmp_path):
    header = t.arm_header(tmp_path, {"A": 0xC0, "B": '.code = 0xc1, .desc = "the "first" cache"'})
    assert said(empty.audit(header)) == [("breaks-build", 3, None, None, None)]


def test_what_comes_of_copying_a_manual(empty, tmp_path):
    events = [
        {"code": 0x40, "name": "L1D_CACHE_RD", "description": "The write buffer is full"},
        {"code": 0xC0, "description": "Talon stalls 0x0C1 [12] WING_BEAT Beats of the wing"},
        {"code": 0xC1, "name": "WING_BEAT", "description": "Beats of the wing; see also 0x0C0"},
        {"code": 0xC6, "description": "Reserved"},
    ]
    findings = said(empty.audit(t.arm_json(tmp_path, "Cortex-A8", events)))
    assert [each[:2] for each in findings] == [
        ("misleading-name", 2),
        ("text-debris", 3),
        ("reserved-row", 5),
    ]


def test_faults_in_intels_own_files(empty, tmp_path):
    tree = shutil.copytree(EXAMPLES / "intel", tmp_path / "intel")
    t.write(tree / "mapfile.csv", (tree / "mapfile.csv").read_text().replace("6-FE", "18-01", 1))
    uncore = tree / "KSL/events/kestrellake_uncore.json"
    content = json.loads(uncore.read_text())
    content["Events"][0] |= {"UMask": "0x04", "UMaskExt": "0x70010", "PortMask": "0x1", "FCMask": "0x7"}
    content["Events"][-1] |= {"Novelty": "1"}
    core = tree / "KSL/events/kestrellake_core.json"
    t.write(core, core.read_text().replace("Fixed counter 1", "Fixed counter 2"))
    t.write(uncore, json.dumps(content, indent=2))
    findings = {rule: (found, right) for rule, _, _, found, right in said(empty.audit(tree))}
    assert findings == {
        "wrong-cpu-id": ("GenuineIntel-18-01", "GenuineIntel-18-1"),
        "overlapping-fields": ("0x7001004", "0x4"),
        "wrong-counters": ("0x2", "0x1"),
        "doubtful": (None, None),
    }


def test_a_changed_file_in_sysfs(n1, tmp_path):
    n1.emit("sysfs")
    tree = tmp_path / "generated/sysfs"
    assert said(n1.audit(tree)) == []
    (path,) = tree.rglob("l2d_tlb")
    path.write_text("event=0x002d\n")
    (found,) = n1.audit(tree)
    assert (found.file, *said([found])[0]) == (str(path), "wrong-encoding", 1, "l2d_tlb", "0x2d", "0x2f")
