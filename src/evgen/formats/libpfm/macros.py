"""Expands a header's own macros with parameters, in which uncore and AMD tables keep runs of unit masks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from evgen.formats.c_source import MAX_SOURCE_BYTES
from evgen.system.errors import InputError

MAX_EXPANSIONS = 20_000  # macros that use each other twice over grow exponentially
MAX_DEPTH = 16

COMMENT = rb"/\*.*?(?:\*/|\Z)|//[^\n]*"
STRING = rb'"(?:\\.|[^"\\\n])*+"'
_DEFINITION = rb"^[ \t]*#[ \t]*define[ \t]+(\w+)\(([\w \t,]*)\)((?:\\\n|[^\n])*+)"
_PIECE = re.compile(b"|".join([COMMENT, STRING, _DEFINITION, rb"\b(\w+)\s*\("]), re.DOTALL | re.MULTILINE)
_IN_CALL = re.compile(b"|".join([COMMENT, STRING, rb"[(),]"]), re.DOTALL)
_IN_BODY = re.compile(b"|".join([STRING, rb"\s*##\s*", rb"(#\s*)?(\w+)"]), re.DOTALL)
_BREAKS = re.compile(b"|".join([b"(" + STRING + b")", COMMENT, rb"\\?\n"]), re.DOTALL)


class _Macro(NamedTuple):
    parameters: Sequence[bytes]
    body: bytes


def expanded(content: bytes, path: Path) -> bytes:
    """The header without those macros. Every line keeps its number, and a use expands on its first."""
    content = re.sub(rb"\r\n?", b"\n", content)
    if not re.search(_DEFINITION, content, re.MULTILINE):
        return content
    return _Expander(path).expand(content, 0)


class _Expander:
    def __init__(self, path: Path) -> None:
        self._path, self._macros = path, dict[bytes, _Macro]()
        self._uses = self._size = 0
        self._line = 1

    def expand(self, text: bytes, depth: int) -> bytes:
        parts, done, position = [], 0, 0
        while match := _PIECE.search(text, position):
            defined, parameters, body, called = match.groups()
            position = match.end()
            if not defined and called not in self._macros:
                continue
            parts.append(text[done : match.start()])
            self._line += parts[-1].count(b"\n")
            if defined:
                self._macros[defined] = _Macro(parameters.replace(b",", b" ").split(), _on_one_line(body))
            else:
                arguments, position = self._arguments(text, position)
                parts.append(self._use(called, arguments, depth))
            parts.append(b"\n" * text.count(b"\n", match.start(), position))
            self._line += len(parts[-1])
            done = position
        return b"".join([*parts, text[done:]])

    def _use(self, name: bytes, arguments: Sequence[bytes], depth: int) -> bytes:
        parameters, body = self._macros[name]
        if len(arguments) != max(len(parameters), 1):
            raise self._error(f"the macro `{name.decode()}` takes {len(parameters)} arguments")
        self._uses += 1
        if depth > MAX_DEPTH or self._uses > MAX_EXPANSIONS:
            raise self._error(f"macros nest deeper than {MAX_DEPTH}, or are used {MAX_EXPANSIONS:,} times")
        parts = []
        for part in _substituted(body, dict(zip(parameters, arguments, strict=False))):
            parts.append(part)
            self._size += len(part)
            if self._size > MAX_SOURCE_BYTES:
                raise self._error(f"macros expand to more than {MAX_SOURCE_BYTES >> 20} MiB")
        return self.expand(b"".join(parts), depth + 1)

    def _arguments(self, text: bytes, start: int) -> tuple[list[bytes], int]:
        """Those of a call, from just after its opening parenthesis; and where the call ends."""
        arguments, depth = [], 1
        for token in _IN_CALL.finditer(text, start):
            depth += (token[0] == b"(") - (token[0] == b")")
            if depth == 0 or (depth == 1 and token[0] == b","):
                arguments.append(_on_one_line(text[start : token.start()]).strip())
                start = token.end()
            if depth == 0:
                return arguments, start
        raise self._error("the arguments of a macro are not closed")

    def _error(self, problem: str) -> InputError:
        return InputError(self._path, problem, self._line)


def _on_one_line(text: bytes) -> bytes:
    return _BREAKS.sub(lambda match: (match[1] or b" ").replace(b"\\\n", b""), text)


def _substituted(body: bytes, values: Mapping[bytes, bytes]) -> Iterator[bytes]:
    done = 0
    for token in _IN_BODY.finditer(body):
        yield body[done : token.start()]
        done = token.end()
        if (value := values.get(token[2])) is None:
            yield b"" if token[0].strip() == b"##" else token[0]
        else:
            yield b'"%s"' % re.sub(rb'["\\]', rb"\\\g<0>", b" ".join(value.split())) if token[1] else value
    yield body[done:]
