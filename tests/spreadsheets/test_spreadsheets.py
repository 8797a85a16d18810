"""A spreadsheet gives the same events however it is saved, or a refusal that names the cell."""

import csv
import datetime
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from evgen import Counters, InputError, TableSpec
from evgen.ingest import ReadOptions, spreadsheet
from evgen.ingest.spreadsheet import sheets, workbook
from tests.manuals.samples import drafted

HEADER = ["Event code", "Name", "Description", "Owner"]
ROWS = [
    ["0x11", "CPU_CYCLES", "Cycles, all of them; even idle ones.", "Ada"],
    ["0x1E2", "TALON_STALL", 'A "talon" stalls.\nIt may retry.', "Bo"],
    ["0x40", "-", "Reserved", ""],
    ["0xC0", "WING_FLAP", "Flügel | wing.", "Ada"],
]


def as_text(rows, separator=",", ending="\n", quoting=csv.QUOTE_MINIMAL):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=ending, quoting=quoting).writerows(
        rows
    )
    return text.getvalue().encode()


def as_workbook(change=None, **named_rows):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in named_rows.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([None if each == "" else each for each in row])
    if change:
        change(book.worksheets[0])
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.fixture
def read(tmp_path):
    def run(content, *tables, pmu="mine"):
        (tmp_path / "events.csv").write_bytes(content if isinstance(content, bytes) else as_text(content))
        (snapshot,) = spreadsheet.read(tmp_path / "events.csv", ReadOptions(pmu, tables=tables)).snapshots
        return snapshot

    return run


@pytest.fixture
def refuse(read):
    def run(*arguments, **options):
        with pytest.raises(InputError) as caught:
            read(*arguments, **options)
        return caught.value

    return run


def placeless(snapshot):
    return [replace(each, origins=()) for each in snapshot.events]


def test_a_plain_file(read):
    snapshot = read([HEADER, *ROWS])
    assert [(each.code, each.name, each.origins[0].line) for each in snapshot.events] == [
        (0x11, "CPU_CYCLES", 2), (0x1E2, "TALON_STALL", 3), (0xC0, "WING_FLAP", 6),
    ]  # fmt: skip
    assert (snapshot.events[1].summary, snapshot.events[1].details) == ('A "talon" stalls.', {"owner": "Bo"})
    assert [(each.reason, each.code) for each in snapshot.skipped] == [("reserved", "0x40")]
    assert (snapshot.cpu.architecture, snapshot.document.kind) == ("arm", "spreadsheet")


@given(
    order=st.permutations(range(4)),
    separator=st.sampled_from([*sheets.SEPARATORS, "workbook"]),
    case=st.sampled_from([str, str.upper, str.lower, lambda text: f" {text.replace(' ', '_')} "]),
    titles=st.sampled_from(
        [[], [["Kestrel events"]], [["PMU events", "version 2"], [], ["Date", "2026-03-01"]]]
    ),
    blanks=st.sets(st.integers(0, 5)),
    indent=st.integers(0, 1),
    saving=st.tuples(
        st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ),
    mark=st.sampled_from([b"", b"\xef\xbb\xbf"]),
)
def test_any_way_of_saving_gives_the_same_events(
    read, order, separator, case, titles, blanks, indent, saving, mark
):
    rows = [[""] * indent + [row[column] for column in order] for row in [list(map(case, HEADER)), *ROWS]]
    for index in sorted(blanks, reverse=True):
        rows.insert(index, [""] * (index % 3 * 2))
    if separator == "workbook":
        content = as_workbook(Events=titles + rows)
    else:
        content = mark + as_text(
            titles + rows, separator, saving[0], csv.QUOTE_ALL if saving[0] == "\r" else saving[1]
        )
    assert placeless(read(content)) == placeless(read([HEADER, *ROWS]))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("1E2", "an exponent"), ("1.00E+02", "an exponent"), ("1,00E+02", "an exponent"),
        ("10-Dec", "a date"), ("2026-01-02", "a date"), ("1/2", "a date"), ("Feb-01", "a date"),
        ("17.0", "a point"), ("1,024", "a point"), ("#VALUE!", "the error"),
    ],
)  # fmt: skip
@pytest.mark.parametrize("others", [["1A", "2B", "3C"], ["0x1A"], []])
def test_a_mangled_number_is_refused_by_its_cell(refuse, text, kind, others):
    rows = [["Name", "Code"], ["ODD_ONE", text], *([f"E_{each}", each] for each in others)]
    error = refuse(rows)
    assert (error.line, error.problem.startswith("cell B2: "), kind in error.problem) == (2, True, True)


