"""Whether a metric's events can be counted at once, from the counters that each can use."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from evgen.model import Event, Unit
from evgen.model.counters import Counters
from evgen.model.metric import Constraint


def constraint(events: Iterable[Event], unit: Unit) -> Constraint | None:
    """The kernel accepts a group that fits the counters, though the NMI watchdog may keep it from running."""
    if not unit.counters:
        return None
    general = (1 << unit.counters) - 1
    own = (each for each in events if each.unit == unit.name and not each.leader)
    return _constraint(
        tuple(sorted(each.counters.mask if each.counters else general for each in own)), general
    )


@lru_cache(maxsize=1 << 10)
def _constraint(needs: tuple[int, ...], general: int) -> Constraint | None:
    if not _fit(needs):
        return "NO_GROUP_EVENTS"
    watchdog = general | Counters(fixed=[1]).mask  # it counts the core's cycles
    return None if _fit([*needs, watchdog]) else "NO_GROUP_EVENTS_NMI"


def _fit(needs: Sequence[int]) -> bool:
    """Whether each mask can be given a counter of its own: a matching, by augmenting paths."""
    owners: dict[int, int] = {}

    def place(mask: int, tried: set[int]) -> bool:
        for counter in range(mask.bit_length()):
            if mask >> counter & 1 and counter not in tried:
                tried.add(counter)
                if counter not in owners or place(owners[counter], tried):
                    owners[counter] = mask
                    return True
        return False

    return all(place(mask, set()) for mask in needs)
