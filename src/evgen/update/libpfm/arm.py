"""Edits an `arm_entry_t` table."""

from collections import Counter
from functools import cached_property

from msgspec.structs import replace

from evgen.codegen.libpfm import arm_code, arm_entry
from evgen.formats.libpfm import plain_name
from evgen.update.libpfm.editor import Editor
from evgen.update.plan import CannotError, Proposal
from evgen.update.records import Ranking


class ArmEditor(Editor):
    def fix(self, proposal: Proposal) -> bool:
        array, index = self.place(self.row(proposal))
        code = self._free_code(proposal)
        array.set(index, {"code": array.number(index, "code", code, f"{code:#04x}"), "equiv": None})
        return True

    def add(self, proposal: Proposal) -> bool:
        name = self.new_name(proposal)
        self.array.check_free(name)
        code = self._free_code(proposal)
        fields = arm_entry(proposal.truth, name, code, self.table.names)
        after = self._ranking.place(code)
        # The neighbour knows best which modifiers this version of the library has for the core.
        if modmsk := self.array.written(max(after, 0), "modmsk"):
            fields["modmsk"] = modmsk
        else:
            fields.pop("modmsk", None)
        self.array.insert(after, fields, (code, name))
        return True

    def new_name(self, proposal: Proposal) -> str:
        return plain_name(proposal.truth.name)

    def _free_code(self, proposal: Proposal) -> int:
        code = arm_code(proposal.pmu, replace(proposal.truth, encoding=proposal.expected))
        if code is None:
            raise CannotError("the encoding does not fit the core's event field")
        if self._uses[code] > 1:
            raise CannotError("another entry has the number, and libpfm4's validator allows only one")
        return code

    @cached_property
    def _codes(self) -> dict[int, int]:
        """Each entry's number, once all is mended. Aliases are left out."""
        rows = (row for row in self.table.rows if not row.event.alias_of)
        codes = {self.array.index(row.entry): row.event.code for row in rows}
        mended = (each for each in self.proposals if each.action == "fix")
        return codes | {self.array.index(self.row(each).entry): each.expected.code for each in mended}

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self._codes)

    @cached_property
    def _uses(self) -> Counter[int]:
        return Counter(
            [*self._codes.values(), *(e.expected.code for e in self.proposals if e.action == "add")]
        )
