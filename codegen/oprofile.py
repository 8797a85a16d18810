"""oprofile's `events` and `unit_masks` files for a core PMU."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evgen.codegen import EmitOptions, Omission, Output, no_counter_count
from evgen.codegen.banner import banner
from evgen.codegen.old_names import without_old_names
from evgen.formats import identity, oprofile
from evgen.formats.text import ascii_line, identifier
from evgen.model import Cpu, Event, Pmu, Unit
from evgen.model.counters import Counters
from evgen.system.errors import NotApplicableError
from evgen.system.rendering import render
from evgen.vendors import vendor_of

MAX_MASK_ENTRIES = 30  # as many as the longest mask that oprofile ships, so its parser has room for them
# The shortest sampling periods that oprofile is to allow, where the sources suggest none.
MINIMUM, MINIMUM_FOR_CYCLES = 500, 100_000

_FLAGS = ("inv", "edge", "any")
_TERMS = frozenset({"event", "umask", "cmask", *_FLAGS})


class MaskValue(NamedTuple):
    value: str
    name: str | None
    flags: str
    description: str


class Mask(NamedTuple):
    name: str
    type: str
    default: str
    entries: Sequence[MaskValue]


class EventLine(NamedTuple):
    """A line of `events`."""

    code: str
    counters: str | None
    mask: Mask
    minimum: int
    name: str
    description: str


def check_applies(pmu: Pmu) -> None:
    if not _core_units(pmu):
        raise NotApplicableError("oprofile counts only a core's events")


def generate(pmu: Pmu, options: EmitOptions) -> Output:
    units = _core_units(pmu)
    kept: dict[str, list[Event]] = {unit.name: [] for unit in units}
    events, omitted = without_old_names(pmu)
    for event in events:
        if cause := _obstacle(pmu, event):
            omitted.append(Omission(event.name, cause))
        else:
            kept[event.unit].append(event)
    files = {}
    lines = banner(pmu, "oprofile", options)
    for unit in units:
        # oprofile knows one kind of core at a time, so each of a hybrid model's gets a folder.
        folder = oprofile.folder_of(pmu.cpu) + (f"-{identifier(unit.name)}" if len(units) > 1 else "")
        rows = list(_Table(pmu, unit).rows(kept[unit.name]))
        masks = {row.mask.name: row.mask for row in rows}.values()
        stated = None if _is_evident(pmu, unit, folder) else identity.comment(pmu.cpu, unit)
        files[f"{folder}/events"] = render("oprofile/events.j2", identity=stated, banner=lines, rows=rows)
        files[f"{folder}/unit_masks"] = render("oprofile/unit_masks.j2", banner=lines, masks=masks)
    return Output(files, omitted)


def _core_units(pmu: Pmu) -> list[Unit]:
    return [unit for unit in pmu.units.values() if unit.kind == "core"]


def _is_evident(pmu: Pmu, unit: Unit, folder: str) -> bool:
    """Whether the folder's name is enough to read the files back as this PMU."""
    described = oprofile.describe(*folder.split("/")).cpu
    return unit.name == Unit().name and described == vendor_of(pmu.cpu).catalogued(pmu.cpu)


def _obstacle(pmu: Pmu, event: Event) -> str | None:
    unit = pmu.units[event.unit]
    if unit.kind != "core":
        return "oprofile counts only a core's events"
    if others := sorted(set(event.encoding) - _TERMS):
        return f"oprofile cannot set `{others[0]}`"
    if unit.format and pmu.config(event) is None:
        return "its encoding does not fit the kernel driver's fields"
    if _needs_count(pmu.cpu, event) and not vendor_of(pmu.cpu).general_counters(pmu.cpu, unit):
        return f"its line must list the counters, and {no_counter_count(pmu)}"
    if oprofile.dialect(pmu.cpu).one_register:
        if event.encoding.umask > 0xFF:
            return "oprofile cannot set the extended umask"
        if event.leader or (event.counters and event.counters.dedicated and event.code == 0):
            return "only a fixed counter counts it, and oprofile uses the general ones"
    return None


def _needs_count(cpu: Cpu, event: Event) -> bool:
    """Where the cycle counter has a number, "any counter" must be spelled out as all the others."""
    return oprofile.cycle_counter(cpu) is not None and not (
        event.counters and oprofile.from_counters(event.counters, cpu)
    )


