import json

import pytest

from evgen import EvgenError, Workspace
from tests.audit import tables as t
from tests.builders import EXAMPLES


def changes(old, new):
    return [(each.kind, each.event, each.old, each.new) for each in Workspace().diff(old, new)]


@pytest.fixture
def versions(tmp_path):
    def version(name, rows):
        events = [{"name": name, "code": code, "description": text} for name, code, text in rows]
        return t.arm_json(tmp_path / name, "Neoverse N1", events)

    old = [
        ("KEPT", 0xC0, "Stays."),
        ("GONE", 0xC1, "x"),
        ("OLD", 0xC2, "y"),
        ("MOVED", 0xC3, "z"),
        ("BUS", 0xC4, "Normal"),
    ]
    new = [
        ("BUS", 0xC4, "Shared"),
        ("kept", 0xC0, "stays"),
        ("NEW", 0xC2, "y"),
        ("MOVED", 0xC5, "z"),
        ("CAME", 0xC6, "w"),
    ]
    return version("old", old), version("new", new)


def test_each_kind_of_change(versions):
    assert changes(*versions) == [
        ("added", "CAME", None, "0xc6"),
        ("removed", "GONE", "0xc1", None),
        ("renamed", "NEW", "OLD", "NEW"),
        ("re-encoded", "MOVED", "0xc3", "0xc5"),
        ("reworded", "BUS", "Normal", "Shared"),
    ]


def test_the_command(evgen, versions):
    text = evgen("diff", *versions).stdout
    assert text.startswith(
        "neoverse-n1: 1 added, 1 removed, 1 renamed, 1 re-encoded, 1 reworded\n\nAdded:\n  CAME (0xc6)\n"
    )
    assert "Re-encoded:\n  MOVED: 0xc3 -> 0xc5\n" in text
    assert len(json.loads(evgen("diff", *versions, "--json", "--exit-code", status=1).stdout)) == 5
    assert evgen("diff", versions[0], versions[0], "--json", "--exit-code").stdout == "[]\n"
    assert "no such file" in evgen("diff", versions[0], "nowhere", status=2).stderr


def test_an_entry_that_takes_anothers_number_is_no_rename(tmp_path):
    old = t.arm_header(tmp_path / "old", {"A": 0xC0, "B": 0xC1})
    new = t.arm_header(tmp_path / "new", {"A": 0xC1, "B": 0xC0})
    assert changes(old, new) == [("re-encoded", "A", "0xc0", "0xc1"), ("re-encoded", "B", "0xc1", "0xc0")]


@pytest.mark.parametrize("target", ["perf-json", "libpfm"])
def test_a_document_and_its_copy_in_another_format_have_the_same_encodings(tmp_path, target):
    workspace = Workspace(tmp_path)
    core = EXAMPLES / "intel/KSL/events/kestrellake_core.json"
    workspace.ingest(core)
    workspace.emit(target)
    assert [
        each for each in changes(core, tmp_path / "generated") if each[0] not in ("added", "reworded")
    ] == []


def test_trees_with_nothing_in_common(tmp_path):
    for cpu in ("armv7-ca7", "armv7-ca9"):
        t.oprofile_file(tmp_path, f"arm/{cpu}", ("L1D_CACHE", "0x04"))
    with pytest.raises(EvgenError, match="no PMU in common"):
        changes(tmp_path / "events", t.arm_header(tmp_path, {"A": 0xC0}))


def test_the_two_cortex_a72_manuals(corpus):
    old, new = sorted((corpus / "trm").glob("cortex-a72*.pdf"))
    differences = Workspace().diff(old, new)
    assert {"0x62", "0x63"} <= {each.code for each in differences if each.kind == "reworded"}
    assert not [each for each in differences if each.kind == "re-encoded"]
