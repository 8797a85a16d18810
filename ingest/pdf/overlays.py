"""Telling what was added to a page, such as a watermark, a licensee's stamp or a note, from its own text.

A tool that stamps a page draws before or after everything else, and brings its own fonts. So the text is
cut into layers that share no font, and each layer is judged by its looks, its place and other pages.
"""

import ctypes
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.objects import Drawn, by_address, utf16, view_matrix
from evgen.ingest.pdf.vocabulary import furniture
from evgen.ingest.tables.grid import Box

_LONGEST_NOTE = 400  # characters
_MOST_PIECES = 80  # of a layer, that are looked at
_FEWEST_OWN_PIECES = 4  # of text between the margins, by which to tell what the page itself looks like
_SHAPES_OF_A_NOTE = 4  # its background, frame and shadow
_ROW = 6  # points, within which pieces stand on one line
_PLACES = 25  # across and down a page, that tell where a stamp stands

Signature = tuple[str, int, int, int]  # a text without its digits, how many pieces it has, and its place


class Habits(NamedTuple):
    """What some ordinary pages of the document show."""

    stamps: frozenset[Signature] = frozenset()  # the layers that they all have between the margins
    fonts: frozenset[str] = frozenset()  # those of their own text


class Layer:
    """Consecutive pieces of text whose fonts the rest of the page does not use."""

    def __init__(self, page: Any, text_page: Any, pieces: list[Drawn], fonts: set[int]) -> None:
        self._page, self._text_page = page, text_page
        self._fonts = [ctypes.cast(font, raw.FPDF_FONT) for font in fonts]
        self._sample = pieces[:_MOST_PIECES]
        self.pieces = pieces

    @cached_property
    def text(self) -> str:
        pieces = (utf16(raw.FPDFTextObj_GetText, each.handle, self._text_page) for each in self._sample)
        return " ".join("".join(pieces).split())

    @cached_property
    def boxes(self) -> list[Box]:
        to_view = view_matrix(self._page)
        return [each.bounds(to_view) for each in self.pieces]

    @cached_property
    def in_body(self) -> list[Box]:
        """The boxes of the pieces that stand between the margins."""
        height = raw.FPDF_GetPageHeightF(self._page)
        return [box for box in self.boxes if tolerances.MARGIN < box.bottom / height < 1 - tolerances.MARGIN]

    @cached_property
    def font_names(self) -> list[str]:
        buffers = [ctypes.create_string_buffer(128) for _ in self._fonts]
        for font, buffer in zip(self._fonts, buffers, strict=True):
            raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
        return [buffer.value.decode("latin-1") for buffer in buffers]

    @property
    def standard_fonts(self) -> list[bool]:
        """Whether each font is one that every viewer has. Stamping tools use those, to embed nothing."""
        return [
            bool(furniture.standard_font.fullmatch(name)) and not raw.FPDFFont_GetIsEmbedded(font)
            for font, name in zip(self._fonts, self.font_names, strict=True)
        ]

    @property
    def place(self) -> tuple[int, int]:
        box = self.pieces[0].bounds(view_matrix(self._page))
        width, height = raw.FPDF_GetPageWidthF(self._page), raw.FPDF_GetPageHeightF(self._page)
        return round(_PLACES * box.x0 / width), round(_PLACES * box.bottom / height)

    @property
    def signature(self) -> Signature:
        return re.sub(r"[\d ]", "", self.text), len(self.pieces), *self.place

    @property
    def is_short(self) -> bool:
        return len(self.pieces) <= _MOST_PIECES and len(self.text) <= _LONGEST_NOTE

    @property
    def is_coloured(self) -> bool:
        return all(max(each.colour[:3]) > tolerances.DARKEST_COLOUR for each in self._sample)

    def is_stamp(self, habits: Habits) -> bool:
        if all(each.quarter_turns is None or each.colour[3] < tolerances.OPAQUE for each in self._sample):
            return True
        if any(each[2:] == self.place for each in habits.stamps) and self.signature in habits.stamps:
            return True
        return self.is_short and bool(furniture.stamp.search(self.text))

    @property
    def is_pale(self) -> bool:
        return all(tolerances.PALE < min(each.colour[:3]) < tolerances.WHITE for each in self._sample)

    @property
    def is_prose(self) -> bool:
        """Unlike a table's header, which some typesetters draw last, a note has no columns or caption."""
        rows = groupby(
            sorted(self.boxes, key=lambda box: (round(box.bottom / _ROW), box.x0)),
            lambda box: round(box.bottom / _ROW),
        )
        gaps = (b.x0 - a.x1 - (a.bottom - a.top) for _, row in rows for a, b in pairwise(row))
        return all(gap < tolerances.SLACK for gap in gaps) and not furniture.caption.match(self.text)

    def follows(self, other: "Layer") -> bool:
        """Whether it goes on where the other ends, or starts a line below it as the other's lines start."""
        start, end = self.boxes[0], other.boxes[-1]
        if start.top < end.bottom and end.top < start.bottom and start.x0 >= end.x0:
            return True
        is_below = start.bottom >= max(box.top for box in other.in_body)
        return is_below and any(abs(box.x0 - start.x0) < tolerances.INSET for box in other.boxes)

    def covers(self, other: "Layer") -> bool:
        return any(_overlap(box, under) for box in self.boxes for under in other.boxes)


def layers_of(page: Any, text_page: Any, texts: list[Drawn]) -> list[Layer]:
    return [Layer(page, text_page, pieces, fonts) for pieces, fonts in _by_fonts(texts)]


