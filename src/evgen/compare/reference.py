"""What the workspace knows of a CPU, and how far each fact counts against one table."""

from collections.abc import Sequence
from enum import Enum, auto

from evgen.formats.table import DEFAULT_RANK, VENDOR_KINDS, traits_of
from evgen.model import Event, Origin, Pmu, Snapshot
from evgen.model.event import was_corrected
from evgen.model.naming import natural_key
from evgen.vendors import vendor_of


class Precedence(Enum):
    """Of a source, beside the table under audit."""

    ABOVE = auto()  # its word decides
    BELOW = auto()  # it can agree or disagree, but proves nothing
    ITSELF = auto()  # it is the table


class Reference:
    def __init__(self, pmu: Pmu, audited: Snapshot, rank: Sequence[str]) -> None:
        self.pmu = pmu
        precedences = _precedences(pmu.sources, audited, [*rank, *DEFAULT_RANK])
        self.above = [source for source, precedence in precedences if precedence is Precedence.ABOVE]
        self.others = [source for source, precedence in precedences if precedence is not Precedence.ITSELF]
        # The merge puts first the origin that decided, and of two revisions the later one decides.
        self._documents = {
            document: precedence
            for source, precedence in reversed(precedences)
            for document in {event.origins[0].document for event in source.events}
        }
        # Another document of the same kind, such as Intel's experimental list, adds to the table.
        kind, document = audited.document.kind, audited.document.id
        lists = [
            each
            for each in self.above
            if each.document.kind != kind or each.document.id == document or kind not in VENDOR_KINDS
        ]
        self._listed_units = {unit.name for source in lists for unit in source.units}
        self._lists = {event.origins[0].document for source in lists for event in source.events}
        by_vendor = (each for each in self.above if each.document.kind in VENDOR_KINDS)
        self._vendors = {event.origins[0].document for source in by_vendor for event in source.events}
        vendor = vendor_of(pmu.cpu)
        # Other projects' tables. Where the vendor has no list, none is nearer to the truth than another.
        copies = [each for each in self.others if each.document.kind not in (kind, *VENDOR_KINDS)]
        is_unlisted = not vendor.has_list(pmu.cpu)
        self.peers = [each for each in copies if is_unlisted and each.document.kind not in rank]
        # One tool's own name, such as oprofile's FLOPS, need not mean what another's does.
        loose = [each for each in copies if traits_of(each.document).invents_names and not vendor.by_number]
        loose += self.peers
        self._undecisive = {event.origins[0].document for source in loose for event in source.events}

    def precedence(self, event: Event) -> Precedence:
        if _correction(event):
            return Precedence.ABOVE
        return self._documents.get(event.origins[0].document, Precedence.ABOVE)

    def decides(self, event: Event) -> bool:
        """Whether an entry that differs from the event is thereby wrong."""
        return self.precedence(event) is Precedence.ABOVE and evidence(event).document not in self._undecisive

    def is_vendors(self, event: Event) -> bool:
        """Whether the event is as a vendor's list has it, and that list outranks the table."""
        return event.origins[0].document in self._vendors

    def knows(self, event: Event) -> bool:
        """Whether the event is one of the CPU's by some other word than the table's own."""
        exists = not event.withheld or bool(event.absent_on)
        return exists and self.precedence(event) is not Precedence.ITSELF

    def lists_unit(self, unit: str) -> bool:
        """Whether a higher source says which events the unit has."""
        return unit in self._listed_units

    def demands(self, event: Event) -> bool:
        """Whether a complete table has the event."""
        return event.origins[0].document in self._lists or _correction(event) is event.origins[0]


def evidence(event: Event) -> Origin:
    """The place that settles what the event is."""
    return _correction(event) or event.origins[0]


def _correction(event: Event) -> Origin | None:
    return event.origins[-1] if was_corrected(event) else None


def _precedences(
    sources: Sequence[Snapshot], audited: Snapshot, kinds: Sequence[str]
) -> list[tuple[Snapshot, Precedence]]:
    """`sources` are ranked, so for a table that is among them their order tells."""
    own = next((index for index, source in enumerate(sources) if _is_same(source, audited)), None)
    if own is not None:
        precedences = (
            [Precedence.ABOVE] * own + [Precedence.ITSELF] + [Precedence.BELOW] * (len(sources) - own - 1)
        )
        return list(zip(sources, precedences, strict=True))
    return [
        (each, Precedence.ABOVE if _outranks(each, audited, kinds) else Precedence.BELOW) for each in sources
    ]


def _is_same(source: Snapshot, audited: Snapshot) -> bool:
    # The digest does not cover the files that a table includes.
    same_file = source.document.sha256 == audited.document.sha256
    return same_file and [each.encoding for each in source.events] == [
        each.encoding for each in audited.events
    ]


def _outranks(source: Snapshot, audited: Snapshot, kinds: Sequence[str]) -> bool:
    """An ingested document decides over an edited copy of itself, but not over its later revision."""
    ours, theirs = source.document, audited.document
    if ours.kind != theirs.kind:
        return kinds.index(ours.kind) < kinds.index(theirs.kind)
    return natural_key(ours.revision or "") >= natural_key(theirs.revision or "") or not ours.revision
