"""The vendors' files as their older releases have them."""

import json

import pytest

from evgen.ingest import ReadOptions, gator
from evgen.ingest.detect import find_sources
from evgen.system.errors import NoEventsError

CORE = {"EventCode": "0x2", "UMask": "0x83", "EventName": "WIDGET.ANY", "Counter": "0,1", "Offcore": "0"}
UNCORE = {"EventCode": "0x22", "UMask": "0x41", "EventName": "UNC_WIDGET", "Counter": "0,", "Unit": "CBO"}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def stored(workspace):
    return {
        path.relative_to(workspace / "sources").as_posix(): json.loads(path.read_text())["events"]
        for path in workspace.glob("sources/*/*.json")
    }


def test_intels_bare_arrays_go_under_their_models(evgen, tmp_path):
    write(tmp_path / "old/BNL/events/Bonnell_core_V4.json", [CORE])
    write(tmp_path / "old/SKL/events/skylake_uncore.json", [UNCORE])
    evgen("ingest", "old")
    found = stored(tmp_path)
    assert set(found) == {"bonnell/intel-bonnell_core-4.json", "skylake/intel-skylake_uncore.json"}
    assert found["skylake/intel-skylake_uncore.json"][0]["counters"] == "0"


def test_a_list_without_a_header_takes_its_version_from_its_name_or_its_mapfile(evgen, tmp_path):
    rows = [
        "GenuineIntel-6-4E,V53,/SKL/skylake_core_v53.json,core",
        "GenuineIntel-6-1C,V4,/Bonnell_core.json,core",
    ]
    write(tmp_path / "old/mapfile.csv", "\n".join(["Family-model,Version,Filename,EventType", *rows]))
    write(tmp_path / "old/Bonnell_core.json", [CORE])
    write(tmp_path / "old/SKL/skylake_core_v53.json", [CORE])
    evgen("ingest", "old", write(tmp_path / "skylake_core_v9.json", [CORE | {"UMask": "0x1"}]))
    names = {"bonnell/intel-bonnell_core-4.json", *(f"skylake/intel-skylake_core-{n}.json" for n in (9, 53))}
    assert set(stored(tmp_path)) == names
    assert "umask=0x83" in evgen("list", "--pmu", "skylake", "--json").stdout


@pytest.mark.parametrize("record", [CORE, {"EventName": "WIDGET", "EventCode": "0x2"}])
def test_a_list_that_names_no_cpu_is_not_filed_under_its_folder(evgen, tmp_path, record):
    path = write(tmp_path / "events/list.json", [record])
    assert "--pmu" in evgen("ingest", path, status=2).stderr
    assert not stored(tmp_path)
    evgen("ingest", path, "--pmu", "wren")
    assert [each.partition("/")[0] for each in stored(tmp_path)] == ["wren"]


def test_perfs_older_tables_are_perfs_although_they_have_intels_keys(tmp_path):
    write(tmp_path / "x86/mapfile.csv", "Family-model,Version,Filename,EventType\n")
    path = write(tmp_path / "x86/skylake/cache.json", [CORE | {"CounterHTOff": "0,1"}])
    assert [each.format for each in find_sources(path)] == ["perf-json"]


def test_arms_common_events_are_no_core(evgen, tmp_path):
    events = [{"code": 17, "name": "CPU_CYCLES"}]
    write(tmp_path / "pmu/common_armv8.json", {"_type": "Events", "cpu": "common", "events": events})
    write(tmp_path / "pmu/cortex-a53.json", {"_type": "Events", "cpu": "Cortex-A53", "events": events})
    evgen("ingest", "pmu")
    assert [each.partition("/")[0] for each in stored(tmp_path)] == ["cortex-a53"]


def category(name, *codes):
    events = "".join(f'<event event="{code:#x}" name="Widget {code}"/>' for code in codes)
    return f'<category name="Widgets" counter_set="{name}_cnt" per_cpu="no">{events}</category>'


def read_gator(folder, text):
    return gator.read(write(folder / "events-test.xml", text), ReadOptions()).snapshots


def test_gators_pmnc_name(tmp_path):
    write(tmp_path / "pmus.xml", '<pmus><pmu pmnc_name="Wren" cpuid="0x41fff" pmnc_counters="5"/></pmus>')
    (snapshot,) = read_gator(tmp_path, category("Wren", 3))
    assert (snapshot.cpu.cpu_ids, snapshot.units[0].counters) == (("0x410ffff0",), 5)


@pytest.mark.parametrize(
    "text",
    [
        '<category name="GPU"><counter_set name="ARM_Mali-4xx_cnt"/><event event="0" name="A"/></category>',
        *(category(name, 1) for name in ("ARM_Mali-4xx_L2_0", "X86", "Perf_Software")),
    ],
)
def test_gators_sets_that_are_no_pmu(tmp_path, text):
    with pytest.raises(NoEventsError):
        read_gator(tmp_path, text)


@pytest.mark.parametrize("code", [0x014_0007_0064, 0x64_8014_0007])
def test_gators_two_layouts_of_cmn(tmp_path, code):
    (snapshot,) = read_gator(tmp_path, category("CMN_600", code))
    assert dict(snapshot.events[0].encoding) == {"type": 7, "eventid": 0x14, "nodeid": 0x64, "bynodeid": 1}


def test_gators_spe_without_a_version(tmp_path):
    text = '<spe id="armv8.3_spe"><event bit="7" name="A"/></spe><spe id="wren" extends="armv8.3_spe"/>'
    assert [each.units[0].version for each in read_gator(tmp_path, text)] == ["v1p1", "v1p1"]
