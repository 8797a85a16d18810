"""Reads an edited header as the library would, to see that it changes what was meant, and nothing else."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evgen import layouts
from evgen.encoding import Encoding
from evgen.formats.libpfm import name_key
from evgen.ingest.libpfm import Header, Table, arm, intel
from evgen.ingest.libpfm.c_source import Source
from evgen.ingest.libpfm.rows import Row
from evgen.update.libpfm.editor import NEW_LAYOUT
from evgen.update.plan import Wish


def is_for(table: Table, wish: Wish) -> bool:
    return (table.array.span.line, table.snapshot.cpu.id) == (wish.table.line, wish.pmu.id)


def refusals(header: Header, content: bytes, wishes: Sequence[Wish]) -> list[tuple[Wish, str]]:
    """The wishes to withdraw, each with the reason; none if `content` is right."""
    return _Outcome(header, content, wishes).refusals() if wishes else []


class _Outcome:
    def __init__(self, header: Header, content: bytes, wishes: Sequence[Wish]) -> None:
        self._tables, self._wishes = header.tables, wishes
        source = Source(header.source.path, content)
        source.check_syntax()
        reader = intel.Tables(source, "")
        self._encodings = [_encodings(source, reader, table) for table in header.tables]

    def _holds(self, wish: Wish) -> bool:
        """Whether the event now encodes as it should."""
        found = self._after(wish).get(name_key(wish.event.name), [])
        right = wish.pmu.config(replace(wish.truth, encoding=wish.expected))
        configs = (wish.pmu.config(replace(wish.truth, encoding=each)) for each in found)
        return wish.expected in found or (right is not None and right in configs)

    def refusals(self) -> list[tuple[Wish, str]]:
        checked = [each for each in self._wishes if each.action in ("fix", "add")]
        if failed := [each for each in checked if not self._holds(each)]:
            return [(each, NEW_LAYOUT) for each in failed]
        harmed = list(self._harmed())
        # An array of unit masks is the only thing that entries have in common.
        shared = {_umasks(row) for row in harmed}
        culprits = [each for each in self._wishes if any(_umasks(row) in shared for row in self._rows(each))]
        reason = "the edit would also change another event, which shares its entry or its unit masks"
        return [(each, reason) for each in culprits or self._wishes] if harmed else []

    def _after(self, wish: Wish) -> dict[str, list[Encoding]]:
        return next(
            after for table, after in zip(self._tables, self._encodings, strict=True) if is_for(table, wish)
        )

    def _rows(self, wish: Wish) -> Iterator[Row]:
        """Those of the entry that the wish touches."""
        family = name_key(wish.event.name).partition(".")[0]
        rows = (row for table in self._tables if is_for(table, wish) for row in table.rows)
        return (row for row in rows if name_key(row.event.name).partition(".")[0] == family)

    def _harmed(self) -> Iterator[Row]:
        """The events that were to stay as they are, and do not."""
        for table, after in zip(self._tables, self._encodings, strict=True):
            line, cpu = table.array.span.line, table.snapshot.cpu.id
            own = [each for each in self._wishes if each.table.line == line and cpu in each.pmus]
            meant = {each.event.name for each in own if each.action in ("fix", "remove")}
            # A table's own unit masks, which no vendor lists, follow a mended event number.
            moves = {(name_key(e.event.name).partition(".")[0], e.event.code, e.expected.code) for e in own}
            for row in table.rows:
                event = row.event
                if event.name in meant or "equiv" in event.details:
                    continue
                now, family = after.get(name_key(event.name), []), name_key(event.name).partition(".")[0]
                followed = any(
                    (family, event.code, each.code) in moves and each.code != event.code for each in now
                )
                if event.encoding not in now and not followed:
                    yield row


def _encodings(source: Source, reader: intel.Tables, table: Table) -> dict[str, list[Encoding]]:
    array, cpu = source.variables[table.array.name], table.snapshot.cpu
    if table.names.is_arm:
        rows = arm.rows(source, array, cpu, "")
    else:
        enum = table.descriptor.enum if table.descriptor else f"PFM_PMU_INTEL_{table.names.pmu.upper()}"
        rows = reader.rows(array, layouts.with_driver(cpu, table.snapshot.units[0]), enum)
    found: dict[str, list[Encoding]] = {}
    for row in rows:
        if isinstance(row, Row):
            found.setdefault(name_key(row.event.name), []).append(row.event.encoding)
    return found


def _umasks(row: Row) -> object:
    field = row.entry.fields.get("umasks")
    return field.node.text if field else row.entry.span
