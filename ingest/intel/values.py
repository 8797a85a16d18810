"""Numbers, lists and counter sets as Intel's files write them."""

import re
from functools import lru_cache

from evgen.ingest.intel.records import is_nothing
from evgen.model.counters import Counters

_NUMBER = re.compile(r"0x0{0,16}[0-9a-f]{1,16}|[1-9][0-9]{0,18}|0{1,16}[0-7]?", re.IGNORECASE | re.ASCII)
_COUNTER = re.compile(r"(fixed\s*(?:counter)?\s*)?(\d\d?)", re.IGNORECASE | re.ASCII)
_FIRST_FIXED = 32  # lists of PEBS counters number the fixed ones as the overflow status register does


class FieldError(Exception):
    """A field whose value cannot be understood."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(field, problem)
        self.field, self.problem = field, problem


@lru_cache(maxsize=1 << 13)
def numbers(field: str, text: str) -> tuple[int, ...]:
    """A list of hex or decimal numbers; an absent one is a single zero."""
    if field != "EventCode" and is_nothing(text) and "," not in text:
        return (0,)
    items = [item.strip() for item in text.split(",")]
    if not all(_NUMBER.fullmatch(item) for item in items):
        raise FieldError(field, f"{text[:60]!r} is not a number such as 0x2a or 42")
    return tuple(int(item, 16 if "x" in item.lower() else 10) for item in items)


@lru_cache(maxsize=1 << 13)
def number(field: str, text: str, most: int | None = None) -> int:
    value, *more = numbers(field, text)
    if more:
        raise FieldError(field, f"{text[:60]!r} is a list, where one number is expected")
    if most is not None and value > most:
        raise FieldError(field, f"{text!r} is above the largest value, {most}")
    return value


@lru_cache(maxsize=1 << 10)
def counters(field: str, text: str) -> Counters | None:
    """The counters as printed, or None if none is."""
    if text.strip().lower() in ("", "na", "n/a", "null"):
        return None
    if text.strip().lower() == "fixed":
        return Counters(fixed=[0])
    general, fixed = [], []
    for item in text.strip().removesuffix(",").split(","):  # files up to 2024 have "0,"
        match = _COUNTER.fullmatch(item.strip())
        if not match or int(match[2]) >= _FIRST_FIXED * (1 if match[1] else 2):
            raise FieldError(field, f"{text[:60]!r} is not a list such as '0,1,2,3' or 'Fixed counter 1'")
        if match[1] or int(match[2]) >= _FIRST_FIXED:
            fixed.append(int(match[2]) % _FIRST_FIXED)
        else:
            general.append(int(match[2]))
    return Counters(general, fixed)
