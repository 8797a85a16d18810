"""The command: exit status, paths, output forms and the baseline."""

import json

import pytest

from evgen.model.diagnostic import RULES
from tests.audit import tables as t
from tests.audit.tables import ALL_OF_N1, N1
from tests.builders import ROOT, contents, snapshot, stored

HEADER = "lib/events/table.h"


@pytest.fixture
def faulty(tmp_path):
    stored(tmp_path, snapshot(N1, "neoverse-n1"))
    return t.arm_header(tmp_path, ALL_OF_N1 | {"TALON_STALL": 0xC1, "INVENTED": 0xD0})


def test_text_and_json(evgen, faulty, tmp_path):
    before = contents(tmp_path)
    result = evgen("audit", "lib", status=1)
    assert result.stdout.splitlines()[0] == (
        f"{HEADER}:6: error: neoverse-n1: TALON_STALL is 0xc1, but should be 0xc0; "
        "see test:1 [wrong-encoding]"
    )
    assert result.stderr == "1 error, 1 warning.\n"
    (found,) = json.loads(evgen("audit", HEADER, "--json", "--severity", "error", status=1).stdout)
    assert found == {
        "rule": "wrong-encoding", "severity": "error", "file": HEADER, "line": 6, "pmu": "neoverse-n1",
        "event": "TALON_STALL", "found": "0xc1", "expected": "0xc0", "unit": "cpu", "field": "event",
        "message": "TALON_STALL is 0xc1, but should be 0xc0; see test:1", "page": None,
        "evidence": {"document": "test", "line": 1},
    }  # fmt: skip
    assert contents(tmp_path) == before


def test_sarif_and_github(evgen, faulty, tmp_path):
    faulty.rename(tmp_path / "a, b.h")
    (run,) = json.loads(evgen("audit", "a, b.h", "--format", "sarif", status=1).stdout)["runs"]
    assert [(each["ruleId"], each["level"]) for each in run["results"]] == [
        ("wrong-encoding", "error"),
        ("extra-event", "warning"),
    ]
    location = run["results"][0]["locations"][0]["physicalLocation"]
    assert location == {"artifactLocation": {"uri": "a%2C%20b.h"}, "region": {"startLine": 6}}
    first = evgen("audit", "a, b.h", "--format", "github", status=1).stdout.splitlines()[0]
    assert first.startswith("::error file=a%2C b.h,line=6,title=evgen wrong-encoding::neoverse-n1: TALON")


def test_a_name_cannot_start_a_line_of_its_own(evgen, tmp_path):
    t.perf_file(tmp_path, "x86/skylake", [t.perf_entry("A\n::error::B\x1b[2J", 1)])
    for form in ("text", "github"):
        output = evgen("audit", "arch", "--format", form, status=1).stdout
        assert "\n::error::" not in output
        assert "\x1b" not in output


def test_warnings_alone_pass_and_an_empty_workspace_says_so(evgen, tmp_path):
    t.arm_header(tmp_path, [("TALON", 0xC0), ("TALON", 0xC0)])
    assert "No other source is ingested for neoverse-n1" in evgen("audit", HEADER).stderr
    findings = json.loads(evgen("audit", HEADER, "--json", "--severity", "note").stdout)
    assert [each["rule"] for each in findings] == ["not-compared", "repeated-entry"]


def test_a_damaged_table_hides_nothing_else(evgen, faulty, tmp_path):
    t.write(tmp_path / "lib/events-Broken.xml", "<category>\n<event")
    findings = json.loads(evgen("audit", "lib", "--json", status=1).stdout)
    assert [each["rule"] for each in findings] == ["unreadable", "wrong-encoding", "extra-event"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "no such file"),
        (["notes"], "no event list here"),
        (["notes/a.txt"], "not in a format"),
        ([HEADER, "--pmu", "neoverse-m1"], "did you mean neoverse-n1"),
        ([HEADER, "--baseline", "absent.toml"], "no such file"),
        ([HEADER, "--accept", "because"], "--baseline"),
    ],
)
def test_bad_usage(evgen, faulty, tmp_path, arguments, message):
    t.write(tmp_path / "notes/a.txt", "Nothing.\n")
    assert message in evgen("audit", *arguments, status=2).stderr


def test_a_baseline_from_adoption_to_staleness(evgen, faulty, tmp_path):
    t.write(tmp_path / "evgen.toml", 'baseline = "accepted.toml"\n')
    evgen("audit", "lib", "--accept", 'Older than "the gate"')
    assert evgen("audit", "events", "--json", cwd=tmp_path / "lib").stdout == "[]\n"

    # Neither a moved line nor an audit of something else disturbs it, but another wrong value does.
    faulty.write_text("\n" + faulty.read_text())
    assert evgen("audit", HEADER).stdout == evgen("audit").stdout == ""
    faulty.write_text(faulty.read_text().replace("0xc1", "0xc2"))
    findings = json.loads(evgen("audit", HEADER, "--json", status=1).stdout)
    assert [(each["rule"], each["file"], each["line"]) for each in findings] == [
        ("wrong-encoding", HEADER, 7),
        ("stale-baseline", "accepted.toml", 1),
    ]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('rule = "extra-event"', "missing key `reason`"),
        ('rule = "extra"\nreason = "x"', "did you mean extra-event"),
    ],
)
def test_a_faulty_baseline(evgen, faulty, tmp_path, entry, message):
    t.write(tmp_path / "b.toml", f'[[accept]]\nfile = "lib"\n{entry}\n')
    error = evgen("audit", "lib", "--baseline", "b.toml", status=2).stderr
    assert "b.toml:1" in error
    assert message in error


def test_the_manual_has_each_rule_with_its_severity():
    manual = (ROOT / "docs/audit.md").read_text()
    assert [name for name, rule in RULES.items() if f"| `{name}` | {rule.severity} |" not in manual] == []
