"""Reading the rows of an event table. Each is an event, is skipped for a reason, or stops the ingest."""

import re
from collections.abc import Iterable, Iterator, Sequence

from evgen.ingest.tables import numbers, selectors
from evgen.ingest.tables.columns import Columns, name_in
from evgen.ingest.tables.grid import Row
from evgen.ingest.tables.listing import Entry, Listing, Skip
from evgen.ingest.tables.records import Record, heading_in, join_rows
from evgen.ingest.tables.text import carry_over, one_line
from evgen.ingest.tables.vocabulary import is_mnemonic, is_reserved, words
from evgen.model.counters import Counters
from evgen.model.table_spec import TableSpec

_SHORT_RANGE = 8  # a longer one that says "see ..." only points to a list
_LONGEST_DETAIL = 4  # words; anything longer is prose
_OPENING = 4  # words of a note, among which a number makes it a row
_NAME_RANGE = re.compile(r"(\w*?)[<\[{]?(\d{1,3}) ?(?:[-:\u2013]|to|\.\.) ?(?:\1)?(\d{1,3})[>\]}]?(\w*)")


def read_rows(
    rows: Iterable[Row], columns: Columns, label: str | None, titles: list[str], spec: TableSpec
) -> list[Listing]:
    """The table's lists: one, and another after each heading inside it. Raises GridError."""
    listings = [Listing(label, titles)]
    banner = None  # the heading that opens the table, which each page may repeat
    for index, record in enumerate(join_rows(rows, columns)):
        title = None if record.number in spec.skip else heading_in(record.first)
        if title:
            if title != banner and not words.continued.search(title):
                listings.append(Listing(label, [title, *titles]))
            listings[-1].skipped.append(Skip("heading", record.first.place))
            banner = banner if index else title
        elif skipped := _reason_to_skip(record, spec.skip):
            listings[-1].skipped.append(skipped)
        else:
            listings[-1].entries += _entries(record, listings[-1].titles)
    for listing in listings:
        listing.apply(spec)
    return listings


def _reason_to_skip(record: Record, stated: Sequence[str]) -> Skip | None:
    columns, row, number = record.columns, record.first, record.number
    if row.texts == columns.headings:
        return Skip("heading", row.place)
    if number in stated:
        return Skip("left out as stated", row.place)
    telling = [each for each in (columns.mnemonic, *columns.prose) if each is not None]
    said = [
        text for each in record.rows for i in telling if not words.nothing.fullmatch(text := each.texts[i])
    ]
    spans = numbers.parse(number, columns.radix) or ()
    if _are_reserved(said) or is_reserved(number):
        reason: str | None = "reserved"
    elif not spans:
        reason = _why_unnumbered(record)
    elif not said and not record.notes:
        reason = "neither named nor described"
    else:
        is_pointer = spans[0].stop - spans[0].start > _SHORT_RANGE and words.pointer.search(" ".join(said))
        reason = "listed elsewhere" if is_pointer else None
    covered = None if columns.is_bits else ",".join(map(_span_text, spans))
    return Skip(reason, row.place, covered or None) if reason else None


def _are_reserved(said: list[str]) -> bool:
    return bool(said) and (all(map(is_reserved, said)) or said[0].lower() == "reserved")


def _span_text(span: range) -> str:
    return f"{span[0]:#x}" if span.stop - span.start == 1 else f"{span[0]:#x}-{span[-1]:#x}"


def _why_unnumbered(record: Record) -> str | None:
    """Why a row may do without a number. An event whose number is just missing may not."""
    row, column = record.first, record.columns.mnemonic
    if record.is_spanned:
        opening = " ".join(row.texts).split()[:_OPENING]
        is_row = opening[0].isdigit() or any(each.lower().startswith("0x") for each in opening)
        return None if is_row else "note"
    mnemonic = "" if column is None else row.texts[column]
    is_declared = words.nothing.fullmatch(record.number or mnemonic) or words.the_rest.fullmatch(
        record.number
    )
    return "no event number" if is_declared else None


def _entries(record: Record, titles: list[str]) -> Iterator[Entry]:
    codes = selectors.codes(record, titles)
    names = _mnemonics(record, len(codes))
    text = [each for column in record.columns.prose for each in _paragraphs(record, column)]
    details, remarks = _other_columns(record)
    terms, counters = selectors.terms(record), _counters(record)
    unit = " ".join(map(record.text, record.columns.having("unit")))
    places = [row.place for row in record.rows]
    for code, name in zip(codes, names, strict=True):
        is_shared = names.count(name) > 1
        yield Entry(
            code, name, text, places, record.notes + remarks, details, terms, counters, unit, is_shared
        )


def _other_columns(record: Record) -> tuple[dict[str, str], list[str]]:
    """Short values by their headings, and remarks in prose."""
    details, remarks = {}, []
    for column, (heading, role) in enumerate(zip(record.columns.headings, record.columns.roles, strict=True)):
        if role not in ("note", "detail", "unit") or words.nothing.fullmatch(text := record.text(column)):
            continue
        if role == "note" or len(text.split()) > _LONGEST_DETAIL:
            remarks.append(f"{heading}: {text}")
        else:
            details[heading] = text
    return details, remarks


def _counters(record: Record) -> Counters | None:
    for column in record.columns.having("counters"):
        text = record.text(column)
        if words.nothing.fullmatch(text) or words.any_counter.fullmatch(text):
            break
        try:
            return Counters.parse(re.sub(r" ?[~\u2013-] ?", "-", words.counter_prefix.sub("", text.lower())))
        except ValueError:
            raise record.fault("cannot read the counters", column) from None
    return None


def _mnemonics(record: Record, count: int) -> list[str | None]:
    """The mnemonic for each of the row's numbers."""
    column = record.columns.mnemonic
    cells = [cell for row in record.rows for cell in row.columns[column]] if column is not None else []
    lines = [line for cell in cells for line in cell.lines]
    text = one_line(lines)
    if not cells or len(cells[0].columns) > 1 or words.nothing.fullmatch(text):
        return [None] * count
    listed = re.split(r"[,/ ]+", text)
    if count > 1 and len(listed) == count and all(map(is_mnemonic, listed)):
        return list(listed)
    if count > 1 and (match := _NAME_RANGE.fullmatch(text[:200])):
        low, high = sorted((int(match[2]), int(match[3])))
        if high - low + 1 == count:
            return [f"{match[1]}{index}{match[4]}" for index in range(low, high + 1)]
    if len({cell.text for cell in cells if cell.lines and cell.place.page == record.first.page}) > 1:
        raise record.fault("several mnemonics for one number", column)
    return [name_in(lines) or text] * count


def _paragraphs(record: Record, column: int) -> list[str]:
    found: list[str] = []
    for index, row in enumerate(record.rows):
        # Where the mnemonic's cell runs on into this column, it holds the description.
        cells = [cell for cells in row.columns for cell in cells if column == cell.columns[-1]]
        more = [each for cell in cells for each in cell.paragraphs]
        overleaf = index and row.page != record.rows[index - 1].page
        found = carry_over(found, more) if overleaf else found + more
    return [] if words.nothing.fullmatch("".join(found)) else found
