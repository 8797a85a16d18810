"""Intel's reader on the published tree, against counts and encodings worked out here."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from evgen.catalog.merge import merge
from evgen.ingest import ReadOptions, intel
from evgen.system.errors import InputError, NoEventsError


@pytest.fixture(scope="module")
def readings(corpus):
    paths = [each for each in intel.find(corpus / "intel") if isinstance(each, Path)]
    return {path: intel.read(path, ReadOptions()) for path in paths}


@pytest.fixture(scope="module")
def pmus(readings):
    snapshots = [each for reading in readings.values() for each in reading.snapshots]
    return {name: merge([s for s in snapshots if s.cpu.id == name]) for name in {s.cpu.id for s in snapshots}}


def first(record, field):
    return int(record.get(field, "0").split(",")[0], 0)


def listed(snapshot):
    """Without the further names that the tree has for some events."""
    return [each for each in snapshot.events if not each.alias_of]


def test_every_record_is_an_event(corpus, readings):
    for path, reading in readings.items():
        assert {len(listed(each)) for each in reading.snapshots} == {path.read_text().count('"EventName"')}
        assert not reading.warnings
    assert (len(readings), sum(len(listed(each.snapshots[0])) for each in readings.values())) == (94, 45008)
    assert len(list(intel.find(corpus / "intel"))) == len(list((corpus / "intel").rglob("*.json")))


def test_every_skipped_file_is_refused_alone(corpus):
    skipped = [each.path for each in intel.find(corpus / "intel") if isinstance(each, NoEventsError)]
    assert skipped
    for path in skipped:
        with pytest.raises(NoEventsError):
            intel.read(path, ReadOptions())


def test_models_are_the_kernels_directories(pmus, consumers):
    assert len(pmus) == 41
    assert not any(pmu.contradictions for pmu in pmus.values())
    with (consumers / "linux/tools/perf/pmu-events/arch/x86/mapfile.csv").open() as file:
        rows = [row for row in csv.reader(file) if row[0].startswith("GenuineIntel")]
    for pattern, _, directory, _ in rows:
        assert any(each == pattern or re.fullmatch(pattern, each) for each in pmus[directory].cpu.cpu_ids)


def test_core_events_have_the_bits_of_the_select_register(readings, pmus):
    shifts = {
        "EventCode": 0,
        "UMask": 8,
        "EdgeDetect": 18,
        "AnyThread": 21,
        "Invert": 23,
        "CounterMask": 24,
        "UMaskExt": 40,
    }
    checked = 0
    for path, reading in readings.items():
        records = json.loads(path.read_text())["Events"]
        for snapshot in reading.snapshots if path.name.endswith("_core.json") else ():
            for record, event in zip(records, snapshot.events, strict=True):
                if "Fixed" in record["Counter"] or first(record, "MSRIndex") in (0x1A7, 0x3E0):
                    continue
                config = sum(first(record, field) << shift for field, shift in shifts.items())
                assert pmus[snapshot.cpu.id].config(event)[:2] == (config, first(record, "MSRValue")), event
                checked += 1
    assert checked > 18000


def test_uncore_events_have_the_bits_of_the_control_register(readings, pmus):
    checked = 0
    for path, reading in readings.items():
        snapshot = reading.snapshots[0]
        fc_shift = 44 if snapshot.cpu.id in ("skylakex", "cascadelakex") else 48
        shifts = {
            "EventCode": 0,
            "UMask": 8,
            "ExtSel": 21,
            "CounterMask": 24,
            "UMaskExt": 32,
            "PortMask": 36,
            "FCMask": fc_shift,
        }
        records = json.loads(path.read_text())["Events"]
        for record, event in zip(records, listed(snapshot), strict=True) if "uncore" in path.name else ():
            own = replace(event, encoding=event.encoding.replace(filter_state=0))  # not from the record
            if (words := pmus[snapshot.cpu.id].config(own)) and not event.counters.dedicated:
                config = 0
                for field, shift in shifts.items():
                    config |= first(record, field) << shift
                assert words[:2] == (config, first(record, "FILTER_VALUE") << 32), event
                checked += 1
    assert checked > 25000


def test_fixed_codes_are_those_that_the_kernel_schedules(pmus, consumers):
    source = (consumers / "linux/arch/x86/events/intel/core.c").read_text()
    tables = {
        "nehalemep": "nehalem",
        "bonnell": "gen",
        "silvermont": "slm",
        "jaketown": "snb",
        "skylake": "skl",
    }
    tables |= {
        "icelake": "icl",
        "sapphirerapids": "glc",
        "lunarlake/cpu_core": "lnc",
        "lunarlake/cpu_atom": "skt",
    }
    for where, table in tables.items():
        model, _, unit = where.partition("/")
        body = re.search(rf"intel_{table}_event_constraints\[\].*?_END", source, re.DOTALL)[0]
        rows = {int(code, 16): (int(n),) for code, n in re.findall(r"FIXED_\w+\((\w+), (\d+)\)", body)}
        events = [e for e in pmus[model].events if e.unit == (unit or "cpu") and e.counters.dedicated]
        assert len(events) >= 3
        for event in events:
            assert rows[pmus[model].config(event).config & 0xFFFF] == event.counters.fixed, event


def test_free_running_codes_are_those_of_the_kernels_tables(pmus, consumers):
    ours = {(name, e.name): e for name, pmu in pmus.items() for e in pmu.events if e.counters.free}
    checked = 0
    for path in (consumers / "linux/tools/perf/pmu-events/arch/x86").glob("*/uncore-*.json"):
        for record in json.loads(path.read_text()) if "_free_running" in path.read_text() else ():
            if event := ours.get((path.parent.name, record.get("EventName"))):
                assert (event.unit, event.encoding.umask) == (record["Unit"], first(record, "UMask")), event
                checked += 1
    assert checked > 50


def identities(path):
    """Without the metrics, filters and further names that come from other files of a tree."""
    return [
        (each.cpu, each.document.id, each.units, [(e.name, e.unit, e.code, e.counters) for e in listed(each)])
        for each in intel.read(path, ReadOptions(audit=True)).snapshots
    ]


def test_a_file_alone_gives_what_it_gives_in_the_tree(readings, tmp_path):
    for path in readings:
        assert identities(Path(shutil.copy(path, tmp_path))) == identities(path)


def test_a_renamed_file_is_known_by_its_header(readings, tmp_path):
    for path, reading in readings.items():
        renamed = Path(shutil.copy(path, tmp_path / "events.json"))
        if path.name.startswith(("tigerlake", "rocketlake", "novalake")):  # their headers name no one model
            with pytest.raises(InputError, match="--pmu"):
                intel.read(renamed, ReadOptions())
        elif "uncore" in path.name:
            assert intel.read(renamed, ReadOptions()).snapshots[0].cpu == reading.snapshots[0].cpu
        else:
            assert (
                intel.read(renamed, ReadOptions()).snapshots
                == intel.read(path, ReadOptions(audit=True)).snapshots
            )
