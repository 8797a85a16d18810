"""From PDFium's characters and paths to words and rules."""

import ctypes
import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise, repeat
from operator import sub
from typing import Any, NamedTuple

import pypdfium2_raw as raw

from evgen.ingest.pdf.page import Page, Rule, Word
from evgen.ingest.pdf.rules import merge_rules
from evgen.ingest.tables.grid import Box

# Typographic variants of plain text. PDFium reports a hyphen that ends a line as 0x02 or 0xfffe.
PLAIN = str.maketrans(
    dict.fromkeys("\x02\ufffe\xad\u2010\u2011\u2212", "-")
    | dict.fromkeys("\xa0\u2002\u2003\u2009\u202f", " ")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff", "")
    | dict.fromkeys("\x7f\uf0a7\uf0b7", "•")  # as symbol fonts encode it
    | {
        chr(code): bytes([code]).decode("cp1252") for code in range(0x91, 0x98)
    }  # left unconverted by some tools
    | dict(zip("\ufb00\ufb01\ufb02\ufb03\ufb04", ("ff", "fi", "fl", "ffi", "ffl"), strict=True))
)
_TOKEN = re.compile(r"[^\s\0\1\3-\x1f\ud800-\udfff]+")
_THICKEST_RULE = 3.2
_SHORTEST_RULE = 4
_MAX_FORM_DEPTH = 8


class _Matrix(NamedTuple):
    a: float
    b: float
    c: float
    d: float
    e: float
    f: float

    def on_point(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, e, f = self
        return a * x + c * y + e, b * x + d * y + f

    def within(self, handle: Any) -> "_Matrix":
        """The same mapping, from the coordinates of a path or a form."""
        own, linear = raw.FS_MATRIX(), self._replace(e=0, f=0)
        raw.FPDFPageObj_GetMatrix(handle, own)
        return _Matrix(
            *linear.on_point(own.a, own.b), *linear.on_point(own.c, own.d), *self.on_point(own.e, own.f)
        )


def decode(number: int, page: Any, text: Any) -> Page:
    to_view = _view_matrix(page)
    words = list(_words(text, to_view))
    count = raw.FPDFPage_CountObjects(page)
    size = raw.FPDF_GetPageWidthF(page), raw.FPDF_GetPageHeightF(page)
    horizontals, verticals = [], []
    for x0, top, x1, bottom in _strokes(_objects("FPDFPage_GetObject", page, count), to_view):
        if x1 - x0 > max(bottom - top, _SHORTEST_RULE):
            horizontals.append(Rule((top + bottom) / 2, x0, x1))
        elif bottom - top > _SHORTEST_RULE:
            verticals.append(Rule((x0 + x1) / 2, top, bottom))
    return Page(number, size, words, merge_rules(horizontals, verticals))


def _view_matrix(page: Any) -> _Matrix:
    """From the PDF's coordinates to those of the page as shown: cropped, turned, and from the top left."""
    box = raw.FS_RECTF()
    raw.FPDF_GetPageBoundingBox(page, box)
    by_quarter_turns = (
        _Matrix(1, 0, 0, -1, -box.left, box.top),
        _Matrix(0, 1, 1, 0, -box.bottom, -box.left),
        _Matrix(-1, 0, 0, 1, box.right, -box.bottom),
        _Matrix(0, -1, -1, 0, box.top, box.right),
    )
    return by_quarter_turns[int(raw.FPDFPage_GetRotation(page))]


@cache
def _by_address(name: str) -> Callable[..., int]:
    """A PDFium function that takes and returns pointers as plain numbers.

    `map` can then call it for every character and fill one array, several times as fast as a loop would.
    """
    function = getattr(raw, name)
    kinds = (function.restype, *function.argtypes)
    plain = (ctypes.c_void_p if hasattr(kind, "contents") else kind for kind in kinds)
    return ctypes.cast(function, ctypes.PYFUNCTYPE(*plain))


def _address(handle: Any) -> int | None:
    return ctypes.cast(handle, ctypes.c_void_p).value


def _origins(text: int | None, count: int) -> tuple[list[float], list[float]]:
    xs, ys = (ctypes.c_double * count)(), (ctypes.c_double * count)()
    slots = (range(ctypes.addressof(each), ctypes.addressof(each) + 8 * count, 8) for each in (xs, ys))
    deque(map(_by_address("FPDFText_GetCharOrigin"), repeat(text), range(count), *slots), maxlen=0)
    return xs[:], ys[:]


def _words(handle: Any, to_view: _Matrix) -> Iterator[Word]:
    """The upright words. Text at an angle, such as a watermark, is left out."""
    text, count = _address(handle), max(raw.FPDFText_CountChars(handle), 0)
    codes = map(_by_address("FPDFText_GetUnicode"), repeat(text), range(count))
    characters = "".join([chr(code) if code < 0x110000 else " " for code in codes])
    xs, ys = _origins(text, count)
    a, b, c, d, e, f = to_view
    along, across = (xs, ys) if a else (ys, xs)
    steps = list(map(abs, map(sub, along[1:], along)))
    matrix, box = raw.FS_MATRIX(), raw.FS_RECTF()
    get_matrix, get_size, get_box = (
        _by_address(f"FPDFText_Get{name}") for name in ("Matrix", "FontSize", "LooseCharBox")
    )
    pending = [match.span() for match in _TOKEN.finditer(characters)]
    while pending:
        start, end = pending.pop()
        get_matrix(text, start, ctypes.addressof(matrix))
        size = round(abs(get_size(text, start) * (b * matrix.c + d * matrix.d)), 1)
        if size < 1 or abs(b * matrix.a + d * matrix.b) > 0.02 * abs(a * matrix.a + c * matrix.b):
            continue
        if end - start > 1 and (cut := _first_jump(steps[start : end - 1], across[start:end], size)):
            pending.append((start + cut, end))
            end = start + cut
        get_box(text, end - 1, ctypes.addressof(box))
        x0 = (a + c) * along[start] + e
        x1 = max(a * box.left + c * box.top, a * box.right + c * box.bottom) + e
        if word := characters[start:end].translate(PLAIN):
            yield Word(x0, max(x0, x1), round((b + d) * across[start] + f, 1), size, word)


def _first_jump(steps: list[float], across: list[float], size: float) -> int:
    """Where characters with no blank between them leave the baseline or leap to another cell; else 0."""
    if across.count(across[0]) == len(across) and max(steps) < 1.1 * size:
        return 0
    jumps = (i for i, step in enumerate(steps, 1) if step >= 1.1 * size or abs(across[i] - across[0]) >= 0.5)
    return next(jumps, 0)


def _objects(getter: str, parent: Any, count: int) -> Iterator[tuple[int, Any]]:
    """The paths and forms among a page's or a form's objects, each with its type."""
    objects = list(map(_by_address(getter), repeat(_address(parent)), range(count)))
    for kind, each in zip(map(_by_address("FPDFPageObj_GetType"), objects), objects, strict=True):
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_FORM):
            yield kind, ctypes.cast(each, raw.FPDF_PAGEOBJECT)


