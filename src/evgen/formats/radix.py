"""Numbers that have lost their `0x`, in formats that then read them as decimal."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def lacking_prefix(written: Sequence[tuple[str, T]]) -> Iterator[tuple[str, T]]:
    """Of a table's values for one field, each with its place: the problem of each that is bare digits, if
    others are hexadecimal. A single digit means the same either way."""
    bare = [(text, place) for text, place in written if re.fullmatch(r"[1-9][0-9]{1,18}", text)]
    if bare and any(re.match(r"(?i)0x|\d*[a-f][\da-f]*$", text) for text, _ in written):
        for text, place in bare:
            yield (
                f"`{text}` is read as decimal, which is {int(text):#x}; write `0x{text}` if that is meant",
                place,
            )
