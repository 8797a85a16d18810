"""The output follows the configured inputs, and nothing else."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evgen import InputError, Workspace
from tests.builders import EXAMPLES, contents
from tests.gate.projects import CONFIG, arm_list, intel_list, names, synced, write

SKYLAKE = "vendor/skylake_core.json"
MANUAL = (EXAMPLES / "kestrel-1_trm.pdf").read_bytes()


def umask(workspace):
    table = workspace.root / "generated/perf-json/x86/skylake/other.json"
    return json.loads(table.read_text())[0]["UMask"]


def test_an_older_revision_that_is_put_back_counts_again(tmp_path, evgen):
    workspace = synced(tmp_path, {SKYLAKE: intel_list(99, 0x11)})
    write(tmp_path, {SKYLAKE: intel_list(59, 0x3F)})
    change = "L2.MISS: event=0x24,umask=0x11 -> event=0x24,umask=0x3f"
    assert change in evgen("check", status=1).stdout
    assert change in evgen("check", "--json", status=1).stdout
    said = evgen("sync").stdout
    assert change in said and "removed   sources/skylake/intel-skylake_core-99.json" in said
    assert umask(workspace) == "0x3f" and workspace.check().ok


def test_a_review_names_an_events_lesser_changes_too(tmp_path):
    workspace = synced(tmp_path, {SKYLAKE: intel_list(1, 1, SampleAfterValue="100")})
    write(tmp_path, {SKYLAKE: intel_list(2, 1, SampleAfterValue="200", PEBS="1")})
    found = [(each.event, each.old, each.new) for each in workspace.check().differences]
    assert found == [("L2.MISS", "precise no", "able"), ("L2.MISS", "period 100", "200")]


def test_a_deleted_input_takes_its_tables_along(tmp_path):
    workspace = synced(tmp_path, {SKYLAKE: intel_list(1, 1), "vendor/wren.json": arm_list("Wren")})
    (tmp_path / "vendor/wren.json").unlink()
    assert not workspace.check().ok
    workspace.sync()
    assert not [name for name in contents(tmp_path) if "wren" in name] and workspace.check().ok


@pytest.mark.parametrize("order", [("ingest", "sync"), ("sync", "ingest")])
def test_what_the_user_ingested_is_never_retired(tmp_path, order):
    workspace = write(tmp_path, {"evgen.toml": CONFIG, SKYLAKE: intel_list(99, 0x11)})
    for step in order:
        workspace.sync() if step == "sync" else workspace.ingest(tmp_path / SKYLAKE)
    write(tmp_path, {SKYLAKE: intel_list(59, 0x3F)})
    warnings = workspace.sync().ingested.warnings
    assert (tmp_path / "sources/skylake/intel-skylake_core-99.json").exists()
    assert umask(workspace) == "0x3f" and any("core-99.json: not used" in each for each in warnings)
    assert workspace.check().ok


def test_an_edited_snapshot_is_not_retired(tmp_path):
    workspace = synced(tmp_path, {SKYLAKE: intel_list(99, 0x11)})
    snapshot = tmp_path / "sources/skylake/intel-skylake_core-99.json"
    snapshot.write_text(snapshot.read_text().replace("0x11", "0x12"))
    before = contents(write(tmp_path, {SKYLAKE: intel_list(59, 0x3F)}).root)
    with pytest.raises(InputError, match="it was edited; move or delete it"):
        workspace.sync()
    assert contents(tmp_path) == before and not workspace.check().ok


@pytest.mark.parametrize("configured", ["vendor", "vendor/trm.pdf"])
@pytest.mark.parametrize("absent", ["vendor", "vendor/trm.pdf"])
def test_a_manual_that_is_merely_absent_keeps_its_snapshot(tmp_path, configured, absent):
    workspace = synced(tmp_path, {"vendor/trm.pdf": MANUAL}, CONFIG.replace("vendor", configured))
    subprocess.run(["rm", "-r", tmp_path / absent], check=True)
    result = workspace.sync()
    assert result.changes == [] and tmp_path / "vendor/trm.pdf" in result.absent and workspace.check().ok


def test_an_absent_manual_is_retired_only_when_no_input_can_be_it(tmp_path):
    workspace = synced(
        tmp_path, {"trm.pdf": MANUAL, SKYLAKE: intel_list(1, 1)}, CONFIG + '[[input]]\npath="trm.pdf"'
    )
    (tmp_path / "trm.pdf").unlink()
    assert write(tmp_path, {"evgen.toml": CONFIG + '[[input]]\npath="renamed.pdf"'}).sync().changes == []
    write(tmp_path, {"evgen.toml": CONFIG}).sync()
    assert [each.id for each in workspace.pmus()] == ["skylake"]


@pytest.mark.parametrize(
    ("example", "given", "edited", "old", "new"),
    [
        ("intel", "mapfile.csv", "KSL/events/kestrellake_core.json", 'Counter": "0,1', 'Counter": "1'),
        ("intel", "KSL/events/kestrellake_core.json", "mapfile.csv", "6-FE", "6-FD"),
        ("gator", "events-Kestrel-1.xml", "pmus.xml", "7e1", "7e2"),
    ],
)
def test_check_sees_a_file_that_an_input_only_refers_to(tmp_path, example, given, edited, old, new):
    shutil.copytree(EXAMPLES / example, tmp_path / "vendor")
    workspace = synced(tmp_path, {}, CONFIG.replace("vendor", f"vendor/{given}"))
    text = (tmp_path / "vendor" / edited).read_text()
    assert old in text
    write(tmp_path, {f"vendor/{edited}": text.replace(old, new)})
    assert not workspace.check().ok


def test_an_edited_leftover_stays_and_keeps_the_check_red(tmp_path, evgen):
    workspace = synced(tmp_path, {SKYLAKE: intel_list(1, 1), "vendor/wren.json": arm_list("Wren")})
    header = tmp_path / "generated/libpfm/arm_wren_events.h"
    header.write_text(header.read_text() + "/* my work */\n")
    (tmp_path / "vendor/wren.json").unlink()
    assert "kept      generated/libpfm/arm_wren_events.h" in evgen("sync").stdout
    assert names(tmp_path.rglob("*wren*"), tmp_path) == ["generated/libpfm/arm_wren_events.h"]
    assert "orphaned  generated/libpfm/arm_wren_events.h" in evgen("check", status=1).stdout
    header.rename(header.with_name("mine.h"))
    workspace.sync()
    assert workspace.check().ok and header.with_name("mine.h").exists()


def test_emit_names_every_removal_however_many(tmp_path, evgen):
    many = {f"E{code}": code for code in range(0xC0, 0xF0)}
    workspace = write(tmp_path, {"wren.json": arm_list("Wren", **many)})
    workspace.ingest(tmp_path / "wren.json")
    workspace.emit("sysfs")
    write(tmp_path, {"wren.json": arm_list("Wren")}).ingest(tmp_path / "wren.json")
    assert evgen("emit", "-t", "sysfs").stdout.count("removed   ") == len(many)


def test_a_clone_with_crlf_line_ends_is_in_sync(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "a/vendor", ignore=shutil.ignore_patterns("*.pdf", "*.py*"))
    first = synced(tmp_path / "a", {}, CONFIG + '[[target]]\nname = "sysfs"')
    for copied in ("libpfm", "perf-json"):
        shutil.copytree(first.root / "generated" / copied, first.root / "vendor" / copied)
    first.sync()
    script = """cd a && git init -q && git add -A
        git -c user.name=a -c user.email=a@example.org commit -qm a
        git clone -q -c core.autocrlf=true . ../b"""
    subprocess.run(script, shell=True, cwd=tmp_path, check=True)
    clone = Workspace(tmp_path / "b")
    assert b"\r\n" in (clone.root / "vendor/arm-data/kestrel-1.json").read_bytes()
    assert clone.check().ok and clone.sync().changes == []
    shutil.rmtree(clone.root / "vendor/intel")
    shutil.rmtree(clone.root / "vendor/perf-json")
    shutil.rmtree(clone.root / "vendor/libpfm")
    assert clone.sync().emitted.kept == [] and not (clone.root / "sources/kestrellake").exists()


# Each file, and the contents that it may have. None deletes it.
VERSIONS = {
    SKYLAKE: [intel_list(59, 0x3F), intel_list(99, 0x11), intel_list(59, 0x41), None],
    "vendor/more/skylake_uncore.json": [intel_list(1, 1, Unit="CBO"), intel_list(2, 2, Unit="CBO"), None],
    "vendor/wren.json": [
        arm_list("Wren", "0x007e2"),
        arm_list("Wren", "0x007e3", L1D_CACHE=4),
        arm_list("Finch", "0x007e2"),
        None,
    ],
    "vendor/lark.json": [arm_list("Lark", OWN=0xC0, A=0xC1), arm_list("Lark", OWN=0xC0, BUS_ACCESS=0x19)],
    "sources/lark/corrections.toml": [
        '[[drop]]\nevent = "OWN"\nold = { code = 0xc0 }\nreason = "Broken."',
        '[[set]]\nevent = "OWN"\nold = { code = 0xc0 }\nnew = { code = 0xc7 }\nreason = "Moved."',
        None,
    ],
    "evgen.toml": [CONFIG, CONFIG.replace("libpfm", "gator"), CONFIG.replace('vendor"', 'vendor/lark.json"')],
}
EDITS = st.sampled_from([(name, each) for name, versions in VERSIONS.items() for each in versions])


def files_of(root):
    return {name: data for name, data in contents(root).items() if data is not None}


@settings(max_examples=60)
@given(st.lists(st.lists(EDITS, max_size=3), min_size=1, max_size=6))
def test_any_history_ends_as_a_first_sync_would_and_check_passes_exactly_then(history):
    state = {name: versions[0] for name, versions in VERSIONS.items()}
    with tempfile.TemporaryDirectory() as folder:
        workspace = synced(Path(folder, "lived-in"), state)
        for number, edits in enumerate(history):
            for name, content in edits:
                state[name] = content
                (workspace.root / name).unlink(missing_ok=True)
            present = {name: content for name, content in state.items() if content}
            write(workspace.root, present)
            fresh = files_of(synced(Path(folder, str(number)), present).root)
            assert workspace.check().ok == (files_of(workspace.root) == fresh)
            workspace.sync()
            assert files_of(workspace.root) == fresh and workspace.check().ok
