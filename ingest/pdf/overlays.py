"""Telling what was added to a page, such as a watermark, a licensee's stamp or a note, from its own text.

A tool that stamps a page draws before or after everything else, and brings its own fonts. So the text is
cut into layers that share no font, and each layer but the largest is judged by its looks and its place.
"""

import ctypes
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import pypdfium2.raw as raw

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.objects import Drawn, by_address, utf16, view_matrix
from evgen.ingest.pdf.vocabulary import furniture
from evgen.ingest.tables.grid import Box

_LONGEST_NOTE = 400  # characters
_MOST_PIECES = 80  # of a layer, that are looked at
_FEWEST_OWN_PIECES = 4  # of text, by which to tell what the page itself looks like
_SHAPES_OF_A_NOTE = 4  # its background, frame and shadow


class Overlay(NamedTuple):
    text: str
    pieces: list[Drawn]
    start: Box  # of its first piece


class Layer:
    """Consecutive pieces of text whose fonts the rest of the page does not use."""

    def __init__(self, page: Any, text_page: Any, pieces: list[Drawn], fonts: set[int]) -> None:
        self._page, self._text_page, self._fonts = page, text_page, fonts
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
    def standard_fonts(self) -> list[bool]:
        """Whether each font is one that every viewer has. Stamping tools use those, to embed nothing."""
        return [_is_standard(ctypes.cast(font, raw.FPDF_FONT)) for font in self._fonts]

    @property
    def _sample(self) -> list[Drawn]:
        return self.pieces[:_MOST_PIECES]

    @property
    def is_short(self) -> bool:
        return len(self.pieces) <= _MOST_PIECES and len(self.text) <= _LONGEST_NOTE

    @property
    def is_coloured(self) -> bool:
        return all(max(each.colour[:3]) > tolerances.DARKEST_COLOUR for each in self._sample)

    @property
    def is_in_body(self) -> bool:
        height = raw.FPDF_GetPageHeightF(self._page)
        return any(tolerances.MARGIN < box.bottom / height < 1 - tolerances.MARGIN for box in self.boxes)

    def is_watermark(self, known: Collection[str]) -> bool:
        if all(each.quarter_turns is None or each.colour[3] < tolerances.OPAQUE for each in self._sample):
            return True
        return self.is_short and (self.text in known or bool(furniture.stamp.search(self.text)))

    def covers(self, other: "Layer") -> bool:
        return any(_overlap(box, under) for box in self.boxes for under in other.boxes)


def find_overlays(
    page: Any, text_page: Any, texts: list[Drawn], known: Collection[str] | None
) -> list[Overlay]:
    """What was added. A title page has no usual look, so there the `known` texts of others must tell."""
    layers = [Layer(page, text_page, pieces, fonts) for pieces, fonts in _by_fonts(texts)]
    return [Overlay(each.text, each.pieces, each.boxes[0]) for each in _added(layers, known)]


def _added(layers: list[Layer], known: Collection[str] | None) -> list[Layer]:
    found = [each for each in layers if each.is_watermark(known or ())]
    layers = [each for each in layers if each not in found]
    own = max(layers, key=lambda each: len(each.pieces), default=None)
    if known is not None or own is None or len(own.pieces) < _FEWEST_OWN_PIECES:
        return found
    while layers[-1] is not own and _is_added(layers[-1], own, over=layers[-2]):
        found.append(layers.pop())
    while layers[0] is not own and _is_added(layers[0], own, over=None):
        found.append(layers.pop(0))
    return found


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


def _is_added(layer: Layer, own: Layer, over: Layer | None) -> bool:
    """Whether a layer that is drawn first, or last and right after the layer `over`, is foreign."""
    if (
        not layer.is_short
        or not any(map(str.isalpha, layer.text))
        or furniture.page_number.fullmatch(layer.text)
    ):
        return False
    is_standard = all(layer.standard_fonts)
    has_own_form = layer.pieces[0].form not in (0, own.pieces[0].form, own.pieces[-1].form)
    if (is_standard and has_own_form) or (layer.is_in_body and layer.covers(own)):
        return True
    if over is None:
        return False
    goes_back = layer.is_in_body and layer.boxes[0].bottom < over.boxes[-1].top
    if is_standard:
        return goes_back or layer.is_coloured or not any(own.standard_fonts)
    return layer.is_coloured and (goes_back or has_own_form)


def own_paths(page: Any, objects: list[Drawn], overlays: list[Overlay]) -> list[Drawn]:
    """The page's paths, without the frames of notes and without highlighting."""
    added = {piece for layer in overlays for piece in layer.pieces}
    own = [i for i, each in enumerate(objects) if each.kind == raw.FPDF_PAGEOBJ_TEXT and each not in added]
    to_view = view_matrix(page)
    after = objects[own[-1] :] if own else []
    foreign = {each for each in after if raw.FPDFPageObj_HasTransparency(each.handle)}
    for layer in overlays:
        first, last = objects.index(layer.pieces[0]), objects.index(layer.pieces[-1])
        near = objects[max(first - _SHAPES_OF_A_NOTE, 0) : last + 1 + _SHAPES_OF_A_NOTE]
        foreign.update(each for each in near if _frames(each.bounds(to_view), layer.start))
    forms = {piece.form for piece in added} - {0, *(objects[index].form for index in own)}
    paths = (each for each in objects if each.kind == raw.FPDF_PAGEOBJ_PATH)
    return [each for each in paths if each not in foreign and each.form not in forms]


def _frames(shape: Box, text: Box) -> bool:
    return shape.x0 <= text.x0 + 1 < shape.x1 and shape.top <= (text.top + text.bottom) / 2 <= shape.bottom


def _overlap(one: Box, other: Box) -> bool:
    width = min(one.x1, other.x1) - max(one.x0, other.x0)
    height = min(one.bottom, other.bottom) - max(one.top, other.top)
    lower = min(one.bottom - one.top, other.bottom - other.top)
    return width > lower > 1 and height > tolerances.OVERPRINT * lower


def _is_standard(font: Any) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFFont_GetBaseFontName(font, name, len(name))
    is_named = furniture.standard_font.fullmatch(name.value.decode("latin-1"))
    return bool(is_named) and not raw.FPDFFont_GetIsEmbedded(font)
