"""perf 6.12, built with the generated tables, against values worked out from the vendors' files alone."""

import csv
import json
import re
import shlex

import pytest

from evgen import Workspace
from evgen.codegen import perf_json
from evgen.formats import releases
from evgen.model import Cpu
from tests.builders import event, pmu
from tests.perf.real_perf import Perf, check_compiles, fake_sysfs, jevents, stock_tables
from tests.perf.tables import HOSTILE, write_files, write_tree

MANUALS = {"cortex-a72": "cortex-a72_100095_0003_06", "neoverse-n2": "neoverse-n2_102099_0000_04"}
MIDRS = {"cortex-a72": "0x00000000410fd080", "neoverse-n2": "0x00000000410fd490"}
KITE = Cpu("kite", "Kite", "armv8-a", "Kite Labs", ("0x7f0f0010",))

# The formats of the kernel's drivers, each wide enough for every model that is tried here.
ARM = {"armv8_pmuv3_0": {"event": "config:0-15"}}
CORE = {
    "event": "config:0-7",
    "umask": "config:8-15,40-47",
    "edge": "config:18",
    "any": "config:21",
    "inv": "config:23",
    "cmask": "config:24-31",
    "offcore_rsp": "config1:0-63",
    "ldlat": "config1:0-15",
    "frontend": "config1:0-23",
}
BOX = {"event": "config:0-7", "umask": "config:8-15,32-63", "cmask": "config:24-28", "chmask": "config:8-11"}
IIO = BOX | {"ch_mask": "config:36-47", "fc_mask": "config:48-50"}
BOXES = {"CBO": "cbox", "UPI LL": "upi"}


@pytest.fixture(scope="module")
def workspace(corpus, tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("workspace"))
    space.ingest([corpus / "intel", *(corpus / "trm" / f"{name}.pdf" for name in MANUALS.values())])
    space.ingest(sorted((corpus / "arm-telemetry").glob("**/neoverse-[nv][13]*.json")))
    space.emit(["perf-json"])
    return space


@pytest.fixture(scope="module")
def tables(workspace):
    return workspace.root / "generated/perf-json"


@pytest.fixture(scope="module")
def perf(consumers, tables, tmp_path_factory):
    """perf with the tables of every model, and of a made-up core whose texts are hostile or absent."""
    events = [event(f"E{n}", 0xC0 + n, summary=f"a{text}z") for n, text in enumerate(HOSTILE)]
    events += [event("0FIRST", 0x100), event("A B:C", 0x101)]
    folder = tmp_path_factory.mktemp("perf")
    tree = write_tree(folder / "tables", [pmu(events, cpu=KITE)])
    row = (tree / "arm64/mapfile.csv").read_text().splitlines(keepends=True)[1]
    write_files(tree, {path.relative_to(tables): path.read_bytes() for path in tables.rglob("*.*")})
    write_files(tree, {"arm64/mapfile.csv": (tables / "arm64/mapfile.csv").read_text() + row})
    return Perf(consumers, folder).build(tree)


def records(corpus, pattern):
    files = sorted((corpus / "intel").glob(pattern))
    return [record for path in files for record in json.loads(path.read_text())["Events"]]


def first(record, key):
    return int(record.get(key, "0").split(",")[0], 0)


def core_config(record):
    shifts = {"UMask": 8, "EdgeDetect": 18, "AnyThread": 21, "Invert": 23, "CounterMask": 24, "UMaskExt": 40}
    config = first(record, "EventCode") | sum(first(record, key) << shift for key, shift in shifts.items())
    return config, first(record, "MSRValue") if first(record, "MSRIndex") else 0


def uncore_config(record):
    if record["Counter"].upper() == "FIXED":
        return 0xFF, 0
    filters = first(record, "PortMask") << 36 | first(record, "FCMask") << 48
    upper = filters or first(record, "UMaskExt") << 32
    return first(record, "EventCode") | first(record, "UMask") << 8 | first(
        record, "CounterMask"
    ) << 24 | upper, 0


