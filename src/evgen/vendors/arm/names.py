"""Gives an Arm core's events the architecture's names, but only where those are true."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from evgen.model import Event, Pmu, Snapshot
from evgen.model.naming import derive_name
from evgen.model.traits import Traits
from evgen.vendors.arm import arch_events
from evgen.vendors.records import ArchEvent


def with_true_names(source: Snapshot, traits: Traits, pmu: Pmu) -> Sequence[Event]:
    """The source's events under the names that they would have if it were the only one."""
    cpu, units, sources = pmu.cpu, pmu.units, pmu.sources
    version = arch_events.pmu_version(cpu)
    if version is None:
        return source.events
    defined = arch_events.defined_events(cpu)
    sharers = Counter((event.unit, event.encoding) for event in source.events)
    # Armv7's kernel driver takes the pseudo-code too, so it can stand where no source lists the real number.
    fold_cycles = not traits.by_vendor and (
        version.startswith("pmuv3")
        or any(e.code == arch_events.CPU_CYCLES for each in sources for e in each.events)
    )

    def name(event: Event) -> Event:
        if units[event.unit].kind != "core" or list(event.encoding) != ["event"]:
            return event
        if fold_cycles and arch_events.is_cycle_counter(event):
            event = replace(
                event, encoding=event.encoding.replace(event=arch_events.CPU_CYCLES), counters=None
            )
        owner = None if event.derived else arch_events.named(event.name)
        if owner and owner.code != event.code and sharers[event.unit, event.encoding] > 1:
            return event  # more likely a wrong number than a wrong name: leave it to stand as a contradiction
        if event.code in defined:
            return _renamed(event, defined[event.code])
        if owner and owner.code == event.code and owner.recommended:
            if version.startswith("pmuv3"):
                return _renamed(event, owner)
            if version == "pmuv1" and traits.names_by_number:
                # That source names these by number alone, though on such a core they count other things.
                return replace(event, name=derive_name(event.text, event.code), derived=True)
        return event

    return [name(event) for event in source.events]


def _renamed(event: Event, architectural: ArchEvent) -> Event:
    return replace(
        event,
        name=architectural.name,
        derived=False,
        aliases=event.aliases if event.derived else (event.name, *event.aliases),
        state="trace-only" if architectural.trace_only and event.state == "ok" else event.state,
    )
