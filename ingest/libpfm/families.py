"""Entries with arrays of unit masks, as Intel's and AMD's tables have them."""

from evgen.formats.c_source import Initializer, Variable, text
from evgen.formats.c_values import Values
from evgen.formats.libpfm.events import Unusable, name_of, one_line
from evgen.formats.libpfm.intel_encoder import Family, Flag, IncompleteError, RefusedError, Umask, Umasks
from evgen.ingest.libpfm.entries import Entries
from evgen.system.errors import InputError

MAX_EVENTS = 200_000  # entries can share one array of unit masks, so a small file can hold very many


class Families:
    """Reads the tables of one header. Each array of unit masks is read once, however many CPUs it serves."""

    umask_type = "intel_x86_umask_t"

    def __init__(self, entries: Entries, values: Values) -> None:
        self.entries, self.values = entries, values
        self._source = entries.source
        self._arrays: dict[str, list[Umask]] = {}

    def read(self, array: Variable, enum: str) -> tuple[list[Family], list[Unusable]]:
        """The entries of the PMU whose `PFM_PMU_*` value is `enum`, and the faults in their `numasks`."""
        families, faults, total = [], [], 0
        for family, umasks, count in self.entries.read(array, self.values, self._family):
            if not self.is_for(family, enum):
                continue
            if (total := total + len(umasks)) > MAX_EVENTS:
                raise InputError(
                    self._source.path, f"more than {MAX_EVENTS:,} events", family.entry.span.line
                )
            own = [each for each in umasks[:count] if self.is_for(each, enum)]
            if self.entries.damage and count and not umasks:  # its only unit masks are lost
                continue
            families.append(family._replace(umasks=Umasks(own)))
            reason = "`numasks` stops short of this unit mask"
            faults += [Unusable(f"{family.name}.{e.name}", reason, e.entry.span.line) for e in umasks[count:]]
            if count > len(umasks) and not self.entries.damage:
                reason = f"`numasks` is {count}, but there are {len(umasks)} unit masks"
                faults.append(Unusable(family.name, reason, family.entry.span.line))
        return families, faults

    def is_for(self, item: Family | Umask, enum: str) -> bool:
        field = item.entry.fields.get("model") or item.entry.fields.get("umodel")
        return field is None or text(field.node) in ("0", enum)

    def refused(self, name: str, family: Family, umask: Umask | None, error: RefusedError) -> Unusable:
        own = umask or family
        # Without a unit mask of its own for this CPU, an entry is another CPU's.
        needs_company = (family.flags | own.flags) & (Flag.NO_AUTOENCODE | Flag.GRP_REQ)
        is_excused = isinstance(error, IncompleteError) and (
            not umask or needs_company or self.entries.damage
        )
        return Unusable(name, str(error), own.entry.span.line, not is_excused)

    def umask(self, entry: Initializer) -> Umask:
        values = self.values
        return Umask(
            entry,
            name_of(self._source, values, entry, "uname"),
            summary=one_line(values.string(entry, "udesc")),
            equiv=values.string(entry, "uequiv"),
            code=values.number(entry, "ucode"),
            cntmsk=values.number(entry, "ucntmsk"),
            flags=values.number(entry, "uflags", 32),
            group=values.number(entry, "grpid", 16) & 0xFF,
            filters=(values.number(entry, "ufilters[0]"), values.number(entry, "ufilters[1]")),
        )

    def _family(self, entry: Initializer) -> tuple[Family, list[Umask], int]:
        values = self.values
        family = Family(
            entry,
            name_of(self._source, values, entry, "name"),
            summary=one_line(values.string(entry, "desc")),
            equiv=values.string(entry, "equiv"),
            code=values.number(entry, "code", 32),
            cntmsk=values.number(entry, "cntmsk"),
            flags=values.number(entry, "flags", 32),
            groups=values.number(entry, "ngrp", 16),
            umasks=Umasks(()),
        )
        count = values.number(entry, "numasks", 32)
        umasks = self._umasks(entry)
        # An array whose every entry was blanked out has the size 0.
        return family, umasks, count or (bool(self.entries.damage) and "umasks" in entry.fields)

    def _umasks(self, entry: Initializer) -> list[Umask]:
        field = entry.fields.get("umasks")
        if field is None or (name := text(field.node)) in ("NULL", "0"):
            return []
        if name not in self._arrays:
            array = self._source.variables.get(name)
            if array is None or array.type != self.umask_type:
                raise self._source.refuse(field.node, f"the file has no array of unit masks {name[:80]!r}")
            self._arrays[name] = self.entries.read(array, self.values, self.umask)
        return self._arrays[name]
