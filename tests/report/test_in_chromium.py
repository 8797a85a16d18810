"""The report as a reader meets it: from disk, in a real browser."""

import io
import re
import shutil
from statistics import correlation

import pytest
from msgspec.structs import replace
from PIL import Image, ImageChops

from evgen import Cpu, Origin, Unit, Workspace
from evgen.model import Skipped
from tests.builders import EXAMPLES, INTEL, event, snapshot, stored
from tests.report.browser import Browser

NAMES = "#events td.name"
HOSTILE = (
    "</script></style><!--\"'><img src=x onerror=window.hacked=1><script>window.hacked=1</script>{{7*7}}&lt;"
)
MANY = 5000


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


def hostile(kind, code):
    origin = Origin(HOSTILE, pointer=HOSTILE + kind)
    texts = {"summary": HOSTILE, "notes": (HOSTILE,), "details": {HOSTILE: HOSTILE}, "errata": (HOSTILE,)}
    one = event(HOSTILE, code, unit=HOSTILE, origins=(origin,), aliases=(HOSTILE + "2",), **texts)
    cpu = Cpu("hostile", HOSTILE, HOSTILE, HOSTILE, (re.sub(r"[\s,]", "/", HOSTILE),), HOSTILE)
    facts = dict.fromkeys(("id", "title", "licence", "revision", "location", "sha256"), HOSTILE)
    made = snapshot([one], cpu, kind, [Unit(HOSTILE)], **facts)
    return replace(made, skipped=(Skipped(HOSTILE, origin, HOSTILE),))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    root = tmp_path_factory.mktemp("work #1 100%")
    Workspace(root).ingest([EXAMPLES / name for name in ("kestrel-1_trm.pdf", "oprofile")])
    many = [
        event(f"MANY.N{n}", f"event={n % 250 + 1},umask={n // 250}", origins=(Origin("many", line=n + 1),))
        for n in range(MANY)
    ]
    workspace = stored(root, hostile("manual", 1), hostile("gator", 2), snapshot(many, INTEL, "intel"))
    return workspace.report().index.parent


@pytest.fixture
def kestrel(browser, report):
    browser.open(report / "pmus/kestrel-1.html")
    yield browser
    assert browser.complaints == []


def search(browser, text):
    browser.value("document.activeElement.blur()")
    browser.press("Escape", "/", *text)


def test_search_finds_names_text_and_exact_codes(kestrel):
    search(kestrel, "talon")
    assert kestrel.texts(NAMES) == ["TALON_STALL", "TALON_FLUSH"]
    assert kestrel.texts("output") == ["2 of 27"]
    search(kestrel, "BARRIER store")
    assert kestrel.texts(NAMES) == ["TALON_STALL"]
    search(kestrel, "0x1")
    assert kestrel.texts(NAMES) == ["L1I_CACHE_REFILL"]
    search(kestrel, "(.*")
    assert kestrel.texts(NAMES) == []
    kestrel.press("Escape")
    assert len(kestrel.texts(NAMES)) == 27


def test_a_filter_chooses_a_state(browser, report):
    browser.open(report / "pmus/kestrel-1.html", "?show=unimplemented")
    assert browser.texts(NAMES) == ["DIVE_ABORT"]


def test_columns_sort_both_ways_and_numbers_by_value(kestrel):
    by_code = kestrel.texts(NAMES)
    kestrel.click("#events th:nth-child(2) button")
    assert kestrel.texts(NAMES)[:3] == ["BR_MIS_PRED", "BR_MIS_PRED_RETIRED", "BR_PRED"]
    kestrel.click("#events th:nth-child(2) button")
    assert kestrel.texts(NAMES)[0] == "TALON_STALL"
    kestrel.click("#events th:nth-child(3) button")  # as text, event=0x10 would come before event=0x2
    assert kestrel.texts(NAMES) == by_code


def test_the_keyboard_leads_from_a_row_to_its_page_and_back(kestrel):
    kestrel.press("j", "j", "j", "k")
    assert kestrel.texts("tr:focus .name") == ["L1I_CACHE_REFILL"]
    kestrel.press("Enter")
    kestrel.until("document.activeElement.closest('#pages')")
    assert kestrel.texts(NAMES) == []
    kestrel.press("j")
    assert kestrel.texts("a:focus text") == ["0x02"]
    kestrel.value("history.back()")
    kestrel.until("document.activeElement.id == 'e2'")
    kestrel.press("3")
    kestrel.until("document.querySelector('#sources').checkVisibility()")


