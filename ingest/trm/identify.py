"""Which processor a document describes, and what it says of its MIDR and its counters."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from evgen import cores
from evgen.ingest.trm import vocabulary as words
from evgen.ingest.trm.cover import Cover
from evgen.ingest.trm.pdf import Pdf
from evgen.model import Cpu
from evgen.naming import slug

_KIND_OF_DOCUMENT = re.compile(
    r"\b(?:technical|reference|manual|TRM|PMU|performance|events?|specification|guide|user|programm\w+"
    r"|data ?sheet|telemetry|hardware|software|microarchitecture|revision|uncore)\b",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\b(?:Arm|the|for|of|CoreLink|PrimeCell|AMBA|MPCore|processors?|cores?|CPU|family)\b", re.I
)
_MODEL = re.compile(r"\b(?:Cortex-[A-Z]\d+[A-Z]*\+?|Neoverse [A-Z]\d+[A-Z]*|ARM\d{3,4}[A-Z0-9]*(?:-S)?)")
_PART = re.compile(r"\b[A-Z][A-Z0-9]{1,3}-\d{3}[A-Z]*\b")  # such as CCI-400
_SYSTEM_BLOCK = re.compile(
    r"CoreLink|interconnect|controller|shared unit|\bDSU|memory management|mesh|network|uncore", re.IGNORECASE
)
_ARCHITECTURE = re.compile(r"\barm ?v([6-9](?:\.\d)?)(?:-?([ARM])\b)?", re.IGNORECASE)
_INTRODUCTION = 30  # pages in which a manual says what the core implements

_MIDR_TITLE = re.compile(r"\bMIDR|Main ID", re.IGNORECASE)
_VALUE = r"(0x[0-9A-F]{%d}|0b[01]{%d})\b"
_IMPLEMENTER = re.compile(r"implement[eo]r.{0,300}?" + _VALUE % (2, 8), re.IGNORECASE)
_PART_NUMBER = re.compile(r"part ?num.{0,400}?" + _VALUE % (3, 12), re.IGNORECASE)
_WHOLE_MIDR = re.compile(r"(?:\bMIDR|Main ID)\w*.{0,60}?\b(0x[0-9A-F]{3}F[0-9A-F]{4})\b", re.IGNORECASE)

_PMU_TITLE = re.compile(
    r"^(?:\S{1,8} (?:: )?|Chapter \S+ )?(?:About the )?(?:PMU|performance monitor)(?!.*regis)", re.I
)
_COUNT_WORDS = {
    "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "ten": 10, "twelve": 12,
    "sixteen": 16, "twenty": 20,
}  # fmt: skip
_COUNT = rf"(?:{'|'.join(_COUNT_WORDS)}|\d\d?)"
_COUNTERS = re.compile(
    rf"\b(?:provides?|has|have|implements?|includes?|supports?|contains?|with|are|of) "
    rf"(?:up to )?({_COUNT}),? "
    r"((?:(?:\d\d-bit|PMU|event|performance|monitor(?:ing)?|programmable"
    r"|general[ -]purpose|independent),? ){0,4})"
    r"counters\b",
    re.IGNORECASE,
)
_PAGES_BEFORE_LIST = 60  # how far ahead of its events a manual may introduce the PMU


def identify(pdf: Pdf, cover: Cover, list_pages: list[int], pmu: str | None, unnamed: str | None) -> Cpu:
    """The CPU, with only such ids as the document states. `pmu` overrides the document's name for it."""
    name = product_name(cover.title) or product_name(pdf.metadata("Title"), known_only=True)
    is_block = bool(_SYSTEM_BLOCK.search(cover.title)) and not _MODEL.search(cover.title)
    cpu_id = None if is_block else _midr(pdf)
    known = cores.by_name(name) if name else (cpu_id and cores.by_midr(cpu_id)) or None
    if not name and not known:
        name = _most_named(pdf, list_pages)
        known = cores.by_name(name)
    if not known and not slug(name) and not pmu and not unnamed:
        raise pdf.fault("the document does not name its processor; give an id for it with --pmu")
    if pmu and (chosen := cores.by_id(pmu)):
        known = chosen
    if known is None:
        architecture = "arm" if is_block else _architecture(pdf)
        known = Cpu(slug(name) or "unnamed", name or str(pmu), architecture, cover.publisher)
    return replace(
        known, id=pmu or known.id, cpu_ids=(cpu_id,) if cpu_id else (), revision=cover.core_revision
    )


