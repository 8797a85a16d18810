import errno
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

from evgen import EvgenError, Workspace
from evgen.system import transaction
from tests.builders import EXAMPLES, contents

KILLED_AT_RENAME = """
import os, pathlib, sys
from evgen.system.transaction import transaction
left, rename = int(sys.argv[1]), os.replace
def replace(*paths):
    global left
    left -= 1
    if left < 0:
        os.kill(os.getpid(), int(sys.argv[2]))
    rename(*paths)
os.replace = replace
with transaction(pathlib.Path()) as changes:
    changes.commit([changes.write(pathlib.Path(name), b"new") for name in "abc"])
"""


def kill_at_rename(folder, number, how=signal.SIGKILL):
    for name in "abc":
        (folder / name).write_bytes(b"old")
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_RENAME, str(number), str(how.value)], cwd=folder)
    assert killed.returncode == -how


def recovered(folder):
    with transaction.transaction(folder):
        pass
    return contents(folder)


@pytest.mark.parametrize(("number", "outcome"), [(0, b"old"), (1, b"new"), (2, b"new"), (3, b"new")])
def test_after_a_kill_all_files_change_or_none(tmp_path, number, outcome):
    kill_at_rename(tmp_path, number)
    assert recovered(tmp_path) == dict.fromkeys("abc", outcome)


def test_a_polite_signal_waits_until_all_files_are_in_place(tmp_path):
    kill_at_rename(tmp_path, 1, signal.SIGTERM)
    assert [(tmp_path / name).read_bytes() for name in "abc"] == [b"new"] * 3


def test_recovery_spares_a_file_edited_meanwhile(tmp_path):
    kill_at_rename(tmp_path, 2)
    (tmp_path / "c").write_bytes(b"edited")
    assert recovered(tmp_path) == {"a": b"new", "b": b"new", "c": b"edited"}


def test_a_journal_that_came_with_a_copy_is_not_obeyed(tmp_path):
    (tmp_path / "first").mkdir()
    kill_at_rename(tmp_path / "first", 1)
    recovered(shutil.copytree(tmp_path / "first", tmp_path / "copy"))
    assert (tmp_path / "first/a").read_bytes() == b"old"


def test_a_full_disk_changes_nothing(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path)
    workspace.ingest(EXAMPLES / "arm-data/kestrel-1.json")
    before, opened = contents(tmp_path), []

    def open_until_full(path, mode):
        opened.append(path)
        return open(path if len(opened) < 3 else "/dev/full", mode)

    monkeypatch.setattr(transaction, "open", open_until_full, raising=False)
    with pytest.raises(EvgenError, match=os.strerror(errno.ENOSPC).lower()):
        workspace.emit("perf-json")
    assert contents(tmp_path) == before


def start(folder, *arguments):
    command = [sys.executable, "-m", "evgen", *map(str, arguments)]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


@pytest.fixture
def project(tmp_path_factory):
    """Makes workspaces that hold only an evgen.toml."""

    def make():
        folder = tmp_path_factory.mktemp("project")
        targets = "".join(f'[[target]]\nname = "{name}"\n' for name in ("kernel-c", "perf-json", "sysfs"))
        (folder / "evgen.toml").write_text(f'[[input]]\npath = "{EXAMPLES}"\n{targets}')
        return folder

    return make


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_sync_stopped_at_any_moment_leaves_whole_files_and_recovers(project, how):
    reference = project()
    began = time.monotonic()
    assert start(reference, "sync").communicate()[1].endswith("changed.\n")
    duration, whole = time.monotonic() - began, contents(reference)
    moments = random.Random(1)
    for _ in range(5):
        folder = project()
        process = start(folder, "sync")
        while process.poll() is None and not (folder / transaction.STAGING).exists():
            time.sleep(0.002)
        time.sleep(moments.uniform(0, duration * 0.8))
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
        left = {name: data for name, data in contents(folder).items() if transaction.STAGING not in name}
        assert left.items() <= whole.items()
        Workspace(folder).sync()
        assert contents(folder) == whole


def test_runs_at_once_take_turns(project):
    folder, reference = project(), project()
    processes = [start(folder, "sync") for _ in range(3)]
    Workspace(reference).sync()
    last_lines = sorted(process.communicate()[1].splitlines()[-1] for process in processes)
    assert last_lines[:2] == ["In sync; 0 files changed."] * 2
    assert contents(folder) == contents(reference)


def test_a_link_in_place_of_the_staging_folder_is_not_followed(tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / transaction.STAGING).symlink_to("theirs")
    with pytest.raises(EvgenError, match="left by another user, or a link"):
        recovered(tmp_path)
