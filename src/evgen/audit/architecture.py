"""Checks a core's entries against its architecture and its driver, which needs nothing in the workspace."""

from collections.abc import Iterator

from evgen.compare.comparison import Comparison, Pair
from evgen.compare.encodings import misencoded
from evgen.compare.reference import Precedence, Reference
from evgen.compare.subject import Subject
from evgen.compare.verdicts import uncountable
from evgen.ingest.inspection import Table
from evgen.model import Cpu, Unit
from evgen.model.diagnostic import Finding
from evgen.model.encoding import misfit
from evgen.vendors import vendor_of


def check(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """The faults of the entries on which no source has spoken."""
    snapshot, reference = comparison.listing.snapshot, comparison.reference
    cpu = reference.pmu.cpu if reference else snapshot.cpu
    vendor = vendor_of(cpu)
    units = {unit.name: unit if unit.format else vendor.with_driver(cpu, unit) for unit in snapshot.units}
    for pair in comparison.pairs:
        if pair.entry is None or pair.verdict in ("wrong", "uncountable"):
            continue
        subject, unit = Subject(table, snapshot, pair.entry), units[pair.entry.unit]
        if unit.kind == "core" and not _is_confirmed(pair, reference):
            yield from _faults(subject, cpu, unit)
        own = pair.entry.encoding
        is_unproved = pair.verdict != "right" and unit.format and table.traits.feeds_perf
        if is_unproved and (problem := misfit(vendor.without_extsel(own, unit), unit.format)):
            yield subject.finding("unusable", f"is {own}, but {problem}", found=str(own))


def _is_confirmed(pair: Pair, reference: Reference | None) -> bool:
    """Whether a source has the entry under its name: a higher one, where tools name numbers freely."""
    verdict, entry, truth, _ = pair
    if verdict != "right" or not (entry and truth and reference):
        return False
    vendor = vendor_of(reference.pmu.cpu)
    if not vendor.by_number:
        return truth.name.upper() == entry.name.upper()
    is_namesake = vendor.name_key(entry.name) in map(vendor.name_key, (truth.name, truth.mnemonic or ""))
    return is_namesake and reference.precedence(truth) is Precedence.ABOVE


def _faults(subject: Subject, cpu: Cpu, unit: Unit) -> Iterator[Finding]:
    vendor, entry = vendor_of(cpu), subject.event
    proof = vendor.architecture_origin
    for rule, problem, expected, field in vendor.faults(entry, cpu, subject.table.traits):
        if expected:
            # A unit mask may be to blame as much as the entry that gives it its number.
            yield misencoded(
                subject, expected, proof, unit.format, subject.places[-1 if vendor.by_number else 0]
            )
        elif problem:
            yield subject.finding(rule, problem, proof, found=hex(entry.code), field=field)
        else:
            yield uncountable(subject, rule, proof)
