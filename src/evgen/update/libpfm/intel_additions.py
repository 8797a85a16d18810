"""Adds Intel's events to a table: as unit masks of their family's entry, or in a new entry."""

import re
from functools import cache, cached_property

from evgen.codegen.libpfm import Member, PfmEntry, families, intel_entry, umask_fields
from evgen.formats.c_source import Variable
from evgen.formats.libpfm import split_name
from evgen.formats.libpfm.intel_encoder import Flag
from evgen.formats.text import c_string
from evgen.model.encoding import Config
from evgen.update.commas import space_before
from evgen.update.edits import Edit
from evgen.update.libpfm import registers
from evgen.update.libpfm.arrays import Array, with_flag
from evgen.update.libpfm.editor import NEW_LAYOUT, SHARED, Editor
from evgen.update.plan import CannotError, Proposal
from evgen.update.records import Ranking, sortedness

_MSR_FLAGS = {"INTEL_X86_NHM_OFFCORE": Flag.NHM_OFFCORE, "INTEL_X86_FRONTEND": Flag.FRONTEND}


class Additions:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._entries, self._number = editor, editor.array, editor.arrays.number
        self._homeless: list[Proposal] = []
        proposals = [each for each in editor.proposals if each.action == "add"]
        names = (split_name(each.truth.name) for each in proposals)
        self._wanted = {(family.upper(), umask) for family, umask in names}
        self._ranking = cache(self._ranking_of)
        by_preference = sorted(proposals, key=lambda each: self._entry_of(each) is None)
        self._first = {(each.expected, each.truth.counters): each for each in reversed(by_preference)}

    def is_second_name(self, proposal: Proposal) -> bool:
        """Of Intel's names for one count the table needs one, best in a family that it has."""
        return self._first[proposal.expected, proposal.truth.counters] is not proposal

    def add(self, proposal: Proposal, config: Config) -> None:
        _, umask = split_name(proposal.truth.name)
        if (entry := self._entry_of(proposal)) is None:
            self._homeless.append(proposal)
            return
        array = self._editor.umasks(entry)
        if array is None or umask is None or not array.entries:
            raise CannotError(NEW_LAYOUT)
        member = Member(proposal.truth, config, umask)
        self._check_fits(entry, member)
        # Entries that share their unit masks, as loads and stores do, gain one only together.
        owners = self._editor.owners(array)
        if entry not in owners or any((self._entries.names[e], umask) not in self._wanted for e in owners):
            raise CannotError(SHARED)
        if entry == owners[0]:
            self._insert(proposal, member, entry, array, umask)

    def _entry_of(self, proposal: Proposal) -> int | None:
        return self._entries.by_name.get(split_name(proposal.truth.name)[0].upper())

    def _insert(self, proposal: Proposal, member: Member, entry: int, array: Array, umask: str) -> None:
        array.check_free(umask)
        config = member.config
        code, cntmsk = (self._editor.mended_field(entry, field) for field in ("code", "cntmsk"))
        unit = proposal.pmu.units[proposal.truth.unit]
        fields = umask_fields(member, unit, code, cntmsk, msr=bool(member.msr_flag))
        after, rank = self._position(array, umask, config)
        like = max(after, 0)
        if member.msr_flag:
            own_code = config.config & 0xFF if config.config & 0xFF != code & 0xFF else 0
            fields["ucode"] = registers.rewritten_msr(array, like, config.config1 << 8 | own_code)
        if member.threshold:
            fields["uequiv"] = c_string(f"{self._latency_mask(entry, member)}:ldlat={member.threshold}")
        # The validator wants PEBS on both or neither. An entry is changed only for an event that needs it.
        if proposal.truth.precise == "able" and not self._editor.field(entry, "flags") & Flag.PEBS:
            fields["uflags"] = with_flag(fields["uflags"], "INTEL_X86_PEBS", wanted=False) or "0"
        array.insert(after, fields, rank)
        if proposal.truth.precise == "only":
            for owner in self._editor.owners(array):
                flags = with_flag(self._entries.records.fields(owner).get("flags", ""), "INTEL_X86_PEBS")
                self._entries.set(owner, {"flags": flags})

    def finish(self) -> None:
        """New entries go last, so that every old one keeps its index."""
        if not self._homeless:
            return
        pmu, names = self._homeless[0].pmu, self._editor.table.names
        entries, last = self._entries, len(self._entries.entries) - 1
        field = self._editor.mended_field
        owners = {(field(e, "code"), field(e, "cntmsk")): name for e, name in enumerate(entries.names)}
        for family in families(pmu, names, [each.truth for each in self._homeless])[0]:
            new = intel_entry(
                family, names._replace(array=entries.variable.name), pmu.units[names.unit], owners
            )
            entries.insert(last, self._with_array(new), (0, family.name))

    def _check_fits(self, entry: int, member: Member) -> None:
        flags, code = (self._editor.mended_field(entry, field) for field in ("flags", "code"))
        msr = next((name for name, flag in _MSR_FLAGS.items() if flags & flag), None)
        config = member.config.config
        shares_code = config >> 8 == code >> 8 if msr else not code & ~config & ~0xFF
        if msr != member.msr_flag or not shares_code or self._editor.field(entry, "ngrp") != 1:
            raise CannotError(NEW_LAYOUT)

    def _position(self, array: Array, name: str, config: Config) -> tuple[int, tuple[int, str]]:
        by_name, ranking = self._ranking(array)
        if by_name:
            return ranking.place(name.upper()), (0, name)
        own = (config.config1 or config.config >> 8) & 0xFF
        return ranking.place(own), (own, name)

    def _ranking_of(self, array: Array) -> tuple[bool, Ranking]:
        """By name or by unit mask, whichever order the array keeps better."""
        names = dict(enumerate(array.names))
        codes = {index: self._number(array, index, "ucode") >> 8 & 0xFF for index in names}
        by_name = sortedness([*names.values()]) >= sortedness([*codes.values()])
        return by_name, Ranking(names if by_name else codes)

    def _latency_mask(self, entry: int, member: Member) -> str:
        """A threshold has no field, so it is an alias of the unit mask that takes any."""
        wanted = member.event.encoding.replace(ldlat=0)
        for row in self._editor.table.rows:
            is_open = row.event.modifier == "ldlat" and not row.event.alias_of
            is_same = row.event.encoding.replace(ldlat=0) == wanted
            if is_open and is_same and self._entries.index(row.entry) == entry:
                array, index = self._editor.place(row)
                return array.string(index, "uname")
        raise CannotError("the entry has no unit mask that takes a load-latency threshold")

    def _with_array(self, new: PfmEntry) -> dict[str, str]:
        """The entry's fields, once its unit masks stand above the table."""
        if not new.umasks:
            return new.fields
        arrays, source = self._editor.arrays, self._editor.arrays.source
        name = new.fields["umasks"]
        while name.encode() in self._words:
            name += "_umasks"
        line = arrays.newline
        above = self._last_umasks
        model = arrays[above.name] if above and arrays[above.name].entries else self._entries
        lead = space_before(source.content, model.entries[0].span.start)
        body = b"".join(lead + model.write(umask, 0) + b"," for umask in new.umasks)
        text = b"static const intel_x86_umask_t %s[]={%s%s};" % (name.encode(), body, line)
        at = above.span.end if above else self._entries.variable.span.start
        arrays.additions.append(Edit(at, at, line * 2 + text if above else text + line * 2))
        return new.fields | {"umasks": name, "numasks": f"LIBPFM_ARRAY_SIZE({name})"}

    @cached_property
    def _words(self) -> set[bytes]:
        return set(re.findall(rb"\w+", self._editor.arrays.source.content))

    @cached_property
    def _last_umasks(self) -> Variable | None:
        """The array of unit masks that is nearest above the table."""
        variables, start = self._editor.arrays.source.variables.values(), self._entries.variable.span.start
        above = [each for each in variables if each.type == "intel_x86_umask_t" and each.span.end <= start]
        return above[-1] if above else None
