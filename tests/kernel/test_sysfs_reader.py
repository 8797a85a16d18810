"""Reading sysfs trees: live ones with their links, saved ones, and evgen's own."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evgen import Workspace
from evgen.codegen import EmitOptions
from evgen.codegen import sysfs as sysfs_target
from evgen.ingest import ReadOptions, sysfs
from evgen.model import Origin
from evgen.model.encoding import Encoding
from evgen.system.errors import InputError, NoEventsError
from tests.builders import event, pmu
from tests.kernel.samples import intel, intel_event, spe

ARM = {"type": "8", "cpus": "0-3", "format/event": "config:0-15", "events/l1d_cache": "event=0x0004"}
INTEL = {
    "type": "4",
    "format/event": "config:0-7",
    "format/umask": "config:8-15",
    "events/topdown-retiring": "event=0x00,umask=0x80",
}
IMC = {
    "type": "20",
    "cpumask": "0",
    "format/event": "config:0-7",
    "events/cas": "event=0x05",
    "events/cas.scale": "6.1e-5",
    "events/cas.unit": "MiB",
}
MSR = {"type": "9", "format/event": "config:0-63", "events/tsc": "event=0x00"}
MIDR = "devices/system/cpu/cpu{}/regs/identification/midr_el1"


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode() + b"\n")


def machine(root, devices, others=None):
    """A tree as the kernel makes it: the devices are links, and each links back to its bus."""
    (root / "bus/event_source/devices").mkdir(parents=True)
    write(root, {"devices/system/cpu/online": "0-7"} | (others or {}))
    for name, files in devices.items():
        write(root / "devices" / name, files)
        (root / "devices" / name / "subsystem").symlink_to("../../bus/event_source")
        (root / "bus/event_source/devices" / name).symlink_to(f"../../../devices/{name}")
    return root


def read(folder, pmu_id=None):
    (path,) = sysfs.find(folder)
    return sysfs.read(path, ReadOptions(pmu=pmu_id))


def units(reading):
    return [(each.cpu.id, each.units[0].name, each.units[0].kind) for each in reading.snapshots]


def only_event(root, content):
    write(root / "armv8_cortex_a72", ARM | {"events/l1d_cache": content})
    return read(root / "armv8_cortex_a72").snapshots[0].events[0]


def test_every_level_of_a_live_tree_gives_the_same_snapshot(tmp_path):
    machine(
        tmp_path, {"armv8_pmuv3_0": ARM, "software": {"type": "1"}}, {MIDR.format(0): "0x00000000410fd083"}
    )
    levels = ["", "bus", "bus/event_source", "bus/event_source/devices", "devices/armv8_pmuv3_0"]
    (first,), *rest = (read(tmp_path / level).snapshots for level in levels)
    assert rest == [[first]] * 4
    assert (first.cpu.id, first.units[0].format) == ("cortex-a72", {"event": "config:0-15"})
    assert first.events[0].origins == (Origin("armv8_pmuv3_0/events/l1d_cache", line=1),)
    for level in levels:
        (path,) = sysfs.find(tmp_path / level)
        assert read(path).tables[0].locate(first.events[0])[0].path.is_file()


def test_each_cluster_is_told_by_its_name_or_its_own_midr(tmp_path):
    devices = {"armv8_cortex_a53": ARM, "armv8_pmuv3_1": ARM | {"cpus": "4-7"}, "arm_dsu_0": IMC, "msr": MSR}
    machine(tmp_path, devices, {MIDR.format(4): "0x00000000410fd0b0"})
    assert sorted(units(read(tmp_path))) == [
        ("cortex-a53", "cpu", "core"),
        ("cortex-a76", "cpu", "core"),
        ("dsu", "uncore", "uncore"),
    ]
    assert units(read(tmp_path, "cortex-a76")) == [("cortex-a76", "cpu", "core")]
    with pytest.raises(InputError, match="unknown PMU 'other'"):
        read(tmp_path, "other")


def test_a_nameless_core_is_passed_over_with_a_warning_or_named_by_the_user(tmp_path):
    machine(tmp_path, {"armv8_pmuv3_0": ARM, "arm_dsu_0": IMC})
    assert "armv8_pmuv3_0: cannot tell" in read(tmp_path).warnings[0]
    assert units(read(tmp_path, "kite")) == [("kite", "cpu", "core")]
    assert read(tmp_path, "kite").snapshots[0].cpu.architecture == "armv8-a"


def test_an_intel_machine_is_one_pmu_whose_boxes_count_once(tmp_path):
    machine(tmp_path, {"cpu": INTEL, "uncore_imc_0": IMC, "uncore_imc_1": IMC | {"type": "21"}, "msr": MSR})
    with pytest.raises(InputError, match="--pmu"):
        read(tmp_path)
    expected = [("sapphirerapids", "cpu", "core"), ("sapphirerapids", "imc", "uncore")]
    assert units(read(tmp_path, "sapphirerapids")) == expected
    write(tmp_path, {"devices/system/cpu/modalias": "cpu:type:x86,ven0000fam0006mod008F:feature:,0000"})
    assert units(read(tmp_path)) == expected
    core, box = read(tmp_path).snapshots
    assert (core.events[0].leader, [each.name for each in box.events]) == ("slots", ["cas"])


def test_a_lone_folder_of_any_name_is_the_core_that_the_user_says(tmp_path):
    write(tmp_path / "saved", {name: text for name, text in ARM.items() if name != "cpus"})
    assert units(read(tmp_path / "saved", "cortex-a72")) == [("cortex-a72", "cpu", "core")]


def test_trees_with_nothing_to_read_say_why(tmp_path):
    with pytest.raises(NoEventsError, match="no processor's PMU"):
        read(machine(tmp_path / "virtual", {"msr": MSR}))
    (machine(tmp_path / "copied", {}) / "bus/event_source/devices/cpu").symlink_to("../../../devices/cpu")
    with pytest.raises(NoEventsError, match="links that lead nowhere"):
        read(tmp_path / "copied")


@pytest.mark.parametrize(
    "content",
    [b"event=0x0a", b"\xef\xbb\xbfEVENT = 0X0A\r\n\r\n", b"event=010\n", b"event=0xa\n".ljust(4096, b"\0")],
)
def test_a_value_is_read_as_perf_reads_it_however_it_was_saved(tmp_path, content):
    assert only_event(tmp_path, content).encoding == Encoding(event=10)


def test_bare_terms_parameters_and_perfs_own_terms(tmp_path):
    found = only_event(tmp_path, "event=1,inv,node=?,period=1000,name=other")
    assert (found.encoding, found.period) == (Encoding(event=1, inv=1), 1000)
    again = pmu([found])
    assert sysfs_target.speller(again)(again.events[0]) is None  # the Arm driver has no `inv`
    again = pmu([only_event(tmp_path, "event=4,node=?")])
    assert sysfs_target.speller(again)(again.events[0]).endswith(": event=0x0004,node=?")


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "empty"),
        ("event=0x1g", "not a term"),
        ("event=1,", "not a term"),
        ("event=1\nevent=2", "not a term"),
        ("event=1,event=2", "twice"),
        ("event=99999999999999999999", "64 bits"),
        (b"event=\xff", "UTF-8"),
    ],
)
def test_a_bad_event_file_is_named(tmp_path, content, problem):
    with pytest.raises(InputError, match=f"events/l1d_cache.*{problem}"):
        only_event(tmp_path, content)


def test_a_bad_format_file_is_named(tmp_path):
    write(tmp_path / "armv8_cortex_a72", ARM | {"format/event": "config:15-0"})
    with pytest.raises(InputError, match=r"format/event:1: .* not a field"):
        read(tmp_path / "armv8_cortex_a72")


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from(["event", "self", "config", "=", ",", "0x", "0", "9", "?", " ", "\n", "٣"]),
        max_size=7,
    )
)
def test_any_content_is_refused_or_gives_an_encoding_that_can_be_stored(tmp_path, pieces):
    write(tmp_path / "armv8_cortex_a72", ARM | {"events/l1d_cache": "".join(pieces)})
    try:
        (found,) = read(tmp_path / "armv8_cortex_a72").snapshots
    except InputError as error:
        assert "l1d_cache" in str(error)
    else:
        assert len(found.events) + len(found.skipped) == 1
        assert all(Encoding.parse(str(each.encoding)) == each.encoding for each in found.events)


@pytest.mark.parametrize(
    "original",
    [
        pmu([event("L1D_CACHE", 4), event("WIDE", 0x8000)]),
        spe({"tlb_miss": 5}, "v1"),
        intel([intel_event("A.B", "event=0xb7,umask=0x101,cmask=2,offcore_rsp=0x3fffc00001")]),
    ],
    ids=lambda each: each.id,
)
def test_evgens_own_tree_ingests_back_to_the_same_configs(original, evgen, tmp_path):
    files = sysfs_target.generate(original, EmitOptions()).files
    write(tmp_path / "tree", {path: text.encode() for path, text in files.items()})
    evgen("ingest", "tree")
    found = {
        (each["pmu"], each["name"].lower(), int(each["config"], 16), int(each["config1"], 16))
        for each in json.loads(evgen("list", "--json").stdout)
    }
    assert found == {(original.id, each.name.lower(), *original.config(each)[:2]) for each in original.events}


def test_a_scale_is_kept_for_every_target_that_has_one(tmp_path):
    machine(tmp_path / "sys", {"cpu": INTEL, "uncore_imc_0": IMC})
    workspace = Workspace(tmp_path)
    workspace.ingest(tmp_path / "sys", pmu="sapphirerapids")
    changes = workspace.emit(["sysfs", "kernel-c", "perf-json"]).changes
    texts = {each.path.name: each.path.read_text() for each in changes}
    assert (texts["cas.scale"], texts["cas.unit"]) == ("6.1e-5\n", "MiB\n")
    assert "(cas.scale, " in texts["sapphirerapids_uncore_events.c"]
    assert '"ScaleUnit": "6.1e-5MiB"' in texts["uncore-memory.json"]


def test_a_scale_that_is_no_number_is_refused(tmp_path):
    machine(tmp_path, {"arm_dsu_0": IMC | {"events/cas.scale": "6,1"}})
    with pytest.raises(InputError, match=r"cas.scale:1: '6,1' is not a factor"):
        read(tmp_path)
