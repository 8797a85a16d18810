"""What a row says must be written to select its event: a number or a bit, and further terms."""

from functools import lru_cache

from evgen.ingest.tables import numbers
from evgen.ingest.tables.records import Record
from evgen.ingest.tables.vocabulary import words

MAX_RANGE = 64  # events that one row may stand for
_WIDTH = 64  # bits of a selector


def codes(record: Record, titles: list[str]) -> list[int]:
    """The row's event numbers. A title such as `EVENT[7:0] = 2` gives the rest of a bit's selector."""
    number, columns = record.number, record.columns
    spans = numbers.parse(number, columns.radix)
    if not spans:
        is_unsure = columns.radix is None and numbers.is_numeric(number)
        raise record.fault("a number that may be hex or decimal" if is_unsure else "no event number")
    if sum(span.stop - span.start for span in spans) > MAX_RANGE:
        raise record.fault(f"more than {MAX_RANGE} event numbers")
    stacked = [line for line in record.first.lines(columns.number) if numbers.parse(line, columns.radix)]
    if len(stacked) > (2 if all(map(numbers.parse, stacked)) else 1):
        raise record.fault("several numbers, with no rule between their texts,")
    found = [code for span in spans for code in span]
    field, value = stated_field(tuple(titles))
    if not columns.is_bits:
        if field:
            raise record.fault(f"a title sets bits {field[-1]}:{field[0]} as well as the number")
        return found
    if any(bit in field or bit >= _WIDTH for bit in found):
        raise record.fault("a bit that the selector has no room for")
    return [1 << bit | value for bit in found]


@lru_cache(maxsize=256)
def stated_field(titles: tuple[str, ...]) -> tuple[range, int]:
    """The bits that the nearest title fixes, and their value in place."""
    for match in filter(None, map(words.field_value.search, titles)):
        low, high = sorted((int(match["high"]), int(match["low"])))
        spans = numbers.parse(match["value"], 10 if len(match["value"]) == 1 else None)
        if spans and high < _WIDTH and spans[0][0] < 2 << high - low:
            return range(low, high + 1), spans[0][0] << low
        break
    return range(0), 0


def terms(record: Record) -> dict[str, int]:
    found = {}
    for column, name in record.columns.terms.items():
        text = record.text(column)
        if words.nothing.fullmatch(text):
            continue
        radix = record.columns.term_radixes[column]
        match numbers.parse(text, 10 if len(text) == 1 and text.isdigit() else radix):
            case [span] if span.stop - span.start == 1:
                found[name] = span[0]
            case _:
                raise record.fault(f"cannot read the {name}", column)
    return found
