"""What looks like a fault and is none, and which source may judge which."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen import Workspace
from evgen.model import Origin
from tests.audit import tables as t
from tests.audit.tables import ALL_OF_N1, N1, said
from tests.builders import EXAMPLES, event, snapshot, stored

READABLE = ("perf-json", "libpfm", "gator", "oprofile", "sysfs")


def test_a_tools_own_names_spellings_and_omissions(tmp_path):
    events = [*N1, event("PMU_OVFS", 0x400D), event("OLD", 0xC9, state="deprecated")]
    workspace = stored(tmp_path, snapshot(events, "neoverse-n1"))
    own = {"L1D_CACHE_LD": 0x40, "ICACHE_LOOKS": 0x14, "L2D_TLB": 0x2F, "WALKS": 0x2D, "talon_stall": 0xC0}
    assert workspace.audit(t.arm_header(tmp_path, own)) == []


def test_a_second_name_is_an_alias_while_nothing_is_lacking(tmp_path):
    workspace = stored(tmp_path, snapshot(N1, "neoverse-n1"))
    entries = [t.perf_entry(*each) for each in (ALL_OF_N1 | {"OTHER_NAME": 0xC0}).items()]
    assert workspace.audit(t.perf_file(tmp_path, "arm64/arm/neoverse-n1", entries)) == []
    lacking = workspace.audit(t.perf_file(tmp_path, "arm64/arm/neoverse-n1", entries[1:]))
    assert [each.rule for each in lacking] == ["missing-event", "duplicate-code"]


def test_the_cycle_counters_pseudo_code_holds_for_armv7_alone(tmp_path):
    cycles = [event("CPU_CYCLES", 0x11)]
    workspace = stored(tmp_path, snapshot(cycles, "cortex-a9"), snapshot(cycles, "neoverse-n1"))
    assert workspace.audit(t.arm_header(tmp_path, {"CPU_CYCLES": 0xFF}, "arm_cortex_a9_pe")) == []
    assert workspace.audit(t.oprofile_file(tmp_path, "arm/armv7-ca9", ("CPU_CYCLES", "0xFF"))) == []
    later = t.arm_header(tmp_path, {"CPU_CYCLES": 0xFF})
    assert said(workspace.audit(later)) == [("wrong-encoding", 2, "CPU_CYCLES", "0xff", "0x11")]


def test_a_vendors_name_can_be_older_than_the_architectures(tmp_path):
    entries = [t.perf_entry("STALL_FRONTEND_TLB", 0xE2), t.perf_entry("OP_RETIRED", 0xE8)]
    assert said(Workspace(tmp_path).audit(t.perf_file(tmp_path, "arm64/arm/cortex-a55", entries))) == []


@pytest.mark.parametrize(
    ("vendors", "code", "umask"),
    [
        ([t.fixed("CPU_CLK_UNHALTED.THREAD", "event=0x3c", 1)], 0x00, "0x200"),
        (
            [t.fixed("INST_RETIRED.ANY", "event=0xc0", 0), event("INST_RETIRED.ANY_P", "event=0xc0,umask=1")],
            0xC0,
            "0x100",
        ),
        ([event("BR_INST_RETIRED.ALL_BRANCHES", "event=0xc4,umask=4")], 0xC4, "0"),
        ([event("A.B", "event=0xc7"), event("A.B_PEBS", "event=0xc7,umask=4")], 0xC7, "0x400"),
        (
            [event("A.B", "event=5,umask=1,edge=1")],
            5,
            "0x100 | INTEL_X86_MOD_EDGE | (1 << INTEL_X86_CMASK_BIT)",
        ),
    ],
)
def test_another_encoding_of_the_same_count(tmp_path, vendors, code, umask):
    workspace = stored(tmp_path, t.intel("sapphirerapids", vendors))
    family, member = vendors[0].name.split(".")
    findings = workspace.audit(t.intel_header(tmp_path, "spr", family, code, {member: umask}))
    assert [each for each in findings if each.rule != "missing-event"] == []


def test_intels_twins_and_filters(tmp_path):
    events = [
        event("OCR.A", "event=0x2a,umask=1,offcore_rsp=1"),
        event("OCR.B", "event=0x2a,umask=1,offcore_rsp=2"),
        event("OLD.B", "event=0x2a,umask=1,offcore_rsp=2", state="deprecated"),
        event("LOOKUP", 0x34, unit="cbox", filter_register="CBoFilter0[23:17]"),
    ]
    entries = [
        t.perf_entry(each.name, 0x2A, UMask="1", MSRIndex="0x1a6", MSRValue=hex(each.encoding["offcore_rsp"]))
        for each in events[:3]
    ]
    entries.append(t.perf_entry("LOOKUP", 0x34, Unit="CBOX", Filter="filter_state=0x1"))
    workspace = stored(tmp_path, t.intel("haswellx", events))
    assert workspace.audit(t.perf_file(tmp_path, "x86/haswellx", entries)) == []


def test_a_shared_table_may_have_or_lack_what_only_one_core_has(tmp_path):
    common = [event("L1I_CACHE", 0x14), event("L2D_TLB", 0x2F)]
    workspace = stored(
        tmp_path,
        snapshot([*common, event("ONLY_HERE", 0xC0)], "cortex-a57"),
        snapshot([*common, event("ONLY_THERE", 0xC1)], "cortex-a72"),
    )
    folder = "arm/cortex-a57-a72"
    t.mapfile(tmp_path, "arm64", ("0x410fd070", folder), ("0x410fd080", folder))
    path = t.perf_file(
        tmp_path, f"arm64/{folder}", [t.perf_entry("L1I_CACHE", 0x14), t.perf_entry("ONLY_HERE", 0xC0)]
    )
    assert [(each.pmu, each.event) for each in workspace.audit(path)] == [
        ("cortex-a57", "L2D_TLB"),
        ("cortex-a72", "L2D_TLB"),
    ]
    assert [each.pmu for each in workspace.audit(path, pmu="Cortex-A72")] == ["cortex-a72"]


def test_one_of_a_models_files_lacks_nothing_and_has_only_its_own_faults(tmp_path):
    workspace = stored(tmp_path, snapshot(N1, "neoverse-n1"))
    sound = t.perf_file(tmp_path, "arm64/arm/neoverse-n1", [t.perf_entry("L1I_CACHE", 0x14)], "a.json")
    faulty = t.perf_file(tmp_path, "arm64/arm/neoverse-n1", [t.perf_entry("TALON_STALL", 0xC1)], "b.json")
    assert workspace.audit(sound) == []
    assert said(workspace.audit(faulty)) == [("wrong-encoding", 2, "TALON_STALL", "0xc1", "0xc0")]


def test_an_ingested_table_is_not_its_own_judge(tmp_path):
    workspace = stored(tmp_path, snapshot(N1, "neoverse-n1"))
    header = t.arm_header(tmp_path, ALL_OF_N1 | {"TALON_STALL": 0xC1, "INVENTED": 0xD0})
    before = workspace.audit(header)
    assert [each.rule for each in before] == ["wrong-encoding", "extra-event"]
    workspace.ingest(header)
    assert workspace.audit(header) == before

    stored_findings = workspace.audit()
    assert [each.rule for each in stored_findings] == ["wrong-encoding", "extra-event"]
    assert "(read from lib/events/table.h:6)" in stored_findings[0].message
    for each in stored_findings:
        assert each.event in (tmp_path / each.file).read_text().split("\n")[each.line]


def test_a_lower_source_proves_nothing(tmp_path):
    lower = [event("TALON_STALL", 0xC1), event("INVENTED", 0xD0)]
    workspace = stored(tmp_path, snapshot(lower, "neoverse-n1", "libpfm"))
    path = t.arm_json(
        tmp_path, "Neoverse N1", [{"code": 0xC0, "name": "TALON_STALL"}, {"code": 0xC2, "name": "NEW"}]
    )
    (found,) = workspace.audit(path)
    assert (found.rule, found.severity) == ("sources-disagree", "warning")


@pytest.mark.parametrize(
    ("day", "rule"), [(1, "wrong-encoding"), (2, "wrong-encoding"), (3, "sources-disagree")]
)
def test_a_document_judges_its_copies_but_not_its_successor(tmp_path, day, rule):
    def version(code, day):
        return t.arm_json(
            tmp_path,
            "Neoverse N1",
            [{"code": code, "name": "TALON"}],
            timestamp=f"Mon Jan  {day} 00:00:00 2024",
        )

    workspace = Workspace(tmp_path)
    workspace.ingest(version(0xC0, 2))
    assert [each.rule for each in workspace.audit(version(0xC1, day))] == [rule]


def test_a_correction_outranks_every_source(tmp_path):
    workspace = Workspace(tmp_path)
    path = t.arm_json(tmp_path, "Neoverse N1", [{"code": 0xC0, "name": "TALON"}])
    workspace.ingest(path)
    text = '[[set]]\nevent = "TALON"\nold = { code = 0xc0 }\nnew = { code = 0xc1 }\nreason = "Measured."\n'
    t.write(tmp_path / "sources/neoverse-n1/corrections.toml", text)
    (found,) = workspace.audit(path)
    assert (found.expected, found.evidence) == ("0xc1", Origin("neoverse-n1/corrections.toml", line=1))
    assert workspace.audit(t.arm_header(tmp_path, {"TALON": 0xC1})) == []


def test_the_examples_and_their_output_are_clean(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.ingest(EXAMPLES)
    workspace.emit(READABLE)
    assert [each for each in workspace.audit() if each.severity == "error"] == []
    assert workspace.audit(tmp_path / "generated") == []


@given(
    codes=st.lists(st.integers(0xC0, 0x3FFF), min_size=2, max_size=6, unique=True),
    target=st.sampled_from(["perf-json", "libpfm", "oprofile", "sysfs"]),
)
def test_output_is_clean_until_the_source_moves_a_number(tmp_path_factory, codes, target):
    root = tmp_path_factory.mktemp("moved")
    new, *old = codes
    events = [event(f"TALON_{index}", code, summary=f"Talon {index}") for index, code in enumerate(old)]
    workspace = stored(root, snapshot(events))
    workspace.emit(target)
    assert workspace.audit(root / "generated") == []
    stored(root, snapshot([event("TALON_0", new), *events[1:]]))
    assert [each[3:] for each in said(workspace.audit(root / "generated"))] == [(hex(old[0]), hex(new))]


def test_oprofiles_own_x86_names_prove_no_other_tool_wrong(tmp_path):
    copy = snapshot([event("FAM_A", "event=0x10,umask=0x1")], t.intel("skylake", []).cpu, "oprofile")
    header = t.intel_header(tmp_path, "skl", "FAM", 0xC1, {"A": "0x100"})
    assert [each.rule for each in stored(tmp_path, copy).audit(header)] == ["sources-disagree"]
