"""Sorts Intel's events into libpfm4's entries, and names the entries and their unit masks."""

from collections.abc import Sequence
from typing import NamedTuple

from evgen.codegen import Omission
from evgen.codegen.libpfm.table import NAME_TAKEN
from evgen.formats.libpfm import DEFAULT_UMASK, Names, name_key, split_name, split_off
from evgen.model import Event, Pmu
from evgen.model.encoding import Config

_MSR_FLAGS = {
    "offcore_rsp": "INTEL_X86_NHM_OFFCORE",
    "frontend": "INTEL_X86_FRONTEND",
    "config1": "INTEL_X86_NHM_OFFCORE",
}


class Member(NamedTuple):
    event: Event
    config: Config
    umask: str | None  # None for a name without a dot
    alias: bool = False

    @property
    def msr_flag(self) -> str | None:
        """The flag that makes an entry's unit masks values of an extra MSR, if this event needs that."""
        return next((flag for term, flag in _MSR_FLAGS.items() if term in self.event.encoding), None)

    @property
    def threshold(self) -> int:
        return self.event.encoding.term("ldlat")


class Family(NamedTuple):
    """The events of one entry."""

    name: str
    members: Sequence[Member]
    msr_flag: str | None = None

    def spell(self, member: Member) -> str:
        if member.umask or member.threshold:  # the library takes no threshold from a default
            return f"{self.name}:{member.umask or DEFAULT_UMASK}"
        return self.name


def families(pmu: Pmu, names: Names, events: Sequence[Event]) -> tuple[list[Family], list[Omission]]:
    """The entries in the order of their names, and the events that fit none."""
    by_name, omitted = _members(pmu, names, events)
    found = []
    for _, (name, members) in sorted(by_name.items()):
        main, *others = _split(name, members)
        found.append(main)
        for family in others:
            if family.name.upper() in by_name:
                omitted += [Omission(member.event.name, NAME_TAKEN) for member in family.members]
            else:
                found.append(family)
    return found, omitted


def obstacle(event: Event, config: Config | None, names: Names) -> str | None:
    """Why libpfm4 cannot encode the event, if it cannot."""
    terms = event.encoding
    if config is None or config.config2 or config.config3 or "offmodule_rsp" in terms:
        return "libpfm4 has no field for a part of the encoding"
    if sum(term in terms for term in (*_MSR_FLAGS, "ldlat")) > 1:
        return "libpfm4 sets only one extra MSR for an event"
    if config.config1 >> 56:
        return "libpfm4 holds only the low 56 bits of an extra MSR"
    if config.config >> 32 and config.config1 and "ldlat" not in terms:
        return "libpfm4 cannot join an extended unit mask with an extra MSR"
    if names.edge_needs_cmask and "edge" in terms and "cmask" not in terms:
        return "libpfm4 refuses edge detection without a counter mask on this CPU"
    return None


def _members(
    pmu: Pmu, names: Names, events: Sequence[Event]
) -> tuple[dict[str, tuple[str, list[Member]]], list[Omission]]:
    by_name: dict[str, tuple[str, list[Member]]] = {}
    omitted = []
    taken: set[str] = set()

    def add(name: str, event: Event, config: Config) -> bool:
        family, umask = split_name(name)
        key = name_key(name)
        if not family or key in taken:
            return False
        taken.add(key)
        by_name.setdefault(family.upper(), (family, []))[1].append(
            Member(event, config, umask, name != event.name)
        )
        return True

    kept = []
    # A name that needs no change has the first claim to its spelling, and an alias the last.
    for event in sorted(events, key=lambda each: name_key(each.name) != each.name.upper()):
        config = pmu.config(event)
        cause = obstacle(event, config, names)
        if config and not cause and add(event.name, event, config):
            kept.append((event, config))
        else:
            omitted.append(Omission(event.name, cause or NAME_TAKEN))
    for event, config in kept:
        for alias in event.aliases:
            add(alias, event, config)
    return by_name, omitted


def _split(name: str, members: Sequence[Member]) -> list[Family]:
    """An entry with an extra MSR has one event code and unit mask, so a family may need several.

    The family's name goes to the first: the events without such an MSR, else the largest part.
    """
    flags = {member.config.config: member.msr_flag for member in members if member.msr_flag}
    plain = []
    parts: dict[int, list[Member]] = {config: [] for config in sorted(flags)}
    for member in sorted(members, key=lambda each: each.umask or ""):
        if member.config.config in parts and not member.threshold:
            parts[member.config.config].append(member)
        else:
            plain.append(member)
    split = [Family(split_off(name, config), part, flags[config]) for config, part in parts.items()]
    split.sort(key=lambda family: -len(family.members))
    return [Family(name, plain), *split] if plain else [split[0]._replace(name=name), *split[1:]]
