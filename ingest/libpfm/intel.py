"""The events of an `intel_x86_entry_t` table: one for each unit mask, or for an entry that has none."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from evgen.formats import libpfm
from evgen.formats.c_source import Variable
from evgen.formats.c_values import Values
from evgen.formats.libpfm import intel_encoder as encoder
from evgen.formats.libpfm.events import DefinedEvent, Encoded, Row, name_fault
from evgen.formats.libpfm.intel_encoder import Family, Flag, Result, Umask
from evgen.ingest.libpfm import flags, uncore
from evgen.ingest.libpfm.entries import Entries
from evgen.ingest.libpfm.families import Families
from evgen.model import Event, Origin, Unit
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding, unpack

_CONTROL_BITS = 0x53 << 16  # user, kernel, interrupt and enable, which perf_events sets itself


class IntelReader(Families):
    def __init__(self, entries: Entries, document: str) -> None:
        super().__init__(entries, Values(entries.source, encoder.CONSTANTS))
        self._document = document

    def rows(self, array: Variable, unit: Unit, enum: str) -> Iterator[Row]:
        """The events of the PMU whose `PFM_PMU_*` value is `enum`. `unit` has the kernel's format."""
        families, faults = self.read(array, enum)
        yield from faults
        first = {family.name.upper(): family for family in reversed(families)}
        for family in families:
            yield from (self._row(family, umask, first, unit) for umask in family.choices)
            yield from flags.defaults(family)
            yield from flags.fixed(family) if unit.format else ()  # Nehalem's uncore numbers them otherwise
            if unit.kind == "core":
                yield from flags.modifiers(family, self.values, unit)
                yield from () if self.entries.damage else flags.precise(family)
        general = [each for each in families if flags.is_general(each) and not each.equiv]
        yield from flags.missing_modifiers([(each.name, each.entry) for each in general])

    def encoder(self, array: Variable, enum: str) -> Callable[[Sequence[str]], Encoded | None]:
        """Encodes an entry's name with any unit masks and modifiers; None if the library refuses them."""
        families, _ = self.read(array, enum)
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

    def _row(self, family: Family, umask: Umask | None, first: Mapping[str, Family], unit: Unit) -> Row:
        own = umask or family
        printed = f"{family.name}.{umask.name}" if umask else family.name
        try:
            target, result = _resolve(family, umask, first)
        except encoder.RefusedError as error:
            return self.refused(printed, family, umask, error)
        masks = [each.cntmsk for each in (own, *result.umasks) if each is not family]
        cntmsk = next(filter(None, [*masks, family.cntmsk, target.cntmsk]), 0)
        is_core = unit.kind == "core"
        encoding = _encoding(result, unit) if is_core else uncore.encoding(result, unit)
        event = Event(
            _name(family, umask, first),
            encoding,
            (Origin(self._document, line=own.entry.span.line),),
            unit=unit.name,
            mnemonic=printed,
            summary=own.summary,
            counters=Counters.from_mask(cntmsk) if cntmsk else None,
            precise="able" if any(each.flags & Flag.PEBS for each in (own, *result.umasks)) else "no",
            alias_of=_equivalent(family, umask) or None,
            modifier=result.assumed if is_core else uncore.open_term(target, result, encoding),
        )
        return DefinedEvent(event, family.entry, *((umask.entry, umask.group) if umask else ()))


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
