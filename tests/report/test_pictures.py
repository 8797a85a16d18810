"""Finding a snapshot's PDF, and showing the right part of it."""

import re
import shutil

import pytest
from PIL import Image

from evgen import Workspace
from evgen.report.pictures import MAX_PIXELS_A_SIDE, Sheet, draw
from tests.builders import EXAMPLES, contents, event, snapshot, stored
from tests.manuals.typesetter import Manual, Style
from tests.report.reading import page, pictured_text, table, words

KESTREL = EXAMPLES / "kestrel-1_trm.pdf"
HEADINGS, WIDTHS = ["Event number", "Mnemonic", "Description"], [100, 130, 250]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "here").mkdir()
    return Workspace(tmp_path / "here")


def pictures(workspace):
    return sorted(path.name for path in (workspace.root / "report").rglob("*.png"))


def reported(workspace, pdf, pmu_id, **options):
    workspace.ingest(pdf, **options)
    assert not workspace.report().unpictured
    return pictured_text(workspace.root / f"report/pmus/{pmu_id}.html", pdf)


def rows(prefix, codes):
    return [
        [f"{code:#04x}", f"{prefix}_{code:X}", f"Counts each {prefix.lower()} request."] for code in codes
    ]


def test_each_event_stands_beside_its_own_row(workspace):
    shown = reported(workspace, KESTREL, "kestrel-1")
    assert len(shown) == 27
    for code, name, text in shown:
        assert re.findall(r"0x\w\w", text) == [f"0x{code:02X}"]
        assert name in text


def test_a_row_that_runs_over_a_page_break_is_shown_whole(workspace, tmp_path):
    long = ["0x41", "LONG", [f"Paragraph {number} of the row." for number in range(60)]]
    manual = Manual(style=Style(split_rows=True)).heading("7 PMU events")
    manual.table("Table 7-1 PMU events", HEADINGS, [*rows("A", [0x40]), long, *rows("A", [0x42])], WIDTHS)
    _, (_, _, text), _ = reported(workspace, manual.save(tmp_path / "split.pdf"), "osprey-2")
    assert re.findall(r"Paragraph (\d+)", text) == [str(number) for number in range(60)]


def test_two_cores_with_the_same_numbers_on_one_page(workspace, tmp_path):
    manual = Manual("Two cores<br/>PMU Events").heading("7 PMU events")
    for number, (core, prefix) in enumerate([("Cortex-A53", "LITTLE"), ("Cortex-A57", "BIG")], 1):
        manual.table(
            f"Table 7-{number} {core} PMU events", HEADINGS, rows(prefix, [0xC0, 0xC1, 0xC2]), WIDTHS
        )
    pdf = manual.save(tmp_path / "two.pdf")
    for pmu_id in ("cortex-a53", "cortex-a57"):
        shown = reported(workspace, pdf, pmu_id)
        assert len(shown) == 3
        assert [re.findall(r"[A-Z]+_C\d", text) for _, _, text in shown] == [[name] for _, name, _ in shown]


def test_a_manual_that_needed_pages_and_pmu_is_pictured(workspace, tmp_path):
    manual = Manual(title="", running_head="").heading("Appendix")
    manual.table(None, ["Foo", "Bar", "Baz"], rows("X", [0x40, 0x41, 0x42]), WIDTHS)
    shown = reported(workspace, manual.save(tmp_path / "odd.pdf"), "odd", pages="1", pmu="odd")
    assert [text[:4] for _, _, text in shown] == ["0x40", "0x41", "0x42"]


def test_a_corrected_event_and_an_heir_keep_their_rows(workspace):
    workspace.ingest(KESTREL)
    (workspace.root / "sources/kestrel-1/corrections.toml").write_text(
        '[[set]]\nevent = "PERCH_HIT"\nold = { code = 0xc2 }\nnew = { code = 0xd0 }\nreason = "A misprint."\n'
    )
    (workspace.root / "sources/kestrel-2").mkdir()
    (workspace.root / "sources/kestrel-2/corrections.toml").write_text('[pmu]\nparent = "kestrel-1"\n')
    workspace.report(pmu="kestrel-2")
    shown = pictured_text(workspace.root / "report/pmus/kestrel-2.html", KESTREL)
    assert [text[:14] for code, _, text in shown if code == 0xD0] == ["0xC2 PERCH_HIT"]


