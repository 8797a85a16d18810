"""Reads an edited header as the library would, to see that it changes what was meant, and nothing else."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from evgen.formats.libpfm import name_key
from evgen.formats.libpfm.rows import Row
from evgen.ingest.libpfm import Header, View, reread
from evgen.model import Event
from evgen.model.encoding import Encoding
from evgen.update.edits import Edit, apply
from evgen.update.libpfm.editor import NEW_LAYOUT
from evgen.update.plan import Wish

_HARMFUL = "the edit would also change another event, which shares its entry or its unit masks"


def is_for(table: View, wish: Wish) -> bool:
    return (table.array.span.line, table.snapshot.cpu.id) == (wish.table.line, wish.pmu.id)


class Outcome:
    def __init__(self, header: Header, edits: Sequence[Edit]) -> None:
        self._header, self._tables, self._edits = header, header.views, edits

    @cached_property
    def _encodings(self) -> list[dict[str, list[Encoding]]]:
        """Of each table's events, by name."""
        views = reread(self._header, apply(self._header.source.content, self._edits))
        return [_by_name(events) for events in views]

    def holds(self, wish: Wish) -> bool:
        """Whether the event now encodes as it should."""
        index = next(index for index, table in enumerate(self._tables) if is_for(table, wish))
        found = self._encodings[index].get(name_key(wish.event.name), [])
        right = wish.pmu.config(replace(wish.truth, encoding=wish.expected))
        configs = (wish.pmu.config(replace(wish.truth, encoding=each)) for each in found)
        return wish.expected in found or (right is not None and right in configs)

    def refusals(self, wishes: Sequence[Wish]) -> list[tuple[Wish, str]]:
        """Those of the wishes behind the edits that must be withdrawn, each with the reason."""
        if failed := [each for each in wishes if each.action in ("fix", "add") and not self.holds(each)]:
            return [(each, NEW_LAYOUT) for each in failed]
        # An array of unit masks is the only thing that entries have in common.
        harmed = {_umasks(row) for row in self._harmed(wishes)} if wishes else set()
        if not harmed:
            return []
        families = {
            _family(row.event) for table in self._tables for row in table.rows if _umasks(row) in harmed
        }
        culprits = [each for each in wishes if _family(each.event) in families]
        return [(each, _HARMFUL) for each in culprits or wishes]

    def _harmed(self, wishes: Sequence[Wish]) -> Iterator[Row]:
        """The events that were to stay as they are, and do not."""
        for table, after in zip(self._tables, self._encodings, strict=True):
            line, cpu = table.array.span.line, table.snapshot.cpu.id
            own = [each for each in wishes if each.table.line == line and cpu in each.pmus]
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


def _umasks(row: Row) -> object:
    field = row.entry.fields.get("umasks")
    return field.node.text if field else row.entry.span
