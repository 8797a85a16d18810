"""Names that evgen has to make itself."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from evgen.model import Event

_FILLER = frozenset({"A", "AN", "THE", "OF", "THAT", "WHICH", "IS", "ARE", "HAS", "BEEN", "BE", "ANY"})
_OPENING = re.compile(r"^((THIS|THE) (EVENT|COUNTER) )?(COUNTS )?(THE )?((TOTAL )?NUMBER OF )?")
_DANGLING = frozenset({"AND", "OR", "TO", "FOR", "IN", "ON", "BY", "FROM", "WITH", "DUE", "BECAUSE", "NOT"})
_LONGEST = 48


def _words(text: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", text)
    return re.findall(r"[A-Za-z0-9]+", "".join(c for c in decomposed if not unicodedata.combining(c)))


def slug(name: str) -> str:
    """A PMU id, which is also safe as a file name: `Neoverse N2` gives `neoverse-n2`."""
    return "-".join(_words(name.replace("+", " plus"))).lower()[:80].rstrip("-")


def derive_name(summary: str, code: int) -> str:
    """A readable name for an event that its source only describes."""
    words = _OPENING.sub("", " ".join(_words(summary)).upper()).split()
    kept: list[str] = []
    for word in words:
        if len("_".join([*kept, word])) > _LONGEST:
            while kept and kept[-1] in _DANGLING:
                kept.pop()
            break
        if word not in _FILLER:
            kept.append(word)
    return "_".join(kept) or f"EVENT_{code:02X}"


def make_derived_names_unique(events: Sequence[Event], taken: Iterable[str] = ()) -> list[Event]:
    """Add the encoding to every derived name that clashes, so that no name depends on the rows' order."""
    owners = Counter(key[:2] for key in {(each.unit, each.name.upper(), each.encoding) for each in events})
    reserved = set(taken)
    return [
        replace(event, name="_".join([event.name, *(f"{value:02X}" for value in event.encoding.values())]))
        if event.derived and (owners[event.unit, event.name.upper()] > 1 or event.name in reserved)
        else event
        for event in events
    ]


def natural_key(text: str) -> list[tuple[int, str]]:
    """A sort key under which `1.9` comes before `1.10`."""
    return [(int(run), "") if run.isdecimal() else (-1, run) for run in re.findall(r"\d{1,18}|\D+", text)]
