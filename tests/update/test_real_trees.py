"""Updates of Debian's Linux and libpfm4, proved on the rebuilt programs."""

import functools
import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evgen import Workspace
from tests.builders import contents
from tests.core.test_docs import blocks, check_session
from tests.libpfm.library import Library, copy_tree
from tests.perf.real_perf import Perf, fake_sysfs, stock_tables
from tests.update.helpers import changed_lines, updated

MANUALS = {"a76": "cortex-a76_*", "a78": "cortex-a78_*", "n2": "neoverse-n2_102099_*"}
INTEL = {"spr": "SPR", "hsx": "HSX", "skl": "SKL"}
TOPDOWN = {"BACKEND_BOUND": 0x02A4, "BAD_SPEC": 0x04A4, "BR_MISPREDICT": 0x08A4, "MEMORY_BOUND": 0x10A4}
N2 = "0x00000000410fd490"


@pytest.fixture(scope="module")
def workspaces(corpus, tmp_path_factory):
    """One for each manual and each of Intel's models."""
    inputs = {name: sorted(corpus.glob(f"trm/{pattern}")) for name, pattern in MANUALS.items()}
    inputs |= {name: [corpus / "intel" / folder] for name, folder in INTEL.items()}
    made = {name: Workspace(tmp_path_factory.mktemp(name)) for name in inputs}
    for name, workspace in made.items():
        workspace.ingest(inputs[name])
    return made


def kernel(consumers, folder, *parts):
    """A partial checkout, with all of perf's tables or some folders of them."""
    arch = folder / "linux/tools/perf/pmu-events/arch"
    for part in parts or [""]:
        shutil.copytree(stock_tables(consumers) / part, arch / part)
    return folder / "linux", arch


def size(result):
    return result.lines_added, result.lines_removed


def test_a_table_that_agrees_with_its_manual_keeps_every_byte(workspaces, consumers, tmp_path, evgen):
    tree, _ = kernel(consumers, tmp_path)
    before = contents(tree)
    result = evgen("-C", workspaces["a76"].root, "update", tree)
    assert (result.stdout, result.stderr) == ("", "Nothing to change.\n")
    assert contents(tree) == before


def test_libpfm4_encodes_sapphire_rapids_rightly_after_an_update(workspaces, consumers, tmp_path):
    workspace, tree = workspaces["spr"], copy_tree(consumers / "libpfm4", tmp_path / "libpfm4")
    header = tree / "lib/events/intel_spr_events.h"
    stock = header.read_text()
    narrow = workspace.update(tree, fix_only=True, events=["TOPDOWN"], dry_run=True)
    assert (len(narrow.changes), narrow.lines_added, narrow.lines_removed) == (4, 12, 8)
    assert size(narrow) == (12, 8)
    assert updated(workspace, tree, fix_only=True).files == ["lib/events/intel_spr_events.h"]
    gone, come = changed_lines(stock, header.read_text())
    assert len(gone) <= len(come) < 25
    topdown = header.read_text().partition("intel_spr_topdown[]")[2].partition("};")[0]
    assert re.findall(r"ucntmsk = (\w+)", topdown) == ["0xffull", "0x1ull", "0x1ull", "0xffull"]

    # With every other kind of change on top, the library still has all its names, and the new ones.
    more = workspace.update(tree, counters=True, rename=True, reword=True)
    assert "wrong-counters" not in {each.rule for each in workspace.audit(header)}
    library = Library(tree, "x86_64")
    library.validate("spr")
    names = {f"TOPDOWN:{name}_SLOTS": (config, 0) for name, config in TOPDOWN.items()}
    names["TOPDOWN:SLOTS"] = (0x0400, 0)
    pmu = workspace.pmu("sapphirerapids")
    added = {each.event for each in more.changes if each.action == "add"}
    names |= {
        each.name.replace(".", ":", 1).replace(".", "_"): pmu.config(each)[:2]
        for each in pmu.events
        if each.name in added
    }
    assert len(added) > 20 and library.encode("spr", names) == names


def test_libpfm4_still_validates_when_its_older_tables_are_updated(corpus, consumers, tmp_path):
    workspace, tree = Workspace(tmp_path), copy_tree(consumers / "libpfm4", tmp_path / "libpfm4")
    workspace.ingest([corpus / "intel" / each for each in ("GLM", "SLM", "KNL")])
    assert "OFFCORE_RESPONSE" not in [each.event for each in updated(workspace, tree, counters=True).changes]
    library = Library(tree, "x86_64")
    for name in ("glm", "slm", "knl"):
        library.validate(name)
    cycles = {"": 0x3C, ":CORE_P": 0x3C, ":REF": 0x13C, ":CORE": 0x200, ":REF_TSC": 0x300}
    right = {f"CPU_CLK_UNHALTED{umask}": (config, 0) for umask, config in cycles.items()}
    assert library.encode("glm", right) == right


