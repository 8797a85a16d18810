import json
import shutil

import pytest

from evgen import Workspace
from evgen.system.short_diff import short_diff
from tests.builders import EXAMPLES, contents, event, snapshot, stored

CONFIG = """
[[input]]
path = "core.json"

[[target]]
name = "perf-json"

[[target]]
name = "kernel-c"
out = "driver"
guard = "CONFIG_NAMES"
"""


@pytest.fixture
def synced(tmp_path):
    shutil.copy(EXAMPLES / "arm-data/kestrel-1.json", tmp_path / "core.json")
    (tmp_path / "evgen.toml").write_text(CONFIG)
    workspace = Workspace(tmp_path)
    workspace.sync()
    return workspace


def one(root, pattern):
    return sorted(root.glob(pattern))[0]


def edit(path, old, new):
    """Keeps the size and the times, as an edit that is easy to miss would."""
    times = path.with_name("times")
    shutil.copy2(path, times)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    shutil.copystat(times, path)
    times.unlink()


def test_a_second_sync_touches_nothing(synced):
    times = {path: path.stat().st_mtime_ns for path in synced.root.rglob("*")}
    assert synced.sync().changes == []
    assert times == {path: path.stat().st_mtime_ns for path in synced.root.rglob("*")}


def test_a_fresh_clone_is_checked_in_full_and_passes(synced, tmp_path_factory):
    clone = shutil.copytree(synced.root, tmp_path_factory.mktemp("clone") / "work")
    result = Workspace(clone).check()
    assert result.emitted.changes and result.changes == []


DAMAGE = {
    "output": ("stale", lambda root: edit(one(root, "driver/*/*_events.c"), "talon", "tolon")),
    "input": ("stale", lambda root: edit(root / "core.json", "TALON", "TOLON")),
    "snapshot": ("stale", lambda root: edit(one(root, "sources/*/*.json"), "TALON", "TOLON")),
    "option": ("stale", lambda root: edit(root / "evgen.toml", "NAMES", "GAMES")),
    "correction": (
        "stale",
        lambda root: (root / "sources/kestrel-1/corrections.toml").write_text("pmu.name='K'"),
    ),
    "deleted": ("missing", lambda root: one(root, "generated/perf-json/*/mapfile.csv").unlink()),
    "new PMU": ("missing", lambda root: stored(root, snapshot([event("CPU_CYCLES", 0x11)]))),
    "target gone": ("orphaned", lambda root: edit(root / "evgen.toml", '"perf-json"', '"libpfm"   ')),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_check_sees_every_edit_and_sync_mends_it(synced, evgen, kind):
    word, damage = DAMAGE[kind]
    damage(synced.root)
    before = contents(synced.root)
    result = evgen("check", status=1)
    assert word in result.stdout.split() and "run `evgen sync`" in result.stderr
    assert contents(synced.root) == before
    assert synced.sync().changes and not synced.check().changes


def test_check_shows_a_short_diff(synced):
    edit(one(synced.root, "driver/*/*_events.c"), "talon_stall", "talon_stale")
    (change,) = synced.check().changes
    lines = change.diff.splitlines()
    assert any(line[0] == "-" and "stale" in line for line in lines) and len(lines) <= 21
    assert any(line[0] == "+" and "stall" in line for line in lines)


def test_an_absent_manual_is_fine_but_another_absent_input_is_not(synced, evgen):
    (synced.root / "evgen.toml").write_text(CONFIG + '[[input]]\npath = "trm.pdf"')
    assert "trm.pdf is not here" in evgen("check").stderr
    (synced.root / "core.json").unlink()
    assert "core.json: no such file" in evgen("check", status=2).stderr


def test_only_generated_files_are_removed(tmp_path, evgen):
    stored(tmp_path, snapshot([event("A", 0xC0)]), snapshot([event("A", 0xC0)], "cortex-a53"))
    evgen("emit", "-t", "kernel-c", "-t", "perf-json", "--prefix", "mine")
    evgen("check")
    folder = tmp_path / "generated/kernel-c"
    (folder / "cortex-a53/NOTES").write_text("mine")
    shutil.copy(one(folder, "cortex-a72/*.c"), folder / "renamed.c")
    shutil.rmtree(tmp_path / "sources/cortex-a53")
    assert "orphaned  generated/kernel-c/cortex-a53/cortex_a53_events.c" in evgen("check", status=1).stdout
    assert "removed   generated/kernel-c/cortex-a53/cortex_a53_events.c" in evgen("sync").stdout
    assert (folder / "renamed.c").exists()  # the banner does not make a copy evgen's
    assert [path.name for path in tmp_path.rglob("*") if "a53" in str(path) and path.is_file()] == ["NOTES"]
    assert "a53" not in (tmp_path / "generated/perf-json/arm64/mapfile.csv").read_text()
    assert "mine_" in one(folder, "cortex-a72/*_events.c").read_text()


def test_emitting_one_pmu_keeps_the_others_rows(tmp_path):
    workspace = stored(tmp_path, snapshot([event("A", 0xC0)]), snapshot([event("A", 0xC0)], "cortex-a53"))
    workspace.emit("perf-json", pmu="cortex-a72")
    assert workspace.check().changes == []
    workspace.emit("perf-json", pmu="Cortex-A53")
    mapfile = (tmp_path / "generated/perf-json/arm64/mapfile.csv").read_text()
    assert "cortex-a53" in mapfile and "cortex-a72" in mapfile


def test_a_file_of_the_users_is_never_replaced(tmp_path, evgen):
    stored(tmp_path, snapshot([event("A", 0xC0)]))
    (tmp_path / "arch/arm64").mkdir(parents=True)
    (tmp_path / "arch/arm64/mapfile.csv").write_text("the kernel's own rows")
    (tmp_path / "evgen.toml").write_text('[[target]]\nname = "perf-json"\nout = "arch"')
    before = contents(tmp_path)
    assert "mapfile.csv: evgen did not write this file" in evgen("sync", status=2).stderr
    assert contents(tmp_path) == before


def test_a_manifest_cannot_point_outside_its_folder(synced, evgen):
    (synced.root / "driver/.evgen-kernel-c").write_text('{"pmus": {"x": {"files": ["../core.json"]}}}')
    assert "outside the folder" in evgen("sync", status=2).stderr
    assert (synced.root / "core.json").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\n[[target]]\nname = "kernelc"', "evgen.toml:2: unknown target 'kernelc'; did you mean kernel-c?"),
        ('[[input]]\npath = "a"\nfact-only = true', "evgen.toml:3: unknown key `fact-only`"),
        ('rank = ["manuals"]', "evgen.toml:1: unknown kind of source 'manuals'; did you mean manual"),
        (
            '\n[[target]]\nname = "gator"\nguard = "X"',
            "evgen.toml:2: `guard` is an option of kernel-c, not of gator",
        ),
        ("[[input]\n", "evgen.toml:1: not valid TOML"),
    ],
)
def test_a_faulty_configuration_names_its_line(tmp_path, evgen, text, message):
    (tmp_path / "evgen.toml").write_text(text)
    assert message in evgen("check", status=2).stderr


