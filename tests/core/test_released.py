"""Workspaces as released versions stored them, beside what those versions listed with `list --all --json`."""

import json
import shutil

import pytest

from evgen import InputError, Workspace
from tests.builders import ROOT, contents
from tests.gate.projects import arm_list

RELEASED = ROOT / "tests/core/released"


@pytest.fixture
def workspace(tmp_path):
    shutil.copytree(RELEASED / "format-1", tmp_path, dirs_exist_ok=True)
    return Workspace(tmp_path)


def as_details_of_format_1(event):
    return event["bare_numbers"] | {
        "equiv": event["alias_of"],
        "parameter": event["modifier"],
        "parameters": ",".join(event["parameters"]),
        "Filter": event["filter_register"],
        "Counter": ",".join(event["counters_by_way"]),
        "counter": event["dedicated_counter"],
        "Experimental": "1" * event["experimental"],
        "ScaleUnit": event["scale"],
        "minimum": str(event["minimum_period"] or ""),
    }


def test_it_opens_whole(workspace, evgen):
    expected = json.loads((RELEASED / "format-1-events.json").read_text())
    found = json.loads(evgen("list", "--all", "--json").stdout)
    for then, now in zip(expected, found, strict=True):
        moved = {key: text for key, text in as_details_of_format_1(now).items() if text}
        assert not now["details"].keys() & {*as_details_of_format_1(now), "Compat"}
        then["details"].pop("Compat", None)
        now["details"] |= moved
        assert {key: now[key] for key in then} == then
    perf = next(each for each in workspace.pmu("kestrellake").sources if each.document.kind == "perf-json")
    assert perf.units[0].compat == "0x1"


def test_a_sync_takes_over_the_snapshots_that_its_inputs_give(workspace):
    workspace.sync()
    (workspace.root / "vendor/kestrel-1.json").write_text(arm_list("Wren"))
    workspace.sync()
    assert [each.document.kind for each in workspace.pmu("kestrel-1").sources] == ["manual", "gator"]


@pytest.mark.parametrize(("old", "new"), [('"units"', '"unit"'), ('"7000"', '"many"'), ('"7000"', "[]")])
def test_a_damaged_snapshot_of_an_older_format_is_named(workspace, old, new):
    path = workspace.root / "sources/kestrellake/oprofile-i386-kestrellake.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=r"kestrellake\.json: not a snapshot"):
        workspace.pmu("kestrellake")


def test_it_passes_the_check_after_a_sync(workspace):
    before = contents(workspace.root)
    changed = [each.path for each in workspace.sync().changes if not each.cosmetic]
    assert changed and not any("sources" in path.parts for path in changed)
    assert workspace.check().ok and contents(workspace.root).keys() >= before.keys()
    (workspace.root / "baseline.toml").write_text("")
    assert not workspace.check().ok


def test_a_leftover_is_removed_only_once_a_sync_has_recorded_its_content(workspace):
    config = workspace.root / "evgen.toml"
    both = config.read_text()
    for is_recorded in (False, True):
        config.write_text(both.replace('"kestrel-1", ', ""))
        workspace.sync()
        assert (workspace.root / "generated/libpfm/arm_kestrel_1_events.h").exists() != is_recorded
        config.write_text(both)
        workspace.sync()
