"""What a manual states about its core: the architecture, the MIDR and the number of counters."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from evgen import cores
from evgen.ingest.trm import vocabulary as words
from evgen.ingest.trm.pdf import Pdf

INTRODUCTION = 40  # pages in which a manual says what it is about
_ARCHITECTURE = re.compile(r"\barm ?v([6-9](?:\.\d)?)(?:-?([ARM])\b)?", re.IGNORECASE)
_CLAIM = re.compile(r"(?:implement|compli|based on)[^.]*$")

_MIDR_TITLE = re.compile(r"\bMIDR|Main ID|\bCPUID\b(?! scheme)", re.IGNORECASE)
_IMPLEMENTER = re.compile(r"implement[eo]r\b.{0,300}?\b(0x[0-9A-F]{2}|0b[01]{8})\b", re.IGNORECASE)
_PART_NUMBER = re.compile(r"part ?n(?:um|o).{0,400}?\b(0x[0-9A-F]{3}|0b[01]{12})\b", re.IGNORECASE)
_WHOLE_MIDR = re.compile(
    rf"(?:{_MIDR_TITLE.pattern}).{{0,60}}?\b(0x[0-9A-F]{{3}}F[0-9A-F]{{4}})\b", re.IGNORECASE
)
_SUMMARY_PAGES = 12  # how far ahead of a register's own page a summary may give its value

_PMU_TITLE = re.compile(
    r"\b(?:about the (?:PMU|performance)|(?:PMU|performance monitor(?!.*regis).{0,30})$|overview)", re.I
)
_COUNT_WORDS = {
    "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "ten": 10, "twelve": 12,
    "sixteen": 16, "twenty": 20,
}  # fmt: skip
_COUNT = rf"(?:{'|'.join(_COUNT_WORDS)}|\d\d?)"
_COUNTERS = re.compile(
    rf"(?<![a-z])(?P<verb>=|provides?|has|have|implements?|includes?|supports?|contains?|with|are|of|the) "
    rf"(?:up to )?(?P<count>{_COUNT}),? (?P<choice>(?:{_COUNT},? )?or {_COUNT} )?"
    r"(?P<kind>(?:(?:\d\d-bit|PMU|event|performance|monitor(?:ing)?|programmable|general[ -]purpose"
    r"|independent),? ){0,4})(?:counters|count(?:ing)? registers)\b"
    r"(?P<own> (?:with)?in the (?:processor|core|PMU)| implemented)?",
    re.IGNORECASE,
)
_PAGES_BEFORE_LIST, _PAGES_AFTER_LIST = 60, 8  # how far from its events a manual may describe the PMU


def architecture(pdf: Pdf) -> str:
    """The version that the introduction says the core implements; failing that, the one it names most."""
    text = " ".join(map(pdf.prose, pdf.numbers[:INTRODUCTION]))
    found = list(_ARCHITECTURE.finditer(text))
    if not found:
        return "arm"
    claimed = [each for each in found if _CLAIM.search(text, max(each.start() - 50, 0), each.start())]
    version = claimed[0][1] if claimed else Counter(each[1] for each in found).most_common(1)[0][0]
    profiles = [each[2].lower() for each in claimed + found if each[2] and each[1][0] == version[0]]
    return "armv6" if version == "6" else f"armv{version.removesuffix('.0')}-{[*profiles, 'a'][0]}"


def stated_midrs(pdf: Pdf) -> Iterator[str]:
    """Each value that the document gives the register, the likeliest first."""
    pages = pdf.pages_titled(_MIDR_TITLE)
    first = next(pages, None)
    before = range(first - 1, max(first - _SUMMARY_PAGES, 0), -1) if first else pdf.numbers
    for page in chain([first] if first else [], pages, before):
        text = pdf.prose(page)
        if title := _MIDR_TITLE.search(text):
            yield from _from_fields(pdf, page, title.start())
            yield from (cores.midr(*cores.split_midr(whole[1])) for whole in _WHOLE_MIDR.finditer(text))


def _from_fields(pdf: Pdf, page: int, start: int) -> Iterator[str]:
    text = ""
    for number in pdf.numbers[page - 1 : page + 2]:  # the register's description may run over three pages
        text += pdf.prose(number) + " "
        implementer = _IMPLEMENTER.search(text, start)
        if not implementer and "mplement" not in text[start:] and number > page:
            return
        if implementer and (part := _PART_NUMBER.search(text, implementer.end())):
            yield cores.midr(int(implementer[1], 0), int(part[1], 0))
            return


def count_counters(pdf: Pdf, first: int, last: int) -> int | None:
    """The number of event counters, as stated nearest to the list on these pages. None if it is a choice."""
    before = range(first, max(first - _PAGES_BEFORE_LIST, 0), -1)
    introductions = sorted({page for page in pdf.pages_titled(_PMU_TITLE) if page in before}, reverse=True)
    for page in dict.fromkeys(
        [first, *introductions, *before, *pdf.numbers[last - 1 : last + _PAGES_AFTER_LIST]]
    ):
        text = pdf.prose(page)
        for match in _COUNTERS.finditer(text) if "count" in text else ():
            if _is_about_pmu(match, text):
                count = match["count"].lower()
                return None if match["choice"] else _COUNT_WORDS.get(count) or int(count)
    return None


def _is_about_pmu(match: re.Match[str], text: str) -> bool:
    lead = text[max(match.start() - 120, 0) : match.start()].rpartition(". ")[2]
    subject = " ".join(lead.split()[-3:])
    if words.OTHER_MONITOR.search(lead) or words.is_about_something_else(subject):
        return False
    if match["verb"].lower() == "the" and not match["own"]:
        return False
    telling = match["own"] or re.search(r"(?i)event|programmable", match["kind"])
    return bool(words.PMU.search(lead + match[0]) or (telling and words.PMU.search(text)))
