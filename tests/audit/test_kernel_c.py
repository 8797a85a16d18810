"""The audit of Linux's own C tables, on drivers and lists written here."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen import Workspace
from evgen.formats import kernel
from evgen.ingest import kernel_c


def event(name, code, umask, counters="0,1,2,3,4,5,6,7", **fields):
    return {"EventName": name, "EventCode": code, "UMask": umask, "Counter": counters, **fields}


LOW = "0,1,2,3"
EVENTS = [
    event("INST_RETIRED.ANY", "0x00", "0x01", "Fixed counter 0"),
    event("CPU_CLK_UNHALTED.REF_TSC", "0x00", "0x03", "Fixed counter 2"),
    event("WIDE.ANY", "0xa3", "0x04"),
    event("NARROW.ANY", "0xa3", "0x05", LOW),
    event("LAST.ANY", "0x56", "0x01", LOW),
    event("MEM_INST_RETIRED.ALL_STORES", "0xd0", "0x82", LOW, PEBS="1", Data_LA="1"),
    event("MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4", "0xcd", "0x01", PEBS="2", MSRIndex="0x3f6", MSRValue="4"),
    event("OCR.ANY", "0xb7,0xbb", "0x01", MSRIndex="0x1a6,0x1a7", MSRValue="0x10001"),
]
TABLES = """
static struct event_constraint intel_icl_event_constraints[] __read_mostly =
{
	FIXED_EVENT_CONSTRAINT(0x00c0, 0),	/* a comment, with (odd) marks" */
	FIXED_EVENT_CONSTRAINT(0x0300, 2),
	METRIC_EVENT_CONSTRAINT(INTEL_TD_METRIC_BAD_SPEC, 1),
	INTEL_UEVENT_CONSTRAINT(0x04a3, 0xff),
	INTEL_EVENT_CONSTRAINT(0xa3, 0xf),
	INTEL_EVENT_CONSTRAINT_RANGE(0x48, 0x56, 0xf),
	INTEL_EVENT_CONSTRAINT(0xd0, 0x0f),
	EVENT_CONSTRAINT_END
};
struct event_constraint intel_icl_pebs_event_constraints[] = {
	INTEL_PLD_CONSTRAINT(0x1cd, 0xff),
	INTEL_FLAGS_UEVENT_CONSTRAINT_DATALA_ST(0x82d0, 0xf),
	EVENT_CONSTRAINT_END
};
static struct extra_reg intel_icl_extra_regs[] = {
	INTEL_UEVENT_EXTRA_REG(0x01b7, MSR_OFFCORE_RSP_0, 0x3ffffull, RSP_0),
	INTEL_UEVENT_EXTRA_REG(0x01bb, MSR_OFFCORE_RSP_1, 0x3ffffull, RSP_1),
	INTEL_UEVENT_PEBS_LDLAT_EXTRA_REG(0x01cd),
	EVENT_EXTRA_END
};
EVENT_ATTR_STR(mem-loads, mem_ld_hsw, "event=0xcd,umask=0x1,ldlat=3");
EVENT_ATTR_STR(mem-stores, mem_st_hsw, "event=0xd0,umask=0x82")
"""
# Its names say nothing, so only the code can tell whose each table is.
DRIVER = (
    TABLES.replace("intel_icl_", "first_")
    + """
static struct extra_reg second_extra_regs[] = { EVENT_EXTRA_END };
static struct attribute *memory[] = { EVENT_PTR(mem_ld_hsw), EVENT_PTR(mem_st_hsw), NULL };

static __always_inline void set_up(struct pmu *pmu)
{
	hybrid(pmu, event_constraints) = first_event_constraints;
	hybrid(pmu, pebs_constraints) = first_pebs_event_constraints;
}

