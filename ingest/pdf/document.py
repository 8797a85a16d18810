"""An open PDF: its outline, the plain text of any page, and decoded pages on demand."""

import ctypes
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from evgen.ingest.pdf.decode import PLAIN, decode
from evgen.ingest.pdf.objects import Drawn, objects_of, reading_direction, utf16
from evgen.ingest.pdf.overlays import (
    Habits,
    Layer,
    common_habits,
    find_overlays,
    habits_of,
    layers_of,
    own_paths,
)
from evgen.ingest.pdf.page import Page
from evgen.system import inputs
from evgen.system.errors import InputError

MAX_PAGES = 50_000
MAX_BOOKMARKS = 500_000
_MOST_ORNAMENTS = 20  # paths on a blank page; more may be text in outlines
_ORDINARY_PAGE = 3  # the first that is likely to be set like the rest
_MOST_NAMED_PLACES = 20_000
_KEPT_PAGES = 200  # decoded ones


class Bookmark(NamedTuple):
    level: int
    title: str
    handle: Any


class _Loaded(NamedTuple):
    number: int
    page: Any
    text: Any
    objects: list[Drawn]
    overlays: list[list[Drawn]]


class Pdf:
    """Pages are numbered from 1. Each is turned upright, and has its overlays taken off."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.content = inputs.read_bytes(path, inputs.MAX_PDF_BYTES)
        self._document = raw.FPDF_LoadMemDocument64(self.content, len(self.content), None)
        if not self._document:
            raise InputError(path, _why_unreadable(self.content, raw.FPDF_GetLastError()))
        self.numbers = range(1, raw.FPDF_GetPageCount(self._document) + 1)
        self._loaded: _Loaded | None = None
        self._texts: dict[int, str] = {}
        self._pages: dict[int, Page] = {}
        self.rotations: dict[int, int] = {}  # degrees clockwise, of the pages that had to be turned
        if not 0 < len(self.numbers) <= MAX_PAGES:
            self.close()
            raise self.fault(
                f"more than the limit of {MAX_PAGES:,} pages" if self.numbers else "the PDF has no pages"
            )

    def close(self) -> None:
        self._unload()
        raw.FPDF_CloseDocument(self._document)

    def fault(self, problem: str, page: int | None = None) -> InputError:
        return InputError(self.path, problem, page=page)

    def text(self, number: int) -> str:
        """The page's text in the order of drawing: cheap, and good enough to search."""
        if number not in self._texts:
            self._texts[number] = _plain(_whole_text(self._load(number).text))
        return self._texts[number]

    def prose(self, number: int) -> str:
        """The page's text with every line break made a blank."""
        return " ".join(self.text(number).split())

    def page(self, number: int) -> Page:
        if number not in self._pages:
            if len(self._pages) == _KEPT_PAGES:
                del self._pages[next(iter(self._pages))]
            _, page, text, objects, overlays = self._load(number)
            self._pages[number] = decode(number, page, text, own_paths(page, objects, overlays))
        return self._pages[number]

    def has_picture(self, number: int) -> bool:
        objects = self._load(number).objects
        return any(each.kind == raw.FPDF_PAGEOBJ_IMAGE for each in objects) or len(objects) > _MOST_ORNAMENTS

    def is_as_published(self) -> bool:
        """Whether it has an outline, and its bookmarks and named places all lead to pages that it holds."""
        count = min(raw.FPDF_CountNamedDests(self._document), _MOST_NAMED_PLACES)
        places = [raw.FPDF_GetNamedDest(self._document, i, None, ctypes.c_long()) for i in range(count)]
        places += (raw.FPDFBookmark_GetDest(self._document, each.handle) for each in self.outline)
        pages = (raw.FPDFDest_GetDestPageIndex(self._document, each) for each in places if each)
        return bool(self.outline) and all(page >= 0 for page in pages)

    def metadata(self, key: str) -> str:
        return _tidy(utf16(raw.FPDF_GetMetaText, self._document, key.encode()))

    def _load(self, number: int) -> _Loaded:
        """The last page stays loaded, as a look at its text often leads to decoding it."""
        if self._loaded is None or self._loaded.number != number:
            habits = self._habits
            page, text, objects, layers = self._open(number)
            overlays = [each.pieces for each in find_overlays(layers, habits, is_title_page=number == 1)]
            if overlays:
                for piece in chain.from_iterable(overlays):
                    raw.FPDFPageObj_SetIsActive(piece.handle, False)
                raw.FPDFText_ClosePage(text)
                text = raw.FPDFText_LoadPage(page)
            self._loaded = _Loaded(number, page, text, objects, overlays)
        return self._loaded

    @cached_property
    def _habits(self) -> Habits:
        count = len(self.numbers)
        early = min(_ORDINARY_PAGE, max(count - 1, 1))
        samples = {early, min(max(count // 2 + 1, early + 1), count)}
        return common_habits([habits_of(self._open(number)[-1]) for number in sorted(samples)])

    def _open(self, number: int) -> tuple[Any, Any, list[Drawn], list[Layer]]:
        """The page turned upright, its text, its objects and their layers. They last until the next page."""
        self._unload()
        if not (page := raw.FPDF_LoadPage(self._document, number - 1)):
            raise self.fault("the page is damaged and cannot be read", number)
        objects = objects_of(page)
        texts = [each for each in objects if each.kind == raw.FPDF_PAGEOBJ_TEXT]
        shown = raw.FPDFPage_GetRotation(page)
        if (turns := reading_direction(texts, shown)) != shown:
            raw.FPDFPage_SetRotation(page, turns)
            self.rotations[number] = 90 * ((turns - shown) % 4)
        text = raw.FPDFText_LoadPage(page)
        self._loaded = _Loaded(0, page, text, objects, [])
        return page, text, objects, layers_of(page, text, texts)

    def _unload(self) -> None:
        if self._loaded:
            raw.FPDFText_ClosePage(self._loaded.text)
            raw.FPDF_ClosePage(self._loaded.page)
            self._loaded = None

    @cached_property
    def outline(self) -> list[Bookmark]:
        """The bookmarks in reading order. Their pages are costly to look up, so `page_of` does that."""
        document = self._document
        bookmarks: list[Bookmark] = []
        seen = set()  # a damaged outline can loop
        pending = [(0, raw.FPDFBookmark_GetFirstChild(document, None))]
        while pending and len(bookmarks) < MAX_BOOKMARKS:
            level, handle = pending.pop()
            if handle and (address := bytes(handle)) not in seen:
                seen.add(address)
                bookmarks.append(Bookmark(level, _tidy(utf16(raw.FPDFBookmark_GetTitle, handle)), handle))
                pending.append((level, raw.FPDFBookmark_GetNextSibling(document, handle)))
                pending.append((level + 1, raw.FPDFBookmark_GetFirstChild(document, handle)))
        return bookmarks

    def page_of(self, bookmark: Bookmark) -> int | None:
        destination = raw.FPDFBookmark_GetDest(self._document, bookmark.handle)
        number = raw.FPDFDest_GetDestPageIndex(self._document, destination) + 1 if destination else 0
        return number if number in self.numbers else None

    def pages_titled(self, title: re.Pattern[str]) -> Iterator[int]:
        """The first page of each section whose bookmark matches."""
        matching = (each for each in self.outline if title.search(each.title))
        return filter(None, map(self.page_of, matching))


def _why_unreadable(content: bytes, code: int) -> str:
    if not content:
        return "the file is empty"
    if b"%PDF-" not in content[:1024]:
        return "not a PDF file"
    if code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
        return "the PDF needs a password; save a copy without one, for example with `qpdf --decrypt`"
    return "the PDF is damaged or truncated; fetch it again"


def _whole_text(text: Any) -> str:
    count = max(raw.FPDFText_CountChars(text), 0)
    buffer = (ctypes.c_ushort * (2 * count + 1))()  # a character may take two units
    length = raw.FPDFText_GetText(text, 0, count, buffer)
    return bytes(buffer)[: 2 * max(length - 1, 0)].decode("utf-16-le", "ignore")


def _plain(text: str) -> str:
    return (
        text
        if text.isascii()
        else re.sub(r"[^\0-~]", lambda match: match[0].translate(PLAIN).strip("®™"), text)
    )


def _tidy(text: str) -> str:
    return " ".join(_plain(text).split())
