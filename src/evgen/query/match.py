"""The answer to a look-up."""

from collections.abc import Mapping, Sequence

from evgen.model import Event, Pmu, Record
from evgen.model.encoding import Encoding


class Match(Record, frozen=True):
    """An event that a spelling stands for or, without one, what is known of the spelling all the same."""

    pmu: Pmu
    unit: str
    event: Event | None
    asked: str = ""  # the spelling
    modifiers: Mapping[str, int] = {}  # the terms that it adds to the event, or changes
    fields: Encoding | None = None  # its whole encoding, if that is not just the event's
    setup: Sequence[str] = ()  # what it says of when and how to count, such as "user"
    generic: str | None = None  # perf's name for it, if it is a generic event
    loose: bool = False  # the event counts more, less or something else than that name promises
    remark: str = ""  # how the two are related, or why there is no event
    nearest: Sequence[Event] = ()

    @property
    def title(self) -> str:
        """Such as `UOPS_RETIRED.SLOTS with cmask=2`."""
        terms = ",".join(f"{k}={v:#x}" if v > 9 else f"{k}={v}" for k, v in self.modifiers.items())
        return (self.event.name if self.event else "no event") + f" with {terms}" * bool(terms)


def plain(pmu: Pmu, events: Sequence[Event]) -> list[Match]:
    return [Match(pmu, each.unit, each) for each in events]