def is_core(cpu: Cpu, cover: Cover) -> bool:
    return cpu.architecture != "arm" or not (cores.by_id(cpu.id) or _SYSTEM_BLOCK.search(cover.title))


def product_name(title: str, *, known_only: bool = False) -> str:
    """The product that a title names, without the words for what kind of thing or document it is."""
    title = re.sub(r"DynamIQ Shared Unit(?:[ -](?=\d|AE))?", "DSU-", re.sub(r" ?- ?(?=[A-Z]?\d)", "-", title))
    title = re.sub(r"DSU-(?!\w)", "DSU", title)
    if model := _MODEL.search(title) or _PART.search(title):
        return model[0]
    pieces = (
        " ".join(_FILLER.sub("", each).split()).strip(" ,:-") for each in _KIND_OF_DOCUMENT.split(title)
    )
    name = next((each for each in pieces if slug(each) and not re.match(r"(?i)monitor|unit|list", each)), "")
    tokens = name.split()
    known = next((each for each in (name, *tokens) if cores.by_name(each)), "")
    numbered = [index for index, token in enumerate(tokens) if any(map(str.isdigit, token))]
    return known if known or known_only else " ".join(tokens[: numbered[0] + 1] if numbered else tokens)


def cores_named(title: str) -> list[str]:
    return _MODEL.findall(title)


def _most_named(pdf: Pdf, list_pages: list[int]) -> str:
    pages = {*pdf.numbers[:_INTRODUCTION], *list_pages}
    names = Counter(name for page in sorted(pages) for name in cores_named(_flat(pdf, page)))
    return names.most_common(1)[0][0] if names else ""


def _architecture(pdf: Pdf) -> str:
    """The version that the introduction says the core implements; failing that, the one it names most."""
    text = " ".join(_flat(pdf, page) for page in pdf.numbers[:_INTRODUCTION])
    found = list(_ARCHITECTURE.finditer(text))
    claimed = [
        each
        for each in found
        if re.search(r"(?:implement|compli|based on)[^.]*$", text[max(each.start() - 50, 0) : each.start()])
    ]
    if not found:
        return "arm"
    version = claimed[0][1] if claimed else Counter(each[1] for each in found).most_common(1)[0][0]
    profiles = [each[2].lower() for each in claimed + found if each[2] and each[1][0] == version[0]]
    return (
        "armv6" if version == "6" else f"armv{version.removesuffix('.0')}-{profiles[0] if profiles else 'a'}"
    )


def _flat(pdf: Pdf, page: int) -> str:
    return " ".join(pdf.text(page).split()) if page in pdf.numbers else ""


def _midr(pdf: Pdf) -> str | None:
    for page in _pages_about(pdf, _MIDR_TITLE, pdf.numbers):
        text = _flat(pdf, page)
        if not (title := _MIDR_TITLE.search(text)):
            continue
        for more in range(3):  # the register's description may run over the next pages
            text += " " + _flat(pdf, page + more) if more else ""
            implementer = _IMPLEMENTER.search(text, title.start())
            if implementer and (part := _PART_NUMBER.search(text, implementer.end())):
                return cores.midr(int(implementer[1], 0), int(part[1], 0))
        if whole := _WHOLE_MIDR.search(text):
            return cores.midr(*cores.split_midr(whole[1]))
    return None


def _pages_about(pdf: Pdf, title: re.Pattern[str], otherwise: Iterable[int]) -> Iterator[int]:
    """The pages that the outline gives for a subject; if it gives none, all that might do."""
    pages = pdf.pages_titled(title)
    if first := next(pages, None):
        yield first
        yield from pages
    else:
        yield from otherwise


def count_counters(pdf: Pdf, first_page: int) -> int | None:
    """The number of event counters, from the nearest statement before the list. None if it is a choice."""
    before = range(first_page, max(first_page - _PAGES_BEFORE_LIST, 0), -1)
    introductions = sorted({page for page in pdf.pages_titled(_PMU_TITLE) if page in before}, reverse=True)
    for page in dict.fromkeys([first_page, *introductions, *before]):
        text = _flat(pdf, page)
        for match in _COUNTERS.finditer(text):
            sentence = text[max(match.start() - 120, 0) : match.end()].rpartition(". ")[2]
            about_pmu = words.PMU.search(sentence) or ("event" in match[2].lower() and words.PMU.search(text))
            if about_pmu and not words.OTHER_MONITOR.search(sentence):
                count = match[1].lower()
                return _COUNT_WORDS.get(count) or int(count)
    return None
