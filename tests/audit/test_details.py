"""Faults that leave the event number right, in each format where they can occur."""

import pytest

from evgen import Workspace
from tests.audit import tables as t
from tests.builders import event, snapshot, stored

HASWELL = [
    event("UOPS_ISSUED.ANY", "event=0xe,umask=0x1"),
    event("UOPS_ISSUED.STALL_CYCLES", "event=0xe,umask=0x1,cmask=0x1,inv=0x1"),
    event("BR_INST_EXEC.TAKEN_CONDITIONAL", "event=0x88,umask=0x81"),
    event("MEM_UOPS_RETIRED.ALL_LOADS", "event=0xd0,umask=0x81", precise="able"),
    event("INST_RETIRED.PREC_DIST", "event=0xc0,umask=0x1", precise="only"),
    event("ARITH.IDIV_ACTIVE", "event=0xb0,umask=0x8,cmask=0x1"),
    event("UNC_M_PRE_COUNT.RD", "event=0x2,umask=0x4", unit="imc"),
    *(
        event(f"OFFCORE_RESPONSE.{name}", f"event=0xb7,umask=0x1,offcore_rsp={value:#x}")
        for name, value in {
            "DEMAND_RFO.ANY_RESPONSE": 0x10002,
            "DEMAND_RFO.L3_HIT.SNOOP_HITM": 0x10003C0002,
            "ALL_DATA_RD.L3_MISS_LOCAL_DRAM.SNOOP_MISS": 0x200400091,
        }.items()
    ),
]


@pytest.fixture
def empty(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def haswell(tmp_path):
    return stored(tmp_path, t.intel("haswell", HASWELL))


def said(findings):
    unwanted = ("missing-event", "not-compared")
    return [(each.rule, each.line, each.event) for each in findings if each.rule not in unwanted]


def header(folder, name, code, *umasks, entry="", array="intel_hsw_pe"):
    """One unit mask a line, from line 2, as its name and further fields. The entry is three lines below."""
    rows = "".join(f'{{.uname = "{each}", {fields}}},\n' for each, fields in umasks)
    kind = "amd64" if array.startswith("amd") else "intel_x86"
    fields = {"ngrp": "1", "modmsk": "INTEL_V4_ATTRS"} | dict(each.split("=") for each in entry.split())
    text = f"""static const {kind}_umask_t masks[] = {{
{rows}}};
static const {kind}_entry_t {array}[] = {{
{{.name = "{name}", .code = {code:#x}, .numasks = {len(umasks)}, .umasks = masks,
{", ".join(f".{key} = {value}" for key, value in fields.items())}}},
}};
"""
    return t.write(folder / "table.h", text)


def oprofile(folder, kind, default, *entries, counters="0,1,2,3", name="UOPS_ISSUED", code="0x0e"):
    """One entry a line of unit_masks, from line 2."""
    path = t.oprofile_file(folder, "i386/haswell", f"event:{code} counters:{counters} um:m name:{name} : x")
    rows = "".join(f"\t{each}\n" for each in entries)
    t.write(path.with_name("unit_masks"), f"name:m type:{kind} default:{default}\n{rows}")
    return path


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [("DMND_RFO", 1, 2), ("SNP_HITM", 36, 35), ("L3_MISS_LOCAL_DRAM", 22, 23), ("ANY_RESPONSE", 16, 17)],
)
def test_a_single_offcore_bit(haswell, tmp_path, name, right, wrong):
    def audit(bit):
        mask = name, f".ucode = 1ULL << ({bit} + 8)"
        path = header(tmp_path, "OFFCORE_RESPONSE_0", 0x1B7, mask, entry="flags=INTEL_X86_NHM_OFFCORE")
        return [
            (each.rule, each.expected)
            for each in haswell.audit(path)
            if each.event == f"OFFCORE_RESPONSE_0.{name}"
        ]

    assert (audit(wrong), audit(right)) == ([("wrong-encoding", hex(1 << right))], [])


