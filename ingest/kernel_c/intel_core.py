"""Intel's core driver: the tables and sysfs events that each model gets."""

import re
from collections.abc import Iterator, Mapping, Sequence

from evgen.formats.c_source import text
from evgen.ingest.kernel_c import by_name
from evgen.ingest.kernel_c.intel_setup import INIT, TABLES, UNITS, Setup, State
from evgen.ingest.kernel_c.program import FACTS, Call, Program, refusal
from evgen.ingest.kernel_c.x86_rows import DECLARATION, HEADERS, RowReader
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.driver import Driver, NamedEvent, Rows
from evgen.model.encoding import Encoding
from evgen.system import data

_METADATA = (".scale", ".unit", ".per-pkg", ".snapshot")
# By macro, the members that its strings fill.
_STRINGS = {
    "EVENT_ATTR_STR": ("event_str",),
    "EVENT_ATTR_STR_HT": ("event_str_noht", "event_str_ht"),
    "EVENT_ATTR_STR_HYBRID": ("event_str",),
}


def drivers(program: Program, pmu: str | None) -> Iterator[Driver]:
    program.include(*HEADERS)
    reader = _Reader(program)
    if INIT in program.definitions:
        with program.checking(program.definitions[INIT].place):
            yield from reader.as_set_up()
    elif any(re.search(rf"\b{INIT}\(void\)\s*\{{", each.code) for each in program.files):
        program.doubt(program.own[0].place(0), f"evgen cannot parse {INIT}")
    else:
        yield from reader.as_named(pmu)


class _Reader:
    def __init__(self, program: Program) -> None:
        self._program, self._rows = program, RowReader(program)
        self._arrays = program.arrays(DECLARATION)
        self._attributes: dict[str, Call] = {}
        for file in reversed(program.files):
            with program.checking(file.place(0)):
                calls = (each for each in file.calls.values() if each.name in _STRINGS and each.arguments[2:])
                self._attributes |= {each.arguments[1]: each for each in calls}

    def as_set_up(self) -> Iterator[Driver]:
        """A kind of table that no model gets is set somewhere else, and is not judged."""
        init = self._program.definitions[INIT]
        states = list(Setup(self._program).states())
        members = {member for *_, state in states for unit, member in state if unit}
        mentioned = self._program.reached_from([INIT])
        for name, array in self._arrays.items():
            if name not in mentioned or self._member(name) not in members:
                self._program.doubt(array.place, f"evgen finds no model that gets `{name}`")
        for cpu_id, case, state in states:
            start = init.place_of(case)
            units = {unit for unit, member in state if member in TABLES}
            lists = (self._program.definitions.get(each or "") for each in state.values())
            listed = " ".join(text(each.body) for each in lists if each and each.type == "struct attribute")
            variables = re.findall(r"\bEVENT_PTR\(\s*(\w+)", listed)
            for unit in [each for each in UNITS.values() if each in units] or ["cpu"]:
                counters, pebs, registers = (
                    self._assigned(state, unit, each, start) if each in members else "" for each in TABLES
                )
                yield Driver(
                    "intel",
                    start,
                    cpu_id,
                    unit,
                    Rows("", start, ()) if counters == "NULL" else self._rows.constraints(counters),
                    Rows("", start, ()) if pebs == "NULL" else self._rows.constraints(pebs),
                    Rows("", start, ()) if registers == "NULL" else self._rows.registers(registers),
                    self._events(variables, unit, state),
                )

    def _assigned(self, state: State, unit: str, member: str, start: Place) -> str:
        """The table's name, "NULL" for none, or nothing where evgen cannot tell."""
        name = state.get((unit, member), "NULL")
        lost = (
            key
            for owner, key in state
            if owner is None and re.search(rf"\b({member}|{re.escape(name or member)})\b", key)
        )
        if name is None or not name.isidentifier() or any(lost):
            self._program.doubt(start, f"evgen cannot tell which {member} this model gets")
            return ""
        return name

    def as_named(self, pmu: str | None) -> Iterator[Driver]:
        """For a part of the driver, which does not say whose its tables are."""
        places = {name: each.place for name, each in self._arrays.items()}
        own = {each.path for each in self._program.own}
        places |= {name: each.place for name, each in self._attributes.items() if each.place.path in own}
        for (cpu, unit), names in by_name.users(self._program, places, "core-users", pmu).items():
            tables = {self._member(name): name for name in names if name in self._arrays}
            counters, pebs, registers = (tables.get(each, "") for each in TABLES)
            yield Driver(
                "intel",
                places[names[0]],
                cpu,
                unit,
                self._rows.constraints(counters),
                self._rows.constraints(pebs),
                self._rows.registers(registers),
                self._events([each for each in names if each not in self._arrays], unit, {}),
            )

    def _member(self, name: str) -> str:
        return TABLES[2 if self._arrays[name].type == "struct extra_reg" else "pebs" in name]

    def _events(self, variables: Sequence[str], unit: str, state: State) -> tuple[NamedEvent, ...]:
        found: list[NamedEvent] = []
        for variable in variables:
            call = self._attributes.get(variable)
            if call and not call.arguments[0].endswith(_METADATA):
                with self._program.checking(call.place):
                    found += self._attribute(call, unit, state)
        return tuple(found)

    def _attribute(self, call: Call, unit: str, state: State) -> Iterator[NamedEvent]:
        name, variable, *values = call.arguments
        for member, written in zip(_STRINGS[call.name], values, strict=False):
            key = f"event_attr_{variable}.{member}"
            place = self._assignment(key) if (None, key) in state else call.place
            strings = re.fullmatch(r'(\s*"[^"\\]*")+', state.get((None, key), written) or "")
            if not strings:
                raise refusal(place, f"evgen cannot tell the text of {name}")
            terms: str | None = "".join(strings[0].split('"')[1::2])
            if terms and call.name.endswith("HYBRID"):
                terms = _share(terms, values[-1], unit, place)
            try:
                yield from [NamedEvent(place, name, _encoding(terms))] if terms is not None else ()
            except ValueError:
                problem = f"{name} is {terms!r}, which perf cannot parse"
                self._program.diagnostics.append(Diagnostic("unusable", place, problem, name))

    def _assignment(self, key: str) -> Place:
        init = self._program.definitions[INIT]
        return init.file.place(max(init.file.code.find(key, init.body.start_byte), init.body.start_byte))


def _share(terms: str, kinds: str, unit: str, place: Place) -> str | None:
    """A hybrid attribute has a string for each kind of core that it is for, in the order of their indexes."""
    names: Mapping[str, str] = data.toml(FACTS)["core-kinds"]
    words = [word for each in kinds.split("|") for word in each.strip().removeprefix("hybrid_").split("_")]
    if not names.keys() >= set(words):
        raise refusal(place, f"evgen does not know the kinds of core in {kinds[:40]!r}")
    units = [each for each in UNITS.values() if each in map(names.get, words)]
    parts = terms.split(";") if len(units) > 1 else [terms]
    return [*parts, *[""] * len(units)][units.index(unit)] if unit in units else None


def _encoding(terms: str) -> Encoding:
    """As perf reads them: a term without a value is 1, and a leading zero does not make a number octal."""
    valued = (each if "=" in each else f"{each}=1" for each in terms.split(","))
    return Encoding.parse(re.sub(r"=0+(?=\d)", "=", ",".join(valued)))
