"""`update --patches`, on small trees and on today's Linux."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen import Workspace
from evgen.update import edits
from evgen.update.edits import Edit
from tests.builders import contents, event, snapshot, stored
from tests.update.helpers import MAPFILE, commit_all, git, write

EVENTS = "tools/perf/pmu-events"
DRIVER, BINDING = "drivers/perf/arm_pmuv3.c", "Documentation/devicetree/bindings/arm/pmu.yaml"


def checkout(linux, folder, *architectures):
    """The parts of Linux that an update reads or writes."""
    tree = folder / "linux"
    for name in (DRIVER, BINDING, f"{EVENTS}/jevents.py", f"{EVENTS}/metric.py"):
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(linux / name, tree / name)
    for name in ("test", "common", *architectures):
        if (linux / EVENTS / "arch" / name).is_dir():
            shutil.copytree(linux / EVENTS / "arch" / name, tree / EVENTS / "arch" / name)
    return tree


def run_jevents(tree, architecture):
    command = [sys.executable, "-B", "jevents.py", architecture, "all", "arch", tree.parent / "pmu-events.c"]
    done = subprocess.run(command, cwd=tree / EVENTS, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def check_patches(linux, patches):
    command = [linux / "scripts/checkpatch.pl", "--no-tree", "--no-signoff", "--strict", *patches]
    done = subprocess.run(command, capture_output=True, text=True, cwd=patches[0].parent)
    assert done.returncode == 0, done.stdout


def entries(folder):
    """Each file's events, without their text."""
    return {
        path.name: {
            (each.get("ArchStdEvent") or each["EventName"], int(each.get("EventCode", "-1"), 0))
            for each in json.loads(path.read_text())
        }
        for path in folder.glob("*.json")
        if not path.name.startswith("metric")
    }


def test_neoverse_n3_goes_back_into_linux_as_upstream_added_it(corpus, current, tmp_path):
    linux, model = current / "linux", f"{EVENTS}/arch/arm64/arm/neoverse-n3"
    tree, listed = checkout(linux, tmp_path, "arm64"), (DRIVER, BINDING, f"{EVENTS}/arch/arm64/mapfile.csv")
    shutil.rmtree(tree / model)
    for name in listed:
        (tree / name).write_text(re.sub(r".*neoverse[-_]n3.*\n", "", (tree / name).read_text()))
    commit_all(tree)
    workspace = Workspace(tmp_path)
    workspace.ingest([corpus / "arm-telemetry/neoverse-n3.json"])
    patches = workspace.update(tree, patches=tmp_path / "out").patches
    assert git(tree, "status", "--short") == ""
    check_patches(linux, patches)
    git(tree, "am", *patches)
    assert git(tree, "log", "-3", "--reverse", "--format=%an: %s").splitlines() == [
        "Zoë O'Hara: dt-bindings: arm: pmu: Add Neoverse N3",
        "Zoë O'Hara: perf: arm_pmuv3: Add support for Neoverse N3",
        "Zoë O'Hara: perf vendor events arm64: Add Neoverse N3 events",
    ]
    assert "Signed-off-by" not in git(tree, "log")
    assert [name for name in listed if (tree / name).read_text() != (linux / name).read_text()] == []
    assert entries(tree / model) == entries(linux / model)
    assert not workspace.update(tree, dry_run=True).patch
    run_jevents(tree, "arm64")


@pytest.fixture(scope="module")
def vendors(corpus, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("vendors"))
    models = [corpus / "intel" / each for each in ("IVT", "ARL", "NVL", "SRF")]
    workspace.ingest(
        [*models, *corpus.glob("arm-telemetry/*c1-*.json"), corpus / "arm-telemetry/neoverse-v3.json"]
    )
    return workspace


@pytest.mark.parametrize("release", ["6.12", "current"])
def test_a_series_makes_the_tree_that_an_update_makes(vendors, consumers, current, tmp_path, release):
    linux = (current if release == "current" else consumers) / "linux"
    tree = checkout(linux, tmp_path, "arm64", "x86")
    commit_all(tree)
    result = vendors.update(tree / EVENTS, patches=tmp_path / "out")
    assert len(result.patches) > 3 and len(result.message.splitlines()) < 30
    assert all(len(each.read_text().partition("\n---\n")[0].splitlines()) < 48 for each in result.patches)
    assert any("ivytown: perf will refuse UNC_P_" in each for each in result.warnings)
    git(tree, "am", *result.patches)
    applied = git(tree, "rev-parse", "HEAD").strip()
    git(tree, "checkout", "-q", f"HEAD~{len(result.patches)}")
    vendors.update(tree / EVENTS)
    git(tree, "add", "-A")
    assert git(tree, "diff", "--cached", "--stat", applied) == ""
    for architecture in ("arm64", "x86"):
        run_jevents(tree, architecture)
    if release == "6.12":
        assert {"fix-metric", "add-metric"} <= {each.action for each in result.changes}
        version = vendors.pmu("sierraforest").sources[0].document.revision
        assert f",v{version},sierraforest," in (tree / EVENTS / "arch/x86/mapfile.csv").read_text()


def small_tree(tmp_path):
    stored(tmp_path, snapshot([event("MINE", 0xC0), event("YOURS", 0xC1)]))
    files = {
        "arm64/mapfile.csv": MAPFILE + "0x00000000410fd080,v1,arm/cortex-a72,core\n",
        "arm64/arm/cortex-a72/metrics.json": [{"EventName": "MINE", "EventCode": "0xC0"}],
    }
    return write(tmp_path / "arch", files)


def test_no_event_is_put_into_a_file_of_metrics(tmp_path):
    tree = small_tree(tmp_path)
    assert Workspace(tmp_path).update(tree).files == ["arm64/arm/cortex-a72/other.json"]


def test_a_series_needs_an_author_and_a_folder_of_its_own(tmp_path, evgen):
    tree = small_tree(tmp_path)
    commit_all(tree)
    before = contents(tree / "arm64")
    (name,) = evgen("update", tree, "--patches", "out").stdout.split()
    assert name == "out/0001-perf-vendor-events-arm64-Update-Cortex-A72-events.patch"
    evgen("update", tree, "--patches", "out")
    (tmp_path / "out/0002-old.patch").touch()
    assert "another series" in evgen("update", tree, "--patches", "out", status=2).stderr
    git(tree, "config", "--unset", "user.email")
    nobody = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_EMAIL": ""}
    assert "user.email" in evgen("update", tree, "--patches", "new", status=2, env=nobody).stderr
    assert contents(tree / "arm64") == before and not (tmp_path / "new").exists()


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.binary(max_size=3), st.booleans())))
def test_edits_in_two_steps_give_what_they_give_in_one(steps):
    first, second, position = [], [], 0
    for gap, length, text, is_first in steps:
        (first if is_first else second).append(Edit(position + gap, position + gap + length, text))
        position += gap + length
    content = bytes(each % 256 for each in range(position + 2))
    stepwise = edits.apply(edits.apply(content, first), edits.after(first, second))
    assert stepwise == edits.apply(content, first + second)
