"""Edits an `intel_x86_entry_t` table and its arrays of unit masks."""

import re
from functools import cached_property, reduce
from operator import and_, or_

from msgspec.structs import replace

from evgen.codegen.libpfm.intel import counter_mask
from evgen.codegen.libpfm.intel_names import obstacle
from evgen.codegen.text import c_string
from evgen.encoding import Config
from evgen.formats.libpfm import name_key, split_name
from evgen.ingest.libpfm.intel_encoder import Flag
from evgen.ingest.libpfm.rows import Row
from evgen.update.libpfm import registers
from evgen.update.libpfm.arrays import Array, with_flag
from evgen.update.libpfm.editor import NEW_LAYOUT, Editor
from evgen.update.libpfm.intel_additions import Additions
from evgen.update.plan import CannotError, Wish

_MSR = Flag.NHM_OFFCORE | Flag.FRONTEND
_OVERRIDE = "INTEL_X86_CODE_OVERRIDE"
_UMASK_FIELDS = ("uname", "udesc", "ucode", "uflags", "ucntmsk", "modhw")


class IntelEditor(Editor):
    def fix(self, wish: Wish) -> bool:
        row, config = self.row(wish), self._config(wish)
        array, index = self.place(row)
        entry = self.array.index(row.entry)
        if "equiv" in row.event.details:
            changes = self._alias_changes(wish, row, config)
        else:
            old_code = self.arrays.number(self.array, entry, "code")
            code = self._entry_code(row, config, old_code)
            changes = self._umask_changes(wish, row, config, code) if row.umask else {}
            if code != old_code:
                written = registers.rewritten(self.array, entry, "code", old_code, code)
                self.array.set(entry, {"code": written}, ("name", "desc", "code"))
        # A unit mask that leaves its entry's event number leaves its counters too.
        if (
            wish.wrong_counters
            and _OVERRIDE in (changes.get("uflags") or "")
            and not self._flags(row) & Flag.CODE_OVERRIDE
        ):
            mask = counter_mask(wish.truth, wish.pmu.units[wish.truth.unit])
            changes["ucntmsk"] = self.array.number(entry, "cntmsk", mask, "0x0ull")
        array.set(index, changes, _UMASK_FIELDS)
        return True

    def add(self, wish: Wish) -> bool:
        self._additions.add(wish, self._config(wish))
        return True

    def finish(self) -> None:
        self._additions.finish()
        for entry in range(len(self.array.entries)):
            count = self.array.written(entry, "numasks")
            if count.isdecimal() and (array := self.umasks(entry)) and array.records.growth:
                self.array.set(entry, {"numasks": str(int(count) + array.records.growth)})

    def remove(self, wish: Wish) -> bool:
        row = self.row(wish)
        if row.umask:
            array, index = self.place(row)
            flags = {each: self.arrays.number(array, each, "uflags") for each in array.kept()}
            own = flags.pop(index, 0)
            loses_pebs = own & ~reduce(or_, flags.values(), 0) & Flag.PEBS
            is_combined = self.arrays.number(self.array, self.array.index(row.entry), "ngrp") > 1
            if own & Flag.DFL or len(flags) < 2 or loses_pebs or is_combined:
                raise CannotError(NEW_LAYOUT)
        return super().remove(wish)

    def new_name(self, wish: Wish) -> str:
        row, (family, umask) = self.row(wish), split_name(wish.truth.name)
        if row.umask is None and umask is None:
            return family
        if row.umask and umask and family.upper() == self.array.names[self.array.index(row.entry)]:
            return umask
        raise CannotError("the vendor's name belongs to another entry, and an alias cannot lead there")

    @cached_property
    def _additions(self) -> Additions:
        return Additions(self)

    @cached_property
    def _fixes(self) -> dict[int, Config]:
        """What each wrong unit mask is to encode, by the identity of its row."""
        wrong = (each for each in self.wishes if each.action == "fix")
        configs = {id(self.row(e)): e.pmu.config(replace(e.truth, encoding=e.expected)) for e in wrong}
        return {row: config for row, config in configs.items() if config}

    def _alias_changes(self, wish: Wish, row: Row, config: Config) -> dict[str, str | None]:
        """An alias of another event gets a code of its own. A load-latency threshold must stay an alias."""
        array, index = self.place(row)
        entry, alias = self.array.index(row.entry), array.string(index, array.alias_field)
        if "ldlat" in wish.expected and "ldlat=" in alias:
            threshold = f"ldlat={wish.expected['ldlat']}"
            return {array.alias_field: c_string(re.sub(r"ldlat=\w+", threshold, alias))}
        if not row.umask or not alias or config.config1:
            raise CannotError(NEW_LAYOUT)
        overrides = config.config & 0xFF != self.arrays.number(self.array, entry, "code") & 0xFF
        old, new = self.arrays.number(array, index, "ucode"), config.config & ~(0 if overrides else 0xFF)
        return {
            "uequiv": None,
            "ucode": registers.rewritten(array, index, "ucode", old, new),
            "uflags": with_flag(array.written(index, "uflags"), _OVERRIDE, wanted=overrides),
            "modhw": _modhw(array.written(index, "modhw"), 0, new),
        }

    def _config(self, wish: Wish) -> Config:
        event = replace(wish.truth, encoding=wish.expected)
        config = wish.pmu.config(event)
        if (cause := obstacle(event, config, self.table.names)) or config is None:
            raise CannotError(cause)
        return config

    def _entry_code(self, row: Row, config: Config, code: int) -> int:
        """The entry's code changes if the unit masks that take it agree on another, and none is right."""
        if row.umask is None:
            return config.config
        reliant = [
            each
            for each in self.table.rows
            if each.entry is row.entry
            and "equiv" not in each.event.details
            and not self._flags(each) & Flag.CODE_OVERRIDE
        ]
        wanted = [self._fixes[id(each)].config for each in reliant if id(each) in self._fixes]
        is_held = any(id(each) not in self._fixes and not self._follows(each) for each in reliant)
        if self.arrays.number(self.array, self.array.index(row.entry), "flags") & _MSR:
            return wanted[0] if len(set(wanted)) == 1 and not is_held else code
        defaults = [e for e in reliant if id(e) in self._fixes and self._flags(e) & Flag.DFL]
        numbers = {self._fixes[id(each)].config & 0xFF for each in defaults} or {e & 0xFF for e in wanted}
        number = numbers.pop() if len(numbers) == 1 and not is_held else code & 0xFF
        # The library adds the entry's own unit mask bits to every unit mask, so a stray one must go.
        return reduce(and_, wanted, code) & ~0xFF | number

    def _follows(self, row: Row) -> bool:
        """Whether the vendor has no such event: it is the table's own, and goes with its entry's code."""
        return row.event.encoding not in self._listed and name_key(row.event.name) not in self._listed

    @cached_property
    def _listed(self) -> set[object]:
        events = [each for each in self.wishes[0].pmu.emitted() if each.unit == self.table.names.unit]
        return {key for each in events for key in (each.encoding, name_key(each.name))}

    def _flags(self, row: Row) -> int:
        return self.arrays.number(*self.place(row), "uflags")

    def _umask_changes(self, wish: Wish, row: Row, config: Config, code: int) -> dict[str, str | None]:
        array, index = self.place(row)
        entry = self.array.index(row.entry)
        old, flags = self.arrays.number(array, index, "ucode"), self._flags(row)
        is_msr = self.arrays.number(self.array, entry, "flags") & _MSR
        found = wish.pmu.config(row.event) or Config(old & ~0xFF, old >> 8)
        ours, right = (found.config1 << 8, config.config1 << 8) if is_msr else (found.config, config.config)
        stray, lacking = ours & ~right & ~0xFF, right & ~ours & ~0xFF
        if not is_msr:  # the bits that the entry's code no longer gives
            lacking |= right & self.arrays.number(self.array, entry, "code") & ~code & ~0xFF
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
        groups = [self.arrays.number(array, each, "grpid") for each in range(len(array.entries))]
        others = (each for each, group in enumerate(groups) if group != groups[index])
        return reduce(or_, (self.arrays.number(array, each, "ucode") for each in others), 0)


def _modhw(written: str, old: int, new: int) -> str | None:
    """The modifiers that the unit mask presets, and that a user therefore cannot set."""
    for bits, name in registers.MODIFIERS.items():
        if bool(old & bits) != bool(new & bits):
            written = with_flag(written, name, wanted=bool(new & bits)) or ""
    return written or None
