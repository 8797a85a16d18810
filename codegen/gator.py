"""gator's `events-*.xml` fragment for an Arm core, and its entry in `pmus.xml`."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from evgen.codegen import EmitOptions, Omission, Output, no_counter_count
from evgen.codegen.banner import banner
from evgen.codegen.old_names import without_old_names
from evgen.formats import identity
from evgen.formats.text import ascii_line, identifier
from evgen.model import Cpu, Event, Pmu, Unit
from evgen.model.naming import slug
from evgen.system import data
from evgen.system.errors import NotApplicableError
from evgen.system.rendering import render
from evgen.vendors import vendor_of
from evgen.vendors.arm import Arm, arch_events, cores

_VERSION = re.compile(r"armv(\d)(?:\.\d+)?(?:-([arm]))?")


class EventElement(NamedTuple):
    code: str
    name: str
    description: str
    is_cycle_counter: bool


def check_applies(pmu: Pmu) -> None:
    if not (isinstance(vendor_of(pmu.cpu), Arm) and _core_unit(pmu)):
        raise NotApplicableError("evgen writes gator's files for Arm cores only")


def generate(pmu: Pmu, options: EmitOptions) -> Output:
    unit = _core_unit(pmu) or Unit()
    rows: list[EventElement] = []
    events, omitted = without_old_names(pmu)
    for event in events:
        if cause := _obstacle(pmu, unit, event):
            omitted.append(Omission(event.name, cause))
            continue
        rows += _rows(pmu.cpu, event)
        if event.counters and not event.counters.dedicated:
            omitted.append(Omission(event.name, "written without its counter list, which gator cannot hold"))
    counters = vendor_of(pmu.cpu).general_counters(pmu.cpu, unit)
    kept = next((source.markup for source in pmu.sources if source.markup), ())
    values = {
        "title": ascii_line(pmu.cpu.name) or pmu.id,
        "set_name": _set_name(pmu.cpu),
        "counters": counters,
    }
    text = render(
        "gator/events.xml.j2",
        ascii_line=ascii_line,
        identity=None if counters and cores.by_id(pmu.id) else identity.comment(pmu.cpu, unit),
        banner=_comment_lines(pmu, options),
        spe=[each for each in kept if each.tag == "spe"],
        rows=sorted(rows, key=lambda row: not row.is_cycle_counter),
        **values,
    )
    files = {f"events-{_own_names().get(pmu.id, ['', _label(pmu.cpu)])[1]}.xml": text}
    if not counters:
        note = f"<counter_set> and the entry in pmus.xml are left out, as {no_counter_count(pmu)}"
        return Output(files, omitted, notes=[note])
    extras = next((each.attributes for each in kept if each.tag == "pmu"), {})
    entry = _pmus_entry(pmu.cpu, unit, values | {"extras": extras})
    return Output(files, omitted, {"pmus.xml": [entry]} if pmu.cpu.cpu_ids else {})


def join(path: str, rows: Sequence[str]) -> str:
    return render("gator/pmus.xml.j2", entries=rows)


def _core_unit(pmu: Pmu) -> Unit | None:
    return next((unit for unit in pmu.units.values() if unit.kind == "core"), None)


def _obstacle(pmu: Pmu, unit: Unit, event: Event) -> str | None:
    if event.unit != unit.name:
        return "not an event of the core's own counters"
    if set(event.encoding) != {"event"}:
        return "needs more than an event number"
    if unit.format and pmu.config(event) is None:
        return "its number is wider than the kernel driver's field"
    return None


def _rows(cpu: Cpu, event: Event) -> Iterator[EventElement]:
    name, description = identifier(event.name), ascii_line(event.text)
    version = arch_events.pmu_version(cpu) or ""
    counts_cycles = event.code == (
        arch_events.CPU_CYCLES if version else arch_events.CYCLE_COUNTER_PSEUDO_CODE
    )
    if counts_cycles and version in ("pmuv1", "pmuv2"):
        # Armv7's kernel driver takes the real number to a general counter, so the dedicated one needs a row.
        yield EventElement(
            f"{arch_events.CYCLE_COUNTER_PSEUDO_CODE:#04x}", "Cycle counter", description, True
        )
    dedicated = event.counters is not None and event.counters.dedicated
    has_counter = version.startswith("pmuv3") or cpu.architecture == "armv6"
    yield EventElement(f"{event.code:#04x}", name, description, dedicated or (counts_cycles and has_counter))


def _label(cpu: Cpu) -> str:
    """The id, with the name's capitals where the two are spelt alike: `Cortex-A72`."""
    label = re.sub(r"[^A-Za-z0-9]+", "-", cpu.name.replace("+", "-plus"))
    return label if slug(cpu.name) == label.lower() == cpu.id else cpu.id


def _profile(cpu: Cpu) -> str | None:
    match = _VERSION.fullmatch(cpu.architecture)
    return match[1] + (match[2] or "a") if match else None


@cache
def _own_names() -> dict[str, list[str]]:
    """gator's counter set and file for the cores that break its pattern."""
    return {pmu_id: names for pmu_id, *names in data.rows("formats/gator.txt")}


def _set_name(cpu: Cpu) -> str:
    if cpu.id in _own_names():
        return _own_names()[cpu.id][0]
    profile = _profile(cpu)
    prefix = f"ARMv{profile.removesuffix('a').upper()}" if profile else "ARM"
    return f"{prefix}_{identifier(_label(cpu))}"


def _pmus_entry(cpu: Cpu, unit: Unit, values: dict[str, object]) -> str:
    parts = [cores.split_midr(cpu_id) for cpu_id in cpu.cpu_ids]
    return render(
        "gator/pmu.xml.j2",
        ascii_line=ascii_line,
        kernel_name=unit.kernel_name or values["set_name"],
        cpu_ids=[f"{implementer << 12 | part:#07x}" for implementer, part in parts],
        profile=_profile(cpu) or "8a",
        **values,
    )


def _comment_lines(pmu: Pmu, options: EmitOptions) -> list[str]:
    """An XML comment cannot hold `--`, so the closing command is put in words."""
    *lines, _ = banner(pmu, "gator", options)
    lines.append(f"Regenerate with `evgen emit`, for the target gator and the PMU {pmu.id}")
    return [re.sub(r"(?<=-)-", " -", line) for line in lines]