@pytest.mark.parametrize(
    ("umask", "entry", "words"),
    [
        (".ucode = 0x100", "", None),
        (".ucode = 0x100", "flags=INTEL_X86_PEBS", "none of its unit masks"),
        (".ucode = 0x100, .uflags = INTEL_X86_PEBS", "", "lacks INTEL_X86_PEBS"),
        (".ucode = 0x100", "flags=INTEL_X86_FIXED cntmsk=0xf", "has INTEL_X86_FIXED"),
        (".ucode = 0x100 | INTEL_X86_MOD_INV", "", "presets `i`"),
        (".ucode = 0x100 | INTEL_X86_MOD_INV, .modhw = _INTEL_X86_ATTR_I", "", None),
        (".ucode = 0x100, .modhw = _INTEL_X86_ATTR_C", "", "`ucode` does not set"),
        (
            ".ucode = 0x100 | INTEL_X86_MOD_ANY, .modhw = _INTEL_X86_ATTR_T",
            "modmsk=INTEL_V2_ATTRS",
            "`modmsk` lacks",
        ),
        (".ucode = 0x100, .uflags = INTEL_X86_LDLAT", "", "needs the modifier `ldlat`"),
        (".ucode = 0x100", "modmsk=INTEL_FIXED3_ATTRS", "does not take `e` and `i` and `c`"),
        (".ucode = 0x100", "modmsk=INTEL_V99_ATTRS", None),
    ],
)
def test_libpfms_flags_against_their_entry(empty, tmp_path, umask, entry, words):
    found = empty.audit(header(tmp_path, "WIDGET", 0x77, ("ONE", umask), entry=entry))
    messages = {each.message for each in found if each.rule == "wrong-flags"}
    assert [words in each for each in messages] == [True] * bool(words), messages


def test_any_thread_on_a_cpu_without_it(empty, tmp_path):
    path = header(tmp_path, "WIDGET", 0x77, ("ONE", ".ucode = 0x100"), array="intel_spr_pe")
    assert {each.rule for each in empty.audit(path) if "`t`" in each.message} == {"wrong-flags"}


def test_an_entry_without_the_modifiers_that_the_others_take(empty, tmp_path):
    entries = {"ONE": ".code = 0xc1, .modmsk = ARMV8_ATTRS", "TWO": ".code = 0xc2"}
    assert said(empty.audit(t.arm_header(tmp_path, entries))) == [("wrong-flags", 3, "TWO")]


def test_the_precise_flag_against_the_vendors(haswell, tmp_path):
    lacking = header(tmp_path, "MEM_UOPS_RETIRED", 0xD0, ("ALL_LOADS", ".ucode = 0x8100"))
    assert said(haswell.audit(lacking)) == [("wrong-flags", 2, "MEM_UOPS_RETIRED.ALL_LOADS")]
    surplus = oprofile(tmp_path, "exclusive", "any", "0x1 extra:pebs any x")
    assert said(haswell.audit(surplus)) == [("wrong-flags", 2, "UOPS_ISSUED.ANY")]
    for flags, expected in (("", [("wrong-flags", 2, "INST_RETIRED.PREC_DIST")]), ("pebs", [])):
        entry = f"0x1 extra:{flags} prec_dist x"
        path = oprofile(tmp_path, "exclusive", "prec_dist", entry, name="INST_RETIRED", code="0xc0")
        assert said(haswell.audit(path)) == expected


@pytest.mark.parametrize(
    ("array", "flag"), [("intel_hsw_pe", "INTEL_X86_DFL"), ("amd64_k8_pe", "AMD64_FL_DFL")]
)
def test_two_defaults_in_libpfm(empty, tmp_path, array, flag):
    masks = [(name, f".ucode = {code}, .uflags = {flag}") for name, code in (("ONE", "0x1"), ("TWO", "0x2"))]
    found = empty.audit(header(tmp_path, "WIDGET", 0x77, *masks, array=array))
    assert ("unclear-default", 3, "WIDGET.TWO") in said(found)


@pytest.mark.parametrize(
    ("kind", "default", "is_clear"),
    [
        ("exclusive", "0x1", False),
        ("exclusive", "any", True),
        ("mandatory", "any", False),
        ("bitmask", "0x3", False),
    ],
)
def test_an_unclear_default_in_oprofile(empty, tmp_path, kind, default, is_clear):
    path = oprofile(tmp_path, kind, default, "0x1 extra: any x", "0x1 extra:cmask=1 cycles x")
    assert said(empty.audit(path)) == ([] if is_clear else [("unclear-default", 1, None)])


def test_twin_masks_in_each_format(haswell, tmp_path):
    path = oprofile(tmp_path, "exclusive", "any", "0x1 extra: idle x", "0x1 extra: any x")
    assert said(haswell.audit(path)) == [("same-encoding", 2, "UOPS_ISSUED.IDLE")]
    masks = [("NEAR", ".ucode = 0x1"), ("FAR", ".ucode = 0x1")]
    path = header(tmp_path, "FILLS", 0x41, *masks, array="amd64_fam19h_zen3_pe")
    assert said(haswell.audit(path)) == [("same-encoding", 3, "FILLS.FAR")]
    entries = [t.perf_entry(f"fills.{name}", 0x41, UMask="0x1") for name in ("near", "far")]
    assert said(haswell.audit(t.perf_file(tmp_path, "x86/amdzen3", entries))) == [
        ("same-encoding", 3, "fills.far")
    ]


