"""The report as a reader meets it: from disk, in a real browser. One file, so that one browser serves."""

import io
import json
import random
import shlex
import shutil
from statistics import correlation

import pytest
from PIL import Image, ImageChops

from evgen import Workspace
from tests.builders import event, snapshot, stored
from tests.report.samples import HOSTILE, MANY, a72

NAMES, CHOSEN, TALLY = ".shown .item .name a", ".shown .chosen .key", ".shown output"
A72, KESTREL, LAKE = "pmus/cortex-a72.html", "pmus/kestrel-1.html", "pmus/testlake.html"
METRICS = "#metrics .key"


def search(browser, text):
    browser.press("Escape", "/")
    browser.call("Input.insertText", text=text)


def address(browser, expected):
    browser.until(f"location.hash == {json.dumps(expected)}")


def back(browser, expected):
    browser.value("history.back()")
    address(browser, expected)


def row(anchor):
    return f"[id='{anchor}']"


FOUND = {
    "bus": ["BUS_ACCESS", "BUS_ACCESS_RD", "L2D_CACHE_REFILL"],  # not by a label, a file or "robust"
    "st_spec": ["ST_SPEC", "INST_SPEC"],
    "STORE level": ["L2D_CACHE_WR"],
    "level 2": ["L2D_CACHE_REFILL", "L2D_CACHE_WR"],
    "bus_access:rd": ["BUS_ACCESS_RD"],
    "read": ["BUS_ACCESS_RD"],
    "l*d_*e": ["L1D_CACHE"],
    "17": ["CPU_CYCLES"],  # not 0x17, line 17 or bit 17
    "0x6": ["LD_RETIRED"],
    "0X006": ["LD_RETIRED"],
    "r60": ["BUS_ACCESS_RD"],
    "event=96": ["BUS_ACCESS_RD"],
    "128": ["WAIT_GT_128"],
    "0x52": ["L2D_CACHE_WR"],  # by what the copy claims
    "(.[": [],
}


@pytest.mark.parametrize("view", ["events", "sources"])
def test_a_search_finds_names_text_and_numbers(browser, report, view):
    browser.open(report / A72, f"#{view}")
    for text, names in FOUND.items():
        search(browser, text)
        assert browser.texts(NAMES) == names, text
        assert browser.texts(TALLY) == [f"{len(names)} of 10 events"]


@pytest.mark.parametrize(
    ("path", "view", "found"),
    [
        (A72, "findings", "LD_RETIRED"),
        (A72, "metrics", "loads"),
        ("index.html", "findings", "LD_RETIRED"),
        ("index.html", "pmus", "LD_RETIRED"),
    ],
)
def test_numbers_match_by_one_rule_in_every_view(browser, report, path, view, found):
    browser.open(report / path, f"#{view}")
    results = []
    for text in ("0x6", "0x06", "6", "r6", "event=0x6"):
        search(browser, text)
        results.append(browser.texts(".shown :is(.findings .key, .tree .key, .names .name)"))
        assert found in results[-1] and "BUS_ACCESS_RD" not in results[-1], text
    assert results[0] == results[1] == results[2]


def test_a_raw_number_is_the_whole_config(browser, report):
    browser.open(report / LAKE)
    for text, numbers in {"r202": [501], "0x202": [501], "r2": [1], "0x2": [1, 251, 501, 751]}.items():
        search(browser, text)
        assert sorted(browser.texts(NAMES)) == [f"MANY.N{each}" for each in numbers], text
    search(browser, "cpu/event=0x2,umask=3/")
    assert browser.texts(NAMES) == ["MANY.N751"]


@pytest.mark.parametrize("path", [A72, "index.html"])
def test_a_search_that_finds_nothing_says_so(browser, report, path):
    browser.open(report / path)
    search(browser, "zzzz")
    assert browser.texts(".shown :is(.empty q, table)") == ["zzzz"]
    browser.click(".shown .empty button")
    assert browser.texts(NAMES) and not browser.texts(".empty")


def test_the_first_match_comes_into_view(browser, report):
    browser.open(report / LAKE)
    for action in (lambda: browser.press("/", "n"), lambda: browser.click("th[data-key=name]")):
        browser.value("scrollTo(0, 2000)")
        assert not browser.in_view("tbody tr") and browser.in_view("h1") and browser.in_view("header nav a")
        action()
        assert browser.in_view("tbody tr")


def test_columns_sort_both_ways_and_numbers_by_value(browser, report):
    browser.open(report / LAKE)
    first = browser.texts(NAMES)
    browser.click("th[data-key=name]")
    assert browser.texts(NAMES)[:12] == [f"MANY.N{each}" for each in range(12)]
    browser.click("th[data-key=name]")
    assert browser.texts(NAMES)[0] == f"MANY.N{MANY - 1}"
    address(browser, "#events?sort=-name")
    browser.click("th[data-key=name]")
    assert browser.texts(NAMES) == first


