"""What perf programs for an entry: the rules of jevents.py."""

import re
from collections.abc import Mapping
from functools import lru_cache

from evgen.formats import perf
from evgen.model.encoding import Encoding

# An entry's encoding depends on these keys alone.
KEYS = frozenset({"EventCode", "ExtSel", "Filter", "MSRIndex", "MSRValue", *perf.SELECTORS, *perf.TERMS})
MAX_BITS = 64

_NUMBER = re.compile(r"\s*(?:0[xX]([0-9a-fA-F]{1,32})|([0-9]{1,32}))\s*")
_TERM = re.compile(r"\s*([a-z_][a-z0-9_]*)\s*(?:=(.*))?", re.IGNORECASE | re.ASCII)


class MeaninglessError(ValueError):
    """A value from which no encoding follows."""


class UnknownMsrError(MeaninglessError):
    """A sound entry, perhaps of a later kernel, that needs an MSR for which evgen knows no term."""


def number(key: str, text: str) -> int:
    match = _NUMBER.fullmatch(text)
    if not match:
        raise MeaninglessError(f"{key} {text[:40]!r} is not a number")
    value = int(match[1], 16) if match[1] else int(match[2])
    if value >> MAX_BITS:
        raise MeaninglessError(f"{key} is wider than {MAX_BITS} bits")
    return value


@lru_cache(maxsize=1 << 15)
def encodings(members: tuple[tuple[str, str], ...]) -> tuple[Encoding, ...]:
    """The encoding that perf uses, then those of any further event codes, from the members under KEYS."""
    values = dict(members)
    terms = {
        perf.TERMS[key]: number(key, text.partition(",")[0]) for key, text in members if key in perf.TERMS
    }
    further = [*_filter_terms(values.get("Filter", "")), *_msr_terms(values)]
    found = []
    for selector in _selectors(values):
        joined = terms | selector
        for term, value in further:  # perf ORs a repeated term into its field
            joined[term] = joined.get(term, 0) | value
        found.append(Encoding(**joined) or Encoding(event=0))
    return tuple(found)


def _selectors(values: Mapping[str, str]) -> list[dict[str, int]]:
    for key, term in perf.SELECTORS.items():
        if key in values:
            return [{term: _code(key, values[key])}]
    extension = number("ExtSel", values.get("ExtSel", "0")) << 8
    return [
        {"event": _code("EventCode", code) | extension} for code in values.get("EventCode", "0").split(",")
    ]


def _code(key: str, text: str) -> int:
    value = number(key, text)
    if value and re.match(r"\s*0\d", text):
        raise MeaninglessError(f"{key} {text!r} may be decimal or hex, and jevents.py stops at it")
    return value


def _filter_terms(text: str) -> list[tuple[str, int]]:
    terms = []
    for each in text.split(",") if text else ():
        match = _TERM.fullmatch(each)
        if not match:
            raise MeaninglessError(f"Filter {text[:40]!r} is not a list of terms such as 'filter_opc=0x182'")
        terms.append((match[1].lower(), 1 if match[2] is None else number("Filter", match[2])))
    return terms


def _msr_terms(values: Mapping[str, str]) -> list[tuple[str, int]]:
    text = values.get("MSRIndex", "").partition(",")[0]
    if not text or not (index := number("MSRIndex", text)):
        return []
    if not (term := perf.MSR_TERMS.get(index) or perf.LATER_MSR_TERMS.get(index)):
        raise UnknownMsrError(f"jevents.py stops at MSRIndex {index:#x}")
    return [(term, number("MSRValue", values.get("MSRValue", "0")))]
