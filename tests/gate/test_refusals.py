"""Input that must count or be named, and failures that must change nothing."""

import errno
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

from evgen import EvgenError, InputError, Workspace
from tests.builders import EXAMPLES, contents
from tests.gate.projects import CONFIG, arm_list, intel_list, synced, write

WREN = {"vendor/wren.json": arm_list("Wren")}
SNAPSHOT = "sources/wren/arm-data-wren.json"
A76_LIST = "event:0xc0 um:zero minimum:500 name:OWN : Own\n"


@pytest.mark.parametrize(
    ("name", "content", "pmu"),
    [
        ("a76.json", arm_list("Cortex-A76", "0x41d0b"), "cortex-a55"),
        ("a76.json", arm_list("Cortex-A76", "0x41d0b"), "wren"),
        ("lark.json", arm_list("Lark", "0x007e5"), "Cortex-A55"),
        ("arm/armv8-ca57/events", A76_LIST, "cortex-a53"),
        ("arm/armv8-ca57/events", A76_LIST, "wren"),
        ("skylake_core.json", intel_list(1, 1), "haswell"),
        ("skylake_core.json", intel_list(1, 1), "cortex-a55"),
        ("trm.pdf", (EXAMPLES / "kestrel-1_trm.pdf").read_bytes(), "cortex-a55"),
        ("second.json", arm_list("Wren", "0x007e9"), None),
    ],
    ids=lambda value: value if len(value or "") < 30 else "",
)
def test_one_cores_events_never_land_under_anothers_id(tmp_path, name, content, pmu):
    workspace = write(tmp_path, {**WREN, name: content})
    workspace.ingest(tmp_path / "vendor")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"describes .*, but"):
        workspace.ingest(tmp_path / name, pmu=pmu)
    assert contents(tmp_path) == before
    assert workspace.ingest(tmp_path / name, pmu="own-id").stored[0].cpu.id == "own-id"


def test_a_list_that_names_no_known_core_takes_the_users_word(tmp_path):
    workspace = write(tmp_path, {"arm/draft/events": A76_LIST})
    assert workspace.ingest(tmp_path / "arm/draft/events", pmu="cortex-a76").stored[0].cpu.id == "cortex-a76"


@pytest.mark.parametrize(
    "name",
    [
        *(f"wren/{each}" for each in ("corrections.toml.txt", "Corrections.toml", "corrections.TOML")),
        *("wren/correction.toml", "wren/corrections.yaml", "wren/fixes.toml", "wren/old/corrections.toml"),
        *("wren/second.JSON", "wren/second.json.txt", "wren/deeper/second.json", "Wren/corrections.toml"),
        *("corrections.toml", "loose.json", "Cortex A53/arm-data.json"),
    ],
)
def test_a_misplaced_file_in_sources_is_named(tmp_path, name):
    workspace = synced(tmp_path, WREN)
    write(tmp_path, {f"sources/{name}": (tmp_path / SNAPSHOT).read_bytes()})
    for command in (workspace.sync, workspace.check, lambda: workspace.emit("libpfm")):
        with pytest.raises(InputError) as error:
            command()
        assert error.value.path == tmp_path / "sources" / name


def test_notes_backups_and_macos_files_are_passed_over(tmp_path):
    for example in ("intel", "gator"):
        shutil.copytree(EXAMPLES / example, tmp_path / "vendor" / example)
    workspace = synced(tmp_path, {"vendor/perf/a/cache.json": '[{"EventName": "A", "EventCode": "0xc0"}]'})
    forks = {f"{each.parent}/._{each.name}": b"\0\5\26\7\xff" for each in tmp_path.rglob("*")}
    litter = dict.fromkeys(("sources/README.md", "sources/a/corrections.toml~", "sources/a/x.json.orig"), "x")
    result = write(tmp_path, forks | litter).sync()
    assert result.changes == [] and workspace.check().ok
    assert not [each for each in result.ingested.passed_over if "._" in str(each.path)]


@pytest.mark.parametrize("name", ["vendor/LARK.JSON", "vendor/lark.json.txt", "elsewhere/lark.json"])
def test_an_input_counts_in_any_letter_case_and_behind_a_link(tmp_path, name):
    workspace = write(tmp_path, {**WREN, "elsewhere/notes": "", name: arm_list("Lark", "0x007e5")})
    (tmp_path / "vendor/link").symlink_to("../elsewhere")
    (tmp_path / "elsewhere/back").symlink_to("../vendor")
    assert {each.cpu.id for each in workspace.ingest(tmp_path / "vendor").stored} == {"wren", "lark"}


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("intel/mapfile.csv", "Mapfile.csv"),
        ("intel/KSL/events/kestrellake_core.json", "KestrelLake_core.JSON"),
        ("gator/pmus.xml", "PMUs.xml"),
        ("oprofile/arm/armv8-kestrel-1/events", "EVENTS"),
        ("oprofile/arm/armv8-kestrel-1/unit_masks", "unit_masks.txt"),
        ("perf/arm64/wren/bus.json", "bus.JSON"),
    ],
)
def test_an_input_that_its_format_would_not_find_is_named(tmp_path, right, wrong):
    shutil.copytree(EXAMPLES, tmp_path / "vendor")
    table = '[{"EventName": "A", "EventCode": "0xc0"}]'
    write(tmp_path / "vendor/perf/arm64", {"wren/bus.json": table, "mapfile.csv": "#\n0x7e2,v1,wren,core"})
    renamed = (tmp_path / "vendor" / right).rename((tmp_path / "vendor" / right).with_name(wrong))
    with pytest.raises(InputError, match="rename it") as error:
        Workspace(tmp_path).ingest(tmp_path / "vendor")
    assert error.value.path == renamed


