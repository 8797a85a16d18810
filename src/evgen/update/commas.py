"""Adds and removes elements of a list with commas, in JSON or in C, and keeps its layout and comments."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from evgen.update.edits import Edit

Span = tuple[int, int]

FRONT = -1  # the place before the first element

_COMMA = re.compile(rb"(?:\s|/\*.*?\*/|//[^\n]*+)*+,", re.DOTALL)
_REST_OF_LINE = re.compile(rb"(?:[ \t]|/\*.*?\*/|//[^\r\n]*+)*+(?=[\r\n])", re.DOTALL)


class CommaList:
    def __init__(self, content: bytes, opener: int, elements: Sequence[Span], spacing: bytes = b" ") -> None:
        """`opener` is the offset of the bracket. `spacing` serves if the list is too short to show any."""
        self._content, self._opener, self._elements, self._spacing = content, opener, elements, spacing

    @property
    def has_final_comma(self) -> bool:
        return bool(self._elements) and self._comma(len(self._elements) - 1) is not None

    def spacing(self, index: int) -> bytes:
        """The blank space that sets a neighbour of this element apart."""
        if len(self._elements) > 1:
            return space_before(self._content, self._elements[max(index, 1)][0])
        return (self._elements and space_before(self._content, self._elements[0][0])) or self._spacing

    def edits(self, removed: Collection[int], inserted: Mapping[int, Sequence[bytes]]) -> Iterator[Edit]:
        """`inserted` holds the new elements that follow each old one, or that go at the FRONT."""
        kept = [index for index in range(len(self._elements)) if index not in removed]
        # Only the very last element goes without a comma, and only if that is the list's habit.
        last = None if self.has_final_comma else max([FRONT, *kept[-1:], *inserted])
        if texts := inserted.get(FRONT):
            yield self._at_front(texts, comma=last != FRONT)
        for index in sorted({*removed, *inserted, *kept[-1:]} - {FRONT}):
            if index in removed:
                yield self._removal(index)
            else:
                yield from self._set_comma(index, index != last or index in inserted)
            if texts := inserted.get(index):
                end = self._end(index)
                yield Edit(end, end, self._joined(texts, index, comma=index != last))

    def _at_front(self, texts: Sequence[bytes], comma: bool) -> Edit:
        start = self._opener + 1
        if rest := _REST_OF_LINE.match(self._content, start):
            start = rest.end()
        joined = self._joined(texts, 0, comma)
        if not self._elements:
            return Edit(start, start, joined)
        # The new first element is spaced as the old one was, and the old one as a second.
        first = self._elements[0][0]
        lead, spacing = space_before(self._content, first), self.spacing(0)
        filler = spacing.removesuffix(lead) if spacing.endswith(lead) else b""
        return Edit(start, start, lead + joined.removeprefix(spacing) + filler)

    def _joined(self, texts: Sequence[bytes], beside: int, comma: bool) -> bytes:
        spacing = self.spacing(beside)
        return b",".join([spacing + text for text in texts]) + b"," * comma

    def _set_comma(self, index: int, wanted: bool) -> Iterator[Edit]:
        comma, end = self._comma(index), self._elements[index][1]
        if wanted and comma is None:
            yield Edit(end, end, b",")
        elif comma is not None and not wanted:
            yield Edit(comma - 1, comma, b"")

    def _removal(self, index: int) -> Edit:
        start, end = self._elements[index][0], self._end(index)
        lead = space_before(self._content, start)
        # The line before may end in a `//` comment, which must not swallow what follows.
        keeps_line = b"\n" in lead and not _REST_OF_LINE.match(self._content, end)
        return Edit(start if keeps_line else start - len(lead), end, b"")

    def _comma(self, index: int) -> int | None:
        """The offset just after the element's comma."""
        match = _COMMA.match(self._content, self._elements[index][1])
        return match.end() if match else None

    def _end(self, index: int) -> int:
        """Past the element's comma and, where it has its line to itself, the comment on it."""
        end = self._comma(index) or self._elements[index][1]
        rest = _REST_OF_LINE.match(self._content, end)
        return rest.end() if rest and b"\n" in self.spacing(index) else end


def space_before(content: bytes, offset: int) -> bytes:
    """The blank space that ends at `offset`, without any that trails the line before."""
    start = offset
    while start and content[start - 1] in b" \t\r\n":
        start -= 1
    space = content[start:offset]
    return space.lstrip(b" \t") if b"\n" in space else space
