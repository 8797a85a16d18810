"""Links, Back, the keyboard and the controls of the report, in a real browser."""

import random
import shlex
import shutil

import pytest

from evgen import Workspace
from tests.builders import event, snapshot, stored
from tests.report.acting import (
    A72,
    CHOSEN,
    FOUND,
    KESTREL,
    METRICS,
    NAMES,
    TALLY,
    address,
    back,
    row,
    search,
)
from tests.report.samples import a72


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
