"""Writes a number as its neighbours are written."""

import re
from collections.abc import Iterable

LITERAL = re.compile(r"(?:0[xX]([0-9a-fA-F]+)|(0|[1-9][0-9]*))([uUlL]*)")


def like(value: int, models: Iterable[str], default: str) -> str:
    """The first model gives the base and any suffix; all of them tell the padding and the letter case."""
    matches = [match for each in (*models, default) if (match := LITERAL.fullmatch(each.strip()))]
    if not matches:
        return default
    first = matches[0]
    if first[2] is not None:
        return f"{value}{first[3]}"
    digits = [match[1] for match in matches if match[1]]
    # Only a number that is short enough to need padding shows whether there is any.
    width = next((len(each) for each in digits if each[0] == "0" or len(each) == 1), 1)
    width = min(width, len(first[1]))
    letters = next((each for each in digits if not each.isdecimal()), "a")
    return f"0x{value:0{width}{'X' if letters.isupper() else 'x'}}{first[3]}"
