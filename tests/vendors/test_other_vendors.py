"""AMD, RISC-V, POWER, s390 and Arm's system blocks, and what perf's tables carry for any vendor."""

import json
import re

import pytest

from evgen import Cpu, InputError, Unit, Workspace
from evgen.vendors import known_cpu, vendor_of
from evgen.vendors.id_patterns import matches
from tests.builders import event, snapshot, stored
from tests.gate.projects import write

ZEN = {"EventName": "ls_dispatch.ld", "EventCode": "0x129", "UMask": "0x01"}


def tree(root, folder, row, *entries, file="pipeline.json"):
    architecture, _, model = folder.partition("/")
    rows = f"#\n{row},v7,{model},core\n" if row else "#\n"
    workspace = write(
        root, {f"arch/{folder}/{file}": json.dumps(entries), f"arch/{architecture}/mapfile.csv": rows}
    )
    workspace.ingest(root / "arch")
    return workspace


def written(workspace, path):
    workspace.emit("perf-json")
    return json.loads((workspace.root / "generated/perf-json" / path).read_text())


CASES = [
    ("x86/amdzen4", "AuthenticAMD-25-1[01]", ZEN, 0x1_0000_0129),
    ("x86/amdzen4", "AuthenticAMD-25-1[01]", ZEN | {"Unit": "DFPMC", "UMask": "0x7fe"}, 0x1_0700_FE29),
    ("x86/amdzen2", "AuthenticAMD-23-31", ZEN | {"Unit": "DFPMC", "EventCode": "0x1007"}, 1 << 59 | 0x107),
    ("x86/wren", "AuthenticAMD-27-1", {"EventCode": "0x4", "Unit": "L3PMC", "SliceId": "0x3"}, 3 << 48 | 4),
    ("riscv/acme/wren", "0x123-0x1-0x[[:xdigit:]]+", {"EventCode": "0x20100"}, 0x20100),
    ("riscv/acme/wren", "0x123-0x1-0x0", {"ConfigCode": "0x8000000000000001"}, 1 << 63 | 1),
    ("powerpc/power10", "0x0080[[:xdigit:]]{4}", {"EventCode": "0x34000000001C040"}, 0x34000000001C040),
    ("s390/cf_z99", r"^IBM.999[12].*3\.6.[[:xdigit:]]+$", {"EventCode": "448", "Unit": "CPU-M-CF"}, 448),
    ("arm64/acme/soc/sys", None, {"EventCode": "0x2a", "Unit": "imx8_ddr", "Compat": "SoC"}, 0x2A),
    (
        "arm64/arm/cmn/sys",
        None,
        {"EventidCode": "0x2", "NodeType": "0x5", "Unit": "arm_cmn", "Compat": "43.*"},
        0x20005,
    ),
]


@pytest.mark.parametrize(("folder", "row", "keys", "config"), CASES)
def test_an_event_has_its_config_and_goes_through_every_target(tmp_path, folder, row, keys, config):
    workspace = tree(tmp_path, folder, row, {"EventName": "OWN"} | keys)
    (pmu,) = workspace.pmus()
    assert [found.event for found in workspace.show(f"r{config:x}")] == list(pmu.events)
    (entry,) = written(workspace, f"{folder}/pipeline.json")
    assert entry.keys() == {"EventName", *keys}
    mapfile = (tmp_path / "generated/perf-json" / folder.split("/")[0] / "mapfile.csv").read_text()
    assert [line.split(",")[0] for line in mapfile.splitlines()[1:]] == ([row] if row else [])
    workspace.emit(["kernel-c", "sysfs"])
    (c_file,) = tmp_path.glob("generated/kernel-c/*/*.c")
    assert not re.search('(?i)intel|"perf_event.h"', c_file.read_text())
    assert workspace.audit(tmp_path / "generated") == []
    again = write(tmp_path / "again", {"notes": ""})
    again.ingest(tmp_path / "generated/sysfs" / pmu.id)
    (twin,) = again.pmus()
    assert (vendor_of(twin.cpu), twin.config(twin.events[0]).config) == (vendor_of(pmu.cpu), config)