def fixed_counters(consumers, table):
    """The counter of each code in one of the kernel's constraint tables."""
    source = (consumers / "linux/arch/x86/events/intel/core.c").read_text()
    body = source.split(f"intel_{table}_event_constraints[]")[1].split("EVENT_CONSTRAINT_END")[0]
    return {int(code, 16): int(n) for code, n in re.findall(r"FIXED_EVENT_CONSTRAINT\((\w+), (\d)\)", body)}


def test_jevents_accepts_every_model(consumers, tables, tmp_path):
    source = jevents(tables, consumers, tmp_path)
    models = {path.name.replace("-", "_") for path in (tables / "x86").iterdir() if path.is_dir()}
    assert len(models) == 41
    assert models <= set(re.findall(r"\.pmus = pmu_events__(\w+),", source.read_text()))
    check_compiles(source, consumers)


def test_new_folders_work_beside_the_kernels_own(consumers, tables, tmp_path):
    stock = stock_tables(consumers)
    files = {path.relative_to(stock): path.read_bytes() for path in stock.glob("arm64/**/*.json")}
    files |= {path.relative_to(tables): path.read_bytes() for path in tables.glob("arm64/**/*.json")}
    files["arm64/mapfile.csv"] = "".join((each / "arm64/mapfile.csv").read_text() for each in (tables, stock))
    source = jevents(write_files(tmp_path / "tables", files), consumers, tmp_path)
    assert ".pmus = pmu_events__arm_cortex_a72," in source.read_text()
    check_compiles(source, consumers)


@pytest.mark.parametrize("core", MANUALS)
def test_arm_events_have_the_manuals_numbers(perf, workspace, corpus, tmp_path, core):
    with (corpus / "keys" / f"{MANUALS[core]}.tsv").open() as key:
        rows = list(csv.DictReader(key, delimiter="\t", quoting=csv.QUOTE_NONE))
    names = {each.mnemonic: each.name.lower() for each in workspace.pmu(core).emitted()}
    expected = {names[row["mnemonic"]]: (int(row["code"], 16), 0) for row in rows if row["mnemonic"] in names}
    machine = {"sysfs": fake_sysfs(tmp_path, ARM), "cpu_id": MIDRS[core]}
    assert dict(zip(expected, perf.encode(list(expected), **machine), strict=True)) == expected
    assert {each["EventName"] for each in perf.listed(**machine)} == set(expected)
    trace_only = {"0x400d", "0x400e", "0x400f"}
    assert {row["code"].lower() for row in rows if row["mnemonic"] not in names} <= trace_only


@pytest.mark.parametrize(
    ("file", "cpu_id", "unit", "constraints"),
    [
        ("SKL/events/skylake_core.json", "6-5E", "cpu", "skl"),
        ("SPR/events/sapphirerapids_core.json", "6-8F", "cpu", "glc"),
        ("LNL/events/lunarlake_lioncove_core.json", "6-BD", "cpu_core", "lnc"),
        ("LNL/events/lunarlake_skymont_core.json", "6-BD", "cpu_atom", "skt"),
    ],
)
def test_intel_core_events(perf, corpus, consumers, tmp_path, file, cpu_id, unit, constraints):
    source = records(corpus, file)
    units = ["cpu"] if unit == "cpu" else ["cpu_core", "cpu_atom"]
    machine = {
        "sysfs": fake_sysfs(tmp_path, dict.fromkeys(units, CORE)),
        "cpu_id": f"GenuineIntel-{cpu_id}-1",
    }
    configs = perf.encode([f"{unit}/{record['EventName']}/" for record in source], **machine)
    counter_of = fixed_counters(consumers, constraints)
    any_thread = 1 << 21
    assert len(source) > 100
    for record, (config, config1) in zip(source, configs, strict=True):
        if record["Counter"].startswith("Fixed"):
            found = counter_of.get(config & ~any_thread), config & any_thread, config1
            assert found == (int(record["Counter"][-1]), first(record, "AnyThread") << 21, 0), record
        else:
            assert (config, config1) == core_config(record), record


