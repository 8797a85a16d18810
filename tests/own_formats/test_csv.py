"""The `csv` target, and the reader on what it writes."""

import csv
import io
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from evgen import Counters, InputError, Unit, Workspace
from evgen.codegen import EmitOptions, csv_file
from evgen.ingest import ReadOptions, spreadsheet
from tests.builders import EXAMPLES, INTEL, event, pmu

TRAPS = [
    "=1+1",
    "+A",
    "-B",
    "@C",
    "\t=D",
    "'E",
    '"F',
    "1E2",
    "0-3",
    "MAR1",
    "Sep 2",
    "TRUE",
    "0x11",
    "Reserved",
]
TEXT = st.lists(st.sampled_from([*TRAPS, *" ,;|\n\r\0\u00e9\u2028a"]), min_size=1, max_size=4).map("".join)


def bare(events):
    return [replace(each, origins=()) for each in events if not each.withheld]


def text_of(merged):
    (text,) = csv_file.generate(merged, EmitOptions()).files.values()
    return text


def read(folder, text, name="events.csv", pmu_id=None):
    (folder / name).write_bytes(text.encode())
    return spreadsheet.read(folder / name, ReadOptions(pmu_id)).snapshots[0]


@pytest.fixture
def small():
    events = [
        event(
            "A.B", "event=0xa4,umask=1,cmask=2", counters=Counters([0, 1]), description="x\n  - y", period=7
        ),
        event("U", "config=0xff", unit="box", state="deprecated", experimental=True),
    ]
    return pmu(events, cpu=INTEL, kind="intel", units=[Unit(counters=4), Unit("box", "uncore", label="B")])


@given(TEXT, TEXT, TEXT)
def test_any_text_comes_back_and_stays_text(tmp_path, name, summary, note):
    merged = pmu([event(name, 0xC0, summary=summary, notes=(note,), details={note: name})])
    text = text_of(merged)
    assert bare(read(tmp_path, text).events) == bare(merged.events)
    for cell in filter(None, list(csv.reader(io.StringIO(text)))[1]):
        assert re.match(r"['A-Za-z\[{]|0x[0-9a-f]+$", cell) and cell not in ("MAR1", "Sep 2", "TRUE")


def check_round_trip(paths, tmp_path):
    first, second = (
        Workspace(each) for each in (tmp_path, tmp_path / "again") if not each.mkdir(exist_ok=True)
    )
    first.ingest(paths)
    second.ingest([each.path for each in first.emit("csv").changes if each.path.suffix == ".csv"])
    for old, new in zip(first.pmus(), second.pmus(), strict=True):
        assert (old.cpu, old.units, bare(old.events)) == (new.cpu, new.units, bare(new.events))
        assert text_of(old) == text_of(new)


def test_the_examples_come_back_unchanged(tmp_path):
    check_round_trip([EXAMPLES / each for each in ("intel", "gator", "arm-data")], tmp_path)


def test_vendors_lists_come_back_unchanged(corpus, consumers, tmp_path):
    perf = consumers / "linux/tools/perf/pmu-events/arch"
    paths = [*corpus.glob("intel/ADL/events/*"), *corpus.glob("trm/cortex-a72*"), perf / "x86/amdzen4"]
    check_round_trip([*paths, corpus / "gator/events-CCN-504.xml", perf / "s390/cf_z16"], tmp_path)


def test_it_survives_a_spreadsheet_program(small, tmp_path):
    head, *rows = csv.reader(io.StringIO(text_of(small)))
    saved = io.StringIO()
    shuffled = [[each.upper() for each in head], [], *reversed(rows)]
    csv.writer(saved, delimiter=";").writerows(
        [e.replace("\n", "\r\n") for e in row[::-1]] for row in shuffled
    )
    assert bare(read(tmp_path, "\ufeff" + saved.getvalue()).events) == bare(reversed(small.events))

    book = openpyxl.Workbook()
    for row in (head, *rows):
        book.active.append(row)
    book.save(tmp_path / "events.xlsx")
    again = spreadsheet.read(tmp_path / "events.xlsx", ReadOptions()).snapshots[0]
    assert [(e.name, e.encoding, e.counters) for e in again.events] == [
        (e.name, e.encoding, e.counters) for e in small.events
    ]


def test_a_title_and_a_column_of_remarks_may_be_added(small, tmp_path):
    text = text_of(small).replace('"Experimental"', '"Checked"').replace('"deprecated"', "Deprecated")
    first, second = read(tmp_path, f"Our events\n\n{text}").events
    assert bare([first]) == bare(small.events[:1])
    assert (second.state, second.details) == ("deprecated", {"Checked": "yes"})
    with pytest.raises(InputError, match="looks like an event"):
        read(tmp_path, f"cpu,0x1,,,LOST\n{text}")


def test_it_can_start_another_core(tmp_path):
    copy = read(tmp_path, text_of(pmu([event("CPU_CYCLES", 0x11)])), pmu_id="kite")
    assert (copy.cpu.id, copy.cpu.architecture, copy.cpu.cpu_ids) == ("kite", "armv8-a", ())


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"0xa4"', '"164"', "cell B2: Event number: write one number with 0x"),
        ('"0xa4"', '""', "cell B2: Event number: the row has no event number"),
        ("cmask=0x2", "umask=0x2", "cell D2: Further terms: a term is given twice"),
        ('"A.B"', '""', "cell E2: Name"),
        ('"deprecated"', '"old"', "cell F4: State"),
        ("'0-1", "1-Jan", "cell G2: Counters"),
        ('"Period"', '"Owner"', "Owner: evgen does not know this column"),
        ('"Period"', '"Name"', "occurs twice"),
        ('"box","', '"crate","', "no row has `Unit facts` for 'crate'"),
        ('""x86""', "86", "CPU facts: Expected `str`"),
    ],
)
def test_a_slip_is_refused_by_its_cell(small, tmp_path, old, new, problem):
    with pytest.raises(InputError, match=re.escape(problem)):
        read(tmp_path, text_of(small).replace(old, new, 1))


def test_a_part_of_a_selector_does_not_become_the_whole():
    merged = pmu([event("READS", 1, unit="port")], cpu="cci-400", units=[Unit("port", "uncore")])
    output = csv_file.generate(merged, EmitOptions())
    assert not output.files and "only a part of the selector" in output.omitted[0].cause
