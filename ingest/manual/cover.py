"""What a document says of itself: its title, number, revision, publisher and licence."""

import re
from typing import NamedTuple

from evgen.ingest.manual.vocabulary import topics
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.pdf.page import Line, Page
from evgen.ingest.pdf.tolerances import EDGE, MARGIN
from evgen.ingest.tables.text import one_line
from evgen.model.naming import slug

_FRONT_PAGES = 3
_TITLE_SHARE = 0.55  # of the largest type on the page
_OPENING_LINES = 4  # among which a chapter announces itself
_TITLE_LINES = 6  # at most
_TITLE_SIZE = 12.5  # points


class Cover(NamedTuple):
    title: str  # empty if the document has no title page, as in an excerpt
    number: str | None  # in full, as printed
    id: str | None
    revision: str | None
    core_revision: str | None
    publisher: str | None
    licence: str
    page: int


def read_cover(pdf: Pdf, start: int = 1) -> Cover:
    first = pdf.text(start).replace("\r", "")
    title = title_on(pdf.page(start))
    front = first
    for page in pdf.numbers[start : start - 1 + _FRONT_PAGES]:
        if not (
            "rights reserved" in front.lower() or topics.spdx.search(front)
        ) or not topics.copyright_holder.search(front):
            front += "\n" + pdf.text(page).replace("\r", "")
    number = number_in(front)
    edition = topics.edition.search(first)
    revision = (number and number["revision"]) or (edition and (edition[1] or edition[2])) or None
    issue = f" issue {revision}" if revision else ""
    printed = number and (number[0] if number["revision"] else number["id"] + issue)
    core_revision = topics.core_revision.search(first)
    holder = topics.copyright_holder.search(front)
    publisher = holder and (
        holder[1].title() if topics.capitalised_publisher.fullmatch(holder[1]) else holder[1]
    )
    return Cover(
        title,
        printed,
        number["id"].replace(" ", "") if number else slug(title) or None,
        revision,
        core_revision[0] if core_revision and title else None,
        publisher,
        _licence(front, publisher),
        start,
    )


def number_in(text: str) -> re.Match[str] | None:
    """A document's number, with the groups `id` and `revision`."""
    return next(
        filter(None, (re.search(form, text) for form in topics.alternatives("document_number"))), None
    )


def title_on(page: Page, *, only_large: bool = False) -> str:
    """The large type on a title page; if it has none, the line that names a kind of document."""
    edge = EDGE * page.height
    lines = [line for line in map(_without_small_words, page.between(edge, page.height - edge)) if line.text]
    opening = [line for line in lines if line.baseline > MARGIN * page.height][:_OPENING_LINES]
    if not lines or any(topics.chapter_title.match(line.text) for line in opening):
        return ""
    smallest = max(_TITLE_SHARE * max(line.size for line in lines), _TITLE_SIZE)
    large = [line.text for line in lines if line.size > smallest and not topics.not_title.search(line.text)][
        :_TITLE_LINES
    ]
    naming = [
        line.text
        for line in lines[: 2 * _OPENING_LINES]
        if not only_large and topics.document_title.search(line.text)
    ]
    return one_line(
        large
        if any(map(topics.document_title.search, large)) or not naming
        else dict.fromkeys([*large[:1], naming[0]])
    )


def _without_small_words(line: Line) -> Line:
    """Small type beside a title, such as a reader's note, is no part of it."""
    return Line(
        (word for word in line.words if word.size > _TITLE_SHARE * line.size or not word.text.strip("®™TM")),
        line.baseline,
        line.size,
    )


def _licence(text: str, publisher: str | None) -> str:
    if spdx := topics.spdx.search(text):
        return spdx[1] or spdx[2]
    # A copyright notice reserves all rights whether it says so or not.
    return f"{publisher}, all rights reserved" if publisher else "not stated"
