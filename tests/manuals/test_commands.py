"""From a refusal to a snapshot, on the command line and in evgen.toml."""

import json

import pytest

from tests.manuals.samples import HEADINGS, ROWS, WIDTHS, chapter


@pytest.fixture
def manual(tmp_path):
    typeset = chapter().table(
        "Table 7-1 PMU register summary",
        ["Event register", "Number", "Description"],
        [["PMCR_EL0", "0x9", "Control."]],
        WIDTHS,
    )
    for counter in (0, 1):
        rows = [[ROWS[0][0], f"MISS_{counter}", "A miss."]]
        typeset.table(f"Table 7-{counter + 2} Counter {counter} events", HEADINGS, rows, WIDTHS)
    return typeset.save(tmp_path / "manual.pdf").name


def listed(evgen):
    return [
        (each["unit"], each["name"], each["counters"]) for each in json.loads(evgen("list", "--json").stdout)
    ]


EXPECTED = [("counter0", "MISS_0", "0"), ("counter1", "MISS_1", "1")]


def test_the_draft_of_a_refusal_is_an_input_for_sync(evgen, tmp_path, manual):
    refusal = evgen("ingest", manual, status=2).stderr
    assert refusal.startswith("evgen: error: manual.pdf, page 2: Table 7-2 lists the events of one counter")
    assert not (tmp_path / "sources").exists()

    (tmp_path / "evgen.toml").write_text(refusal[refusal.index("[[input]]") :])
    evgen("sync")
    evgen("check")
    assert listed(evgen) == EXPECTED

    config = tmp_path / "evgen.toml"
    config.write_text(config.read_text().replace('"counter1"', '"second"'))
    evgen("check", status=1)


def test_options_are_recorded_so_that_the_report_finds_the_rows(evgen, tmp_path, manual):
    stated = [
        "--table",
        "7-2",
        "--unit",
        "counter0",
        "--counters",
        "0",
        "--table",
        "7-3",
        "--unit",
        "counter1",
        "--counters",
        "1",
    ]
    evgen("ingest", manual, "--pages", "2", "--columns", "number, mnemonic, description", *stated)
    assert listed(evgen) == EXPECTED
    (path,) = tmp_path.glob("sources/*/manual-*.json")
    document = json.loads(path.read_text())["document"]
    assert (document["pages"], [each["unit"] for each in document["tables"]]) == (
        [2, 2],
        ["counter0", "counter1"],
    )

    evgen("report")
    assert len(list(tmp_path.glob("**/*-2.png"))) == 1


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--unit", "a", "--unit", "b"], "give --unit once, or once for each --table"),
        (["--radix", "7"], "the radix must be 2, 8, 10 or 16"),
    ],
)
def test_options_that_make_no_sense(evgen, manual, options, problem):
    assert problem in evgen("ingest", manual, *options, status=2).stderr


def test_verbose_gives_the_reason_for_each_rejected_table(evgen, tmp_path):
    typeset = chapter().table("Table 7-1 PMU event errata", HEADINGS, ROWS[:1], WIDTHS)
    typeset.table("Table 7-2 PMU events", HEADINGS, ROWS, WIDTHS).save(tmp_path / "manual.pdf")
    reason = "manual.pdf, page 2: Table 7-1 (PMU event errata) is not the event list: it lists errata"
    assert reason not in evgen("ingest", "manual.pdf").stderr
    assert reason in evgen("ingest", "manual.pdf", "--verbose").stderr