def test_a_key_that_evgen_does_not_model_is_carried_and_metrics_are_reported(tmp_path):
    entry = ZEN | {
        "ScaleUnit": "64Bytes",
        "Novelty": "1",
        "Latency": 0,
        "Typo": "Some prose",
        "Errata": "A,B",
    }
    workspace = tree(
        tmp_path, "x86/amdzen4", "AuthenticAMD-25-11", entry, {"MetricName": "m"}, file="own-topic.json"
    )
    assert written(workspace, "x86/amdzen4/own-topic.json") == [entry | {"UMask": "0x1"}]
    assert ",v7," in (tmp_path / "generated/perf-json/x86/mapfile.csv").read_text()
    assert [each.withheld for each in workspace.pmu("amdzen4").metrics] == ["it has no formula"]
    workspace.ingest(tmp_path / "arch", facts_only=True)
    assert "Typo" not in written(workspace, "x86/amdzen4/own-topic.json")[0]


def test_carried_text_stays_text(tmp_path):
    entry = ZEN | {"ScaleUnit": '1"*/', "Compat": 'a"b', "BriefDescription": "x */ y\u00e9"}
    workspace = tree(tmp_path, "x86/amdzen4", "AuthenticAMD-25-11", entry, file='a "b".json')
    (found,) = written(workspace, "x86/amdzen4/a--b-.json")
    assert not re.search(r'"|\*/', "".join(found.values()))


def test_a_row_for_a_whole_family_follows_its_members(tmp_path):
    tree(tmp_path, "x86/amdzen4", "AuthenticAMD-25-[[:xdigit:]]+", ZEN)
    tree(tmp_path, "x86/amdzen4c", "AuthenticAMD-25-A[0-9]", ZEN).emit("perf-json")
    rows = (tmp_path / "generated/perf-json/x86/mapfile.csv").read_text().splitlines()[1:]
    assert [row.split(",")[2] for row in rows] == ["amdzen4c", "amdzen4"]


def test_a_later_release_may_narrow_a_pattern_but_not_name_another_cpu(tmp_path):
    tree(tmp_path, "x86/amdzen5", "AuthenticAMD-26-[[:xdigit:]]+", ZEN)
    tree(tmp_path, "x86/amdzen5", "AuthenticAMD-26-([124][[:xdigit:]]|[[:xdigit:]])", ZEN)
    with pytest.raises(InputError, match="describes Zen 5"):
        tree(tmp_path, "x86/amdzen5", "AuthenticAMD-25-[[:xdigit:]]+", ZEN)


def test_an_unknown_architecture_is_not_taken_for_arm(tmp_path):
    workspace = tree(tmp_path, "loongarch/la664", "LA664", {"EventName": "A", "EventCode": "0x11"})
    assert written(workspace, "loongarch/la664/pipeline.json") == [{"EventCode": "0x11", "EventName": "A"}]
    assert workspace.emit("gator").emitted[0].not_applicable


@pytest.mark.parametrize(
    ("architecture", "cpu_id", "row"),
    [("amd", "AuthenticAMD-27-1", "v1,wren"), ("riscv", "0x123-0x1-0x0", "v1,acme/wren")],
)
def test_corrections_can_describe_a_new_core(tmp_path, architecture, cpu_id, row):
    text = f"""[pmu]\narchitecture = "{architecture}"\nvendor = "Acme"\ncpu-ids = ["{cpu_id}"]
        [[add]]\nevent = "OWN"\nnew.code = 0x76\nreason = "New." """
    workspace = write(tmp_path, {"sources/wren/corrections.toml": text})
    workspace.emit("perf-json")
    assert f"{cpu_id},{row},core" in next(tmp_path.rglob("mapfile.csv")).read_text()
    write(tmp_path, {"sources/wren/corrections.toml": text.replace(f'"{architecture}"', '"riscv64"')})
    with pytest.raises(InputError, match="unknown architecture 'riscv64'; did you mean riscv"):
        Workspace(tmp_path).pmu("wren")


