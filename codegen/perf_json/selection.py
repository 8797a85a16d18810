"""Which of a PMU's events perf's tables can hold, and why the others are left out."""

import re
from collections.abc import Iterable, Mapping

from evgen.codegen import Omission
from evgen.codegen.perf_json.styles import style_of
from evgen.codegen.perf_json.texts import name_of
from evgen.formats import perf, releases
from evgen.formats.perf import jevents
from evgen.formats.perf.jevents import Jevents
from evgen.model import Cpu, Event, Pmu, Unit
from evgen.model.encoding import Encoding, misfit
from evgen.vendors import vendor_of

# Of a unit that Linux does not drive, only what perf's own keys can say is trusted.
_UNKNOWN_LAYOUT = dict.fromkeys(
    ("event", *perf.SELECTORS.values(), *perf.TERMS.values(), *perf.MSR_TERMS.values()), "config:0-63"
)
_AS_FILTER = "written with a `Filter`, as no jevents.py turns its `MSRIndex` into a term that the driver has"
_NO_EXTSEL = "written, but perf refuses it: the kernel's driver has no bit for `ExtSel` in this unit"


def select(pmu: Pmu, script: Jevents | None = None) -> tuple[list[Event], list[Omission]]:
    """`script` is the jevents.py that will read the tables; by default, that of the oldest release."""
    script = script or jevents.of_release(releases.linux_for(pmu.id, None))
    by_unit: dict[str, list[Event]] = {}
    for event in pmu.emitted(on_any_revision=True):  # one row of the mapfile serves them all
        by_unit.setdefault(event.unit, []).append(event)
    kept: list[Event] = []
    omitted: list[Omission] = []
    for name, events in by_unit.items():
        unit = pmu.units[name]
        if cause := unit_obstacle(pmu.cpu, unit) or script.unit_fault(unit):
            omitted += [Omission(event.name, cause) for event in events]
        else:
            kept += _select_in_unit(pmu.cpu, events, unit, omitted)
    return kept, omitted


def not_emitted(pmu: Pmu) -> list[Omission]:
    """The entries of perf's own tables that the merge keeps from every target."""
    causes = {"trace-only": "only the trace unit sees it", "unimplemented": "the CPU does not implement it"}
    return [
        Omission(event.name, cause)
        for event in pmu.events
        if event.perf_entry and not event.absent_on and (cause := event.withheld or causes.get(event.state))
    ]


def unit_obstacle(cpu: Cpu, unit: Unit) -> str | None:
    """Why no entry could reach the unit's kernel PMU."""
    if unit.kind == "spe":
        return "SPE events are sample filters, which perf's tables do not name"
    if cause := style_of(cpu).unit_obstacle(unit):
        return cause
    if not re.fullmatch(r"[a-z][a-z0-9_]*", unit.name):
        return "jevents.py makes a C name of the unit's name, which is not one"
    return None


def _select_in_unit(cpu: Cpu, events: list[Event], unit: Unit, omitted: list[Omission]) -> Iterable[Event]:
    misfits = _misfits({event.encoding for event in events}, unit.format or _UNKNOWN_LAYOUT)
    owners: dict[str, Event] = {}
    for event in events:
        name = name_of(event, cpu).lower()
        if misfits and event.encoding in misfits:
            # Such an entry is right, and safe: perf refuses it, and counts no other event for it.
            only_extsel = not misfit(vendor_of(cpu).without_extsel(event.encoding, unit), unit.format)
            omitted.append(Omission(event.name, _NO_EXTSEL if only_extsel else misfits[event.encoding]))
            if not only_extsel:
                continue
        if event.perf_entry and not event.encoding.keys().isdisjoint(perf.LATER_MSR_TERMS.values()):
            omitted.append(Omission(event.name, _AS_FILTER))
        if not perf.keeps_meaning(name, event.encoding):
            omitted.append(Omission(event.name, "jevents.py gives this name an encoding of its own"))
        elif (owner := owners.setdefault(name, event)) is not event:
            # The name goes to the event that bears it unchanged, whichever comes first.
            if event.name.lower() == name and owner.name.lower() != name:
                owners[name], event = event, owner
            omitted.append(Omission(event.name, "perf would know another event by the same name"))
    return owners.values()


def _misfits(encodings: set[Encoding], fields: Mapping[str, str]) -> dict[Encoding, str]:
    """Why the driver cannot take each encoding that it cannot. perf would list those, then fail on them."""
    union: dict[str, int] = {}
    for encoding in encodings:
        for term, value in encoding.terms.items():
            union[term] = union.get(term, 0) | value
    if not misfit(Encoding(**union), fields):  # the usual case, settled by one trial
        return {}
    return {each: cause for each in encodings if (cause := misfit(each, fields))}
