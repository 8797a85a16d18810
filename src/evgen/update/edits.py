"""Replacements of byte ranges in a file, and the patch that makes the same change."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

CONTEXT_LINES = 3


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes


class _Block(NamedTuple):
    """The old lines `start:end` give way to `lines`."""

    start: int
    end: int
    lines: list[bytes]


def apply(content: bytes, edits: Iterable[Edit]) -> bytes:
    """Insertions at one place keep their order."""
    parts, position = [], 0
    for start, end, text in _ordered(edits):
        assert position <= start, "two edits overlap"
        parts += [content[position:start], text]
        position = end
    return b"".join([*parts, content[position:]])


def after(earlier: Iterable[Edit], edits: Iterable[Edit]) -> list[Edit]:
    """The edits, moved so that they apply to the file that `earlier` has already changed."""
    done = _ordered(earlier)
    shifts = [0, *accumulate(len(each.text) - (each.end - each.start) for each in done)]
    found = []
    for start, end, text in edits:
        shift = shifts[bisect_right(done, (start, end), key=lambda each: (each.start, each.end))]
        found.append(Edit(start + shift, end + shift, text))
    return found


def counted(diff: Sequence[bytes]) -> tuple[int, int]:
    """The lines that one file's patch adds, and those that it removes."""
    marks = b"".join([line[:1] for line in diff[2:]])
    return marks.count(b"+"), marks.count(b"-")


def newline_of(content: bytes) -> bytes:
    return b"\r\n" if content.count(b"\r\n") * 2 > content.count(b"\n") else b"\n"


def patch(name: bytes, content: bytes | None, edits: Iterable[Edit]) -> Iterator[bytes]:
    """The lines of a unified diff; `content` is None for a new file.

    It has no `diff --git` line: with one, `git apply` skips it unless run from the top of the repository.
    """
    yield b"--- %s\n" % (b"/dev/null" if content is None else _quoted(b"a/" + name))
    yield b"+++ %s\n" % _quoted(b"b/" + name)
    old = _lines(content or b"")
    shift = 0
    for blocks in _hunks(_blocks(content or b"", edits)):
        first, last = max(blocks[0].start - CONTEXT_LINES, 0), min(blocks[-1].end + CONTEXT_LINES, len(old))
        growth = sum(len(block.lines) - (block.end - block.start) for block in blocks)
        yield b"@@ -%s +%s @@\n" % (_range(first, last - first), _range(first + shift, last - first + growth))
        position = first
        for block in blocks:
            yield from _marked(b" ", old[position : block.start])
            yield from _marked(b"-", old[block.start : block.end])
            yield from _marked(b"+", block.lines)
            position = block.end
        yield from _marked(b" ", old[position:last])
        shift += growth


def _ordered(edits: Iterable[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def _blocks(content: bytes, edits: Iterable[Edit]) -> Iterator[_Block]:
    """The changed lines. They follow from the edits, so no search for differences is needed."""
    line, position = 0, 0
    for start, end, group in _by_lines(content, edits):
        line, position = line + content.count(b"\n", position, start), start
        moved = (Edit(each.start - start, each.end - start, each.text) for each in group)
        old, new = _lines(content[start:end]), _lines(apply(content[start:end], moved))
        head = _common_length(old, new)
        tail = _common_length(old[head:][::-1], new[head:][::-1])
        if old != new:
            yield _Block(line + head, line + len(old) - tail, new[head : len(new) - tail])


def _by_lines(content: bytes, edits: Iterable[Edit]) -> list[tuple[int, int, list[Edit]]]:
    """The edits that share lines, with the offsets of those lines."""
    groups: list[tuple[int, int, list[Edit]]] = []
    for edit in _ordered(edits):
        start, end = content.rfind(b"\n", 0, edit.start) + 1, content.find(b"\n", edit.end) + 1
        members: list[Edit] = []
        if groups and (start < groups[-1][1] or start == groups[-1][0]):
            start, _, members = groups.pop()
        members.append(edit)
        groups.append((start, end or len(content), members))
    return groups


def _common_length(first: Sequence[object], second: Sequence[object]) -> int:
    differing = (n for n, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differing, min(len(first), len(second)))


def _hunks(blocks: Iterable[_Block]) -> list[list[_Block]]:
    hunks: list[list[_Block]] = []
    for block in blocks:
        if not hunks or block.start - hunks[-1][-1].end > 2 * CONTEXT_LINES:
            hunks.append([block])
        elif block.start == (last := hunks[-1][-1]).end:
            last.lines.extend(block.lines)
            hunks[-1][-1] = last._replace(end=block.end)
        else:
            hunks[-1].append(block)
    return hunks


def _lines(content: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", content)  # to git, a lone carriage return ends no line


def _marked(mark: bytes, lines: Iterable[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line if line.endswith(b"\n") else mark + line + b"\n\\ No newline at end of file\n"


def _range(start: int, length: int) -> bytes:
    return b"%d,%d" % (start + (length > 0), length)


def _quoted(name: bytes) -> bytes:
    if re.fullmatch(rb"[\w./+-]+", name):
        return name
    return b'"%s"' % re.sub(rb"[^\w./+ -]", lambda odd: b"\\%03o" % odd[0][0], name)
