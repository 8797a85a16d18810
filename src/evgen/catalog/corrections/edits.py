"""Applies single corrections to a PMU's events."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from evgen.catalog.corrections.form import Add, Drop, Erratum, Rename, Set, Values, given
from evgen.model import Event, Origin, Pmu
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.system.errors import unknown
from evgen.vendors import vendor_of


class MisfitError(Exception):
    """A correction that does not fit the events."""


class Editor:
    def __init__(self, pmu: Pmu) -> None:
        self._pmu = pmu
        self.events = list(pmu.events)
        self._positions: dict[Hashable, set[int]] = defaultdict(set)  # by upper-case name, and by encoding
        for position, event in enumerate(self.events):
            for key in _keys(event):
                self._positions[key].add(position)

    def change(self, correction: Drop | Set | Rename, origin: Origin) -> None:
        position = self._find(correction)
        event = before = self.events[position]
        if isinstance(correction, Drop):
            event = replace(event, withheld=f"a correction drops it: {correction.reason}")
        elif isinstance(correction, Set):
            stated = given(correction.old).keys() | ({"code"} if correction.old.encoding else set())
            if missing := given(correction.new).keys() - stated:
                raise MisfitError(f"`old` must state the {min(missing)} that `new` replaces")
            event = _with_values(event, correction.new)
        else:
            # The old name keeps working, unless it is some other event's too.
            shared = len(self._with(event.name.upper(), event.unit)) > 1
            aliases = [name for name in (event.name, *event.aliases)[shared:] if name != correction.to]
            event = replace(event, name=correction.to, derived=False, aliases=tuple(aliases))
            self._release_name(event)
        if correction.revisions and _is_counted(before) and not _is_counted(event):
            event = replace(event, absent_on=correction.revisions)
        elif not (correction.revisions or _is_counted(event)):
            event = replace(event, absent_on=())
        note = f"Corrected: {correction.reason}"
        event = replace(event, origins=(*event.origins, origin), notes=(*event.notes, note))
        self._put(position, _with_erratum(event, correction))

    def annotate(self, correction: Drop | Set | Rename | Erratum) -> None:
        """Attach the erratum, and change nothing else."""
        position = self._find(correction)
        self._put(position, _with_erratum(self.events[position], correction))

    def add(self, correction: Add, origin: Origin) -> None:
        units = self._pmu.units
        unit = correction.unit or (next(iter(units)) if len(units) == 1 else "cpu")
        if unit not in units:
            raise MisfitError(unknown("unit", unit, units))
        if correction.new.code is None and correction.new.encoding is None:
            raise MisfitError("`new` needs a `code` or an `encoding`")
        blank = Event(
            correction.event, Encoding(event=0), (origin,), unit, notes=(f"Added: {correction.reason}",)
        )
        added = _with_values(blank, correction.new)
        rivals = [
            each
            for _, each in self._with(added.name.upper(), unit)
            if each.name.upper() == added.name.upper()
        ]
        rivals += [each for _, each in self._with(added.encoding, unit) if vendor_of(self._pmu.cpu).by_number]
        if rival := next((each for each in rivals if not each.withheld), None):
            raise MisfitError(
                f"{rival.origins[0]} already lists {rival.name} as {rival.encoding}; use [[set]]"
            )
        self._release_name(added)
        self.events.append(added)
        self._put(len(self.events) - 1, added)

    def _find(self, correction: Drop | Set | Rename | Erratum) -> int:
        old = given(correction.old)
        if not old:
            raise MisfitError("`old` must state a value that the event has now, such as its `code`")
        named = self._with(correction.event.upper(), correction.unit)
        if not named:
            raise MisfitError(unknown("event", correction.event, (event.name for event in self.events)))
        # A withheld namesake may still have the old value after the vendor has changed it.
        named = [(position, event) for position, event in named if not event.withheld] or named
        fitting = [pair for pair in named if all(_value(pair[1], key) == old[key] for key in old)]
        if not fitting:
            event = named[0][1]
            key = next(key for key in old if _value(event, key) != old[key])
            now, then = (
                f"{each:#x}" if key == "code" else repr(str(each)) for each in (_value(event, key), old[key])
            )
            raise MisfitError(
                f"the {key} of {event.name} is now {now}, not {then}; review or remove this correction"
            )
        if len({event.unit for _, event in fitting}) > 1:
            raise MisfitError(f"{correction.event} is in several units; name one with `unit`")
        return fitting[-1][0]

    def _with(self, key: Hashable, unit: str | None) -> list[tuple[int, Event]]:
        found = ((position, self.events[position]) for position in sorted(self._positions[key]))
        return [(position, event) for position, event in found if unit in (None, event.unit)]

    def _put(self, position: int, event: Event) -> None:
        for key in _keys(self.events[position]):
            self._positions[key].discard(position)
        self.events[position] = event
        for key in _keys(event):
            self._positions[key].add(position)

    def _release_name(self, owner: Event) -> None:
        """A name that a correction gives to one event stops being an alias of another."""
        for position, event in self._with(owner.name.upper(), owner.unit):
            kept = tuple(alias for alias in event.aliases if alias.upper() != owner.name.upper())
            self._put(position, replace(event, aliases=kept))


def _keys(event: Event) -> Iterator[Hashable]:
    yield event.encoding
    yield from map(str.upper, event.names)


def _is_counted(event: Event) -> bool:
    return event.state in ("ok", "deprecated") and not event.withheld


def _with_erratum(event: Event, correction: Drop | Set | Rename | Erratum) -> Event:
    """A table serves every revision of a core, so its users must be told where the event goes wrong."""
    where = f" on {' and '.join(correction.revisions)}" if correction.revisions else ""
    if isinstance(correction, Erratum):
        note = f"Erratum {correction.id}{where}: {correction.reason}"
        return replace(event, errata=(*event.errata, correction.id + where), notes=(*event.notes, note))
    if not where or isinstance(correction, Rename):
        return event
    if isinstance(correction, Drop) or correction.new.state in ("unimplemented", "trace-only"):
        fault = "Unusable"
    elif correction.new.code is not None or correction.new.encoding is not None:
        fault = "The encoding differs"
    else:
        return event
    return replace(event, revision_faults=(*event.revision_faults, f"{fault}{where}: {correction.reason}"))


def _value(event: Event, key: str) -> object:
    return event.counters or Counters() if key == "counters" else getattr(event, key)


def _with_values(event: Event, new: Values) -> Event:
    values = given(new)
    if "code" in values:
        encoding = values.get("encoding", event.encoding)
        values["encoding"] = encoding.replace(**{encoding.code_term: values.pop("code")})
    if "encoding" in values:
        values["alternatives"] = ()
    return replace(event, **values)
