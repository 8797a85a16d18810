"""The names by which an address finds a row. They say what the row is, so they outlast a rebuild."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from urllib.parse import quote

from evgen.model import Event, Metric

_AS_IN_SCRIPTS = "!'()*"  # what encodeURIComponent leaves alone too


@lru_cache(maxsize=256)  # a unit's is asked for with each of its events
def anchor(*parts: Hashable) -> str:
    """The first part is the view, as in `events/cpu/BUS_ACCESS`."""
    return "/".join(quote(str(part), _AS_IN_SCRIPTS, errors="backslashreplace") for part in parts)


class Anchors:
    """Those of one page, where no two may be the same."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def new(self, *parts: Hashable, or_else: Hashable = None) -> str:
        """A repeat is told apart by `or_else`, and only failing that by its position."""
        plain = anchor(*parts)
        self._uses[plain] += 1
        if self._uses[plain] == 1:
            return plain
        return self.new(*parts, self._uses[plain] if or_else is None else or_else)


def by_identity(view: str, records: Sequence[Event] | Sequence[Metric]) -> dict[int, str]:
    """By each record's `id`. Of namesakes, the one that is emitted has the plain name."""
    anchors = Anchors()
    ranked: list[Event | Metric] = sorted(records, key=lambda each: bool(each.withheld))
    return {
        id(each): anchors.new(
            view, each.unit, each.name, or_else=each.encoding if isinstance(each, Event) else None
        )
        for each in ranked
    }
