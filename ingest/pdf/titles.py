"""The caption of a table, and the headings of the sections around a place on a page."""

from typing import NamedTuple

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.frames import caption
from evgen.ingest.pdf.page import Line, Page
from evgen.ingest.pdf.table_part import TablePart
from evgen.ingest.pdf.tolerances import MARGIN
from evgen.ingest.pdf.vocabulary import furniture
from evgen.ingest.tables.vocabulary import words

_LONGEST_HEADING = 16  # words


class Caption(NamedTuple):
    label: str | None = None
    title: str = ""
    continued: bool = False
    is_below: bool = False


def caption_of(table: TablePart) -> Caption:
    """The caption just above the table, or else just below."""
    page, box = table.page, table.box
    near = page.between(box.top - tolerances.CAPTION_REACH, box.top)[-3:]
    if not any(map(caption, near)):
        near = page.between(box.bottom, box.bottom + tolerances.CAPTION_REACH / 2)[:1]
        # A caption between two tables belongs to the one below, if a rule follows it at once.
        if near and any(
            0 < rule.at - near[0].baseline < tolerances.CAPTION_TO_RULE for rule in page.horizontals
        ):
            near = []
    for index in reversed(range(len(near))):
        if found := caption(near[index]):
            title = " ".join([found[1], *(line.text for line in near[index + 1 :] if len(line.phrases) == 1)])
            return Caption(
                found[0],
                words.continued.sub("", title).strip(),
                bool(words.continued.search(title)),
                near[index].top > box.top,
            )
    return Caption()


def is_heading(line: Line, body_size: float) -> bool:
    if caption(line) or len(line.words) > _LONGEST_HEADING or not any(map(str.isalpha, line.text)):
        return False
    numbered = furniture.section_number.match(line.text)
    if numbered and "." in numbered[0].rstrip(". ") and line.text[numbered.end()].isupper():
        return line.size > body_size - tolerances.NOTE_SMALLER and not line.text.endswith((".", ","))
    is_sentence = line.text[0].islower() or line.text.endswith((".", ",", ":"))
    return not is_sentence and line.size > body_size + tolerances.HEADING_LARGER


class Headings:
    """The headings that are in force, as lines are read from the top down."""

    def __init__(self) -> None:
        self._open: list[tuple[tuple[float, int], str]] = []
        self._last: Line | None = None

    def add(self, line: Line, above: Line | None) -> None:
        """Open a section, unless the line only ends the heading `above` it."""
        numbered, last = furniture.section_number.match(line.text), self._last
        self._last = line
        wraps = (
            last
            and last is above
            and last.size == line.size
            and 0 < line.top - last.top < tolerances.TIGHT_LEADING * line.size
        )
        if wraps and not numbered:
            rank, start = self._open.pop()
            self._open.append((rank, f"{start} {line.text}"))
            return
        rank = (line.size, -numbered[0].rstrip(". ").count(".") if numbered else 0)
        self._open = [each for each in self._open if each[0] > rank]
        self._open.append((rank, line.text[numbered.end() if numbered else 0 :]))

    @property
    def titles(self) -> list[str]:
        """The innermost first."""
        return [title for _, title in reversed(self._open)]


def titles_above(page: Page, level: float, body_size: float) -> list[str]:
    headings, above = Headings(), None
    for line in page.between(tolerances.EDGE * page.height, level):
        if is_heading(line, body_size):
            headings.add(line, above)
        above = line
    return headings.titles


def running_head(page: Page, level: float) -> str:
    """The topmost block of short lines, which names the chapter, without the title of the document."""
    block: list[Line] = []
    for line in page.between(0, min(level, MARGIN * page.height)):
        if block and line.baseline - block[-1].baseline > tolerances.LOOSE_LEADING * line.size:
            break
        block.append(line)
    texts = (phrase.text for line in block if not caption(line) for phrase in line.phrases)
    return " ".join(text for text in texts if not text.endswith(".") and not furniture.document.search(text))
