"""The events of a `pme_power_entry_t` table."""

from evgen.formats.c_source import Initializer, Variable
from evgen.formats.c_values import Values
from evgen.formats.libpfm.events import DefinedEvent, Row, Unusable, name_fault, name_of, one_line
from evgen.ingest.libpfm.entries import Entries
from evgen.model import Event, Origin, Unit
from evgen.model.encoding import Encoding


def rows(entries: Entries, array: Variable, unit: Unit, document: str) -> list[Row]:
    values = Values(entries.source, {})

    def row(entry: Initializer) -> Row:
        name = name_of(entries.source, values, entry, "pme_name")
        if fault := name_fault(name):
            return Unusable(name, fault, entry.span.line)
        summary, text = (one_line(values.string(entry, f"pme_{each}_desc")) for each in ("short", "long"))
        event = Event(
            name,
            Encoding(event=values.number(entry, "pme_code")),
            (Origin(document, line=entry.span.line),),
            unit=unit.name,
            mnemonic=name,
            summary=summary,
            description="" if text == summary else text,
        )
        return DefinedEvent(event, entry)

    return entries.read(array, values, row)
