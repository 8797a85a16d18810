import json
import os
import pty
import subprocess
import sys

import pytest

import evgen as package
from evgen import Workspace
from evgen.cli.app import COMMANDS
from tests.builders import EXAMPLES, INTEL, contents, event, snapshot, stored

MANUAL = EXAMPLES / "kestrel-1_trm.pdf"
EVGEN = [sys.executable, "-m", "evgen"]


@pytest.fixture
def kestrel(tmp_path):
    Workspace(tmp_path).ingest(MANUAL)
    return tmp_path


def on_a_terminal(folder, *arguments):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen([*EVGEN, *arguments], cwd=folder, env=environment, stdout=theirs, stderr=theirs):
        os.close(theirs)
        screen = b""
        with pytest.raises(OSError), open(ours, "rb", buffering=0) as terminal:
            while True:
                screen += terminal.read(4096)
    return screen.decode()


def test_ingest_says_what_it_found_and_a_second_one_changes_no_byte(tmp_path, evgen):
    said = evgen("ingest", MANUAL).stdout
    assert all(
        each in said for each in ("Kestrel-1 r1p0", "0x000f7e10", "6 counters", "page", "sources/kestrel-1/")
    )
    before = contents(tmp_path / "sources")
    (tmp_path / "renamed.pdf").write_bytes(MANUAL.read_bytes())
    assert "(unchanged)" in evgen("ingest", "renamed.pdf").stdout
    assert contents(tmp_path / "sources") == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.pdf", None, "no such file"),
        ("empty.pdf", b"", "empty"),
        ("cut.pdf", MANUAL.read_bytes()[:3000], "damaged"),
        ("text.pdf", b"<html>404</html>", "not a PDF"),
        ("notes.txt", b"hello", "not in a format"),
        ("copy.json", b'{"version": 1, "cpu": {}}', "evgen's own snapshots"),
        ("broken.json", b'{"a": 1,\n]', ":2: not valid JSON"),
    ],
)
def test_a_bad_file_gets_one_message_and_changes_nothing(tmp_path, evgen, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    before = contents(tmp_path)
    result = evgen("ingest", MANUAL, name, status=2)
    (message,) = result.stderr.splitlines()
    assert name in message and cause in message and not result.stdout
    assert contents(tmp_path) == before


def test_a_file_past_the_limit_is_refused_unread(tmp_path, evgen):
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(1 << 40)
    assert "larger than the limit" in evgen("ingest", "huge.pdf", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["list", "--pmu", "kestrel-2"], "did you mean kestrel-1?"),
        (["show", "TALON_STAL"], "did you mean TALON_STALL?"),
        (["emit", "--target", "kernal-c"], "did you mean kernel-c?"),
        (["ingest", ".", "--format", "oprofil"], "did you mean oprofile?"),
        (["ingest", str(MANUAL), "--pages", "9-2"], "not a range of PDF pages"),
        (["ingest", str(MANUAL), "--pmu", "../up"], "cannot be a PMU id"),
        (["list", "--pmu", "../sources/kestrel-1"], "unknown PMU"),
        (["-C", "nowhere", "pmus"], "no such folder"),
    ],
)
def test_a_slip_gets_a_hint(kestrel, evgen, arguments, hint):
    assert hint in evgen(*arguments, status=2).stderr


@pytest.mark.parametrize("query", ["talon_stall", "0xC0", "192", "rc0"])
def test_show_goes_both_ways(kestrel, query):
    (found,) = Workspace(kestrel).show(query)
    assert (found.event.name, found.event.code) == ("TALON_STALL", 0xC0)
    assert list(found.spellings) == ["perf", "libpfm4", "sysfs"]


def test_show_gives_no_command_for_an_event_that_cannot_be_counted(kestrel, evgen):
    shown = evgen("show", "DIVE_ABORT").stdout
    assert "unimplemented" in shown and "perf stat" not in shown


def test_show_puts_a_topdown_event_in_its_group(tmp_path, evgen):
    stored(tmp_path, snapshot([event("TOPDOWN.SLOTS", "event=0,umask=4")], INTEL, "intel"))
    assert "perf stat -e '{cpu/slots/,cpu/topdown-retiring/}'" in evgen("show", "topdown-retiring").stdout


