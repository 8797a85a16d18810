"""Writes a number as its neighbours are written."""

import re
from collections.abc import Iterable

LITERAL = re.compile(r"(?:0[xX]([0-9a-fA-F]+)|(0|[1-9][0-9]*))([uUlL]*)")


def like(value: int, models: Iterable[str], default: str) -> str:
    """The first model gives the base and any suffix; all of them tell the padding and the letter case.

    `default` is a number in the style to use where they are silent.
    """
    found = [match for each in models if (match := LITERAL.fullmatch(each.strip()))]
    fallback = LITERAL.fullmatch(default)
    assert fallback
    first = found[0] if found else fallback
    if first[2] is not None:
        return f"{value}{first[3]}"
    digits = [match[1] for match in found or [fallback] if match[1]]
    usual = min(len(fallback[1] or ""), 2)
    # Only a number that is short enough to need padding shows whether there is any.
    width = next((len(each) for each in digits if each[0] == "0" or len(each) == 1), usual)
    letters = next((each for each in (*digits, fallback[1] or "") if not each.isdecimal()), "")
    return f"0x{value:0{min(width, len(first[1]))}{'X' if letters.isupper() else 'x'}}{first[3]}"
