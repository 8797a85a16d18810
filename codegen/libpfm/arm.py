"""An `arm_entry_t` for each event and for each of its aliases."""

from collections.abc import Sequence

from evgen.codegen import Omission
from evgen.codegen.libpfm.table import NAME_TAKEN, Fields, PfmEntry, PfmTable, description
from evgen.formats.libpfm import Names, plain_name
from evgen.formats.text import c_string
from evgen.model import Event, Pmu
from evgen.model.encoding import EncodingError, pack

# The architecture's event field, for cores that Linux has no driver for.
_EVENT_FIELD = {"event": "config:0-15"}


def lay_out(pmu: Pmu, names: Names, events: Sequence[Event]) -> PfmTable:
    kept, omitted, taken = [], [], set()
    # A name that needs no change has the first claim to its spelling.
    for event in sorted(events, key=lambda each: plain_name(each.name) != each.name):
        name, number = plain_name(event.name), arm_code(pmu, event)
        if number is None:
            omitted.append(Omission(event.name, "the encoding does not fit the core's event field"))
        elif name.upper() in taken:
            omitted.append(Omission(event.name, NAME_TAKEN))
        else:
            taken.add(name.upper())
            kept.append((number, name, event))

    entries = []
    owners: dict[int, str] = {}  # the validator allows one entry without `equiv` for each code
    for number, name, event in sorted(kept, key=lambda row: row[0]):
        spellings = [name]
        for alias in map(plain_name, event.aliases):
            if alias and alias.upper() not in taken:
                taken.add(alias.upper())
                spellings.append(alias)
        for spelling in spellings:
            entries.append(PfmEntry(arm_entry(event, spelling, number, names, owners.get(number))))
            owners.setdefault(number, spelling)
    return PfmTable(names, entries, {event.name: name for _, name, event in kept}, omitted)


def arm_code(pmu: Pmu, event: Event) -> int | None:
    """The entry's `code`, or None if the event has none."""
    try:
        config, *others = pack(event.encoding, pmu.units[event.unit].format or _EVENT_FIELD)
    except EncodingError:
        return None
    return None if any(others) or config >> 16 else config


def arm_entry(event: Event, name: str, number: int, names: Names, equiv: str | None = None) -> Fields:
    """One entry; with `equiv`, an alias of the entry of that name."""
    fields = {"name": c_string(name)}
    if names.modifiers:
        fields["modmsk"] = f"{names.modifiers}_ATTRS"
    if equiv:
        fields["equiv"] = c_string(equiv)
    return fields | {"code": f"{number:#04x}", "desc": description(event)}
