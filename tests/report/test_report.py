"""What a report says, and how it treats the folder that it is written to."""

import os
import shutil

import pytest
from msgspec.structs import replace

from evgen import EvgenError, Origin, Unit, Workspace
from evgen.model import Metric
from evgen.query import claims
from evgen.report import anchors, pages
from tests.builders import EXAMPLES, INTEL, contents, event, snapshot, stored
from tests.report.reading import details, page, table, words

WRONG_TABLE = """
event:0x11 um:zero minimum:500 name:CPU_CYCLES : Cycles
event:0xc5 um:zero minimum:500 name:L1D_CACHE : Look-ups
"""


def at(document, line):
    return {"origins": (Origin(document, line=line),)}


@pytest.fixture
def workspace(tmp_path):
    manual = [
        event("L1D_CACHE", 0x04, summary="Look-up.", description="Look-up.\n\nOr probe.", **at("m", 1)),
        event("CPU_CYCLES", 0x11, **at("m", 2)),
        event("PERCH", 0xC0, state="unimplemented", notes=("Not built.",), **at("m", 3)),
    ]
    copy = [
        event("L1D_CACHE", 0xC5, **at("g", 1)),
        event("CPU_CYCLES", 0x11, summary="Tick.", **at("g", 2)),
        event("INVENTED", 0xD0, **at("g", 3)),
    ]
    intel = [event("LOADS.SLOW", "event=0xcd,umask=0x1,ldlat=0x4"), event("WIDE", "event=0x1,strange=0x1")]
    return stored(tmp_path, snapshot(manual), snapshot(copy, kind="gator"), snapshot(intel, INTEL, "intel"))


def downstream(root, settings=""):
    folder = root / "tool/arm/armv8-cortex-a72"
    folder.mkdir(parents=True)
    (folder / "events").write_text(WRONG_TABLE)
    (folder / "unit_masks").write_text("name:zero type:mandatory default:0x00\n\t0x00 No unit mask\n")
    (root / "evgen.toml").write_text(f'{settings}\n[[downstream]]\npath = "tool"\n')


def test_every_event_has_its_encoding_state_and_origin(workspace, tmp_path):
    result = workspace.report()

    assert (result.index, result.pmus, result.events) == (tmp_path / "report/index.html", 2, 5)
    rows = table(tmp_path / "report/pmus/cortex-a72.html", "events")
    assert [row[:5] for row in rows] == [
        ["0x04", "L1D_CACHE", "event=0x4", "ok", "m:1"],
        ["0x11", "CPU_CYCLES", "event=0x11", "ok", "m:2"],
        ["0xc0", "PERCH", "event=0xc0", "unimplemented", "m:3"],
        ["0xd0", "INVENTED", "event=0xd0", "withheld", "g:3"],
    ]
    assert rows[0][5] == "Look-up. Or probe. gator g:1 has encoding event=0xc5 wrong-encoding in g:1"
    assert [row[5] for row in rows[1:3]] == ["Tick.", "Not built."]
    facts = details(tmp_path / "report/pmus/cortex-a72.html", "events/cpu/CPU_CYCLES")
    assert (facts["text from"], facts["also in"]) == ("gator", "g:2")


