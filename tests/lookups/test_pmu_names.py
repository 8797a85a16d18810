"""What `--pmu` takes."""

import pytest

from evgen import EvgenError, Workspace
from evgen.formats import cpu_names
from tests.builders import EXAMPLES, snapshot, stored
from tests.lookups.conftest import ARM, ICELAKE, made_up

ARM_CORE = (
    "processor\t: 0\nCPU implementer\t: 0x41\nCPU variant\t: 0x2\nCPU part\t: {}\nCPU revision\t: 1\n\n"
)


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("icx", ["icelakex"]),
        ("Ice Lake-SP", ["icelakex"]),
        ("GenuineIntel-6-6A-6", ["icelakex"]),
        ("genuineintel-6-6c", ["icelakex"]),
        ("GenuineIntel-6-55-4", ["skylakex"]),
        ("GenuineIntel-6-55-7", ["cascadelakex"]),
        ("GenuineIntel-6-55", ["cascadelakex", "skylakex"]),
        ("adl_grt", ["alderlake"]),
        ("0x410fd0c0", ["neoverse-n1"]),
        ("0x00000000413fd0c1", ["neoverse-n1"]),
        ("arm_n1", ["neoverse-n1"]),
        ("armv8_cortex_a76", ["cortex-a76"]),
        ("red kite", ["kite"]),
        ("0x7f2f0013", ["kite"]),
        ("AuthenticAMD-23-1-2", ["amdzen1"]),
        ("Zen 3", ["amdzen3"]),
        ("0x004e1202", ["power9"]),
        ("0x489-0x8000000000000007-0x4210427", ["bullet"]),
        ("IBM,8561,703,T01,3.6,002f", ["cf_z15"]),
        (["n1", "icx", "neoverse-n1"], ["neoverse-n1", "icelakex"]),
    ],
)
def test_a_pmu_has_many_names(cores, name, ids):
    assert [each.id for each in cores.pmus(name)] == ids


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("spr", "'spr' is sapphirerapids, which is not in"),
        ("AuthenticAMD-25-11-1", "is amdzen4, which is not in"),
        ("GenuineIntel-6-55", "name one of them"),
        ("icelkex", "did you mean icelakex"),
        ("", "unknown PMU"),
    ],
)
def test_a_wrong_name_is_explained(cores, name, problem):
    with pytest.raises(EvgenError, match=problem):
        cores.pmu(name)


@pytest.mark.parametrize(
    ("cpuinfo", "ids"),
    [
        ("vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 85\nstepping\t: 11\n", ["cascadelakex"]),
        ("vendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 33\nstepping\t: 0\n", ["amdzen3"]),
        (ARM_CORE.format("0xd05") * 2 + ARM_CORE.format("0xd0b"), ["cortex-a55", "cortex-a76"]),
        ("cpu\t\t: POWER9\nrevision\t: 2.2 (pvr 004e 1202)\n", ["power9"]),
        ("mvendorid\t: 0x489\nmarchid\t\t: 0x8000000000000007\nmimpid\t\t: 0x4210427\n", ["bullet"]),
    ],
)
def test_host_is_each_kind_of_core_of_the_machine(cores, tmp_path, monkeypatch, cpuinfo, ids):
    (tmp_path / "cpuinfo").write_text(cpuinfo)
    monkeypatch.setattr(cpu_names, "CPUINFO", tmp_path / "cpuinfo")
    monkeypatch.delenv("PERF_CPUID", raising=False)
    assert [each.id for each in cores.pmus("host")] == ids


def test_the_option_is_repeatable(cores, evgen, tmp_path):
    both = "-C", cores.root, "--pmu", "n1", "--pmu", "host"
    machine = {"PERF_CPUID": "0x410fd050"}
    listed = evgen("list", "CPU_CYCLES", *both, env=machine).stdout
    assert [line.split()[0] for line in listed.splitlines()] == ["neoverse-n1", "cortex-a55"]
    evgen("emit", "-t", "csv", "--out", "out", *both, env=machine)
    assert sorted(each.stem for each in tmp_path.glob("out/csv/*.csv")) == ["cortex-a55", "neoverse-n1"]


@pytest.fixture
def tree(tmp_path):
    """perf's tables of three cores."""
    lists = [made_up(each, ARM) for each in ("cortex-a55", "cortex-a76")]
    (tmp_path / "first").mkdir()
    stored(tmp_path / "first", *lists, made_up("icelakex", ICELAKE[:4])).emit("perf-json")
    return tmp_path / "first/generated/perf-json"


def test_ingest_chooses_by_any_name(tree, tmp_path):
    workspace = Workspace(tmp_path)
    with pytest.raises(EvgenError, match="no events of spr in"):
        workspace.ingest(tree, pmu=["icx", "spr"])
    workspace.ingest(tree, pmu="icx")
    assert workspace.catalog.ids() == ["icelakex"]
    workspace.ingest(tree, pmu=["Ice Lake-SP", "0x411fd051"])
    assert workspace.catalog.ids() == ["cortex-a55", "icelakex"]


def test_a_nameless_source_keeps_the_users_own_word(tmp_path):
    workspace = Workspace(tmp_path)
    for name in ("x1", "0x410fd0c0"):
        workspace.ingest(EXAMPLES / "kestrel-2_events.csv", pmu=name)
    assert workspace.catalog.ids() == ["neoverse-n1", "x1"]
    assert workspace.pmu("x1").id == "x1"


def test_audit_and_update_take_several(tree, tmp_path):
    lists = [snapshot([*ARM, ICELAKE[1]], each) for each in ("cortex-a55", "cortex-a76")]
    workspace = stored(tmp_path, *lists, made_up("icelakex", ICELAKE[:5]))
    assert {each.pmu for each in workspace.audit(tree, pmu=["a55", "icx"])} == {"cortex-a55", "icelakex"}
    changes = workspace.update(tree, pmu=["a55", "icx"], dry_run=True).changes
    assert {pmu_id for each in changes for pmu_id in each.pmus} == {"cortex-a55", "icelakex"}
