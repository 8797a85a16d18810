"""JSON text with its places: faults by line, and the line of each JSON pointer."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from evgen.system.errors import InputError

T = TypeVar("T")

_ESCAPE = re.compile(r"\\(?:ud[89ab]..\\ud[c-f]..|(?P<lone>ud[89a-f]..)|.)", re.IGNORECASE)
_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[][{},\n]|[^][{},:"\s]+')


def parse(text: str, path: Path) -> Any:
    """The value of any JSON text."""
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(
            path, f"not valid JSON: {error.msg.removesuffix(' at').lower()}", error.lineno
        ) from None
    except _RepeatedKeyError as error:
        raise InputError(path, f"the key {error.args[0]!r} has two values", _line_of_repeat(text)) from None
    except RecursionError:
        raise InputError(path, "JSON nested too deeply") from None
    except ValueError:
        raise InputError(path, "a JSON number has too many digits") from None
    if "\\ud" in text or "\\uD" in text:
        _refuse_lone_surrogates(text, path)
    return value


def convert(value: object, kind: type[T], path: Path, pointer: str = "") -> T:
    """A parsed value, which stands at `pointer`, as a typed one."""
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        below = re.sub(r"[.\[]", "/", re.sub(r"\[\.\.\.\].*|[]`]", "", place))
        raise InputError(path, problem[0].lower() + problem[1:], pointer=pointer + below or None) from None


def escape(key: str) -> str:
    """A key as one step of a JSON pointer."""
    return key.replace("~", "~0").replace("/", "~1")


def pointer_lines(text: str) -> dict[str, int]:
    """The 1-based line on which each value of a valid JSON text starts, by pointer.

    This takes far longer than parsing: call it once for a file, and only when a line is wanted.
    """
    return dict(_places(text))


def _places(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    containers: list[tuple[str, int | None]] = []  # each open one's pointer, and its index if it is an array
    pointer: str | None = ""  # of the next value; None while a key is due
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in ("]", "}"):
            containers.pop()
        elif token == ",":
            parent, index = containers.pop()
            containers.append((parent, None if index is None else index + 1))
            pointer = None if index is None else f"{parent}/{index + 1}"
        elif pointer is None:
            pointer = f"{containers[-1][0]}/{escape(json.loads(token))}"
        else:
            yield pointer, line
            if token in ("[", "{"):
                containers.append((pointer, 0 if token == "[" else None))
                pointer = f"{pointer}/0" if token == "[" else None


def _refuse_lone_surrogates(text: str, path: Path) -> None:
    """Python's parser lets them through, and no output could hold them."""
    for match in _ESCAPE.finditer(text):
        if match["lone"]:
            raise InputError(path, f"{match[0]} is half a character", text.count("\n", 0, match.start()) + 1)


class _RepeatedKeyError(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if members[key] != value:
                raise _RepeatedKeyError(key)
    return members


def _line_of_repeat(text: str) -> int | None:
    seen = set()
    for pointer, line in _places(text):
        if pointer in seen:
            return line
        seen.add(pointer)
    return None
