"""The events of an `intel_x86_entry_t` table: one for each unit mask, or for an entry that has none."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from evgen.formats import libpfm
from evgen.formats.c_source import CFile, Initializer, Variable, text
from evgen.formats.c_values import Values
from evgen.formats.libpfm import intel_encoder as encoder
from evgen.formats.libpfm.events import DefinedEvent, Encoded, Unusable, name_fault, name_of, one_line
from evgen.formats.libpfm.intel_encoder import Family, Flag, Result, Umask, Umasks
from evgen.model import Event, Origin, Unit
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding, unpack
from evgen.system.errors import InputError

MAX_EVENTS = 200_000  # entries can share one array of unit masks, so a small file can hold very many

_CONTROL_BITS = 0x53 << 16  # user, kernel, interrupt and enable, which perf_events sets itself


class IntelReader:
    """Reads the tables of one header. Each array of unit masks is read once, however many CPUs it serves."""

    def __init__(self, source: CFile, document: str) -> None:
        self._source, self._document = source, document
        self._values = Values(source, encoder.CONSTANTS)
        self._arrays: dict[str, list[Umask]] = {}

    def rows(self, array: Variable, unit: Unit, enum: str) -> Iterator[DefinedEvent | Unusable]:
        """The events of the PMU whose `PFM_PMU_*` value is `enum`. `unit` has the kernel's format."""
        families, total = [], 0
        for entry in self._source.entries(array):
            if _is_for(entry, "model", enum):
                family, out_of_reach = self._family(entry, enum)
                families.append(family)
                yield from out_of_reach
                if (total := total + len(family.umasks.all) + len(out_of_reach)) > MAX_EVENTS:
                    raise InputError(self._source.path, f"more than {MAX_EVENTS:,} events", entry.span.line)
        first = {family.name.upper(): family for family in reversed(families)}
        for family in families:
            if not family.umasks.all:
                yield self._row(family, None, first, unit)
            for umask in family.umasks.all:
                yield self._row(family, umask, first, unit)

    def encoder(self, array: Variable, enum: str) -> Callable[[Sequence[str]], Encoded | None]:
        """Encodes an entry's name with any unit masks and modifiers; None if the library refuses them."""
        entries = (each for each in self._source.entries(array) if _is_for(each, "model", enum))
        families = [self._family(each, enum)[0] for each in entries]
        first = {family.name.upper(): family for family in reversed(families)}

        def encode(words: Sequence[str]) -> Encoded | None:
            family = first.get(words[0].upper())
            if family and family.equiv:
                words = [*encoder.split_attributes(family.equiv), *words[1:]]
                family = first.get(words[0].upper())
            if family is None:
                return None
            try:
                result = encoder.encode(family, words[1:])
            except encoder.RefusedError:
                return None
            names = (family.name, *(each.name for each in result.umasks))
            return Encoded((result.register, *result.extra.values()), names)

        return encode

    def _row(
        self, family: Family, umask: Umask | None, first: Mapping[str, Family], unit: Unit
    ) -> DefinedEvent | Unusable:
        own = umask or family
        printed = f"{family.name}.{umask.name}" if umask else family.name
        try:
            target, result = _resolve(family, umask, first)
        except encoder.RefusedError as error:
            # Without a unit mask of its own for this CPU, an entry is another CPU's.
            excused = umask is None or (family.flags | own.flags) & Flag.NO_AUTOENCODE
            is_fault = not (excused and isinstance(error, encoder.IncompleteError))
            return Unusable(printed, str(error), own.entry.span.line, is_fault)
        masks = [each.cntmsk for each in (own, *result.umasks) if each is not family]
        cntmsk = next(filter(None, [*masks, family.cntmsk, target.cntmsk]), 0)
        event = Event(
            _name(family, umask, first),
            _encoding(result, unit),
            (Origin(self._document, line=own.entry.span.line),),
            unit=unit.name,
            mnemonic=printed,
            summary=own.summary,
            counters=Counters.from_mask(cntmsk) if cntmsk else None,
            precise="able" if any(each.flags & Flag.PEBS for each in (own, *result.umasks)) else "no",
            alias_of=_equivalent(family, umask) or None,
            modifier=result.assumed,
        )
        return DefinedEvent(event, family.entry, umask.entry if umask else None)

    def _family(self, entry: Initializer, enum: str) -> tuple[Family, list[Unusable]]:
        """The entry, and the faults in its count of unit masks."""
        values = self._values
        name = name_of(self._source, values, entry, "name")
        umasks, count = self._umasks(entry), values.number(entry, "numasks", 32)
        faults = [
            Unusable(f"{name}.{each.name}", "`numasks` stops short of this unit mask", each.entry.span.line)
            for each in umasks[count:]
        ]
        if count > len(umasks):
            reason = f"`numasks` is {count}, but there are {len(umasks)} unit masks"
            faults.append(Unusable(name, reason, entry.span.line))
        family = Family(
            entry,
            name,
            summary=one_line(values.string(entry, "desc")),
            equiv=values.string(entry, "equiv"),
            code=values.number(entry, "code", 32),
            cntmsk=values.number(entry, "cntmsk"),
            flags=values.number(entry, "flags", 32),
            groups=values.number(entry, "ngrp", 16),
            umasks=Umasks([each for each in umasks[:count] if _is_for(each.entry, "umodel", enum)]),
        )
        return family, faults

    def _umasks(self, entry: Initializer) -> list[Umask]:
        field = entry.fields.get("umasks")
        if field is None or (name := text(field.node)) in ("NULL", "0"):
            return []
        if name not in self._arrays:
            array = self._source.variables.get(name)
            if array is None or array.type != "intel_x86_umask_t":
                raise self._source.refuse(field.node, f"the file has no array of unit masks {name[:80]!r}")
            self._arrays[name] = [self._umask(each) for each in self._source.entries(array)]
        return self._arrays[name]

    def _umask(self, entry: Initializer) -> Umask:
        values = self._values
        return Umask(
            entry,
            name_of(self._source, values, entry, "uname"),
            summary=one_line(values.string(entry, "udesc")),
            equiv=values.string(entry, "uequiv"),
            code=values.number(entry, "ucode"),
            cntmsk=values.number(entry, "ucntmsk"),
            flags=values.number(entry, "uflags", 32),
            group=values.number(entry, "grpid", 16) & 0xFF,
        )


