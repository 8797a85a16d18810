"""Which processor or system block a document describes."""

import re
from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from evgen.ingest.manual import facts
from evgen.ingest.manual.cover import Cover
from evgen.ingest.manual.vocabulary import topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.tables.listing import Listing, pages_of
from evgen.model import Cpu
from evgen.model.naming import slug
from evgen.vendors import cpu_named, known_cpu, of_architecture, vendor_of

_LONGEST_NAME = 4  # words
_DOMINANT = 0.75  # the share of all mentions that a core must have, to be the subject of untitled pages


class Subject(NamedTuple):
    cpu: Cpu
    is_core: bool


def check_subject(pdf: Pdf, cover: Cover) -> None:
    """Refuse a document whose title says that it is about many processors, or is no reference."""
    if general := topics.general_document.search(cover.title):
        problem = f"{cover.title!r} is not the manual of one processor or block, as {general[0]!r} shows"
        raise pdf.fault(f"{problem}; to read it all the same, give an id for its events with --pmu", 1)


def identify(pdf: Pdf, cover: Cover, listings: list[Listing], pmu: str | None) -> Subject:
    """The CPU, with only such ids as the document states. `pmu` overrides the document's name for it."""
    list_pages = pages_of(listings)
    # The file's own record of its title is often just the name of the file that it was made from.
    recorded = pdf.metadata("Title") if topics.kind_of_reference.search(pdf.metadata("Title")) else ""
    titled = (_shown_product(pdf, title) for title in (cover.title, recorded))
    name = next(filter(None, titled), "") or _most_named(pdf, list_pages)
    if topics.general_document.search(cover.title):
        name = ""
    known = known_cpu(pmu or "") or cpu_named(name)
    if known:
        architecture, is_core = known.architecture, known.architecture != vendor_of(known).vague_architecture
    else:
        is_core = not topics.system_block.search(cover.title) or bool(topics.core_name.search(cover.title))
        architecture = facts.architecture(pdf, listings, is_core=is_core)
    # In a file of several documents, the id might be another's.
    cpu_id = (
        facts.cpu_id(pdf, architecture, known) if is_core and (name or known) and cover.page == 1 else None
    )
    if cpu_id and not known:
        known = of_architecture(architecture).owner_of(cpu_id)
    if not known and not slug(name) and not pmu:
        raise pdf.fault("the document does not name its processor; give an id for it with --pmu", 1)
    known = known or Cpu(slug(name), name or pmu or "", architecture, cover.publisher)
    cpu = replace(
        known, id=pmu or known.id, cpu_ids=(cpu_id,) if cpu_id else (), revision=cover.core_revision
    )
    return Subject(cpu, is_core)


def identify_one_of_several(pdf: Pdf, cover: Cover, listings: list[Listing], name: str) -> Subject:
    if known := cpu_named(name):
        return Subject(replace(known, cpu_ids=()), is_core=True)
    name = name if topics.core_name.fullmatch(name) else f"{product_in(cover.title)} {name}".strip()
    architecture = facts.architecture(pdf, listings, is_core=True)
    return Subject(Cpu(slug(name), name, architecture, cover.publisher), is_core=True)


def _shown_product(pdf: Pdf, title: str) -> str:
    """The title's product, if it has a model number, or is called a processor, or is given a PMU."""
    name = product_in(title)
    if not name or cpu_named(name) or any(map(str.isdigit, name)) or topics.short_block_name.match(name):
        return name
    if len(name.split()) > _LONGEST_NAME // 2:
        return ""
    called = re.compile(rf"{re.escape(name)}(?:{topics.called_a_processor.pattern})", re.IGNORECASE)
    texts = (title, *map(pdf.prose, pdf.numbers[: facts.INTRODUCTION]))
    return name if any(map(called.search, texts)) else ""


def product_in(title: str) -> str:
    """The product that a title names, without the words for what kind of thing or document it is."""
    title = re.sub(r"(?<=\w) ?- ?(?=[A-Z]?\d)", "-", title)
    for long, short in topics.pairs("short_names"):
        title = re.sub(long, short, title)
    if model := topics.core_name.search(title) or topics.block_name.search(title):
        return model[0]
    pieces = topics.kind_of_document.split(title)
    for piece in pieces:
        tokens = topics.filler.sub("", piece).strip(" ,:-()").split()
        candidates = (piece.replace("Processor", "").strip(), " ".join(tokens), *tokens)
        if known := next((each for each in candidates if cpu_named(each)), None):
            return known
        numbered = [index for index, token in enumerate(tokens) if topics.model_number.search(token)]
        # Large type that names no kind of document may be just a chapter's title.
        if slug(" ".join(tokens)) and (len(pieces) > 1 or (numbered and not tokens[0][0].isdigit())):
            return " ".join(tokens[: numbered[0] + 1] if numbered else tokens).strip(",:")
    return ""


def _most_named(pdf: Pdf, list_pages: list[int]) -> str:
    text = " ".join(map(pdf.prose, sorted({*pdf.numbers[: facts.INTRODUCTION], *list_pages})))
    forms = (topics.core_name, topics.short_block_name, topics.named_in_passing)
    names = Counter(next(filter(None, (form.findall(text) for form in forms)), []))
    return next((name for name, count in names.most_common(1) if count >= _DOMINANT * names.total()), "")
