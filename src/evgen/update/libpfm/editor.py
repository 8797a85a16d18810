"""The changes that are the same for Arm's tables and for Intel's."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

from evgen.codegen.libpfm import description
from evgen.formats.libpfm import name_key
from evgen.formats.libpfm.events import DefinedEvent
from evgen.formats.text import c_string
from evgen.ingest.libpfm import CpuArray
from evgen.update.libpfm.arrays import Array, Arrays, with_flag
from evgen.update.plan import CannotError, Proposal

NEW_LAYOUT = "its entry would have to be laid out anew"
SHARED = "its entry shares its unit masks with another"


class Editor(ABC):
    """A method for each action on one table. It changes nothing if it raises CannotError or returns False."""

    def __init__(self, arrays: Arrays, table: CpuArray, proposals: Sequence[Proposal]) -> None:
        self.arrays, self.table, self.proposals = arrays, table, proposals
        self.array = arrays[table.array.name]
        self._numbers: dict[tuple[int, str], int] = {}
        self._rows = {(row.event.origins, row.event.name): row for row in table.rows}

    @abstractmethod
    def fix(self, proposal: Proposal) -> bool: ...

    @abstractmethod
    def add(self, proposal: Proposal) -> bool: ...

    @abstractmethod
    def new_name(self, proposal: Proposal) -> str:
        """What the entry or unit mask is to be called."""

    def finish(self) -> None:  # noqa: B027
        """Called once, after the last action."""

    def set_number(self, entry: int, field: str, value: int, written: str) -> None:
        self._numbers[entry, field] = value
        self.array.set(entry, {field: written}, ("name", "desc", "code"))

    def field(self, entry: int, name: str) -> int:
        """A number of an entry, as the header has it."""
        return self.arrays.number(self.array, entry, name)

    def mended_field(self, entry: int, name: str) -> int:
        return self._numbers.get((entry, name), self.field(entry, name))

    def row(self, proposal: Proposal) -> DefinedEvent:
        return self._rows[proposal.event.origins, proposal.event.name]

    def place(self, row: DefinedEvent) -> tuple[Array, int]:
        """The unit mask or, if it has none, the entry that stands for the event."""
        array = self.umasks(self.array.index(row.entry)) if row.umask else self.array
        assert array
        return array, array.index(row.umask or row.entry)

    def own_place(self, proposal: Proposal) -> tuple[Array, int]:
        """The event's array and index, for a change that no other event may see."""
        row = self.row(proposal)
        array, index = self.place(row)
        if row.umask and self.owners(array) != [self.array.index(row.entry)]:
            raise CannotError(SHARED)
        return array, index

    def owners(self, umasks: Array) -> list[int]:
        """The entries that have these unit masks, without aliases."""
        return [each for each in self._users[umasks.variable.name] if not self.array.string(each, "equiv")]

    def umasks(self, entry: int) -> Array | None:
        name = self.array.written(entry, "umasks")
        return self.arrays[name] if name in self.arrays.source.variables else None

    def remove(self, proposal: Proposal) -> bool:
        array, index = self.own_place(proposal)
        if array.names[index] in self._alias_targets:
            raise CannotError("another entry is an alias of it")
        array.records.remove(index)
        return True

    def rename(self, proposal: Proposal) -> bool:
        """Users' scripts depend on the old name, so it stays as an alias."""
        array, index = self.own_place(proposal)
        name = self.new_name(proposal)
        if name.upper() in array.by_name:  # as an alias, or the vendor's name would not have led here
            return False
        array.check_free(name)
        alias = array.records.fields(index) | {array.alias_field: c_string(name)}
        if "uflags" in alias:
            alias["uflags"] = with_flag(alias["uflags"], "INTEL_X86_DFL", wanted=False) or "0"
        array.set(index, {array.name_field: c_string(name)})
        array.insert(index, alias, (-1, ""))
        array.claim(name)
        return True

    def reword(self, proposal: Proposal) -> bool:
        array, index = self.own_place(proposal)
        text = description(proposal.truth)
        if c_string(array.string(index, array.text_field)) == text:
            return False
        array.set(index, {array.text_field: text})
        return True

    @cached_property
    def members(self) -> dict[int, list[DefinedEvent]]:
        """Each entry's events, without aliases."""
        members: dict[int, list[DefinedEvent]] = {}
        for row in self.table.rows:
            if not row.event.alias_of:
                members.setdefault(self.array.index(row.entry), []).append(row)
        return members

    def is_unlisted(self, row: DefinedEvent) -> bool:
        """Whether the vendor has no such event: it is the table's own, and goes with its entry's code."""
        return row.event.encoding not in self._listed and name_key(row.event.name) not in self._listed

    @cached_property
    def _listed(self) -> set[object]:
        events = [each for each in self.proposals[0].pmu.emitted() if each.unit == self.table.names.unit]
        return {key for each in events for key in (each.encoding, name_key(each.name))}

    @cached_property
    def _users(self) -> dict[str, list[int]]:
        users: dict[str, list[int]] = {}
        for index in range(len(self.array.entries)):
            users.setdefault(self.array.written(index, "umasks"), []).append(index)
        return users

    @cached_property
    def _alias_targets(self) -> set[str]:
        """Every word of every alias: an entry's name, or a unit mask's."""
        aliases = (row.event.alias_of or "" for row in self.table.rows)
        return {word for alias in aliases for word in alias.upper().replace(".", ":").split(":")}
