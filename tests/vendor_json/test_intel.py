"""Intel's reader on files written here."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from evgen.catalog.merge import merge
from evgen.ingest import ReadOptions, intel
from evgen.system.errors import InputError, NoEventsError

EXAMPLE = Path(__file__).parents[2] / "examples/intel"
HEADING = "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name\n"


def write(path, *records, info=""):
    events = [{"EventName": f"E{n}", "EventCode": "0x10"} | each for n, each in enumerate(records or [{}])]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"Header": {"Info": info, "Version": "1.0"}, "Events": events}, indent=1))
    return path


def read(path, pmu=None):
    return intel.read(path, ReadOptions(pmu=pmu))


@pytest.fixture
def one(tmp_path):
    """Reads one record of a model; gives its event, its config words and the warnings."""

    def run(model, **fields):
        reading = read(write(tmp_path / f"{model}_{'uncore' if 'Unit' in fields else 'core'}.json", fields))
        event = reading.snapshots[0].events[0]
        return event, merge(reading.snapshots[:1]).config(event), reading.warnings

    return run


@pytest.mark.parametrize(
    ("model", "fields", "config", "config1"),
    [
        (
            "skylake",
            {"UMask": "0X0a", "CounterMask": "10", "Invert": "1", "EdgeDetect": "1", "AnyThread": "1"},
            0x0AA40A10,
            0,
        ),
        ("lunarlake_lioncove", {"UMask": "0x00", "UMaskExt": "0x01"}, 1 << 40 | 0x10, 0),
        ("lunarlake_lioncove", {"UMask": "0x02", "UMask2": "0x80", "Equal": "1"}, 0x8010_0000_0210, 0),
        ("skylake", {"UMask": "0x01", "MSRIndex": "0x3F7", "MSRValue": "0x11"}, 0x110, 0x11),
        ("skylake", {"UMask": "0x01", "MSRIndex": "0x3F6", "MSRValue": "0x80"}, 0x110, 0x80),
        ("haswellx", {"Unit": "QPI LL", "UMask": "0x18", "ExtSel": "1"}, 0x201810, 0),
        ("haswellx", {"Unit": "PCU", "UMask": "0xC0"}, 0xC010, 0),
        ("haswell", {"Unit": "ARB", "UMask": "0x01", "CounterMask": "1"}, 0x1000110, 0),
        ("icelakex", {"Unit": "IMC", "CounterMask": "3"}, 0x3000010, 0),
        ("icelakex", {"Unit": "CHA", "UMask": "0x01", "UMaskExt": "0xC817FE"}, 0xC817FE_0000_0110, 0),
        ("skylakex", {"Unit": "CHA", "Filter": "Filter1", "FILTER_VALUE": "0x40433"}, 0x10, 0x40433 << 32),
        (
            "skylakex",
            {"Unit": "IIO", "UMask": "0x04", "PortMask": "0x01", "FCMask": "0x07"},
            0x7010_0000_0410,
            0,
        ),
        ("sapphirerapids", {"Unit": "IIO", "UMaskExt": "0x70000"}, 0x70000_0000_0010, 0),
    ],
)
def test_fields_reach_their_bits(one, model, fields, config, config1):
    _, words, warnings = one(model, **fields)
    assert (words.config, words.config1, warnings) == (config, config1, [])


def test_iio_extension_only_repeats_the_masks(one):
    fields = {"Unit": "IIO", "UMask": "0x04", "UMaskExt": "0x00070010", "PortMask": "0x001", "FCMask": "0x07"}
    assert str(one("graniterapids", **fields)[0].encoding) == "event=0x10,umask=0x4,ch_mask=0x1,fc_mask=0x7"


@pytest.mark.parametrize(
    ("code", "umask", "msr", "expected"),
    [
        ("0xB7, 0xBB", "0x01", "0x1a6,0x1a7", [0x01B7, 0x01BB]),
        ("0XB7", "0x01,0x02", "0x1a6, 0x1a7", [0x01B7, 0x02B7]),
        ("0xB7", "0x01,0x02", "0x1a6", [0x01B7]),
        ("0xB7", "0x01,0x02", "0x1a7", [0x02B7]),
    ],
)
def test_lists_pair_by_position(one, code, umask, msr, expected):
    event, *_ = one("elkhartlake", EventCode=code, UMask=umask, MSRIndex=msr, MSRValue="0x10001")
    ways = (event.encoding, *event.alternatives)
    assert [each.umask << 8 | each.event for each in ways] == expected
    assert {each["offcore_rsp"] for each in ways} == {0x10001}


def test_a_counter_paired_with_a_umask_is_the_only_one_for_it(one):
    fields = {"UMask": "0x01,0x02", "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x1", "Counter": "2,3"}
    event, *_ = one("skylake", ProgrammingRestriction="MSRIndex-UMask-Counter", **fields)
    assert [str(each) for each in (event.counters, *event.counters_by_way)] == ["2", "2", "3"]


@pytest.mark.parametrize(
    ("model", "name", "code", "umask", "printed", "counter", "config"),
    [
        ("nehalemep", "INST_RETIRED.ANY", "0x0", "0x0", 1, 0, 0x00C0),
        ("westmereex", "CPU_CLK_UNHALTED.THREAD", "0x0", "0x0", 2, 1, 0x003C),
        ("bonnell", "CPU_CLK_UNHALTED.REF", "0xA", "0x0", 3, 2, 0x0300),
        ("silvermont", "CPU_CLK_UNHALTED.CORE", "0x00", "0x02", 2, 1, 0x003C),
        ("jaketown", "CPU_CLK_UNHALTED.THREAD_ANY", "0x00", "0x02", 2, 1, 0x003C),
        ("icelake", "INST_RETIRED.PREC_DIST", "0x00", "0x01", 0, 0, 0x0100),
        ("icelake", "TOPDOWN.SLOTS", "0x00", "0x04", 3, 3, 0x0400),
        ("lunarlake_skymont", "TOPDOWN_FE_BOUND.ALL", "0x00", "0x06", 5, 5, 0x019C),
        ("lunarlake_skymont", "FUTURE", "0x00", "0x09", 8, 8, 0x0900),
    ],
)
def test_fixed_counters_are_the_kernels(one, model, name, code, umask, printed, counter, config):
    event, words, warnings = one(
        model, EventName=name, EventCode=code, UMask=umask, Counter=f"Fixed counter {printed}"
    )
    assert (event.counters.fixed, words.config, warnings) == ((counter,), config, [])


def test_an_unexplained_fixed_counter_is_reported(one):
    event, _, [warning] = one("skylake", EventCode="0x00", UMask="0x02", Counter="Fixed counter 2")
    assert event.counters.fixed == (1,)
    assert "#/Events/0: Counter says 'Fixed counter 2'" in warning


@pytest.mark.parametrize(
    ("model", "label", "kind", "counter", "unit", "config"),
    [
        ("skylakex", "iMC", "", "FIXED", "imc", 0xFF),
        ("skylake", "NCU", "", "FIXED", "cbox_0", 0xFF),
        ("tigerlake", "NCU", "PGMABLE", "FIXED", "clock", 0xFF),
        ("tigerlake", "imc", "FREERUN", "3", "imc_free_running_1", 0x10FF),
        ("meteorlake", "iMC", "FREERUN", "3", "imc_free_running_1", 0x20FF),
        ("sapphirerapids", "IIO", "FREERUN", "10", "iio_free_running", 0x31FF),
        ("icelakex", "IIO", "FREERUN", "10", "iio_free_running", None),
        ("graniterapids", "CHACMS", "PGMABLE", "0,1", "chacms", None),
    ],
)
def test_uncore_counters_are_the_drivers(one, model, label, kind, counter, unit, config):
    event, words, _ = one(model, Unit=label, UMask="0x01", CounterType=kind, Counter=counter)
    assert (event.unit, words and words.config) == (unit, config)


@pytest.mark.parametrize(
    ("fields", "precise"),
    [
        ({"PEBS": "1"}, "able"),
        ({"PEBS": "2"}, "only"),
        ({"Precise": "0", "CollectPEBSRecord": "2"}, "no"),
        ({"Precise": "1", "CollectPEBSRecord": "2"}, "able"),
        ({"Precise": "1", "CollectPEBSRecord": "3"}, "only"),
    ],
)
def test_both_ways_to_say_precise(one, fields, precise):
    event, *_ = one("skylake", Counter="0,1,2,3", PEBScounters="1,32", **fields)
    assert (event.precise, str(event.precise_counters)) == (precise, "1,fixed0")


def test_scheduling_facts_are_kept(one):
    fields = {
        "Counter": "0,1",
        "CounterHTOff": "0,1,4",
        "Errata": "A1, B2",
        "Deprecated": "1",
        "DATA_LA": "1",
    }
    event, *_ = one("skylake", TakenAlone="1", PDISTCounter="0", Offcore="0", SampleAfterValue="7", **fields)
    assert (str(event.counters_smt_off), event.errata, event.state) == ("0-1,4", ("A1", "B2"), "deprecated")
    assert (event.data_address, event.period) == (True, 7)
    assert event.details == {"TakenAlone": "1", "PDISTCounter": "0"}


def test_topdown_metrics_need_the_slots_leader(one):
    assert one("icelake", EventCode="0x00", UMask="0x80")[0].leader == "TOPDOWN.SLOTS"
    assert one("icelake", EventCode="0xa4", UMask="0x80")[0].leader is None


@pytest.mark.parametrize(
    "fields",
    [
        {"Future": "0x3"},
        {"Future": True},
        {"Future": [1, 2]},
        {"MSRIndex": "0x999"},
        {"MSRValue": "0x5"},
        {"FILTER_VALUE": "0x5"},
        {"Filter": "filter_opc=0x182"},
        {"ProgrammingRestriction": "Moonlight"},
    ],
)
def test_what_is_not_understood_is_reported_and_never_encoded(one, fields):
    _, words, [warning] = one("skylake", **fields)
    assert words is None
    assert "#/Events/0" in warning and next(iter(fields)) in warning


def test_harmless_unknown_fields_cost_no_event(one):
    event, words, [warning] = one("skylake", Zero="0x00", Null=None, Remark="See the guide")
    assert (words.config, event.notes) == (0x10, ("Remark: See the guide",))
    assert "'Remark'" in warning


@pytest.mark.parametrize(
    "fields",
    [
        {"EventCode": ""},
        {"EventCode": "0xZZ"},
        {"EventCode": "c0"},
        {"EventCode": "010"},
        {"EventCode": "-1"},
        {"EventCode": "0x1_0"},
        {"EventCode": 1.5},
        {"EventName": " "},
        {"UMask": "0x1,0x2", "MSRIndex": "0x3e0,0x3e1,0x3e2"},
        {"UMask": "0x101", "UMaskExt": "0x1"},
        {"UMask2": "0x1", "UMaskExt": "0x2"},
        {"MSRValue": "0x1" + "0" * 16},
        {"Invert": "2"},
        {"Counter": "first"},
        {"Counter": "Fixed counter 32"},
    ],
)
def test_a_bad_field_is_named_by_its_pointer(tmp_path, fields):
    with pytest.raises(InputError, match=f"skylake_core.json#/Events/1/{next(iter(fields))}: "):
        read(write(tmp_path / "skylake_core.json", {}, fields))


def test_a_syntax_error_is_named_by_its_line(tmp_path):
    path = write(tmp_path / "skylake_core.json")
    path.write_text(path.read_text().replace('"E0",', '"E0"'))
    with pytest.raises(InputError, match=r"skylake_core.json:9: not valid JSON"):
        read(path)


def test_the_example_tree():
    core, uncore = (read(path) for path in intel.find(EXAMPLE))
    pmu = merge([*core.snapshots, *uncore.snapshots])
    assert (pmu.id, pmu.cpu.cpu_ids, len(pmu.events)) == ("kestrellake", ("GenuineIntel-6-FE",), 10)
    assert (pmu.units["cpu"].counters, pmu.units["cpu"].fixed_counters, pmu.units["imc"].label) == (
        4,
        2,
        "iMC",
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ", ").replace("\n", " \n\n").replace("Lake,  ", "Lake, "),
        lambda text: text.replace("0x", "0X").replace("-FE", "-fe").replace("1a6", "1A6"),
    ],
)
def test_the_way_of_saving_does_not_matter(tmp_path, change):
    def facts(tree):
        snapshots = [read(path).snapshots[0] for path in intel.find(tree)]
        return [(each.cpu, each.units, [replace(e, summary="") for e in each.events]) for each in snapshots]

    tree = shutil.copytree(EXAMPLE, tmp_path / "tree")
    for path in tree.rglob("*.*"):
        path.write_bytes(change(path.read_text()).encode())
    assert facts(tree) == facts(EXAMPLE)


def test_the_root_mapfile_alone_defines_the_tree(tmp_path):
    rows = ["a_core.json,core", "gone_core.json,core", "a_metrics.json,metrics"]
    (tmp_path / "mapfile.csv").write_text(
        HEADING + "".join(f"GenuineIntel-18-01,V1,/A/{row}\n" for row in rows)
    )
    listed, *_ = (
        write(tmp_path / "A" / name) for name in ("a_core.json", "a_metrics.json", "stray_core.json")
    )
    (tmp_path / "A/mapfile.csv").write_text(HEADING + "GenuineIntel-6-1,V1,/a_core.json,core\n")
    first, *skipped = intel.find(tmp_path)
    assert first == listed
    assert [each.problem.split()[:2] for each in skipped] == [
        ["not", "an"],
        ["missing,", "though"],
        ["not", "named"],
    ]
    reading = read(listed)
    assert reading.snapshots[0].cpu.cpu_ids == ("GenuineIntel-18-1",)
    assert "mapfile.csv:2: GenuineIntel-18-01 matches no CPU" in reading.warnings[0]


@pytest.mark.parametrize(
    "row",
    [
        "GenuineIntel-6-1,V1",
        "GenuineIntel-6-1,V1,/../a_core.json,core",
        "GenuineIntel-6-(1,V1,/a_core.json,core",
        "GenuineIntel-6-55-[01,V1,/a_core.json,core",
        "six,V1,/a_core.json,core",
        "GenuineIntel-6-1,V1,/a_core.json,hybridcore,0x20,0x1,Medium",
    ],
)
def test_a_bad_mapfile_row_is_named_by_its_line(tmp_path, row):
    (tmp_path / "mapfile.csv").write_text(f"{HEADING}\n{row}\n")
    with pytest.raises(InputError, match=r"mapfile.csv:3: "):
        list(intel.find(tmp_path))


def test_one_file_can_serve_two_models(tmp_path):
    path = write(tmp_path / "alderlake_gracemont_core.json")
    assert [(each.cpu.id, each.units[0].name) for each in read(path).snapshots] == [
        ("alderlake", "cpu_atom"),
        ("alderlaken", "cpu"),
    ]
    assert [each.units[0].name for each in read(path, "alderlaken").snapshots] == ["cpu"]


def test_a_model_is_never_guessed(tmp_path):
    path = write(tmp_path / "events.json", info="11th Generation Intel(R) Core(TM)")
    with pytest.raises(InputError, match="may be rocketlake or tigerlake; name it with --pmu"):
        read(path)
    assert read(path, "tigerlake").snapshots[0].cpu.cpu_ids == ("GenuineIntel-6-8C", "GenuineIntel-6-8D")


@pytest.mark.parametrize("content", [{"Metrics": []}, {"Events": []}, {"Events": [{"MATRIX_REQUEST": "A"}]}])
def test_other_lists_have_no_events(tmp_path, content):
    (path := tmp_path / "skylake_core.json").write_text(json.dumps({"Header": {}} | content))
    with pytest.raises(NoEventsError):
        read(path)


def test_the_older_layout_without_a_header(tmp_path):
    (path := tmp_path / "haswell_core_v28.json").write_text('[{"EventName": "A", "EventCode": "0x3C"}]')
    [snapshot] = read(path).snapshots
    assert (snapshot.cpu.id, snapshot.events[0].origins[0].pointer) == ("haswell", "/0")


byte = st.integers(0, 255)


@given(st.lists(st.tuples(st.integers(1, 255), byte, byte, byte, st.booleans()), min_size=1, max_size=5))
def test_any_core_event_gets_the_bits_of_the_select_register(tmp_path, rows):
    names = ("EventCode", "UMask", "UMaskExt", "CounterMask", "Invert")
    records = [dict(zip(names, map(hex, row), strict=True)) for row in rows]
    [snapshot] = read(write(tmp_path / "lunarlake_lioncove_core.json", *records)).snapshots
    pmu = merge([snapshot])
    assert [pmu.config(event).config for event in snapshot.events] == [
        code | umask << 8 | invert << 23 | cmask << 24 | extension << 40
        for code, umask, extension, cmask, invert in rows
    ]


@pytest.mark.parametrize("field", [f for f in intel.records.IntelRecord.__struct_fields__ if f != "Unit"])
def test_records_that_differ_in_one_field_share_no_result(tmp_path, field):
    """Results are remembered by some fields; this fails if one that matters is not among them."""
    base = {"EventName": "E", "Counter": "0", "PEBS": "1" if field == "PEBScounters" else "0"}
    [snapshot] = read(write(tmp_path / "skylake_core.json", base, base | {field: "1"})).snapshots
    plain, changed = (replace(event, origins=()) for event in snapshot.events)
    assert plain != changed


def test_records_that_ran_together_are_refused(tmp_path):
    path = write(tmp_path / "skylake_core.json", {}, {})
    path.write_text(path.read_text().replace("\n  },\n  {", ","))
    with pytest.raises(InputError, match=r"skylake_core.json:10: the key 'EventName' has two values"):
        read(path)


@pytest.mark.parametrize("first", ["0x2", ""])
def test_a_field_with_two_values_is_refused(tmp_path, first):
    path = write(tmp_path / "skylake_core.json", {"UMask": first, "Invert": "0x4", "Errata": ""}, {})
    path.write_text(path.read_text().replace("Invert", "UMask"))
    with pytest.raises(InputError, match=r"skylake_core.json:11: the key 'UMask' has two values"):
        read(path)


def test_two_core_types_can_share_a_file(tmp_path):
    rows = [
        f"GenuineIntel-6-1,V1,/a_core.json,hybridcore,0x20,0x1,{role}\n" for role in ("", "LowPower_Atom")
    ]
    (tmp_path / "mapfile.csv").write_text(HEADING + "".join(rows))
    [snapshot] = read(write(tmp_path / "a_core.json")).snapshots
    assert [event.unit for event in snapshot.events] == ["cpu_atom", "cpu_lowpower"]
