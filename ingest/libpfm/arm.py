"""The events of an `arm_entry_t` table."""

from collections.abc import Callable, Iterator, Sequence

from evgen.formats.c_source import Initializer, Variable
from evgen.formats.c_values import Values
from evgen.formats.libpfm.events import DefinedEvent, Encoded, Row, Unusable, name_fault, name_of, one_line
from evgen.ingest.libpfm import flags
from evgen.ingest.libpfm.entries import Entries
from evgen.model import Cpu, Event, Origin
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.vendors.arm import arch_events


def rows(entries: Entries, array: Variable, cpu: Cpu, document: str) -> Iterator[Row]:
    values = Values(entries.source, {})

    def fields(entry: Initializer) -> tuple[str, Initializer, int, str, str]:
        name, code = name_of(entries.source, values, entry, "name"), values.number(entry, "code", 32)
        return name, entry, code, one_line(values.string(entry, "desc")), values.string(entry, "equiv")

    listed = entries.read(array, values, fields)
    codes = {name.upper(): code for name, _, code, *_ in reversed(listed)}
    yield from flags.missing_modifiers([(name, entry) for name, entry, *_, equiv in listed if not equiv])
    for name, entry, code, summary, equiv in listed:
        if fault := name_fault(name):
            yield Unusable(name, fault, entry.span.line)
            continue
        # The library takes the code of the entry that `equiv` names, and follows no further `equiv`.
        if equiv:
            if (target := equiv.replace(".", ":").partition(":")[0].upper()) not in codes:
                yield Unusable(name, f"`equiv` names {equiv!r}, which the table lacks", entry.span.line)
                continue
            code = codes[target]
        is_pseudo_code = code == arch_events.CYCLE_COUNTER_PSEUDO_CODE and cpu.architecture.startswith(
            "armv7"
        )
        event = Event(
            name,
            Encoding(event=code),
            (Origin(document, line=entry.span.line),),
            mnemonic=name,
            summary=summary,
            counters=Counters(fixed=[0]) if is_pseudo_code and "CYCLE" in name.upper() else None,
            alias_of=equiv or None,
        )
        yield DefinedEvent(event, entry)


def encoder(events: Sequence[Event]) -> Callable[[Sequence[str]], Encoded | None]:
    """Encodes an entry's name with any modifiers; None if the table lacks it."""
    first = {
        each.name.upper(): Encoded((each.code,), (each.alias_of or each.name,)) for each in reversed(events)
    }
    return lambda words: first.get(words[0].upper())
