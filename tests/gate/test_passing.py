"""What could not be checked has not passed, and neither has what an audit calls an error."""

import shutil

import pytest

from evgen import InputError
from tests.builders import EXAMPLES, event, snapshot, stored
from tests.gate.projects import CONFIG, arm_list, synced, write

TARGET = '[[target]]\nname = "libpfm"\n'
MISPLACED = snapshot([event("L2D_CACHE_REFILL", 0xC7)], kind="arm-data")


def errors(workspace):
    result = workspace.check()
    found = [each.rule for each in result.findings if each.severity == "error"]
    assert result.ok == (not found)
    return found


@pytest.fixture
def emitted(tmp_path):
    def sync(*snapshots, **files):
        workspace = stored(tmp_path, *snapshots)
        write(tmp_path, {"evgen.toml": TARGET, **files}).sync()
        return workspace

    return sync


def test_a_wrong_number_that_would_be_emitted_fails(emitted, evgen):
    assert errors(emitted(MISPLACED)) == ["wrong-encoding"]
    assert "L2D_CACHE_REFILL is 0xc7, but should be 0x17" in evgen("check", status=1).stdout


def test_so_does_one_that_a_new_core_inherits(emitted):
    files = {
        "sources/child/corrections.toml": 'pmu.parent = "cortex-a72"',
        "evgen.toml": TARGET + 'pmus = ["child"]',
    }
    assert errors(emitted(MISPLACED, **files)) == ["wrong-encoding"]


def test_a_wrong_number_that_is_outranked_corrected_or_accepted_passes(emitted, tmp_path):
    workspace = emitted(MISPLACED, snapshot([event("L2D_CACHE_REFILL", 0x17)]))
    assert errors(workspace) == [] and "wrong-encoding" in [each.rule for each in workspace.audit()]
    (tmp_path / "sources/cortex-a72/manual-test.json").unlink()
    fix = '[[set]]\nevent = "L2D_CACHE_REFILL"\nold.code = 0xc7\nnew.code = 0x17\nreason = "A slip."'
    assert errors(emitted(**{"sources/cortex-a72/corrections.toml": fix})) == []
    (tmp_path / "sources/cortex-a72/corrections.toml").unlink()
    emitted(**{"evgen.toml": f'baseline = "ok.toml"\n{TARGET}'}).accept(reason="So it is.")
    assert errors(workspace) == []


def test_an_edit_to_an_absent_manuals_snapshot_fails_although_no_audit_could_tell(tmp_path):
    workspace = synced(tmp_path, {"vendor/trm.pdf": (EXAMPLES / "kestrel-1_trm.pdf").read_bytes()})
    (tmp_path / "vendor/trm.pdf").unlink()
    (path,) = tmp_path.glob("sources/*/*.json")
    path.write_text(path.read_text().replace("event=0xc0", "event=0xe0"))
    with pytest.raises(InputError, match=r"was edited, and vendor/trm\.pdf is not here"):
        workspace.sync()
    assert errors(workspace) == ["edited-snapshot"]


@pytest.mark.parametrize(
    ("old", "new", "ending", "expected"),
    [
        (b"", b"", b"/* \xa9 */\n", []),
        (b"", b"", b"#define LAST 1", []),
        (b"", b"", b"// the end", []),
        (b"0xc0", b"0xc9", b"/* \xa9 */\n", ["wrong-encoding"]),
        (b"0xc0", b"CODE_FROM_ELSEWHERE", b"", ["not-checked"]),
        (b"\t.code", b"#ifdef X\n#endif\n\t.code", b"", ["not-checked"]),
    ],
)
def test_a_downstream_header_passes_only_if_it_was_read_and_is_right(tmp_path, old, new, ending, expected):
    workspace = synced(tmp_path, {"vendor/wren.json": arm_list("Wren")})
    header = (tmp_path / "generated/libpfm/arm_wren_events.h").read_bytes().replace(b"\t .code", b"\t.code")
    assert old in header
    config = CONFIG + '[[downstream]]\npath = "lib"'
    write(tmp_path, {"lib/arm_wren_events.h": header.replace(old, new) + ending, "evgen.toml": config})
    assert errors(workspace) == expected


def test_a_downstream_table_behind_a_link_is_checked(tmp_path):
    workspace = synced(tmp_path, {"vendor/kestrel.json": arm_list("Kestrel-1", PERCH_HIT=0xC9)})
    shutil.copytree(EXAMPLES / "gator", tmp_path / "theirs")
    (tmp_path / "theirs/linked").symlink_to(EXAMPLES / "oprofile")
    write(tmp_path, {"evgen.toml": CONFIG + '[[downstream]]\npath = "theirs"'})
    assert any("linked" in each.file and each.severity == "error" for each in workspace.check().findings)
