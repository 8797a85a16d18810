"""Which source has which event, and where they disagree."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from evgen.model import Document, Event, Pmu
from evgen.query.claims import Claim


class Column(NamedTuple):
    """One source or, like Intel's core and uncore files, several that are released together."""

    kind: str
    revision: str | None
    units: frozenset[str]


class Cell(NamedTuple):
    verdict: Literal["agrees", "differs", "missing", "elsewhere"]  # the last: it lacks the whole unit
    claims: Sequence[Claim] = ()


class Coverage:
    def __init__(self, pmu: Pmu) -> None:
        units: dict[tuple[str, str | None], set[str]] = defaultdict(set)
        for source in pmu.sources:
            units[_release(source.document)].update(unit.name for unit in source.units)
        self.columns = [Column(*release, frozenset(names)) for release, names in units.items()]

    def cells(self, event: Event, claims: Sequence[Claim]) -> list[Cell]:
        cells = []
        for column in self.columns:
            own = [claim for claim in claims if _release(claim.document) == column[:2]]
            if own:
                cells.append(Cell("differs" if any(each.disagrees for each in own) else "agrees", own))
            else:
                cells.append(Cell("missing" if event.unit in column.units else "elsewhere"))
        return cells


def _release(document: Document) -> tuple[str, str | None]:
    return document.kind, document.revision