__init int intel_pmu_init(void)
{
	switch (boot_cpu_data.x86_vfm) {
	case INTEL_ICELAKE:
		x86_pmu.rtm_abort_event = X86_CONFIG(.event=0xc9, .umask=0x04);
		goto common;
	case INTEL_HASWELL:
		x86_pmu.extra_regs = second_extra_regs;
		break;
	case INTEL_TIGERLAKE:
	common:
		set_up(NULL);
		if (boot_cpu_data.x86_vfm == INTEL_TIGERLAKE)
			x86_pmu.extra_regs = second_extra_regs;
		else
			x86_pmu.extra_regs = first_extra_regs;
		mem_attr = memory;
		break;
	}
	return 0;
}
"""
)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    root = tmp_path_factory.mktemp("workspace")
    boxes = [event(f"UNC_IIO.E{n}", hex(n), "0x01", on, Unit="IIO") for n, on in ((1, LOW), (2, "0,1"))]
    for name, events in (("icelake_core", EVENTS), ("skylakex_uncore", boxes)):
        (root / f"{name}.json").write_text(json.dumps({"Header": {}, "Events": events}))
        Workspace(root).ingest(root / f"{name}.json")
    return Workspace(root)


@pytest.fixture
def audit(workspace, tmp_path):
    def run(text, name="core.c", **options):
        (tmp_path / name).write_bytes(text.encode())
        return [each for each in workspace.audit(tmp_path / name, **options) if each.severity != "note"]

    return run


@pytest.mark.parametrize("text", [TABLES, DRIVER, "\ufeff" + DRIVER.replace("\n", "\r\n")])
def test_right_tables_are_quiet(audit, text):
    assert audit(text) == []


@pytest.mark.parametrize("text", [TABLES, DRIVER], ids=["by name", "by code"])
@pytest.mark.parametrize(
    ("old", "new", "rule", "name"),
    [
        ("0x48, 0x56", "0x48, 0x54", "forbidden-counter", "LAST.ANY"),
        ("(0xa3, 0xf)", "(0xa3, 0x1f)", "forbidden-counter", "NARROW.ANY"),
        ("UEVENT_CONSTRAINT(0x04a3", "EVENT_CONSTRAINT(0xa3", "forbidden-counter", "NARROW.ANY"),
        ("(0x04a3, 0xff)", "(0x04a3, 0xf)", "wrong-counters", "WIDE.ANY"),
        ("(0x04a3, 0xff)", "(0x04a3, 0x100)", "unusable", "WIDE.ANY"),
        ("(0x0300, 2)", "(0x0200, 1)", "forbidden-counter", "CPU_CLK_UNHALTED.REF_TSC"),
        ("BAD_SPEC, 1", "BAD_SPEC, 2", "forbidden-counter", None),
        ("(0x82d0, 0xf)", "(0x82d0, 0xff)", "forbidden-counter", "MEM_INST_RETIRED.ALL_STORES"),
        ("DATALA_ST", "DATALA_LD", "wrong-records", "MEM_INST_RETIRED.ALL_STORES"),
        ("(0x82d0", "(0x02d0", "wrong-records", "MEM_INST_RETIRED.ALL_STORES"),
        ("(0x1cd", "(0x2cd", "wrong-records", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4"),
        ("(0x01cd)", "(0x100b)", "wrong-register", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4"),
        ("RSP_1, 0x3ffffull, RSP_1", "RSP_0, 0x3ffffull, RSP_0", "wrong-register", "OCR.ANY"),
        ("0x3ffffull, RSP_1", "0x3ffffull, RSP_0", "wrong-register", None),
        ("0x3ffffull, RSP_0", "0xffff, RSP_0", "unusable", "OCR.ANY"),
        ("umask=0x82", "umask=0x81", "wrong-encoding", "mem-stores"),
        (",ldlat=3", "", "wrong-encoding", "mem-loads"),
        ("umask=0x82", "umask=82x", "unusable", "mem-stores"),
        ("EVENT_EXTRA_END\n", "\n", "unusable", None),
        ("\tINTEL_PLD", "\tINTEL_EVENT_CONSTRAINT(0x01c0, 1), INTEL_PLD", "unusable", None),
        ("(0xa3, 0xf)", "(0xa3, 1 << 40)", "breaks-build", None),
        ("(0xa3, 0xf)", "(0xa3, NOWHERE)", "not-checked", None),
        ("INTEL_PLD_CONSTRAINT", "NEW_CONSTRAINT", "not-checked", None),
        ("\tINTEL_PLD", "#ifdef X\n#endif\n\tINTEL_PLD", "not-checked", None),
    ],
)
def test_each_fault_is_found_and_nothing_else(audit, text, old, new, rule, name):
    assert {(each.rule, each.event) for each in audit(text.replace(old, new))} == {(rule, name)}


def test_a_finding_names_the_row_that_decides(audit):
    (found,) = audit(TABLES.replace("(0xa3, 0xf)", "(0xa3, 0xff)"))
    assert (found.line, found.pmu, found.found, found.expected) == (8, "icelake", "0xff", "0xf")
    assert (found.severity, str(found.evidence)) == ("error", "icelake_core.json#/Events/3")


def test_the_code_decides_whose_a_table_is(audit):
    found = audit(DRIVER.replace("== INTEL_TIGERLAKE", "!= INTEL_TIGERLAKE"))
    assert {each.rule for each in found} == {"wrong-register"}
    found = audit(DRIVER.replace("boot_cpu_data.x86_vfm == INTEL_TIGERLAKE", "version > 4"))
    assert {each.rule for each in found} == {"not-checked"}


def test_a_table_that_cannot_be_followed_hides_no_other(audit):
    found = audit(TABLES.replace("INTEL_PLD", "NEW").replace("0x56", "0x54"))
    assert {each.rule for each in found} == {"not-checked", "forbidden-counter"}


def test_a_macro_of_the_files_own(audit):
    text = "#define LOW(c) \\\n\tINTEL_EVENT_CONSTRAINT(c, GENMASK(%d, 0))\n"
    text += TABLES.replace("INTEL_EVENT_CONSTRAINT(0xa3, 0xf)", "LOW(0xa3)")
    assert [[each.event for each in audit(text % top)] for top in (3, 4)] == [[], ["NARROW.ANY"]]


def test_a_table_without_a_known_name_needs_the_users_word(audit):
    text = TABLES.replace("intel_icl_", "wren_").replace("0x56", "0x54")
    assert {each.rule for each in audit(text)} == {"not-checked"}
    assert [each.event for each in audit(text, pmu="icelake")] == ["LAST.ANY"]


def test_a_hybrid_attribute_has_a_string_for_each_core(tmp_path):
    text = 'EVENT_ATTR_STR_HYBRID(mem-stores, st_adl, "event=0xd0;event=0xcd", hybrid_big_small);'
    (tmp_path / "core.c").write_text(text)
    drivers = kernel_c.read(*kernel.find(tmp_path / "core.c")).drivers
    assert {each.unit: each.attributes[0].encoding.event for each in drivers} == {
        "cpu_atom": 0xD0,
        "cpu_core": 0xCD,
    }


@pytest.mark.parametrize(
    ("row", "rules"),
    [("0x02, 0x3", []), ("0x02, 0x7", ["forbidden-counter"]), ("0x03, 0x3", ["wrong-counters"])],
)
def test_uncore_boxes(audit, row, rules):
    text = "struct event_constraint skx_uncore_iio_constraints[] = {"
    text += f"UNCORE_EVENT_CONSTRAINT({row}), EVENT_CONSTRAINT_END }};"
    assert [each.rule for each in audit(text, "uncore_snbep.c")] == rules


ARM = """
#define ARMV8_PMUV3_PERFCTR_BR_MIS_PRED 0x0010
#define ARMV7_PERFCTR_L1_ICACHE_REFILL 0x01
#define ARMV8_A53_PERFCTR_PREF_LINEFILL 0xC2
static const unsigned armv8_a53_perf_map[PERF_COUNT_HW_MAX] = {
	PERF_MAP_ALL_UNSUPPORTED,
	[PERF_COUNT_HW_INSTRUCTIONS] = ARMV8_PMUV3_PERFCTR_INST_RETIRED,
	[PERF_COUNT_HW_BRANCH_MISSES] = ARMV8_PMUV3_PERFCTR_BR_MIS_PRED,
};
static const unsigned armv8_a53_perf_cache_map[A][B][C] = {
	[C(L1D)][C(OP_PREFETCH)][C(RESULT_MISS)] = ARMV8_A53_PERFCTR_PREF_LINEFILL,
	[C(L1I)] = { [C(OP_READ)] = { [C(RESULT_MISS)] = 0x01, [C(RESULT_ACCESS)] = CACHE_OP_UNSUPPORTED } },
};
static struct attribute *attrs[] = { ARMV8_EVENT_ATTR(stall, ARMV8_PMUV3_PERFCTR_STALL), NULL };
"""


@pytest.mark.parametrize(
    ("old", "new", "name", "expected"),
    [
        ("0x0010", "0x0012", "ARMV8_PMUV3_PERFCTR_BR_MIS_PRED", "0x10"),
        ("REFILL 0x01", "REFILL 0x03", "ARMV7_PERFCTR_L1_ICACHE_REFILL", "0x1"),
        ("0xC2", "0xC3", "ARMV8_A53_PERFCTR_PREF_LINEFILL", "0xc2"),
        ("= ARMV8_A53_PERFCTR_PREF_LINEFILL", "= 0xc3", "L1-dcache-prefetch-misses", "0xc2"),
        ("INST_RETIRED", "INST_SPEC", "instructions", "0x8"),
        ("= 0x01,", "= 0x14,", "L1-icache-load-misses", "0x1"),
        ("PERFCTR_STALL)", "PERFCTR_STALL_SLOT)", "stall", "0x3c"),
    ],
)
def test_arms_constants_maps_and_attributes(audit, old, new, name, expected):
    assert audit(ARM, "arm_pmuv3.c") == []
    found = audit(ARM.replace(old, new), "arm_pmuv3.c")
    assert [(each.rule, each.event, each.expected) for each in found] == [("wrong-encoding", name, expected)]


def test_a_cores_own_constant_is_judged_by_its_list(evgen, tmp_path):
    events = [{"code": 0xC4, "name": "WIDGET_STALL"}]
    (tmp_path / "a55.json").write_text(json.dumps({"_type": "Events", "cpu": "Cortex-A55", "events": events}))
    evgen("ingest", "a55.json")
    for code, status in (("0xc4", 0), ("0xc5", 1)):
        (tmp_path / "pmu.c").write_text(f"#define ARMV8_A55_PERFCTR_WIDGET_STALL {code}\n")
        assert ("should be 0xc4" in evgen("audit", "pmu.c", status=status).stdout) == status


def test_another_projects_copy_proves_no_error(evgen, tmp_path):
    (tmp_path / "icelake").mkdir()
    (tmp_path / "icelake/cache.json").write_text(
        json.dumps([event("LAST.ANY", "0x56", "0x1", LOW), EVENTS[2]])
    )
    (tmp_path / "core.c").write_text(TABLES.replace("0x56", "0x54"))
    evgen("ingest", "icelake")
    assert "[sources-disagree]" in evgen("audit", "core.c").stdout


def test_check_gates_a_kernel_tree(evgen, tmp_path):
    (tmp_path / "icelake_core.json").write_text(json.dumps({"Header": {}, "Events": EVENTS}))
    (tmp_path / "evgen.toml").write_text(
        '[[input]]\npath = "icelake_core.json"\n[[downstream]]\npath = "linux"\n'
    )
    core = tmp_path / "linux/arch/x86/events/intel/core.c"
    core.parent.mkdir(parents=True)
    core.write_text(DRIVER)
    evgen("sync")
    evgen("check")
    core.write_text(DRIVER.replace("0x56", "0x54"))
    assert "linux/arch/x86/events/intel/core.c:2: error: icelake: LAST.ANY" in evgen("check", status=1).stdout
    assert "`evgen audit` checks them" in evgen("ingest", core, status=2).stderr


@given(
    st.sampled_from([DRIVER, ARM]),
    st.integers(0, 3000),
    st.integers(0, 9),
    st.text('(){}[],;"#\\/*=0x\n', max_size=3),
)
def test_damaged_c_gives_findings(workspace, text, start, length, insert):
    start %= len(text)
    path = workspace.root / "damaged.c"
    path.write_text(text[:start] + insert + text[start + length :])
    assert all(each.line for each in workspace.audit(path))
