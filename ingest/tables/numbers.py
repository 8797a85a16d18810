"""Event numbers as manuals print them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from evgen.ingest.tables.vocabulary import words

_FORMS = (
    (r"(?:0[xX]|\d{0,2}['\u2019]h)([0-9A-Fa-f][0-9A-Fa-f_]{0,15})", 16),
    (r"([0-9A-F]{1,8})h", 16),
    (r"(?:0b|b|\d{0,2}['\u2019]b)([01][01_]{0,31})", 2),
    (r"\d{0,2}['\u2019]d([0-9]{1,9})", 10),
)
PREFIXED = re.compile("|".join(form for form, _ in _FORMS))
_BARE = re.compile(r"[0-9A-Fa-f]{1,8}")
_RANGE = re.compile(r"[-\u2013\u2014]|to|\.\.\.?|…")
_WITH_DECIMAL = re.compile(r"(\w+)\((\w+)\)")
_FIRST_CHARACTERS = frozenset("0123456789ABCDEFabcdef'\u2019")
_LONGEST = 800
MARK_SIGNS = "*†‡§"


@lru_cache(maxsize=4096)
def parse(text: str, radix: int | None = None) -> tuple[range, ...] | None:
    """The numbers in a cell such as `0x1B`, `0x13-0x3F` or `0x40, 0x41`, or None if it holds anything else.

    Digits with no prefix or suffix count only if their radix is given.
    """
    if text[:1] not in _FIRST_CHARACTERS or len(text) > _LONGEST:
        return None
    spans = []
    for item in re.split(r",|/| or | and |(?<=[0-9A-Fa-f]) (?=0[xX])", text.rstrip(MARK_SIGNS + ". ")):
        ends = _RANGE.split(item.replace(" ", ""))
        first, last = _number(ends[0], radix), _number(ends[-1], 16 if ends[0][:2] == "0x" else radix)
        if len(ends) > 2 or first is None or last is None or last < first:
            return None
        spans.append(range(first, last + 1))
    return tuple(spans)


def _number(text: str, radix: int | None) -> int | None:
    if both := _WITH_DECIMAL.fullmatch(text):  # "0x11 (17)"
        values = {_number(each, 10) for each in both.groups()}
        return values.pop() if len(values) == 1 else None
    if radix == 16 and _BARE.fullmatch(text):
        return int(text, 16)
    if (match := PREFIXED.fullmatch(text)) and match.lastindex:
        return int(match[match.lastindex].replace("_", ""), _FORMS[match.lastindex - 1][1])
    if radix and _BARE.fullmatch(text) and all(int(digit, 16) < radix for digit in text):
        return int(text, radix)
    return None


def is_numeric(text: str) -> bool:
    """Whether the text is a number in some radix. Words such as `ADD` are not."""
    return any(map(str.isdigit, text)) and bool(parse(text) or parse(text, 16))


def stands_for_number(text: str) -> bool:
    """Whether the text is a number, or what tables print in place of one."""
    if is_numeric(text) or PREFIXED.match(text):
        return True
    return bool(text) and any(
        each.fullmatch(text) for each in (words.nothing, words.the_rest, words.reserved)
    )


def radix_of(heading: str, cells: Iterable[str]) -> int | None:
    """The radix of a column of bare digits, if its heading or its contents leave no doubt."""
    numeric = [cell for cell in cells if is_numeric(cell)]
    bare = [run for cell in numeric if not parse(cell) for run in _BARE.findall(cell)]
    if 2 * len(bare) < len(numeric):  # among prefixed numbers, bare digits are a misprint
        return None
    for word, radix in (("hex", 16), ("decimal", 10), ("(dec)", 10), ("binary", 2)):
        if word in heading.lower():
            return radix
    if not all(map(str.isdigit, bare)):
        return 16
    if len({len(run) for run in bare}) == 1 and len(bare[0]) > 2 and set("".join(bare)) == {"0", "1"}:
        return 2
    values = set(map(int, bare))
    padded = any(len(run) > 1 and run[0] == "0" for run in bare)
    return 10 if not padded or max(values) < 10 or {9, 10} <= values else None
