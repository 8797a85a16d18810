"""The footnotes of a table."""

from collections.abc import Iterable, Iterator, Sequence

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.document import Pdf
from evgen.ingest.pdf.page import Line, usual_size
from evgen.ingest.pdf.table_part import TablePart
from evgen.ingest.pdf.vocabulary import furniture
from evgen.ingest.tables.text import run_on


class Footnotes:
    """Notes stand below each page's part of a table, or all after the last, perhaps overleaf."""

    def __init__(self, pdf: Pdf, parts: Sequence[TablePart]) -> None:
        self._pdf, self._overleaf = pdf, parts[-1].page.number + 1
        self._notes: dict[str, dict[int, str]] = {}
        for part in parts:
            self._size = usual_size(line for band in part.bands for line in band.lines)
            self._add(part.page.number, part.page.between(part.box.bottom, part.page.height))

    def _add(self, page: int, lines: Iterable[Line]) -> None:
        for mark, text in _notes(lines, self._size):
            self._notes.setdefault(mark, {}).setdefault(page, text)

    def find(self, mark: str, page: int) -> str | None:
        """The nearest note with this mark, on the page or after it if there is one."""
        mark = mark.strip("()[]")
        if mark not in self._notes and self._overleaf in self._pdf.numbers:
            self._add(self._overleaf, self._pdf.page(self._overleaf).lines)
            self._overleaf = 0
        by_page = self._notes.get(mark)
        return by_page[min(by_page, key=lambda each: (each < page, abs(each - page)))] if by_page else None


def _runs_on(line: Line, above: Line) -> bool:
    is_close = line.baseline - above.baseline < tolerances.LOOSE_LEADING * line.size
    return is_close and line.size < above.size + tolerances.NOTE_SMALLER


def _notes(lines: Iterable[Line], size: float) -> Iterator[tuple[str, str]]:
    mark, text, above = None, "", None
    for line in lines:
        first = line.words[0]
        label = furniture.footnote_label.fullmatch(first.text)
        apart = len(line.phrases[0].words) == 1 and line.size < size
        if label and (first.raised or label[2] or apart or not label[1].isalnum()):
            if mark and text:
                yield mark, text
            mark, text = label[1], line.text if first.raised else line.text[len(first.text) :].lstrip()
        elif mark and above and _runs_on(line, above):
            text = run_on(text, line.text)
        elif mark:
            yield mark, text
            mark = None
        above = line
    if mark and text:
        yield mark, text
