"""An open PDF: its outline, the plain text of any page, and decoded pages on demand."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from evgen import inputs
from evgen.errors import InputError
from evgen.ingest.trm.decode import PLAIN, decode
from evgen.ingest.trm.page import Page

MAX_PAGES = 50_000
MAX_BOOKMARKS = 500_000


class Bookmark(NamedTuple):
    level: int
    title: str
    handle: Any


class Pdf:
    """Pages are numbered from 1, as viewers number them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.content = inputs.read_bytes(path, inputs.MAX_PDF_BYTES)
        try:
            self._document = pypdfium2.PdfDocument(self.content)
        except pypdfium2.PdfiumError as error:
            raise InputError(path, _why_unreadable(self.content, error.err_code)) from None
        self.numbers = range(1, len(self._document) + 1)
        self._texts: dict[int, str] = {}
        self._pages: dict[int, Page] = {}
        if len(self.numbers) > MAX_PAGES:
            self.close()
            raise InputError(path, f"more than the limit of {MAX_PAGES:,} pages")

    def close(self) -> None:
        self._document.close()

    def fault(self, problem: str, page: int | None = None) -> InputError:
        return InputError(self.path, problem, page=page)

    def text(self, number: int) -> str:
        """The page's text in the order of drawing: cheap, and good enough to search."""
        if number not in self._texts:
            with self._load(number):
                pass
        return self._texts[number]

    def prose(self, number: int) -> str:
        """The same on one line."""
        return " ".join(self.text(number).split())

    def page(self, number: int) -> Page:
        if number not in self._pages:
            with self._load(number) as (page, text):
                self._pages[number] = decode(number, page, text)
        return self._pages[number]

    def has_picture(self, number: int) -> bool:
        with self._load(number) as (page, _):
            return any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))

    def metadata(self, key: str) -> str:
        return _tidy(_utf16(raw.FPDF_GetMetaText, self._document.raw, key.encode()))

    @contextmanager
    def _load(self, number: int) -> Iterator[tuple[Any, Any]]:
        try:
            with closing(self._document[number - 1]) as page, closing(page.get_textpage()) as text:
                if number not in self._texts:
                    self._texts[number] = _plain(text.get_text_range())
                yield page, text
        except pypdfium2.PdfiumError:
            raise self.fault("the page is damaged and cannot be read", number) from None

    @cached_property
    def outline(self) -> list[Bookmark]:
        """The bookmarks in reading order. Their pages are costly to look up, so `page_of` does that."""
        document = self._document.raw
        bookmarks: list[Bookmark] = []
        seen = set()  # a damaged outline can loop
        pending = [(0, raw.FPDFBookmark_GetFirstChild(document, None))]
        while pending and len(bookmarks) < MAX_BOOKMARKS:
            level, handle = pending.pop()
            if handle and (address := bytes(handle)) not in seen:
                seen.add(address)
                bookmarks.append(Bookmark(level, _tidy(_utf16(raw.FPDFBookmark_GetTitle, handle)), handle))
                pending.append((level, raw.FPDFBookmark_GetNextSibling(document, handle)))
                pending.append((level + 1, raw.FPDFBookmark_GetFirstChild(document, handle)))
        return bookmarks

    def page_of(self, bookmark: Bookmark) -> int | None:
        destination = raw.FPDFBookmark_GetDest(self._document.raw, bookmark.handle)
        number = raw.FPDFDest_GetDestPageIndex(self._document.raw, destination) + 1 if destination else 0
        return number if number in self.numbers else None

    def pages_titled(self, title: re.Pattern[str]) -> Iterator[int]:
        """The first page of each section whose bookmark matches."""
        matching = (each for each in self.outline if title.search(each.title))
        return filter(None, map(self.page_of, matching))


def _why_unreadable(content: bytes, code: int | None) -> str:
    if not content:
        return "the file is empty"
    if b"%PDF-" not in content[:1024]:
        return "not a PDF file"
    if code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
        return "the PDF needs a password; save a copy without one, for example with `qpdf --decrypt`"
    return "the PDF is damaged or truncated; fetch it again"


def _utf16(function: Any, *arguments: object) -> str:
    """Call one of PDFium's functions that fill a buffer with text. A longer text comes back empty."""
    buffer = ctypes.create_string_buffer(1024)
    length = function(*arguments, buffer, len(buffer))
    return buffer.raw[: length - 2].decode("utf-16-le", "ignore") if 2 < length <= len(buffer) else ""


def _plain(text: str) -> str:
    return (
        text
        if text.isascii()
        else re.sub(r"[^\0-~]", lambda match: match[0].translate(PLAIN).strip("®™"), text)
    )


def _tidy(text: str) -> str:
    return " ".join(_plain(text).split())
