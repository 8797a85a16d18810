"""The files that a PMU has in sysfs, for the kernel-c and sysfs targets alike."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evgen.codegen import Omission
from evgen.formats import releases
from evgen.formats.sysfs import METADATA_SUFFIXES, scale_files
from evgen.formats.text import ascii_line
from evgen.model import Event, Pmu, Unit
from evgen.model.encoding import misfit
from evgen.system.errors import NotApplicableError
from evgen.vendors import vendor_of

MAX_NAME = 255  # NAME_MAX
_ODD_CHARACTER = re.compile(r"[^a-z0-9_.-]")
_LOOSE_SEPARATOR = re.compile(r"[.-](?:(?<!\w.)|(?!\w))")

# In `pmu/name/`, perf takes these words for its own terms and never looks for an event.
_PERF_TERMS = frozenset(
    {"config", "config1", "config2", "config3", "name", "period", "freq", "branch_type", "time", "nr"}
    | {"call-graph", "stack-size", "max-stack", "inherit", "no-inherit", "overwrite", "no-overwrite"}
    | {"percore", "aux-output", "aux-sample-size", "metric-id"}
)


class Attribute(NamedTuple):
    """A file in events/."""

    name: str
    value: str
    event: Event

    def companions(self) -> dict[str, str]:
        """The files beside it, which say what one count is worth."""
        found = scale_files(ascii_line(self.event.scale)) if self.event.scale else {}
        return {self.name + ending: text for ending, text in found.items()}


class Device(NamedTuple):
    """A folder under bus/event_source/devices."""

    unit: Unit
    attributes: Sequence[Attribute]


def check_driver_known(pmu: Pmu) -> None:
    if not any(unit.format for unit in pmu.units.values()):
        raise NotApplicableError("evgen does not know the bit layout of its Linux driver")


def offered(pmu: Pmu) -> list[Event]:
    """The events that a driver could list: the sources' and its own."""
    return vendor_of(pmu.cpu).with_driver_events(pmu).emitted()


def devices(
    pmu: Pmu, events: Iterable[Event] | None = None, linux: str | None = None
) -> tuple[list[Device], list[Omission]]:
    """Each unit that has a driver, with the attributes of `events` (or of all), and what is left out."""
    usable: dict[str, list[Event]] = {name: [] for name in pmu.units}
    omitted, release = [], releases.linux_for(pmu.id, linux)
    for event in offered(pmu) if events is None else events:
        if cause := _obstacle(pmu, event, release):
            is_expected = cause == vendor_of(pmu.cpu).driver_obstacle(event, pmu)
            omitted.append(Omission(event.name, cause, is_expected=is_expected))
        else:
            usable[event.unit].append(event)
    found = []
    for unit in pmu.units.values():
        if unit.format:
            named, clashes = _name_files(usable[unit.name], unit)
            digits = vendor_of(pmu.cpu).event_digits(pmu.cpu, unit)
            attributes = [Attribute(name, _value(each, unit, digits), each) for name, each in named]
            found.append(Device(unit, attributes))
            omitted += clashes
    return found, omitted


def _obstacle(pmu: Pmu, event: Event, release: releases.Release) -> str | None:
    """Why the kernel's driver cannot offer the event, whatever its name."""
    unit = pmu.units[event.unit]
    if not unit.format:
        return "the kernel's bit layout for its unit is unknown"
    if cause := misfit(event.encoding, unit.format):
        return cause
    if unit.kind == "spe" and (masks := release.get("spe-filters")):
        version = unit.version or "v1"
        bits = event.encoding.term("event_filter") | event.encoding.term("inv_event_filter")
        if bits & ~int(masks.get(version) or [*masks.values()][-1], 16):
            return f"Linux {release['version']} rejects its filter bit on SPE {version}; see --linux"
    return vendor_of(pmu.cpu).driver_obstacle(event, pmu)


def file_name(name: str) -> str:
    """The name in lower case, as words of letters, digits and underscores between single dots or hyphens."""
    plain = _ODD_CHARACTER.sub("_", ascii_line(name).lower())
    return _LOOSE_SEPARATOR.sub("_", plain) or "_"


def _event_file(event: Event, unit: Unit) -> str:
    name = file_name(event.name)
    if name.endswith(METADATA_SUFFIXES):
        return "_".join(name.rsplit(".", 1))
    return f"{name}_event" if name in _PERF_TERMS or name in unit.format else name


def _name_files(events: Sequence[Event], unit: Unit) -> tuple[list[tuple[str, Event]], list[Omission]]:
    """One event to a name: a single duplicate makes the kernel refuse the whole PMU."""
    names = [_event_file(event, unit) for event in events]
    owners: dict[str, Event] = {}
    for name, event in zip(names, events, strict=True):
        # A name that had to be changed yields to one that did not.
        if name not in owners or (event.name.lower() == name and owners[name].name.lower() != name):
            owners[name] = event
    named, omitted = [], []
    for name, event in zip(names, events, strict=True):
        if len(name + ".scale" * bool(event.scale)) > MAX_NAME:
            omitted.append(Omission(event.name, "its name is too long for a file"))
        elif owners[name] is not event:
            omitted.append(Omission(event.name, "another event has the same name in sysfs"))
        else:
            named.append((name, event))
    return named, omitted


def _value(event: Event, unit: Unit, digits: int) -> str:
    encoding = event.encoding
    terms = [
        f"event=0x{value:0{digits}x}" if name == "event" else f"{name}={value:#x}"
        for name, value in encoding.terms.items()
    ]
    wanted = event.parameters or unit.parameters
    return ",".join(terms + [f"{file_name(name)}=?" for name in wanted if name not in encoding])
