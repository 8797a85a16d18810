"""Searching and sorting the report, in a real browser."""

import pytest

from tests.report.acting import (
    A72,
    CHOSEN,
    FOUND,
    LAKE,
    NAMES,
    TALLY,
    address,
    search,
)
from tests.report.samples import MANY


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
