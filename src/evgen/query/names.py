"""Finding a PMU's events by what sources and tools call them."""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from evgen.formats import libpfm
from evgen.formats.text import ascii_line
from evgen.model import Event, Pmu, Unit
from evgen.vendors import vendor_of
from evgen.vendors.matching import grouped


class Names:
    """Each index is built only if those before it have failed."""

    def __init__(self, pmu: Pmu, units: Iterable[Unit]) -> None:
        self._cpu, wanted = pmu.cpu, {unit.name for unit in units}
        self._events = [each for each in pmu.events if each.unit in wanted]

    def exact(self, name: str) -> list[Event]:
        """By name, else by alias or printed mnemonic."""
        key = name.upper().replace(":", ".")
        return preferred(self._by_name.get(key) or self._by_alias.get(key, []))

    def loose(self, parts: Sequence[str]) -> list[Event]:
        """As a tool respells a name that it cannot hold."""
        family, *umasks = parts
        whole = ".".join(parts)
        tries = [
            whole,
            re.sub(f"(?i)\\.{libpfm.DEFAULT_UMASK}$|_event$", "", whole),
            ".".join([libpfm.split_from(family.upper()) or family, *umasks]),
        ]
        return preferred(next(filter(None, (self._by_key.get(self._key(each)) for each in tries)), []))

    def family(self, name: str) -> list[Event]:
        """The events called `name.SOMETHING`."""
        start = f"{name.upper()}."
        return preferred(
            [each for key, own in self._by_name.items() if key.startswith(start) for each in own]
        )

    @cached_property
    def _by_name(self) -> dict[str, list[Event]]:
        return grouped(self._events, lambda each: each.name.upper().replace(":", "."))

    @cached_property
    def _by_alias(self) -> dict[str, list[Event]]:
        others = [each for each in self._events if each.aliases or each.mnemonic not in (None, each.name)]
        return _index(others, lambda name: name.upper().replace(":", "."))

    @cached_property
    def _by_key(self) -> dict[str, list[Event]]:
        return _index(self._events, self._key)

    def _key(self, name: str) -> str:
        words = re.sub(r"[^A-Za-z0-9]+", "_", ascii_line(name)).strip("_")
        return vendor_of(self._cpu).name_key(words) if words else name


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
