"""Whether the file holds every page of a list, one to a sheet."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from evgen.ingest.manual.vocabulary import topics
from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.pdf.page_numbers import PageNumber, holds_two_pages, printed_numbers
from evgen.ingest.tables.listing import Listing
from evgen.model.naming import natural_key

_UNNUMBERED = 3  # pages in a row that may show no number, such as a blank one and a part's title
_NEAR = 8  # pages between two parts of a list, whose numbers are checked too
_CONTENTS = 30  # pages in which the contents stand
_REMEDY = "get the whole document, or vouch for this part with --pages"


def check_one_to_a_sheet(pdf: Pdf, pages: list[int]) -> None:
    for number in pages:
        page = pdf.page(number)
        printed = printed_numbers(page)
        is_pair = any(
            a.line is b.line and a.chapter == b.chapter and b.number == a.number + 1
            for a, b in pairwise(printed)
        )
        if is_pair or holds_two_pages(page):
            raise pdf.fault(
                "the sheet holds two pages side by side; get a copy with one page to a sheet", number
            )


def missing_pages(pdf: Pdf, listings: list[Listing], *, has_cover: bool) -> Iterator[tuple[str, int, bool]]:
    """Each sign of a missing page: the problem, a page beside it, and whether it is outside the list."""
    places = [place for each in listings for place in each.cells]
    pages = sorted({place.page for place in places})
    last = max((place for place in places if place.page == pages[-1]), key=lambda each: each.box.bottom)
    heights = [place.box.bottom - place.box.top for place in places]
    ending = _Ending(
        pdf, last.page, last.box.bottom, max(heights) if listings[-1].is_table else median(heights)
    )
    if problem := _gap_before(pdf, pages[0]):
        yield f"{problem}, so the start of the event list may be missing; {_REMEDY}", pages[0], True
    for page, following in pairwise(pages):
        inside = range(page, following) if following - page <= _NEAR else (page, following - 1)
        one, other = _own_number(pdf, page), _own_number(pdf, following)
        if following - page > _NEAR and one and other and not _are_in_step(one, other, following - page):
            problem = (
                f"pages {one.text} and {other.text} both list events, but are {following - page} pages apart"
            )
            yield f"{problem}; get the whole document, in a file of its own", following, False
        for each in inside:
            if problem := _gap(pdf, each, 1):
                yield f"{problem}, inside the event list; get the whole document", each, False
    if problem := _gap(pdf, pages[-1], 1) or ending.doubt(has_cover=has_cover):
        yield f"{problem}, so the end of the event list may be missing; {_REMEDY}", pages[-1], True


def pages_before_the_first(pdf: Pdf, page: int) -> int:
    """How many pages stand before the one that is printed as 1, judged by this page; 0 if it cannot tell."""
    own = _own_number(pdf, page)
    return max(page - own.number, 0) if own and not own.chapter else 0


def _neighbours(pdf: Pdf, page: int, way: int) -> list[tuple[PageNumber, PageNumber, int]]:
    """The page's number, that of the nearest page one way that has it in the same place, and how far."""
    own = printed_numbers(pdf.page(page))
    for distance in range(1, _UNNUMBERED + 1) if own else ():
        if page + way * distance not in pdf.numbers:
            break
        others = printed_numbers(pdf.page(page + way * distance))
        pairs = [(a, b, distance) for a in own for b in others if a.stands_like(b) and a.text != b.text]
        if pairs:
            return pairs
    return []


def _gap(pdf: Pdf, page: int, way: int) -> str | None:
    pairs = [
        (a, b, distance) if way > 0 else (b, a, distance) for a, b, distance in _neighbours(pdf, page, way)
    ]
    if not pairs or any(
        b.number == a.number + distance or _restarts(a, b, distance) for a, b, distance in pairs
    ):
        return None
    return f"the printed page numbers jump from {pairs[0][0].text} to {pairs[0][1].text}"


def _are_in_step(one: PageNumber, other: PageNumber, distance: int) -> bool:
    if one.chapter == other.chapter:
        return other.number == one.number + distance
    return bool(one.chapter and other.chapter) and _order(one.chapter) < _order(other.chapter)


def _restarts(one: PageNumber, other: PageNumber, distance: int) -> bool:
    return one.chapter != other.chapter and other.number <= distance


def _gap_before(pdf: Pdf, page: int) -> str | None:
    if _neighbours(pdf, page, -1):
        return _gap(pdf, page, -1)
    own = _own_number(pdf, page)
    is_cut = own and own.number > page and page <= _UNNUMBERED + 1
    return f"the file holds nothing before page {own.text}" if own and is_cut else None


def _own_number(pdf: Pdf, page: int) -> PageNumber | None:
    for way in (1, -1):
        for own, other, distance in _neighbours(pdf, page, way):
            if other.number == own.number + way * distance:
                return own
    return next(iter(printed_numbers(pdf.page(page))), None)


class _Ending:
    """Where a list ends. If the file ends there too, or its numbers start anew, no gap can show a cut."""

    def __init__(self, pdf: Pdf, page: int, bottom: float, row_height: float) -> None:
        self._pdf, self._page = pdf, page
        self._is_full = bottom + row_height > (1 - tolerances.MARGIN) * pdf.page(page).height

    def doubt(self, *, has_cover: bool) -> str | None:
        pdf, page = self._pdf, self._page
        following = _neighbours(pdf, page, 1)
        if any(b.number == a.number + distance for a, b, distance in following):
            return None
        if not following and len(pdf.numbers) - page > _UNNUMBERED:
            return None  # its pages show no numbers
        own, rest = _own_number(pdf, page), len(pdf.numbers) - page
        if own and (cited := self._cited_beyond(own, is_last=not following)):
            return f"the contents cite page {cited}, which is not in the file"
        if (
            own
            and not following
            and (own.number > page or (own.total or 0) > own.number + rest or not has_cover)
        ):
            return f"the file is an extract that ends with page {own.text}"
        if self._is_full and not (own and own.total) and not pdf.is_as_published():
            return "the list fills the last page of its chapter, and nothing shows that none follows"
        return None

    def _cited_beyond(self, own: PageNumber, *, is_last: bool) -> str | None:
        """A page after this one in the contents: of its own chapter or, if the file ends here, of any."""
        rest = len(self._pdf.numbers) - self._page if is_last else 0
        for page in self._pdf.numbers[: min(_CONTENTS, self._page - 1)]:
            for entry in topics.contents_entry.finditer(self._pdf.text(page)):
                chapter = entry["chapter"] or ""
                if chapter == own.chapter and int(entry["number"]) > own.number + rest:
                    return entry["label"]
                if is_last and own.chapter and _order(chapter) > _order(own.chapter):
                    return entry["label"]
        return None


def _order(chapter: str) -> tuple[bool, list[tuple[int, str]]]:
    return chapter[:1].isalpha(), natural_key(chapter)
