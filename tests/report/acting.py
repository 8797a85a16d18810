"""What the tests in a browser look for, and the steps that they share."""

import json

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
