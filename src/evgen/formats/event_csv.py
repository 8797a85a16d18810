"""The CSV that evgen writes: a row for each event, a column for each field, and cells that stay text."""

import json
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from evgen.model import Event, Origin
from evgen.model.encoding import Encoding
from evgen.system.records import parse_value

NUMBER, UMASK, TERMS = "Event number", "Umask", "Further terms"
UNIT_FACTS, CPU_FACTS = "Unit facts", "CPU facts"  # as JSON, each in the first row that it holds for
FIELDS = {
    field.name.replace("_", " ").capitalize(): field
    for field in msgspec.structs.fields(Event)
    if field.name not in ("encoding", "origins", "withheld")
}
ALWAYS = ("Unit", NUMBER, UMASK, TERMS, "Name", "State", "Counters", "Summary", "Description")
HEADINGS = tuple(dict.fromkeys([*ALWAYS, *FIELDS, UNIT_FACTS, CPU_FACTS]))

_TEXTS = frozenset(
    {"unit", "name", "mnemonic", "state", "summary", "description", "counters", "counters_smt_off", "precise"}
    | {"precise_counters", "leader", "alias_of", "modifier", "filter_register", "dedicated_counter", "scale"}
    | {"group"}
)
_TERM_COLUMNS = ((NUMBER, "event"), (UMASK, "umask"))
_FLAGS = {"yes": True, "no": False}
# A spreadsheet takes anything else for a formula, a number or a date, or might.
_STAYS_TEXT = re.compile(r"(?:[a-z_\[{]|0x[0-9a-f]+$)", re.IGNORECASE | re.ASCII)
_CONVERTED = re.compile(
    r"true|false|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\W{0,2}\d[\d\W]*",
    re.IGNORECASE,
)


def cells(event: Event) -> dict[str, str]:
    """By heading, without the empty ones."""
    terms = event.encoding.terms
    found = {heading: hex(terms.pop(term)) for heading, term in _TERM_COLUMNS if term in terms}
    found[TERMS] = ",".join(f"{term}={value:#x}" for term, value in terms.items())
    values = {"unit": event.unit, "state": event.state} | msgspec.to_builtins(event, enc_hook=str)
    for heading, field in FIELDS.items():
        if (value := values.get(field.name)) is not None:
            is_plain = field.name in _TEXTS and _is_plain(value)
            found[heading] = value if is_plain else "yes" if value is True else json.dumps(value)
    return {heading: text for heading, text in found.items() if text}


def event_of(row: Mapping[str, str], origin: Origin) -> Event:
    """The inverse of `cells`. Raises CellError."""
    terms: dict[str, int] = {}
    for heading, term in (*_TERM_COLUMNS, (TERMS, None)):
        if text := row.get(heading):
            own = _converted(heading, f"{term}={text}" if term else text, Encoding)
            if (term and (text[:2].lower() != "0x" or "," in text)) or terms.keys() & own.keys():
                raise CellError(heading, "write one number with 0x" if term else "a term is given twice")
            terms |= own
    if not row.get(NUMBER) and (row.get(UMASK) or not terms):
        raise CellError(NUMBER, "the row has no event number")
    if not row.get("Name"):
        raise CellError("Name", "the row has no name")
    values = {
        field.name: _converted(heading, _value(heading, row[heading]), field.type)
        for heading, field in FIELDS.items()
        if row.get(heading)
    }
    return Event(encoding=Encoding(**terms), origins=(origin,), **values)


class CellError(Exception):
    def __init__(self, heading: str, problem: str) -> None:
        super().__init__(problem)
        self.heading = heading


def facts(heading: str, text: str, kind: type[Any]) -> Any:
    """The record in a cell of UNIT_FACTS or CPU_FACTS. Raises CellError."""
    return _converted(heading, _from_json(heading, text), kind)


def guarded(text: str) -> str:
    """With an apostrophe in front, unless every spreadsheet leaves it alone."""
    return text if not text or (_STAYS_TEXT.match(text) and not _CONVERTED.fullmatch(text)) else f"'{text}"


def unguarded(text: str) -> str:
    return text.strip().removeprefix("'")


def _is_plain(text: str) -> bool:
    """Any other text is written as a JSON string, which no editor's tidying can change."""
    return text == text.strip() and text[:1] not in ('"', "") and text.replace("\n", "").isprintable()


def _value(heading: str, text: str) -> object:
    field = FIELDS[heading]
    if field.name in _TEXTS and text[0] != '"':
        return text.lower() if field.name in ("state", "precise", "counters") else text.replace("\xa0", " ")
    return _FLAGS.get(text.lower(), text) if field.type is bool else _from_json(heading, text)


def _from_json(heading: str, text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError) as error:
        raise CellError(heading, str(error)) from None


def _converted(heading: str, value: object, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind, dec_hook=parse_value)
    except msgspec.ValidationError as error:
        raise CellError(heading, str(error)) from None
