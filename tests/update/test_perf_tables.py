"""Updates of small perf trees."""

import json
import os
import signal
import subprocess
import sys

import pytest

from evgen import EvgenError
from evgen.model import Cpu, Origin, Unit
from evgen.model.counters import Counters
from evgen.update.perf import standard
from tests.builders import INTEL, contents, event, snapshot, stored
from tests.update.helpers import MAPFILE, git_apply, reasons, updated, write

A76 = "arm64/arm/cortex-a76"
STANDARD = [
    {"EventCode": "0x03", "EventName": "L1D_CACHE_REFILL", "BriefDescription": "Refill"},
    {"EventCode": "0x04", "EventName": "L1D_CACHE", "BriefDescription": "Access"},
    {"EventCode": "0x19", "EventName": "BUS_ACCESS", "BriefDescription": "Bus"},
]
REFILL, ACCESS = {"ArchStdEvent": "L1D_CACHE_REFILL"}, {"ArchStdEvent": "L1D_CACHE"}
OWN = {"EventCode": "0xC2", "EventName": "L1D_WAY", "BriefDescription": "Old words"}


def manual(cpu="cortex-a76", more=()):
    cited = {"origins": (Origin("DOC1", page=7),), "summary": "New words"}
    listed = {"SW_INCR": 0, "L1D_CACHE_REFILL": 3, "L1D_CACHE": 4, "CHAIN": 0x1E, "L1D_WAY": 0xC2}
    return snapshot([*(event(name, code, **cited) for name, code in listed.items()), *more], cpu, id="DOC1")


def arm_tree(root, cache, **more):
    files = {
        "arm64/mapfile.csv": MAPFILE + "0x00000000410fd0b0,v1,arm/cortex-a76,core\n",
        "arm64/common-and-microarch.json": STANDARD,
        f"{A76}/cache.json": cache,
    }
    return write(root / "arch", files | more)


def entries(tree, name=f"{A76}/cache.json"):
    return json.loads((tree / name).read_text())


@pytest.fixture
def workspace(tmp_path):
    return stored(tmp_path, manual())


@pytest.mark.parametrize(
    "style",
    [
        lambda table: json.dumps(table, indent=4) + "\n",
        lambda table: json.dumps(table, indent="\t").replace("\n", "\r\n"),
        lambda table: json.dumps(table, indent=2, separators=(",", " : ")),
        lambda table: json.dumps(table, separators=(",", ":")),
        lambda table: "[\n" + ",\n\n".join(f"  {json.dumps(each)}" for each in table) + "\n]\n",
    ],
    ids=["kernel", "tabs-crlf", "spaced", "minified", "one-line"],
)
@pytest.mark.parametrize("dropped", [0, 1])
def test_a_damaged_table_is_restored_byte_for_byte(workspace, tmp_path, style, dropped):
    metric = {"MetricName": "m", "MetricExpr": "L1D_CACHE / 2"}
    table = [REFILL, ACCESS, OWN | {"Unknown": {"a": [1]}}, metric]
    damaged = [each | {"EventCode": "0xC9"} if "EventCode" in each else each for each in table]
    del damaged[dropped]
    tree = arm_tree(tmp_path, style(damaged))
    result = updated(workspace, tree)
    assert (tree / A76 / "cache.json").read_bytes() == style(table).encode()
    assert "Fix L1D_WAY: 0xc9 -> 0xc2 (DOC1, page 7)" in result.message


def test_options_narrow_the_patch(workspace, tmp_path):
    tree = arm_tree(tmp_path, [OWN | {"EventCode": "0xC9"}])

    def changed(**options):
        return [each.event for each in workspace.update(tree, dry_run=True, **options).changes]

    assert changed() == ["L1D_WAY", "L1D_CACHE_REFILL", "L1D_CACHE"]
    assert changed(fix_only=True) == ["L1D_WAY"]
    assert changed(events=["l1d_cache"]) == ["L1D_CACHE"]
    assert changed(events=["CHAIN"]) == []
    with pytest.raises(EvgenError, match="unknown event 'L1D_CASH'; did you mean L1D_CACHE"):
        changed(events=["L1D_CASH"])


def test_nothing_is_removed_renamed_or_reworded_unless_asked(workspace, tmp_path):
    extra = {"EventCode": "0xEE", "EventName": "GHOST", "BriefDescription": "Boo"}
    tree = arm_tree(tmp_path, [REFILL, ACCESS, OWN | {"EventName": "OLD"}, extra])
    assert not updated(workspace, tree).patch
    updated(workspace, tree, remove=True)
    assert entries(tree)[2:] == [OWN | {"EventName": "OLD"}]
    updated(workspace, tree, rename=True)
    assert entries(tree)[2:] == [OWN]
    updated(workspace, tree, reword=True)
    assert entries(tree) == [REFILL, ACCESS, OWN | {"BriefDescription": "New words"}]


