"""Metrics in small tables: reading, resolving, correcting, auditing, comparing and showing."""

import json

import pytest

from evgen import Workspace
from evgen.codegen.perf_json.grouping import constraint
from evgen.model import Unit
from evgen.model.counters import Counters
from evgen.system.errors import InputError
from tests.builders import event
from tests.perf.tables import HOSTILE, write_files

EVENTS = [
    {"EventName": name, "EventCode": code, "BriefDescription": name}
    for name, code in (("WORK", "0xC0"), ("IDLE", "0xC1"))
]


def metric(name, formula, **keys):
    return {"MetricName": name, "MetricExpr": formula, **keys}


def table(folder, *metrics):
    mapfile = "Family-model,Version,Filename,EventType\n0x000000007f0f0010,v1,kite,core\n"
    files = {"mapfile.csv": mapfile, "kite/core.json": EVENTS, "kite/metrics.json": list(metrics)}
    return write_files(folder / "arch/arm64", files) / "kite"


def emitted(root, *metrics, corrections=None, **options):
    """The entries by name, and why each other metric is missing."""
    workspace = Workspace(root)
    workspace.ingest(table(root, *metrics), **options)
    if corrections:
        (root / "sources/kite/corrections.toml").write_text(corrections)
    (result,) = workspace.emit("perf-json").emitted
    entries = [
        each for path in root.glob("generated/**/metrics.json") for each in json.loads(path.read_text())
    ]
    return {each["MetricName"]: each for each in entries}, {e.event: e.cause for e in result.omitted}


def test_every_key_comes_back(tmp_path):
    entry = metric(
        "rate", "WORK / IDLE", BriefDescription="A", PublicDescription="B", MetricGroup="X;Y",
        MetricThreshold="rate > 1 & rate < 2", MetricConstraint="NO_GROUP_EVENTS", MetricgroupNoGroup="X",
        DefaultMetricgroupName="X", AggregationMode="PerCore", ScaleUnit="100%",
    )  # fmt: skip
    assert emitted(tmp_path, entry) == ({"rate": entry}, {})


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("WORK / GHOST", "no source lists GHOST"),
        ("WORK >= IDLE", "`>=`"),
        ("WORK / #novelty", "#novelty"),
        (r"WORK@cmask\=1@", "no term `cmask`"),
        ("WORK:z", "no modifier"),
        ("nowhere@WORK@", "no source lists"),
        ("source_count(GHOST)", "GHOST"),
        ("user + 1", "cycle"),
    ],
)
def test_a_broken_metric_is_left_out_with_its_users_and_found_by_audit(tmp_path, formula, cause):
    sound = metric("sound", "WORK / duration_time", MetricThreshold="bad > 1")
    written, omitted = emitted(tmp_path, metric("bad", formula), metric("user", "bad * 2"), sound)
    assert written == {"sound": metric("sound", "WORK / duration_time")}
    assert cause in omitted["bad"] and "left out" in omitted["user"] and "threshold" in omitted["sound"]
    found = [each for each in Workspace(tmp_path).audit([tmp_path / "arch"]) if each.rule == "broken-metric"]
    assert [each.event for each in found] == (["bad", "user"] if cause == "cycle" else ["bad"])
    assert found[0].line == 2 and cause in found[0].message
    in_sources = [each for each in Workspace(tmp_path).audit() if each.rule == "broken-metric"]
    assert [each.message for each in in_sources] == [each.message for each in found]


def test_text_cannot_become_code(tmp_path):
    keys = ("BriefDescription", "MetricGroup", "ScaleUnit")
    hostile = [metric(f"m{n}", "WORK", **dict.fromkeys(keys, f"1{text}z")) for n, text in enumerate(HOSTILE)]
    written, _ = emitted(tmp_path, *hostile, metric('a"b', "WORK"))
    assert len(written) == len(HOSTILE)
    for entry in written.values():
        assert not any(bad in text for text in entry.values() for bad in ("*/", "/*", "??/", "\0"))
        assert '"' not in entry["MetricGroup"] + entry["ScaleUnit"]


def test_facts_only_drops_the_prose(tmp_path):
    entry = metric("rate", "WORK", BriefDescription="Prose", PublicDescription="More prose")
    write_files(tmp_path, {"arch/arm64/kite/metricgroups.json": {"Group": "Yet more prose"}})
    assert emitted(tmp_path, entry, facts_only=True)[0] == {"rate": metric("rate", "WORK")}
    assert "rose" not in next(tmp_path.glob("sources/kite/*.json")).read_text()


def test_formulas_follow_events_that_swap_names(tmp_path):
    swap = "".join(
        f'[[rename]]\nevent = "{old}"\nto = "{new}"\nold.code = {code}\nreason = "swapped"\n'
        for old, new, code in (("WORK", "IDLE", 0xC0), ("IDLE", "WORK", 0xC1))
    )
    written, _ = emitted(tmp_path, metric("rate", "WORK:k / IDLE"), corrections=swap)
    assert written["rate"]["MetricExpr"] == "IDLE:k / WORK"


