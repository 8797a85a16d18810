"""What a real browser draws and loads: pictures, narrow windows, accessibility and hostile text."""

import io
from statistics import correlation

import pytest
from PIL import Image, ImageChops

from tests.report.acting import (
    A72,
    CHOSEN,
    KESTREL,
    search,
)
from tests.report.samples import HOSTILE


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_picture_shows_the_pixels_of_its_row(browser, report, scheme):
    browser.scheme(scheme)
    browser.open(report / KESTREL)
    svg = "document.querySelectorAll('.picture svg')[3]"
    browser.settle()
    box = browser.value(f"{svg}.getBoundingClientRect().toJSON()")
    clip = {key: box[key] for key in ("x", "y", "width", "height")}
    seen = Image.open(io.BytesIO(browser.screenshot(clip=clip | {"scale": 1}))).convert("L")
    x, y, width, height = (
        2 * float(each) for each in browser.value(f"{svg}.getAttribute('viewBox')").split()
    )
    with Image.open(report / "pmus" / browser.value(f"{svg}.firstChild.getAttribute('href')")) as sheet:
        printed = sheet.convert("L").crop((x, y, x + width, y + height))

    def ink(image):
        return list(image.resize((24, 4), Image.Resampling.BOX).tobytes())

    expected = ink(ImageChops.invert(printed) if scheme == "dark" else printed)
    assert correlation(ink(seen), expected) > 0.9


def test_pages_load_and_nothing_is_fetched_from_elsewhere(browser, report):
    browser.open(report / KESTREL)
    browser.press("2")
    browser.until("[...document.images].every(image => image.naturalWidth > 1000)")
    assert len(browser.texts("#pages svg > rect")) == 28 * 4
    assert len(browser.requests) > 1
    assert all(each.startswith((report.as_uri(), "data:")) for each in browser.requests)


def test_hostile_text_stays_text_and_can_be_linked_to(browser, report):
    def check():
        assert HOSTILE in browser.value("document.querySelector('#findings tbody').textContent")
        assert browser.value("[window.hacked, document.images.length]") == [None, 0]
        assert browser.value("document.querySelectorAll('script:not([type])').length") == 1
        assert browser.complaints == []

    browser.open(report / "index.html")
    search(browser, "onerror")
    assert any(HOSTILE in each for each in browser.texts(".names .name"))
    check()
    browser.loading(lambda: browser.click(".names a"))
    assert browser.texts(CHOSEN) == [HOSTILE]
    check()


def test_the_policy_stops_a_script_that_slips_in(chromium, report, tmp_path):
    text = (report / "pmus/hostile.html").read_text()
    (tmp_path / "page.html").write_text(text.replace("<main>", "<main><script>window.hacked=1</script>"))
    chromium.open(tmp_path / "page.html")
    assert chromium.value("window.hacked") is None
    assert "Content Security Policy" in str(chromium.complaints)


def every_view(browser, report):
    """Each with a row open."""
    for path in ("index.html", KESTREL, A72, "manuals/osprey.html"):
        browser.open(report / path)
        for number, tab in enumerate(browser.texts("header nav a"), 1):
            browser.press(str(number), "j")
            yield f"{path}, {tab}"
    for path, tail in (("index.html", "#pmus?q=spec"), (A72, "#events?q=zzzz"), (A72, "#metrics?q=bus")):
        browser.open(report / path, tail)
        yield path + tail


# The words of headings and names that are broken over two lines.
BROKEN_WORDS = r"""
[...document.querySelectorAll(".shown :is(th, .name, .code, .badge), header nav a")].flatMap(e => {
    const walker = document.createTreeWalker(e, NodeFilter.SHOW_TEXT), range = new Range(), broken = [];
    for (let node; (node = walker.nextNode()); ) {
        for (const word of node.data.matchAll(/\w+/g)) {
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
    }
    return broken;
})"""


@pytest.mark.parametrize("width", [420, 950, 1280])
def test_every_view_is_readable_at_every_width(browser, report, width):
    browser.resize(width, 800)
    for view in every_view(browser, report):
        assert browser.value("(e => e.scrollWidth <= e.clientWidth)(document.documentElement)"), view
        assert browser.value("(e => e.scrollWidth <= e.clientWidth)(document.querySelector('nav'))"), view
        assert browser.value(BROKEN_WORDS) == [], view
    browser.open(report / KESTREL)
    pixels_per_point = (
        "(e => e.clientWidth / e.viewBox.baseVal.width)(document.querySelector('.picture svg'))"
    )
    assert browser.value(pixels_per_point) >= 1


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 1280), ("light", 420)])
def test_axe_finds_nothing_serious(browser, report, consumers, scheme, width):
    axe = (consumers / "axe-core/axe.min.js").read_text()
    browser.scheme(scheme)
    browser.resize(width, 1200)
    faults, passed = [], set()
    for view in every_view(browser, report):
        if not browser.value("'axe' in window"):
            browser.value(f"{axe};0")
        found = browser.value("axe.run({resultTypes: ['violations'], preload: false})")
        passed.update(each["id"] for each in found["passes"])
        faults += [
            (view, each["id"], each["nodes"][0]["html"][:200], each["nodes"][0]["failureSummary"])
            for each in found["violations"]
            if each["impact"] in ("serious", "critical")
        ]
    assert faults == []
    assert passed >= {"color-contrast", "link-name", "select-name"}
