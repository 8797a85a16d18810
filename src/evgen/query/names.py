"""Finding a PMU's events by what sources and tools call them."""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from evgen.formats import libpfm
from evgen.formats.text import ascii_line
from evgen.model import Event, Pmu, Unit
from evgen.vendors import vendor_of

_PUNCTUATION = {code: None for code in range(128) if not chr(code).isalnum()}


class Names:
    """Each list of keys is made only if those before it have failed."""

    def __init__(self, pmu: Pmu, units: Iterable[Unit]) -> None:
        self._pmu, wanted = pmu, {unit.name for unit in units}
        self._events = [each for each in pmu.events if each.unit in wanted]

    def exact(self, name: str) -> list[Event]:
        """By name, else by alias or printed mnemonic."""
        key = _dotted(name)
        return preferred([each for own, each in self._named if own == key] or self._by_alias.get(key, []))

    def loose(self, parts: Sequence[str]) -> list[Event]:
        """As a tool respells a name that it cannot hold."""
        family, *umasks = parts
        whole = ".".join(parts)
        tries = [
            whole,
            re.sub(f"(?i)\\.{libpfm.DEFAULT_UMASK}$|_event$", "", whole),
            ".".join([libpfm.split_from(family.upper()) or family, *umasks]),
        ]
        return preferred(next(filter(None, map(self._respelled, dict.fromkeys(tries))), []))

    def family(self, name: str) -> list[Event]:
        """The events called `name.SOMETHING`."""
        start = f"{name.upper()}."
        return preferred([each for own, each in self._named if own.startswith(start)])

    def _respelled(self, name: str) -> list[Event]:
        # Making every key is slow. Nearly always the letters stay, and a vendor's other words are the core's.
        key, wanted = self._key(name), letters(name)
        likely = [each for own, each in self._lettered if own == wanted]
        return _index(likely, self._key).get(key) or self._by_key.get(key, [])

    @cached_property
    def _named(self) -> list[tuple[str, Event]]:
        return [(_dotted(each.name), each) for each in self._events]

    @cached_property
    def _lettered(self) -> list[tuple[str, Event]]:
        return [(letters(name), each) for each in self._events for name in (each.name, *each.aliases)]

    @cached_property
    def _by_alias(self) -> dict[str, list[Event]]:
        return _index((e for e in self._events if e.aliases or e.mnemonic not in (None, e.name)), _dotted)

    @cached_property
    def _by_key(self) -> dict[str, list[Event]]:
        units = self._pmu.units
        return _index(
            (e for e in self._events if units[e.unit].kind == "core" or not e.name.isascii()), self._key
        )

    def _key(self, name: str) -> str:
        words = re.sub(r"[^A-Za-z0-9]+", "_", ascii_line(name)).strip("_")
        return vendor_of(self._pmu.cpu).name_key(words) if words else name


def letters(name: str) -> str:
    """What no tool changes in a name of ASCII, but for its case."""
    return name.translate(_PUNCTUATION).upper()


def _dotted(name: str) -> str:
    return name.upper().replace(":", ".")


def preferred(events: Sequence[Event]) -> list[Event]:
    """Withheld events only where there are no others."""
    return [each for each in events if not each.withheld] or list(events)


def units_of_device(pmu: Pmu, device: str) -> list[Unit]:
    """The units that perf would take `device/.../` for."""
    # perf lets the user leave out `uncore_` and the instance's number.
    wanted = device.lower()
    tries = [wanted, re.sub(r"_?\d+$", "", wanted), re.sub(r"(?<=\D)\d+(?=_|$)", "", wanted)]
    for each in tries:
        own = [
            unit
            for unit in pmu.units.values()
            for name in [(unit.kernel_name or unit.name).lower()]
            if any(fnmatchcase(one, each) for one in (name, name.removeprefix("uncore_"), unit.name))
        ]
        if own:
            return own
    is_core = not {"cpu", "default_core", *vendor_of(pmu.cpu).generic_core_pmus}.isdisjoint(tries)
    return [unit for unit in pmu.units.values() if is_core and unit.kind == "core"]


def _index(events: Iterable[Event], key: Callable[[str], str]) -> dict[str, list[Event]]:
    found: dict[str, list[Event]] = {}
    for event in events:
        for each in set(map(key, set(event.names))):
            found.setdefault(each, []).append(event)
    return found