def _is_for(entry: Initializer, field: str, enum: str) -> bool:
    return field not in entry.fields or text(entry.fields[field].node) in ("0", enum)


def _resolve(family: Family, umask: Umask | None, first: Mapping[str, Family]) -> tuple[Family, Result]:
    """The entry that the library really encodes, and the result."""
    if fault := name_fault(family.name) or (umask and name_fault(umask.name, is_umask=True)):
        raise encoder.RefusedError(fault)
    if not family.equiv:
        return family, encoder.encode(family, [umask] if umask else [])
    name, *attributes = encoder.split_attributes(family.equiv)
    if (target := first.get(name.upper())) is None:
        raise encoder.RefusedError(f"`equiv` names {name!r}, which the table lacks")
    return target, encoder.encode(target, [*attributes, umask.name] if umask else attributes)


def _equivalent(family: Family, umask: Umask | None) -> str:
    """What the event is an alias of, as a user would type it; empty if it is none."""
    if umask and (family.equiv or umask.equiv):
        return f"{family.equiv or family.name}:{umask.equiv or umask.name}"
    return family.equiv


def _name(family: Family, umask: Umask | None, first: Mapping[str, Family]) -> str:
    """EVENT.UMASK, without what the generator adds to a name to fit it into a table."""
    name = family.name
    has_msr = family.flags & (Flag.FRONTEND | Flag.NHM_OFFCORE)
    if has_msr and (whole := libpfm.split_from(name)) and whole.upper() in first:
        name = whole
    return name if umask is None or umask.name == libpfm.DEFAULT_UMASK else f"{name}.{umask.name}"


def _encoding(result: Result, unit: Unit) -> Encoding:
    """The register's bits under the kernel's terms; any that have no term stay together as `config`."""
    terms, rest = unpack(result.register & ~_CONTROL_BITS, unit.format)
    return Encoding(**result.extra, **terms, config=rest)