def test_one_command_adds_a_core_to_libpfm4(workspaces, consumers, tmp_path):
    workspace, tree = workspaces["a78"], copy_tree(consumers / "libpfm4", tmp_path / "libpfm4")
    result = updated(workspace, tree)
    assert size(result) == (783, 0)
    assert result.lines_removed == 0 and "pages 410-" in " ".join(result.message.split())
    library = Library(tree, "arm64")
    library.validate("arm_ac78")
    codes = {each.name: (each.code, 0) for each in workspace.pmu("cortex-a78").emitted()}
    assert len(codes) > 100 and library.encode("arm_ac78", codes) == codes
    assert workspace.audit(tree, pmu="cortex-a78") == []


def test_perf_gains_extsel_and_a_cpu_that_was_removed(workspaces, consumers, tmp_path):
    tree, arch = kernel(consumers, tmp_path, "arm64", "x86/haswellx")
    rows = (stock_tables(consumers) / "x86/mapfile.csv").read_text()
    (arch / "x86/mapfile.csv").write_text(rows)
    mended = updated(workspaces["hsx"], tree, fix_only=True)
    assert size(mended) == (125, 5)
    assert set(re.findall(rb'(?m)^[-+] (?!.*"Metric).*', mended.patch)) == {b'+        "ExtSel": "1",'}

    shutil.rmtree(arch / "arm64/arm/neoverse-n2-v2")
    mapfile = arch / "arm64/mapfile.csv"
    mapfile.write_text(re.sub(r".*neoverse-n2-v2.*\n", "", mapfile.read_text()))
    assert size(updated(workspaces["n2"], tree)) == (647, 0)
    assert f"cortex-x2,core\n{N2},v1,arm/neoverse-n2,core\n" in mapfile.read_text()

    perf = Perf(consumers, tmp_path / "build").build(arch)
    qpi = workspaces["hsx"].pmu("haswellx").units["qpi"].format
    haswell = {"sysfs": fake_sysfs(tmp_path / "x86", {"uncore_qpi_0": qpi}), "cpu_id": "GenuineIntel-6-3F-0"}
    assert perf.encode(["unc_q_txl_flits_g1.drs"], **haswell) == [(1 << 21 | 0x1800, 0)]
    neoverse = {
        "sysfs": fake_sysfs(tmp_path / "arm", {"armv8_pmuv3_0": {"event": "config:0-15"}}),
        "cpu_id": N2,
    }
    codes = {each.name.lower(): (each.code, 0) for each in workspaces["n2"].pmu("neoverse-n2").emitted()}
    assert len(codes) > 140 and {each["EventName"] for each in perf.listed(**neoverse)} >= set(codes)
    assert perf.encode(list(codes), **neoverse) == list(codes.values())


def test_the_guide_shows_what_happens(corpus, consumers, tmp_path):
    copy_tree(consumers / "libpfm4", tmp_path / "libpfm4")
    (tmp_path / "perfmon").symlink_to(corpus / "intel")
    shutil.copy(next(corpus.glob(f"trm/{MANUALS['a78']}")), tmp_path / "cortex-a78_trm.pdf")
    for kind, text in blocks("docs/upstream.md"):
        if kind == "console":
            check_session(text, tmp_path)
        else:
            assert text in (tmp_path / "topdown.patch").read_text()
    assert "0x04a4ull" in (tmp_path / "libpfm4/lib/events/intel_spr_events.h").read_text()


def complaints(workspace, tree):
    return {(each.rule, each.event) for each in workspace.audit(tree) if each.severity != "note"}


def perf_entries(folder):
    """(file, start, end, values) of each event, in files that are laid out as the kernel's are."""
    return [
        (path, *match.span(), values)
        for path in sorted(folder.glob("*.json"))
        for match in re.finditer(r"(?ms)^    \{$.*?^    \},\n", path.read_text())
        if {"EventName", "ArchStdEvent"} & set(values := json.loads(match[0].rstrip(",\n")))
        and "MetricExpr" not in values
    ]