@pytest.mark.parametrize("link", ["vendor/more", "sources/lark", "sources/wren/corrections.toml"])
def test_a_link_that_leads_nowhere_is_named(tmp_path, link):
    workspace = synced(tmp_path, WREN)
    (tmp_path / link).symlink_to("gone")
    with pytest.raises(InputError) as error:
        workspace.check()
    assert error.value.path == tmp_path / link


def test_a_manual_inside_a_vendors_tree_is_named(tmp_path):
    shutil.copytree(EXAMPLES / "intel", tmp_path / "vendor")
    shutil.copy(EXAMPLES / "kestrel-1_trm.pdf", tmp_path / "vendor/KSL")
    (passed_over,) = Workspace(tmp_path).ingest(tmp_path / "vendor").passed_over
    assert "trm.pdf: lies in a tree of intel; name it on its own" in str(passed_over)


def test_a_misnamed_configuration_is_named(tmp_path):
    with pytest.raises(InputError, match=r"rename it to evgen\.toml"):
        write(tmp_path, {"Evgen.toml": CONFIG}).check()


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz", "a.tar.xz", "a.tar.bz2", "download"])
def test_an_archive_is_to_be_unpacked(tmp_path, name):
    if "tar" in name:
        with tarfile.open(tmp_path / name, f"w:{name[6:]}") as archive:
            archive.add(EXAMPLES / "kestrel-1_trm.pdf", "trm.pdf")
    else:
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.write(EXAMPLES / "kestrel-1_trm.pdf", "trm.pdf")
    with pytest.raises(InputError, match="an archive; unpack it"):
        Workspace(tmp_path).ingest(tmp_path / name)


@pytest.mark.parametrize("name", ["generated/libpfm/.evgen-libpfm", "sources/wren/.evgen-inputs"])
def test_conflict_markers_in_a_record_say_what_to_do(tmp_path, name):
    workspace = synced(tmp_path, WREN)
    write(tmp_path, {name: "{\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\n}"})
    with pytest.raises(InputError, match=":2: has git's conflict markers; keep either side"):
        workspace.check()


def test_sync_mends_a_snapshot_with_conflict_markers(tmp_path):
    workspace = synced(tmp_path, WREN)
    before = contents(tmp_path)
    write(tmp_path, {SNAPSHOT: "<<<<<<< HEAD\n"}).sync()
    assert contents(workspace.root) == before


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "windows-1252", "UTF-16", "UTF-8"])
def test_xml_is_read_in_its_declared_encoding(tmp_path, encoding):
    text = f"""<?xml version="1.0" encoding="{encoding}"?><counter_set name="ARMv8_Wren_cnt" count="6"/>
        <category name="Wren" counter_set="ARMv8_Wren_cnt">
        <event event="0xc0" title="Wren" name="OWN_WAIT" description="Waits of 1 \xb5s"/></category>"""
    workspace = write(tmp_path, {"events-Wren.xml": text.encode(encoding)})
    workspace.ingest(tmp_path / "events-Wren.xml")
    (found,) = workspace.pmu("wren").events
    assert (found.summary, found.origins[0].line) == ("Waits of 1 \xb5s", 3)


@pytest.mark.parametrize(
    "fault",
    [
        {"evgen.toml": CONFIG + '[[target]]\nname = "kernel-c"\nprefix = "not a symbol"'},
        {"evgen.toml": CONFIG + 'pmus = ["nonesuch"]'},
        {"evgen.toml": CONFIG + 'out = "vendor/wren.json/below"'},
        {"sources/wren/corrections.toml": '[[drop]]\nevent = "GONE"\nold.code = 1\nreason = "x"'},
    ],
)
def test_a_sync_that_fails_in_its_targets_stores_no_snapshot(tmp_path, evgen, fault):
    synced(tmp_path, WREN)
    before = contents(
        write(tmp_path, {SNAPSHOT: "", "vendor/skylake_core.json": intel_list(1, 1), **fault}).root
    )
    evgen("sync", status=2)
    assert contents(tmp_path) == before


def test_a_full_disk_under_out_changes_nothing_and_is_named(tmp_path, monkeypatch):
    workspace = write(tmp_path, {**WREN, "evgen.toml": CONFIG + 'out = "mounted/deep"', "mounted/theirs": ""})
    before, room, rename, copy = contents(tmp_path), [1], os.rename, shutil.copy

    def rename_within_one_disk(source, target):
        if "mounted" in str(target):
            raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))
        rename(source, target)

    def copy_until_full(source, target):
        copy(source, target)
        if not room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        room.pop()

    monkeypatch.setattr(os, "rename", rename_within_one_disk)
    monkeypatch.setattr(shutil, "copy", copy_until_full)
    with pytest.raises(EvgenError, match=r"mounted/deep/\S+: cannot write: no space left"):
        workspace.sync()
    assert contents(tmp_path) == before
    room += [1] * 9
    assert workspace.sync().changes and workspace.check().ok


def test_a_sync_that_cannot_print_does_not_claim_that_nothing_changed(tmp_path):
    write(tmp_path, {**WREN, "evgen.toml": CONFIG})
    with open("/dev/full", "w") as full:
        done = subprocess.run([sys.executable, "-m", "evgen", "sync"], cwd=tmp_path, stdout=full)
    assert done.returncode == 1 and (tmp_path / SNAPSHOT).exists()
