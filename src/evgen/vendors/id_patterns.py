"""The regular expressions by which perf's mapfiles choose a CPU."""

import re
from collections.abc import Sequence

# What perf's ids are made of. With one repetition and a few groups, a match cannot take long.
_MOST_GROUPS = 3
_TAME_PATTERN = re.compile(r"[\w()|\[\]-]{0,200}(?:\][*+])?[\w()|\[\]-]{0,200}", re.ASCII)


def matches(written: str, machines: Sequence[str], *, is_trusted: bool = False) -> bool:
    """Whether a mapfile's extended regular expression matches one of the machines' ids."""
    pattern = written.replace("[:xdigit:]", "0-9A-Fa-f").replace("\\\\", "\\")  # doubled for C
    if not is_trusted and (pattern.count("(") > _MOST_GROUPS or not _TAME_PATTERN.fullmatch(pattern)):
        return False
    try:
        return any(re.fullmatch(pattern, each) for each in machines)
    except re.error:
        return False
