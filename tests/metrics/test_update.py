"""`update` mends and adds the metrics of a table that is already in a tree."""

import json

import pytest

from evgen import Workspace
from tests.builders import event, snapshot, stored
from tests.metrics.test_tables import metric
from tests.perf.tables import write_files
from tests.update.helpers import reasons, updated

CODES = {"WORK": 0xC0, "IDLE": 0xC1, "NAP": 0xC2}
VENDORS = {"busy": "WORK / IDLE", "twice": "2 * busy", "naps": "NAP / IDLE", "doze": "naps + busy"}


@pytest.fixture
def workspace(tmp_path):
    stored(tmp_path, snapshot([event(name, code) for name, code in CODES.items()]))
    entries = (
        f'[[add-metric]]\nmetric = "{name}"\nnew = {{ formula = "{formula}" }}\nreason = "Published"\n'
        for name, formula in VENDORS.items()
    )
    (tmp_path / "sources/cortex-a72/corrections.toml").write_text("".join(entries))
    return Workspace(tmp_path)


def tree_with(root, *metrics, rows=""):
    events = [{"EventName": name, "EventCode": hex(CODES[name])} for name in ("WORK", "IDLE")]
    mapfile = "Family-model,Version,Filename,EventType\n0x00000000410fd080,v1,arm/core,core\n" + rows
    files = {"mapfile.csv": mapfile, "arm/core/core.json": events}
    files |= {"arm/core/metrics.json": list(metrics)} if metrics else {}
    write_files(root / "linux/tools/perf/pmu-events/arch/arm64", files)
    return root / "linux"


def formulas(tree):
    (path,) = tree.glob("**/metrics.json")
    return {each["MetricName"]: each["MetricExpr"] for each in json.loads(path.read_text())}


def test_wrong_and_broken_formulas_are_mended_and_other_spellings_stay(workspace, tmp_path):
    own = metric("own", "WORK + 1")
    tree = tree_with(
        tmp_path, metric("busy", "IDLE / WORK"), metric("twice", "busy + busy"), own, metric("naps", "GHOST")
    )
    result = updated(workspace, tree)
    assert formulas(tree) == VENDORS | {"twice": "busy + busy", "own": "WORK + 1"}
    assert sorted((each.action, each.event) for each in result.changes) == [
        ("add", "NAP"), ("add-metric", "doze"), ("fix-metric", "busy"), ("fix-metric", "naps"),
    ]  # fmt: skip
    assert result.message.startswith("perf vendor events arm64: Update Cortex-A72 events and metrics\n")


def test_a_user_that_made_up_for_a_wrong_metric_is_mended_with_it(workspace, tmp_path):
    tree = tree_with(tmp_path, metric("busy", "2 * WORK / IDLE"), metric("twice", "busy"))
    updated(workspace, tree, fix_only=True)
    assert formulas(tree) == {"busy": "WORK / IDLE", "twice": "2 * busy"}


def test_a_formula_is_not_written_without_its_events(workspace, tmp_path):
    tree = tree_with(tmp_path, metric("naps", "WORK"), metric("busy", "WORK / IDLE"))
    result = updated(workspace, tree, fix_only=True)
    assert not result.patch and "in this table, no source lists NAP" in str(reasons(result))


def test_a_table_gains_a_file_for_the_metrics_that_are_asked_for(workspace, tmp_path):
    tree = tree_with(tmp_path)
    updated(workspace, tree, events=["busy", "doze"])
    assert formulas(tree) == {"busy": "WORK / IDLE"}


def test_a_table_that_serves_another_core_too_is_left_alone(workspace, tmp_path):
    tree = tree_with(tmp_path, metric("busy", "IDLE / WORK"), rows="0x00000000410fd070,v1,arm/core,core\n")
    result = updated(workspace, tree)
    assert formulas(tree) == {"busy": "IDLE / WORK"} and "also serves cortex-a57" in str(reasons(result))


def test_an_accepted_formula_stays(workspace, tmp_path):
    tree, baseline = tree_with(tmp_path, metric("busy", "IDLE / WORK")), tmp_path / "baseline.toml"
    workspace.accept([tree], reason="Ours is better", baseline=baseline)
    updated(workspace, tree, baseline=baseline, fix_only=True)
    assert formulas(tree) == {"busy": "IDLE / WORK"}
