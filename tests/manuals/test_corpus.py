"""Every real manual reads exactly as its key says, with its outline and without."""

import re

import pypdfium2
import pytest

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from evgen.model.table_spec import TableSpec
from evgen.system.errors import InputError
from tests.manuals.corpus import FOLDERS, READ, REFUSED, key_of, letters, pdf_of
from tests.manuals.samples import drafted

FURNITURE = re.compile(r"non-?confidential|all rights reserved|\(continued\)", re.IGNORECASE)


def read(corpus, stem, **options):
    return reader.read(pdf_of(corpus, stem), ReadOptions(**options))


@pytest.fixture(params=["as published", "without its outline"])
def copy(request, corpus, tmp_path):
    def make(stem):
        path = pdf_of(corpus, stem)
        if request.param == "as published":
            return path
        pages = pypdfium2.PdfDocument.new()
        pages.import_pages(pypdfium2.PdfDocument(path))
        assert not list(pages.get_toc())
        pages.save(tmp_path / "manual.pdf")
        return tmp_path / "manual.pdf"

    return make


def test_the_tests_cover_every_manual(corpus):
    stems = [path.stem for folder in FOLDERS for path in (corpus / folder).glob("*.pdf")]
    assert sorted(stems) == sorted([*READ, *REFUSED])


@pytest.mark.parametrize("stem", READ)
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
    assert found == READ[stem]
    assert not reading.warnings

    rows = sorted(key_of(corpus, stem), key=lambda row: int(row["code"], 16))
    for row, event in zip(rows, sorted(snapshot.events, key=lambda each: each.code), strict=True):
        printed = (int(row["code"], 16), row["mnemonic"] or None, int(row["page"]), row["state"])
        assert (event.code, event.mnemonic, event.origins[0].page, event.state) == printed
        assert any(
            letters(each).startswith(letters(row["first_words"]))
            for each in (event.text, event.text.partition("\n")[2])
        )
        assert letters(event.text).endswith(letters(row["last_words"]))
        assert not FURNITURE.search(event.text)


@pytest.mark.parametrize("stem", REFUSED)
def test_a_document_that_cannot_be_read_exactly_is_refused(corpus, stem):
    with pytest.raises(InputError) as caught:
        read(corpus, stem)
    assert re.search(REFUSED[stem][1], f"{caught.value} {caught.value.advice}")


@pytest.mark.parametrize(
    ("stem", "pages", "cause"),
    [
        ("intel-e5v3-uncore_331051-002", (174, 175), "'Extra Select Bit'"),
        ("intel-e5v3-uncore_331051-002", (49, 50), "(?i)unit masks?|umask"),
        ("intel-xeon7500-uncore_323535-001", (29, 30), "(?i)unit masks?|umask"),
        ("mpc750_um-1997", (379, 381), "one counter, PMC1"),
        ("monaka_pmu-errata_v2.0", (7, 10), "it lists errata"),
        ("xuantie-c910-c920_en-20231106", (148, 148), "it lists registers or counters"),
    ],
)
def test_pages_do_not_make_up_for_evidence(corpus, stem, pages, cause):
    with pytest.raises(InputError) as caught:
        read(corpus, stem, pages=pages, pmu="mine")
    assert re.search(cause, f"{caught.value} {caught.value.advice}")


def check_lists_per_counter(corpus, stem, reading):
    (snapshot,) = reading.snapshots
    rows = key_of(corpus, stem)
    assert [
        (each.unit, each.code, each.mnemonic or "", each.origins[0].page) for each in snapshot.events
    ] == [(row["unit"], int(row["code"], 16), row["mnemonic"], int(row["page"])) for row in rows]
    assert all(
        letters(row["first_words"]) in letters(each.text)
        for row, each in zip(rows, snapshot.events, strict=True)
    )
    assert not reading.warnings


@pytest.mark.parametrize(
    ("stem", "pages"), [("mpc750_um-1997", (379, 381)), ("loongson-3a1000_part2-en-v1.4", None)]
)
def test_the_draft_of_a_refusal_reads_lists_per_counter_exactly(corpus, stem, pages):
    with pytest.raises(InputError) as caught:
        read(corpus, stem, pages=pages)
    check_lists_per_counter(corpus, stem, read(corpus, stem, pages=pages, tables=drafted(caught.value)))


def test_stated_roles_read_tables_that_never_speak_of_events(corpus):
    tables = tuple(
        TableSpec(f"Table B-{n + 1}", ("number", "mnemonic"), 2, f"pic{n}", str(n)) for n in (0, 1)
    )
    reading = read(corpus, "ultrasparc_802-7220-02", tables=tables)
    check_lists_per_counter(corpus, "ultrasparc_802-7220-02", reading)
    assert reading.snapshots[0].document.tables == tables


def test_a_general_guide_is_read_under_the_users_id(corpus):
    (snapshot,) = read(corpus, "armv7-a_programmers-guide_den0013d", pmu="armv7-common").snapshots
    assert (snapshot.cpu.name, snapshot.cpu.cpu_ids, len(snapshot.events)) == ("armv7-common", (), 28)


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
