"""Reads an edited header as the library would, to see that it changes what was meant, and nothing else."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from evgen.formats.libpfm import name_key
from evgen.formats.libpfm.events import DefinedEvent
from evgen.ingest.libpfm import CpuArray, Header, reread
from evgen.model import Event
from evgen.model.encoding import Encoding
from evgen.update.edits import Edit, apply
from evgen.update.libpfm.editor import NEW_LAYOUT
from evgen.update.plan import Proposal

_HARMFUL = "the edit would also change another event, which shares its entry or its unit masks"


def is_for(table: CpuArray, proposal: Proposal) -> bool:
    return (table.array.span.line, table.snapshot.cpu.id) == (proposal.table.line, proposal.pmu.id)


class Outcome:
    def __init__(self, header: Header, edits: Sequence[Edit]) -> None:
        self._header, self._tables, self._edits = header, header.views, edits

    @cached_property
    def _encodings(self) -> list[dict[str, list[Encoding]]]:
        """Of each table's events, by name."""
        views = reread(self._header, apply(self._header.source.content, self._edits))
        return [_by_name(events) for events in views]

    def holds(self, proposal: Proposal) -> bool:
        """Whether the event now encodes as it should."""
        index = next(index for index, table in enumerate(self._tables) if is_for(table, proposal))
        found = self._encodings[index].get(name_key(proposal.event.name), [])
        right = proposal.pmu.config(replace(proposal.truth, encoding=proposal.expected))
        configs = (proposal.pmu.config(replace(proposal.truth, encoding=each)) for each in found)
        return proposal.expected in found or (right is not None and right in configs)

    def refusals(self, proposals: Sequence[Proposal]) -> list[tuple[Proposal, str]]:
        """The proposals that must be withdrawn, each with the reason."""
        if failed := [each for each in proposals if each.action in ("fix", "add") and not self.holds(each)]:
            return [(each, NEW_LAYOUT) for each in failed]
        # An array of unit masks is the only thing that entries have in common.
        harmed = {_umasks(row) for row in self._harmed(proposals)} if proposals else set()
        if not harmed:
            return []
        families = {
            _family(row.event) for table in self._tables for row in table.rows if _umasks(row) in harmed
        }
        culprits = [each for each in proposals if _family(each.event) in families]
        return [(each, _HARMFUL) for each in culprits or proposals]

    def _harmed(self, proposals: Sequence[Proposal]) -> Iterator[DefinedEvent]:
        """The events that were to stay as they are, and do not."""
        for table, after in zip(self._tables, self._encodings, strict=True):
            line, cpu = table.array.span.line, table.snapshot.cpu.id
            own = [each for each in proposals if each.table.line == line and cpu in each.pmus]
            meant = {each.event.name for each in own if each.action in ("fix", "remove")}
            # A table's own unit masks, which no vendor lists, follow a mended event number.
            moves = {(_family(e.event), e.event.code): e.expected.code for e in own if e.action == "fix"}
            for row in table.rows:
                event = row.event
                if event.name not in meant and not event.alias_of:
                    moved = event.encoding.replace(event=moves.get((_family(event), event.code), event.code))
                    if {event.encoding, moved}.isdisjoint(after.get(name_key(event.name), ())):
                        yield row


def _family(event: Event) -> str:
    return name_key(event.name).partition(".")[0]


def _by_name(events: Sequence[Event]) -> dict[str, list[Encoding]]:
    found: dict[str, list[Encoding]] = {}
    for event in events:
        found.setdefault(name_key(event.name), []).append(event.encoding)
    return found


def _umasks(row: DefinedEvent) -> object:
    field = row.entry.fields.get("umasks")
    return field.node.text if field else row.entry.span
