"""The rows of x86's constraint and extra-register tables."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from evgen.formats.c_source import text
from evgen.ingest.kernel_c import macros
from evgen.ingest.kernel_c.program import Definition, Program, refusal
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.driver import Constraint, ExtraRegister, Row, Rows
from evgen.system import data

HEADERS = ("arch/x86/include/asm/intel-family.h", "arch/x86/events/perf_event.h")
DECLARATION = r"struct\s+(?:event_constraint|extra_reg)\s+(?P<name>\w+)"

_Builder = Callable[[Program, Place, Sequence[str]], Row | None]  # gives None for the end of the table


class RowReader:
    """Reads each table once. One that is not wholly understood is reported, and is None."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._constraints: dict[str, Rows[Constraint] | None] = {}
        self._registers: dict[str, Rows[ExtraRegister] | None] = {}

    def constraints(self, name: str) -> Rows[Constraint] | None:
        if name not in self._constraints:
            self._constraints[name] = self._table(name, _CONSTRAINTS)
        return self._constraints[name]

    def registers(self, name: str) -> Rows[ExtraRegister] | None:
        if name not in self._registers:
            self._registers[name] = self._table(name, _REGISTERS)
        return self._registers[name]

    def _table(self, name: str, builders: Mapping[tuple[str, int], _Builder[Row]]) -> Rows[Row] | None:
        if array := self._program.definitions.get(name):
            with self._program.checking(array.place):
                return Rows(name, array.place, tuple(self._rows(name, array, builders)))
        return None

    def _rows(
        self, name: str, array: Definition, builders: Mapping[tuple[str, int], _Builder[Row]]
    ) -> Iterator[Row]:
        for node in array.elements():
            place = array.place_of(node)
            try:
                row = self._row(text(node), place, builders)
            except macros.MacroError as error:
                raise refusal(place, str(error)) from None
            if row is None:
                return
            if row.code & ~row.match:
                problem = f"the row never matches: {row.code:#x} has bits outside its mask {row.match:#x}"
                self._program.diagnostics.append(Diagnostic("unusable", place, problem, found=hex(row.code)))
            yield row
        problem = f"{name} has no last row that ends it, so the driver reads on past it"
        self._program.diagnostics.append(Diagnostic("unusable", array.place, problem))

    def _row(self, code: str, place: Place, builders: Mapping[tuple[str, int], _Builder[Row]]) -> Row | None:
        """Macros are followed to one of the few that fill in the struct."""
        written = code
        for _ in range(macros.MAX_DEPTH):
            name, values = macros.as_call(code.strip()) or ("", None)
            if builder := builders.get((name, len(values or ()))):
                return builder(self._program, place, values or ())
            if not (macro := self._program.macro(name)):
                break
            code = macro.applied(values or [])
        raise refusal(place, f"evgen cannot follow the row {' '.join(written.split())[:60]!r}")


def _range(program: Program, place: Place, values: Sequence[str]) -> Constraint:
    code, last, counters, match = (program.number(each, place) for each in values[:4])
    flags = frozenset(re.findall(r"\bPERF_X86_EVENT_(\w+)", values[6]))
    return Constraint(place, code, (last - code) % (1 << 32), match, counters, flags)


def _register(program: Program, place: Place, values: Sequence[str]) -> ExtraRegister | None:
    code, msr, match, valid = (program.number(each, place) for each in values[:4])
    return ExtraRegister(place, code, match, msr, valid, values[4]) if msr else None


_CONSTRAINTS: Mapping[tuple[str, int], _Builder[Constraint]] = {
    ("__EVENT_CONSTRAINT_RANGE", 7): _range,
    ("__EVENT_CONSTRAINT", 6): lambda program, place, values: _range(program, place, [values[0], *values]),
    ("EVENT_CONSTRAINT_END", 0): lambda *_: None,
}
_REGISTERS: Mapping[tuple[str, int], _Builder[ExtraRegister]] = {("EVENT_EXTRA_REG", 5): _register}


def cpu_id(program: Program, label: str, place: Place) -> str:
    """The CPU id for a model's constant, such as INTEL_HASWELL_X."""
    if not program.macro(label) and (known := _models().get(re.sub(r"^INTEL_(FAM6_)?", "", label))):
        return f"GenuineIntel-{known}"
    family, model = divmod(program.number(label, place), 0x100)
    return f"GenuineIntel-{family or 6}-{model:X}"


@cache
def _models() -> Mapping[str, str]:
    return {name: model for model, *names in data.rows("ingest/kernel_c/models.txt") for name in names}