def test_an_event_that_the_pdf_lacks_gets_no_picture(workspace):
    (saved,) = workspace.ingest(KESTREL).stored
    saved.change.path.write_text(saved.change.path.read_text().replace("event=0xc2", "event=0xd0"))
    result = workspace.report()
    assert "ingest it again" in result.unpictured[0][1]
    shown = pictured_text(workspace.root / "report/pmus/kestrel-1.html", KESTREL)
    assert [code for code, _, text in shown if not text] == [0xD0]
    (why,) = [row[-1] for row in table(workspace.root / "report/pmus/kestrel-1.html", "events") if row[-1]]
    assert why.startswith("No picture from KES-0001: the snapshot has events that")


def test_a_picture_names_its_manual_and_an_empty_cell_says_why(workspace):
    workspace.ingest(KESTREL)
    copy = snapshot([event("INVENTED", 0xD0)], workspace.pmu("kestrel-1").cpu, "gator")
    stored(workspace.root, copy).report()
    rows = table(workspace.root / "report/pmus/kestrel-1.html", "events")
    assert rows[0][4] == "KES-0001 issue 2, page 3"
    assert (rows[-1][1], rows[-1][-1]) == ("INVENTED", "No manual lists this event. It comes from gator.")


@pytest.mark.parametrize("where", ["named file", "named folder", "input", "workspace"])
def test_a_pdf_is_found_by_its_content(workspace, tmp_path, where):
    pdf = shutil.copy(KESTREL, tmp_path / "first.pdf")
    workspace.ingest(pdf)
    folder = workspace.root / "docs/old" if where == "workspace" else tmp_path / "shelf/old"
    folder.mkdir(parents=True)
    moved = shutil.move(pdf, folder / "renamed.PDF")
    if where == "input":
        (workspace.root / "evgen.toml").write_text('[[input]]\npath = "../shelf"\n')

    result = workspace.report(manuals={"named file": moved, "named folder": folder.parent}.get(where, ()))

    assert [each.id for each in result.pictured] == ["KES-0001"]
    assert pictures(workspace)


def test_another_file_at_the_remembered_path_is_not_pictured(workspace, evgen, tmp_path):
    pdf = shutil.copy(KESTREL, tmp_path / "manual.pdf")
    workspace.ingest(pdf)
    workspace.report()
    pdf.write_bytes(pdf.read_bytes().replace(b"0xC2", b"0xD0"))

    result = evgen("report", cwd=workspace.root)

    assert pictures(workspace) == []
    for text in (result.stderr, words(page(workspace.root / "report/pmus/kestrel-1.html"))):
        assert re.search("Pictures are missing for .*: the PDF was not found; .* with --manuals", text)


def test_a_facts_only_manual_is_pictured_only_on_request(workspace, evgen):
    workspace.ingest(shutil.copy(KESTREL, workspace.root), facts_only=True)

    assert "the snapshot is facts-only" in evgen("report", cwd=workspace.root).stderr
    assert pictures(workspace) == []
    assert not any(b"store buffer" in each for each in contents(workspace.root / "report").values() if each)

    assert "shows pages of 1 manual" in evgen("report", "--manuals", ".", cwd=workspace.root).stderr
    assert pictures(workspace)

    workspace.report()
    assert pictures(workspace) == []


def test_a_huge_page_is_drawn_within_the_limit(tmp_path):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(str(tmp_path / "poster.pdf"), pagesize=(14400, 7200))
    canvas.showPage()
    canvas.save()
    ((name, content),) = draw(tmp_path / "poster.pdf", [Sheet(1, "poster.png", 14400, 7200, [], [])]).items()
    (tmp_path / name).write_bytes(content)
    with Image.open(tmp_path / name) as image:
        assert image.size == pytest.approx((MAX_PIXELS_A_SIDE, MAX_PIXELS_A_SIDE / 2), abs=1)


@pytest.mark.parametrize(
    "name",
    [
        "arm1176",
        "cortex-a9_",
        "cortex-a55",
        "cortex-a72_100095_0003",
        "dsu",
        "cortex-m85",
        "neoverse-n2_pmu",
        "a64fx",
    ],
)
def test_rows_of_real_manuals_in_every_layout(workspace, corpus, name):
    (pdf,) = corpus.glob(f"trm/{name}*.pdf")
    (saved,) = workspace.ingest(pdf).stored
    shown = reported(workspace, pdf, saved.cpu.id)
    assert len(shown) == saved.events
    for code, _, text in shown:
        assert re.search(rf"(?i)0x0*{code:x}", text), (hex(code), text)