def test_list_has_the_promised_fields(kestrel, evgen, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (row,) = json.loads(evgen("-C", kestrel, "list", "0xc0", "--json", cwd=elsewhere).stdout)
    facts = {
        "pmu": "kestrel-1",
        "unit": "cpu",
        "name": "TALON_STALL",
        "mnemonic": "TALON_STALL",
        "state": "ok",
    }
    assert row.items() >= (facts | {"code": "0xc0", "config": "0xc0", "config1": "0x0"}).items()
    assert (
        row["summary"]
        and row["summary"] in row["description"]
        and set(row["origins"][0]) == {"document", "page"}
    )
    assert json.loads(evgen("list", "no such thing", "--json", "-C", kestrel, cwd=elsewhere).stdout) == []


def test_a_terminal_gets_a_table_and_a_pipe_gets_lines(kestrel, evgen):
    rows = [line.split("\t") for line in evgen("list", "PERCH_*").stdout.splitlines()]
    assert [row[2:4] for row in rows] == [["0xc2", "PERCH_HIT"], ["0xc3", "PERCH_MISS"]]
    screen = on_a_terminal(kestrel, "list", "PERCH_*")
    assert "Summary" in screen and "PERCH_MISS" in screen and "\t" not in screen


def test_several_files_show_progress_on_a_terminal_only(tmp_path, evgen):
    assert "Reading" in on_a_terminal(tmp_path, "ingest", str(EXAMPLES))
    assert "Reading" not in evgen("ingest", EXAMPLES).stderr


@pytest.mark.parametrize("arguments", [["list"], ["list", "--json"], ["show", "EVIL"]])
def test_vendors_text_cannot_drive_the_terminal(tmp_path, arguments):
    stored(tmp_path, snapshot([event("EVIL", 0xC0, summary="[red]a\x1b]0;title\x07\x9b2J")]))
    screen = on_a_terminal(tmp_path, *arguments)
    assert "[red]a" in screen and not any(code in screen for code in ("\x1b]", "\x07", "\x9b"))


def test_a_closed_pipe_ends_quietly(tmp_path):
    stored(tmp_path, snapshot([event(f"E{code}", code) for code in range(0x100, 0x900)]))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*EVGEN, "list", "--json"], cwd=tmp_path, **pipes) as process:
        assert process.stdout.read(1) == b"["
        process.stdout.close()
        assert process.stderr.read() == b""


def test_facts_only_leaves_no_prose_anywhere(kestrel, evgen, tmp_path_factory):
    sentences = [each.summary for _, each in Workspace(kestrel).events() if len(each.summary) > 25]
    bare = tmp_path_factory.mktemp("bare")
    evgen("ingest", "--facts-only", MANUAL, cwd=bare)
    evgen("emit", "--target", "all", cwd=bare)
    everything = b"".join(filter(None, contents(bare).values())).decode()
    assert sentences and not any(each in everything for each in sentences)
    assert [each.encoding for _, each in Workspace(bare).events()] == [
        each.encoding for _, each in Workspace(kestrel).events()
    ]


def test_help_version_and_completion(kestrel, evgen):
    assert evgen("--version").stdout == f"evgen {package.__version__}\n"
    for command in COMMANDS:
        assert f"evgen {command}" in evgen(command, "--help").stdout.partition("Example")[2]
    typed = {"_EVGEN_COMPLETE": "complete_bash", "COMP_WORDS": "evgen list --pmu kes", "COMP_CWORD": "3"}
    assert evgen(env=typed).stdout.split() == ["kestrel-1"]


def test_output_does_not_depend_on_the_machine(tmp_path_factory, evgen):
    machines = [
        {"LC_ALL": "C", "PYTHONUTF8": "0", "TZ": "Asia/Tokyo", "PYTHONHASHSEED": "1", "EVGEN_JOBS": "1"},
        {"LC_ALL": "C.UTF-8", "TZ": "America/Lima", "PYTHONHASHSEED": "2", "EVGEN_JOBS": "3"},
    ]
    # Enough input to be spread over workers.
    large = tmp_path_factory.mktemp("input") / "large.json"
    core = json.loads((EXAMPLES / "arm-data/kestrel-1.json").read_text()) | {
        "cpu": "Other",
        "cpuid": "0x007e2",
    }
    events = [{"code": 0xC000 + n, "name": f"E{n}", "description": "\u00e9 " * 2000} for n in range(100)]
    large.write_text(json.dumps(core | {"events": events}))
    results = []
    for machine, inputs in zip(machines, ([EXAMPLES, large], [large, EXAMPLES]), strict=True):
        folder = tmp_path_factory.mktemp("machine")
        for command in (["ingest", *inputs], ["emit", "--target", "all"], ["report"]):
            evgen(*command, cwd=folder, env=machine)
        results.append((contents(folder), evgen("list", "--json", cwd=folder, env=machine).stdout))
    assert results[0] == results[1]