def test_a_long_list_grows_as_it_is_scrolled(browser, report):
    browser.open(report / LAKE)
    count = "document.querySelectorAll('#events .item').length"
    assert browser.value(count) < MANY / 4
    browser.until(f"(scrollTo(0, 1e6), {count} == {MANY})")
    browser.open(report / LAKE, f"#events/cpu/MANY.N{MANY - 1}")
    assert browser.texts(CHOSEN) == [f"MANY.N{MANY - 1}"] and browser.in_view(".chosen")


def test_a_copied_address_shows_the_same_after_a_rebuild(browser, tmp_path):
    vendor, copy = a72()
    derived = event("LONG_WAIT", 0xC0, mnemonic=None, derived=True)
    page = (
        stored(tmp_path, snapshot([*copy.events[4:-1], derived], kind="oprofile")).report().index.parent / A72
    )
    browser.open(page)
    search(browser, "bus")
    browser.click(f"{row('events/cpu/BUS_ACCESS_RD')} .prose")
    address(browser, link := "#events/cpu/BUS_ACCESS_RD?q=bus")

    stored(tmp_path, vendor).report()  # with events before it, and another name for 0xc0

    browser.open(page, link)
    assert browser.texts(CHOSEN) == ["BUS_ACCESS_RD"] and browser.texts(NAMES) == FOUND["bus"]
    browser.open(page, "#events/cpu/LONG_WAIT")
    assert browser.texts(CHOSEN) == ["WAIT_GT_128"] and not browser.texts("#lost")
    for gone in ("events/cpu/GONE", "e114", "pages/1"):
        browser.open(page, f"#{gone}")
        assert browser.texts("#lost code") == [gone] and not browser.texts(CHOSEN)


def test_an_address_can_give_a_search_and_a_filter(browser, report):
    for tail, names in {
        "?q=talon": ["TALON_STALL", "TALON_FLUSH"],
        "?show=unimplemented": ["DIVE_ABORT"],
        "#events?show=unimplemented": ["DIVE_ABORT"],
    }.items():
        browser.open(report / KESTREL, tail)
        assert browser.texts(NAMES) == names
    browser.open(report / KESTREL, "#events/cpu/PERCH_HIT?q=talon")
    assert browser.texts(CHOSEN) == ["PERCH_HIT"]
    address(browser, "#events/cpu/PERCH_HIT")


def test_the_index_leads_to_the_event_and_back(browser, report):
    browser.open(report / "index.html")
    search(browser, "lake")
    assert browser.texts(NAMES) == ["testlake"]
    search(browser, "ST_SPEC")
    browser.select("#pmus select", "oprofile")
    assert browser.texts(".names .name") == ["ST_SPEC", "INST_SPEC"] and browser.texts(TALLY) == ["2 names"]
    browser.loading(lambda: browser.click(".names a"))
    assert browser.texts(CHOSEN) == ["ST_SPEC"] and browser.in_view(".chosen")
    browser.back_to_page()
    browser.until("document.querySelector('.names .chosen')")
    assert browser.texts(".chosen .name") == ["ST_SPEC"]
    assert browser.value("[...document.querySelectorAll('#pmus [name]')].map(e => e.value)") == [
        "ST_SPEC",
        "oprofile",
    ]


def test_back_returns_to_the_cell_that_was_clicked(browser, report):
    browser.open(report / KESTREL, "#pages")
    cell = browser.value("[...document.querySelectorAll('.paper a')].at(-1).id")
    browser.click(row(cell))
    assert browser.texts(CHOSEN) == [cell.rpartition("/")[2]] and browser.in_view(".shown .chosen")
    back(browser, f"#{cell}")
    assert browser.value("document.activeElement.id") == cell and browser.in_view(row(cell))


def test_the_list_of_pages_leads_to_a_page_that_fits_the_window(browser, report):
    browser.open(report / KESTREL, "#pages")
    browser.select("#pages select", "page")
    browser.click(".contents a:last-child")
    browser.settle()
    top, bottom = browser.value("(b => [b.top, b.bottom])(document.activeElement.getBoundingClientRect())")
    assert 100 < top < 200 < 700 < bottom <= 800
    assert browser.value("document.activeElement == [...document.querySelectorAll('figure')].at(-1)")


@pytest.mark.parametrize("key", ["Enter", "ArrowDown"])
def test_the_keyboard_leads_from_a_search_to_a_row_its_page_and_back(browser, report, key):
    browser.open(report / KESTREL)
    browser.press("/", *"talon", key)
    assert browser.texts(":focus .key") == ["TALON_STALL"]
    browser.press("j", "k", "ArrowDown", "Enter")
    assert browser.texts("a:focus text") == ["0xc1"]
    back(browser, "#events/cpu/TALON_FLUSH?q=talon")
    assert browser.texts(":focus .key") == ["TALON_FLUSH"]
    browser.press("/", "Escape", "3")
    assert browser.texts("[aria-current=page]")[0].startswith("Sources")
    browser.press("1")
    assert len(browser.texts(NAMES)) == 28 and browser.texts(CHOSEN) == ["TALON_FLUSH"]


