"""Arm's core drivers: constants for event numbers, sysfs events, and the maps of perf's generic events."""

import re
from collections.abc import Iterator

from evgen.formats.c_source import operands, text
from evgen.ingest.kernel_c import macros
from evgen.ingest.kernel_c.program import Definition, File, Program, refusal
from evgen.model.diagnostic import Place
from evgen.model.driver import Driver, MapEntry, NamedEvent
from evgen.model.encoding import Encoding
from evgen.vendors import generic_events
from evgen.vendors.arm import cores, kernel_names

_HEADERS = ("arch/arm64/include/asm/perf_event.h", "include/linux/perf/arm_pmuv3.h")
_MAP = r"(?:unsigned|int|u32)\s+(?P<name>\w{1,80}_map\w{0,80})"
_CONSTANT = re.compile(r"\bARMV[6-9]_\w{0,40}PERFCTR_\w+")
_ENUMERATOR = re.compile(r"[{,]\s*+([A-Z]\w++)\s*+=\s*+(\w++)\s*+(?=[,}])")
_ATTRIBUTE = re.compile(r"\bARMV[78]_EVENT_ATTR\s*+\((?:\s*+(\w++)\s*+,([^()]*+)\))?")
_COMPATIBLE = re.compile(r'\.compatible\s*=\s*"(\w+),([\w-]+)-pmu"\s*,\s*\.data\s*=\s*(\w+)')
_UNSUPPORTED = re.compile(r"PERF_(CACHE_)?MAP_ALL_UNSUPPORTED|(HW|CACHE)_OP_UNSUPPORTED")
_GENERIC: dict[tuple[str, ...], str] = {
    **{(f"PERF_COUNT_HW_{ending}",): name for name, ending in generic_events.HARDWARE.items()},
    **{tuple(f"C({each})" for each in indexes): name for name, indexes in generic_events.CACHE.items()},
}


def drivers(program: Program, pmu: str | None) -> Iterator[Driver]:
    (file,) = program.own
    for name in set(_CONSTANT.findall(file.code)):  # for a file that comes without their definitions
        if (code := kernel_names.number(name)) is not None:
            program.define(name, code)
    program.include(*_HEADERS, *re.findall(r'#\s*include\s*"(\w+_pmu\.h)"', file.text))
    constants, attributes = list(_constants(program, file)), tuple(_attributes(program, file))
    maps, users = program.arrays(_MAP), _users(program, file)
    if not (constants or attributes or maps):
        program.doubt(file.place(0), "evgen finds no table here that it can follow")
    yield Driver("arm", file.place(0), attributes=attributes)
    owned: dict[str | None, list[NamedEvent]] = {}
    for each in constants:
        is_known, (core, _) = kernel_names.number(each.name) is not None, kernel_names.parts(each.name)
        owned.setdefault(None if is_known or not core else _namesake(core.lower()), []).append(each)
    yield from (Driver("arm", some[0].place, cpu, constants=tuple(some)) for cpu, some in owned.items())
    for name, array in maps.items():
        with program.checking(array.place):
            entries = tuple(_entries(program, array))
            served = users.get(name, ()) if users else [_namesake(name) or pmu]
            yield from (Driver("arm", array.place, cpu, generic=entries) for cpu in served or [None])


def _constants(program: Program, file: File) -> Iterator[NamedEvent]:
    defined = [(name, name, offset) for name, _, offset in macros.definitions(file.text)]
    listed = [(each[1], each[2], each.start(1)) for each in _ENUMERATOR.finditer(file.code)]
    for name, value, offset in (*defined, *listed):
        if _CONSTANT.fullmatch(name) or name != value:
            with program.checking(place := file.place(offset)):
                program.define(name, code := program.number(value, place))
                yield NamedEvent(place, name, Encoding(event=code))


def _attributes(program: Program, file: File) -> Iterator[NamedEvent]:
    for match in _ATTRIBUTE.finditer(file.code):
        with program.checking(place := file.place(match.start())):
            if not match[1]:
                raise refusal(place, "expected an event's name and its number")
            yield NamedEvent(place, match[1], Encoding(event=program.number(match[2], place)))


def _entries(program: Program, array: Definition) -> Iterator[MapEntry]:
    """Of two entries for one event, C keeps the later."""
    found: dict[tuple[str, ...], tuple[str, Place]] = {}
    pending = [(tuple[str, ...](), each) for each in reversed(array.elements())]
    while pending:
        outer, node = pending.pop()
        if not _UNSUPPORTED.fullmatch(text(node)):
            *designators, value = operands(node) if node.type == "initializer_pair" else [node]
            indexes = (*outer, *("".join(text(each).split())[1:-1] for each in designators))
            if value.type == "initializer_list" and len(indexes) < 3 and designators:
                pending += [(indexes, each) for each in reversed(operands(value))]
            else:
                found[indexes] = text(value), array.place_of(node)
    for indexes, (written, place) in found.items():
        with program.checking(place):
            if indexes not in _GENERIC:
                raise refusal(place, "evgen cannot tell which generic event this entry is for")
            if not _UNSUPPORTED.fullmatch(written):
                constant = written if written.isidentifier() else None
                yield MapEntry(place, _GENERIC[indexes], program.number(written, place), constant)


def _users(program: Program, file: File) -> dict[str, list[str | None]]:
    """The cores of each map: those whose `compatible` leads to it."""
    made = {}
    with program.checking(file.place(0)):
        made = {
            f"{each.arguments[0]}_pmu_init": each.arguments[1:]
            for each in file.calls.values()
            if each.arguments
        }
    found: dict[str, list[str | None]] = {}
    for maker, name, init in _COMPATIBLE.findall(file.code):
        core = cores.by_name(name) or cores.by_name(f"{maker}-{name}")
        for each in program.reached_from(made.get(init, [init])):
            found.setdefault(each, []).append(core.id if core else None)
    return found


def _namesake(name: str) -> str | None:
    """The core of `armv8_a53_perf_cache_map` or `cortex_a55_perf_map`."""
    stem = re.sub(r"^armv\d_|_perf_.*", "", name)
    core = cores.by_name(stem) or cores.by_name(f"cortex-{stem}")
    return core.id if core else None
