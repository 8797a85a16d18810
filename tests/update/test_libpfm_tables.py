"""Updates of small libpfm4 headers."""

import re

import pytest

from evgen.model import Cpu, Unit
from evgen.model.counters import Counters
from tests.builders import event, snapshot, stored
from tests.update.helpers import changed_lines, reasons, updated, write

N1, SPR = "arm_neoverse_n1_events.h", "intel_spr_events.h"
ARM_EVENTS = {"L1D_CACHE": 0x04, "L2D_TLB": 0x2F, "ITLB_WALK": 0x35}
STYLES = {
    "stock": '\t{{.name = "{0}",\n\t .modmsk = ARMV8_ATTRS,\n'
    '\t .code = {1:#04x},\n\t .desc = "Text"\n\t}},\n',
    "one-line": '  {{ .name = "{0}", .code = 0x{1:04X}, .desc = "Text", .modmsk = ARMV8_ATTRS }},\n',
    "crlf": '  {{\r\n    .name   = "{0}",\r\n    .desc   = "Text",\r\n    .code   = {1},\r\n  }},\r\n',
}


def arm_header(events, style="stock"):
    line = "\r\n" if "crlf" in style else "\n"
    body = "".join(STYLES[style].format(*each) for each in events.items())
    return f"static const arm_entry_t arm_n1_pe[]={{{line}{body}\t/* the end */{line}}};{line}"


@pytest.fixture
def arm(tmp_path):
    return stored(
        tmp_path, snapshot([event(*each, summary="Text") for each in ARM_EVENTS.items()], "neoverse-n1")
    )


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("dropped", ["L1D_CACHE", "ITLB_WALK"])
def test_a_damaged_arm_header_is_restored_byte_for_byte(arm, tmp_path, style, dropped):
    damaged = {name: code for name, code in (ARM_EVENTS | {"L2D_TLB": 0x2D}).items() if name != dropped}
    tree = write(tmp_path / "events", {N1: arm_header(damaged, style)})
    updated(arm, tree)
    assert (tree / N1).read_bytes() == arm_header(ARM_EVENTS, style).encode()


def test_a_rename_leaves_the_old_name_as_an_alias(arm, tmp_path):
    old = arm_header({"DCACHE": 0x04, "L2D_TLB": 0x2F, "ITLB_WALK": 0x35}, "one-line")
    tree = write(tmp_path / "events", {N1: old})
    assert not updated(arm, tree).patch
    updated(arm, tree, rename=True)
    new, alias = (tree / N1).read_text().splitlines()[1:3]
    assert '"L1D_CACHE"' in new and "equiv" not in new
    assert '.name = "DCACHE"' in alias and '.equiv = "L1D_CACHE"' in alias


def test_a_single_header_is_a_tree_of_its_own(arm, tmp_path):
    wrong = arm_header(ARM_EVENTS | {"L2D_TLB": 0x2D})
    tree = write(tmp_path / "events", {N1: wrong, "copy.h": wrong})
    assert arm.update(tree / N1).files == [N1]
    assert [(tree / name).read_text() for name in (N1, "copy.h")] == [arm_header(ARM_EVENTS), wrong]


def test_a_header_that_cannot_be_parsed_is_left_alone(arm, tmp_path):
    tree = write(tmp_path / "lib/events", {N1: arm_header({"L2D_TLB": 0x2D}).replace('"Text"', '"Te"xt"')})
    result = updated(arm, tree.parent.parent / "lib")
    assert not result.patch and [(each.line, each.unparsed) for each in result.left_alone] == [(5, True)]


def intel_header(code="0x24", second=".ucode = 0x200", more=""):
    return f"""static const intel_x86_umask_t masks[]={{
  {{ .uname = "ONE",
    .udesc = "x",
    .ucode = 0x100, /* a comment */
    .uflags = INTEL_X86_NCOMBO,
  }},
  {{ .uname = "TWO",
    .udesc = "x",
    {second},
    .uflags = INTEL_X86_NCOMBO,
  }},
}};

static const intel_x86_entry_t intel_spr_pe[]={{
  {{ .name = "FAM",
    .desc = "x",
    .code = {code},
    .cntmsk = 0xf,
    .ngrp = 1,
    .numasks = 2,
    .umasks = masks,
  }},{more}
}};
"""


def intel_update(tmp_path, header, listed=(), precise="no", **options):
    events = {"FAM.ONE": "event=0x24,umask=0x1", "FAM.TWO": "event=0x24,umask=0x2"} | dict(listed)
    rest = {"counters": Counters(range(4)), "summary": "x", "precise": precise}
    cpu = Cpu("sapphirerapids", "Sapphire Rapids", "x86", "Intel", ("GenuineIntel-6-8F",))
    source = snapshot([event(*each, **rest) for each in events.items()], cpu, "intel", [Unit(counters=4)])
    tree = write(tmp_path / "events", {SPR: header})
    result = updated(stored(tmp_path, source), tree, **options)
    gone, come = changed_lines(header, (tree / SPR).read_text())
    return result, [each.strip() for each in gone], [each.strip() for each in come]


