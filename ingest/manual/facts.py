"""What a manual states about its core: the architecture, the MIDR and the number of counters."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from evgen.ingest.manual.vocabulary import is_about_something_else, topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.tables.events import UNKNOWN_ARCHITECTURE
from evgen.vendors.arm import cores

INTRODUCTION = 40  # pages in which a manual says what it is about
_SUMMARY_PAGES = 12  # how far ahead of a register's own page a summary may give its value
_PAGES_BEFORE_LIST, _PAGES_AFTER_LIST = 60, 8  # how far from its events a manual may describe the PMU


def architecture(pdf: Pdf, list_pages: list[int], *, is_core: bool) -> str:
    """What the introduction says that the core implements; failing that, what it names most."""
    text = " ".join(map(pdf.prose, sorted({*pdf.numbers[:INTRODUCTION], *list_pages})))
    found = list(topics.arm_architecture.finditer(text))
    if len(topics.riscv.findall(text)) > len(found):
        return "riscv"
    if not found or not is_core:
        return "arm" if found or topics.arm.search(text) else UNKNOWN_ARCHITECTURE
    claimed = [each for each in found if topics.claim.search(text, max(each.start() - 50, 0), each.start())]
    version = claimed[0][1] if claimed else Counter(each[1] for each in found).most_common(1)[0][0]
    profiles = [each[2].lower() for each in claimed + found if each[2] and each[1][0] == version[0]]
    return "armv6" if version == "6" else f"armv{version.removesuffix('.0')}-{[*profiles, 'a'][0]}"


def stated_midrs(pdf: Pdf) -> Iterator[str]:
    """Each value that the document gives the register, the likeliest first."""
    pages = pdf.pages_titled(topics.midr_title)
    first = next(pages, None)
    before = range(first - 1, max(first - _SUMMARY_PAGES, 0), -1) if first else pdf.numbers
    for page in chain([first] if first else [], pages, before):
        text = pdf.prose(page)
        if title := topics.midr_title.search(text):
            yield from _from_fields(pdf, page, title.start())
            yield from (cores.midr(*cores.split_midr(whole[1])) for whole in topics.whole_midr.finditer(text))


def _from_fields(pdf: Pdf, page: int, start: int) -> Iterator[str]:
    text = ""
    for number in pdf.numbers[page - 1 : page + 2]:  # the register's description may run over three pages
        text += pdf.prose(number) + " "
        implementer = topics.implementer.search(text, start)
        if not implementer and "mplement" not in text[start:] and number > page:
            return
        if implementer and (part := topics.part_number.search(text, implementer.end())):
            yield cores.midr(int(implementer[1], 0), int(part[1], 0))
            return


def count_counters(pdf: Pdf, first: int, last: int) -> int | None:
    """The number of event counters, as stated nearest to the list on these pages. None if it is a choice."""
    before = range(first, max(first - _PAGES_BEFORE_LIST, 0), -1)
    introductions = sorted(
        {page for page in pdf.pages_titled(topics.pmu_introduction) if page in before}, reverse=True
    )
    for page in dict.fromkeys(
        [first, *introductions, *before, *pdf.numbers[last - 1 : last + _PAGES_AFTER_LIST]]
    ):
        text = pdf.prose(page)
        for match in topics.counter_count.finditer(text) if "count" in text else ():
            if _is_about_pmu(match, text):
                count = match["count"].lower()
                number = int(count) if count.isdigit() else topics.alternatives("number_word").index(count)
                return None if match["choice"] else number
    return None


def _is_about_pmu(match: re.Match[str], text: str) -> bool:
    lead = text[max(match.start() - 120, 0) : match.start()].rpartition(". ")[2]
    subject = " ".join(lead.split()[-3:])
    if topics.other_monitor.search(lead) or is_about_something_else(subject):
        return False
    if match["verb"].lower() == "the" and not match["own"]:
        return False
    telling = match["own"] or re.search(r"(?i)event|programmable", match["kind"])
    return bool(topics.pmu.search(lead + match[0]) or (telling and topics.pmu.search(text)))
