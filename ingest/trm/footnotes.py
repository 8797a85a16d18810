"""The footnotes of a table."""

from collections.abc import Iterable, Iterator

from evgen.ingest.trm.extent import Table
from evgen.ingest.trm.page import Line, usual_size
from evgen.ingest.trm.prose import run_on
from evgen.ingest.trm.vocabulary import FOOTNOTE_LABEL


class Footnotes:
    def __init__(self, parts: Iterable[Table], overleaf: Iterable[Line] = ()) -> None:
        """Notes stand below each page's part of the table, or all after the last, perhaps `overleaf`."""
        self._notes: dict[str, dict[int, str]] = {}
        for part in parts:
            size = usual_size(line for band in part.bands for line in band.lines)
            self._add(part.page.number, part.page.between(part.box.bottom, part.page.height), size)
        self._add(part.page.number + 1, overleaf, size)

    def _add(self, page: int, lines: Iterable[Line], size: float) -> None:
        for mark, text in _notes(lines, size):
            self._notes.setdefault(mark, {}).setdefault(page, text)

    def find(self, mark: str, page: int) -> str | None:
        """The nearest note with this mark, on the page or after it if there is one."""
        by_page = self._notes.get(mark.strip("()[]"))
        return by_page[min(by_page, key=lambda each: (each < page, abs(each - page)))] if by_page else None


def _notes(lines: Iterable[Line], size: float) -> Iterator[tuple[str, str]]:
    mark, text, above = None, "", None
    for line in lines:
        first = line.words[0]
        label = FOOTNOTE_LABEL.fullmatch(first.text)
        apart = len(line.phrases[0].words) == 1 and line.size < size
        if label and (first.raised or label[2] or apart or not label[1].isalnum()):
            if mark and text:
                yield mark, text
            mark, text = label[1], line.text if first.raised else line.text[len(first.text) :].lstrip()
        elif mark and above and line.baseline - above.baseline < 1.6 * line.size < 1.7 * above.size:
            text = run_on(text, line.text)
        elif mark:
            yield mark, text
            mark = None
        above = line
    if mark and text:
        yield mark, text