def _by_fonts(texts: list[Drawn]) -> Iterator[tuple[list[Drawn], set[int]]]:
    fonts = list(map(by_address("FPDFTextObj_GetFont"), [each.address for each in texts]))
    last_use = {font: index for index, font in enumerate(fonts)}
    start = 0
    while start < len(fonts):
        end, reach = start, start + 1
        while end < reach:
            end, reach = reach, max(map(last_use.__getitem__, set(fonts[end:reach]))) + 1
        yield texts[start:end], set(fonts[start:end])
        start = end


def habits_of(layers: list[Layer]) -> Habits:
    """What one page shows: each layer that may be a stamp, and the fonts that it is set in."""
    ends = (each for each in {*layers[:2], *layers[-2:]} if len(layers) > 1 and each.in_body)
    stamps = frozenset(each.signature for each in ends if any(map(str.isalpha, each.text)))
    largest = sorted(layers, key=lambda each: len(each.pieces))[-1:]
    return Habits(stamps, frozenset(name for each in (*largest, *layers[1:-1]) for name in each.font_names))


def common_habits(pages: Sequence[Habits]) -> Habits:
    stamps = frozenset.intersection(*(each.stamps for each in pages)) if len(pages) > 1 else frozenset()
    return Habits(stamps, frozenset().union(*(each.fonts for each in pages)))


def find_overlays(layers: list[Layer], habits: Habits, *, is_title_page: bool) -> list[Layer]:
    """What was added. A title page has no usual look for a note to differ from."""
    found = [each for each in layers if each.is_stamp(habits) or (not is_title_page and each.is_pale)]
    layers = [each for each in layers if each not in found]
    if is_title_page or len(layers) < 2:
        return found
    own = max(layers, key=lambda each: len(each.pieces))
    while layers[-1] is not own and _is_added(layers[-1], own, habits, is_over=True):
        found.append(layers.pop())
    while layers[0] is not own and _is_added(layers[0], own, habits, is_over=False):
        found.append(layers.pop(0))
    return found


def _is_added(layer: Layer, own: Layer, habits: Habits, *, is_over: bool) -> bool:
    """Whether a layer that is drawn first, or last and so over the others, is foreign to the page."""
    if (
        not layer.is_short
        or not any(map(str.isalpha, layer.text))
        or furniture.page_number.fullmatch(layer.text)
    ):
        return False
    is_standard = all(layer.standard_fonts)
    if not is_standard and not habits.fonts.isdisjoint(layer.font_names):
        return False
    if layer.pieces[0].form not in (0, own.pieces[0].form, own.pieces[-1].form):
        return is_standard or (bool(layer.in_body) and layer.is_prose)  # it has a form of its own
    if (
        is_over
        and is_standard
        and layer.is_prose
        and not any(own.standard_fonts)
        and habits.fonts.isdisjoint(layer.font_names)
    ):
        return True
    if len(own.in_body) < _FEWEST_OWN_PIECES:
        return False
    if not layer.in_body:  # a running head, unless it is a font of the page's brought in once more
        return is_over and is_standard and set(layer.font_names) <= set(own.font_names)
    return layer.covers(own) or (is_over and layer.is_prose and (layer.is_coloured or not layer.follows(own)))


def own_paths(page: Any, objects: list[Drawn], added: list[list[Drawn]]) -> list[Drawn]:
    """The page's paths, without highlighting, ink, and the frames of the `added` texts."""
    pieces = {piece for each in added for piece in each}
    own = [i for i, each in enumerate(objects) if each.kind == raw.FPDF_PAGEOBJ_TEXT and each not in pieces]
    end, to_view = own[-1] if own else len(objects), view_matrix(page)
    before, after = (
        [each for each in part if each.kind == raw.FPDF_PAGEOBJ_PATH]
        for part in (objects[:end], objects[end:])
    )
    foreign = {each for each in after if raw.FPDFPageObj_HasTransparency(each.handle)}
    if vivid := [each for each in after if max(each.ink) - min(each.ink) > tolerances.VIVID]:
        usual = {each.ink for each in before} or {each.ink for each in after[:1]}
        foreign.update(each for each in vivid if each.ink not in usual)
    for text in added:
        first, start = objects.index(text[0]), text[0].bounds(to_view)
        near = objects[max(first - _SHAPES_OF_A_NOTE, 0) : first + len(text) + _SHAPES_OF_A_NOTE]
        foreign.update(each for each in near if _frames(each.bounds(to_view), start))
        foreign.update(objects[first:] if first > end else ())
    forms = {piece.form for piece in pieces} - {0, *(objects[index].form for index in own)}
    return [each for each in before + after if each not in foreign and each.form not in forms]


def _frames(shape: Box, text: Box) -> bool:
    """Whether the text starts at the shape's top, on the left or in the middle."""
    is_inside = (
        shape.x0 <= text.x0 + 1 and text.x1 - 1 <= shape.x1 and shape.top <= text.top + 1 < shape.bottom
    )
    is_centred = abs(shape.x0 + shape.x1 - text.x0 - text.x1) < tolerances.NOTE_PADDING
    is_close = is_centred or text.x0 - shape.x0 < tolerances.NOTE_PADDING
    return is_inside and is_close and text.top - shape.top < tolerances.NOTE_PADDING


def _overlap(one: Box, other: Box) -> bool:
    width = min(one.x1, other.x1) - max(one.x0, other.x0)
    height = min(one.bottom, other.bottom) - max(one.top, other.top)
    lower = min(one.bottom - one.top, other.bottom - other.top)
    return width > lower > 1 and height > tolerances.OVERPRINT * lower
