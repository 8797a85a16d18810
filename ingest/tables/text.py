"""Joining lines into paragraphs, and cutting paragraphs into sentences."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?] (?=[A-Z0-9\"“])")


def run_on(text: str, more: str) -> str:
    """Join two lines of a paragraph, with no blank inside a word that was broken."""
    broken = (text.endswith(("-", "/", "_")) and text[-2:-1].isalnum()) or more.startswith("_")
    return text + more if broken or not text else f"{text} {more}"


def carry_over(before: list[str], after: list[str]) -> list[str]:
    """Join the paragraphs of a text that runs over a page break."""
    if before and after and not before[-1].endswith((".", ":")) and not after[0].lstrip().startswith("- "):
        return [*before[:-1], run_on(before[-1], after[0].lstrip()), *after[1:]]
    return before + after


def whole_text(parts: Sequence[str]) -> str:
    """A blank line parts paragraphs; bullets follow line by line."""
    return "".join(("\n" if each.startswith(("- ", " ")) else "\n\n") + each for each in parts).lstrip("\n")


def sentences(text: str) -> list[str]:
    cuts = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    return [text[start:end].strip() for start, end in pairwise(cuts)]


def one_line(lines: Iterable[str]) -> str:
    return reduce(run_on, lines, "").strip()
