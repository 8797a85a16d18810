"""Which processor or system block a document describes."""

import re
from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from evgen import cores
from evgen.ingest.trm import facts
from evgen.ingest.trm.cover import Cover
from evgen.ingest.trm.pdf import Pdf
from evgen.model import Cpu
from evgen.naming import slug

_KIND_OF_DOCUMENT = re.compile(
    r"\b(?:technical|reference|manual|TRM|PMUs?|performance|events?|specification|guide|users?|programm\w+"
    r"|data ?sheet|telemetry|hardware|software|microarchitecture|revision|uncore|monitor\w*|unit|list)\b",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\b(?:Arm|the|for|of|and|CoreLink|PrimeCell|AMBA|MPCore|processors?|cores?|CPU|SoC|NPU|family)\b(?!-)",
    re.IGNORECASE,
)
CORE_NAME = re.compile(r"\b(?:Cortex-[A-Z]\d+[A-Z]*\+?|Neoverse [A-Z]\d+[A-Z]*|ARM\d{3,4}[A-Z0-9]*(?:-S)?)")
_BLOCK_NAME = re.compile(r"\b[A-Z][A-Z0-9]{1,3}-\d{3}[A-Z]*\b")  # such as CCI-400
_NAMED_IN_PASSING = re.compile(
    r"\b[Tt]he ((?:[A-Z][a-z]+ )?[A-Z][A-Za-z-]{0,30}\d\w{0,9}) (?:core|processor|CPU)\b"
)
_SYSTEM_BLOCK = re.compile(
    r"\b(?:CoreLink|interconnect|controller|shared unit|DSU|memory management|mesh|network|[GN]PU)\b"
    r"|^(?!.*(?<![\w-])core\b).*\bun-?core\b",
    re.IGNORECASE,
)


class Subject(NamedTuple):
    cpu: Cpu
    is_core: bool


def identify(pdf: Pdf, cover: Cover, list_pages: list[int], pmu: str | None) -> Subject:
    """The CPU, with only such ids as the document states. `pmu` overrides the document's name for it."""
    name = _product(cover.title) or _product(pdf.metadata("Title")) or _most_named(pdf, list_pages)
    known = cores.by_id(pmu or "") or cores.by_name(name)
    is_block = bool(_SYSTEM_BLOCK.search(cover.title)) and not CORE_NAME.search(cover.title)
    is_core = known.architecture != "arm" if known else not is_block
    cpu_id = _midr(pdf, known) if is_core else None
    if cpu_id and not known:
        known = cores.by_midr(cpu_id)
    if not known and not slug(name) and not pmu:
        raise pdf.fault("the document does not name its processor; give an id for it with --pmu")
    if not known:
        architecture = facts.architecture(pdf) if is_core else "arm"
        known = Cpu(slug(name), name or pmu or "", architecture, cover.publisher)
    cpu = replace(
        known, id=pmu or known.id, cpu_ids=(cpu_id,) if cpu_id else (), revision=cover.core_revision
    )
    return Subject(cpu, is_core)


def _midr(pdf: Pdf, known: Cpu | None) -> str | None:
    """What the document states. A manual may also quote another core's value, so a known one wins."""
    first = None
    for stated in facts.stated_midrs(pdf):
        if not known or stated in known.cpu_ids:
            return stated
        first = first or stated
    return first


def _product(title: str) -> str:
    """The product that a title names, without the words for what kind of thing or document it is."""
    title = re.sub(r"(?<=\w) ?- ?(?=[A-Z]?\d)", "-", title)
    title = re.sub(r"DSU (?=AE)", "DSU-", title.replace("DynamIQ Shared Unit", "DSU"))
    if model := CORE_NAME.search(title) or _BLOCK_NAME.search(title):
        return model[0]
    pieces = _KIND_OF_DOCUMENT.split(title)
    for piece in pieces:
        tokens = _FILLER.sub("", piece).strip(" ,:-()").split()
        candidates = (piece.replace("Processor", ""), " ".join(tokens), *tokens)
        if known := next((each for each in candidates if cores.by_name(each)), None):
            return known
        numbered = [index for index, token in enumerate(tokens) if any(map(str.isdigit, token))]
        # Large type that names no kind of document may be just a chapter's title.
        if slug(" ".join(tokens)) and (len(pieces) > 1 or (numbered and not tokens[0][0].isdigit())):
            return " ".join(tokens[: numbered[0] + 1] if numbered else tokens).strip(",:")
    return ""


def _most_named(pdf: Pdf, list_pages: list[int]) -> str:
    text = " ".join(map(pdf.prose, sorted({*pdf.numbers[: facts.INTRODUCTION], *list_pages})))
    names = Counter(
        CORE_NAME.findall(text) or re.findall(r"\bDSU\b(?:-\w+)?", text) or _NAMED_IN_PASSING.findall(text)
    )
    return names.most_common(1)[0][0] if names else ""
