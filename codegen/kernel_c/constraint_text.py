"""Spells constraint rows with the macros of arch/x86/events/perf_event.h."""

from collections.abc import Sequence

from evgen.codegen.kernel_c.constraints import Constraint, ConstraintTable, MatchMask
from evgen.codegen.kernel_c.layout import call, comment
from evgen.model import Event
from evgen.vendors.intel.needs import FIRST_FIXED, FIRST_METRIC, GENERAL

_MOST_NAMES = 40  # a thousand offcore events can share one row

_MACROS: dict[tuple[MatchMask, tuple[str, ...]], str] = {
    (MatchMask.EVENT, ()): "INTEL_EVENT_CONSTRAINT",
    (MatchMask.EVENT, ("EXCL",)): "INTEL_EXCLEVT_CONSTRAINT",
    (MatchMask.UEVENT, ()): "INTEL_UEVENT_CONSTRAINT",
    (MatchMask.UEVENT, ("EXCL",)): "INTEL_EXCLUEVT_CONSTRAINT",
    (MatchMask.FLAGS_EVENT, ()): "INTEL_FLAGS_EVENT_CONSTRAINT",
    (MatchMask.FLAGS_EVENT, ("PEBS_LD_HSW",)): "INTEL_FLAGS_EVENT_CONSTRAINT_DATALA_LD",
    (MatchMask.FLAGS_EVENT, ("PEBS_ST_HSW",)): "INTEL_FLAGS_EVENT_CONSTRAINT_DATALA_ST",
    (MatchMask.FLAGS_EVENT, ("PEBS_LD_HSW", "EXCL")): "INTEL_FLAGS_EVENT_CONSTRAINT_DATALA_XLD",
    (MatchMask.FLAGS_UEVENT, ()): "INTEL_FLAGS_UEVENT_CONSTRAINT",
    (MatchMask.FLAGS_UEVENT, ("PEBS_LDLAT",)): "INTEL_PLD_CONSTRAINT",
    (MatchMask.FLAGS_UEVENT, ("PEBS_STLAT",)): "INTEL_PSD_CONSTRAINT",
    (MatchMask.FLAGS_UEVENT, ("PEBS_ST",)): "INTEL_PST_CONSTRAINT",
    (MatchMask.FLAGS_UEVENT, ("PEBS_LAT_HYBRID", "PEBS_LD_HSW")): "INTEL_HYBRID_LDLAT_CONSTRAINT",
    (MatchMask.FLAGS_UEVENT, ("PEBS_LAT_HYBRID", "PEBS_ST_HSW")): "INTEL_HYBRID_STLAT_CONSTRAINT",
    (MatchMask.FLAGS_UEVENT, ("PEBS_LD_HSW",)): "INTEL_FLAGS_UEVENT_CONSTRAINT_DATALA_LD",
    (MatchMask.FLAGS_UEVENT, ("PEBS_ST_HSW",)): "INTEL_FLAGS_UEVENT_CONSTRAINT_DATALA_ST",
    (MatchMask.FLAGS_UEVENT, ("PEBS_NA_HSW",)): "INTEL_FLAGS_UEVENT_CONSTRAINT_DATALA_NA",
    (MatchMask.FLAGS_UEVENT, ("PEBS_LD_HSW", "EXCL")): "INTEL_FLAGS_UEVENT_CONSTRAINT_DATALA_XLD",
    (MatchMask.FLAGS_UEVENT, ("PEBS_ST_HSW", "EXCL")): "INTEL_FLAGS_UEVENT_CONSTRAINT_DATALA_XST",
}
_MASKS = {
    MatchMask.EVENT: "ARCH_PERFMON_EVENTSEL_EVENT",
    MatchMask.UEVENT: "INTEL_ARCH_EVENT_MASK",
    MatchMask.FLAGS_EVENT: "ARCH_PERFMON_EVENTSEL_EVENT | X86_ALL_EVENT_FLAGS",
    MatchMask.FLAGS_UEVENT: "INTEL_ARCH_EVENT_MASK | X86_ALL_EVENT_FLAGS",
    MatchMask.EXACT: "INTEL_EXACT_EVENT_MASK",  # the template defines it
}


def rows_text(table: ConstraintTable) -> list[str]:
    return [f"{_comment(events)}\n{_row(row)}" for row, events in table.rows.items()]


def _row(row: Constraint) -> str:
    counters, flags = row.mask
    code = _number(row.code, 2 if row.match in (MatchMask.EVENT, MatchMask.FLAGS_EVENT) else 4)
    mask = _number(counters, 1)
    if row.match is MatchMask.FIXED:
        index = (counters & ~GENERAL).bit_length() - 1
        macro, first = ("METRIC", FIRST_METRIC) if index >= FIRST_METRIC else ("FIXED", FIRST_FIXED)
        words = [f"{macro}_EVENT_CONSTRAINT", code, str(index - first)]
    elif (row.match, flags) in _MACROS:
        words = [_MACROS[row.match, flags], code, mask]
    elif flags:
        constants = " | ".join(f"PERF_X86_EVENT_{flag}" for flag in flags)
        words = ["__EVENT_CONSTRAINT", code, mask, _MASKS[row.match], f"HWEIGHT({mask})", "0", constants]
    else:
        words = ["EVENT_CONSTRAINT", code, mask, _MASKS[row.match]]
    return call(*words, end=",", indent="\t")


def _number(value: int, digits: int) -> str:
    return f"0x{value:0{digits}x}" + "ULL" * (value >= 1 << 31)


def _comment(events: Sequence[Event]) -> str:
    if not events:
        return comment("Keeps an event without PEBS from matching a later row.")
    names = list(dict.fromkeys(event.name for event in events))
    if len(names) > _MOST_NAMES:
        families = dict.fromkeys(name.partition(".")[0] + ".*" * ("." in name) for name in names[1:])
        listed = f"{names[0]} and {len(names) - 1} more of {', '.join(families)}"
    else:
        listed = ", ".join(names)
    firsts = {event.origins[0].document: event.origins[0] for event in reversed(events)}
    return comment(listed, "Source: " + ", ".join(str(firsts[document]) for document in sorted(firsts)))