def test_an_event_that_a_metric_uses_stays(workspace, tmp_path):
    ghost = {"EventCode": "0xEE", "EventName": "GHOST"}
    metrics = {f"{A76}/metrics.json": [{"MetricName": "m", "MetricExpr": "ghost/2"}]}
    result = updated(workspace, arm_tree(tmp_path, [REFILL, ACCESS, OWN, ghost], **metrics), remove=True)
    assert not result.patch and "metric" in reasons(result)["GHOST"]


def test_a_wrong_standard_event_is_mended_where_it_stands(workspace, tmp_path):
    wrong = {
        "arm64/common-and-microarch.json": [STANDARD[0], STANDARD[1] | {"EventCode": "0x0F"}, STANDARD[2]]
    }
    tree = arm_tree(tmp_path, [REFILL, ACCESS, OWN], **wrong)
    assert "outside the given tree" in reasons(workspace.update(tree / A76))["L1D_CACHE"]
    assert updated(workspace, tree).files == ["arm64/common-and-microarch.json"]
    assert entries(tree, "arm64/common-and-microarch.json") == STANDARD


def test_a_core_with_its_own_number_stops_referring_to_the_standard(tmp_path):
    workspace = stored(tmp_path, snapshot([event("STALL_FRONTEND_TLB", 0xE2, summary="Own")], "cortex-a76"))
    standard = {
        "arm64/common-and-microarch.json": [{"EventCode": "0x815C", "EventName": "STALL_FRONTEND_TLB"}]
    }
    tree = arm_tree(tmp_path, [{"ArchStdEvent": "STALL_FRONTEND_TLB"}], **standard)
    assert updated(workspace, tree).files == [f"{A76}/cache.json"]
    assert entries(tree) == [
        {"EventCode": "0xE2", "EventName": "STALL_FRONTEND_TLB", "BriefDescription": "Own"}
    ]


def test_a_models_folder_alone_keeps_referring_to_standard_events(workspace, tmp_path):
    tree = write(tmp_path / "cortex-a76", {"cache.json": [REFILL, OWN]})
    updated(workspace, tree)
    assert entries(tree, "cache.json") == [REFILL, ACCESS, OWN]


def test_a_shared_table_changes_only_where_all_its_cpus_agree(tmp_path):
    rows = MAPFILE + "".join(f"0x00000000410fd0{n}0,v1,arm/cortex-a57-a72,core\n" for n in "78")
    table = [{"EventCode": "0x33", "EventName": "L1D_CACHE_REFILL"}, OWN | {"EventCode": "0xC9"}]
    tree = write(tmp_path / "arch", {"arm64/mapfile.csv": rows, "arm64/arm/cortex-a57-a72/cache.json": table})
    result = updated(stored(tmp_path, manual("cortex-a72", [event("L1D_OWN", 0xD0)])), tree)
    assert [each.event for each in result.changes] == ["L1D_CACHE_REFILL"]  # the architecture's number
    assert all("also serves cortex-a57" in reasons(result)[name] for name in ("L1D_WAY", "L1D_CACHE"))
    result = updated(stored(tmp_path, manual("cortex-a57")), tree)
    assert [each.event for each in result.changes] == ["L1D_WAY", "L1D_CACHE"]
    assert list(reasons(result)) == ["L1D_OWN"]


def test_baselined_findings_are_left_alone(evgen, workspace, tmp_path):
    tree = arm_tree(tmp_path, [REFILL, OWN | {"EventCode": "0xC9"}])
    evgen("audit", "arch", "--baseline", "ok.toml", "--accept", "on purpose")
    (tmp_path / "evgen.toml").write_text('baseline = "ok.toml"\n')
    before = contents(tree)
    assert "L1D_WAY: accepted in the baseline" in evgen("update", "arch").stderr
    assert contents(tree) == before


def test_another_projects_word_counts_only_for_a_named_pmu(tmp_path):
    workspace = stored(tmp_path, snapshot([event("L1D_WAY", 0xC9)], "cortex-a76", "gator"))
    tree = arm_tree(tmp_path, [OWN])
    assert "--pmu cortex-a76" in reasons(updated(workspace, tree))["L1D_WAY"]
    assert updated(workspace, tree, pmu="cortex-a76").lines_added == 1


