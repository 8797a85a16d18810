"""Whether a file holds one document. Of two, the first's title page would get the second's events."""

from collections.abc import Iterable

from evgen.ingest.manual.cover import Cover, number_in, read_cover, title_on
from evgen.ingest.manual.identify import product_in
from evgen.ingest.manual.vocabulary import topics
from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.document import Pdf
from evgen.model.naming import slug

_FRONT_PAGES = 6  # that may repeat the title, or stand before it
FRONT_MATTER = 40  # pages that the outline may leave out at either end
_LONGEST_TITLE_PAGE = 1200  # characters
_LAST_SECTION = 0.15  # the share of a document that its last bookmark may stand for


def is_outline_of_all(pdf: Pdf) -> bool:
    """Whether the outline spans the file, and has one document's shape."""
    if not pdf.outline:
        return False
    first, last = pdf.page_of(pdf.outline[0]), pdf.page_of(pdf.outline[-1])
    unlisted = max(FRONT_MATTER, _LAST_SECTION * len(pdf.numbers))
    if not first or not last or first > FRONT_MATTER or len(pdf.numbers) - last > unlisted:
        return False
    if sum(each.level < 2 and bool(topics.first_chapter.match(each.title)) for each in pdf.outline) > 1:
        return False
    openings = (each for each in pdf.outline if each.level < 2 and topics.front_matter.fullmatch(each.title))
    return all((pdf.page_of(each) or 0) <= FRONT_MATTER for each in openings)


def cover_before(pdf: Pdf, page: int) -> Cover:
    """That of the document which holds the page, in a file that may hold several."""
    cover = read_cover(pdf)
    for number in pdf.numbers[:page] if page > 1 and not is_outline_of_all(pdf) else ():
        cover = read_cover(pdf, number) if _other_title(pdf, cover, number) else cover
    return cover


def _other_title(pdf: Pdf, cover: Cover, page: int) -> str:
    text = pdf.text(page)
    if (
        page < cover.page + _FRONT_PAGES
        or len(text) > _LONGEST_TITLE_PAGE
        or not topics.kind_of_reference.search(text)
    ):
        return ""
    title = title_on(pdf.page(page), only_large=True)
    return title if topics.kind_of_reference.search(title) and _is_anothers(title, text, cover) else ""


def check_one_document(pdf: Pdf, cover: Cover, searched: Iterable[int], listed: list[int]) -> None:
    """Look for another title page among the pages `searched`, and another's number on the list's."""
    remedy = "split the file, or give --pages and --pmu"
    for page in searched:
        if title := _other_title(pdf, cover, page):
            raise pdf.fault(f"a second document starts here, {title!r}; {remedy}", page)
    for page in {listed[0], listed[-1]} if cover.title else ():
        shown = pdf.page(page)
        margin = tolerances.MARGIN * shown.height
        lines = (*shown.between(0, margin), *shown.between(shown.height - margin, shown.height))
        number = number_in(" ".join(line.text for line in lines))
        front = (
            "".join(pdf.text(each).split()) for each in pdf.numbers[cover.page - 1 :][: 2 * _FRONT_PAGES]
        )
        if number and not any(number["id"].replace(" ", "") in text for text in front):
            raise pdf.fault(f"the page is from {number[0]}, not from {cover.title!r}; {remedy}", page)


def _is_anothers(title: str, text: str, cover: Cover) -> bool:
    """A back cover or a part's title page may name the same product again."""
    if (number := number_in(text)) and cover.number:
        return number[0] not in cover.number and cover.number.split(" issue ")[0] not in number[0]
    product = product_in(title)
    return bool(topics.proper_name.search(product)) and slug(product) not in slug(cover.title)