def test_init_writes_a_file_that_works_and_never_overwrites(tmp_path, evgen):
    stored(tmp_path, snapshot([event("A", 0xC0)]))
    evgen("check", status=2)  # with nothing to check, passing would be a lie
    evgen("init")
    evgen("check", status=1)
    evgen("sync")
    evgen("check", cwd=tmp_path / "sources")
    assert "already exists" in evgen("init", status=2).stderr


def test_check_covers_downstream_tables_until_they_are_baselined(synced, evgen):
    shutil.copytree(synced.root / "generated/perf-json", synced.root / "perf")
    (synced.root / "evgen.toml").write_text(
        'baseline = "ok.toml"\n' + CONFIG + '[[downstream]]\npath = "perf"'
    )
    (synced.root / "ok.toml").touch()
    evgen("sync")
    evgen("check")
    (table,) = (path for path in synced.root.glob("perf/**/*.json") if '"0xC0"' in path.read_text())
    edit(table, '"0xC0"', '"0xCA"')
    assert "wrong-encoding" in evgen("check", status=1).stdout
    evgen("audit", "perf", "--accept", "Known")
    evgen("check")
    edit(table, '"0xCA"', '"0xC0"')
    assert "stale-baseline" in evgen("check").stdout


def test_check_reports_drift_in_the_forms_that_ci_reads(synced, evgen):
    one(synced.root, "driver/*/*_events.c").unlink()
    assert evgen("check", "--format", "github", status=1).stdout.startswith("::error file=driver/kestrel-1/")
    (result,) = json.loads(evgen("check", "--format", "sarif", status=1).stdout)["runs"][0]["results"]
    assert result["ruleId"] == "out-of-date"


def test_the_diff_finds_changes_far_apart_and_stays_short():
    old = [f"line {number}" for number in range(100_000)]
    new = ["first", *old[1:90_000], "extra", *old[90_000:]]
    assert short_diff("\n".join(old).encode(), "\n".join(new).encode()).split("\n") == [
        *("@@ line 1 @@", "-line 0", "+first"),
        *("@@ line 90001 @@", " line 89999", "+extra"),
    ]
    assert short_diff("\n".join(old).encode(), b"").split("\n")[20:] == ["..."]


def test_the_command_in_a_banner_regenerates_that_very_file(synced, evgen):
    path = one(synced.root, "driver/*/*_events.c")
    command = path.read_text().partition("Regenerate with: evgen")[2].partition("*/")[0].replace("*", "")
    path.unlink()
    evgen(*command.replace("\\", "").split())
    assert synced.check().ok


def test_a_link_cannot_lead_output_elsewhere(synced, evgen, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    shutil.rmtree(synced.root / "driver/kestrel-1")
    (synced.root / "driver/kestrel-1").symlink_to(elsewhere)
    assert "a link leads out" in evgen("sync", status=2).stderr
    assert contents(elsewhere) == {}


def test_check_sees_an_edit_behind_a_link(synced, tmp_path_factory):
    moved = shutil.move(synced.root / "sources/kestrel-1", tmp_path_factory.mktemp("elsewhere"))
    (synced.root / "sources/kestrel-1").symlink_to(moved)
    synced.sync()
    edit(one(synced.root, "sources/kestrel-1/*.json"), "TALON", "TOLON")
    assert not synced.check().ok


def test_an_option_reaches_only_the_targets_that_take_it(tmp_path, evgen):
    stored(tmp_path, snapshot([event("A", 0xC0)]))
    assert (
        "not of libpfm or gator"
        in evgen("emit", "-t", "libpfm", "-t", "gator", "--guard", "X", status=2).stderr
    )
    evgen("emit", "-t", "all", "--guard", "NAMES")
    holders = {
        name.split("/")[0]
        for name, data in contents(tmp_path / "generated").items()
        if b"NAMES" in (data or b"")
    }
    assert holders == {"kernel-c"}
