"""One JSON file of perf's event tables, with the place of every entry, key and value."""

import codecs
import json
import re
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import msgspec

from evgen.system import json_text
from evgen.system.errors import InputError
from evgen.system.inputs import decode

_TOKEN = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[][{},]|[^][{},:"\s]+')
_KEY_END = re.compile(rb'"\s*:')
# Where an entry starts, told without a parser. In a string, the quotes would be escaped.
_ENTRY_START = re.compile(rb'\{(?=\s*"\w+"\s*:|[ \t\r]*\n)')


class Span(NamedTuple):
    """Byte offsets into the file: `content[start:end]`."""

    start: int
    end: int


class Member(NamedTuple):
    """A key and its value. The spans include any quotes."""

    key: str
    key_span: Span
    value_span: Span


class JsonObject(NamedTuple):
    """One object of the array: an event, a metric, or neither."""

    values: dict[str, Any]  # of a repeated key the last, as jevents.py has it
    span: Span  # from the opening brace to just after the closing one
    line: int  # of the opening brace


class JsonFile(NamedTuple):
    content: bytes
    entries: list[JsonObject]

    def may_repeat_a_key(self, entry: JsonObject) -> bool:
        """A quick test before `members`."""
        return len(_KEY_END.findall(self.content, *entry.span)) > len(entry.values)

    def members(self, entry: JsonObject) -> list[Member]:
        """The entry's members in the file's order. They are found on demand, as few entries need it."""
        members = []
        depth = 0
        tokens: list[Span] = []  # of the member being read
        for token in _TOKEN.finditer(self.content, *entry.span):
            depth += (token[0] in b"[{") - (token[0] in b"]}")
            if depth == 0 or (depth == 1 and token[0] == b","):
                if tokens:
                    key = msgspec.json.decode(self.content[slice(*tokens[0])])
                    members.append(Member(key, tokens[0], Span(tokens[1].start, tokens[-1].end)))
                tokens = []
            elif token.start() > entry.span.start:
                tokens.append(Span(*token.span()))
        return members


def parse(content: bytes, path: Path) -> JsonFile:
    """Raises InputError unless the content is a JSON array of objects."""
    body = content.removeprefix(codecs.BOM_UTF8)
    try:
        objects = msgspec.json.decode(body, type=list[dict[str, Any]])
        slices = msgspec.json.decode(body, type=list[msgspec.Raw])
    except (ValueError, RecursionError) as error:
        _explain(content, path, error)
    entries = []
    start, end, line = 0, 0, 1
    for values, text in zip(objects, slices, strict=True):
        previous, start = start, content.index(b"{", end)
        end = start + len(text)
        line += content.count(b"\n", previous, start)
        entries.append(JsonObject(values, Span(start, end), line))
    return JsonFile(content, entries)


def salvage(content: bytes, path: Path) -> tuple[JsonFile, list[InputError]]:
    """The entries that are sound, and what is wrong with the others."""
    try:
        return parse(content, path), []
    except InputError as error:
        first = error
    entries, errors, line = [], [], 1
    starts = [each.start() for each in _ENTRY_START.finditer(content)]
    if not content.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"["):
        starts = []
    for previous, start, end in zip([0, *starts], starts, [*starts[1:], len(content)], strict=False):
        line += content.count(b"\n", previous, start)
        try:
            text = content[start:end].decode()
            length = json.JSONDecoder().raw_decode(text)[1]
            span = Span(start, start + len(text[:length].encode()))
            entries.append(JsonObject(msgspec.json.decode(content[slice(*span)]), span, line))
            if text[length:].strip() != (due := "]" if end == len(content) else ","):
                raise json.JSONDecodeError(f"expecting only {due!r} after an entry", text, length)
        except json.JSONDecodeError as error:
            problem = f"not valid JSON: {error.msg.removesuffix(' at').lower()}"
            errors.append(InputError(path, problem, line + error.lineno - 1))
        except UnicodeDecodeError as error:
            errors.append(
                InputError(path, "not UTF-8 text", line + error.object.count(b"\n", 0, error.start))
            )
        except (ValueError, RecursionError):
            errors.append(InputError(path, "not valid JSON", line))
    return JsonFile(content, entries), errors or [first]


def _explain(content: bytes, path: Path, error: Exception) -> NoReturn:
    """msgspec is quick, but knows no lines."""
    text = decode(content, path)
    value = json_text.parse(text, path)
    if not isinstance(value, list):
        raise InputError(path, "a table of perf's events must be a JSON array", 1)
    for index, each in enumerate(value):
        if not isinstance(each, dict):
            line = json_text.pointer_lines(text)[f"/{index}"]
            raise InputError(path, "each entry must be a JSON object", line)
    offset = re.search(r"\(byte (\d+)\)", str(error))
    raise InputError(path, "not valid JSON", content.count(b"\n", 0, int(offset[1]) if offset else 0) + 1)
