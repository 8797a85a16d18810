"""The events of an `amd64_entry_t` table, as `pfm_amd64_get_encoding` encodes them."""

from collections.abc import Iterator

from evgen.formats.c_source import Initializer, Variable
from evgen.formats.c_values import Values
from evgen.formats.libpfm import intel_encoder as encoder
from evgen.formats.libpfm.events import DefinedEvent, Row, Unusable, name_fault
from evgen.formats.libpfm.intel_encoder import Family, Flag, Umask
from evgen.ingest.libpfm import flags
from evgen.ingest.libpfm.entries import Entries
from evgen.ingest.libpfm.families import Families
from evgen.model import Event, Origin, Unit
from evgen.model.encoding import Encoding

# AMD's groups and defaults work as Intel's do, so its flags take the values of those.
_OMIT, _IBS, _SUPERSEDED = 1 << 28, 1 << 29, 1 << 30
_REVISIONS = [*(f"K8_REV_{each}" for each in "BCDEFG"), *(f"FAM10H_REV_{each}" for each in "BCD")]
_CONSTANTS = {
    "AMD64_FL_NCOMBO": Flag.NCOMBO.value,
    "AMD64_FL_DFL": Flag.DFL.value,
    "AMD64_FL_OMIT": _OMIT,
    "AMD64_FL_IBSFE": _IBS,
    "AMD64_FL_IBSOP": _IBS,
    # A table that serves several revisions of a family is read as the latest sees it.
    "AMD64_NOT_SUPP": _SUPERSEDED,
    **{f"AMD64_FL_{each}": 0 for each in _REVISIONS},
    **{f"AMD64_FL_TILL_{each}": _SUPERSEDED for each in _REVISIONS},
}
_EVENT_BITS, _UMASK_BITS = 12, 8


class AmdReader(Families):
    umask_type = "amd64_umask_t"

    def __init__(self, entries: Entries, document: str) -> None:
        super().__init__(entries, Values(entries.source, _CONSTANTS))
        self._document = document

    def rows(self, array: Variable, unit: Unit) -> Iterator[Row]:
        families, faults = self.read(array, "")
        yield from faults
        yield from flags.missing_modifiers([(each.name, each.entry) for each in families if not each.flags])
        for family in families:
            yield from flags.defaults(family)
            if family.flags & _IBS:
                yield Unusable(family.name, "it starts IBS, and no counter", family.entry.span.line, False)
            else:
                yield from (self._row(family, umask, unit) for umask in family.choices)

    def is_for(self, item: Family | Umask, enum: str) -> bool:
        return not item.flags & _SUPERSEDED

    def umask(self, entry: Initializer) -> Umask:
        umask = super().umask(entry)
        is_optional = umask.flags & (_OMIT | Flag.DFL) == _OMIT
        return umask._replace(code=umask.code << 8, flags=umask.flags | Flag.GRP_DFL_NONE * is_optional)

    def _row(self, family: Family, umask: Umask | None, unit: Unit) -> Row:
        own, name = umask or family, f"{family.name}.{umask.name}" if umask else family.name
        try:
            if fault := name_fault(family.name) or (umask and name_fault(umask.name, is_umask=True)):
                raise encoder.RefusedError(fault)
            mask = encoder.encode(family._replace(code=0), [umask] if umask else []).register >> 8
        except encoder.RefusedError as error:
            return self.refused(name, family, umask, error)
        if family.code >> _EVENT_BITS or mask >> _UMASK_BITS:
            reason = f"it keeps only {_EVENT_BITS} bits of a code and {_UMASK_BITS} of a unit mask"
            return Unusable(name, reason, own.entry.span.line)
        event = Event(
            name,
            Encoding(event=family.code, umask=mask),
            (Origin(self._document, line=own.entry.span.line),),
            unit=unit.name,
            mnemonic=name,
            summary=own.summary,
        )
        return DefinedEvent(event, family.entry, *((umask.entry, umask.group) if umask else ()))
