"""Names and text in the forms that survive jevents.py, the C compiler and perf's command line."""

import re
from functools import lru_cache

from evgen.formats.text import ascii_line, c_comment

_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_SPECIAL_IN_C = re.compile(r"\*/|/\*|\?\?|\\")


@lru_cache(maxsize=1 << 14)  # each name is asked for twice, and models share most of theirs
def event_name(name: str) -> str:
    if _PLAIN_NAME.fullmatch(name):
        return name
    safe = re.sub(r"[^A-Za-z0-9_.-]", "_", ascii_line(name))
    return safe if _PLAIN_NAME.fullmatch(safe) else f"_{safe}"


def description(text: str) -> str:
    """jevents.py copies text into a C string and a C comment, and escapes only quotes and line ends."""
    suspect = "*" in text or "?" in text or "\\" in text  # far quicker than the search
    if text.isascii() and text.isprintable() and not (suspect and _SPECIAL_IN_C.search(text)):
        return text.strip()
    # It also takes every \000 for a terminator when it works out where each string starts.
    return c_comment(text).replace("\\000", "\\ 000").replace("\\", "\\\\")


def unchanged(text: str) -> str:
    """Text from perf's own tables: its line ends and its letters stay, unless it could become code."""
    is_tame = re.sub("[\r\n\t]", "", text).isprintable() and not _SPECIAL_IN_C.search(text)
    return text if is_tame else description(text)


def value(text: str) -> str:
    """For a key whose value jevents.py copies into a C string without escaping even quotes."""
    parts = ascii_line(text).replace('"', "'").split("\\\\")  # these backslashes are doubled for C already
    return "\\\\".join(map(description, parts))
