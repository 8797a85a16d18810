"""Looking at a manual that evgen refuses."""

import shlex

import pytest

from evgen import Workspace
from evgen.ingest.manual import survey
from tests.builders import EXAMPLES, contents
from tests.manuals.samples import HEADINGS, ROWS, WIDTHS, chapter, listed
from tests.report.reading import page, table, words
from tests.report.samples import refused_manual


def looked_at(root, pdf, **options):
    (path,) = Workspace(root).report(pdfs=pdf, **options).surveys
    return path


def notices(path):
    return [words(each) for each in page(path).xpath("//*[@id='verdict']/p")]


def test_the_command_that_a_refusal_names_shows_each_table_with_its_reason(evgen, tmp_path):
    refused_manual(tmp_path / "my osprey.pdf")
    command = evgen("ingest", "my osprey.pdf", status=2).stderr.split("`")[1]

    said = evgen(*shlex.split(command)[1:]).stdout

    assert said.startswith("report/manuals/my-osprey.html: ")
    path = tmp_path / "report/manuals/my-osprey.html"
    assert notices(path)[0].startswith("evgen refuses this manual: found no list of PMU events")
    assert [(row[0], *row[2:]) for row in table(path, "verdict")] == [
        ("Table 7-1 Things", "rejected", "It has no column of event numbers with names or text beside it."),
        ("Table 7-2 PMU event errata", "rejected", "It lists errata, and so only some events."),
    ]
    assert table(path, "pages/Table%207-1")[0] == ["10", "PECK", "A peck."]
    assert len(page(path).xpath("//svg/rect")) == 5 * 3
    assert (path.parent / page(path).xpath("//img/@src")[0]).read_bytes().startswith(b"\x89PNG")
    assert not (tmp_path / "sources").exists()


def test_a_table_has_the_remedy_that_the_refusal_drafts(tmp_path):
    pdf = listed([*ROWS, ["0x2G", "ODD", "Odd."], ["0x30", "LAST", "Last."]]).save(tmp_path / "odd.pdf")
    path = looked_at(tmp_path, pdf)
    assert notices(path)[0].startswith("evgen refuses this manual at page 2: ")
    assert table(path, "verdict")[0][2] == "taken"
    assert "--table 'Table 7-1' --skip 0x2G --columns number,mnemonic,description" in words(page(path))
    assert str(tmp_path) not in path.read_text()


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("7-1", "evgen reads 3 events from this manual."),
        ("7-9", "evgen refuses this manual: cannot find '7-9'"),
    ],
)
def test_what_evgen_toml_states_is_tried(tmp_path, name, verdict):
    pdf = refused_manual(tmp_path / "osprey.pdf")
    (tmp_path / "evgen.toml").write_text(
        f'[[input]]\npath = "osprey.pdf"\n[[input.table]]\nname = "{name}"\nradix = 16\n'
        'columns = ["number", "mnemonic", "description"]\n'
    )
    path = looked_at(tmp_path, pdf)
    assert notices(path)[0].startswith(verdict)
    assert len(table(path, "verdict")) == 2


def test_a_long_list_is_cut_and_pages_choose_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "MOST_PAGES", 2)
    monkeypatch.setattr("evgen.report.surveys.confined", lambda _, work: work())
    rows = [[f"{code:#x}", f"EVENT_{code}", "Counts."] for code in range(0x100, 0x190)]
    pdf = chapter().table("Table 7-1 PMU events", HEADINGS, rows, WIDTHS).save(tmp_path / "long.pdf")
    path = looked_at(tmp_path, pdf)
    assert page(path).xpath("//figure/@id") == ["pages/2", "pages/3"]
    assert "To see others, give --pages" in notices(path)[1]
    assert page(looked_at(tmp_path, pdf, pages="4")).xpath("//figure/@id") == ["pages/4"]


def test_manuals_of_one_name_stand_beside_the_workspace(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.ingest(EXAMPLES / "intel")
    (tmp_path / "old").mkdir()
    pdfs = [refused_manual(tmp_path / name) for name in ("osprey.pdf", "old/osprey.pdf")]
    result = workspace.report(pdfs=pdfs)
    assert [each.name for each in result.surveys] == ["osprey.html", "osprey_2.html"]
    assert [words(each) for each in page(result.index).xpath("//nav/a")][::2] == ["PMUs 1", "Manuals 2"]
    workspace.report()
    assert not (tmp_path / "report/manuals").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.pdf"], "nowhere.pdf: no such file"),
        ([EXAMPLES / "kestrel-2_events.csv"], "not a PDF"),
        ([EXAMPLES / "kestrel-1_trm.pdf", "--pages", "90-99"], "is outside its pages"),
        (["--pages", "1"], "--pages needs the PDF"),
    ],
)
def test_bad_usage_writes_nothing(evgen, tmp_path, arguments, message):
    assert message in evgen("report", *arguments, status=2).stderr
    assert contents(tmp_path) == {}
