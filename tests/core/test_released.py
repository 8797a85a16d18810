"""Workspaces as released versions stored them, beside what those versions listed with `list --all --json`."""

import json
import shutil

import pytest

from evgen import Workspace
from tests.builders import ROOT, contents

RELEASED = ROOT / "tests/core/released"


@pytest.fixture
def workspace(tmp_path):
    shutil.copytree(RELEASED / "format-1", tmp_path, dirs_exist_ok=True)
    return Workspace(tmp_path)


def test_it_opens_whole(workspace, evgen):
    expected = json.loads((RELEASED / "format-1-events.json").read_text())
    found = json.loads(evgen("list", "--all", "--json").stdout)
    assert [{key: now[key] for key in then} for then, now in zip(expected, found, strict=True)] == expected


def test_it_passes_the_check_as_it_is_and_after_a_sync(workspace):
    before = contents(workspace.root)
    assert workspace.check().ok and contents(workspace.root) == before
    assert all(change.cosmetic for change in workspace.sync().changes)
    assert workspace.check().ok and contents(workspace.root).keys() >= before.keys()
    (workspace.root / "baseline.toml").write_text("")
    assert not workspace.check().ok


def test_a_leftover_is_removed_only_once_a_sync_has_recorded_its_content(workspace):
    config = workspace.root / "evgen.toml"
    both = config.read_text()
    for is_recorded in (False, True):
        config.write_text(both.replace('"kestrel-1", ', ""))
        workspace.sync()
        assert (workspace.root / "generated/libpfm/arm_kestrel_1_events.h").exists() != is_recorded
        config.write_text(both)
        workspace.sync()
