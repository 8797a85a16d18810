"""Small trees, and checks that every test of an update needs."""

import difflib
import json
import shutil
import subprocess

from tests.builders import contents

MAPFILE = "#Family-model,Version,Filename,EventType\n"


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = json.dumps(content, indent=4) + "\n"
        path.write_bytes(content.encode())
    return root


def updated(workspace, tree, **options):
    """Update the tree. A dry run must write nothing and give the same through git; a second run, nothing."""
    before = contents(tree)
    planned = workspace.update(tree, dry_run=True, **options)
    assert contents(tree) == before
    twin = shutil.copytree(tree, tree.with_name(f"{tree.name}-patched"), symlinks=True)
    result = workspace.update(tree, **options)
    assert result.patch == planned.patch
    if result.patch:
        git_apply(twin, result.message.encode() + b"\n" + result.patch)
    assert contents(twin) == contents(tree)
    shutil.rmtree(twin)
    assert workspace.update(tree, dry_run=True, **options).patch == b""
    return result


def git_apply(folder, patch):
    done = subprocess.run(
        ["git", "apply", "--whitespace=nowarn"], input=patch, cwd=folder, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


def changed_lines(old, new):
    """The lines that go and the lines that come, by a diff that is not evgen's."""
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=0))[2:]
    return [[line[1:] for line in lines if line[0] == mark] for mark in "-+"]


def reasons(result):
    return {each.event: each.reason for each in result.left_alone}


def git(folder, *arguments):
    done = subprocess.run(["git", *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit_all(tree, author="Zoë O'Hara"):
    """Make the tree a repository with one commit."""
    git(tree, "init", "-q")
    git(tree, "config", "user.name", author)
    git(tree, "config", "user.email", "zoe@example.org")
    git(tree, "add", "-A")
    git(tree, "commit", "-qm", "Start")
