"""What a manual states about its core: the architecture, the CPU id and the number of counters."""

import re

from evgen.ingest.manual.vocabulary import is_about_something_else, topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.tables.events import architecture_of
from evgen.ingest.tables.listing import Listing, pages_of
from evgen.model import Cpu
from evgen.vendors import of_architecture

INTRODUCTION = 40  # pages in which a manual says what it is about
_PAGES_BEFORE_LIST, _PAGES_AFTER_LIST = 60, 8  # how far from its events a manual may describe the PMU


def architecture(pdf: Pdf, listings: list[Listing], *, is_core: bool) -> str:
    """What the introduction and the list's pages speak of most; failing that, what the events show."""
    text = " ".join(map(pdf.prose, sorted({*pdf.numbers[:INTRODUCTION], *pages_of(listings)})))
    mentions = {
        name: len(re.findall(signs, text, re.IGNORECASE)) for name, signs in topics.pairs("architectures")
    }
    family = max(mentions, key=mentions.__getitem__)
    if not mentions[family]:
        return architecture_of(entry for each in listings for entry in each.entries)
    return (of_architecture(family).stated_architecture(text) if is_core else None) or family


def cpu_id(pdf: Pdf, architecture: str, known: Cpu | None) -> str | None:
    """What the document states. A manual may also quote another core's id, so a known one wins."""
    first = None
    for stated in of_architecture(architecture).stated_ids(pdf):
        if not known or stated in known.cpu_ids:
            return stated
        first = first or stated
    return first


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