def test_the_defaults_of_two_groups_are_no_twins(empty, tmp_path):
    masks = [(f"ANY{n}", f".ucode = {0x100 << n:#x}, .grpid = {n}, .uflags = INTEL_X86_DFL") for n in (0, 1)]
    assert said(empty.audit(header(tmp_path, "WIDGET", 0x77, *masks, entry="ngrp=2"))) == []


@pytest.mark.parametrize("name", ["ALL_LOAD", "ALL_LOADSS", "ALL_LAODS", "ALL_LOEDS"])
def test_a_name_one_letter_from_intels(haswell, tmp_path, name):
    entry = t.perf_entry(f"MEM_UOPS_RETIRED.{name}", 0xD0, UMask="0x81")
    found = [
        each
        for each in haswell.audit(t.perf_file(tmp_path, "x86/haswell", [entry]))
        if each.event == entry["EventName"]
    ]
    assert [(each.rule, each.expected) for each in found] == [("misspelt-name", "MEM_UOPS_RETIRED.ALL_LOADS")]


def test_a_name_one_letter_from_arms(tmp_path):
    n1 = stored(tmp_path, snapshot(t.N1, "neoverse-n1"))
    assert said(n1.audit(t.arm_header(tmp_path, {"TALON_STAL": 0xC0}))) == [
        ("misspelt-name", 2, "TALON_STAL")
    ]


def test_a_name_one_letter_from_the_architectures(empty, tmp_path):
    path = t.arm_header(tmp_path, {"L1D_CACHE_REFIL": 0x03, "L1D_CACHE_LD": 0x40})
    assert said(empty.audit(path)) == [("misspelt-name", 2, "L1D_CACHE_REFIL")]


def test_a_tools_own_mask_under_another_number_than_its_familys(haswell, tmp_path):
    found = haswell.audit(header(tmp_path, "BR_INST_EXEC", 0x98, ("JUMPED", ".ucode = 0x8100")))
    assert [(each.found, each.expected) for each in found if each.severity == "error"] == [("0x98", "0x88")]


def test_a_tools_own_name_on_a_wrong_mask_is_an_error(haswell, tmp_path):
    def audit(name, code):
        found = haswell.audit(header(tmp_path, "BR_INST_EXEC", 0x88, (name, f".ucode = {code}")))
        return [(each.rule, each.expected) for each in found if each.event == f"BR_INST_EXEC.{name}"]

    assert audit("TAKEN_COND", "0xa100") == [("wrong-encoding", "0x81")]
    assert audit("TAKEN_COND", "0x8100") == []
    assert audit("TAKEN_CONDITIONA", "0xa100") == [("extra-event", None)]  # as HIT is not HITM
    assert audit("NONTAKEN_COND", "0x4100") == [("extra-event", None)]


def test_an_uncore_mask_under_the_tools_letters_for_the_box(haswell, tmp_path):
    stored(tmp_path, t.intel("haswellx", HASWELL))
    path = header(tmp_path, "UNC_IMC_PRE_COUNT", 2, ("RD", ".ucode = 0x100"), array="intel_hswep_unc_m_pe")
    assert [(each.rule, each.unit, each.expected) for each in haswell.audit(path)] == [
        ("wrong-encoding", "imc", "0x4")
    ]


def test_a_harmless_difference_is_a_warning_that_an_old_baseline_still_covers(haswell, tmp_path):
    path = header(tmp_path, "ARITH", 0xB0, ("IDIV_ACTIVE", ".ucode = 0x800"))
    assert said(haswell.audit(path)) == [("sources-disagree", 2, "ARITH.IDIV_ACTIVE")]
    accepted = (
        'rule = "wrong-encoding"\nfile = "table.h"\nevent = "ARITH.IDIV_ACTIVE"\nfound = "0x0"\nreason = "x"'
    )
    assert said(haswell.audit(path, baseline=t.write(tmp_path / "b.toml", f"[[accept]]\n{accepted}"))) == []


def test_a_counter_named_twice(empty, tmp_path):
    path = oprofile(tmp_path, "exclusive", "any", "0x1 extra: any x", counters="0,1,2,2")
    assert said(empty.audit(path)) == [("wrong-counters", 1, "UOPS_ISSUED")]
    path = t.perf_file(tmp_path, "x86/haswell", [t.perf_entry("A.B", 1, Counter="0,1, 1,3")])
    assert said(empty.audit(path)) == [("wrong-counters", 2, "A.B")]


