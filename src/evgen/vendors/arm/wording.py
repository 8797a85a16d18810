"""Tells which event an entry is meant to be, where neither its name nor its number does."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evgen.model import Event

MIN_LIKENESS = 0.6
MIN_LEAD = 0.1  # over the next best reading, the entry's present number included
ORDER_BONUS = 0.4  # for the event whose number would put the entry back into the table's order
MAX_TRIALS = 250_000  # beyond this many pairs, the two lists are not versions of one another

_CERTAIN = 2.0
_FILLER = frozenset({"a", "an", "the", "of", "this", "event", "counter", "counts", "number", "each", "is"})
_SYNONYMS = {"ld": "read", "rd": "read", "st": "write", "wr": "write", "load": "read", "store": "write"}

_Phrases = list[frozenset[str]]


class Stray(NamedTuple):
    """An entry whose number is unknown, or is another entry's too."""

    entry: Event
    owner: Event | None  # of its present number
    slot: range  # the numbers that would be in order between its neighbours'


def intended(strays: Mapping[int, Stray], absent: Sequence[Event]) -> Iterator[tuple[int, Event]]:
    """The index of each stray that reads clearly like one absent event, and more so than the others do."""
    if not strays or not absent or len(strays) * len(absent) > MAX_TRIALS:
        return
    candidates = [(event, _phrases(event)) for event in absent]
    claims: dict[int, tuple[float, int]] = {}
    for index, stray in strays.items():
        own = _phrases(stray.entry)
        scores = [_score(stray, own, *candidate) for candidate in candidates]
        best = scores.index(max(scores))
        present = _likeness(own, _phrases(stray.owner)) if stray.owner else 0
        if scores[best] >= max(MIN_LIKENESS, max([present, *scores[:best], *scores[best + 1 :]]) + MIN_LEAD):
            claims[best] = max(claims.get(best, (0, 0)), (scores[best], index))
    for best, (_, index) in claims.items():
        yield index, absent[best]


def _score(stray: Stray, own: _Phrases, event: Event, phrases: _Phrases) -> float:
    if event.unit != stray.entry.unit:
        return 0
    # A name that evgen made up, and that has found its way into the table.
    if not stray.entry.derived and event.name.upper() == stray.entry.name.upper():
        return _CERTAIN
    if event.code not in stray.slot or stray.entry.code in stray.slot:
        return _likeness(own, phrases)
    # A gap of a single number says enough for one of two entries on a number, or for a slip in one digit.
    digits = f"{stray.entry.code ^ event.code:x}".replace("0", "")
    is_only_gap = len(stray.slot) == 1 and (stray.owner is not None or len(digits) == 1)
    return _likeness(own, phrases) + (MIN_LIKENESS if is_only_gap else ORDER_BONUS)


def _phrases(event: Event) -> _Phrases:
    """The words of the name, of the summary and of the description's first sentence."""
    texts = (event.name, event.summary, event.description.partition(". ")[0])
    words = (set(re.findall(r"[a-z0-9]+", text.lower())) - _FILLER for text in texts)
    return [frozenset(_SYNONYMS.get(word, word) for word in each) for each in words if len(each) > 1]


def _likeness(first: _Phrases, second: _Phrases) -> float:
    return max((len(one & other) / len(one | other) for one in first for other in second), default=0)
