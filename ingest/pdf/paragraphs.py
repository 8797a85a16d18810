"""From lines of type to paragraphs and bullets."""

import re
from collections.abc import Sequence
from itertools import pairwise

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.page import Line
from evgen.ingest.pdf.tolerances import INSET, SLACK
from evgen.ingest.tables.text import one_line, run_on

_BULLET = re.compile(r"[•◦▪■●○‣·\ue000-\uf8ff] ?|[-\u2013\u2014o*] ")


def paragraphs(lines: Sequence[Line], right: float) -> list[str]:
    """The paragraphs of a block whose lines may run as far as `right`. Bullets start with `- `."""
    lines = [line for line in lines if line.text]
    steps = [below.baseline - above.baseline for above, below in pairwise(lines)]
    leading = min([step for step in steps if step > SLACK], default=0)
    found: list[str] = []
    indents: list[float] = []  # of the open lists
    for index, line in enumerate(lines):
        above = lines[index - 1] if index else None
        if bullet := _bullet(line, above):
            indents = [each for each in indents if each < line.x0 - INSET] + [line.x0]
            found.append("  " * (len(indents) - 1) + "- " + line.text[bullet:])
        elif above is None or _starts_paragraph(line, above, leading, right, indents):
            indents = [each for each in indents if each < line.x0 - INSET]
            found.append("  " * len(indents) + line.text)
        else:
            found[-1] = run_on(found[-1], line.text)
    return found


def _bullet(line: Line, above: Line | None) -> int:
    """The length of the bullet that starts the line. A dash must stand apart, or it may just have wrapped."""
    match = _BULLET.match(line.text)
    if not match or match.end() == len(line.text):
        return 0
    if match[0][0] not in "-\u2013\u2014o*":
        return match.end()
    apart = len(line.phrases[0].words) == 1
    return match.end() if apart or (above and above.text.endswith(":")) else 0


def _starts_paragraph(line: Line, above: Line, leading: float, right: float, indents: list[float]) -> bool:
    if line.baseline - above.baseline > min(
        leading + tolerances.PARAGRAPH_SPACE * line.size, tolerances.LOOSE_LEADING * line.size
    ):
        return True
    if line.text[0].islower():
        return False
    if indents and line.x0 < indents[-1] + INSET and above.text.endswith("."):
        return True
    first = line.words[0]
    return (
        above.x1 + line.size + first.x1 - first.x0 < right - tolerances.RIGHT_PADDING
    )  # it would have fitted


def text_of(lines: Sequence[Line]) -> str:
    return one_line(line.text for line in lines)