@pytest.mark.parametrize(
    "broken", ['[{"EventName": "A",}]', "[\n// why\n]", '[{"EventName":"A","EventCode":"zz"}]']
)
def test_a_table_that_cannot_be_parsed_is_reported_and_left_alone(evgen, workspace, tmp_path, broken):
    tree = arm_tree(tmp_path, [OWN | {"EventCode": "0xC9"}], **{f"{A76}/other.json": broken})
    before = contents(tree)
    assert "other.json:" in evgen("update", tree, status=1).stderr
    assert contents(tree) == before


def test_nothing_is_written_through_a_link(workspace, tmp_path):
    tree = arm_tree(tmp_path, [REFILL, OWN | {"EventCode": "0xC9"}])
    outside = (tree / A76 / "cache.json").rename(tmp_path / "outside.json")
    (tree / A76 / "cache.json").symlink_to(outside)
    before = contents(tmp_path)
    assert all("symbolic link" in each for each in reasons(workspace.update(tree)).values())
    assert contents(tmp_path) == before and (tree / A76 / "cache.json").is_symlink()


def test_a_run_that_is_killed_between_two_files_is_finished_by_the_next(workspace, tmp_path):
    tree = arm_tree(tmp_path, [REFILL], **{f"{A76}/other.json": [OWN | {"EventCode": "0xC9"}]})
    program = """if True:
        import os, signal, evgen
        move = os.replace
        def move_and_die(old, new):
            move(old, new)
            if str(new).endswith(".json"):
                os.kill(os.getpid(), signal.SIGKILL)
        os.replace = move_and_die
        evgen.Workspace().update("arch")"""
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -signal.SIGKILL
    assert not workspace.update(tree).patch
    assert (entries(tree), entries(tree, f"{A76}/other.json")) == ([REFILL, ACCESS], [OWN])
    assert os.listdir(tree) == ["arm64"]