@pytest.mark.parametrize(("folder", "cpu_id"), [("SKL", "6-5E"), ("SPR", "6-8F"), ("LNL", "6-BD")])
def test_intel_uncore_events(perf, corpus, tmp_path, folder, cpu_id):
    source = records(corpus, f"{folder}/events/*_uncore*.json")
    source = [record for record in source if record.get("CounterType") != "FREERUN"]
    boxes = {BOXES.get(record["Unit"], record["Unit"].lower()) for record in source}
    formats = {f"uncore_{box}_0": IIO if box == "iio" else BOX for box in boxes}
    machine = {"sysfs": fake_sysfs(tmp_path, {"cpu": CORE} | formats), "cpu_id": f"GenuineIntel-{cpu_id}-1"}
    names = [record["EventName"] for record in source]
    expected = dict(zip(names, map(uncore_config, source), strict=True))
    assert expected and dict(zip(names, perf.encode(names, **machine), strict=True)) == expected


def test_free_running_counters_have_the_drivers_codes(perf, corpus, tmp_path):
    source = [
        each for each in records(corpus, "SPR/events/*_uncore*.json") if each["CounterType"] == "FREERUN"
    ]
    sysfs = fake_sysfs(tmp_path, {"cpu": CORE, "uncore_iio_free_running_0": BOX})
    names = [each["EventName"] for each in sorted(source, key=lambda each: int(each["Counter"]))]
    umasks = [0x10, *range(0x20, 0x28), *range(0x30, 0x38)]  # spr_uncore_iio_freerunning_events
    configs = perf.encode(names, sysfs=sysfs, cpu_id="GenuineIntel-6-8F-1")
    assert configs == [(umask << 8 | 0xFF, 0) for umask in umasks]


def test_extsel_reaches_bit_21_or_is_refused(perf, tmp_path):
    formats = {"cpu": CORE, "uncore_qpi_0": BOX | {"event": "config:0-7,21"}, "uncore_pcu": BOX}
    machine = {"sysfs": fake_sysfs(tmp_path, formats), "cpu_id": "GenuineIntel-6-3E-4"}
    assert perf.encode(["unc_q_txl_flits_g1.drs"], **machine) == [(1 << 21 | 0x1800, 0)]
    refusal = perf("stat", "-vv", "-e", "unc_p_delayed_c_state_abort_core0", "true", **machine)
    assert refusal.returncode != 0 and "perf_event_attr" not in refusal.stderr


def test_hostile_text_and_names_reach_perfs_users(perf, tmp_path):
    machine = {"sysfs": fake_sysfs(tmp_path, ARM), "cpu_id": "0x000000007f0f0010"}
    shown = {each["EventName"]: each["BriefDescription"] for each in perf.listed(**machine)}
    for text, expected in {
        '"': '"',
        "\\": "\\",
        "\\n": "\\n",
        "\\000": "\\ 000",
        "*/": "* /",
        "\n": " ",
    }.items():
        assert shown[f"e{HOSTILE.index(text)}"] == f"a{expected}z"
    names = [*(f"e{n}" for n in range(len(HOSTILE))), "_0first", "a_b_c"]
    codes = [*range(0xC0, 0xC0 + len(HOSTILE)), 0x100, 0x101]
    assert perf.encode(names, **machine) == [(code, 0) for code in codes]


@pytest.mark.parametrize(
    ("model", "cpu_id"),
    [
        ("cortex-a72", MIDRS["cortex-a72"]),
        ("skylake", "GenuineIntel-6-5E-1"),
        ("lunarlake", "GenuineIntel-6-BD-1"),
    ],
)
def test_the_command_that_show_prints_counts_the_event(perf, workspace, tmp_path, model, cpu_id):
    table = workspace.pmu(model)
    units = {name: unit for name, unit in table.units.items() if unit.format and name != "cbox_0"}
    sysfs = fake_sysfs(tmp_path, {unit.kernel_name: unit.format for unit in units.values()})
    for each in {each.unit: each for each in table.emitted() if each.unit in units}.values():
        *_, selector = shlex.split(perf_json.speller(table)(each))
        assert perf.encode([selector], sysfs=sysfs, cpu_id=cpu_id) == [table.config(each)[:2]]


