"""Event numbers as manuals print them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from evgen.ingest.tables.vocabulary import words

_FORMS = (
    (r"(?:0[xX]|\d{0,2}['\u2019]h)([0-9A-Fa-f][0-9A-Fa-f_]{0,15})", 16),
    (r"([0-9A-F]{1,8})h", 16),
    (r"((?=[A-F]*\d)[0-9A-F]{1,8}|[A-F]{2})H", 16),  # but not the word EACH
    (r"(?:0b|b|\d{0,2}['\u2019]b)([01][01_]{0,31})", 2),
    (r"\d{0,2}['\u2019]d([0-9]{1,9})", 10),
)
PREFIXED = re.compile("|".join(form for form, _ in _FORMS))
_BARE = re.compile(r"[0-9A-Fa-f]{1,8}")
_RANGE = re.compile(r"[-\u2013\u2014]|to|~|\.\.\.?|…")
_TWO_NUMBERS = re.compile(r"[0-9A-F]+(?: [0-9A-F]+)+")  # only binary digits are printed in groups
_BIT_PATTERN = re.compile(r"(?:0?b)?[01x_ ]*[01][01x_ ]*", re.IGNORECASE)
_WITH_DECIMAL = re.compile(r"(\w+)\((\w+)\)")
_FIRST_CHARACTERS = frozenset("0123456789ABCDEFabcdef'\u2019")
_LONGEST = 800  # characters of a cell
_LONG_LIST = 12  # hex numbers of two digits, of which one would almost surely have a letter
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
        if radix != 2 and _TWO_NUMBERS.fullmatch(item.strip()):
            return None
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
    return any(map(str.isdigit, text)) and bool(parse(text) or parse(text, 16) or parse(text, 2))


def stands_for_number(text: str) -> bool:
    """Whether the text is a number, or what tables print in place of one."""
    if is_numeric(text) or PREFIXED.match(text):
        return True
    return bool(text) and any(
        each.fullmatch(text) for each in (words.nothing, words.the_rest, words.reserved)
    )


def is_selector(text: str) -> bool:
    """Whether the text is a number, or a pattern of bits such as `bxx1x`."""
    return is_numeric(text) or bool(_BIT_PATTERN.fullmatch(text))


def are_same(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two columns give the same numbers, as in hex and in decimal."""
    values = [
        [parse(text, radix) for text in each] for each in (one, other) for radix in [radix_of("", each)]
    ]
    return values[0] == values[1] and all(values[0])


def are_in_sequence(texts: Sequence[str]) -> bool:
    return all(map(str.isdecimal, texts)) and all(int(b) == int(a) + 1 for a, b in pairwise(texts))


def radix_of(heading: str, cells: Iterable[str]) -> int | None:
    """The radix of a column of bare digits, if its heading or its contents leave no doubt."""
    numeric = [cell for cell in cells if is_numeric(cell)]
    unprefixed = [cell for cell in numeric if not parse(cell)]
    if 2 * len(unprefixed) < len(numeric):  # among prefixed numbers, bare digits are a misprint
        return None
    for word, radix in (("hex", 16), ("decimal", 10), ("(dec)", 10), ("binary", 2)):
        if word in heading.lower():
            return radix
    bare = [
        run for cell in unprefixed for run in _BARE.findall(cell.replace(" ", "") if parse(cell, 2) else cell)
    ]
    if not all(map(str.isdigit, bare)):
        return 16
    if set("".join(bare)) == {"0", "1"} and max(map(len, bare)) > 1:
        if len({len(run) for run in bare}) == 1 and len(bare[0]) > 2:
            return 2
        return None if len(set(bare)) > 2 else _decimal(bare)
    return _decimal(bare)


def _decimal(runs: list[str]) -> int | None:
    """Hex may happen to have no letter. Decimal shows by a step from 9 to 10, or by a long list."""
    values = set(map(int, runs))
    if max(values, default=0) < 10 or any(value % 10 == 9 and value + 1 in values for value in values):
        return 10
    is_padded = any(len(run) > 1 and run[0] == "0" for run in runs)
    is_grouped = sum(value % 10 == 0 and value - 1 not in values for value in values if value) > 1
    is_long = sum(value >= 10 for value in values) >= _LONG_LIST
    return 10 if is_long and not is_padded and not is_grouped else None