@pytest.mark.parametrize(
    ("header", "right", "lines"),
    [
        (intel_header(code="0x42"), {}, [".code = 0x24,"]),
        (intel_header(code="0x124"), {}, [".code = 0x24,"]),
        (intel_header(second=".ucode = 0x800"), {}, [".ucode = 0x200,"]),
        (intel_header(second=".ucode = 0x200 | INTEL_X86_MOD_INV"), {}, [".ucode = 0x200,"]),
        (intel_header(second='.uequiv = "ONE"'), {}, [".ucode = 0x200,"]),
        (
            intel_header(),
            {"FAM.TWO": "event=0xa4,umask=0x2"},
            [".ucode = 0x2a4,", ".uflags = INTEL_X86_NCOMBO | INTEL_X86_CODE_OVERRIDE,"],
        ),
        (
            intel_header(),
            {"FAM.TWO": "event=0x24,umask=0x2,cmask=200"},
            [".ucode = 0x200 | (0xc8ull << INTEL_X86_CMASK_BIT),", ".modhw = _INTEL_X86_ATTR_C,"],
        ),
    ],
)
def test_an_intel_fault_is_mended_where_it_lies(tmp_path, header, right, lines):
    assert intel_update(tmp_path, header, right)[2] == lines


def test_a_new_unit_mask_joins_its_entry_and_is_counted(tmp_path):
    _, gone, come = intel_update(tmp_path, intel_header(), {"FAM.THREE": "event=0x24,umask=0x4"})
    assert gone == [".numasks = 2,"] and {'{ .uname = "THREE",', ".ucode = 0x400,", ".numasks = 3,"} < set(
        come
    )


@pytest.mark.parametrize(("precise", "flags"), [("able", 0), ("only", 2)])
def test_an_entry_gains_pebs_only_for_an_event_that_needs_it(tmp_path, precise, flags):
    _, _, come = intel_update(tmp_path, intel_header(), {"FAM.THREE": "event=0x24,umask=0x4"}, precise)
    assert '{ .uname = "THREE",' in come and sum("INTEL_X86_PEBS" in each for each in come) == flags


def test_of_two_names_for_one_count_only_the_one_in_a_known_family_is_added(tmp_path):
    twins = dict.fromkeys(["A.THREE", "FAM.THREE", "FAM.V3"], "event=0x24,umask=0x4")
    assert [each.event for each in intel_update(tmp_path, intel_header(), twins)[0].changes] == ["FAM.THREE"]


def test_a_new_family_gets_an_entry_at_the_end(tmp_path):
    _, gone, come = intel_update(tmp_path, intel_header(), {"A.B": "event=0x30,umask=0x4"})
    assert not gone and ".umasks = intel_spr_a," in come
    text = (tmp_path / "events" / SPR).read_text()
    assert text.index("intel_spr_a[]") < text.index('"FAM"') < text.index('"A"')


def test_a_fix_that_would_change_another_event_is_withdrawn(tmp_path):
    twin = '\n  { .name = "KIN", .code = 0x25, .cntmsk = 0xf, .ngrp = 1, .numasks = 2, .umasks = masks },'
    right = {
        "FAM.TWO": "event=0x24,umask=0x8",
        "KIN.ONE": "event=0x25,umask=0x1",
        "KIN.TWO": "event=0x25,umask=0x2",
    }
    result, *_ = intel_update(tmp_path, intel_header(more=twin), right)
    assert not result.patch and "would also change another event" in reasons(result)["FAM.TWO"]


def test_a_default_takes_its_entry_along_and_the_others_keep_their_number(tmp_path):
    header = intel_header().replace("INTEL_X86_NCOMBO", "INTEL_X86_NCOMBO | INTEL_X86_DFL", 1)
    _, _, come = intel_update(tmp_path, header, {"FAM.ONE": "event=0x3c,umask=0x1"})
    assert come == [
        ".ucode = 0x224,",
        ".uflags = INTEL_X86_NCOMBO | INTEL_X86_CODE_OVERRIDE,",
        ".code = 0x3c,",
    ]


def test_a_unit_mask_under_the_tables_own_name_is_not_added_again(tmp_path):
    assert intel_update(tmp_path, intel_header(code="0x42").replace("TWO", "OWN"))[2] == [".code = 0x24,"]


def test_a_unit_mask_that_needs_an_msr_of_its_own_is_explained(tmp_path):
    result, *_ = intel_update(tmp_path, intel_header(), {"FAM.TWO": "event=0x24,umask=0x2,frontend=0x8"})
    assert not result.patch and "extra MSR" in reasons(result)["FAM.TWO"]


def test_an_edge_event_keeps_the_counter_mask_that_the_library_demands(tmp_path):
    presets = " | INTEL_X86_MOD_EDGE | (1 << INTEL_X86_CMASK_BIT)"
    header = intel_header(second=f".ucode = 0x800{presets}")
    _, _, come = intel_update(tmp_path, header, {"FAM.TWO": "event=0x24,umask=0x2,edge=1"})
    assert come == [f".ucode = 0x200{presets},"]


