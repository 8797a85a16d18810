"""Checks what a table says of its CPU: its ids, its number of counters, and names that it used to have."""

from collections.abc import Iterator, Sequence
from functools import partial

from evgen.compare.comparison import Comparison
from evgen.compare.encodings import spelled
from evgen.compare.subject import Subject
from evgen.formats.table import traits_of
from evgen.ingest.inspection import Table
from evgen.model import Cpu, Origin, Snapshot
from evgen.model.diagnostic import Diagnostic, Finding
from evgen.vendors import vendor_of


def check(table: Table, comparison: Comparison) -> Iterator[Finding]:
    yield from _cpu_ids(comparison)
    yield from _counter_count(comparison)
    if table.traits.declares_aliases:
        yield from _removed_names(table, comparison)


def _cpu_ids(comparison: Comparison) -> Iterator[Finding]:
    """An id that nobody knows is a fault only in place of a right one: tools know of licensees' cores."""
    stated, cpu = comparison.listing.cpu_ids, comparison.listing.snapshot.cpu
    right, proof = _right_ids(comparison)
    if not stated or not right:
        return
    vendor = vendor_of(cpu)
    lacking = [each for each in right if not any(vendor.overlap(each, other) for other in stated)]
    if vendor.any_id_suffices and len(lacking) < len(right):
        lacking = []
    strays = [each for each in stated if not any(vendor.overlap(each, other) for other in right)]
    wrong = [each for each in strays if lacking or _owner(each, cpu)]
    fault = partial(Diagnostic, pmu=cpu.id, field="cpu-id", evidence=proof)
    for cpu_id in wrong:
        owner, expected = _owner(cpu_id, cpu), (lacking or right)[0]
        message = f"the table of {cpu.name} is chosen by {cpu_id}, "
        message += f"which is {owner.name}" if owner else "which is no known CPU"
        message += f"; {cpu.name} is {expected}" if lacking else ""
        found, expected = vendor.quoted_ids(cpu_id, expected, traits_of(comparison.listing.snapshot.document))
        yield fault(
            "wrong-cpu-id", stated[cpu_id], message, found=found, expected=expected if lacking else None
        ).finding()
    for cpu_id in lacking[len(wrong) :]:
        message = f"the table is not chosen by {cpu_id}, which is {cpu.name} too"
        yield fault("missing-cpu-id", next(iter(stated.values())), message, expected=cpu_id).finding()


def _right_ids(comparison: Comparison) -> tuple[Sequence[str], Origin | None]:
    reference, cpu = comparison.reference, comparison.listing.snapshot.cpu
    if reference and all(reference.pmu.cpu.cpu_ids != each.cpu.cpu_ids for each in reference.pmu.sources):
        return reference.pmu.cpu.cpu_ids, None  # corrected, or from evgen's own list
    for source in reference.above if reference else ():
        if source.cpu.cpu_ids:
            return source.cpu.cpu_ids, _document(source)
    known = vendor_of(cpu).known().get(cpu.id)
    return known.cpu_ids if known else (), None


def _owner(cpu_id: str, cpu: Cpu) -> Cpu | None:
    """The other CPU that has this id."""
    owner = vendor_of(cpu).owner_of(cpu_id)
    return owner if owner and owner.id != cpu.id else None


def _counter_count(comparison: Comparison) -> Iterator[Finding]:
    reference, (snapshot, _, place) = comparison.reference, comparison.listing
    if reference is None or place is None:
        return
    for unit in snapshot.units:
        right = reference.pmu.units[unit.name].counters if unit.name in reference.pmu.units else None
        if not unit.counters or not right or traits_of(snapshot.document).infers_counters:
            continue
        if unit.counters not in (right, right * vendor_of(snapshot.cpu).threads):
            stating = (
                each for each in reference.others if any(other.counters == right for other in each.units)
            )
            message = f"{snapshot.cpu.name} has {unit.counters} counters here, but {right} in the workspace"
            facts = snapshot.cpu.id, hex(unit.counters), hex(right), "counters", unit.name
            proof = next(map(_document, stating), None)
            yield Diagnostic("counter-count", place, message, None, *facts, proof).finding()


def _removed_names(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """Users' scripts and PAPI's presets depend on libpfm4's names, so a rename must leave an alias."""
    snapshot = comparison.listing.snapshot
    names = {entry.name.upper() for entry in snapshot.events}
    renamed = {(pair.entry.unit, pair.entry.encoding): pair for pair in comparison.pairs if pair.entry}
    for source in comparison.reference.others if comparison.reference else ():
        for old in source.events if source.document.kind == snapshot.document.kind else ():
            pair = renamed.get((old.unit, old.encoding))
            if old.name.upper() in names or not (pair and pair.entry and pair.truth):
                continue
            if old.name.upper() in map(str.upper, (pair.truth.name, *pair.truth.aliases)):
                problem = f"({spelled(old.encoding)}) is now {pair.entry.name}; keep the old name as an alias"
                yield Subject(table, snapshot, old).finding(
                    "name-removed",
                    problem,
                    old.origins[0],
                    found=pair.entry.name,
                    expected=old.name,
                    field="name",
                    place=table.locate(pair.entry)[0],
                )


def _document(source: Snapshot) -> Origin | None:
    return next((Origin(each.origins[0].document) for each in source.events), None)