def test_a_row_opens_and_closes_by_mouse_and_by_key(browser, report):
    browser.open(report / A72)
    name = f"{row('events/cpu/CPU_CYCLES')} .key"
    for action, chosen in (
        (lambda: browser.click(name), ["CPU_CYCLES"]),
        (lambda: browser.click(name), []),
        (lambda: browser.press("Tab"), ["L2D_CACHE_REFILL"]),
        (lambda: browser.press("Escape"), []),
    ):
        action()
        assert browser.texts(CHOSEN) == chosen and bool(browser.texts(".command")) == bool(chosen)


def test_without_scripts_everything_is_shown(browser, report):
    browser.call("Emulation.setScriptExecutionDisabled", value=True)
    browser.open(report / A72)
    browser.call("Emulation.setScriptExecutionDisabled", value=False)
    assert len(browser.texts("section")) == 5 and len(browser.texts(METRICS)) == 6
    assert "perf stat -e st_spec" in browser.texts(".command") and not browser.texts(".tools")


@pytest.mark.parametrize("path", [A72, KESTREL])
def test_whatever_the_reader_does_the_address_shows_the_same_again(browser, report, path):
    chance = random.Random(path)
    keys = [*"123456jjjk", "Enter", "Escape", "Tab", "ArrowRight", "ArrowLeft"]
    seen = """[
        document.querySelector(".shown").id, document.querySelector(".shown .chosen")?.id,
        [...document.querySelectorAll(".shown [name]")].map(e => e.value),
        [...document.querySelectorAll(".shown:not(#metrics) .item")].map(e => e.id),
    ]"""
    browser.open(report / path)
    for _ in range(6):
        browser.press(chance.choice("123"), "/", *chance.choice(["", "l", "bus", "0x11"]), "Enter")
        browser.press(*chance.choices(keys, k=6))
        browser.until("location.hash == current.hash")
        before = browser.value(seen)
        assert browser.complaints == []
        browser.open(report / path, browser.value("location.hash"))
        assert browser.value(seen) == before


def test_a_command_is_copied(browser, report):
    browser.open(report / A72, "#events/cpu/ST_SPEC")
    browser.call("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    browser.click(".chosen .command button")
    browser.until("document.activeElement.textContent == 'Copied'")
    assert browser.value("navigator.clipboard.readText()") == browser.texts(".chosen .command code")[0]
    assert "perf stat -e st_spec" in browser.texts(".chosen .command code")


def test_the_tree_opens_level_by_level(browser, report):
    browser.open(report / A72, "#metrics")
    assert browser.texts("#metrics :is(.tree h2, .key)") == [
        "Top-down tree 5", "slow", "useful", "Other metrics 1", "loads",
    ]  # fmt: skip
    browser.click(".fold")
    assert browser.texts(METRICS)[:4] == ["slow", "slow_memory", "slow_core", "useful"]
    browser.click(f"{row('metrics/cpu/slow_memory')} .key")
    browser.press("ArrowRight", "j")
    assert browser.texts(CHOSEN) == ["slow_bus"]
    browser.press("ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowLeft")
    assert browser.texts(METRICS) == ["slow", "useful", "loads"] and browser.texts(CHOSEN) == ["slow"]
    browser.select("[name=levels]", "3")
    assert len(browser.texts(METRICS)) == 6


def test_a_formula_leads_to_its_events_and_they_lead_back(browser, report):
    browser.open(report / A72, "#events/cpu/BUS_ACCESS_RD")
    browser.click(".chosen .links a")
    assert browser.texts(CHOSEN) == ["slow_bus"] and browser.in_view(".shown .chosen")
    assert browser.texts(".chosen :is(.formula, .command code)") == [
        "BUS_ACCESS_RD / CPU_CYCLES",
        "perf stat -M slow_bus",
    ]
    browser.click(".shown .chosen .formula a:last-child")
    assert browser.texts(CHOSEN) == ["CPU_CYCLES"]
    assert browser.texts(".chosen .links a") == ["slow", "slow_memory", "slow_bus"]
    back(browser, "#metrics/cpu/slow_bus")
    assert browser.texts(CHOSEN) == ["slow_bus"]


def test_the_roles_chosen_for_a_refused_table_give_a_command_that_reads_it(browser, report, evgen, tmp_path):
    browser.open(report / "manuals/osprey.html")
    browser.click(".verdicts a")
    for column, role in enumerate(["number", "mnemonic", "description"], 1):
        browser.select(f".shown .chosen th:nth-child({column}) select", role)
    browser.select(".shown .chosen .radix", "16")
    (command,) = browser.texts(".chosen .command code")

    shutil.copy(report.parent / "osprey.pdf", tmp_path)
    evgen(*shlex.split(command)[1:])

    found = [(each.code, each.name) for _, each in Workspace(tmp_path).events()]
    assert found == [(0x10, "PECK"), (0x11, "FLAP"), (0x12, "DIVE")]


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
