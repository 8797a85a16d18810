"""Tells the unit masks of `EVENT:A:B` from its modifiers, which are libpfm4's or perf's."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from evgen.query.selectors import MAX_PARTS, Selector, number, perf_setup
from evgen.system.errors import EvgenError

# libpfm4's modifiers that are a part of the event, under the kernel's terms for them.
_TERMS = {
    "c": "cmask", "e": "edge", "i": "inv", "t": "any", "ldlat": "ldlat", "intx": "in_tx",
    "intxcp": "in_tx_cp", "fe_thres": "fe_thres",
}  # fmt: skip
_NUMBERED = frozenset({"c", "ldlat", "fe_thres", "period", "freq", "cpu"})
_SETUP = {
    "u": "user", "k": "kernel", "h": "hypervisor", "hv": "hypervisor", "g": "guest", "mg": "guest",
    "mh": "host", "excl": "exclusive",
} | {each: each for each in ("period", "freq", "precise", "cpu", "pinned", "hw_smpl")}  # fmt: skip
_TRUTH = {"": 1, "y": 1, "t": 1, "n": 0, "f": 0}


class Reading(NamedTuple):
    parts: list[str]  # the event and its unit masks
    terms: Mapping[str, int]
    setup: tuple[str, ...]


def readings(selector: Selector) -> Iterator[Reading]:
    """The one with the longest name first, as a unit mask may be called `I` or `U`."""
    head = selector.head
    first, *attributes = re.split("[:.]", head)
    if len(attributes) > MAX_PARTS:
        raise EvgenError(f"an event may have {MAX_PARTS} attributes")
    # `e` and `I` mean one thing to libpfm4 and another to perf, whose names are dotted or in lower case.
    is_libpfm = bool(selector.library_pmu) or "=" in head or (first.isupper() and "." not in head)
    modifiers = {
        index: found
        for index, each in enumerate(attributes)
        if (found := _modifier(each, selector, is_libpfm=is_libpfm))
    }
    doubtful = [index for index in modifiers if "=" not in attributes[index]]
    for count in range(len(doubtful), -1, -1):
        taken = {index: each for index, each in modifiers.items() if index not in doubtful[:count]}
        yield Reading(
            [first, *(each for index, each in enumerate(attributes) if index not in taken)],
            {term: value for each in taken.values() for term, value in each.terms.items()},
            tuple(word for each in taken.values() for word in each.setup),
        )


def _modifier(text: str, selector: Selector, *, is_libpfm: bool) -> Reading | None:
    key, has_value, written = text.lower().partition("=")
    is_known = (key in _TERMS or key in _SETUP) and bool(has_value or key not in _NUMBERED)
    if not (is_known and is_libpfm) and text and (setup := perf_setup(text)):
        return Reading([], {}, setup)
    if not is_known:
        return None
    if re.fullmatch("0[0-7]{1,20}", written):  # the library reads numbers as C does
        written = str(int(written, 8))
    value = number(written) if key in _NUMBERED or written not in _TRUTH else _TRUTH[written]
    if value is None:
        raise EvgenError(f"{selector.text}: the value of `{key}` is no number")
    if key in _TERMS:
        return Reading([], {_TERMS[key]: value}, ())
    return Reading([], {}, (text if key in _NUMBERED else "not " * (not value) + _SETUP[key],))
