"""Checks a core's entries against its architecture and its driver, which needs nothing in the workspace."""

from collections.abc import Iterator, Mapping

from evgen.audit.comparison import Comparison, Pair
from evgen.audit.encodings import misencoded
from evgen.audit.matching import by_number, intel
from evgen.audit.reference import Reference, Standing
from evgen.audit.subject import Subject
from evgen.audit.verdicts import uncountable
from evgen.ingest.inspection import Table
from evgen.model import Cpu
from evgen.model.diagnostic import Finding
from evgen.model.encoding import Encoding, misfit
from evgen.vendors.arm import arch_events
from evgen.vendors.drivers import with_driver
from evgen.vendors.intel.models import known as intel_models

_EXTSEL = 0x100


def check(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """Only entries on which no source has spoken."""
    snapshot, reference = comparison.listing.snapshot, comparison.reference
    cpu = reference.pmu.cpu if reference else snapshot.cpu
    units = {unit.name: unit if unit.format else with_driver(cpu, unit) for unit in snapshot.units}
    for pair in comparison.pairs:
        if pair.entry is None or pair.verdict in ("wrong", "uncountable"):
            continue
        subject, unit = Subject(table, snapshot, pair.entry), units[pair.entry.unit]
        if unit.kind == "core" and not _is_confirmed(pair, reference):
            if cpu.is_arm:
                yield from _arm(subject, cpu)
            elif cpu.id in intel_models():
                yield from _intel(subject, unit.format)
        if pair.verdict != "right" and unit.format and table.traits.feeds_perf:
            yield from _misfit(subject, unit.format, unit.kind == "uncore" and not cpu.is_arm)


def _is_confirmed(pair: Pair, reference: Reference | None) -> bool:
    """Whether a source has the entry under its name; on Arm, a higher one, as tools copy names."""
    verdict, entry, truth, _ = pair
    if verdict != "right" or not (entry and truth and reference):
        return False
    if not reference.pmu.cpu.is_arm:
        return truth.name.upper() == entry.name.upper()
    is_namesake = by_number.name_key(truth.name) == by_number.name_key(entry.name)
    return is_namesake and reference.standing(truth) is Standing.ABOVE


def _arm(subject: Subject, cpu: Cpu) -> Iterator[Finding]:
    table, _, entry = subject
    defined, proof = by_number.defined_events(cpu), by_number.ARCHITECTURE
    if not defined or by_number.is_cycle_pseudo_code(entry, cpu):
        return
    here, owner = defined.get(entry.code), None if entry.derived else arch_events.named(entry.name)
    if here and here.trace_only and entry.state == "ok":
        yield uncountable(subject, "trace-only", proof)
    if owner and owner.code == entry.code and owner.recommended and arch_events.pmu_version(cpu) == "pmuv1":
        problem = f"is later cores' name for {entry.code:#x}, a number that is private on the {cpu.name}"
        yield subject.finding("misleading-name", problem, proof, found=hex(entry.code))
    if (right := by_number.architectural_number(entry, cpu)) is None:
        return
    if table.traits.typeset and here:  # a misprint of the name, which evgen does not pass on
        problem = f"is the architecture's name for {right:#x}; {entry.code:#x} is {here.name}"
        yield subject.finding("misleading-name", problem, proof, found=hex(entry.code))
    else:
        yield misencoded(subject, Encoding(event=right), proof, {}, subject.places[-1])


def _intel(subject: Subject, fields: Mapping[str, str]) -> Iterator[Finding]:
    entry = subject.event
    if right := intel.architectural_encoding(entry):
        yield misencoded(subject, right, intel.ARCHITECTURE, fields, subject.places[0])
    elif (counter := intel.pseudo_counter(entry.encoding)) is not None and not intel.is_own_pseudo_code(
        entry
    ):
        problem = f"is {entry.encoding}, which selects fixed counter {counter}, and so another event"
        yield subject.finding("wrong-encoding", problem, intel.ARCHITECTURE, found="0x0", field="event")


def _misfit(subject: Subject, fields: Mapping[str, str], has_extsel: bool) -> Iterator[Finding]:
    """Intel's ExtSel is right even in a unit whose driver lacks the bit."""
    own = subject.event.encoding
    if problem := misfit(own.replace(event=own.event & ~_EXTSEL) if has_extsel else own, fields):
        yield subject.finding("unusable", f"is {own}, but {problem}", found=str(own))
