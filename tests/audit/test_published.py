"""The faults that published tables are known to have, found in the real files."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from evgen import Workspace


@pytest.fixture(scope="module")
def findings(vendors, corpus, consumers):
    trees = [
        consumers / "linux",
        consumers / "libpfm4",
        *(corpus / each for each in ("oprofile", "gator", "arm-data")),
    ]
    return vendors.audit(trees)


def text_at(found):
    """The entry's line and the next few."""
    return " ".join(Path(found.file).read_text().split("\n")[found.line - 1 :][:12])


@pytest.mark.parametrize(
    ("file", "pmu", "rule", "values", "text"),
    [
        ("armv7-ca15/events", "cortex-a15", "wrong-encoding", ("0x52", "0x51"), "L2D_CACHE_ST"),
        ("ivybridge/unit_masks", "ivybridge", "ambiguous-radix", ("0x10", "0xa"), "total_cycles"),
        ("armv7-common/events", "cortex-a9", "not-implemented", ("0x8", None), "event:0x08"),
        ("armv7-common/events", "cortex-a9", "not-implemented", ("0xe", None), "event:0x0E"),
        ("cortex-a9.json", "cortex-a9", "not-implemented", ("0x8", None), '"code": 8,'),
        ("cortex-a9.json", "cortex-a9", "not-implemented", ("0xe", None), '"code": 14,'),
        ("cortex-a7.json", "cortex-a7", "reserved-row", ("0xc6", None), '"code": 198,'),
        ("cortex-a17.json", "cortex-a17", "reserved-row", ("0x60", None), '"code": 96,'),
        ("arm_cortex_a57_events.h", "cortex-a57", "missing-event", (None, "0x77"), "arm_cortex_a57_pe[]"),
        ("arm_neoverse_n1_events.h", "neoverse-n1", "extra-event", ("0x72", None), "LDST_SPEC"),
        ("events-Neoverse-N1.xml", "neoverse-n1", "extra-event", ("0x72", None), '"0x72"'),
        ("intel_spr_events.h", "sapphirerapids", "wrong-encoding", ("0x0", "0xa4"), "BACKEND_BOUND_SLOTS"),
    ],
)
def test_a_known_fault(findings, file, pmu, rule, values, text):
    found = next(
        each
        for each in findings
        if each.file.endswith(file)
        and (each.pmu, each.rule, each.found, each.expected) == (pmu, rule, *values)
    )
    assert text.lower() in text_at(found).lower()
    assert found.evidence or rule == "reserved-row"


def test_the_faults_that_come_in_numbers(findings):
    misnamed = Counter(each.pmu for each in findings if each.rule == "misleading-name")
    assert misnamed == {"cortex-a8": 23, "cortex-r7": 14, "cortex-r8": 20}
    wrong = [each for each in findings if each.rule == "wrong-encoding" and each.field == "event"]
    assert (
        sum(int(each.found, 16) | 0x100 == int(each.expected, 16) for each in wrong) == 496
    )  # one in libpfm4
    topdown = [each for each in wrong if each.pmu == "sapphirerapids" and each.event.startswith("TOPDOWN.")]
    assert [each.expected for each in topdown] == ["0xa4"] * 4


def test_arms_tables_have_no_other_errors(findings):
    errors = [each for each in findings if each.severity == "error" and each.rule != "trace-only"]
    on_arm = [each for each in errors if any(word in each.file for word in ("/arm", "/gator/"))]
    assert Counter(each.pmu for each in on_arm) == {"cortex-a9": 4, "cortex-a15": 1, "imx95": 1}


def test_every_finding_is_on_a_real_line(findings):
    lengths = {file: Path(file).read_bytes().count(b"\n") + 1 for file in {each.file for each in findings}}
    assert all(1 <= each.line <= lengths[each.file] for each in findings)


def test_evgens_own_output_is_clean(vendors, corpus, consumers, tmp_path):
    shutil.copytree(vendors.root / "sources", tmp_path / "sources")
    workspace = Workspace(tmp_path)
    workspace.ingest([corpus / "gator", corpus / "oprofile", consumers / "libpfm4", consumers / "linux"])
    workspace.emit(["perf-json", "libpfm", "gator", "oprofile", "sysfs"])
    assert {each.rule for each in workspace.audit(tmp_path / "generated")} <= {"copied-metric"}  # Linux's
