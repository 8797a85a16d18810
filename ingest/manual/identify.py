"""Which processor or system block a document describes."""

import re
from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from evgen.ingest.manual import facts
from evgen.ingest.manual.cover import Cover
from evgen.ingest.manual.vocabulary import topics
from evgen.ingest.pdf.document import Pdf
from evgen.model import Cpu
from evgen.model.naming import slug
from evgen.vendors.arm import cores


class Subject(NamedTuple):
    cpu: Cpu
    is_core: bool


def identify(pdf: Pdf, cover: Cover, list_pages: list[int], pmu: str | None) -> Subject:
    """The CPU, with only such ids as the document states. `pmu` overrides the document's name for it."""
    name = _product(cover.title) or _product(pdf.metadata("Title")) or _most_named(pdf, list_pages)
    known = cores.by_id(pmu or "") or cores.by_name(name)
    is_block = bool(topics.system_block.search(cover.title)) and not topics.core_name.search(cover.title)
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
    for long, _, short in (each.partition(" => ") for each in topics.alternatives("short_names")):
        title = re.sub(long, short, title)
    if model := topics.core_name.search(title) or topics.block_name.search(title):
        return model[0]
    pieces = topics.kind_of_document.split(title)
    for piece in pieces:
        tokens = topics.filler.sub("", piece).strip(" ,:-()").split()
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
        topics.core_name.findall(text)
        or topics.short_block_name.findall(text)
        or topics.named_in_passing.findall(text)
    )
    return names.most_common(1)[0][0] if names else ""
