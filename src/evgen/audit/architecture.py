"""Checks a core's entries against its architecture and its driver, which needs nothing in the workspace."""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from evgen import arm, data
from evgen.audit.comparison import Comparison
from evgen.audit.encodings import misencoded
from evgen.audit.finding import Finding
from evgen.audit.matching import by_name, by_number, intel
from evgen.audit.reference import Standing
from evgen.audit.table import Subject, Table
from evgen.audit.verdicts import uncountable
from evgen.encoding import Encoding, EncodingError, pack
from evgen.ingest.intel import models
from evgen.layouts import with_driver
from evgen.model import Cpu, Event, Origin

ARM_ARCHITECTURE = Origin("the Arm architecture")
INTEL_ARCHITECTURE = Origin("Intel's architectural events")
_LAST_OF_ARMV8_0 = 0x30  # later common events have names that some cores had already used for their own
_EXTSEL = 0x100


def check(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """Only entries on which no source has spoken."""
    snapshot, reference = comparison.listing.snapshot, comparison.reference
    cpu = reference.pmu.cpu if reference else snapshot.cpu
    units = {unit.name: unit if unit.format else with_driver(cpu, unit) for unit in snapshot.units}
    for verdict, entry, truth, _ in comparison.pairs:
        if entry is None or verdict in ("wrong", "uncountable"):
            continue
        subject, unit = Subject(table, snapshot, entry), units[entry.unit]
        if cpu.is_arm and unit.kind == "core":
            is_proven = (
                verdict == "right" and truth and reference and reference.standing(truth) is Standing.ABOVE
            )
            if not (is_proven and truth and by_number.name_key(truth.name) == by_number.name_key(entry.name)):
                yield from _arm(subject, cpu)
        elif unit.kind == "core" and cpu.id in models.known() and not _is_confirmed(entry, verdict, truth):
            yield from _intel(subject, unit.format)
        if verdict != "right" and unit.format and table.format in ("perf-json", "libpfm", "sysfs"):
            yield from _misfit(subject, unit.format, unit.kind == "uncore" and not cpu.is_arm)


def _is_confirmed(entry: Event, verdict: str, truth: Event | None) -> bool:
    return verdict == "right" and truth is not None and truth.name.upper() == entry.name.upper()


def _arm(subject: Subject, cpu: Cpu) -> Iterator[Finding]:
    table, _, entry = subject
    # A core of an unknown version is taken for the oldest one with PMUv3.
    defined = arm.defined_events(replace(cpu, architecture="armv8-a") if cpu.architecture == "arm" else cpu)
    if not defined or by_number.is_cycle_pseudo_code(entry, cpu):
        return
    here = defined.get(entry.code)
    if here and here.trace_only and entry.state == "ok":
        yield uncountable(subject, "trace-only", ARM_ARCHITECTURE)
    owner = None if entry.derived else arm.named(entry.name)
    if owner is None:
        return
    if owner.code == entry.code:
        if owner.recommended and arm.pmu_version(cpu) == "pmuv1":
            problem = f"is later cores' name for {entry.code:#x}, a number that is private on the {cpu.name}"
            yield subject.finding("misleading-name", problem, ARM_ARCHITECTURE, found=hex(entry.code))
    elif owner.code in defined and (here or owner.recommended or owner.code <= _LAST_OF_ARMV8_0):
        if table.format == "manual" and here:  # a misprint of the name, which evgen does not pass on
            problem = f"is the architecture's name for {owner.code:#x}; {entry.code:#x} is {here.name}"
            yield subject.finding("misleading-name", problem, ARM_ARCHITECTURE, found=hex(entry.code))
        else:
            yield misencoded(subject, Encoding(event=owner.code), ARM_ARCHITECTURE, {}, subject.places[-1])


def _intel(subject: Subject, fields: Mapping[str, str]) -> Iterator[Finding]:
    name, own = subject.event.name, subject.event.encoding
    patterns = data.toml("audit.toml")["fixed-counters"]
    is_pseudo_code = own.event == 0 and 0 < own.umask <= len(patterns)
    if is_pseudo_code and re.search(patterns[own.umask - 1], by_name.name_key(name)):
        return
    if (right := intel.architectural(name)) and own not in right:
        yield misencoded(subject, right[0], INTEL_ARCHITECTURE, fields, subject.places[0])
    elif is_pseudo_code:
        problem = f"is {own}, which selects fixed counter {own.umask - 1}, and so another event"
        yield subject.finding("wrong-encoding", problem, INTEL_ARCHITECTURE, found="0x0", field="event")


def _misfit(subject: Subject, fields: Mapping[str, str], has_extsel: bool) -> Iterator[Finding]:
    """Intel's ExtSel is right even in a unit whose driver lacks the bit."""
    own = subject.event.encoding
    try:
        pack(own.replace(event=own.event & ~_EXTSEL) if has_extsel else own, fields)
    except EncodingError as error:
        yield subject.finding("unusable", f"is {own}, but {error}", found=str(own))
