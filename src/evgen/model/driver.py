"""What the tables in a kernel driver's C say, each row with its place."""

from typing import Generic, NamedTuple, TypeVar

from evgen.model.diagnostic import Place
from evgen.model.encoding import Encoding


class Constraint(NamedTuple):
    """A `struct event_constraint`."""

    place: Place
    code: int
    size: int  # how many codes after `code` it covers too
    match: int  # the bits of `config` that it compares
    counters: int
    flags: frozenset[str]  # the endings of PERF_X86_EVENT_* constants

    def matches(self, config: int) -> bool:
        return 0 <= (config & self.match) - self.code <= self.size


class ExtraRegister(NamedTuple):
    """A `struct extra_reg`: the MSR that takes `config1` for some events."""

    place: Place
    code: int
    match: int
    msr: int
    valid: int  # the bits that `config1` may have
    slot: str  # the ending of the EXTRA_REG_* constant by which the driver shares the MSR out

    def matches(self, config: int) -> bool:
        return config & self.match == self.code


Row = TypeVar("Row", Constraint, ExtraRegister)


class Rows(NamedTuple, Generic[Row]):
    """An array in which the first row that matches counts."""

    name: str  # empty where the driver sets none
    place: Place
    rows: tuple[Row, ...]

    def first(self, config: int) -> Row | None:
        return next((row for row in self.rows if row.matches(config)), None)

    @property
    def lacks_row(self) -> str:
        return f"{self.name} has no row for it" if self.name else "the driver has no table for it"


class NamedEvent(NamedTuple):
    """A sysfs attribute, or a constant for an event's number."""

    place: Place
    name: str
    encoding: Encoding


class MapEntry(NamedTuple):
    """The event that the driver takes for one of perf's generic ones."""

    place: Place
    generic: str  # perf's name
    code: int
    constant: str | None  # by which the entry gives the code


class Driver(NamedTuple):
    """The tables that serve one unit of one CPU. What is None is not at hand, and so is not judged."""

    vendor: str
    start: Place
    cpu: str | None = None  # a PMU's id or a CPU id; None for what holds on any CPU
    unit: str = "cpu"
    constraints: Rows[Constraint] | None = None
    pebs_constraints: Rows[Constraint] | None = None
    extra_registers: Rows[ExtraRegister] | None = None
    attributes: tuple[NamedEvent, ...] = ()
    constants: tuple[NamedEvent, ...] = ()
    generic: tuple[MapEntry, ...] = ()