def test_an_architectural_event_is_mended_although_the_vendor_has_no_such_name(tmp_path):
    more = '\n  { .name = "INSTRUCTION_RETIRED", .desc = "x", .code = 0x86, .cntmsk = 0xf },'
    assert intel_update(tmp_path, intel_header(more=more))[2] == [more.strip().replace("0x86", "0xc0")]


@pytest.mark.parametrize(
    ("header", "line"),
    [
        (intel_header().replace("0xf", "0x3"), ".cntmsk = 0xf,"),
        (intel_header(second=".ucode = 0x200,\n    .ucntmsk = 0x1"), ".ucntmsk = 0xf,"),
    ],
)
def test_counters_are_mended_on_request(tmp_path, header, line):
    assert intel_update(tmp_path, header)[2] == []
    assert intel_update(tmp_path, header, counters=True)[2] == [line]


def arm_update(tmp_path, events, entries, cpu="neoverse-n1", **options):
    """The names and numbers that the header ends with."""
    text = arm_header(entries).replace("arm_n1_pe", "arm_cortex_a9_pe" if cpu == "cortex-a9" else "arm_n1_pe")
    text = re.sub(r'"(\w+)=(\w+)",', r'"\1", .equiv = "\2",', text)
    tree = write(tmp_path / "events", {"table.h": text})
    updated(stored(tmp_path, snapshot(events, cpu)), tree, **options)
    found = re.findall(r'(?s)\.name = "(\w+)".*?\.code = (\w+)', (tree / "table.h").read_text())
    return {name: int(code, 0) for name, code in found}


def test_the_architecture_mends_an_event_that_the_manual_lacks(tmp_path):
    ends = arm_update(tmp_path, [event("L1D_CACHE", 0x04)], {"ITLB_WALK": 0x04})
    assert ends == {"ITLB_WALK": 0x35, "L1D_CACHE": 0x04}


def test_an_entry_is_no_stray_for_sharing_its_number_with_its_alias(tmp_path):
    events = [event("L2D_TLB_REFILL", 0x2D, summary="L2D TLB req"), event("L2D_TLB", 0x2F)]
    ends = arm_update(tmp_path, events, {"L2D_TLB_REQ": 0x2F, "L2D_TLB=L2D_TLB_REQ": 0x2F}, fix_only=True)
    assert ends == {"L2D_TLB_REQ": 0x2F, "L2D_TLB": 0x2F}


def test_an_alias_of_a_wrong_entry_hides_no_missing_event(tmp_path):
    events = [event("L1D_CACHE", 0x04), event("L2D_TLB", 0x2F)]
    assert arm_update(tmp_path, events, {"L2D_TLB": 0x04, "OLD=L2D_TLB": 0x2F})["L1D_CACHE"] == 0x04


def test_a_stray_is_never_moved_to_an_event_that_the_core_lacks(tmp_path):
    events = [event("BR_RETURN_RETIRED", 0x0E, summary="Own branch", state="unimplemented")]
    assert arm_update(tmp_path, events, {"OWN_BRANCH": 0x5F}, "cortex-a9") == {"OWN_BRANCH": 0x5F}


def test_a_name_that_evgen_made_up_leads_back_to_its_event(tmp_path):
    events = [
        event(f"SOME_STALL_{code:X}", code, derived=True, summary="Some stall") for code in (0xE2, 0xE5)
    ]
    ends = arm_update(tmp_path, events, {"SOME_STALL_E5": 0xE2, "SOME_STALL_E2": 0x96})
    assert ends == {"SOME_STALL_E5": 0xE5, "SOME_STALL_E2": 0xE2}


def test_of_two_entries_on_one_number_the_one_out_of_order_fills_its_gap(tmp_path):
    events = [event(f"EVENT{code}", code) for code in range(0xC0, 0xC4)]
    right = {"W": 0xC0, "X": 0xC1, "Y": 0xC2, "Z": 0xC3}
    assert arm_update(tmp_path, events, right | {"Y": 0xC0}) == right


def test_armv7s_second_cycle_event_gets_its_pseudo_code_back(tmp_path):
    ends = arm_update(tmp_path, [event("CPU_CYCLES", 0x11)], {"CLOCK": 0x11, "CPU_CYCLES": 0xF7}, "cortex-a9")
    assert ends == {"CLOCK": 0x11, "CPU_CYCLES": 0xFF}


def test_entries_that_share_unit_masks_gain_one_only_together(tmp_path):
    header = intel_header(
        more='\n  { .name = "KIN", .code = 0x25, .cntmsk = 0xf, .ngrp = 1, .numasks = 2, .umasks = masks },'
    )
    one = {"FAM.THREE": "event=0x24,umask=0x4"}
    for right in (one, one | {"KIN.THREE": "event=0x25,umask=0x8"}):
        assert not intel_update(tmp_path, header, right)[0].patch
    result, _, come = intel_update(tmp_path, header, one | {"KIN.THREE": "event=0x25,umask=0x4"})
    assert len(result.changes) == 2 and come.count('{ .uname = "THREE",') == 1
    assert sum(".numasks = 3" in each for each in come) == 2
