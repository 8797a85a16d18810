"""The first differences between two versions of a file, in time that is linear in their length."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice

MOST_LINES = 20
_WINDOW = 200  # lines in which to look for the place where the two agree again


def short_diff(old: bytes, new: bytes) -> str:
    before, after = (each.decode(errors="replace").splitlines() for each in (old, new))
    lines = list(islice(_hunks(before, after), MOST_LINES + 1))
    lines[MOST_LINES:] = ["..."] * (len(lines) > MOST_LINES)
    return "\n".join(lines) or "only the line endings differ"


def _hunks(before: list[str], after: list[str]) -> Iterator[str]:
    here = there = 0
    while here < len(before) or there < len(after):
        if before[here : here + 1] == after[there : there + 1]:
            here, there = here + 1, there + 1
            continue
        matcher = SequenceMatcher(None, before[here : here + _WINDOW], after[there : there + _WINDOW], False)
        _, _, removed, _, added = matcher.get_opcodes()[0]
        yield f"@@ line {here + 1} @@"
        yield from (f" {line}" for line in before[max(here - 1, 0) : here])
        yield from (f"-{line}" for line in before[here : here + removed])
        yield from (f"+{line}" for line in after[there : there + added])
        here, there = here + removed, there + added
