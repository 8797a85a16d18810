"""Tells by its words which event an entry is meant to be, where neither its name nor its number does."""

import re
from collections.abc import Iterator, Mapping, Sequence

from evgen.audit.matching.base import Match
from evgen.model import Event

MIN_LIKENESS = 0.6
MIN_LEAD = 0.1  # over the next best reading, the entry's present number included
MAX_TRIALS = 250_000  # beyond this many pairs, the two lists are not versions of one another

_FILLER = frozenset(
    {"a", "an", "the", "of", "this", "event", "counter", "counts", "number", "each", "that", "is"}
)
_SYNONYMS = {"ld": "read", "rd": "read", "st": "write", "wr": "write", "load": "read", "store": "write"}


def closest(strays: Mapping[int, Match], absent: Sequence[Event]) -> Iterator[tuple[int, Event]]:
    """Each stray entry that reads clearly like one absent event, and more so than any other stray does."""
    if not absent or len(strays) * len(absent) > MAX_TRIALS:
        return
    candidates = [_phrases(event) for event in absent]
    claims: dict[int, tuple[float, int]] = {}
    for index, (entry, truth, *_) in strays.items():
        own = _phrases(entry)
        scores = [
            _likeness(own, phrases) * (event.unit == entry.unit)
            for event, phrases in zip(absent, candidates, strict=True)
        ]
        best = scores.index(max(scores))
        is_listed = truth is not None and not truth.withheld and truth.origins[0] != entry.origins[0]
        rivals = [
            *scores[:best],
            *scores[best + 1 :],
            _likeness(own, _phrases(truth)) if truth and is_listed else 0,
        ]
        if scores[best] >= max(MIN_LIKENESS, max(rivals) + MIN_LEAD):
            claims[best] = max(claims.get(best, (0, 0)), (scores[best], index))
    for best, (_, index) in claims.items():
        yield index, absent[best]


def _phrases(event: Event) -> list[frozenset[str]]:
    """The words of the name, of the summary and of the description's first sentence."""
    texts = (event.name, event.summary, event.description.partition(". ")[0])
    words = (set(re.findall(r"[a-z0-9]+", text.lower())) - _FILLER for text in texts)
    return [frozenset(_SYNONYMS.get(word, word) for word in each) for each in words if len(each) > 1]


def _likeness(first: Sequence[frozenset[str]], second: Sequence[frozenset[str]]) -> float:
    return max((len(one & other) / len(one | other) for one in first for other in second), default=0)
