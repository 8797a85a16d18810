"""Which source to believe."""

from collections.abc import Iterable, Sequence

from evgen.formats.table import DEFAULT_RANK
from evgen.model import Snapshot
from evgen.model.naming import natural_key


def ranked(snapshots: Iterable[Snapshot], rank: Sequence[str] = DEFAULT_RANK) -> tuple[Snapshot, ...]:
    """The highest first, with no ties. Kinds that `rank` omits follow it in their default order."""
    kinds = [*rank, *DEFAULT_RANK]
    order = sorted(snapshots, key=lambda each: each.document.sha256)
    order.sort(key=lambda each: natural_key(each.document.revision or ""), reverse=True)
    order.sort(key=lambda each: each.document.id)
    order.sort(key=lambda each: natural_key(each.cpu.revision or ""), reverse=True)
    order.sort(key=lambda each: kinds.index(each.document.kind))
    return tuple(order)


def superseded(source: Snapshot, sources: Sequence[Snapshot]) -> bool:
    """Whether a later revision of the same document is among the ranked sources."""
    identity = source.document.kind, source.document.id
    return source is not next(each for each in sources if (each.document.kind, each.document.id) == identity)
