"""Judges the event numbers in Linux's Arm core drivers."""

from collections.abc import Iterator, Sequence

from evgen.model import Cpu, Event, Origin, Pmu
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.driver import Driver, MapEntry
from evgen.system import data
from evgen.system.data import fits
from evgen.vendors.arm import arch_events, cores, kernel_names
from evgen.vendors.records import ArchEvent

_CHOICES = "vendors/arm/generic-events.toml"
_FIRST_PRIVATE = 0x40


def faults(driver: Driver, pmu: Pmu | None, architecture: Origin) -> Iterator[Diagnostic]:
    for place, name, encoding in driver.constants:
        right, proof = kernel_names.number(name), architecture
        if right is None and pmu and (own := _called(kernel_names.parts(name)[1], pmu)):
            right, proof = own.code, own.origins[0]
        if right is not None and right != encoding.event:
            yield _wrong(place, name, encoding.event, right, proof)
    for place, name, encoding in driver.attributes:
        if (event := arch_events.named(name)) and event.code != encoding.event:
            yield _wrong(place, name, encoding.event, event.code, architecture)
    cpu = pmu.cpu if pmu else cores.by_id(driver.cpu or "")
    for entry in driver.generic:
        # A constant counts for its name. If its number is wrong, that is reported where it is defined.
        if (code := kernel_names.number(entry.constant or "")) is not None:
            entry = entry._replace(code=code)
        if fault := _misfit(entry, cpu, architecture) or (pmu and _uncounted(entry, pmu)):
            yield fault._replace(pmu=cpu.id if cpu else None)


def _called(name: str, pmu: Pmu) -> Event | None:
    named = (each for each in pmu.events if not each.derived and not each.withheld)
    return next((e for e in named if arch_events.spelling(name) in map(arch_events.spelling, e.names)), None)


def _wrong(
    place: Place, name: str, found: int, right: int | None, proof: Origin, meaning: str | None = None
) -> Diagnostic:
    message = f"{name} is {found:#x}" + f" ({meaning})" * bool(meaning)
    message += ", which counts something else" if right is None else f", but should be {right:#x}"
    fault = Diagnostic("wrong-encoding", place, message, name, field="event", evidence=proof)
    return fault._replace(found=hex(found), expected=None if right is None else hex(right))


def _misfit(entry: MapEntry, cpu: Cpu | None, architecture: Origin) -> Diagnostic | None:
    """A map has a choice of events for most generic ones, but no free one."""
    rows = [*data.toml(_CHOICES)["event"], *data.toml(kernel_names.FACTS)["also-fair"]]
    names = [name for row in rows if row["generic"] == entry.generic for name in row.get("events", ())]
    own = [r for r in rows if cpu and "code" in r and fits(r, pmus=cpu.id, architectures=cpu.architecture)]
    codes = [row["code"] for row in own if row["generic"] == entry.generic]
    event = _architectural(entry, cpu)
    # evgen knows only some of a core's own events.
    is_unknown = not event and not codes and all(row["code"] != entry.code for row in own)
    if is_unknown or entry.code in codes or (event and event.name in names):
        return None
    right = next(iter([*codes, *_codes(names, cpu)]), None)
    return _wrong(entry.place, entry.generic, entry.code, right, architecture, event and event.name)


def _codes(names: Sequence[str], cpu: Cpu | None) -> list[int]:
    defined = arch_events.defined_events(cpu) if cpu else arch_events.all_events()
    return [event.code for event in map(arch_events.named, names) if event and event.code in defined]


def _architectural(entry: MapEntry, cpu: Cpu | None) -> ArchEvent | None:
    if event := kernel_names.meaning(entry.constant or ""):
        return event
    if cpu:
        return arch_events.defined_events(cpu).get(entry.code)
    is_common = entry.code < _FIRST_PRIVATE and not (entry.constant or "").startswith(("ARMV6", "XSCALE"))
    return arch_events.all_events().get(entry.code) if is_common else None


def _uncounted(entry: MapEntry, pmu: Pmu) -> Diagnostic | None:
    """PMUv3's driver asks the core which of the common events it has. Nothing else is asked."""
    is_v3 = (arch_events.pmu_version(pmu.cpu) or "").startswith("pmuv3")
    is_common = entry.code % 0x4000 < _FIRST_PRIVATE
    if (is_common if is_v3 else entry.code >= arch_events.CYCLE_COUNTER_PSEUDO_CODE) or not pmu.events:
        return None
    listed = [each for each in pmu.events if each.code == entry.code and not each.withheld]
    if any(each.state in ("ok", "deprecated") for each in listed):
        return None
    if listed:
        rule, problem, proof = "not-implemented", "does not implement", listed[0].origins[0]
    else:
        rule, problem, proof = (
            "extra-event",
            "has no source that lists",
            Origin(pmu.events[0].origins[0].document),
        )
    message = f"{entry.generic} is {entry.code:#x}, but the {pmu.cpu.name} {problem} that event"
    return Diagnostic(rule, entry.place, message, entry.generic, None, hex(entry.code), evidence=proof)
