"""The further names, filters, scales and metrics that Intel's tree has for a server's uncore events."""

import json

import pytest

from evgen import InputError, Workspace
from tests.perf.tables import write_files
from tests.vendor_json.test_intel import HEADING, write

CONFIG = """name,new_name,description,filter,scale,formula,comment
UNC_C_TICKS,,,,,,
UNC_C_LOOKUP,,Misses only,:state=0x1,64,,
UNC_C_TOR,LLC.READS,Reads,:opc=0x182:nc=1,1e3(ns),,
UNC_C_TOR,LLC.WIDE,,:u0xf,,UNC_C_TOR + UNC_C_LOOKUP,
UNC_C_TOR,,Busy,,,X/UNC_C_TICKS,
UNC_C_ELSEWHERE,LLC.GHOST,,,,,
"""


def workspace_with(root, config):
    names = {"UNC_C_TICKS": "0x0", "UNC_C_LOOKUP": "0x34", "UNC_C_TOR": "0x35"}
    shared = {"Unit": "CBO", "UMask": "0x3", "Counter": "0,1", "Filter": "CBoFilter1[28:20]"}
    records = ({"EventName": name, "EventCode": code, **shared} for name, code in names.items())
    write(root / "intel/HSX/events/haswellx_uncore.json", *records)
    row = "GenuineIntel-6-3F,V1,/HSX/events/haswellx_uncore.json,uncore,,,\n"
    files = {"mapfile.csv": HEADING + row, "scripts/config/perf-uncore-events-hsx.csv": config.encode()}
    workspace = Workspace(root)
    workspace.ingest(write_files(root / "intel", files))
    return workspace


@pytest.mark.parametrize(
    "save",
    [
        str,
        lambda text: text.partition("\n")[2],
        lambda text: "\ufeff\r\n" + text.replace(",", ", ").replace("\n", "\r\n\r\n"),
    ],
)
def test_each_kind_of_row_reaches_perf(tmp_path, save):
    workspace_with(tmp_path, save(CONFIG)).emit("perf-json")
    files = {path.name: json.loads(path.read_text()) for path in tmp_path.glob("generated/**/*.json")}
    keys = ("UMask", "Filter", "ScaleUnit")
    assert {each["EventName"]: tuple(map(each.get, keys)) for each in files["uncore-cache.json"]} == {
        "UNC_C_TICKS": ("0x3", None, None),
        "UNC_C_LOOKUP": ("0x3", "filter_state=0x1", "64Bytes"),
        "UNC_C_TOR": ("0x3", None, None),
        "LLC.READS": ("0x3", "filter_nc=0x1,filter_opc=0x182", "1e3ns"),
        "LLC.WIDE": ("0xf", None, None),
    }
    assert {each["MetricName"]: each["MetricExpr"] for each in files["hsx-metrics.json"]} == {
        "LLC.WIDE": "UNC_C_TOR + UNC_C_LOOKUP",
        "tor": "UNC_C_TOR / UNC_C_TICKS * 100",
    }
    assert files["counter.json"] == [{"Unit": "CBOX", "CountersNumFixed": "0", "CountersNumGeneric": "2"}]


def test_a_filter_that_intel_leaves_open_is_no_fault_but_a_wrong_one_of_an_alias_is(tmp_path):
    workspace = workspace_with(tmp_path, CONFIG)
    workspace.emit("perf-json")
    (path,) = tmp_path.glob("generated/**/uncore-cache.json")
    path.write_text(path.read_text().replace("filter_state=0x1", "").replace("0x182", "0x183"))
    lone = tmp_path / "haswellx_uncore.json"
    lone.write_bytes((tmp_path / "intel/HSX/events" / lone.name).read_bytes())
    found = workspace.audit([path.parent, lone, tmp_path / "intel"])
    assert [each.event for each in found if each.severity == "error"] == ["LLC.READS"]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("opc=0x182", "opc", 4), ("0x182", "18z", 4), ("64", "lots", 3), ("scale", "x", 1)],
)
def test_a_row_that_is_not_understood_is_refused(tmp_path, old, new, line):
    with pytest.raises(InputError, match=f"perf-uncore-events-hsx.csv:{line}: "):
        workspace_with(tmp_path, CONFIG.replace(old, new))
