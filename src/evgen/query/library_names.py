"""The events behind the names that libpfm4 has for PMUs and events."""

from collections.abc import Sequence

from msgspec.structs import replace

from evgen.formats import libpfm
from evgen.formats.libpfm import shipped
from evgen.model import Event, Origin, Pmu, Unit
from evgen.query.decoding import Decoder
from evgen.query.match import Match, plain
from evgen.query.selectors import Selector
from evgen.query.values import decoded

_ANY_CORE = ("perf", "perf_raw")  # libpfm4's PMUs for perf's own events


def library_units(pmu: Pmu, library_pmu: str) -> list[Unit]:
    """The units that libpfm4 means by what stands before `::`."""
    cores = [unit for unit in pmu.units.values() if unit.kind == "core"]
    if own := [unit for unit in cores if library_pmu in (*shipped.pmu_names(pmu.cpu, unit), *_ANY_CORE)]:
        return own
    from evgen.formats import cpu_names

    model, is_uncore, _ = library_pmu.partition("_unc")
    if model != pmu.id and all(cpu.id != pmu.id for cpu in cpu_names.known_as(model)):
        return []
    return [unit for unit in pmu.units.values() if not is_uncore or unit.kind != "core"]


def in_library(pmu: Pmu, cores: Sequence[Unit], parts: Sequence[str], selector: Selector) -> list[Match]:
    """libpfm4's own name for an event. It is one even where no source lists what it encodes."""
    found = []
    for unit in cores:
        table = shipped.table_of(pmu.cpu, unit, selector.library_pmu)
        if unit.format and table and (config := table.encode(parts[0], parts[1:])):
            for each in decoded(pmu, Decoder(pmu, unit), config):
                remark = f"{shipped.RELEASE} encodes that name as {each.fields}"
                if each.fields and (each.event is None or each.remark):
                    origins, name = (Origin(shipped.RELEASE),), ".".join(parts).upper()
                    own = Event(name, each.fields, origins, unit.name, withheld="no source lists it")
                    found.append(replace(each, event=own, remark=remark))
                    break
                found.append(replace(each, remark=remark))
    return found


def uncombinable(pmu: Pmu, cores: Sequence[Unit], parts: Sequence[str], selector: Selector) -> list[Match]:
    """libpfm4's own unit masks, which it joins with defaults that evgen does not know, or not at all."""
    tables = ((unit, shipped.table_of(pmu.cpu, unit, selector.library_pmu)) for unit in cores)
    remark = "evgen cannot combine these unit masks; if libpfm4 can, look up the value that it prints"
    return [
        Match(pmu, unit.name, None, remark=remark)
        for unit, table in tables
        if table and parts[2:] and all(table.encode(parts[0], [each]) for each in parts[1:])
    ]


def with_rivals(
    pmu: Pmu, cores: Sequence[Unit], parts: Sequence[str], selector: Selector, events: Sequence[Event]
) -> list[Match]:
    """The events, and what else libpfm4 counts under their name: another, or a twin that it lacks."""
    theirs = in_library(pmu, cores, parts, selector) if selector.library_pmu else []
    agreed = {id(each.event): each for each in theirs if each.event in events and not each.modifiers}
    ours = [
        same if (same := agreed.get(id(each))) and same.fields != each.encoding else bare
        for each, bare in zip(events, plain(pmu, events), strict=True)
    ]
    return ours + [e for e in theirs if not agreed or not (e.event in events or _is_shipped(pmu, e))]


def _is_shipped(pmu: Pmu, match: Match) -> bool:
    table = shipped.table_of(pmu.cpu, pmu.units[match.unit])
    if not (table and match.event):
        return False
    name = libpfm.name_key(match.event.name).replace(".", ":")
    return table.configs.get(name) == pmu.config(match.event)
