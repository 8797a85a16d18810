"""Every real manual reads exactly as its key says, with its outline and without."""

import csv
import re
import unicodedata

import pypdfium2
import pytest

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from evgen.system.errors import NoEventsError

# The file, then its PMU, revision, MIDR, counters, document and number of events. None: not stated.
MANUALS = {
    "a64fx_pmu-events_v1.3": ("a64fx", None, None, None, "a64fx-pmu-events 1.3", 183),
    "arm1176jzf-s_ddi0301h_ch3-excerpt": ("arm1176", None, "0x410fb760", 2, "DDI0301 H", 25),
    "cortex-a5_ddi0433a": ("cortex-a5", "r0p0", "0x410fc050", 2, "DDI0433 A", 33),
    "cortex-a9_ddi0388i": ("cortex-a9", "r4p1", "0x410fc090", 6, "DDI0388 I", 64),
    "cortex-a15_ddi0438i": ("cortex-a15", "r4p0", "0x410fc0f0", 6, "DDI0438 I", 67),
    "cortex-a55_100442_0200_00": ("cortex-a55", "r2p0", "0x410fd050", 6, "100442 0200_00", 111),
    "cortex-a72_100095_0001_02": ("cortex-a72", "r0p1", "0x410fd080", 6, "100095 0001_02", 84),
    "cortex-a72_100095_0003_06": ("cortex-a72", "r0p3", "0x410fd080", 6, "100095 0003_06", 84),
    "cortex-a76_100798_0401_00": ("cortex-a76", "r4p1", "0x410fd0b0", 6, "100798 0401_00", 107),
    "cortex-a78_101430_0102_08": ("cortex-a78", "r1p2", "0x410fd410", 6, "101430 0102_08", 118),
    "cortex-m85_101924_0101_07": ("cortex-m85", "r1p1", "0x410fd230", 8, "101924 0101_07", 144),
    "cortex-x2_101803_0200_06": ("cortex-x2", "r2p0", "0x410fd480", None, "101803 0200_06", 151),  # 6 or 20
    "dsu_100453_0401_03": ("dsu", "r4p1", None, 6, "100453 0401_03", 41),
    "neoverse-n2_102099_0000_04": ("neoverse-n2", "r0p0", "0x410fd490", 6, "102099 0000_04", 155),
    "neoverse-n2_pmu-guide_109710_0003_03": (
        "neoverse-n2",
        "r0p3",
        None,
        6,
        "PJDOC-466751330-590448 3.0",
        147,
    ),
}
WITHOUT_EVENTS = ["cortex-a9-mpcore_ddi0407i", "mmu-500_ddi0517f"]
FURNITURE = re.compile(r"non-?confidential|all rights reserved|\(continued\)", re.IGNORECASE)


def letters(text):
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKC", text).lower())


def key(corpus, stem):
    with (corpus / "keys" / f"{stem}.tsv").open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def read(corpus, stem, **options):
    return reader.read(corpus / "trm" / f"{stem}.pdf", ReadOptions(**options))


@pytest.fixture(params=["as published", "without its outline"])
def copy(request, corpus, tmp_path):
    def make(stem):
        path = corpus / "trm" / f"{stem}.pdf"
        if request.param == "as published":
            return path
        pages = pypdfium2.PdfDocument.new()
        pages.import_pages(pypdfium2.PdfDocument(path))
        assert not list(pages.get_toc())
        pages.save(tmp_path / "manual.pdf")
        return tmp_path / "manual.pdf"

    return make


def test_the_tests_cover_17_manuals_and_1514_events(corpus):
    assert sorted(path.stem for path in (corpus / "keys").iterdir()) == sorted([*MANUALS, *WITHOUT_EVENTS])
    assert (len(MANUALS) + len(WITHOUT_EVENTS), sum(each[-1] for each in MANUALS.values())) == (17, 1514)


@pytest.mark.parametrize("stem", MANUALS)
def test_a_manual_matches_its_key(corpus, copy, stem):
    reading = reader.read(copy(stem), ReadOptions())
    (snapshot,) = reading.snapshots
    cpu, document, (unit,) = snapshot.cpu, snapshot.document, snapshot.units
    (midr,) = cpu.cpu_ids or (None,)
    found = (
        cpu.id,
        cpu.revision,
        midr,
        unit.counters,
        f"{document.id} {document.revision}",
        len(snapshot.events),
    )
    assert found == MANUALS[stem]
    assert not reading.warnings

    rows = sorted(key(corpus, stem), key=lambda row: int(row["code"], 16))
    for row, event in zip(rows, sorted(snapshot.events, key=lambda each: each.code), strict=True):
        printed = (int(row["code"], 16), row["mnemonic"] or None, int(row["page"]), row["state"])
        assert (event.code, event.mnemonic, event.origins[0].page, event.state) == printed
        assert letters(event.text).startswith(letters(row["first_words"]))
        assert letters(event.text).endswith(letters(row["last_words"]))
        assert not FURNITURE.search(event.text)


@pytest.mark.parametrize("stem", WITHOUT_EVENTS)
def test_a_manual_without_events_is_refused(copy, stem):
    with pytest.raises(NoEventsError, match="found no list of PMU events"):
        reader.read(copy(stem), ReadOptions())


def test_the_a72_keeps_its_footnotes_and_bus_bits(corpus):
    (snapshot,) = read(corpus, "cortex-a72_100095_0003_06").snapshots
    event = next(each for each in snapshot.events if each.code == 0x69)
    assert len(event.notes) == 1
    assert event.details == {"PMU event bus (to trace)": "[63]"}
    assert str(event.origins[0]) == "100095_0003_06_en, page 430"
    assert snapshot.document.location == "Table 11-24, pages 428-431"
    assert snapshot.document.licence == "Arm, all rights reserved"


def test_pages_that_cut_a_table_are_read_with_a_warning(corpus):
    reading = read(corpus, "cortex-a72_100095_0003_06", pages=(429, 430))
    assert {event.origins[0].page for event in reading.snapshots[0].events} == {429, 430}
    assert [re.search(r"page (\d+): --pages leaves out", each)[1] for each in reading.warnings] == [
        "428",
        "431",
    ]
