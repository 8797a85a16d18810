"""Updates of libpfm4 4.13 and of the 2026 library, proved by building them and running their own tests."""

import re
import shutil

import pytest

from evgen import Workspace
from evgen.codegen import EmitOptions, libpfm
from evgen.model import Cpu, Unit
from evgen.system.errors import InputError
from tests.builders import contents, event, pmu, snapshot, stored
from tests.libpfm.library import Library, compile_source, run
from tests.update.helpers import commit_all, git, reasons, updated


@pytest.fixture(scope="module")
def releases(corpus, consumers):
    return {"4.13": consumers / "libpfm4", "2026": corpus / "libpfm4-2026"}


@pytest.fixture(scope="module")
def everything(corpus, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("everything"))
    lists = [corpus / each for each in ("arm-data", "arm-telemetry", "gator")]
    workspace.ingest([*lists, *corpus.glob("intel/*/events/*_core.json"), *corpus.glob("trm/cortex-a55_*")])
    return workspace


def checkout(source, folder):
    tree = shutil.copytree(source, folder / "libpfm4", ignore=shutil.ignore_patterns("*.o", "*.a", "python"))
    run("chmod", "-R", "u+w", tree)
    return tree


def validate(tree, arch):
    """Build a copy, and return what the library's own tests print. They fail on any wrong vector."""
    built = shutil.copytree(tree, tree.with_name(arch))
    for part in ("lib", "tests"):
        run(
            "make",
            "-C",
            built / part,
            f"ARCH={arch}",
            "CONFIG_PFMLIB_SHARED=n",
            "OPTIM=-O0",
            "DBG=-Wall -Werror",
        )
    output = run(built / "tests/validate", "-A")
    assert "All tests passed" in output
    return output


@pytest.mark.parametrize("release", ["4.13", "2026"])
def test_a_mended_library_with_a_new_core_passes_its_own_tests(everything, releases, tmp_path, release):
    tree = checkout(releases[release], tmp_path)
    mended = everything.update(tree, fix_only=True, rename=True, remove=True)
    assert "tests/validate_x86.c" in mended.files and "INT_SPEC" not in {e.old for e in mended.changes}
    assert not any("test vector" in each.reason for each in mended.left_alone)
    added = updated(everything, tree, pmu="c1-pro")
    assert b"do not edit" not in added.patch and b".num_cntrs\t\t= 31," in added.patch
    assert "arm_c1_pro::" not in validate(tree, "arm64")  # a vector that is skipped is named
    validate(tree, "x86_64")


def test_the_2026_library_raises_no_known_false_alarm(everything, releases):
    findings = everything.audit(releases["2026"] / "lib/events/arm_cortex_a55_events.h")
    assert [each for each in findings if each.severity == "error"] == []
    findings = everything.audit(releases["2026"] / "lib/events/intel_adl_glc_events.h")
    wrong = {each.event for each in findings if each.severity == "error"}
    assert "CPU_CLK_UNHALTED.C01" in wrong and not any(each.startswith("TOPDOWN.") for each in wrong)


def test_a_table_is_matched_by_its_cpu_id_whatever_it_is_called(releases, tmp_path):
    tree = checkout(releases["2026"], tmp_path)
    source = tree / "lib/pfmlib_arm_armv9.c"
    for name in ("arm_x4", "arm_hunter"):
        source.write_text(re.sub('"arm_x4"', f'"{name}"', source.read_text()))
        (tmp_path / name).mkdir()
        workspace = Workspace(tmp_path / name)
        workspace.ingest([tree / "lib/events/arm_cortex_x4_events.h"])
        assert [each.id for each in workspace.pmus()] == ["cortex-x4"]


def test_so_is_the_table_of_a_core_that_only_the_workspace_knows(releases, tmp_path):
    tree, ours = checkout(releases["2026"], tmp_path), Cpu("vera", "Vera", "armv9-a", "Us", ("0x4e0f0100",))
    workspace = stored(tmp_path, snapshot([event("L2_NOVELTY", 0x7F7)], cpu=ours))
    result = updated(workspace, tree)
    assert result.files == ["lib/events/arm_nvidia_olympus_events.h"] and b"L2_NOVELTY" in result.patch


def without_n3(tree):
    """Take Neoverse N3 out, and return the files that had it."""
    patterns = {
        "lib/pfmlib_arm_armv9.c": r"static int\npfm_arm_detect_n3(?s:.*?)\n}\n\n"
        r"|pfmlib_pmu_t arm_n3_support(?s:.*?)\n};\n\n|.*neoverse_n3_events.*\n",
        "tests/validate_arm64.c": r'\t\{ SRC_LINE,\n\s*\.name = "arm_n3::[^}]*\},\n',
        "include/perfmon/pfmlib.h": r".*PFM_PMU_ARM_N3.*\n",
        "lib/pfmlib_priv.h": r".*arm_n3_support.*\n",
        "lib/pfmlib_common.c": r".*arm_n3_support.*\n",
        "docs/Makefile": r".*neoverse_n3.*\n",
    }
    for name, pattern in patterns.items():
        (tree / name).write_text(re.sub(pattern, "", (tree / name).read_text("latin-1")), "latin-1")
    own = ["lib/events/arm_neoverse_n3_events.h", "docs/man3/libpfm_arm_neoverse_n3.3"]
    for name in own:
        (tree / name).unlink()
    return {*patterns, *own}


