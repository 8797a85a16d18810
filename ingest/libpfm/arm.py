"""The events of an `arm_entry_t` table."""

from collections.abc import Callable, Iterator, Sequence

from evgen.formats.c_source import CFile, Variable
from evgen.formats.c_values import Values
from evgen.formats.libpfm.events import DefinedEvent, Encoded, Unusable, name_fault, name_of, one_line
from evgen.model import Cpu, Event, Origin
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.vendors.arm import arch_events


def rows(source: CFile, array: Variable, cpu: Cpu, document: str) -> Iterator[DefinedEvent | Unusable]:
    values = Values(source, {})
    named = [(name_of(source, values, entry, "name"), entry) for entry in source.entries(array)]
    first = {name.upper(): entry for name, entry in reversed(named)}
    for name, entry in named:
        code, summary = values.number(entry, "code", 32), one_line(values.string(entry, "desc"))
        if fault := name_fault(name):
            yield Unusable(name, fault, entry.span.line)
            continue
        # The library takes the code of the entry that `equiv` names, and follows no further `equiv`.
        if equiv := values.string(entry, "equiv"):
            target = first.get(equiv.replace(".", ":").partition(":")[0].upper())
            if target is None:
                yield Unusable(name, f"`equiv` names {equiv!r}, which the table lacks", entry.span.line)
                continue
            code = values.number(target, "code", 32)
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
