"""Where no vendor has a list, two projects' tables check each other."""

import pytest

from evgen import Workspace
from tests.audit import tables as t

POWER = """static const pme_power_entry_t power8_pe[] = {
{ .pme_name = "PM_CYC", .pme_code = 0x1e },
{ .pme_name = "PM_WIDE", .pme_code = 0x67200201e6 },
};
"""
AMD = """static const amd64_umask_t two[] = {
{ .uname = "NEAR", .ucode = 0x1 }, { .uname = "FAR", .ucode = 0x2 } };
static const amd64_entry_t amd64_fam17h_zen2_pe[] = {
{ .name = "DATA_FILLS", .code = 0x41, .ngrp = 1, .numasks = 2, .umasks = two },
};
"""


def trees(folder, code):
    t.mapfile(folder / "perf", "powerpc", ("0x004b[[:xdigit:]]{4}", "power8"))
    t.perf_file(
        folder / "perf", "powerpc/power8", [t.perf_entry("PM_CYC", 0x1E), t.perf_entry("PM_WIDE", code)]
    )
    return folder / "perf", t.write(folder / "pfm/power8_events.h", POWER)


def said(findings):
    return [
        (each.rule, each.event, each.found, each.expected) for each in findings if each.severity != "note"
    ]


@pytest.mark.parametrize("ingested", [(), (0,), (1,), (0, 1)])
def test_each_side_gets_a_warning_whichever_is_ingested(tmp_path, ingested):
    both, workspace = trees(tmp_path, 0x200201E6), Workspace(tmp_path)
    for each in ingested:
        workspace.ingest([both[each]])
    assert said(workspace.audit(both)) == [
        ("sources-disagree", "PM_WIDE", "0x200201e6", "0x67200201e6"),
        ("sources-disagree", "PM_WIDE", "0x67200201e6", "0x200201e6"),
    ]


def test_tables_that_agree_are_quiet_and_count_as_compared(tmp_path):
    assert Workspace(tmp_path).audit(trees(tmp_path, 0x67200201E6)) == []


def test_a_power_code_may_name_its_counter_or_not(tmp_path):
    both = trees(tmp_path, 0x67200001E6)
    assert Workspace(tmp_path).audit(both) == []
    Workspace(tmp_path).ingest([both[0]])
    assert Workspace(tmp_path).audit(both[1]) == []


def test_a_rank_in_evgen_toml_takes_a_side(tmp_path):
    perf, header = trees(tmp_path, 0x200201E6)
    t.write(tmp_path / "evgen.toml", 'rank = ["libpfm"]\n')
    Workspace(tmp_path).ingest([header])
    assert said(Workspace(tmp_path).audit(perf)) == [
        ("wrong-encoding", "PM_WIDE", "0x200201e6", "0x67200201e6")
    ]


@pytest.mark.parametrize(
    ("code", "masks", "count"),
    [(0x41, [1, 2, 3], 0), (0x41, [0], 1), (0x41, [1, 6], 1), (0x49, [1, 2], 2), (0x77, [1, 2], 0)],
)
def test_amds_tables_are_compared_by_encoding(tmp_path, code, masks, count):
    workspace = Workspace(tmp_path)
    workspace.ingest([t.write(tmp_path / "amd64_events_fam17h_zen2.h", AMD)])
    entries = [t.perf_entry(f"ls_fills.m{each}", code, UMask=hex(each)) for each in masks]
    found = workspace.audit(t.perf_file(tmp_path, "x86/amdzen2", entries))
    assert [each.rule for each in found] == ["sources-disagree"] * count


def test_linux_and_libpfm4_disagree_on_the_known_entries(consumers, tmp_path):
    arch, headers = consumers / "linux/tools/perf/pmu-events/arch", consumers / "libpfm4/lib/events"
    tables = [arch / "powerpc/power8", arch / "x86/amdzen2"]
    found = Workspace(tmp_path).audit(
        [*tables, headers / "power8_events.h", headers / "amd64_events_fam17h_zen2.h"]
    )
    disputed = {(each.event, each.found) for each in found if each.rule == "sources-disagree"}
    assert {
        ("PM_L1MISS_LAT_EXC_32", "0x200201e6"),
        ("ls_st_commit_cancel2.st_commit_cancel_wcb_full", "0x37"),
    } <= disputed
    assert not [each for each in found if each.severity == "error"]


def test_a_unit_mask_that_only_another_generation_has(tmp_path):
    for model, keys in (("amdzen2", {}), ("amdzen3", {"UMask": "0x1"})):
        entries = [
            t.perf_entry(name, code, **keys) for name, code in (("cancels.full", 0x37), ("fills", 0x41))
        ]
        t.perf_file(tmp_path, f"x86/{model}", entries)
    assert said(Workspace(tmp_path).audit(tmp_path / "arch")) == [
        ("sources-disagree", "cancels.full", "0x0", "0x1")
    ]
