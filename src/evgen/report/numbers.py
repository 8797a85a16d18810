"""The numbers by which a search finds a row, in the form that templates/report/script/search.js compares.

Each is in hexadecimal without its prefix: `c2` is an event number or a further `config` word, `r2c2` the
whole of `config`, and `umask=2` a term. Those after `|` are only what some source claims.
"""

import re
from collections.abc import Iterable, Iterator

from evgen.model import Event, Pmu


def of_event(pmu: Pmu, event: Event, claimed: Iterable[Event] = ()) -> str:
    own = list(_numbers(pmu, event))
    others = [each for claim in claimed if claim.unit in pmu.units for each in _numbers(pmu, claim)]
    return " ".join(dict.fromkeys([*own, "|", *others] if others else own))


def of_events(pmu: Pmu, events: Iterable[Event]) -> str:
    return " ".join(dict.fromkeys(each for event in events for each in _numbers(pmu, event)))


def in_text(text: str) -> str:
    return " ".join(dict.fromkeys(f"{int(each, 16):x}" for each in re.findall(r"\b0x[0-9a-fA-F]+\b", text)))


def _numbers(pmu: Pmu, event: Event) -> Iterator[str]:
    whole, *further = pmu.config(event) or (event.code,)
    yield f"r{whole:x}"
    for index, word in enumerate(further, 1):
        if word:
            yield from (f"{word:x}", f"config{index}={word:x}")
    for encoding in (event.encoding, *event.alternatives):
        yield f"{encoding.code:x}"
        yield from (f"{term}={value:x}" for term, value in encoding.terms.items())