@pytest.mark.parametrize(
    ("pmu_id", "unit", "source"),
    [
        ("amdzen4", Unit(), "arch/x86/events/amd/core.c"),
        *(
            (zen, Unit(name, "uncore"), "arch/x86/events/amd/uncore.c")
            for zen in ("amdzen2", "amdzen4")
            for name in ("amd_l3", "amd_df", "amd_umc")
        ),
        ("cva6", Unit(), "drivers/perf/riscv_pmu_sbi.c"),
        ("power8", Unit(), "arch/powerpc/perf/isa207-common.c"),
        ("power9", Unit(), "arch/powerpc/perf/power9-pmu.c"),
        ("power10", Unit(), "arch/powerpc/perf/power10-pmu.c"),
        ("cf_z16", Unit("cpum_cf"), "arch/s390/kernel/perf_cpum_cf_events.c"),
        ("cortex-a53", Unit("imx8_ddr", "uncore"), "drivers/perf/fsl_imx8_ddr_perf.c"),
        ("cortex-a53", Unit("imx9_ddr", "uncore"), "drivers/perf/fsl_imx9_ddr_perf.c"),
        ("cortex-a53", Unit("ali_drw", "uncore"), "drivers/perf/alibaba_uncore_drw_pmu.c"),
        *(
            (
                "cortex-a53",
                Unit(f"hisi_{where}_{box}", "uncore"),
                f"drivers/perf/hisilicon/hisi_uncore_{box}_pmu.c",
            )
            for where, box in (("sccl", "l3c"), ("sccl", "hha"), ("sccl", "ddrc"), ("sicl", "cpa"))
        ),
    ],
)
def test_each_field_stands_so_in_its_drivers_source(consumers, pmu_id, unit, source):
    cpu = known_cpu(pmu_id)
    fields = vendor_of(cpu).with_driver(cpu, unit).format
    theirs = set(re.findall(r'(\w+),\s*"(config\d?:[\d,-]+)"', (consumers / "linux" / source).read_text()))
    assert fields and set(fields.items()) <= theirs


def test_a_pattern_keeps_its_backslashes_and_a_lone_file_needs_no_usual_name(tmp_path):
    entry = {"EventName": "A", "EventCode": "0x01", "Unit": "imx8_ddr", "Compat": "v1\\\\.[0-9]"}
    workspace = tree(tmp_path, "arm64/acme/soc/sys", None, entry)
    assert written(workspace, "arm64/acme/soc/sys/pipeline.json") == [entry]
    write(tmp_path, {"loose/LIST.JSON": json.dumps([ZEN])})
    assert workspace.ingest(tmp_path / "loose/LIST.JSON", pmu="wren").stored[0].events == 1


@pytest.mark.parametrize("key", ["EventCode", "ConfigCode", "EventidCode"])
def test_a_correction_sets_the_number_whatever_its_term(tmp_path, key):
    unit = "arm_cmn" if key == "EventidCode" else "ali_drw"
    entry = {"EventName": "OWN", key: "0x01", "Unit": unit, "Compat": "x"}
    tree(tmp_path, "arm64/acme/soc/sys", None, entry)
    fix = '[[set]]\nevent = "OWN"\nold.code = 1\nnew.code = 2\nreason = "A slip."'
    workspace = write(tmp_path, {"sources/soc/corrections.toml": fix})
    assert written(workspace, "arm64/acme/soc/sys/pipeline.json") == [entry | {key: "0x02"}]


def test_a_block_that_no_table_of_perfs_describes_is_not_given_a_unit(tmp_path):
    mesh = snapshot(
        [event("MISS", "type=5,eventid=1", unit="uncore")],
        Cpu("cmn-600", "CMN-600", "arm"),
        "gator",
        [Unit("uncore", "uncore")],
    )
    (emitted,) = stored(tmp_path, mesh).emit("perf-json").emitted
    assert "by which `Unit`" in emitted.not_applicable


@pytest.mark.parametrize(
    ("earlier", "later"), [("amdzen1", "amdzen2"), ("amdzen3", "amdzen4"), ("amdzen5", "amdzen6")]
)
def test_a_familys_last_core_never_takes_the_models_of_an_absent_earlier_one(tmp_path, earlier, later):
    def add(pmu_id):
        (pattern,) = known_cpu(pmu_id).cpu_ids
        tree(tmp_path, f"x86/{pmu_id}", pattern, ZEN).emit("perf-json")
        rows = (tmp_path / "generated/perf-json/x86/mapfile.csv").read_text().splitlines()[1:]
        cells = [row.split(",") for row in rows]
        machines = (f"{pattern[:16]}{model:X}" for model in range(256))
        return [
            next((row[2] for row in cells if matches(row[0], [each], is_trusted=True)), None)
            for each in machines
        ]

    alone, together = add(later), add(earlier)
    assert alone == [later if each == later else None for each in together] and set(together) == {
        earlier,
        later,
    }
