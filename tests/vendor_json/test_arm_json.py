"""The readers of Arm's two JSON forms."""

import json
from pathlib import Path

import pytest

from evgen.ingest import ReadOptions, reader
from evgen.system.errors import InputError, NoEventsError

EXAMPLES = Path(__file__).parents[2] / "examples"
FORMS = ("arm-data", "arm-telemetry")


def read(form, path, pmu=None):
    return reader(form).read(path, ReadOptions(pmu=pmu))


@pytest.fixture
def changed(tmp_path):
    """Reads the example of a form, with some of its top-level members replaced."""

    def run(form, **members):
        content = json.loads((EXAMPLES / form / "kestrel-1.json").read_text()) | members
        (path := tmp_path / "x.json").write_text(json.dumps(content))
        return read(form, path)

    return run


def test_both_examples_describe_one_core():
    data, telemetry = (read(form, EXAMPLES / form / "kestrel-1.json").snapshots[0] for form in FORMS)
    for snapshot in (data, telemetry):
        cpu = snapshot.cpu
        assert (cpu.id, cpu.architecture, cpu.cpu_ids) == ("kestrel-1", "armv8.2-a", ("0x000f7e10",))
    facts = [[(e.code, e.name, e.summary) for e in each.events] for each in (data, telemetry)]
    assert facts[0] == facts[1]
    assert (0xC2, "PERCH_HIT", "Perch buffer hit") in facts[0]
    assert data.units[0].counters == 6


@pytest.mark.parametrize("form", FORMS)
def test_the_name_and_the_way_of_saving_do_not_matter(tmp_path, form):
    original = EXAMPLES / form / "kestrel-1.json"
    text = "\ufeff" + original.read_text().replace("\n", "\r\n\t").replace("0x", "0X")
    (copy := tmp_path / "other.json").write_bytes(text.encode())
    ours, theirs = (read(form, path).snapshots[0] for path in (copy, original))
    assert (ours.cpu, ours.events, ours.document.id) == (theirs.cpu, theirs.events, theirs.document.id)


def test_rows_that_are_no_events_are_accounted_for(changed):
    rows = [{"code": 0xC6, "name": "X", "description": "Reserved."}, {"description": "A wire"}, {"code": 1}]
    [snapshot] = changed("arm-data", events=rows).snapshots
    assert [(each.reason.split(":")[0], each.code, each.origin.pointer) for each in snapshot.skipped] == [
        ("reserved", "0xc6", "/events/0"),
        ("no event number", None, "/events/1"),
    ]
    assert [each.code for each in snapshot.events] == [1]


@pytest.mark.parametrize("seam", [". ", ".", " ", "\n"])
def test_an_unnamed_event_is_named_after_its_title(changed, seam):
    text = f"Wing flap{seam}This event counts flaps"
    [event] = changed("arm-data", events=[{"code": 0xC0, "description": text}]).snapshots[0].events
    assert (event.name, event.mnemonic, event.derived) == ("WING_FLAP", None, True)
    assert (event.summary, event.description) == ("Wing flap", text)


def test_trace_only_events_are_marked(changed):
    data = changed("arm-data", events=[{"code": 0x400D}, {"code": 0x4010, "type": "ETM"}])
    events = {"A": {"code": "0xC0", "accesses": ["ETE"]}, "B": {"code": "0xC1", "accesses": ["PMU", "ETE"]}}
    for reading in (data, changed("arm-telemetry", events=events)):
        assert [each.state for each in reading.snapshots[0].events] == ["trace-only", "ok"]


def test_an_unclear_access_is_not_taken_for_trace_only(changed):
    (snapshot,) = changed("arm-telemetry", events={"A": {"code": "0xC0", "accesses": [" pmu "]}}).snapshots
    assert snapshot.events[0].state == "ok"
    with pytest.raises(InputError, match="/events/A/accesses: cannot tell"):
        changed("arm-telemetry", events={"A": {"code": "0xC0", "accesses": ["PMU."]}})


def test_an_event_for_another_core_of_the_family_is_unimplemented(changed):
    events = [
        {"code": 0xC0 + n, "description": f"Hit ({who} only)"} for n, who in enumerate(["ARM1156", "bus"])
    ]
    assert [each.state for each in changed("arm-data", events=events).snapshots[0].events] == [
        "unimplemented",
        "ok",
    ]


def test_a_core_is_known_by_its_id_and_a_wrong_id_is_kept(changed):
    assert changed("arm-data", cpu="Eagle", cpuid="0x41c0f").snapshots[0].cpu.id == "cortex-a15"
    assert changed("arm-data", cpu="Cortex-A57", cpuid="0x41c00").snapshots[0].cpu.cpu_ids == ("0x410fc000",)


def test_unknown_fields_are_reported(changed):
    [warning] = changed("arm-data", events=[{"code": 1, "umask": 2, "zero": 0}]).warnings
    assert "x.json#/events/0: the field 'umask' is unknown" in warning


@pytest.mark.parametrize("code", [-1, 0x10000, "17", "0xZ", 1.5, True, [1]])
def test_a_bad_code_is_named_by_its_pointer(changed, code):
    with pytest.raises(InputError, match=r"x.json#/events/0/code: "):
        changed("arm-data", events=[{"code": code}])
    with pytest.raises(InputError, match=r"x.json#/events/A~1B/code: "):
        changed("arm-telemetry", events={"A/B": {"code": code}})


@pytest.mark.parametrize(("form", "files", "others"), [("arm-data", 49, 8), ("arm-telemetry", 9, 0)])
def test_every_published_record_is_accounted_for(corpus, form, files, others):
    counts = [0, 0]
    for path in sorted((corpus / form).rglob("*.json")):
        try:
            reading = read(form, path)
        except NoEventsError:
            counts[1] += 1
            continue
        counts[0] += 1
        [snapshot] = reading.snapshots
        records = json.loads(path.read_text())["events"]
        assert len(snapshot.events) + len(snapshot.skipped) == len(records)
        assert not reading.warnings
        for event in snapshot.events:
            key = event.origins[0].pointer.rpartition("/")[2]
            assert event.code == int(str(records[int(key) if form == "arm-data" else key]["code"]), 0)
    assert counts == [files, others]


def test_files_for_two_core_revisions_are_revisions_of_one_document(corpus):
    paths = (corpus / "arm-telemetry" / name for name in ("neoverse-n2.json", "neoverse-n2-r0p3.json"))
    documents = [read("arm-telemetry", path).snapshots[0].document for path in paths]
    assert [(each.id, each.revision) for each in documents] == [
        ("neoverse-n2", "r0p2"),
        ("neoverse-n2", "r0p3"),
    ]