def test_an_event_has_the_commands_that_show_prints(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.ingest(EXAMPLES / "intel")
    workspace.report()
    uncore = []
    for pmu, each in workspace.events():
        (shown,) = workspace.show(each.name)
        facts = details(tmp_path / "report/pmus/kestrellake.html", f"events/{each.unit}/{each.name}")
        assert facts.items() >= shown.spellings.items() and facts.get("perf raw") == shown.raw
        uncore += [facts["perf"]] * (pmu.units[each.unit].kind == "uncore")
    assert uncore and all(each.startswith("perf stat -a -e unc_") for each in uncore)


def test_a_deep_chain_and_a_circle_of_metrics_each_get_a_row(tmp_path):
    def metric(name, parent):
        return Metric(name, "CPU_CYCLES", (Origin("m", line=1),), parent=parent)

    chain = [metric(f"m{depth}", f"m{depth - 1}") for depth in range(1500)]
    metrics = (*chain, metric("egg", "hen"), metric("hen", "egg"))
    stored(
        tmp_path, replace(snapshot([event("CPU_CYCLES", 0x11)], kind="arm-data"), metrics=metrics)
    ).report()
    rows = page(tmp_path / "report/pmus/cortex-a72.html").xpath("//*[@data-depth]")
    assert [int(each.get("data-depth")) for each in rows] == [*range(1500), 0, 1]
    assert max(len(each.findall("i")) for each in rows) == 12


def test_namesakes_have_anchors_of_their_own():
    events = [event("A/B", 1, withheld="Old."), event("A/B", 2), event("A/B", 1, withheld="Older.")]
    assert list(anchors.by_identity("events", events).items()) == [
        (id(events[1]), "events/cpu/A%2FB"),
        (id(events[0]), "events/cpu/A%2FB/event%3D0x1"),
        (id(events[2]), "events/cpu/A%2FB/event%3D0x1/2"),
    ]


def test_config_words_are_shown_and_never_guessed(workspace, tmp_path):
    workspace.report()
    assert [row[2] for row in table(tmp_path / "report/pmus/testlake.html", "events")] == [
        "event=0xcd,umask=0x1,ldlat=0x4 config=0x1cd config1=0x4",
        "event=0x1,strange=0x1",
    ]
    facts = details(tmp_path / "report/pmus/testlake.html", "events/cpu/WIDE")
    assert facts["raw config"] == "Unknown, because the kernel driver has no `strange` field."


def test_the_grid_says_which_source_has_which_event(workspace, tmp_path):
    workspace.report()
    assert table(tmp_path / "report/pmus/cortex-a72.html", "sources") == [
        ["0x04", "L1D_CACHE", "agrees", "encoding event=0xc5 g:1"],
        ["0x11", "CPU_CYCLES", "agrees", "agrees"],
        ["0xc0", "PERCH", "agrees", "missing"],
        ["0xd0", "INVENTED", "missing", "agrees"],
    ]
    index = table(tmp_path / "report/index.html", "pmus")
    assert index[0][:8] == ["cortex-a72", "Cortex-A72", "armv8-a", "manual 3 gator 3", "3", "", "1", "1"]


def test_a_source_does_not_miss_the_events_of_a_unit_that_it_lacks(tmp_path):
    core, uncore = event("A", 1, **at("core", 1)), event("B", 2, unit="imc", **at("uncore", 1))
    stored(
        tmp_path,
        snapshot([core], INTEL, "intel", id="core"),
        snapshot([uncore], INTEL, "intel", [Unit("imc", "uncore")], id="uncore"),
        snapshot([event("A", 1)], INTEL, "oprofile"),
    ).report()
    assert [row[1:] for row in table(tmp_path / "report/pmus/testlake.html", "sources")] == [
        ["A cpu", "agrees", "agrees"],
        ["B imc", "agrees", ""],
    ]


def test_findings_cover_sources_and_downstream_files(workspace, tmp_path):
    downstream(tmp_path)
    workspace.report()

    for path in ("index.html", "pmus/cortex-a72.html"):
        errors = [row for row in table(tmp_path / "report" / path, "findings") if row[0] == "error"]
        assert [row[3].rpartition(":")[0] for row in errors] == [
            "g:1 stored in sources/cortex-a72/gator-test.json",
            "tool/arm/armv8-cortex-a72/events",
        ]
        assert errors[1][3].endswith(":3")
        assert "found 0xc5 expected 0x4 see " in errors[1][4]


def test_a_finding_about_a_whole_source_names_that_source(workspace, tmp_path):
    stored(tmp_path, snapshot([event("L1D_CACHE", 0x04)], kind="oprofile", id="arm/a72")).report()
    rows = table(tmp_path / "report/pmus/cortex-a72.html", "findings")
    (place,) = [row[3] for row in rows if row[1:3] == ["missing-event", "CPU_CYCLES"]]
    assert place == "oprofile arm/a72 stored in sources/cortex-a72/oprofile-arm-a72.json:1"


def test_the_baseline_accepts_findings(workspace, tmp_path):
    downstream(tmp_path, 'baseline = "accepted.toml"')
    (tmp_path / "accepted.toml").write_text(
        '[[accept]]\nrule = "wrong-encoding"\nfile = "tool"\nreason = "Old."'
    )
    workspace.report()
    errors = [row[3] for row in table(tmp_path / "report/index.html", "findings") if row[0] == "error"]
    assert [each.partition("/")[0] for each in errors] == ["g:1 stored in sources"]


def test_the_index_says_when_it_lists_only_the_most_severe_findings(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "MOST_FINDINGS_IN_INDEX", 1)
    result = workspace.report()
    assert [row[0] for row in table(result.index, "findings")] == ["error"]
    assert "the most severe" in words(page(result.index))
    assert len(table(tmp_path / "report/pmus/cortex-a72.html", "findings")) > 1


def test_a_contradiction_is_announced(tmp_path):
    stored(tmp_path, snapshot([event("ONE", 0xC0), event("TWO", 0xC0)])).report()
    assert "event=0xc0 is both ONE" in words(page(tmp_path / "report/pmus/cortex-a72.html"))


def test_every_link_leads_somewhere_inside_the_report(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.ingest(EXAMPLES)
    workspace.report(pdfs=EXAMPLES / "kestrel-1_trm.pdf")

    ids = {path: page(path).xpath("//@id") for path in (tmp_path / "report").rglob("*.html")}
    assert all(len(each) == len(set(each)) for each in ids.values())
    links = [
        (path, link) for path in ids for link in page(path).xpath("//@href | //@src") if link != "data:,"
    ]
    assert len(links) > 100
    for path, link in links:
        address, _, anchor = link.partition("#")
        target = (path.parent / (address.partition("?")[0] or path.name)).resolve()
        assert target.is_file() and target.is_relative_to(tmp_path / "report"), link
        assert not anchor or anchor.partition("?")[0] in ids[target], link


def test_the_bytes_do_not_depend_on_the_place_or_the_run(evgen, tmp_path):
    first, second = tmp_path / "first", tmp_path / "elsewhere/second"
    first.mkdir()
    evgen("ingest", EXAMPLES, cwd=first)
    (first / "evgen.toml").write_text(f'[[downstream]]\npath = "{EXAMPLES / "oprofile"}"\n')
    shutil.copytree(first, second)

    evgen("report", cwd=first, env={"PYTHONHASHSEED": "1", "EVGEN_JOBS": "1"})
    evgen(
        "report",
        "-C",
        second,
        env={"PYTHONHASHSEED": "2", "EVGEN_JOBS": "2", "LC_ALL": "C", "TZ": "Asia/Tokyo"},
    )

    files = contents(first / "report")
    assert files == contents(second / "report")
    assert b"oprofile/arm/armv8-kestrel-1/events" in files["index.html"]
    for local in (tmp_path, EXAMPLES):
        assert not any(os.fsencode(local) in content for content in files.values() if content)


def test_several_pmus_can_be_chosen(workspace, evgen, tmp_path):
    stored(tmp_path, *(snapshot([event("CPU_CYCLES", 0x12)], cpu) for cpu in ("cortex-a53", "cortex-a57")))
    evgen("report", "--pmu", "cortex-a72", "--pmu", "cortex-a57")
    index = tmp_path / "report/index.html"
    assert {row[0] for row in table(index, "pmus")} == {"cortex-a57", "cortex-a72"}
    assert {row[2].split()[-1] for row in table(index, "findings")} == {"cortex-a57", "cortex-a72"}


def test_a_second_run_touches_nothing(workspace):
    workspace.report()
    assert {change.action for change in workspace.report().changes} == {"unchanged"}


def test_stale_pages_go_and_other_files_stay(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.ingest([EXAMPLES / "kestrel-1_trm.pdf", EXAMPLES / "intel"])
    workspace.report()
    (tmp_path / "report/pmus/notes.html").write_text("mine")

    workspace.report(pmu="kestrellake")

    assert set(contents(tmp_path / "report")) == {
        ".evgen-report", "index.html", "pmus", "pmus/kestrellake.html", "pmus/notes.html",
    }  # fmt: skip


def test_a_file_that_evgen_did_not_write_is_never_replaced(workspace, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(EvgenError, match=r"index\.html: evgen did not write this file"):
        workspace.report(tmp_path / "site")
    assert contents(tmp_path) == before


def test_the_command_writes_outside_the_workspace(workspace, evgen, tmp_path_factory):
    out = tmp_path_factory.mktemp("far") / "new/folder"
    result = evgen("report", "--out", out, "--pmu", "Cortex-A72")
    assert result.stdout.startswith(f"{out}/index.html: 1 PMU, 3 events, ")
    assert [row[0] for row in table(out / "index.html", "pmus")] == ["cortex-a72"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--pmu", "cortex-a27"], "did you mean cortex-a72"),
        (["--manuals", "nowhere"], "nowhere: no such file"),
        (["--out", "sources/testlake/intel-test.json"], "not a directory"),
    ],
)
def test_bad_usage_changes_nothing(workspace, evgen, tmp_path, arguments, message):
    before = contents(tmp_path)
    assert message in evgen("report", *arguments, status=2).stderr
    assert contents(tmp_path) == before


def test_an_empty_workspace_is_told_where_to_start(evgen, tmp_path):
    assert "evgen ingest" in evgen("report", status=2).stderr
    assert contents(tmp_path) == {}


def test_events_on_one_line_are_not_each_compared_with_all(tmp_path, monkeypatch):
    compared = []

    original = claims._claims

    def counting(cpu, event, sources):
        compared.extend(each for _, candidates in sources for each in candidates)
        return original(cpu, event, sources)

    monkeypatch.setattr(claims, "_claims", counting)
    stored(tmp_path, snapshot([event(f"E{number}", 0x100 + number) for number in range(300)])).report()
    assert len(compared) == 300