@pytest.mark.parametrize(("name", "model"), [("a76", "arm64/arm/cortex-a76"), ("skl", "x86/skylake")])
@settings(max_examples=12)
@given(data=st.data())
def test_random_damage_to_perfs_tables_is_undone(workspaces, consumers, tmp_path_factory, name, model, data):
    workspace, tree, top = workspaces[name], tmp_path_factory.mktemp("perf") / "arch", model.split("/")[0]
    shutil.copytree(stock_tables(consumers) / model, tree / model, ignore=shutil.ignore_patterns("*metric*"))
    for path in (stock_tables(consumers) / top).glob("*.*"):
        shutil.copy(path, tree / top)
    pristine, before = contents(tree), complaints(workspace, tree)
    vendors = {each.name.upper() for each in next(workspace.pmus()).emitted() if each.state == "ok"}
    candidates = [
        each
        for each in perf_entries(tree / model)
        if (own := each[3].get("EventName") or each[3]["ArchStdEvent"]).upper() in vendors
        and not re.match("SW_INCR|INST_RETIRED.ANY|CPU_CLK_UNHALTED", own)  # left out or overridden by perf
    ]
    indexes = data.draw(st.sets(st.integers(0, len(candidates) - 1), min_size=1, max_size=8))
    dropped = []
    for path, start, end, values in (candidates[index] for index in sorted(indexes, reverse=True)):
        text, key = path.read_text(), data.draw(st.sampled_from([None, "EventCode", "UMask"]))
        if key in values and "," not in values[key]:
            wrong = int(values[key], 0) ^ data.draw(st.integers(1, 0xFF))
            entry = text[start:end].replace(f'"{key}": "{values[key]}"', f'"{key}": "{wrong:#x}"')
        else:
            entry = ""
            dropped.append((values.get("EventName") or values["ArchStdEvent"]).upper())
        path.write_text(text[:start] + entry + text[end:])
    damaged = contents(tree)

    result = workspace.update(tree, events=sorted(vendors))
    assert complaints(workspace, tree) == before
    assert sorted(each.event.upper() for each in result.changes if each.action == "add") == sorted(dropped)
    assert len(result.changes) == len(indexes) and result.lines_removed <= len(indexes) - len(dropped)
    for file in result.files:
        gone, _ = changed_lines(damaged[file].decode(), (tree / file).read_text())
        assert set(gone) <= set(changed_lines(pristine[file].decode(), damaged[file].decode())[1]) | {"    }"}
    # The copy was made without its metrics, and those alone are still to come.
    assert set(workspace.update(tree, dry_run=True).files) <= {"x86/skylake/skl-metrics.json"}


@pytest.mark.parametrize(
    ("name", "header"), [("n2", "arm_neoverse_n2_events.h"), ("spr", "intel_spr_events.h")]
)
@settings(max_examples=12)
@given(data=st.data())
def test_random_damage_to_libpfm4s_tables_is_undone(
    workspaces, sound_headers, tmp_path_factory, name, header, data
):
    workspace, (text, before) = workspaces[name], sound_headers(name, header)
    path = tmp_path_factory.mktemp("libpfm") / header
    # Entries with a plain code. No vendor's list could restore a default, or the target of an alias.
    spared = {
        "SW_INCR",
        "CHAIN",
        *re.findall(r'equiv *= "(\w+)', text),
        *(event.partition(".")[2] for _, event in before if event),
    }
    pattern = (
        r'(?m)^\s+\{ ?\.u?name *= "(\w+)",\n(?:[^{}\n]*\n)*?\s+\.u?code *= 0x(\w+?)(?:ull)?,\n[^{}]*\},\n'
    )
    candidates = [
        match
        for match in re.finditer(pattern, text)
        if match[1] not in spared
        and not re.search("DFL|equiv|umasks|LDLAT|FETHR|cntmsk = 0x[1-8]0{8}", match[0])
    ]
    indexes = data.draw(st.sets(st.integers(0, len(candidates) - 1), min_size=1, max_size=5))
    damaged = text
    for match in (candidates[index] for index in sorted(indexes, reverse=True)):
        if data.draw(st.booleans()):
            damaged = damaged[: match.start()] + damaged[match.end() :]
        else:
            wrong = int(match[2], 16) ^ data.draw(st.integers(1, 0x7F)) << (8 if name == "spr" else 0)
            damaged = f"{damaged[: match.start(2)]}{wrong:0{len(match[2])}x}{damaged[match.end(2) :]}"
    path.write_text(damaged)

    result = workspace.update(path)
    assert complaints(workspace, path) <= before
    gone, _ = changed_lines(damaged, path.read_text())
    assert set(gone) <= set(changed_lines(text, damaged)[1]) and len(result.changes) <= len(indexes)
    assert not workspace.update(path, dry_run=True).patch


@pytest.fixture(scope="module")
def sound_headers(workspaces, consumers, tmp_path_factory):
    """A stock header once it is up to date, and what an audit still says of it."""

    @functools.cache
    def sound(name, header):
        path = shutil.copy(consumers / "libpfm4/lib/events" / header, tmp_path_factory.mktemp("sound"))
        workspaces[name].update(path)
        return Path(path).read_text(), complaints(workspaces[name], path)

    return sound
