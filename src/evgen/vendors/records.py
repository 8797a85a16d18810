"""What readers and audits hand to a vendor, and what they get back."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from evgen.model import Cpu, Unit
from evgen.model.encoding import Encoding


class ArchEvent(NamedTuple):
    """An event to which an architecture gives a number and a name."""

    code: int
    name: str
    since: str
    recommended: bool  # the number is the implementer's to use, but the architecture suggests this meaning
    trace_only: bool


class Fault(NamedTuple):
    """What the architecture has against an entry."""

    rule: str
    problem: str = ""  # continues a sentence that starts with the entry's name
    expected: Encoding | None = None
    field: str | None = None


class PerfFolder(NamedTuple):
    """A model's folder in perf's tables."""

    architecture: str  # the folder below pmu-events/arch
    id: str  # the PMU id that the folder's name makes
    name: str
    maker: str | None  # from the folder above, if there is one
    is_system: bool  # its tables are for a chip's blocks, and are chosen by `Compat` instead of a row
    patterns: Sequence[str]  # the CPU ids of its rows in the mapfile


class Device(Protocol):
    """A folder under /sys/bus/event_source/devices."""

    name: str
    is_core: bool | None  # None if it has neither `cpus` nor `cpumask`
    is_named: bool  # the user has named this folder alone
    pmu_id: str  # the id that a generated tree states, or nothing

    def value(self, path: str) -> str:
        """A file of the device, or nothing."""

    def cpus_value(self, path: str) -> str:
        """A file below /sys/devices/system/cpu, or nothing."""


class Manual(Protocol):
    """The text of a PDF."""

    numbers: range  # of its pages

    def prose(self, number: int) -> str: ...

    def pages_titled(self, title: re.Pattern[str]) -> Iterator[int]: ...


class Recognized(NamedTuple):
    cpu: Cpu | None  # None where only the user can tell
    unit: Unit
    architecture: str
    family: str  # a word that is the same for all the devices of one PMU
