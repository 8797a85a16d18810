"""An audit takes its rules from the tree's own jevents.py, whichever release that is."""

import pytest

from evgen import Workspace
from evgen.codegen import EmitOptions, perf_json
from evgen.formats.perf import standard_events
from tests.builders import INTEL, event, pmu, snapshot, stored
from tests.update.helpers import MAPFILE, write

ENTRY = {"EventName": "A.B", "EventCode": "0xb7", "UMask": "0x1"}
OFFMODULE = {"MSRIndex": "0x3e0", "MSRValue": "0x1"}


def tree_with(script, root, keys, edit=("", "")):
    files = {"x86/mapfile.csv": MAPFILE + "GenuineIntel-6-F0,v1,testlake,core\n"}
    write(root / "arch", files | {"x86/testlake/cache.json": [ENTRY | keys]})
    text = (script / "linux/tools/perf/pmu-events/jevents.py").read_text()
    assert edit[0] in text
    (root / "jevents.py").write_text(text.replace(*edit))
    return root / "arch"


def faults(root, tree):
    return [each.rule for each in Workspace(root).audit(tree) if each.severity != "note"]


@pytest.mark.parametrize(
    ("keys", "before", "edit", "after"),
    [
        (OFFMODULE, ["breaks-build"], "0x3e0: 'offcore_rsp=',", ["unusable"]),
        (OFFMODULE, ["breaks-build"], "0x3e0: 'offmodule_rsp=',", []),
        ({"MSRIndex": "0x3f8", "MSRValue": "0x1"}, ["breaks-build"], "0x3f8: 'ldlat=',", []),
        ({"Unit": "cpu_lowpower"}, ["unusable"], "'cpu_lowpower': 'cpu_lowpower',", []),
        ({"Equal": "1"}, ["ignored-field"], "('Equal', 'eq='),", []),
    ],
)
def test_a_fault_goes_when_the_script_learns(consumers, tmp_path, keys, before, edit, after):
    assert faults(tmp_path, tree_with(consumers, tmp_path, keys)) == before
    table = {"0": "msrmap = {", "'": "table = {\n          'CBO'", "(": "event_fields = ["}[edit[0]]
    opening, line_end, rest = table.partition("\n")
    tree = tree_with(consumers, tmp_path, keys, (table, opening + edit + line_end + rest))
    assert faults(tmp_path, tree) == after


def test_only_the_old_script_needs_a_value_for_an_msr(current, tmp_path):
    old = tree_with(current, tmp_path, {"MSRIndex": "0x3F6"}, ("if msr and msrval:", "if msr:"))
    assert faults(tmp_path, old) == ["unusable"]
    assert faults(tmp_path, tree_with(current, tmp_path, {"MSRIndex": "0x3F6"})) == []


def test_a_tree_whose_script_cannot_be_followed_is_not_updated(current, tmp_path, evgen):
    tree = tree_with(current, tmp_path, {}, ("msrmap = {", "msrmap = load() | {"))
    stored(tmp_path, snapshot([event("A.B", "event=0xb7,umask=0x2")], cpu=INTEL))
    assert "not-checked" in faults(tmp_path, tree)
    assert "cannot follow this script" in evgen("update", tree, status=1).stderr
    assert '"0x1"' in (tree / "x86/testlake/cache.json").read_text()


def test_the_current_linux_builds_so_nothing_in_it_breaks_the_build(current, tmp_path):
    errors = [each for each in Workspace(tmp_path).audit(current / "linux") if each.severity == "error"]
    assert not {each.rule for each in errors} & {"breaks-build", "unreadable", "duplicate-code"}


def test_a_deprecated_name_is_an_alias(tmp_path):
    twins = [{"EventName": name, "EventCode": "0x121", "BriefDescription": "x"} for name in ("NEW", "OLD")]
    files = {"arm64/mapfile.csv": MAPFILE + "0x00000000c00fac40,v1,us/ours,core\n"}
    tree = write(tmp_path / "arch", files | {"arm64/us/ours/core.json": twins})
    assert faults(tmp_path, tree) == ["repeated-entry"]
    twins[1]["Deprecated"] = "1"
    assert faults(tmp_path, write(tree, {"arm64/us/ours/core.json": twins})) == []
    workspace = Workspace(tmp_path)
    workspace.ingest([tree])
    assert not workspace.emit("perf-json").contradictions


def test_a_standard_event_is_referred_to_only_where_the_release_has_it():
    name = min(standard_events("arm64", "7.3").keys() - standard_events("arm64").keys())
    model = pmu([event(name, standard_events("arm64", "7.3")[name])], cpu="c1-pro")
    for linux, key in ((None, "EventCode"), ("7.3", "ArchStdEvent")):
        (text,) = perf_json.generate(model, EmitOptions(linux=linux)).files.values()
        assert key in text


def test_intels_models_come_out_as_their_users_need_them(corpus, tmp_path, evgen):
    evgen("ingest", *(corpus / "intel" / each for each in ("BNL", "NHM-EP", "NVL", "ARL")))
    printed = evgen("emit", "-t", "perf-json", "-t", "sysfs").stderr
    assert "turns the unit `cpu_lowpower` into `uncore_cpu_lowpower`" in printed
    assert evgen("audit", "generated/perf-json", "--severity", "error").stdout == ""
    tables = tmp_path / "generated/perf-json/x86"
    nehalem = "".join(each.read_text() for each in tables.glob("nehalemep/*.json"))
    assert nehalem.count('"EventName": "OFFCORE_RESPONSE.') == 270
    assert '"Filter": "offmodule_rsp=0x' in (tables / "novalake/cache.json").read_text()
    formats = {each.name for each in tmp_path.glob("generated/sysfs/novalake/**/cpu_core/format/*")}
    assert "offmodule_rsp" in formats and "offcore_rsp" not in formats

    (tmp_path / "sources/bonnell/corrections.toml").write_text(printed[printed.index("[[set]]") :])
    assert "warning" not in evgen("emit", "-t", "perf-json", "--pmu", "bonnell").stderr
    walks = next(
        each for each in Workspace(tmp_path).pmu("bonnell").events if each.name == "PAGE_WALKS.WALKS"
    )
    assert walks.encoding["edge"] == 1
