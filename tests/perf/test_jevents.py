"""The generator and the reader, held against the kernel's own jevents.py."""

import json
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from evgen.formats import perf
from evgen.ingest import ReadOptions
from evgen.ingest.perf_json import find, read
from evgen.model import Cpu, Unit
from evgen.model.encoding import Encoding
from tests.builders import INTEL, event, pmu
from tests.perf.real_perf import check_compiles, jevents, run, stock_tables
from tests.perf.tables import HOSTILE, generate, write_files, write_tree
from tests.perf.test_read import BREAKING, HEADING, MEANINGLESS

# Prints the name and terms that jevents.py gives each event, by file.
ASK_JEVENTS = """
import glob, json, jevents
found = {}
for top in glob.glob("arch/*"):
    jevents.preprocess_arch_std_files(top)
    for path in glob.glob(top + "/*/**/*.json", recursive=True):
        if "metric" not in path.rpartition("/")[2]:
            found[path[5:]] = [(e.name, e.event) for e in jevents.read_json_events(path, "") if e.name]
print(json.dumps(found))
"""


def without_period(text):
    terms = {}
    for term, value in (each.split("=") for each in text.replace("=None", "=0").split(",")):
        terms[term] = terms.get(term, 0) | int(value, 0)
    return Encoding(**terms | {"period": 0}) or Encoding(event=0)


def test_the_reader_agrees_with_jevents_on_every_event_of_linux(consumers):
    answer = json.loads(run(sys.executable, "-B", "-c", ASK_JEVENTS, cwd=stock_tables(consumers).parent))
    expected = {
        path: [(name, without_period(terms)) for name, terms in events]
        for path, events in answer.items()
        if events and not path.startswith("test/")
    }
    found, warnings = {}, []
    for folder in find(consumers / "linux"):
        if not isinstance(folder, Exception):
            reading = read(folder, ReadOptions())
            warnings += reading.warnings
            for each in reading.snapshots[0].events:
                found.setdefault(each.origins[0].document, []).append((each.name.lower(), each.encoding))
    assert sum(map(len, expected.values())) > 45_000
    assert found == expected
    assert sum("; the key is `" in each for each in warnings) == 18
    warnings = [each for each in warnings if "; the key is `" not in each]
    # Later point releases have mended the script.
    is_mended = "if msr and msrval:" in (stock_tables(consumers).parent / "jevents.py").read_text()
    assert len(warnings) == (0 if is_mended else 5)
    assert all("THRESHOLD_0: MSRIndex has no MSRValue" in each for each in warnings)


def test_the_list_of_standard_events_is_the_kernels(consumers):
    files = stock_tables(consumers).glob("arm64/*.json")
    entries = [entry for path in files for entry in json.loads(path.read_text()) if "EventName" in entry]
    assert perf.standard_events("arm64", "6.12") == {
        each["EventName"]: int(each["EventCode"], 0) for each in entries
    }


@pytest.mark.parametrize("keys", [*BREAKING, *MEANINGLESS], ids=str)
def test_what_the_reader_says_breaks_the_build_does(consumers, tmp_path, keys):
    def build(name, entry):
        files = {"x86/mapfile.csv": HEADING + "GenuineIntel-6-F0,v1,m,core\n", "x86/m/cache.json": [entry]}
        check_compiles(
            jevents(write_files(tmp_path / name, files), consumers, tmp_path / f"{name}-out"), consumers
        )

    if keys is BREAKING[0]:
        build("sound", {"EventName": "A.B", "UMask": "0x1"})
    with pytest.raises(AssertionError):
        build("faulty", {"EventName": "A.B"} | keys)


TEXT = st.lists(st.sampled_from(HOSTILE) | st.text(max_size=3), min_size=1, max_size=4).map("".join)


@settings(max_examples=15)
@given(st.lists(TEXT.filter(bool), min_size=4, max_size=12))
@example(HOSTILE)
def test_hostile_text_builds(consumers, tmp_path_factory, texts):
    events = [
        event(text, 0xC0 + code, summary=text, description=text * 2, errata=(text,))
        for code, text in enumerate(texts)
    ]
    core = Cpu("kite", texts[0], "armv8-a", texts[1], ("0x7f0f0010",))
    box = Unit("box", "uncore", label=texts[2])
    pmus = [
        pmu(events, cpu=core),
        pmu(
            [*events, event("UNC", 1, unit="box")],
            cpu=INTEL,
            kind="intel",
            units=[Unit(), box],
            revision=texts[3],
        ),
    ]
    for output in map(generate, pmus):
        assert all(text.isascii() and ".." not in path for path, text in output.files.items())
    scratch = tmp_path_factory.mktemp("hostile")
    tree = write_tree(scratch / "tables", pmus)
    check_compiles(jevents(tree, consumers, scratch), consumers)
    assert [read(folder, ReadOptions(audit=True)).diagnostics for folder in find(tree)] == [[], []]
