"""Edits an `intel_x86_entry_t` table and its arrays of unit masks."""

import re
from collections.abc import Sequence
from functools import cache, cached_property, reduce
from operator import and_, or_

from msgspec.structs import replace

from evgen.codegen.libpfm import obstacle
from evgen.formats.libpfm import split_name
from evgen.formats.libpfm.events import DefinedEvent
from evgen.formats.libpfm.intel_encoder import Flag
from evgen.formats.text import c_string
from evgen.ingest.libpfm import CpuArray
from evgen.model.encoding import Config, Encoding
from evgen.update.libpfm import registers
from evgen.update.libpfm.arrays import Array, Arrays, with_flag
from evgen.update.libpfm.editor import NEW_LAYOUT, Editor
from evgen.update.libpfm.intel_additions import Additions
from evgen.update.libpfm.intel_counters import Constraints
from evgen.update.plan import CannotError, Proposal

_MSR = Flag.NHM_OFFCORE | Flag.FRONTEND
_MSR_TERMS = {"frontend", "offcore_rsp"}
_OVERRIDE = "INTEL_X86_CODE_OVERRIDE"
_UMASK_FIELDS = ("uname", "udesc", "ucode", "uflags", "ucntmsk", "modhw")


class IntelEditor(Editor):
    def __init__(self, arrays: Arrays, table: CpuArray, proposals: Sequence[Proposal]) -> None:
        super().__init__(arrays, table, proposals)
        self._additions, self._constraints = Additions(self), Constraints(self)
        self._code, self._groups = cache(self._mended_code), cache(self._bits_by_group)

    def fix(self, proposal: Proposal) -> bool:
        row, config = self.row(proposal), self._config(proposal)
        array, index = self.place(row)
        entry = self.array.index(row.entry)
        if row.event.alias_of is not None:
            changes = self._alias_changes(proposal, row, config)
        else:
            code = self._code(entry) if row.umask else config.config
            changes = self._umask_changes(proposal, row, config, code) if row.umask else {}
            self._set_code(entry, code)
        # A unit mask that leaves its entry's event number leaves its counters too.
        leaves = _OVERRIDE in (changes.get("uflags") or "") and not self._flags(row) & Flag.CODE_OVERRIDE
        if leaves and proposal.wrong_counters:
            changes |= self._constraints.of_new_encoding(proposal)
        array.set(index, changes, _UMASK_FIELDS)
        return True

    def constrain(self, proposal: Proposal) -> bool:
        self._constraints.mend(proposal)
        return True

    def add(self, proposal: Proposal) -> bool:
        if proposal.expected in self._regained or self._additions.is_second_name(proposal):
            return False
        self._additions.add(proposal, self._config(proposal))
        return True

    def finish(self) -> None:
        self._additions.finish()
        for entry in range(len(self.array.entries)):
            count = self.array.written(entry, "numasks")
            if count.isdecimal() and (array := self.umasks(entry)) and array.records.growth:
                self.array.set(entry, {"numasks": str(int(count) + array.records.growth)})

    def remove(self, proposal: Proposal) -> bool:
        row = self.row(proposal)
        if row.umask:
            array, index = self.place(row)
            flags = {each: self.arrays.number(array, each, "uflags") for each in array.kept()}
            own = flags.pop(index, 0)
            loses_pebs = own & ~reduce(or_, flags.values(), 0) & Flag.PEBS
            is_combined = self.field(self.array.index(row.entry), "ngrp") > 1
            if own & Flag.DFL or len(flags) < 2 or loses_pebs or is_combined:
                raise CannotError(NEW_LAYOUT)
        return super().remove(proposal)

    def new_name(self, proposal: Proposal) -> str:
        row, (family, umask) = self.row(proposal), split_name(proposal.truth.name)
        if row.umask is None and umask is None:
            return family
        if row.umask and umask and family.upper() == self.array.names[self.array.index(row.entry)]:
            return umask
        raise CannotError("the vendor's name belongs to another entry, and an alias cannot lead there")

    @cached_property
    def _fixes(self) -> dict[int, Config]:
        """What each wrong unit mask is to encode, by the identity of its row."""
        wrong = (each for each in self.proposals if each.action == "fix")
        configs = {id(self.row(e)): e.pmu.config(replace(e.truth, encoding=e.expected)) for e in wrong}
        return {row: config for row, config in configs.items() if config}

    def _alias_changes(self, proposal: Proposal, row: DefinedEvent, config: Config) -> dict[str, str | None]:
        """An alias of another event gets a code of its own. A load-latency threshold must stay an alias."""
        array, index = self.place(row)
        entry, alias = self.array.index(row.entry), array.string(index, array.alias_field)
        if "ldlat" in proposal.expected and "ldlat=" in alias:
            threshold = f"ldlat={proposal.expected['ldlat']}"
            return {array.alias_field: c_string(re.sub(r"ldlat=\w+", threshold, alias))}
        if not row.umask or not alias or config.config1:
            raise CannotError(NEW_LAYOUT)
        overrides = config.config & 0xFF != self.field(entry, "code") & 0xFF
        old, new = self.arrays.number(array, index, "ucode"), config.config & ~(0 if overrides else 0xFF)
        changes = {
            "uequiv": None,
            "ucode": registers.rewritten(array, index, "ucode", old, new),
            "uflags": with_flag(array.written(index, "uflags"), _OVERRIDE, wanted=overrides),
            "modhw": _modhw(array.written(index, "modhw"), 0, new),
        }
        return changes | self._constraints.of_new_encoding(proposal)

    def _config(self, proposal: Proposal) -> Config:
        event = replace(proposal.truth, encoding=proposal.expected)
        config = proposal.pmu.config(event)
        if (cause := obstacle(event, config, self.table.names)) or config is None:
            raise CannotError(cause)
        if (
            proposal.action == "fix"
            and proposal.expected.keys() & _MSR_TERMS - proposal.event.encoding.keys()
        ):
            entry = self.array.index(self.row(proposal).entry)
            if not self.field(entry, "flags") & _MSR:
                raise CannotError("it needs an extra MSR, which libpfm4 sets for a whole entry or not at all")
        return config

    def _mended_code(self, entry: int) -> int:
        """The code changes for the default's sake, or if all the unit masks that take it agree on another."""
        code, reliant = self.field(entry, "code"), self._reliant(entry)
        wrong = [each for each in reliant if id(each) in self._fixes]
        wanted = [self._fixes[id(each)].config for each in wrong]
        is_held = bool(self._holders(entry))
        if self.field(entry, "flags") & _MSR:
            return wanted[0] if len(set(wanted)) == 1 and not is_held else code
        numbers = {self._fixes[id(each)].config & 0xFF for each in wrong if self._flags(each) & Flag.DFL}
        if not numbers and not is_held:
            numbers = {each & 0xFF for each in wanted}
        number = numbers.pop() if len(numbers) == 1 else code & 0xFF
        # The library adds the entry's own unit mask bits to every unit mask, so a stray one must go.
        return reduce(and_, wanted, code) & ~0xFF | number

    def _set_code(self, entry: int, code: int) -> None:
        """The unit masks that are right with the old event number keep it, as their own."""
        old = self.field(entry, "code")
        if code == self.mended_field(entry, "code"):
            return
        self.set_number(entry, "code", code, registers.rewritten(self.array, entry, "code", old, code))
        for row in self._holders(entry) if (old ^ code) & 0xFF else ():
            array, index = self.place(row)
            ucode = self.arrays.number(array, index, "ucode")
            changes = {"uflags": with_flag(array.written(index, "uflags"), _OVERRIDE)}
            if (own := ucode & ~0xFF | old & 0xFF) != ucode:
                changes["ucode"] = registers.rewritten(array, index, "ucode", ucode, own)
            array.set(index, changes, _UMASK_FIELDS)

    @cached_property
    def _regained(self) -> set[Encoding]:
        """What the table's own unit masks encode once their entries have the right number."""
        return {
            row.event.encoding.replace(event=self._code(entry) & 0xFF)
            for entry in self.members
            for row in self._reliant(entry)
            if self.is_unlisted(row)
        }

    def _reliant(self, entry: int) -> list[DefinedEvent]:
        """The unit masks that take the entry's event number."""
        return [e for e in self.members[entry] if e.umask and not self._flags(e) & Flag.CODE_OVERRIDE]

    def _holders(self, entry: int) -> list[DefinedEvent]:
        """The unit masks that take the entry's event number, and are right as they are."""
        return [e for e in self._reliant(entry) if id(e) not in self._fixes and not self.is_unlisted(e)]

    def _flags(self, row: DefinedEvent) -> int:
        return self.arrays.number(*self.place(row), "uflags")

    def _umask_changes(
        self, proposal: Proposal, row: DefinedEvent, config: Config, code: int
    ) -> dict[str, str | None]:
        array, index = self.place(row)
        entry = self.array.index(row.entry)
        old, flags = self.arrays.number(array, index, "ucode"), self._flags(row)
        is_msr = self.field(entry, "flags") & _MSR
        found = proposal.pmu.config(row.event) or Config(old & ~0xFF, old >> 8)
        ours, right = (found.config1 << 8, config.config1 << 8) if is_msr else (found.config, config.config)
        stray, lacking = ours & ~right & ~0xFF, right & ~ours & ~0xFF
        if not is_msr:  # the bits that the entry's code no longer gives
            lacking |= right & self.field(entry, "code") & ~code & ~0xFF
        if (stray | lacking) & self._other_groups(array, index):
            raise CannotError("the wrong bits belong to another group of unit masks, which users combine")
        new = old & ~stray | lacking
        overrides = bool(flags & Flag.CODE_OVERRIDE) or config.config & 0xFF != code & 0xFF
        if overrides and flags & (Flag.DFL | Flag.CODE_OVERRIDE) == Flag.DFL:
            raise CannotError("it is its entry's default, and libpfm4 takes no event number from a default")
        changes: dict[str, str | None] = {}
        if overrides:
            new = new & ~0xFF | config.config & 0xFF
            changes["uflags"] = with_flag(array.written(index, "uflags"), _OVERRIDE)
        if new != old and is_msr:
            changes["ucode"] = registers.rewritten_msr(array, index, new)
        elif new != old:
            changes["ucode"] = registers.rewritten(array, index, "ucode", old, new)
            changes["modhw"] = _modhw(array.written(index, "modhw"), old, new)
        return changes

    def _other_groups(self, array: Array, index: int) -> int:
        own = self.arrays.number(array, index, "grpid")
        return reduce(or_, (bits for group, bits in self._groups(array).items() if group != own), 0)

    def _bits_by_group(self, array: Array) -> dict[int, int]:
        groups: dict[int, int] = {}
        for index in range(len(array.entries)):
            group = self.arrays.number(array, index, "grpid")
            groups[group] = groups.get(group, 0) | self.arrays.number(array, index, "ucode")
        return groups


def _modhw(written: str, old: int, new: int) -> str | None:
    """The modifiers that the unit mask presets, and that a user therefore cannot set."""
    for bits, name in registers.MODIFIERS.items():
        if bool(old & bits) != bool(new & bits):
            written = with_flag(written, name, wanted=bool(new & bits)) or ""
    return written or None
