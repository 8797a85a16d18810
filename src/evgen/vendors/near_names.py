"""Tells which event an entry is meant to be, where a tool has only abbreviated or reworded the name."""

import re
from collections.abc import Iterator, Mapping, Sequence

from evgen.model import Event

MAX_TRIALS = 250_000  # beyond this many pairs, the two lists are not versions of one another

_SHORTEST = 3  # of a word that stands for a longer one
_SYNONYMS = {"ANY": "ALL", "LD": "LOADS", "ST": "STORES", "PF": "PREFETCH", "DMND": "DEMAND"}
_FILLER = frozenset({"UOPS", "UOP", "ALL"})


def intended(
    strays: Mapping[int, Event], absent: Sequence[Event], listed: Sequence[Event]
) -> Iterator[tuple[int, Event]]:
    """The index of each stray that is one term and hardly a word away from one absent event alone."""
    if len(strays) * len(absent) > MAX_TRIALS:
        return
    numbers = {(each.unit, _family(each), each.encoding.event) for each in listed} if strays else set()
    claims: dict[int, list[int]] = {}
    for index, stray in strays.items():
        is_astray = (stray.unit, _family(stray), stray.encoding.event) not in numbers
        fitting = [number for number, event in enumerate(absent) if _fits(stray, event, is_astray)]
        if len(fitting) == 1:
            claims.setdefault(fitting[0], []).append(index)
    yield from ((indices[0], absent[number]) for number, indices in claims.items() if len(indices) == 1)


def _fits(entry: Event, event: Event, is_astray: bool) -> bool:
    """`is_astray` says that no listed event of the entry's family has its number."""
    own, right = entry.encoding, event.encoding
    if entry.unit != event.unit or sum(own.term(each) != right.term(each) for each in {*own, *right}) != 1:
        return False
    if ("." in entry.name) != ("." in event.name):
        return False
    if is_astray and _family(entry) == _family(event):
        return True  # whatever the unit mask is called, it has the right bits under another number
    ours, theirs = _words(entry.name), _words(event.name)
    return _is_covered(ours, theirs) and _is_covered(theirs, ours)


def _family(event: Event) -> str:
    return event.name.partition(".")[0].upper()


def _words(name: str) -> set[str]:
    return {_SYNONYMS.get(each, each) for each in re.findall(r"[A-Z0-9]+", name.upper())} - _FILLER


def _is_covered(words: set[str], others: set[str]) -> bool:
    """Whether each word is among the others, whole or cut short, as COND is of CONDITIONAL."""
    return all(
        word in others or any(_is_short_for(*sorted((word, each), key=len)) for each in others)
        for word in words
    )


def _is_short_for(short: str, long: str) -> bool:
    """One more letter makes a plural, or else another word, as in HIT and HITM."""
    is_cut = len(long) > len(short) + 1 or long.endswith("S")
    return len(short) >= _SHORTEST and long.isalpha() and long.startswith(short) and is_cut
