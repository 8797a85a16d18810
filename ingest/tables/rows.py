"""Reading the rows of an event table. Each is an event, is skipped for a reason, or stops the ingest."""

import re
from collections.abc import Iterable, Iterator, Sequence

from evgen.ingest.tables import numbers
from evgen.ingest.tables.columns import Columns, name_in
from evgen.ingest.tables.grid import GridError, Row
from evgen.ingest.tables.listing import Entry, Listing, Skip
from evgen.ingest.tables.text import carry_over
from evgen.ingest.tables.vocabulary import is_mnemonic, words

MAX_RANGE = 64  # events that one row may stand for
_SHORT_RANGE = 8  # a longer one that says "see ..." only points to a list
_LONGEST_DETAIL = 4  # words; anything longer is prose
_LONGEST_HEADING = 16  # words
_NAME_RANGE = re.compile(r"(\w*?)[<\[{]?(\d{1,3}) ?(?:[-:\u2013]|to|\.\.) ?(?:\1)?(\d{1,3})[>\]}]?(\w*)")


class RowReader:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns

    def read(self, rows: Iterable[Row], label: str | None, titles: list[str]) -> list[Listing]:
        """The table's lists: one, and another after each heading inside it."""
        listings = [Listing(label, titles)]
        for parts in self._joined(rows):
            row = parts[0]
            if title := self._heading(row):
                listings.append(Listing(label, [title, *titles], skipped=[Skip("heading", row.place)]))
            elif skip := self._reason_to_skip(parts):
                listings[-1].skipped.append(skip)
            else:
                listings[-1].entries += self._entries(parts)
        return listings

    def _joined(self, rows: Iterable[Row]) -> list[list[Row]]:
        """Each row with those that continue it, below or overleaf."""
        joined: list[list[Row]] = []
        for row in rows:
            if not any(row.texts):
                continue
            if joined and self._continues(row, joined[-1]):
                joined[-1].append(row)
            else:
                joined.append([row])
        return joined

    def _continues(self, row: Row, above: list[Row]) -> bool:
        columns = self._columns
        number, first = row.texts[columns.number], above[0].texts[columns.number]
        overleaf = row.page != above[-1].page
        if number:
            repeated = words.continued.sub("", number).strip() == first != number
            return overleaf and (repeated or (first.endswith(("-", "\u2013", ",")) and len(first) > 1))
        if self._is_spanned(row) or not first or self._is_narrow_heading(row, above[-1]):
            return False
        is_named = columns.mnemonic is not None and row.texts[columns.mnemonic]
        return overleaf or not (is_named or self._stands_alone(row))

    def _stands_alone(self, row: Row) -> bool:
        """Whether the row has both a text and facts of its own, such as lines of the event bus."""
        return all(any(row.texts[i] for i in each) for each in (self._columns.prose, self._columns.others))

    def _is_narrow_heading(self, row: Row, above: Row) -> bool:
        """Whether the row is a heading that fits the first column, and not the end of a text there."""
        text = row.texts[0]
        if not self._heading(row) or len(row.lines(0)) != 1 or not text[:1].isupper() or text.endswith("."):
            return False
        unfinished = text.isupper() or (0 in self._columns.prose and not above.texts[0].endswith("."))
        return row.page == above.page or not unfinished

    def _is_spanned(self, row: Row) -> bool:
        """Whether a cell runs across the column of numbers."""
        cells = (cell for column in row.columns for cell in column)
        return any(len(cell.columns) > 1 and self._columns.number in cell.columns for cell in cells)

    def _heading(self, row: Row) -> str | None:
        """The text of a row that only heads the rows below it."""
        text, *others = filter(None, row.texts)
        if others or len(text.split()) > _LONGEST_HEADING or words.reserved.fullmatch(text):
            return None
        is_fragment = text.split()[0].isdigit() or text.lower().startswith("0x") or numbers.is_numeric(text)
        return None if is_fragment or ("_" in text and is_mnemonic(text)) else text

    def _reason_to_skip(self, parts: Sequence[Row]) -> Skip | None:
        row, number = parts[0], self._number(parts)
        if row.texts == self._columns.headings:
            return Skip("heading", row.place)
        columns = [each for each in (self._columns.mnemonic, *self._columns.prose) if each is not None]
        said = [each.texts[column] for each in parts for column in columns]
        said = [text for text in said if not words.nothing.fullmatch(text)]
        spans = numbers.parse(number, self._columns.radix) or ()
        if _is_reserved(said) or words.reserved.fullmatch(number):
            reason: str | None = "reserved"
        elif not spans:
            reason = self._why_unnumbered(row, number)
        elif not said and not self._notes(parts):
            reason = "neither named nor described"
        else:
            is_pointer = spans[0].stop - spans[0].start > _SHORT_RANGE and words.pointer.search(
                " ".join(said)
            )
            reason = "listed elsewhere" if is_pointer else None
        return Skip(reason, row.place, ",".join(map(_span_text, spans)) or None) if reason else None

    def _why_unnumbered(self, row: Row, number: str) -> str | None:
        """Why a row may do without a number. An event whose number is just missing may not."""
        if self._is_spanned(row):
            opening = " ".join(row.texts).split()[:4]
            return None if any(each.lower().startswith("0x") for each in opening) else "note"
        mnemonic = "" if self._columns.mnemonic is None else row.texts[self._columns.mnemonic]
        is_declared = words.nothing.fullmatch(number or mnemonic) or words.the_rest.fullmatch(number)
        return "no event number" if is_declared else None

    def _number(self, parts: Sequence[Row]) -> str:
        texts = [row.texts[self._columns.number] for row in parts]
        return " ".join(text for text in texts if text and not words.continued.search(text))

    def _entries(self, parts: Sequence[Row]) -> Iterator[Entry]:
        codes = self._codes(parts)
        names = self._mnemonics(parts, len(codes))
        text = [each for column in self._columns.prose for each in self._paragraphs(parts, column)]
        places = [row.place for row in parts]
        details, remarks = self._other_columns(parts)
        notes, umask = self._notes(parts) + remarks, self._umask(parts[0], details)
        for code, name in zip(codes, names, strict=True):
            yield Entry(
                code, name, text, places, notes, details, umask, shares_mnemonic=names.count(name) > 1
            )

    def _codes(self, parts: Sequence[Row]) -> list[int]:
        row, number = parts[0], self._number(parts)
        spans = numbers.parse(number, self._columns.radix)
        if not spans:
            problem = "a number that may be hex or decimal" if number.isdigit() else "no event number"
            raise self._fault(row, problem)
        if sum(span.stop - span.start for span in spans) > MAX_RANGE:
            raise self._fault(row, f"more than {MAX_RANGE} event numbers")
        stacked = [line for line in row.lines(self._columns.number) if numbers.parse(line)]
        if len(stacked) > 2:
            raise self._fault(row, "several numbers, with no rule between their texts,")
        return [code for span in spans for code in span]

    def _other_columns(self, parts: Sequence[Row]) -> tuple[dict[str, str], list[str]]:
        """Short values by their headings, and remarks in prose."""
        details, remarks = {}, []
        for column in self._columns.others:
            heading = self._columns.headings[column]
            text = " ".join(filter(None, (row.texts[column] for row in parts)))
            if words.nothing.fullmatch(text):
                continue
            if len(text.split()) > _LONGEST_DETAIL or words.remarks.search(heading):
                remarks.append(f"{heading}: {text}")
            else:
                details[heading] = text
        return details, remarks

    def _umask(self, row: Row, details: dict[str, str]) -> int:
        for heading in filter(words.unit_mask.search, details):
            match numbers.parse(details[heading], 10 if len(details[heading]) == 1 else None):
                case [span] if len(span) == 1:
                    return span[0]
            raise self._fault(row, "cannot read the unit mask")
        return 0

    def _mnemonics(self, parts: Sequence[Row], count: int) -> list[str | None]:
        """The mnemonic for each of the row's numbers."""
        column = self._columns.mnemonic
        cells = [cell for row in parts for cell in row.columns[column]] if column is not None else []
        if not cells or len(cells[0].columns) > 1:
            return [None] * count
        lines = [line for cell in cells for line in cell.lines]
        whole = cells[0]._replace(lines=lines)
        if words.nothing.fullmatch(whole.text):
            return [None] * count
        listed = re.split(r"[,/ ]+", whole.text)
        if count > 1 and len(listed) == count and all(map(is_mnemonic, listed)):
            return list(listed)
        if count > 1 and (match := _NAME_RANGE.fullmatch(whole.text[:200])):
            low, high = sorted((int(match[2]), int(match[3])))
            if high - low + 1 == count:
                return [f"{match[1]}{index}{match[4]}" for index in range(low, high + 1)]
        return [name_in(whole)] * count

    def _paragraphs(self, parts: Sequence[Row], column: int) -> list[str]:
        found: list[str] = []
        for index, row in enumerate(parts):
            # Where the mnemonic's cell runs on into this column, it holds the description.
            cells = [cell for cells in row.columns for cell in cells if column == cell.columns[-1]]
            more = [each for cell in cells for each in cell.paragraphs]
            overleaf = index and row.page != parts[index - 1].page
            found = carry_over(found, more) if overleaf else found + more
        return [] if words.nothing.fullmatch("".join(found)) else found

    def _notes(self, parts: Sequence[Row]) -> list[str]:
        return list(dict.fromkeys(note for row in parts for note in row.notes))

    def _fault(self, row: Row, problem: str) -> GridError:
        text = " | ".join(row.texts)
        return GridError(f"{problem} in the row {text[:160]!r} of the event table", row.place)


def _is_reserved(said: list[str]) -> bool:
    return bool(said) and (all(map(words.reserved.fullmatch, said)) or said[0].lower() == "reserved")


def _span_text(span: range) -> str:
    return f"{span[0]:#x}" if span.stop - span.start == 1 else f"{span[0]:#x}-{span[-1]:#x}"