def test_neoverse_n3_goes_back_as_upstream_added_it(everything, releases, tmp_path):
    tree = checkout(releases["2026"], tmp_path)
    stock = (tree / "lib/events/arm_neoverse_n3_events.h").read_text()
    files = without_n3(tree)
    commit_all(tree)
    (patch,) = everything.update(tree, pmu="neoverse-n3", patches=tmp_path / "out").patches
    git(tree, "am", patch)
    assert git(tree, "log", "-1", "--format=%s").strip() == "Add Arm Neoverse N3 core PMU support"
    assert set(git(tree, "diff", "--name-only", "HEAD~").split()) == files
    for name in ("lib/pfmlib_priv.h", "lib/pfmlib_common.c", "docs/Makefile"):
        assert (tree / name).read_bytes() == (releases["2026"] / name).read_bytes()
    codes = re.findall(r'\.name = "(\w+)",[^}]*?\.code = (\w+)', stock)
    # Upstream also lists two events that only the trace unit sees.
    codes = {name: (int(code, 16), 0) for name, code in codes if name not in ("PMU_OVFS", "PMU_HOVFS")}
    assert len(codes) > 190 and Library(tree, "arm64").encode("arm_n3", codes) == codes


def new_core(root, counters):
    return stored(
        root, snapshot([event("CPU_CYCLES", 0x11)], cpu="cortex-a725", units=[Unit(counters=counters)])
    )


def test_without_a_number_of_counters_no_core_is_added(releases, tmp_path):
    tree, workspace = checkout(releases["2026"], tmp_path), new_core(tmp_path, None)
    before = contents(tree)
    with pytest.raises(
        InputError, match=r"`counters = N` under `\[pmu\]` in sources/cortex-a725/corrections"
    ):
        workspace.update(tree, pmu="cortex-a725")
    assert contents(tree) == before
    (tmp_path / "sources/cortex-a725/corrections.toml").write_text("[pmu]\ncounters = 20\n")
    assert b".num_cntrs\t\t= 20," in workspace.update(tree, pmu="cortex-a725").patch


@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        ("lib/pfmlib_arm_priv.h", "arm_cpuid_t *match_attr)", "int flags)", "detects arm_olympus in a way"),
        (
            "lib/pfmlib_arm_armv9.c",
            ".part = 0x10 }",
            ".part = 0x10, .rev = 1 }",
            "detects arm_olympus in a way",
        ),
        ("lib/pfmlib_arm_armv9.c", "\t.max_encoding", "\t.slots = 5,\n\t.max_encoding", "has `.slots`"),
        (
            "lib/pfmlib_arm.c",
            "#include <stdlib.h>",
            "/**/ int x = PFM_PMU_ARM_OLYMPUS;",
            "also registered in",
        ),
        ("lib/pfmlib_common.c", "\t&arm_", "\tPMU arm_", "pfmlib_common.c registers"),
    ],
)
def test_a_library_with_an_unknown_idiom_is_refused(releases, tmp_path, file, old, new, reason):
    tree = checkout(releases["2026"], tmp_path)
    (tree / file).write_text((tree / file).read_text("latin-1").replace(old, new), "latin-1")
    result = new_core(tmp_path, 6).update(tree)
    assert reason in reasons(result)["cortex-a725"] and not result.files


@pytest.mark.parametrize("wanted", [None, "4.13", "2026"])
def test_an_emitted_descriptor_compiles_in_each_release_that_it_is_for(releases, tmp_path, wanted):
    files = libpfm.generate(
        pmu([event("CPU_CYCLES", 0x11)], cpu="thunderx"), EmitOptions(libpfm=wanted)
    ).files
    (tmp_path / "events").mkdir()
    for name, text in files.items():
        (tmp_path / ("events" if name.endswith(".h") else "") / name).write_text(text)
    assert ("#ifdef" in files["pfmlib_arm_thunderx.c"]) == (wanted is None)
    for release in [wanted] if wanted else releases:
        compile_source(releases[release], tmp_path / "pfmlib_arm_thunderx.c", "-DPFM_PMU_ARM_THUNDERX=1")


def test_emit_leaves_out_only_the_descriptor_for_lack_of_a_counter_count():
    output = libpfm.generate(pmu([event("A", 0xC0)], cpu="cortex-a725", units=[Unit()]), EmitOptions())
    assert list(output.files) == ["arm_cortex_a725_events.h"] and "`counters = N`" in output.notes[0]


def test_a_core_that_only_the_later_release_has_needs_no_descriptor_there():
    model = pmu([event("A", 0xC0)], cpu="neoverse-v3")
    (text,) = libpfm.generate(model, EmitOptions(libpfm="2026")).files.values()
    assert "arm_neoverse_v3_pe[]" in text and len(libpfm.generate(model, EmitOptions()).files) == 3