def _strokes(objects: Iterator[tuple[int, Any]], to_view: _Matrix, depth: int = 0) -> Iterator[Box]:
    """Thin boxes: whatever a reader would take for a rule."""
    sides = [ctypes.c_float() for _ in range(4)]
    for kind, handle in objects:
        if kind == raw.FPDF_PAGEOBJ_FORM:
            if depth < _MAX_FORM_DEPTH:
                inner = _objects("FPDFFormObj_GetObject", handle, raw.FPDFFormObj_CountObjects(handle))
                yield from _strokes(inner, to_view.within(handle), depth + 1)
        elif raw.FPDFPageObj_GetBounds(handle, *sides):
            left, bottom, right, top = (side.value for side in sides)
            box = _box(to_view.on_point(left, bottom), to_view.on_point(right, top))
            yield from [box] if _is_thin(box) else _sides(handle, to_view)


def _sides(path: Any, to_view: _Matrix) -> Iterator[Box]:
    """The straight sides of an outlined shape; of a shaded one, the top and the bottom."""
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    colour = [ctypes.c_uint() for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(path, *colour)
    if not stroked.value and (not filled.value or all(each.value == 255 for each in colour[:3])):
        return
    for points in _subpaths(path, to_view.within(path)):
        xs, ys = zip(*points, strict=True)
        if _is_thin(whole := Box(min(xs), min(ys), max(xs), max(ys))):
            yield whole
            continue
        sides = (_box(start, end) for start, end in pairwise(points))
        yield from (
            side for side in sides if _is_thin(side) and (stroked.value or side.bottom - side.top < 1)
        )


def _subpaths(path: Any, matrix: _Matrix) -> list[list[tuple[float, float]]]:
    x, y = ctypes.c_float(), ctypes.c_float()
    subpaths: list[list[tuple[float, float]]] = []
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not subpaths or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            subpaths.append([])
        subpaths[-1].append(matrix.on_point(x.value, y.value))
    return subpaths


def _box(one: tuple[float, float], other: tuple[float, float]) -> Box:
    return Box(min(one[0], other[0]), min(one[1], other[1]), max(one[0], other[0]), max(one[1], other[1]))


def _is_thin(box: Box) -> bool:
    return min(box.x1 - box.x0, box.bottom - box.top) <= _THICKEST_RULE
