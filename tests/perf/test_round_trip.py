"""perf's own tables, in and out, as each release's jevents.py sees them."""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from evgen import Workspace
from evgen.formats.perf.words import event_name
from tests.perf.real_perf import Perf, stock_tables

NEW_VENDORS = (
    "x86/amd",
    "riscv",
    "powerpc",
    "s390",
    "arm64/hisilicon",
    "arm64/freescale",
    "arm64/thead",
    "arm64/arm/cmn",
)


def seen(release, tree):
    script = Path(__file__).with_name("seen_by_jevents.py")
    return json.loads(subprocess.check_output([sys.executable, "-B", script, release, tree]))


def meaning(event):
    """Numbers by value and terms in any order, and text without the blanks and stops around it."""
    terms = Counter()
    for term, _, text in (each.strip().partition("=") for each in event["event"].split(",")):
        terms[term] |= -1 if text == "None" else int(text or "1", 0)
    texts = {
        key: re.sub(r"(?:[\s.]|\\n)+( {2}| \(|$)", r"\1", event[key] or "").strip()
        for key in ("desc", "long_desc")
    }
    flags = {key: (event[key] or "0") for key in ("perpkg", "deprecated")}
    return event | texts | flags | {"event": {term: value for term, value in terms.items() if value}}


class Trip:
    def __init__(self, linux, root):
        self.release = linux / "tools/perf/pmu-events"
        self.workspace = Workspace(root)
        self.stored = self.workspace.ingest(self.release / "arch").stored
        self.result = self.workspace.emit("perf-json")
        self.before, self.after = (
            seen(self.release, each) for each in (self.release / "arch", root / "generated/perf-json")
        )

    def folders(self):
        """Each of the tree's folders, with every PMU that was read from it and that PMU's new folder."""
        for stored in self.stored:
            emitted = next(each for each in self.result.emitted if each.pmu == stored.cpu.id)
            new = emitted.share and str(Path(emitted.share.files[0]).parent)
            yield str(stored.source.relative_to(self.release / "arch")), emitted, new


@pytest.fixture(scope="module", params=["6.12", "current"])
def trip(request, consumers, current, tmp_path_factory):
    return Trip(
        (current if request.param == "current" else consumers) / "linux", tmp_path_factory.mktemp("trip")
    )


def test_every_event_comes_back_as_it_was_or_is_named(trip):
    total, back, faults = Counter(), Counter(), []
    for old, emitted, new in trip.folders():
        if emitted.contradictions:
            continue
        pmu = trip.workspace.pmu(emitted.pmu)
        omitted = {each.event for each in emitted.omitted}
        named = {
            event_name(name).lower() for each in pmu.events if each.name in omitted for name in each.names
        }
        before, after = trip.before["events"][old], trip.after["events"][new]
        vendor = next((each for each in NEW_VENDORS if old.startswith(each)), "others")
        faults += [(old, key, "is new") for key in after.keys() - before.keys()]
        for key, event in before.items():
            total[vendor] += 1
            if key in after and meaning(after[key]) == meaning(event):
                back[vendor] += 1
            elif key.partition("/")[2] not in named or (
                key in after and "offmodule_rsp" not in after[key]["event"]  # mended, and said so
            ):
                faults.append((old, key, event, after.get(key)))
    assert faults == []
    assert all(back[vendor] >= 0.99 * total[vendor] > 0 for vendor in NEW_VENDORS)
    assert back["others"] >= 0.98 * total["others"]  # 6.12 has 523 entries that its own perf refuses


def test_no_folder_is_lost_and_only_one_with_two_events_on_a_number_is_skipped(trip):
    assert {old for old, _, _ in trip.folders()} == {
        old for old, events in trip.before["events"].items() if events
    }
    for contradiction in (each for found in trip.result.contradictions.values() for each in found):
        first, second, *_ = contradiction.events
        assert first.encoding == second.encoding and first.origins[0].document.startswith("arm64")


def test_each_cpu_id_leads_to_the_same_table_with_the_same_version(trip):
    new_folders = {}
    for old, _, new in trip.folders():
        new_folders.setdefault(old, set()).add(new)
    for architecture, rows in trip.before["rows"].items():
        after = {
            pattern: (version, f"{architecture}/{folder}")
            for pattern, version, folder in trip.after["rows"][architecture]
        }
        for pattern, version, folder in rows:
            if None not in (wanted := new_folders.get(f"{architecture}/{folder}", {None})):
                assert after[pattern][0] == version and after[pattern][1] in wanted
    amd = [[row for row in side["rows"]["x86"] if "AMD" in row[0]] for side in (trip.before, trip.after)]
    assert amd[0] == amd[1]  # here the order decides


def test_the_release_builds_the_tables(trip, tmp_path):
    tree = shutil.copytree(trip.workspace.root / "generated/perf-json", tmp_path / "arch")
    shutil.copytree(trip.release / "arch/test", tree / "test")
    for standard in trip.release.glob("arch/arm64/*.json"):
        shutil.copy(standard, tree / "arm64")
    subprocess.run(
        [sys.executable, "-B", trip.release / "jevents.py", "all", "all", tree, tmp_path / "out.c"],
        check=True,
    )
    assert all(
        name in (tmp_path / "out.c").read_text() for name in ("sifive_", "arm_cmn_sys", "cf_z16", "power10")
    )


def test_real_perf_encodes_every_event_of_zen_4_and_others_as_evgen_says(consumers, tmp_path):
    workspace = Workspace(tmp_path)
    folders = (
        "x86/amdzen4",
        "arm64/hisilicon/hip08",
        "arm64/thead",
        "riscv/sifive",
        "powerpc/power10",
        "s390/cf_z16",
    )
    workspace.ingest([stock_tables(consumers) / each for each in folders])
    workspace.emit(["perf-json", "sysfs"])
    perf = Perf(consumers, tmp_path / "perf").build(tmp_path / "generated/perf-json")
    machines = {
        "amdzen4": "AuthenticAMD-25-11-1",
        "hip08": "0x00000000480fd010",
        "yitian710": "none",
        "u74": "0x489-0x8000000000000007-0x1",
        "power10": "0x00800200",
        "cf_z16": "IBM,3931,704,A01,3.7,002f",
    }
    for pmu_id, cpu_id in machines.items():
        pmu, sysfs = workspace.pmu(pmu_id), tmp_path / "generated/sysfs" / pmu_id
        for events in sysfs.glob("bus/event_source/devices/*/events"):
            shutil.rmtree(events)  # so that perf has only the tables to go by
        for unit in pmu.units.values():  # perf would sort a mixed list by PMU
            events = [each for each in pmu.emitted() if each.unit == unit.name]
            names = [f"{unit.kernel_name}/{each.name.lower()}/" for each in events]
            found = perf.encode(names, sysfs=sysfs, cpu_id=cpu_id)
            assert events and found == [pmu.config(each)[:2] for each in events], (pmu_id, unit.name)
