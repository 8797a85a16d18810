"""The things that a page draws, in the order of drawing, with its forms unfolded."""

import ctypes
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from evgen.ingest.pdf import tolerances
from evgen.ingest.tables.grid import Box

_MAX_FORM_DEPTH = 8
_MAJORITY = 3  # a stamp up the side of a sparse page must not turn it
_SAMPLES = 15  # pieces of text that vote on which way a page reads


class Matrix(NamedTuple):
    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    def on_point(self, x: float, y: float) -> tuple[float, float]:
        a, b, c, d, e, f = self
        return a * x + c * y + e, b * x + d * y + f

    def then(self, outer: "Matrix") -> "Matrix":
        linear = outer._replace(e=0, f=0)
        return Matrix(
            *linear.on_point(self.a, self.b),
            *linear.on_point(self.c, self.d),
            *outer.on_point(self.e, self.f),
        )


class Drawn(NamedTuple):
    """A piece of text, a path or a picture."""

    kind: int
    address: int
    form: int  # the address of the form that holds it, or 0
    to_page: Matrix  # from that form's coordinates

    @property
    def handle(self) -> Any:
        return ctypes.cast(self.address, raw.FPDF_PAGEOBJECT)

    @property
    def matrix(self) -> Matrix:
        """From its own coordinates to the page's."""
        own = raw.FS_MATRIX()
        raw.FPDFPageObj_GetMatrix(self.handle, own)
        return Matrix(own.a, own.b, own.c, own.d, own.e, own.f).then(self.to_page)

    @property
    def quarter_turns(self) -> int | None:
        """How far its text is turned anticlockwise; None if it is oblique."""
        x, y, *_ = self.matrix
        if min(abs(x), abs(y)) > tolerances.SLANT * max(abs(x), abs(y)):
            return None
        return (0 if x > 0 else 2) if abs(x) > abs(y) else (1 if y > 0 else 3)

    @property
    def colour(self) -> tuple[int, ...]:
        """Red, green, blue and opacity of its filling, from 0 to 255."""
        return self._colour(raw.FPDFPageObj_GetFillColor)

    @property
    def ink(self) -> tuple[int, ...]:
        """Red, green and blue of a path's outline, or else of its filling."""
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(self.handle, filled, stroked)
        return self._colour(
            raw.FPDFPageObj_GetStrokeColor if stroked.value else raw.FPDFPageObj_GetFillColor
        )[:3]

    def _colour(self, getter: Any) -> tuple[int, ...]:
        parts = [ctypes.c_uint(value) for value in (0, 0, 0, 255)]
        getter(self.handle, *parts)
        return tuple(part.value for part in parts)

    def bounds(self, to_view: Matrix) -> Box:
        sides = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(self.handle, *sides)
        left, bottom, right, top = (side.value for side in sides)
        corners = self.to_page.on_point(left, bottom), self.to_page.on_point(right, top)
        return box_between(to_view.on_point(*corners[0]), to_view.on_point(*corners[1]))


def box_between(one: tuple[float, float], other: tuple[float, float]) -> Box:
    return Box(min(one[0], other[0]), min(one[1], other[1]), max(one[0], other[0]), max(one[1], other[1]))


def objects_of(page: Any) -> list[Drawn]:
    return _unfold("FPDFPage_GetObject", address_of(page), raw.FPDFPage_CountObjects(page), Matrix(), 0)


def _unfold(getter: str, parent: int, count: int, to_page: Matrix, depth: int) -> list[Drawn]:
    addresses = list(map(by_address(getter), repeat(parent), range(count)))
    kinds = list(map(by_address("FPDFPageObj_GetType"), addresses))
    found = list(map(Drawn._make, zip(kinds, addresses, repeat(parent if depth else 0), repeat(to_page))))
    if raw.FPDF_PAGEOBJ_FORM not in kinds:
        return found
    unfolded = []
    for each in found:
        if each.kind != raw.FPDF_PAGEOBJ_FORM:
            unfolded.append(each)
        elif depth < _MAX_FORM_DEPTH:
            inside = raw.FPDFFormObj_CountObjects(each.handle)
            unfolded += _unfold("FPDFFormObj_GetObject", each.address, inside, each.matrix, depth + 1)
    return unfolded


def reading_direction(texts: list[Drawn], shown: int) -> int:
    """The clockwise quarter turns that set the text upright: those `shown`, unless most of it disagrees."""
    sample = texts[:: len(texts) // _SAMPLES + 1]
    votes = Counter(turns for each in sample if (turns := each.quarter_turns) is not None)
    others = (turns for turns, count in votes.most_common(1) if count > _MAJORITY * votes[shown])
    return next(others, shown)


def view_matrix(page: Any) -> Matrix:
    """From the PDF's coordinates to those of the page as shown: cropped, turned, and from the top left."""
    box = raw.FS_RECTF()
    raw.FPDF_GetPageBoundingBox(page, box)
    by_quarter_turns = (
        Matrix(1, 0, 0, -1, -box.left, box.top),
        Matrix(0, 1, 1, 0, -box.bottom, -box.left),
        Matrix(-1, 0, 0, 1, box.right, -box.bottom),
        Matrix(0, -1, -1, 0, box.top, box.right),
    )
    return by_quarter_turns[int(raw.FPDFPage_GetRotation(page))]


@cache
def by_address(name: str) -> Callable[..., int]:
    """A PDFium function that takes and returns pointers as plain numbers.

    `map` can then call it for every character and fill one array, several times as fast as a loop would.
    """
    function = getattr(raw, name)
    kinds = (function.restype, *function.argtypes)
    plain = (ctypes.c_void_p if hasattr(kind, "contents") else kind for kind in kinds)
    return ctypes.cast(function, ctypes.PYFUNCTYPE(*plain))


def address_of(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def utf16(function: Any, *arguments: object) -> str:
    """Call one of PDFium's functions that fill a buffer with text. A longer text comes back empty."""
    buffer = (ctypes.c_ushort * 512)()
    length = function(*arguments, buffer, ctypes.sizeof(buffer))
    return (
        bytes(buffer)[: length - 2].decode("utf-16-le", "ignore")
        if 2 < length <= ctypes.sizeof(buffer)
        else ""
    )