def test_a_new_cpu_brings_its_row_and_its_standard_events(evgen, tmp_path):
    stored(tmp_path, manual("cortex-a55", [event("L1I_CACHE", 0x14, summary="Fetch")]))
    tree = arm_tree(tmp_path, [REFILL])
    (tree / "arm64/mapfile.csv").write_bytes(b"#id\r\n0x00000000410fd030,v1,arm/cortex-a76,core")
    assert "Nothing" in evgen("update", tree, "--fix-only").stderr
    subprocess.run(["git", "init", "-q", tmp_path], check=True)  # the tree is below the top of a repository
    command = [sys.executable, "-m", "evgen", "update", "arch", "--dry-run"]
    git_apply(tree, subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    assert (
        (tree / "arm64/mapfile.csv")
        .read_bytes()
        .endswith(b"core\r\n0x00000000410fd050,v1,arm/cortex-a55,core")
    )
    standard = [each["EventName"] for each in entries(tree, "arm64/common-and-microarch.json")]
    assert standard == ["SW_INCR", "L1D_CACHE_REFILL", "L1D_CACHE", "L1I_CACHE", "BUS_ACCESS", "CHAIN"]
    assert "L1I_CACHE" in [
        each.get("ArchStdEvent") for each in entries(tree, "arm64/arm/cortex-a55/cache.json")
    ]
    assert evgen("update", tree).stderr == "Nothing to change.\n"


def test_a_checkout_that_merely_lacks_a_folder_does_not_gain_one(workspace, tmp_path):
    rows = "0x00000000410fd0b0,v1,arm/cortex-a76,core\n0x00000000410fd030,v1,arm/cortex-a53,core\n"
    tree = write(tmp_path / "arch", {"arm64/mapfile.csv": MAPFILE + rows})
    result = updated(workspace, tree)
    assert not result.patch and "checkout" in reasons(result)["cortex-a76"]


def test_a_whole_collection_of_lacking_cpus_waits_for_a_choice(tmp_path):
    cpus = [Cpu(f"core{n}", "Core", "armv8-a", "Acme", (f"0x7f0f00{n}0",)) for n in range(9)]
    workspace, tree = stored(tmp_path, *map(manual, cpus)), arm_tree(tmp_path, [REFILL])
    assert len(reasons(result := updated(workspace, tree))) == 9 and not result.patch
    updated(workspace, tree, pmu="core3")
    assert os.listdir(tree / "arm64/acme") == ["core3"]


@pytest.mark.parametrize(
    ("right", "old", "new"),
    [
        ("event=0xa4,umask=0x4", {"UMask": "0x4"}, {"EventCode": "0xa4", "UMask": "0x4"}),
        ("event=0xa4", {"EventCode": "0xA4", "Invert": "1", "UMask": "0x4"}, {"EventCode": "0xA4"}),
        (
            "event=0xa4,cmask=0x10",
            {"CounterMask": "10", "EventCode": "0xa4"},
            {"CounterMask": "16", "EventCode": "0xa4"},
        ),
        (
            "event=0xb7,offcore_rsp=0xab",
            {"EventCode": "0xB7, 0xBB", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0xAA"},
            {"EventCode": "0xB7, 0xBB", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0xAB"},
        ),
    ],
)
def test_only_the_wrong_keys_of_an_intel_entry_change(tmp_path, right, old, new):
    def table(keys):
        return json.dumps(
            [{"BriefDescription": "x", "EventName": "A.B", "PEBS": "1"} | keys], indent=4, sort_keys=True
        )

    workspace = stored(tmp_path, snapshot([event("A.B", right)], INTEL, "intel", [Unit(counters=4)]))
    rows = "id\nGenuineIntel-6-F0,v1,testlake,core\n"
    tree = write(tmp_path / "arch", {"x86/mapfile.csv": rows, "x86/testlake/other.json": table(old)})
    updated(workspace, tree)
    assert (tree / "x86/testlake/other.json").read_text() == table(new)


def test_bad_usage_is_refused(evgen, workspace, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "no event tables" in evgen("update", "empty", status=2).stderr
    assert "no such file" in evgen("update", "absent", status=2).stderr
    assert "unknown PMU" in evgen("update", arm_tree(tmp_path, [REFILL]), "--pmu", "x", status=2).stderr
    assert "no PMU" in evgen("-C", "empty", "update", "arch", status=2).stderr


def test_an_update_turns_the_check_of_a_downstream_tree_green(evgen, workspace, tmp_path):
    arm_tree(tmp_path, [REFILL, ACCESS, OWN | {"EventCode": "0xC9"}])
    (tmp_path / "evgen.toml").write_text('[[downstream]]\npath = "arch"\n')
    assert "L1D_WAY" in evgen("check", status=1).stdout
    assert "Fix L1D_WAY" in evgen("update", "arch").stdout
    evgen("check")


def intel_tree(root, table):
    rows = MAPFILE + "GenuineIntel-6-8F,v1,sapphirerapids,core\n"
    return write(root / "arch", {"x86/mapfile.csv": rows, "x86/sapphirerapids/other.json": table})


def family(root, count, **fields):
    """A workspace with the events FAM.U1 and up, and their entries."""
    events = [event(f"FAM.U{n}", f"event=0x24,umask={n}", **fields) for n in range(1, count + 1)]
    cpu = Cpu("sapphirerapids", "Sapphire Rapids", "x86", "Intel", ("GenuineIntel-6-8F",))
    table = [{"EventCode": "0x24", "EventName": e.name, "UMask": hex(e.encoding.umask)} for e in events]
    return stored(root, snapshot(events, cpu, "intel")), table


@pytest.mark.parametrize(("kept", "added"), [(3, ["FAM.U4"]), (1, [])])
def test_experimental_events_join_a_table_that_has_most_of_them(tmp_path, kept, added):
    workspace, table = family(tmp_path, 4, experimental=True)
    assert [each.event for each in updated(workspace, intel_tree(tmp_path, table[:kept])).changes] == added


def test_counters_are_mended_on_request(tmp_path, evgen):
    workspace, (entry,) = family(tmp_path, 1, counters=Counters(range(4)))
    tree = intel_tree(tmp_path, [entry | {"Counter": "0,1"}])
    assert not updated(workspace, tree).patch
    assert "Set the counters of FAM.U1: 0-1 -> 0-3" in evgen("update", tree, "--counters").stdout
    assert entries(tree, "x86/sapphirerapids/other.json") == [entry | {"Counter": "0,1,2,3"}]


def test_a_file_that_changes_during_the_update_is_not_overwritten(workspace, tmp_path, monkeypatch):
    tree = arm_tree(tmp_path, [OWN | {"EventCode": "0xC9"}])
    monkeypatch.setattr(standard, "settle", lambda plan: write(tree, {f"{A76}/cache.json": [ACCESS]}))
    with pytest.raises(EvgenError, match="changed it meanwhile"):
        workspace.update(tree)
    assert entries(tree) == [ACCESS]


def test_an_event_in_the_wrong_box_is_moved_and_not_added_again(tmp_path):
    cpu = Cpu("sapphirerapids", "Sapphire Rapids", "x86", "Intel", ("GenuineIntel-6-8F",))
    units = [Unit("cha", "uncore", label="CHA")]
    workspace = stored(tmp_path, snapshot([event("UNC_A", 0x35, unit="cha")], cpu, "intel", units))
    right = {"EventCode": "0x35", "EventName": "UNC_A", "Unit": "CHA"}
    tree = intel_tree(tmp_path, [right | {"Unit": "iMC"}])
    assert "Move UNC_A from the unit imc to cha" in updated(workspace, tree).message
    assert entries(tree, "x86/sapphirerapids/other.json") == [right]
