"""Generators: one module per target, each a pure function of one PMU, imported only when used."""

import re
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

from evgen.formats import releases
from evgen.model import Event, Pmu, Record
from evgen.system.errors import EvgenError, InputError, unknown


class Target(NamedTuple):
    module: str  # in this package
    options: tuple[str, ...] = ()  # the fields of EmitOptions that it takes


TARGETS = {
    "kernel-c": Target("kernel_c", ("guard", "prefix", "architectural_only", "linux")),
    "libpfm": Target("libpfm", ("libpfm",)),
    "perf-json": Target("perf_json", ("linux",)),
    "sysfs": Target("sysfs", ("linux",)),
    "gator": Target("gator"),
    "oprofile": Target("oprofile"),
    "csv": Target("csv_file"),
}
TEMPLATE_NAME = r"\w[\w-]*"
SPELLERS = {
    "perf": "perf-json",
    "libpfm4": "libpfm",
    "sysfs": "sysfs",
}  # the target behind each tool's spelling


class EmitOptions(Record, frozen=True, rename="kebab"):
    """The targets' options, as `evgen.toml` and the command line give them. Each target takes its own."""

    guard: str | None = None  # a Kconfig symbol to wrap the tables in
    prefix: str | None = None  # the start of every C symbol
    architectural_only: bool = False  # leave out implementation-defined events
    linux: str | None = None  # the release to write for; by default, every supported one
    libpfm: str | None = None  # likewise

    def given(self) -> dict[str, Any]:
        """The options that are set, by field."""
        unset = EmitOptions()
        return {e: getattr(self, e) for e in unset.__struct_fields__ if getattr(self, e) != getattr(unset, e)}

    def of(self, target: str) -> "EmitOptions":
        """Those that the target takes. A user's template takes none."""
        taken = TARGETS[target].options if target in TARGETS else ()
        return EmitOptions(**{key: value for key, value in self.given().items() if key in taken})

    def check_releases(self) -> None:
        releases.chosen("linux", self.linux)
        releases.chosen("libpfm", self.libpfm)

    def stray(self, targets: Sequence[str]) -> str | None:
        """The complaint about an option that none of the targets takes."""
        for key in self.given():
            owners = [name for name, target in TARGETS.items() if key in target.options]
            if set(owners).isdisjoint(targets):
                name = key.replace("_", "-")
                return f"`{name}` is an option of {' and '.join(owners)}, not of {' or '.join(targets)}"
        return None


class Omission(Record, frozen=True):
    """An event or a metric that a target cannot express, or expresses only in part."""

    event: str
    cause: str  # the same words for every event with the same cause, so that they can be counted
    kind: str = "event"
    is_expected: bool = False  # the target's own project leaves it out too


class Output(Record, frozen=True):
    files: Mapping[str, str]  # path below the target's folder -> text
    omitted: Sequence[Omission] = ()
    shared: Mapping[str, Sequence[str]] = {}  # its rows of files that all PMUs share, such as a mapfile
    notes: Sequence[str] = ()  # what the user must know of the files, such as a part that no source supplies


def no_counter_count(pmu: Pmu) -> str:
    """Says that the number of counters is unknown, with the correction that supplies it."""
    return (
        f"no source gives the number of {pmu.id}'s counters; "
        f"write `counters = N` under `[pmu]` in sources/{pmu.id}/corrections.toml"
    )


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


def template_parts(path: Path) -> tuple[str, str]:
    """NAME and EXT of a user's NAME.EXT.j2."""
    match = re.fullmatch(rf"({TEMPLATE_NAME})\.([\w.-]+)\.j2", path.name, re.ASCII)
    if not match:
        raise InputError(path, "name a template NAME.EXT.j2, which writes generated/NAME/<pmu>.EXT")
    return match[1], match[2]


def generator(name: str, template: Path | None = None) -> Generator:
    if template:
        return cast(Generator, import_module(f"{__name__}.user_template").Template(template))
    if name not in TARGETS:
        raise EvgenError(unknown("target", name, [*TARGETS, "all"]))
    return cast(Generator, import_module(f"{__name__}.{TARGETS[name].module}"))