@pytest.mark.parametrize(
    ("member", "rule"),
    [
        ('"Umask": "0x3"', "ignored-field"),
        ('"UMaks": "0x3"', "ignored-field"),
        ('"Umask": "0x00"', "ignored-key"),
        ('"PublicDescrition": "x"', "ignored-key"),
        ('"EventCode": "0x42"', "ignored-field"),
        ('"EventCode" : "0x41"', "ignored-key"),
        ('"BriefDescription": "y"', "ignored-key"),
        ('"MetricGroup": ""', None),
        ('"Topic": "\\"Umask\\": 1"', None),
    ],
)
def test_a_key_that_perf_loses(empty, tmp_path, member, rule):
    text = f'[{{"EventName": "fills", "EventCode": "0x41", "BriefDescription": "x",\n{member}}}]'
    path = t.write(tmp_path / "arch/x86/amdzen4/cache.json", text)
    assert said(empty.audit(path)) == [(rule, 2, "fills")] * bool(rule)


def test_a_misspelt_key_is_not_written_back(empty, tmp_path):
    t.mapfile(tmp_path, "x86", ("AuthenticAMD-25-[[:xdigit:]]+", "amdzen4"))
    empty.ingest(
        [t.perf_file(tmp_path, "x86/amdzen4", [t.perf_entry("fills", 1, PublicDescrition="x")]).parent]
    )
    empty.emit(["perf-json"])
    assert said(empty.audit(tmp_path / "generated")) == []


def test_hex_without_its_prefix_in_each_format(empty, tmp_path):
    entries = [t.perf_entry("PM_A", 0x1003C), {"EventName": "PM_B", "EventCode": "20004"}]
    assert said(empty.audit(t.perf_file(tmp_path, "powerpc/power10", entries))) == [("doubtful", 3, "PM_B")]
    assert said(empty.audit(t.perf_file(tmp_path, "s390/cf_z16", entries[1:]))) == []
    path = t.arm_header(tmp_path, {"ONE": 0xC1, "TWO": ".code = 200"})
    assert said(empty.audit(path)) == [("doubtful", 3, "TWO")]
    path = t.gator_file(tmp_path, [(0xC1, "One"), (0x200, "Two")])
    t.write(path, path.read_text().replace("0x200", "200"))
    assert said(empty.audit(path)) == [("doubtful", 4, None)]


@pytest.mark.parametrize(
    ("model", "right", "wrong"),
    [
        ("powerpc/power8", "0x004[bcd][[:xdigit:]]{4}", "004[bcd][[:xdigit:]]{4}"),
        ("powerpc/power9", "0x004e[[:xdigit:]]{4}", "0x004E[[:xdigit:]]{4}"),
        ("powerpc/power9", "0x004e[0-9a-f]+", "0x4e[0-9a-f]{4}"),
        ("powerpc/power9", "0x004e.*", "0x004e[[:xdigit:]]{3}"),
        ("x86/amdzen3", "AuthenticAMD-25-([245][[:xdigit:]]|[[:xdigit:]])", "AuthenticAMD-19-[[:xdigit:]]+"),
        ("x86/amdzen2", "AuthenticAMD-23-[[:xdigit:]]+", "AuthenticAMD-17-[[:xdigit:]]+"),
        ("x86/amdzen1", "AuthenticAMD-23-[012][0-9A-F]", "AuthenticAMD-23-[[:xdigit:]]+("),
        ("x86/newlake", "GenuineIntel-6-55-[01234]", "GenuineIntel-6-55-[0-4]"),
        ("x86/newlake", "GenuineIntel-6-(97|9A)", "GenuineInte1-6-(97|9A)"),
        ("riscv/sifive/u74", "0x489-0x8000000000000007-0x[[:xdigit:]]+", "0x0489-0x8000000000000007-0x1"),
        ("s390/cf_z16", "^IBM.393[12].*$", "^IBM.393[12]$"),
        ("arm64/acme/widget", "0x00000000c00fac30", "0x00000000c00fac3[01]"),
    ],
)
def test_a_pattern_that_matches_no_cpu(empty, tmp_path, model, right, wrong):
    architecture, _, folder = model.partition("/")
    t.perf_file(tmp_path, model, [t.perf_entry("WIDGET", 0xC1)])
    for pattern, expected in ((right, []), (wrong, [("wrong-cpu-id", 2, None)])):
        t.mapfile(tmp_path, architecture, (pattern, folder))
        assert said(empty.audit(tmp_path / "arch")) == expected, pattern
