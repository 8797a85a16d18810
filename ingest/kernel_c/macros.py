"""As much of C's preprocessor as the drivers' tables need."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

MAX_DEPTH = 40
MAX_STEPS = 2000  # of substitution in one value
MAX_LENGTH = 20_000  # of one value, expanded

_STRING = r'"(?:\\.|[^"\\\n])*+"?'
_COMMENT = re.compile(rf"({_STRING}|'\\?.')|/\*.*?(?:\*/|\Z)|//[^\n]*", re.DOTALL)
DIRECTIVE = re.compile(r"^[ \t]*+#[ \t]*+(\w*+)((?:\\\n|.)*+)", re.MULTILINE)
_DEFINITION = re.compile(r"\s*(\w+)(?:\(([\w\s,.]*)\))?(.*)", re.DOTALL)
_WORD = re.compile(rf"{_STRING}|\b[A-Za-z_]\w*")
_PUNCTUATION = re.compile(rf"{_STRING}|[(),]")
_OPENING = re.compile(r"\s*\(")


class MacroError(Exception):
    """Text that evgen cannot expand."""


class Macro(NamedTuple):
    parameters: tuple[str, ...] | None
    body: str

    def applied(self, arguments: list[str]) -> str:
        if len(arguments) != len(self.parameters or ()):
            raise MacroError(f"a macro of {len(self.parameters or ())} arguments is given {len(arguments)}")
        values = dict(zip(self.parameters or (), arguments, strict=True))
        body = _WORD.sub(lambda word: values.get(word[0], word[0]), self.body)
        if len(body) > MAX_LENGTH:
            raise MacroError(f"a macro expands to more than {MAX_LENGTH:,} characters")
        return "".join(each.strip() for each in body.split("##"))


def blank(text: str) -> str:
    """As many blanks, so that every offset and line stays."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def without_comments(text: str) -> str:
    return _COMMENT.sub(lambda match: match[1] or blank(match[0]), text)


def definitions(text: str) -> Iterator[tuple[str, Macro, int]]:
    """Each `#define` of a text without comments, with its offset."""
    for directive in DIRECTIVE.finditer(text):
        if directive[1] == "define" and (match := _DEFINITION.match(directive[2].replace("\\\n", " "))):
            parameters = None if match[2] is None else tuple(re.findall(r"\w+", match[2]))
            yield match[1], Macro(parameters, " ".join(match[3].split())), directive.start(1)


def arguments(text: str, start: int) -> tuple[list[str], int] | None:
    """The arguments of a call whose name ends at `start`, and the call's end. None if it is no call."""
    if not (opening := _OPENING.match(text, start)):
        return None
    found, begin, depth = [], opening.end(), 1
    for mark in _PUNCTUATION.finditer(text, begin, begin + MAX_LENGTH):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth == 0 or (depth == 1 and mark[0] == ","):
            found.append(text[begin : mark.start()].strip())
            begin = mark.end()
        if depth == 0:
            return [] if found == [""] else found, begin
    raise MacroError("a parenthesis is not closed")


def as_call(text: str) -> tuple[str, list[str] | None] | None:
    """The name and any arguments, if the text is a word or a call and nothing more."""
    if not (word := re.match(r"[A-Za-z_]\w*", text)):
        return None
    values, end = arguments(text, word.end()) or (None, word.end())
    return (word[0], values) if end == len(text) else None


def expand(text: str, lookup: Callable[[str], Macro | None]) -> str:
    """The text without macros. One that refers to itself is an error, as no table has such."""
    position = 0
    for _ in range(MAX_STEPS):
        if not (word := _WORD.search(text, position)):
            return text
        position, macro = word.end(), lookup(word[0])
        if macro is None or not (
            call := ([], position) if macro.parameters is None else arguments(text, position)
        ):
            continue
        position = word.start()
        text = f"{text[:position]} {macro.applied(call[0])} {text[call[1] :]}"
        if len(text) > MAX_LENGTH:
            break
    raise MacroError("a macro's expansion does not end")
