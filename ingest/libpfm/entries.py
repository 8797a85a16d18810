"""The entries of a header's arrays. For an audit, a damaged entry is put aside, and hides no other."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from tree_sitter import Node

from evgen.formats.c_source import CFile, Initializer, Variable, operands, text
from evgen.formats.c_values import Values
from evgen.formats.libpfm.macros import COMMENT, STRING
from evgen.system.errors import InputError

T = TypeVar("T")

_NAME = re.compile(rb'\.(?:name|uname|pme_name)\s*=\s*"([^"\n]*)')
# Where an entry starts or an array ends, told without the parser, which a stray quote leads astray.
_START = rb"((?:\[\s*\w+\s*\]\s*=\s*)?\{)(?=(?:\s|%s)*+\.\w)" % COMMENT
_BOUND = re.compile(b"|".join([COMMENT, STRING, _START, rb"(\}\s*;)"]), re.DOTALL)


class Entries:
    def __init__(self, path: Path, content: bytes, *, salvage: bool = False) -> None:
        """With `salvage`, only damage that lies outside every entry is raised."""
        self._salvage = salvage
        self.damage: dict[int | None, InputError] = {}  # by line
        self._lost: set[str] = set()
        self.source = CFile(path, content)
        try:
            self.source.check_syntax()
        except InputError as error:
            if not salvage:
                raise
            self.source = CFile(path, self._without_broken(path, content))
            try:
                self.source.check_syntax()
            except InputError:
                raise error from None

    def read(self, array: Variable, values: Values, convert: Callable[[Initializer], T]) -> list[T]:
        """Each of the array's entries, converted."""
        found = []
        for node in self._elements(array, values):
            try:
                found.append(convert(self.source.element(array, node)))
            except InputError as error:
                if not self._salvage:
                    raise
                self._lose(node.text or b"", error)
        return found

    def mentions_lost(self, reason: str) -> bool:
        """Whether a fault may only follow from the loss of an entry that it names."""
        return not self._lost.isdisjoint(re.findall(r"\w+", reason.upper()))

    def _elements(self, array: Variable, values: Values) -> Iterator[Node]:
        """POWER's tables give each entry its index, and the library stops at one that is left out."""
        nodes = operands(array.body)
        free = set(range(len(nodes)))
        for node in nodes:
            if node.type == "initializer_pair" and operands(node)[0].type == "subscript_designator":
                designator, *_, entry = operands(node)
                try:
                    index = values.evaluate(operands(designator)[0])
                    if index not in free and not self._lost:
                        problem = f"the index {text(designator)[:80]} is taken, or leaves a gap in the table"
                        raise self.source.broken(node, problem)
                    free.discard(index)
                except InputError as error:
                    if not self._salvage:
                        raise
                    self.damage[error.line] = error
                node = entry
            yield node

    def _without_broken(self, path: Path, content: bytes) -> bytes:
        """Each entry is parsed on its own, and blanked out if it is not C."""
        kept, line, counted = bytearray(content), 1, 0
        bounds = [each for each in _BOUND.finditer(content) if each.lastindex]
        for start, end in pairwise(bounds):
            line, counted = line + content.count(b"\n", counted, start.start()), start.start()
            piece = content[start.start() : end.start()]
            try:
                if start[1]:
                    CFile(path, b"int x[] = {" + piece + (b"{0}};" if end[1] else b"};")).check_syntax()
            except InputError as error:
                last = piece.rstrip().count(b"\n")
                self._lose(piece, type(error)(path, error.problem, line + min((error.line or 1) - 1, last)))
                kept[start.start() : end.start()] = re.sub(rb"[^\n]", b" ", piece)
        return bytes(kept)

    def _lose(self, entry: bytes, error: InputError) -> None:
        self.damage[error.line] = error
        self._lost.update(name.decode(errors="replace").upper() for name in _NAME.findall(entry) or [b""])
