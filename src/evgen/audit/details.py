"""Faults that leave the event number right: a lost modifier, a misspelt name, a lost flag."""

from collections.abc import Iterator
from functools import partial

from evgen.catalog.merge.contradictions import share_a_counter
from evgen.compare.comparison import Comparison, Pair
from evgen.compare.encodings import spelled
from evgen.compare.reference import Reference, evidence
from evgen.compare.subject import Subject
from evgen.ingest.inspection import Table
from evgen.model import Event
from evgen.model.diagnostic import Finding
from evgen.vendors import vendor_of
from evgen.vendors.matching import grouped


def misspelt_names(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """Names that are one letter from the vendor's, or without its list from the architecture's."""
    snapshot, reference = comparison.listing.snapshot, comparison.reference
    cpu = reference.pmu.cpu if reference else snapshot.cpu
    vendor = vendor_of(cpu)
    key, defined = vendor.name_key, vendor.defined_events(cpu)
    own_names = {(each.unit, key(each.name)) for each in snapshot.events}
    cores = {each.name for each in snapshot.units if each.kind == "core"}
    for pair in () if table.traits.by_vendor else comparison.pairs:
        verdict, entry, truth, _ = pair
        if entry is None or entry.derived or entry.alias_of is not None or is_confirmed(pair, reference):
            continue
        if verdict == "right" and truth and reference and reference.is_vendors(truth):
            name, proof = truth.name, evidence(truth)
        elif verdict == "unknown" and entry.unit in cores and entry.code in defined:
            if vendor.named(entry.name, cpu):  # another event's name, so it is the number that is in doubt
                continue
            name, proof = defined[entry.code].name, vendor.architecture_origin
        else:
            continue
        # A table that has the right name as well keeps the other for its users.
        if (entry.unit, key(name)) not in own_names and _is_slip(key(entry.name), key(name)):
            problem = f"is one letter away from {name}, the vendor's name for {spelled(entry.encoding)}"
            yield Subject(table, snapshot, entry).finding(
                "misspelt-name", problem, proof, found=entry.name, expected=name, field="name"
            )


def precise_flags(table: Table, comparison: Comparison) -> Iterator[Finding]:
    snapshot, reference = comparison.listing.snapshot, comparison.reference
    if reference is None or table.traits.by_vendor:
        return
    # oprofile gives the precise form an entry of its own.
    doubled = {each.name.removesuffix("_PEBS") for each in snapshot.events if each.name.endswith("_PEBS")}
    sampled = {(each.unit, each.code) for each in reference.pmu.events if each.precise != "no"}
    for pair in comparison.pairs:
        _, entry, truth, _ = pair
        if not (entry and truth) or entry.precise == truth.precise or entry.alias_of is not None:
            continue
        if entry.name not in doubled and reference.is_vendors(truth) and is_confirmed(pair, reference):
            yield from _precise(Subject(table, snapshot, entry), truth, (truth.unit, truth.code) in sampled)


def twins(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """Unit masks of one event that share an encoding, unless a source gives both names that encoding."""
    if table.traits.by_vendor:
        return
    pairs = {id(pair.entry): pair for pair in comparison.pairs if pair.verdict not in ("wrong", "disputed")}
    masks = [
        each
        for each in comparison.listing.snapshot.events
        if id(each) in pairs and "." in each.name and each.alias_of is None and each.state != "deprecated"
    ]
    for sharers in grouped(masks, partial(_selection, table)).values():
        if len(sharers) < 2:
            continue
        doubted = [each for each in sharers if not is_confirmed(pairs[id(each)], comparison.reference)]
        keeper = next((each for each in sharers if not any(each is one for one in doubted)), sharers[0])
        for entry in doubted:
            is_sum = entry.name.upper().endswith(".ALL")  # of an event's only mask
            if not is_sum and entry.name.upper() != keeper.name.upper() and share_a_counter(entry, keeper):
                code = spelled(entry.encoding)
                problem = f"is {code}, and so is {keeper.name}"
                subject = Subject(table, comparison.listing.snapshot, entry)
                yield subject.finding("same-encoding", problem, keeper.origins[0], found=code)


def is_confirmed(pair: Pair, reference: Reference | None) -> bool:
    """Whether another source has the entry's encoding under the entry's name."""
    verdict, entry, truth, _ = pair
    if not (verdict == "right" and entry and truth and reference):
        return False
    key = vendor_of(reference.pmu.cpu).name_key
    return key(entry.name) in map(key, truth.names)


def _selection(table: Table, entry: Event) -> tuple[object, ...]:
    """A mask that is only sampled precisely, or that the user completes, is another event for that."""
    family = entry.name.partition(".")[0].upper()
    return entry.unit, family, table.mask_group(entry), entry.encoding, entry.precise, entry.modifier


def _precise(subject: Subject, truth: Event, is_sampled: bool) -> Iterator[Finding]:
    """`is_sampled` says whether any event of that number is precise, as the kernel often looks no closer."""
    if subject.event.precise == "no" and truth.precise in subject.table.traits.flags_precise:
        problem = "lacks the flag for precise sampling (PEBS), which the vendor gives it"
    elif subject.event.precise != "no" and not is_sampled and truth.precise_counters is None:
        problem = "has the flag for precise sampling (PEBS), which the vendor does not give it"
    else:
        return
    facts = {"found": subject.event.precise, "expected": truth.precise, "field": "precise"}
    yield subject.finding("wrong-flags", problem, evidence(truth), place=None, **facts)


def _is_slip(first: str, second: str) -> bool:
    """Whether one letter is added, left out or changed, or two are swapped."""
    start = next((at for at, letter in enumerate(first) if letter != second[at : at + 1]), len(first))
    one, other = first[start:], second[start:]
    is_swap = one[:2] == other[1::-1] and one[2:] == other[2:]
    return one != other and (is_swap or one[1:] in (other, other[1:]) or one == other[1:])
