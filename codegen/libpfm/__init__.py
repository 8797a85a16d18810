"""libpfm4's event tables for Arm and Intel cores."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evgen.codegen import EmitOptions, Omission, Output, Speller, no_counter_count
from evgen.codegen.banner import banner
from evgen.codegen.libpfm import arm, intel, new_core
from evgen.codegen.libpfm.arm import arm_code, arm_entry
from evgen.codegen.libpfm.intel import counter_mask, intel_entry, umask_fields
from evgen.codegen.libpfm.intel_names import Member, families, obstacle
from evgen.codegen.libpfm.new_core import descriptor_name, detection, enum_name, title
from evgen.codegen.libpfm.table import PfmEntry, PfmTable, comment, description
from evgen.formats import libpfm, releases
from evgen.model import Event, Pmu
from evgen.system.errors import NotApplicableError
from evgen.system.rendering import render
from evgen.vendors import vendor_of

# Beside the target itself, single entries and a new core's parts, for edits to an existing library.
__all__ = [
    "Member",
    "PfmEntry",
    "arm_code",
    "arm_entry",
    "check_applies",
    "counter_mask",
    "description",
    "descriptor_name",
    "detection",
    "enum_name",
    "families",
    "generate",
    "header_text",
    "intel_entry",
    "obstacle",
    "speller",
    "tables",
    "title",
    "umask_fields",
]  # fmt: skip


class _Layout(NamedTuple):
    lay_out: Callable[[Pmu, libpfm.Names, Sequence[Event]], PfmTable]
    template: str
    new_pmu: Callable[..., dict[str, str]] | None = None  # the further files of a core that a release lacks
    makers: tuple[str | None, ...] | None = None  # if it suits only some makers' CPUs


_LAYOUTS = {
    "arm": _Layout(arm.lay_out, "libpfm/arm_events.h.j2", new_core.files),
    "intel": _Layout(intel.lay_out, "libpfm/intel_events.h.j2", makers=(None, "Intel")),
}


def check_applies(pmu: Pmu) -> None:
    if not _core_events(pmu):
        raise NotApplicableError("libpfm4 tables are for the events of Arm and Intel cores")


def generate(pmu: Pmu, options: EmitOptions) -> Output:
    files, notes, wanted = {}, [], releases.chosen("libpfm", options.libpfm)
    omitted = [
        Omission(event.name, "libpfm4 tables are generated for core events only")
        for event in pmu.emitted()
        if pmu.units[event.unit].kind != "core"
    ]
    opening = banner(pmu, "libpfm", options)
    for table in tables(pmu):
        names = table.names
        omitted += table.omitted
        if not table.entries:
            continue
        files[names.header] = header_text(table, opening + _advice(names, wanted[-1]))
        lacking = [each for each in wanted if not names.stock_in(each)]
        if lacking and (new_pmu := _LAYOUTS[names.vendor].new_pmu):
            if counters := vendor_of(pmu.cpu).general_counters(pmu.cpu, pmu.units[names.unit]):
                files |= new_pmu(pmu.cpu, names, counters, opening, lacking)
            else:
                notes.append(f"the descriptor is left out, as {no_counter_count(pmu)}")
    return Output(files, omitted, notes=notes)


def header_text(table: PfmTable, opening: Sequence[str]) -> str:
    """`opening` holds the lines of its first comment."""
    return render(_LAYOUTS[table.names.vendor].template, opening=comment(opening), table=table)


def speller(pmu: Pmu) -> Speller:
    """What a user of libpfm4 types, such as `arm_n1::L1D_CACHE` or `spr::TOPDOWN:SLOTS`."""
    spellings = {
        (table.names.unit, name): f"{table.names.pmu}::{spelling}"
        for table in tables(pmu)
        for name, spelling in table.spellings.items()
    }
    return lambda event: spellings.get((event.unit, event.name))


def tables(pmu: Pmu) -> list[PfmTable]:
    """A table for each core unit."""
    named = ((libpfm.names(pmu.cpu, unit), events) for unit, events in _core_events(pmu).items())
    return [_LAYOUTS[names.vendor].lay_out(pmu, names, events) for names, events in named]


def _core_events(pmu: Pmu) -> dict[str, list[Event]]:
    units: dict[str, list[Event]] = {}
    layout = _LAYOUTS.get(vendor_of(pmu.cpu).name)
    if layout and (layout.makers is None or pmu.cpu.vendor in layout.makers):
        for event in pmu.emitted():
            if pmu.units[event.unit].kind == "core":
                units.setdefault(event.unit, []).append(event)
    return units


def _advice(names: libpfm.Names, release: releases.Release) -> list[str]:
    """What to know before using a table of a CPU that shares one in libpfm4."""
    if names.stock_in(release) not in (None, names.array):
        return [
            "",
            f"libpfm4 serves this CPU from {names.stock_array}. To use this table instead, include",
            f'it beside that one and point .pe and .pme_count of the PMU "{names.pmu}" at it.',
        ]
    others = {each.pmu_id for each in libpfm.known() if each.stock_in(release) == names.array}
    others.discard(names.pmu_id)
    if not others:
        return []
    return [
        "",
        f"libpfm4 also serves {', '.join(sorted(others))} from {names.array}.",
        "This table is for one CPU: generate theirs too before replacing that file.",
    ]
