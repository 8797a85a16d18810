"""Generators: one module per target, each a pure function of one PMU, imported only when used."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Protocol, cast

from evgen.model import Event, Pmu, Record
from evgen.system.errors import EvgenError, unknown

TARGETS = {
    "kernel-c": "kernel_c",
    "libpfm": "libpfm",
    "perf-json": "perf_json",
    "sysfs": "sysfs",
    "gator": "gator",
    "oprofile": "oprofile",
}


class EmitOptions(Record, frozen=True, rename="kebab"):
    """A target's options, as `evgen.toml` and the command line give them."""

    guard: str | None = None  # kernel-c: a Kconfig symbol to wrap the tables in
    prefix: str | None = None  # kernel-c: the start of every C symbol
    architectural_only: bool = False  # kernel-c: leave out implementation-defined events


class Omission(Record, frozen=True):
    """An event that a target cannot express, or expresses only in part."""

    event: str
    cause: str  # the same words for every event with the same cause, so that they can be counted


class Output(Record, frozen=True):
    files: Mapping[str, str]  # path below the target's folder -> text
    omitted: Sequence[Omission] = ()
    shared: Mapping[str, Sequence[str]] = {}  # its rows of files that all PMUs share, such as a mapfile


Speller = Callable[[Event], str | None]  # None for an event that is left out


class Generator(Protocol):
    def check_applies(self, pmu: Pmu) -> None:
        """Raise NotApplicableError, with the reason, if the target has no form for this PMU."""

    def generate(self, pmu: Pmu, options: EmitOptions) -> Output:
        """The files of a PMU to which the target applies."""


class SharingGenerator(Generator, Protocol):
    def join(self, path: str, rows: Sequence[str]) -> str:
        """The text of a shared file, from all PMUs' rows in the order of their ids."""


class SpellingGenerator(Generator, Protocol):
    def speller(self, pmu: Pmu) -> Speller:
        """What a user of the generated table types or reads for each event."""


def generator(name: str) -> Generator:
    if name not in TARGETS:
        raise EvgenError(unknown("target", name, [*TARGETS, "all"]))
    return cast(Generator, import_module(f"{__name__}.{TARGETS[name]}"))