@pytest.mark.parametrize("model", ["cortex-a72", "neoverse-n2", "skylake", "lunarlake"])
def test_perf_reads_the_sysfs_target(perf, workspace, model):
    workspace.emit(["sysfs"], pmu=model)
    table, tree = workspace.pmu(model), workspace.root / "generated/sysfs" / model
    expected = {
        f"{table.units[each.unit].kernel_name}/{each.name.lower()}/": table.config(each)[:2]
        for each in table.emitted()
        if table.config(each) and each.name not in ("SW_INCR", "CHAIN")  # as the kernel leaves them out
    }
    # No table fits this id, so every name comes from the tree.
    configs = perf.encode(list(expected), sysfs=tree, cpu_id="Nobody-0-0-0")
    assert len(expected) > 80
    assert dict(zip(expected, configs, strict=True)) == expected


def machine_of(core, folder):
    """A sysfs with the PMUs of a model, and the events that their drivers supply."""
    formats = {
        unit.kernel_name + "_0" * (unit.kind == "uncore"): unit.format
        for unit in core.units.values()
        if unit.kernel_name and unit.format
    }
    topdown = [
        "retiring",
        "bad-spec",
        "fe-bound",
        "be-bound",
        "heavy-ops",
        "br-mispredict",
        "fetch-lat",
        "mem-bound",
    ]
    residencies = [f"c{state}-residency" for state in range(1, 11)]
    supplied = {
        "msr": ["tsc", "aperf", "smi"],
        "power": ["energy-pkg", "energy-ram"],
        "cstate_core": residencies,
        "cstate_pkg": residencies,
        "cpu_core" if "cpu_core" in formats else "cpu": [f"topdown-{each}" for each in topdown],
    }
    fake_sysfs(folder, {name: {"event": "config:0-7"} for name in supplied} | formats)
    lists = ("package_cpus", "die_cpus", "core_cpus", "core_siblings", "thread_siblings")
    write_files(folder / "devices/system/cpu/cpu0/topology", {f"{each}_list": "0\n" for each in lists})
    for name, events in supplied.items():
        device = folder / "bus/event_source/devices" / name
        write_files(device, {f"events/{each}": f"event={code:#x}\n" for code, each in enumerate(events, 1)})
        if name not in formats:
            (device / "cpus").rename(device / "cpumask")
    return folder


def test_perf_parses_every_metric_of_intels_and_opens_its_events(perf, workspace, tables, tmp_path):
    tried, failed = 0, {}
    for path in sorted(tables.glob("x86/*/*metrics.json")):
        core = workspace.pmu(path.parent.name)
        if releases.linux_for(core.id, None)["version"] != "6.12":
            continue  # its tables are for a later perf
        cpu_id = re.sub(r"\[(.)\w*\]$", r"\1", core.cpu.cpu_ids[0])
        machine = {
            "sysfs": machine_of(core, tmp_path / core.id),
            "cpu_id": cpu_id if cpu_id.count("-") == 3 else f"{cpu_id}-0",
        }
        names = sorted({each["MetricName"] for each in json.loads(path.read_text())})
        log = perf("stat", "-vv", "-a", "-M", ",".join(names), "true", **machine).stderr
        tried += len(names)
        if "perf_event_attr:" not in log:  # perf opens nothing until it has parsed everything
            failed[core.id] = log[-400:]
    assert not failed and tried > 5000
    assert "perf_event_attr:" not in perf("stat", "-vv", "-M", "no_such_metric", "true", **machine).stderr


def test_perf_parses_every_metric_of_arms_and_opens_its_events(perf, workspace, tables, tmp_path):
    sysfs, tried = fake_sysfs(tmp_path, ARM), 0
    for path in sorted(tables.glob("arm64/*/*/metrics.json")):
        names = [each.get("MetricName") or each["ArchStdEvent"] for each in json.loads(path.read_text())]
        midr = f"{int(workspace.pmu(path.parent.name).cpu.cpu_ids[0], 16):#018x}"
        log = perf("stat", "-vv", "-M", ",".join(names), "true", sysfs=sysfs, cpu_id=midr).stderr
        assert "perf_event_attr:" in log, log[-400:]
        tried += len(names)
    assert tried > 200
