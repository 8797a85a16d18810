"""Checks a core's entries against its architecture, which needs nothing in the workspace."""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from evgen import arm, data
from evgen.audit.comparison import Comparison
from evgen.audit.finding import Finding
from evgen.audit.matching import by_name, by_number, intel
from evgen.audit.reference import Standing
from evgen.audit.table import Table, about
from evgen.audit.verdicts import misencoded, uncountable
from evgen.encoding import Encoding, EncodingError, pack
from evgen.ingest.intel import models
from evgen.layouts import with_driver
from evgen.model import Cpu, Event, Origin, Snapshot

ARM_ARCHITECTURE = Origin("the Arm architecture")
INTEL_ARCHITECTURE = Origin("Intel's architectural events")
_LATE_NUMBERS = 0x4000  # from here up, Arm's names are younger than many cores' own


def check(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """Only entries on which no higher source has spoken."""
    snapshot, reference = comparison.listing.snapshot, comparison.reference
    cpu = reference.pmu.cpu if reference else snapshot.cpu
    units = {unit.name: unit if unit.format else with_driver(cpu, unit) for unit in snapshot.units}
    for verdict, entry, truth, _ in comparison.pairs:
        if entry is None or verdict in ("wrong", "uncountable"):
            continue
        confirmed = truth if truth and reference and verdict == "right" else None
        unit = units[entry.unit]
        if cpu.is_arm and unit.kind == "core":
            is_named = confirmed and by_number.name_key(confirmed.name) == by_number.name_key(entry.name)
            if not (is_named and confirmed and reference and reference.standing(confirmed) is Standing.ABOVE):
                yield from _arm(table, snapshot, cpu, entry)
        elif cpu.architecture == "x86" and unit.kind == "core" and not confirmed and table.format != "intel":
            yield from _intel(table, snapshot, entry, unit.format)
        if not confirmed and table.format in ("perf-json", "sysfs", "libpfm") and unit.format:
            yield from _misfit(table, snapshot, entry, unit.format)


def _arm(table: Table, snapshot: Snapshot, cpu: Cpu, entry: Event) -> Iterator[Finding]:
    # A core of an unknown version is taken for the oldest one with PMUv3.
    defined = arm.defined_events(replace(cpu, architecture="armv8-a") if cpu.architecture == "arm" else cpu)
    if not defined or by_number.is_cycle_pseudo_code(entry, cpu):
        return
    here = defined.get(entry.code)
    owner = None if entry.derived else arm.named(entry.name)
    if here and here.trace_only and entry.state == "ok" and table.whole:
        yield uncountable(table, snapshot, entry, "trace-only", ARM_ARCHITECTURE)
    if owner is None:
        return
    if owner.code == entry.code:
        if owner.recommended and arm.pmu_version(cpu) == "pmuv1":
            problem = f"is later cores' name for {entry.code:#x}, a number that is private on the {cpu.name}"
            yield _misleading(table, snapshot, entry, problem)
    elif owner.code in defined and (owner.code < _LATE_NUMBERS or here):
        if table.format == "manual" and here:  # a misprint of the name, which evgen does not pass on
            problem = f"is the architecture's name for {owner.code:#x}; {entry.code:#x} is {here.name}"
            yield _misleading(table, snapshot, entry, problem)
        else:
            right = Encoding(event=owner.code)
            yield misencoded(
                "wrong-encoding", table, snapshot, entry, right, {}, entry.name, ARM_ARCHITECTURE
            )


def _misleading(table: Table, snapshot: Snapshot, entry: Event, problem: str) -> Finding:
    message = f"{entry.name} {problem}"
    return about(
        "misleading-name", table, snapshot, entry, message, found=hex(entry.code), evidence=ARM_ARCHITECTURE
    )


def _intel(table: Table, snapshot: Snapshot, entry: Event, fields: Mapping[str, str]) -> Iterator[Finding]:
    own = entry.encoding
    if (right := intel.architectural(entry.name)) and own not in right:
        yield misencoded(
            "wrong-encoding", table, snapshot, entry, right[0], fields, entry.name, INTEL_ARCHITECTURE
        )
        return
    patterns = data.toml("audit.toml")["fixed-counters"]
    is_pseudo_code = snapshot.cpu.id in models.known() and own.event == 0 and 0 < own.umask <= len(patterns)
    if is_pseudo_code and not re.search(patterns[own.umask - 1], by_name.name_key(entry.name)):
        message = f"{entry.name} is {own}, which selects fixed counter {own.umask - 1}, and so another event"
        yield about(
            "wrong-encoding", table, snapshot, entry, message,
            found="0x0", field="event", evidence=INTEL_ARCHITECTURE,
        )  # fmt: skip


def _misfit(table: Table, snapshot: Snapshot, entry: Event, fields: Mapping[str, str]) -> Iterator[Finding]:
    # Intel's ExtSel is right even for a unit whose driver lacks the bit.
    is_uncore = snapshot.cpu.architecture == "x86" and not entry.unit.startswith("cpu")
    try:
        pack(entry.encoding.replace(event=entry.code & ~0x100) if is_uncore else entry.encoding, fields)
    except EncodingError as error:
        message = f"{entry.name} is {entry.encoding}, but {error}"
        yield about("unusable", table, snapshot, entry, message, found=str(entry.encoding))
