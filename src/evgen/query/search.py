"""Finding events by a pattern, or by words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import translate

from evgen.model import Event, Pmu
from evgen.query.selectors import number

Rank = tuple[int, ...]  # the lowest is the best

_LEVEL = r"\blevel[ -](\d)\b"


def search(pmus: Iterable[Pmu], pattern: str | None, withheld: bool) -> Iterator[tuple[Pmu, Event]]:
    """A pattern with `*`, `?` or `[` is matched against names. Words are looked for in the text too."""
    events = ((pmu, event) for pmu in pmus for event in pmu.events if withheld or not event.withheld)
    wanted = (pattern or "").strip().lower()
    if not wanted:
        return events
    if re.search(r"[*?\[]", wanted):
        fits = re.compile(translate(wanted), re.IGNORECASE).match
        return (each for each in events if any(map(fits, each[1].names)))
    if wanted.startswith("0x") and (code := number(wanted)) is not None:
        return (each for each in events if each[1].code == code)
    words = list(dict.fromkeys(re.sub(_LEVEL, r"l\1", wanted).split()))
    ranked = [(rank, each) for each in events if (rank := _rank(each[1], words))]
    return (each for _, each in sorted(ranked, key=lambda row: row[0]))


def _rank(event: Event, words: Sequence[str]) -> Rank | None:
    """None if a word is missing. The name counts most, and the start of a word more than its middle."""
    names = " ".join(event.names).lower()
    summary, description = (_with_short_levels(each.lower()) for each in (event.summary, event.description))
    if not all(word in names or word in summary or word in description for word in words):
        return None
    starts = [f"(?<![a-z0-9]){re.escape(word)}" for word in words]
    return (
        event.state not in ("ok", "deprecated"),
        -sum(bool(re.search(each, names)) for each in starts),
        -sum(word in names for word in words),
        -sum(bool(re.search(each, f"{names} {summary}")) for each in starts),
        event.state != "ok",
        len(re.findall("[^._]+", event.name)),
    )


def _with_short_levels(text: str) -> str:
    """Vendors write both `level 2` and `L2`. Either is kept, so that `level` alone is still found."""
    return re.sub(_LEVEL, r"\g<0> l\1", text) if "level" in text else text