class _Table:
    """The lines of one folder, which share a space of event names and one of mask names."""

    def __init__(self, pmu: Pmu, unit: Unit) -> None:
        self.cpu, self.unit = pmu.cpu, unit
        self._general = vendor_of(pmu.cpu).general_counters(pmu.cpu, unit)
        self._owners: dict[str, str] = {}
        self._masks: dict[str, Mask] = {}

    def rows(self, events: Sequence[Event]) -> Iterator[EventLine]:
        families: dict[str, list[Event]] = defaultdict(list)
        for event in events:
            family, _, member = event.name.partition(".")
            if family and member:
                families[family.lower()].append(event)
            else:
                yield self._lone_row(event, event.name, None)
        for family, members in families.items():
            yield from self._family_rows(family, members)

    def _family_rows(self, family: str, members: Sequence[Event]) -> Iterator[EventLine]:
        """A line has one code and one counter list, so members that differ get lines of their own."""
        groups: dict[tuple[int, str | None], dict[str, Event]] = defaultdict(dict)
        for event in members:
            groups[event.code, self._counters(event)].setdefault(_member_name(event), event)
        main = dict(list(max(groups.values(), key=len).items())[:MAX_MASK_ENTRIES])
        name = self._claim(family, owner=f"{family}.")
        entries = [_entry(event, member) for member, event in main.items()]
        mask = self._register(Mask(name, "exclusive", _default(main), entries))
        yield self._row(list(main.values()), name, mask, "")
        for event in members:
            if main.get(member := _member_name(event)) is not event:
                yield self._lone_row(event, f"{family}_{member}", member)

    def _lone_row(self, event: Event, wanted: str, member: str | None) -> EventLine:
        name = self._claim(wanted, owner=event.name)
        entry = _entry(event, identifier(member or name))
        if member or entry.flags:
            mask = Mask(f"{name}_mask", "mandatory", entry.value, [entry])
        else:
            label = f"x{event.encoding.umask:02x}" if event.encoding.umask else "zero"
            mask = Mask(label, "mandatory", entry.value, [MaskValue(entry.value, None, "", "No unit mask")])
        return self._row([event], name, self._register(mask), _description(event))

    def _row(self, events: Sequence[Event], name: str, mask: Mask, description: str) -> EventLine:
        first = events[0]
        minimum = min(map(_minimum, events))
        return EventLine(f"{first.code:#04x}", self._counters(first), mask, minimum, name, description)

    def _counters(self, event: Event) -> str | None:
        """The value of `counters:`. Armv8's files leave the tag out where any counter will do."""
        numbers = oprofile.from_counters(event.counters or Counters(), self.cpu)
        dialect = oprofile.dialect(self.cpu)
        if not numbers and dialect.any_counter:
            return dialect.any_counter
        needs_list = (
            oprofile.cycle_counter(self.cpu) is not None if dialect.omits_counters else bool(self._general)
        )
        if not numbers and needs_list:
            every = Counters(range(min(self._general or 0, oprofile.MAX_COUNTER)))
            numbers = oprofile.from_counters(every, self.cpu)
        return ",".join(map(str, numbers)) or None

    def _claim(self, wanted: str, owner: str) -> str:
        """A name that oprofile can parse, and that no differently named event has."""
        name = identifier(wanted) or "_"
        while self._owners.setdefault(name, owner) != owner:
            name += "_"
        return name

    def _register(self, mask: Mask) -> Mask:
        while self._masks.setdefault(mask.name, mask) != mask:
            mask = mask._replace(name=f"{mask.name}_")
        return mask


def _member_name(event: Event) -> str:
    """As in oprofile's own files, a `u` keeps a name that starts with a digit from being read as a value."""
    name = re.sub(r"[^\w.]", "_", ascii_line(event.name.partition(".")[2])).lower() or "_"
    return f"u{name}" if name[0].isdigit() else name


def _entry(event: Event, name: str) -> MaskValue:
    encoding = event.encoding
    flags = [f"cmask={encoding['cmask']:x}"] if "cmask" in encoding else []  # hexadecimal, with no prefix
    flags += [flag for flag in _FLAGS if encoding.term(flag)] + ["pebs"] * (event.precise == "only")
    return MaskValue(f"{encoding.umask:#04x}", name, ",".join(flags), _description(event))


def _default(members: dict[str, Event]) -> str:
    """oprofile demands a default: the one that a source chose, else the broadest by name, else the first."""
    chosen = (name for name, event in members.items() if event.name.partition(".")[0] in event.aliases)
    broad = (name for name in members if re.match(r"(any|all)(_|$)", name))
    return next(chosen, None) or next(broad, None) or next(iter(members))


def _minimum(event: Event) -> int:
    if event.minimum_period is not None:
        return event.minimum_period
    return event.period or (MINIMUM_FOR_CYCLES if event.name == "CPU_CYCLES" else MINIMUM)


def _description(event: Event) -> str:
    return ascii_line(event.summary or event.text)
