"""From PDFium's characters and paths to words and rules."""

import ctypes
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice, pairwise, repeat
from operator import sub
from typing import Any

import pypdfium2.raw as raw

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.objects import Drawn, Matrix, address_of, box_between, by_address, view_matrix
from evgen.ingest.pdf.page import Page, Rule, Word
from evgen.ingest.pdf.rules import joined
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
_MOST_GIANTS = 50  # words that are tested for being a watermark
_MOST_SIDES = 6


def decode(number: int, page: Any, text: Any, paths: list[Drawn]) -> Page:
    to_view = view_matrix(page)
    words = _without_watermarks(text, dict(_words(text, to_view)), is_title_page=number == 1)
    size = raw.FPDF_GetPageWidthF(page), raw.FPDF_GetPageHeightF(page)
    horizontals, verticals = [], []
    for x0, top, x1, bottom in _strokes(paths, to_view):
        if x1 - x0 > max(bottom - top, tolerances.SHORTEST_RULE):
            horizontals.append(Rule((top + bottom) / 2, x0, x1))
        elif bottom - top > tolerances.SHORTEST_RULE:
            verticals.append(Rule((x0 + x1) / 2, top, bottom))
    return Page(number, size, words, (joined(horizontals), joined(verticals)))


def _origins(text: int, count: int) -> tuple[list[float], list[float]]:
    xs, ys = (ctypes.c_double * count)(), (ctypes.c_double * count)()
    slots = (range(ctypes.addressof(each), ctypes.addressof(each) + 8 * count, 8) for each in (xs, ys))
    deque(map(by_address("FPDFText_GetCharOrigin"), repeat(text), range(count), *slots), maxlen=0)
    return xs[:], ys[:]


def _words(handle: Any, to_view: Matrix) -> Iterator[tuple[int, Word]]:
    """The upright words, each with the index of its first character."""
    text, count = address_of(handle), max(raw.FPDFText_CountChars(handle), 0)
    codes = map(by_address("FPDFText_GetUnicode"), repeat(text), range(count))
    characters = "".join([chr(code) if code < 0x110000 else " " for code in codes])
    xs, ys = _origins(text, count)
    a, b, c, d, e, f = to_view
    along, across = (xs, ys) if a else (ys, xs)
    steps = list(map(abs, map(sub, along[1:], along)))
    matrix, box = raw.FS_MATRIX(), raw.FS_RECTF()
    get_matrix, get_size, get_box = (
        by_address(f"FPDFText_Get{name}") for name in ("Matrix", "FontSize", "LooseCharBox")
    )
    pending = [match.span() for match in _TOKEN.finditer(characters)]
    while pending:
        start, end = pending.pop()
        get_matrix(text, start, ctypes.addressof(matrix))
        size = round(abs(get_size(text, start) * (b * matrix.c + d * matrix.d)), 1)
        if end - start > 1 and (cut := _first_jump(steps[start : end - 1], across[start:end], size)):
            pending.append((start + cut, end))
            end = start + cut
        if size < 1 or abs(b * matrix.a + d * matrix.b) > tolerances.SLANT * (a * matrix.a + c * matrix.b):
            continue
        get_box(text, end - 1, ctypes.addressof(box))
        x0 = (a + c) * along[start] + e
        x1 = max(a * box.left + c * box.top, a * box.right + c * box.bottom) + e
        if word := characters[start:end].translate(PLAIN):
            yield start, Word(x0, max(x0, x1), round((b + d) * across[start] + f, 1), size, word)


def _without_watermarks(text: Any, words: dict[int, Word], *, is_title_page: bool) -> list[Word]:
    """A watermark in one of the page's own fonts is giant, and is pale or printed over other words."""
    sizes = sorted(word.size for word in words.values())
    giant = tolerances.WATERMARK_SIZE * sizes[len(sizes) // 2] if sizes else 0
    # A title is giant too, and a note may be printed over it.
    small = [] if is_title_page else [word for word in words.values() if word.size < giant]
    large = (each for each in words.items() if each[1].size >= giant)
    stamped = {
        word.size for index, word in islice(large, _MOST_GIANTS) if _is_stamped(text, index, word, small)
    }
    return [word for word in words.values() if word.size not in stamped]


def _is_stamped(text: Any, index: int, word: Word, others: list[Word]) -> bool:
    red, green, blue, opacity = (ctypes.c_uint() for _ in range(4))
    raw.FPDFText_GetFillColor(text, index, red, green, blue, opacity)
    is_pale = tolerances.PALE < min(red.value, green.value, blue.value) < tolerances.WHITE
    top = word.baseline - tolerances.OVERPRINT * word.size
    covers = any(word.x0 < each.x < word.x1 and top < each.y < word.baseline for each in others)
    return is_pale or covers or opacity.value < tolerances.OPAQUE


def _first_jump(steps: list[float], across: list[float], size: float) -> int:
    """Where characters with no blank between them leave the baseline or leap to another cell; else 0."""
    widest = tolerances.WIDEST_LETTER * size
    if across.count(across[0]) == len(across) and max(steps) < widest:
        return 0
    jumps = (
        i
        for i, step in enumerate(steps, 1)
        if step >= widest or abs(across[i] - across[0]) >= tolerances.BASELINE_STEP
    )
    return next(jumps, 0)


def _strokes(paths: list[Drawn], to_view: Matrix) -> Iterator[Box]:
    """Thin boxes: whatever a reader would take for a rule."""
    for path in paths:
        box = path.bounds(to_view)
        yield from [box] if _is_thin(box) else _sides(path, to_view)


def _sides(path: Drawn, to_view: Matrix) -> Iterator[Box]:
    """The straight sides of an outlined shape; of a shaded one, the top and the bottom."""
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path.handle, filled, stroked)
    if not stroked.value and (not filled.value or min(path.colour[:3]) == 255):
        return
    for points in _subpaths(path.handle, path.matrix.then(to_view)):
        xs, ys = zip(*points, strict=True)
        if _is_thin(whole := Box(min(xs), min(ys), max(xs), max(ys))):
            yield whole
            continue
        if not stroked.value and len(set(map(round, xs))) + len(set(map(round, ys))) > _MOST_SIDES:
            continue  # a letter or a logo, not a shaded cell
        sides = (box_between(start, end) for start, end in pairwise(points))
        yield from (
            side for side in sides if _is_thin(side) and (stroked.value or side.bottom - side.top < 1)
        )


def _subpaths(path: Any, matrix: Matrix) -> list[list[tuple[float, float]]]:
    x, y = ctypes.c_float(), ctypes.c_float()
    subpaths: list[list[tuple[float, float]]] = []
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not subpaths or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            subpaths.append([])
        subpaths[-1].append(matrix.on_point(x.value, y.value))
    return subpaths


def _is_thin(box: Box) -> bool:
    return min(box.x1 - box.x0, box.bottom - box.top) <= tolerances.THICKEST_RULE
