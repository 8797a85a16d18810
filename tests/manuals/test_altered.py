"""Every real manual, altered in each way that copies are, reads as the clean one does or is refused."""

import os
import random
from functools import cache

import pypdfium2
import pytest
from msgspec.structs import replace

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from evgen.system.errors import InputError
from tests.manuals import alterations
from tests.manuals.corpus import READ, REFUSED, pdf_of

SEEDS = range(*map(int, os.environ.get("EVGEN_ALTERED_SEEDS", "0:1").split(":")))
every_manual = pytest.mark.parametrize("stem", [*READ, *REFUSED])
every_seed = pytest.mark.parametrize("seed", SEEDS)


def outcome(path):
    """The snapshots without the file's digest, or None for a refusal."""
    try:
        snapshots = reader.read(path, ReadOptions()).snapshots
    except InputError as error:
        print(error)
        return None
    return [replace(each, document=replace(each.document, sha256="")) for each in snapshots]


@cache
def clean(corpus, stem):
    """What the manual reads as, and the pages of its list."""
    if stem in REFUSED:
        first, last = REFUSED[stem][0]
        return None, range(first, last + 1)
    pages = reader.geometry(pdf_of(corpus, stem), ReadOptions()).pages
    return outcome(pdf_of(corpus, stem)), range(min(pages), max(pages) + 1)


def opened(corpus, stem, *, whole):
    """The manual and its list's pages. Unless `whole`, it has only those near them and its front."""
    document, listed = pypdfium2.PdfDocument(pdf_of(corpus, stem)), clean(corpus, stem)[1]
    if whole:
        return document, listed
    near = range(listed[0] - 9, listed[-1] + 9)
    kept = [page for page in range(1, len(document) + 1) if page < 9 or page in near]
    return alterations.extract(document, kept), range(kept.index(listed[0]) + 1, kept.index(listed[-1]) + 2)


def facts(snapshots):
    """All that does not depend on where the pages stand in the file."""
    return [(each.cpu.id, [replace(event, origins=()) for event in each.events]) for each in snapshots]


@pytest.fixture
def read(tmp_path):
    def run(document):
        document.save(tmp_path / "manual.pdf")
        return outcome(tmp_path / "manual.pdf")

    return run


@every_seed
@every_manual
@pytest.mark.parametrize("way", ["watermark", "licensee_stamp", "added_notes", "turned"])
def test_a_marked_or_turned_copy_reads_as_the_clean_one(corpus, read, way, stem, seed):
    expected, (document, listed) = clean(corpus, stem)[0], opened(corpus, stem, whole=stem in READ)
    # Only the pages that are read in full are altered, to save time.
    pages = {1, 2, 3, len(document) // 2 + 1, *range(listed[0] - 2, listed[-1] + 3)} & set(
        range(1, len(document) + 1)
    )
    pages = listed if way == "added_notes" else sorted(pages)
    assert read(getattr(alterations, way)(document, pages, random.Random(f"{way} {stem} {seed}"))) == expected


@every_seed
@every_manual
def test_two_pages_to_a_sheet_are_refused(corpus, read, stem, seed):
    listed, chance = clean(corpus, stem)[1], random.Random(f"{stem} {seed}")
    document = pypdfium2.PdfDocument(pdf_of(corpus, stem))
    near = range(max(listed[0] - chance.choice([3, 4]), 3), min(listed[-1] + 4, len(document)) + 1)
    assert read(alterations.two_to_a_sheet(alterations.extract(document, [1, 2, *near]), chance)) is None


@every_seed
@every_manual
def test_two_manuals_in_one_file_are_not_mixed(corpus, read, stem, seed):
    chance = random.Random(f"{stem} {seed}")
    short = [
        "a64fx_pmu-events_v1.3",
        "arm1176jzf-s_ddi0301h_ch3-excerpt",
        "dsu_100453_0401_03",
        "sifive-fe310-g002_v1p5",
    ]
    stems = chance.sample([stem, chance.choice([each for each in short if each != stem])], 2)
    found = read(
        alterations.bundled(*(opened(corpus, each, whole=chance.random() < 0.2)[0] for each in stems))
    )
    assert found is None or any(facts(found) == facts(clean(corpus, each)[0] or []) for each in stems)


@every_seed
@every_manual
@pytest.mark.parametrize("way", ["a page taken out", "cut at the start", "cut at the end"])
def test_a_list_that_lacks_a_page_is_refused(corpus, read, way, stem, seed):
    chance = random.Random(f"{way} {stem} {seed}")
    document, listed = opened(corpus, stem, whole=stem in READ and way == "a page taken out")
    page, last = chance.choice([listed[0], listed[-1], chance.choice(listed)]), len(document)
    if way == "a page taken out":
        copy = alterations.without_page(document, page, chance)
    elif way == "cut at the start":
        copy = alterations.extract(document, [1, *range(page + 1, min(listed[-1] + 9, last + 1))])
    else:
        start = chance.choice([2, max(listed[0] - 9, 2)])
        copy = alterations.extract(document, [1, *range(start, page)])
    assert read(copy) is None


@pytest.mark.parametrize("stem", [each for each in READ if not each.startswith(("a64fx", "arm1176"))])
def test_an_extract_that_holds_the_whole_list_is_read(corpus, read, stem):
    expected, listed = clean(corpus, stem)
    document = pypdfium2.PdfDocument(pdf_of(corpus, stem))
    found = read(alterations.extract(document, [1, *range(listed[0] - 2, listed[-1] + 3)]))
    assert facts(found) == facts(expected)
