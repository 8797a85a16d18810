"""Reads the tables of Linux's PMU drivers. They list no events, so they are audited and never stored."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from evgen.formats.kernel import DriverSource
from evgen.ingest.kernel_c.program import Program
from evgen.model.diagnostic import Diagnostic
from evgen.model.driver import Driver


class DriverReading(NamedTuple):
    drivers: Sequence[Driver]
    diagnostics: Sequence[Diagnostic]


class _Reader(Protocol):
    def drivers(self, program: Program, pmu: str | None) -> Iterator[Driver]: ...


def read(source: DriverSource, pmu: str | None = None) -> DriverReading:
    """`pmu` is the user's word for whose the tables are, where nothing in the source tells."""
    program = Program(source.files, source.companions)
    reader = cast(_Reader, import_module(f"{__name__}.{source.kind.reader}"))
    return DriverReading(list(reader.drivers(program, pmu)), program.diagnostics)