def test_a_dropped_event_takes_its_metrics_along(tmp_path):
    drop = '[[drop]]\nevent = "IDLE"\nold.code = 0xc1\nreason = "it miscounts"\n'
    written, omitted = emitted(tmp_path, metric("rate", "WORK / IDLE"), corrections=drop)
    assert not written and "IDLE, which is not emitted" in omitted["rate"]


def test_corrections_set_drop_and_add_metrics_and_expire(tmp_path):
    corrections = """
[[set-metric]]
metric = "rate"
reason = "a slip"
old.formula = "(WORK)/WORK"
new.formula = "WORK / IDLE"
[[drop-metric]]
metric = "gone"
reason = "it misleads"
old.formula = "IDLE"
[[add-metric]]
metric = "twice"
reason = "we need it"
new.formula = "2 * rate"
"""
    metrics = metric("rate", "WORK / WORK"), metric("gone", "IDLE")
    written, omitted = emitted(tmp_path, *metrics, corrections=corrections)
    assert {name: each["MetricExpr"] for name, each in written.items()} == {
        "rate": "WORK / IDLE",
        "twice": "2 * rate",
    }
    assert "it misleads" in omitted["gone"]
    with pytest.raises(InputError, match=r"corrections.toml:2: the formula of rate is now"):
        emitted(tmp_path, metric("rate", "IDLE / WORK"), metrics[1])


def test_diff_compares_by_value(tmp_path):
    old = table(tmp_path / "a", metric("a", "100 * WORK / IDLE"), metric("b", "a + WORK"),
                metric("c", "WORK"), metric("d", "c / 2"), metric("gone", "IDLE"))  # fmt: skip
    new = table(tmp_path / "b", metric("a", "work / (idle / 100)"), metric("b", "WORK * (1 + 100 / IDLE)"),
                metric("c", "IDLE"), metric("d", "c / 2", MetricThreshold="d > 1"))  # fmt: skip
    assert [(each.kind, each.event, each.code) for each in Workspace(tmp_path).diff(old, new)] == [
        ("metric removed", "gone", "formula"),
        ("metric changed", "c", "formula"),
        ("metric changed", "d", "threshold"),
    ]


def test_list_prints_the_tree_and_show_explains(tmp_path, evgen):
    child = metric("tma_child", "WORK / tma_top", MetricGroup="tma_L2_group;tma_top_group")
    evgen("ingest", table(tmp_path, child, metric("tma_top", "IDLE")))
    assert evgen("list", "--metrics").stdout == "kite\n  tma_top\n    tma_child\n"
    (shown,) = json.loads(evgen("show", "TMA_child", "--json").stdout)
    assert (shown["events"], shown["perf"]) == (["IDLE", "WORK"], "perf stat -M tma_child")
    assert "arm64/kite/metrics.json:2" in evgen("show", "tma_child").stdout
    assert "metrics    tma_top\n" in evgen("show", "IDLE").stdout
    assert "tma_child" in evgen("show", "tma_chil", status=2).stderr


@pytest.mark.parametrize(
    ("counters", "expected"),
    [
        (["0-3"] * 4, None),  # the watchdog has its fixed counter
        (["0-3"] * 4 + ["fixed1"], "NO_GROUP_EVENTS_NMI"),
        (["0-3"] * 5, "NO_GROUP_EVENTS"),
        (["0-1", "0"], None),
        (["2", "2"], "NO_GROUP_EVENTS"),
    ],
)
def test_the_constraint_follows_from_the_counters(counters, expected):
    events = [event(f"E{n}", n, counters=Counters.parse(each)) for n, each in enumerate(counters)]
    assert constraint(events, Unit(counters=4)) == expected


@pytest.mark.parametrize(
    ("name", "formula", "keys", "is_copy"),
    [
        ("l2_miss_rate", "100 * WORK / IDLE", {}, True),
        ("l2_miss_rate", "100 * IDLE / WORK", {}, False),
        ("l2_miss_rate", "l1_miss_rate", {}, False),
        ("l2_miss_rate", "100 * WORK / IDLE", {"ScaleUnit": "10MB"}, False),
        ("l1d_load_miss_rate", "100 * WORK / IDLE", {}, False),
    ],
)
def test_audit_finds_a_formula_that_is_copied_under_another_meaning(tmp_path, name, formula, keys, is_copy):
    folder = table(tmp_path, metric("l1_miss_rate", "WORK / IDLE * 100"), metric(name, formula, **keys))
    assert ("copied-metric" in {each.rule for each in Workspace(tmp_path).audit([folder])}) == is_copy