def test_a_link_to_a_row_lifts_the_filter_that_hides_it(kestrel):
    search(kestrel, "talon")
    kestrel.click("#pages figure a")
    kestrel.until("document.activeElement.id == 'e1'")
    assert len(kestrel.texts(NAMES)) == 27


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_picture_shows_the_pixels_of_its_row(kestrel, report, scheme):
    kestrel.scheme(scheme)
    svg = "document.querySelector('#e4 svg')"
    box = kestrel.value(f"{svg}.getBoundingClientRect().toJSON()")
    clip = {key: box[key] for key in ("x", "y", "width", "height")}
    seen = Image.open(io.BytesIO(kestrel.screenshot(clip=clip | {"scale": 1}))).convert("L")
    x, y, width, height = (
        2 * float(each) for each in kestrel.value(f"{svg}.getAttribute('viewBox')").split()
    )
    with Image.open(report / "pmus" / kestrel.value(f"{svg}.firstChild.getAttribute('href')")) as sheet:
        printed = sheet.convert("L").crop((x, y, x + width, y + height))
    kestrel.scheme("light")

    def ink(image):
        coarse = image.resize((24, 4), Image.Resampling.BOX).tobytes()
        return list(coarse)

    expected = ink(ImageChops.invert(printed) if scheme == "dark" else printed)
    assert correlation(ink(seen), expected) > 0.9


def test_pages_load_and_nothing_is_fetched_from_elsewhere(kestrel, report):
    kestrel.press("2")
    kestrel.until("document.querySelector('#pages').checkVisibility()")
    kestrel.until("[...document.images].every(image => image.naturalWidth > 1000)")
    assert len(kestrel.texts("#pages svg > rect")) == 28 * 4
    assert len(kestrel.requests) > 1
    assert all(each.startswith((report.as_uri(), "data:")) for each in kestrel.requests)


def test_the_index_finds_an_event_in_every_pmu(browser, report):
    browser.open(report / "index.html")
    search(browser, "lake")
    assert browser.texts(".pmus td:first-child") == ["testlake"]
    search(browser, "perch_h")
    assert browser.texts("#matches :is(dt, a)") == ["PERCH_HIT", "kestrel-1"]
    browser.loading(lambda: browser.click("#matches a"))
    assert browser.texts(NAMES) == ["PERCH_HIT"]


@pytest.mark.parametrize("path", ["index.html", "pmus/hostile.html"])
def test_hostile_text_stays_text(browser, report, path):
    browser.open(report / path)
    search(browser, "<img")
    assert any(HOSTILE in each for each in browser.texts("#matches dt, #events .name"))
    assert HOSTILE in browser.value("document.querySelector('#findings tbody').textContent")
    assert browser.value("[window.hacked, document.images.length]") == [None, 0]
    assert browser.value("document.querySelectorAll('script:not([type])').length") == 1
    assert browser.complaints == []


def test_the_policy_stops_a_script_that_slips_in(browser, report, tmp_path):
    text = (report / "pmus/hostile.html").read_text()
    (tmp_path / "page.html").write_text(text.replace("<main>", "<main><script>window.hacked=1</script>"))
    browser.open(tmp_path / "page.html")
    assert browser.value("window.hacked") is None
    assert "Content Security Policy" in str(browser.complaints)


def test_only_the_rows_in_sight_are_laid_out(browser, report):
    browser.open(report / "pmus/testlake.html")
    browser.screenshot()
    cells = f"[...document.querySelectorAll('{NAMES}')]"
    laid_out = browser.value(
        f"{cells}.filter(e => e.checkVisibility({{contentVisibilityAuto: true}})).length"
    )
    assert 0 < laid_out < 200
    search(browser, "0x13fa")
    assert browser.texts(NAMES) == [f"MANY.N{MANY - 1}"]


@pytest.mark.parametrize("width", [420, 900, 1440])
def test_no_view_is_wider_than_the_window(kestrel, width):
    kestrel.resize(width, 800)
    for key, view in enumerate(["events", "pages", "sources", "findings", "documents"], 1):
        kestrel.press(str(key))
        kestrel.until(f"document.querySelector('#{view}').checkVisibility()")
        assert kestrel.value("document.documentElement.scrollWidth <= innerWidth"), view
    kestrel.resize(1440, 900)
