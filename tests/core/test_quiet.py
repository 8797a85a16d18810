"""What is expected is summarized, and what was asked for in vain is an error."""

import shutil

import pytest

from evgen import EvgenError, Unit
from tests.builders import EXAMPLES, contents, event, snapshot, stored


def test_a_trees_other_files_are_counted(tmp_path, evgen):
    tree = shutil.copytree(EXAMPLES / "arm-data", tmp_path / "tree")
    for number in range(5):
        (tree / f"other{number}.json").write_text("{}")
    (line,) = evgen("ingest", tree).stderr.splitlines()
    assert line.startswith("skipped 5 files: ")
    assert evgen("ingest", tree, "--verbose").stderr.count("tree/other") == 5
    (tmp_path / "evgen.toml").write_text('[[input]]\npath = "tree"\n')
    assert evgen("sync").stderr.count("skipped 5 files") == 1


def test_sync_does_not_repeat_itself(tmp_path, evgen):
    stored(tmp_path, snapshot([event("SW_INCR", 0), event("CPU_CYCLES", 0x11)]))
    (tmp_path / "evgen.toml").write_text('[[target]]\nname = "sysfs"\n')
    assert "Left out as usual: 1 event" in evgen("sync").stderr
    assert evgen("sync").stderr == "In sync; 0 files changed.\n"
    assert "cortex-a72 SW_INCR" in evgen("sync", "--verbose").stderr

    stored(tmp_path, snapshot([event("SW_INCR", 0), event("CPU_CYCLES", 0x11), event("WIDE", 1 << 20)]))
    assert "have 1 gap" in evgen("sync").stderr


@pytest.fixture
def mesh(tmp_path):
    events = [event("HNF_MISS", "type=5,eventid=1", unit="mesh")]
    return stored(tmp_path, snapshot(events, "cmn-600", "gator", [Unit("mesh", "uncore")]))


def test_a_pmu_and_a_target_that_yield_nothing_are_an_error(mesh, evgen, tmp_path):
    before = contents(tmp_path)
    advice = evgen("emit", "-t", "sysfs", "-t", "libpfm", "--pmu", "cmn-600", status=2).stderr
    assert advice.endswith("; kernel-c, sysfs or csv can write it\n") and contents(tmp_path) == before
    assert all(each.changes for each in mesh.emit(["kernel-c", "sysfs", "csv"], pmu="cmn-600").emitted)


def test_that_holds_in_evgen_toml_but_not_for_all(mesh, tmp_path):
    assert mesh.emit("libpfm").emitted[0].not_applicable
    assert mesh.emit("all", pmu="cmn-600").changes
    (tmp_path / "evgen.toml").write_text('[[target]]\nname = "libpfm"\npmus = ["cmn-600"]\n')
    with pytest.raises(EvgenError, match="libpfm does not apply to cmn-600"):
        mesh.sync()
