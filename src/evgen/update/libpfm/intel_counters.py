"""Mends the counters of Intel's events: an entry's `cntmsk`, or the `ucntmsk` that supersedes it."""

from collections import Counter
from functools import cache

from evgen.codegen.libpfm import counter_mask
from evgen.formats.libpfm.events import DefinedEvent
from evgen.update.libpfm.editor import Editor
from evgen.update.plan import CannotError, Proposal

_ORDER = ("uname", "udesc", "ucode", "uflags", "ucntmsk")


class Constraints:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._entries, self._field = editor, editor.array, editor.field
        self._wanted = {id(editor.row(e)): _mask(e) for e in editor.proposals if e.action == "constrain"}
        self._entry_mask = cache(self._mended_mask)
        # The validator allows one entry for each code and `cntmsk`.
        self._taken = Counter(
            (self._field(each, "code"), self._field(each, "cntmsk")) for each in editor.members
        )

    def mend(self, proposal: Proposal) -> None:
        row = self._editor.row(proposal)
        entry = self._entries.index(row.entry)
        if not self._own_mask(row) and self._entry_mask(entry) == _mask(proposal):
            self._editor.set_number(entry, "cntmsk", _mask(proposal), self._written(entry, proposal))
        elif row.umask:
            array, index = self._editor.own_place(proposal)
            array.set(index, {"ucntmsk": self._written(entry, proposal)}, _ORDER)
        else:
            raise CannotError("libpfm4's validator allows one entry with this number and these counters")

    def of_new_encoding(self, proposal: Proposal) -> dict[str, str]:
        """The field, if one is needed, for a unit mask that gains an encoding of its own."""
        row = self._editor.row(proposal)
        entry = self._entries.index(row.entry)
        is_right = (self._own_mask(row) or self._field(entry, "cntmsk")) == _mask(proposal)
        return {} if is_right or not proposal.truth.counters else {"ucntmsk": self._written(entry, proposal)}

    def _mended_mask(self, entry: int) -> int | None:
        """The entry's new mask, if the vendor's events that take it agree, and the validator allows it."""
        reliant = (row for row in self._editor.members[entry] if not self._own_mask(row))
        judged = (row for row in reliant if id(row) in self._wanted or not self._editor.is_unlisted(row))
        masks = {self._wanted.get(id(row)) for row in judged}
        mask = masks.pop() if len(masks) == 1 else None
        code = self._editor.mended_field(entry, "code")
        if mask is None or self._taken[code, mask]:
            return None
        self._taken[code, mask] += 1
        return mask

    def _own_mask(self, row: DefinedEvent) -> int:
        return self._editor.arrays.number(*self._editor.place(row), "ucntmsk") if row.umask else 0

    def _written(self, entry: int, proposal: Proposal) -> str:
        return self._entries.number(entry, "cntmsk", _mask(proposal), "0x0ull")


def _mask(proposal: Proposal) -> int:
    return counter_mask(proposal.truth, proposal.pmu.units[proposal.truth.unit])
