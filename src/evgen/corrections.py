"""A PMU's `corrections.toml`: changes to the merged events that survive re-ingesting."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import asdict, replace

from evgen import cores, inputs, toml_files
from evgen.counters import Counters
from evgen.encoding import Encoding
from evgen.errors import InputError, unknown
from evgen.layouts import with_driver
from evgen.merge.contradictions import find_contradictions
from evgen.model import Cpu, Event, Origin, Pmu, Record, State, Unit

Text = Annotated[str, Meta(pattern=r"\S")]
Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*\Z")]
Revision = Annotated[str, Meta(pattern=r"(?i)^r\d+p\d+\Z")]


class Values(Record, frozen=True, kw_only=True):
    code: Annotated[int, Meta(ge=0)] | None = None
    encoding: Encoding | None = None
    state: State | None = None
    summary: str | None = None
    description: str | None = None
    counters: Counters | None = None


class _Correction(Record, frozen=True, kw_only=True):
    event: Text
    reason: Text
    unit: str | None = None
    revisions: tuple[Revision, ...] = ()


class Drop(_Correction, frozen=True, kw_only=True):
    old: Values


class Set(_Correction, frozen=True, kw_only=True):
    old: Values
    new: Values


class Rename(_Correction, frozen=True, kw_only=True):
    old: Values
    to: Name


class Add(_Correction, frozen=True, kw_only=True):
    event: Name
    new: Values


class Core(Record, frozen=True, rename="kebab"):
    """The `[pmu]` table."""

    parent: str | None = None
    name: Text | None = None
    vendor: Text | None = None
    architecture: Annotated[str, Meta(pattern=r"^(arm(v[6-9](\.\d)?(-[arm])?)?|x86)\Z")] | None = None
    cpu_ids: tuple[Text, ...] | None = None
    revision: Revision | None = None
    counters: Annotated[int, Meta(ge=1, le=32)] | None = None


class _File(Record, frozen=True):
    pmu: Core = Core()
    drop: tuple[Drop, ...] = ()
    set: tuple[Set, ...] = ()
    rename: tuple[Rename, ...] = ()
    add: tuple[Add, ...] = ()
    generic: Mapping[str, str] = {}


class _MisfitError(Exception):
    """A correction that does not fit the events."""


class Corrections:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = inputs.read_text(path)
        self._file = toml_files.parse(self._text, path, _File)
        self.parent = self._file.pmu.parent

    def error(self, problem: str) -> InputError:
        """A fault in the `[pmu]` table."""
        return InputError(self.path, problem, next(iter(toml_files.table_lines(self._text, "pmu")), None))

    def new_core(self, parent: Pmu | None) -> Pmu:
        """The starting point of a core that no document describes yet."""
        pmu_id = self.path.parent.name
        if parent:
            cpu = replace(parent.cpu, id=pmu_id, name=pmu_id, cpu_ids=(), revision=None)
            units = {name: replace(unit, format={}) for name, unit in parent.units.items()}
            return replace(
                parent, cpu=cpu, units=units, events=tuple(e for e in parent.events if not e.withheld)
            )
        known = cores.by_id(pmu_id)
        if not (known or self._file.pmu.architecture):
            raise self.error("there is no snapshot to correct; ingest one, or give [pmu] a `parent`")
        return Pmu(known or Cpu(pmu_id, pmu_id, "arm"), {"cpu": Unit()}, ())

    def apply(self, pmu: Pmu, revision: str | None = None) -> Pmu:
        pmu = self._with_identity(pmu, revision)
        events = list(pmu.events)
        for correction, line in self._in_order():
            if correction.revisions and not self._holds_for(correction, pmu.cpu.revision, line):
                continue
            origin = Origin(f"{pmu.id}/{self.path.name}", line=line or 1)
            try:
                if isinstance(correction, Add):
                    _add(events, correction, origin, pmu)
                else:
                    _change(events, correction, origin)
            except _MisfitError as misfit:
                raise InputError(self.path, str(misfit), line) from None
        pmu = replace(pmu, events=tuple(events), generic={**pmu.generic, **self._file.generic})
        return replace(pmu, contradictions=find_contradictions(pmu))

    def _with_identity(self, pmu: Pmu, revision: str | None) -> Pmu:
        facts = _given(self._file.pmu) | ({"revision": revision} if revision else {})
        cpu = replace(pmu.cpu, **{key: facts[key] for key in facts.keys() - {"parent", "counters"}})
        if cpu.is_arm and "cpu_ids" in facts:
            try:
                cpu = replace(cpu, cpu_ids=tuple(_checked_midr(each) for each in cpu.cpu_ids))
            except ValueError:
                raise self.error('`cpu-ids` of an Arm core are MIDR values such as "0x410fd080"') from None
        units = {}
        for name, unit in pmu.units.items():
            if unit.kind == "core":
                unit = replace(unit, counters=facts.get("counters", unit.counters))
            units[name] = unit if unit.format and "architecture" not in facts else with_driver(cpu, unit)
        return replace(pmu, cpu=cpu, units=units)

    def _in_order(self) -> Iterator[tuple[Drop | Set | Rename | Add, int | None]]:
        for action in ("drop", "set", "rename", "add"):
            lines = iter(toml_files.table_lines(self._text, action))
            for correction in getattr(self._file, action):
                yield correction, next(lines, None)

    def _holds_for(self, correction: _Correction, revision: str | None, line: int | None) -> bool:
        if revision is None:
            problem = "this holds for some revisions only, but no source names one; set `revision` in [pmu]"
            raise InputError(self.path, problem, line)
        return revision.lower() in map(str.lower, correction.revisions)


def _checked_midr(text: str) -> str:
    if int(text, 16) >> 16 & 0xF not in (0x7, 0xF) or len(text) != len("0x410fd080"):
        raise ValueError(text)
    return cores.midr(*cores.split_midr(text))


def _given(record: Record) -> dict[str, Any]:
    return {key: value for key, value in asdict(record).items() if value is not None}


def _change(events: list[Event], correction: Drop | Set | Rename, origin: Origin) -> None:
    index = _find(events, correction)
    event = events[index]
    if isinstance(correction, Drop):
        event = replace(event, withheld=f"a correction drops it: {correction.reason}")
    elif isinstance(correction, Set):
        stated = _given(correction.old).keys() | ({"code"} if correction.old.encoding else set())
        if missing := _given(correction.new).keys() - stated:
            raise _MisfitError(f"`old` must state the {min(missing)} that `new` replaces")
        event = _with_values(event, correction.new)
    else:
        # The old name keeps working, unless it is some other event's too.
        shared = sum(_is_called(each, event.name) and each.unit == event.unit for each in events) > 1
        aliases = [name for name in (event.name, *event.aliases)[shared:] if name != correction.to]
        event = replace(event, name=correction.to, derived=False, aliases=tuple(aliases))
        _release_name(events, event)
    note = f"Corrected: {correction.reason}"
    events[index] = replace(event, origins=(*event.origins, origin), notes=(*event.notes, note))


def _find(events: list[Event], correction: Drop | Set | Rename) -> int:
    old = _given(correction.old)
    if not old:
        raise _MisfitError("`old` must state a value that the event has now, such as its `code`")
    named = [
        index
        for index, event in enumerate(events)
        if _is_called(event, correction.event) and correction.unit in (None, event.unit)
    ]
    if not named:
        raise _MisfitError(unknown("event", correction.event, (event.name for event in events)))
    fitting = [n for n in named if all(_value(events[n], key) == value for key, value in old.items())]
    if not fitting:
        event = events[named[0]]
        key = next(key for key in old if _value(event, key) != old[key])
        now, then = (
            f"{each:#x}" if key == "code" else repr(str(each)) for each in (_value(event, key), old[key])
        )
        raise _MisfitError(
            f"the {key} of {event.name} is now {now}, not {then}; review or remove this correction"
        )
    if len({events[index].unit for index in fitting}) > 1:
        raise _MisfitError(f"{correction.event} is in several units; name one with `unit`")
    return fitting[-1]


def _value(event: Event, key: str) -> object:
    return event.counters or Counters() if key == "counters" else getattr(event, key)


def _is_called(event: Event, name: str) -> bool:
    return name.upper() in (each.upper() for each in (event.name, event.mnemonic or "", *event.aliases))


def _with_values(event: Event, new: Values) -> Event:
    values = _given(new)
    if "code" in values:
        values["encoding"] = values.get("encoding", event.encoding).replace(event=values.pop("code"))
    if "encoding" in values:
        values["alternatives"] = ()
    return replace(event, **values)


def _add(events: list[Event], correction: Add, origin: Origin, pmu: Pmu) -> None:
    unit = correction.unit or (next(iter(pmu.units)) if len(pmu.units) == 1 else "cpu")
    if unit not in pmu.units:
        raise _MisfitError(unknown("unit", unit, pmu.units))
    if correction.new.code is None and correction.new.encoding is None:
        raise _MisfitError("`new` needs a `code` or an `encoding`")
    blank = Event(
        correction.event, Encoding(event=0), (origin,), unit, notes=(f"Added: {correction.reason}",)
    )
    added = _with_values(blank, correction.new)
    for event in events:
        same_number = pmu.cpu.is_arm and event.encoding == added.encoding
        if (
            event.unit == unit
            and not event.withheld
            and (same_number or event.name.upper() == added.name.upper())
        ):
            raise _MisfitError(
                f"{event.origins[0]} already lists {event.name} as {event.encoding}; use [[set]]"
            )
    _release_name(events, added)
    events.append(added)


def _release_name(events: list[Event], owner: Event) -> None:
    """A name that a correction gives to one event stops being an alias of another."""
    for index, event in enumerate(events):
        kept = tuple(alias for alias in event.aliases if alias.upper() != owner.name.upper())
        if event.unit == owner.unit and kept != event.aliases:
            events[index] = replace(event, aliases=kept)
