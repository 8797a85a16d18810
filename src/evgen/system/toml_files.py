"""The TOML that users write: read with errors that name the line or the key, and drafted for them."""

import re
import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

from evgen.system.errors import InputError
from evgen.system.records import parse_value

Shape = TypeVar("Shape")


def parse(text: str, path: Path, shape: type[Shape]) -> Shape:
    try:
        return msgspec.convert(tomllib.loads(text), shape, dec_hook=_parse_value)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        key = key.rstrip("`")
        problem = problem[0].lower() + problem[1:].replace("`object`", "a table")
        problem = problem.replace("object contains unknown field", "unknown key")
        problem = problem.replace("object missing required field", "missing key")
        problem = problem.replace(r"expected `str` matching regex '\\S'", "empty text")
        raise InputError(path, problem + (f" in {key}" if key else ""), _line(text, key, problem)) from None
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        problem = re.sub(r" \(at line .*", "", str(error))
        raise InputError(path, f"not valid TOML: {problem}", int(line[1]) if line else None) from None


def quoted(text: str) -> str:
    """A TOML string, which is a JSON string that holds no DEL."""
    return msgspec.json.encode(text).decode().replace("\x7f", "\\u007f")


def table_lines(text: str, name: str) -> list[int]:
    """The lines of the headers `[name]` or `[[name]]`."""
    header = re.compile(rf"\s*\[\[?\s*{re.escape(name)}\s*\]")
    return [number for number, line in enumerate(text.split("\n"), 1) if header.match(line)]


def key_line(text: str, key: str) -> int | None:
    """The line of a key at the top level."""
    return _line(text, key, "")


def _parse_value(kind: type, value: object) -> object:
    return Path(value) if kind is Path and isinstance(value, str) else parse_value(kind, value)


def _line(text: str, key: str, problem: str) -> int | None:
    """The line of the faulty key if it can be found, else that of its table."""
    table = re.match(r"([\w-]*)(?:\[(\d+)\])?", key)
    assert table
    headers = table_lines(text, table[1])[int(table[2] or 0) :]
    unknown = re.search(r"unknown key `(.*)`", problem)
    name = unknown[1] if unknown else re.sub(r"\[.*?\]", "", key).split(".")[:2][-1]
    assignment = re.compile(rf"(^|[\s{{,\[]){re.escape(name)}\s*[=\]]")
    lines = list(enumerate(text.split("\n"), 1))[headers[0] - 1 if headers else 0 :]
    return next(
        (number for number, line in lines if name and assignment.search(line)),
        headers[0] if headers else None,
    )
