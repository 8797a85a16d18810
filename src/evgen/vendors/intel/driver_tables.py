"""Judges the tables of Linux's Intel drivers by what they do to each of the vendor's events."""

from collections.abc import Iterator

from evgen.model import Pmu, Unit
from evgen.model.diagnostic import RULES, Diagnostic
from evgen.model.driver import Driver
from evgen.system import data
from evgen.vendors.intel import constraints, driver_events, extra_registers
from evgen.vendors.intel.needs import CounterNeeds


def faults(driver: Driver, pmu: Pmu | None) -> Iterator[Diagnostic]:
    unit = pmu and _unit(driver.unit, pmu)
    events = [each for each in pmu.emitted() if each.unit == unit.name] if pmu and unit else []
    if driver.unit.startswith("cpu"):
        yield from constraints.dedicated_faults(driver.constraints, events)
        yield from extra_registers.slot_faults(driver.extra_registers)
    if pmu and unit and events:
        needs = CounterNeeds(pmu, unit, events)
        found = (
            *constraints.Scheduler(driver, pmu, unit, needs).faults(),
            *extra_registers.faults(driver.extra_registers, needs.listed),
            *driver_events.faults(driver.attributes, pmu, unit),
        )
        yield from _folded([_weighed(each._replace(pmu=pmu.id, unit=unit.name)) for each in found])


def _unit(name: str, pmu: Pmu) -> Unit | None:
    """In older releases Alder Lake-N shares the code of the hybrid models, of which it has only the Atom."""
    return pmu.units.get("cpu" if (pmu.id, name) == ("alderlaken", "cpu_atom") else name)


def _weighed(fault: Diagnostic) -> Diagnostic:
    for row in data.toml("vendors/intel/core-driver.toml")["disputed"]:
        if data.fits(row, pmus=fault.pmu or "", events=fault.event or "", found=fault.found or ""):
            return fault._replace(rule="sources-disagree", message=f"{fault.message}; {row['reason']}")
    return fault


def _folded(found: list[Diagnostic]) -> Iterator[Diagnostic]:
    """A thousand offcore events can share a warning."""
    groups: dict[object, list[Diagnostic]] = {}
    for index, each in enumerate(found):
        is_error = RULES[each.rule or ""].severity == "error"
        key = each.rule, each.place, each.message.partition(" ")[2]
        groups.setdefault(index if is_error else key, []).append(each)
    for first, *more in groups.values():
        yield first._replace(message=first.message + f" (and {len(more)} more of this code)" * bool(more))