def test_a_stated_radix_vouches_for_what_looks_like_an_exponent(read):
    assert read([["Name", "Code"], ["ODD_ONE", "1E2"]], TableSpec(radix=16)).events[0].code == 0x1E2


def formatted(value, number_format):
    def change(sheet):
        sheet["A3"] = value
        sheet["A3"].number_format = number_format

    return change


def struck(sheet):
    sheet["A3"].font = openpyxl.styles.Font(strike=True)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (formatted(100, "0.00E+00"), "a number in the format 0.00E+00"),
        (formatted(10, '"0x"00'), "a number in the format"),
        (formatted(datetime.date(2026, 12, 1), "d-mmm"), "a date"),
        (formatted(1.5, "General"), "a point"),
        (formatted("=A2+1", "General"), "a formula that has no value yet"),
        (struck, "struck-out text"),
    ],
)
def test_a_mangled_cell_of_a_workbook(refuse, change, problem):
    error = refuse(as_workbook(change, Core=[HEADER, *ROWS]))
    assert (error.problem.startswith("cell Core!A3: "), problem in error.problem) == (True, True)


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (["", "LOST_ONE", "It counts.", ""], "cell A3: the row has no event number"),
        (["", "", "It only has a text.", ""], "cell A3: the row has no event number"),
        (["TBD", "LATER_ONE", "It counts.", ""], "cell A3: no event number in the row"),
        (["12", "BARE_ONE", "It counts.", ""], "cell A3: a number that may be hex or decimal"),
        (["0x12", "LONG_ONE", "It counts", "Ada", " and more"], "cell E3: 'and more' stands beyond"),
    ],
)
def test_a_row_that_makes_no_sense(refuse, row, problem):
    assert problem in refuse([HEADER, ROWS[0], row, ROWS[3], ROWS[2]]).problem


def test_bare_numbers_need_evidence_of_their_radix(read, refuse):
    rows = [["Code", "Name"], ["11", "ONE_A"], ["20", "TWO_A"]]
    assert "may be hex or decimal" in refuse(rows).problem
    assert [each.code for each in read([["Code (hex)", "Name"], *rows[1:]]).events] == [0x11, 0x20]
    workbook = as_workbook(Events=[rows[0], [9, "ONE_A"], [10, "TWO_A"]])
    assert [each.code for each in read(workbook).events] == [9, 10]


def test_terms_units_counters_and_states(read):
    snapshot = read(
        [
            ["Unit", "EventCode", "UMask", "EventName", "Counters", "Status"],
            ["cpu", "0x24", "0x01", "l2.read", "0-1", ""],
            ["HN-F", "0x24", "", "hits", "any", "Deprecated"],
        ]
    )
    assert [
        (each.unit, str(each.encoding), each.name, each.counters, each.state) for each in snapshot.events
    ] == [
        ("cpu", "event=0x24,umask=0x1", "l2.read", Counters([0, 1]), "ok"),
        ("hn_f", "event=0x24", "hits", None, "deprecated"),
    ]
    assert snapshot.cpu.architecture == "unknown"


def test_a_blank_below_a_unit_is_not_guessed(refuse):
    rows = [["Unit", "Code", "Name"], ["ring", "0x1", "ONE_A"], ["", "0x2", "TWO_A"]]
    assert "cell A3: the row has no unit" in refuse(rows).problem


def test_columns_that_evgen_cannot_explain_can_be_stated(read, refuse):
    rows = [["Code", "Port", "Name"], ["0x1", "4", "ONE_A"], ["0x1", "6", "TWO_A"]]
    error = refuse(rows)
    assert "the column 'port' may be part of each event's selector" in error.problem
    assert [each.encoding["port"] for each in read(rows, *drafted(error, "term:port")).events] == [4, 6]


@pytest.mark.parametrize("header", [[["Kennung", "Kürzel"]], []])
def test_foreign_headings_or_none(read, refuse, header):
    rows = [*header, ["0x1", "ONE_A"], ["0x2", "TWO_A"]]
    assert "cannot tell which column holds the event numbers" in refuse(rows).problem
    assert [each.name for each in read(rows, TableSpec(columns=("number", "mnemonic"))).events] == [
        "ONE_A",
        "TWO_A",
    ]


def test_several_sheets_must_be_given_their_units(read, refuse):
    book = as_workbook(About=[["Author", "Ada"]], Core=[HEADER, ROWS[0]], Ring=[HEADER, ROWS[3]])
    assert [spec.name for spec in drafted(refuse(book))] == ["Core", "Ring"]
    snapshot = read(book, TableSpec("core"), TableSpec("Ring", unit="ring"))
    assert [(each.unit, str(each.origins[0])) for each in snapshot.events] == [
        ("cpu", "events.csv (Core):2"),
        ("ring", "events.csv (Ring):2"),
    ]
    assert "unknown sheet 'Rink'; did you mean Ring?" in refuse(book, TableSpec("Rink")).problem


def bomb():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * (workbook.MAX_UNPACKED_BYTES + 1))
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (lambda: b'Code,Name\n0x1,"ONE_A\n0x2,TWO_A\n', "not valid CSV"),
        (lambda: "Code,Name\n0x1,Flügel".encode("cp1252"), "UTF-8"),
        (lambda: b"Code,Name\n", "found no events"),
        (lambda: b"Just a note.\n", "found no events"),
        (lambda: as_workbook(Events=[HEADER, *ROWS])[:900], "not a sound XLSX workbook"),
        (bomb, "unpacks to more than the limit"),
        (lambda: b"Code,Name\n" + b"0x1,A\n" * sheets.MAX_ROWS, "more than the limit"),
    ],
)
def test_a_bad_file(refuse, content, problem):
    assert problem in refuse(content()).problem


@pytest.mark.parametrize("name", ["events.csv", "EVENTS.TSV", "events.xlsx"])
def test_the_command(evgen, tmp_path, name):
    rows = [HEADER, *ROWS]
    content = (
        as_workbook(Events=rows) if name.endswith("xlsx") else as_text(rows, "," if "csv" in name else "\t")
    )
    (tmp_path / name).write_bytes(content)
    assert "give an id for it with --pmu" in evgen("ingest", name, status=2).stderr
    assert not (tmp_path / "sources").exists()
    evgen("ingest", name, "--pmu", "kestrel-2")
    assert [each["name"] for each in json.loads(evgen("list", "--json").stdout)] == [
        "CPU_CYCLES",
        "WING_FLAP",
        "TALON_STALL",
    ]
    evgen("audit", name, "--pmu", "kestrel-2")


def test_a_merged_cell_holds_for_each_of_its_rows(read):
    rows = [
        ["Name", "Code", "Umask", "Cmask"],
        ["A.ONE", "0x10", "0x1", "0x2"],
        ["A.TWO", "", "0x2", ""],
        ["B", "0x20", "", ""],
    ]

    def merge(sheet):
        for area in ("B2:B3", "C3:C4", "D2:D3", "A4:A6"):
            sheet.merge_cells(area)

    assert {each.name: str(each.encoding) for each in read(as_workbook(merge, Events=rows)).events} == {
        "A.ONE": "event=0x10,umask=0x1,cmask=0x2",
        "A.TWO": "event=0x10,umask=0x2,cmask=0x2",
        "B": "event=0x20,umask=0x2",
    }
