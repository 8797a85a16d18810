"""Puts a comparison's pairs into words."""

from collections.abc import Container, Iterator

from evgen.audit.comparison import Comparison, Pair
from evgen.audit.encodings import misencoded, spelled
from evgen.audit.finding import Finding, Place
from evgen.audit.reference import Reference, Standing, evidence
from evgen.audit.table import Subject, Table
from evgen.counters import Counters
from evgen.model import Event, Origin, Unit


def check(table: Table, comparison: Comparison) -> Iterator[Finding]:
    pairs = comparison.pairs
    right = [pair.entry for pair in pairs if pair.entry and pair.verdict == "right"]
    sound = {table.locate(each)[-1] for each in right} if any(pair.expected for pair in pairs) else set()
    return filter(None, (finding_of(table, comparison, pair, sound) for pair in pairs))


def finding_of(
    table: Table, comparison: Comparison, pair: Pair, sound: Container[Place] = ()
) -> Finding | None:
    """What is amiss with a pair, if anything is.

    Several entries may take their event number from one place. It is not to blame if it is among the
    `sound` ones, which serve some entry rightly.
    """
    verdict, entry, truth, expected = pair
    event, reference = entry or truth, comparison.reference
    if event is None or reference is None:
        return None
    subject = Subject(table, comparison.listing.snapshot, event)
    if verdict == "extra" or truth is None:
        misplaced = _wrong_unit(subject, comparison, reference)
        return misplaced or (_extra(subject, reference, truth) if verdict == "extra" else None)
    if verdict == "missing":
        code = spelled(truth.encoding)
        return subject.finding(
            "missing-event", f"({code}) is missing", evidence(truth), expected=code, place=table.start
        )
    if verdict == "uncountable":
        return uncountable(subject, truth.state, evidence(truth))
    unit = reference.pmu.units[truth.unit]
    if expected is not None:
        rule = "wrong-encoding" if verdict == "wrong" else "sources-disagree"
        place = subject.places[0 if subject.places[-1] in sound else -1]
        return misencoded(
            subject, expected, evidence(truth), unit.format, place, rule=rule, right_name=truth.name
        )
    is_alias = "equiv" in event.details
    if not (reference.pmu.cpu.is_arm or is_alias) and reference.standing(truth) is Standing.ABOVE:
        return _wrong_counters(subject, truth, unit)
    return None


def uncountable(subject: Subject, state: str, proof: Origin) -> Finding:
    code = spelled(subject.event.encoding)
    if state == "trace-only":
        rule, problem = state, "it goes only to the trace unit, and no counter sees it"
    else:
        rule, problem = "not-implemented", f"the {subject.snapshot.cpu.name} does not implement it"
    return subject.finding(rule, f"({code}) is listed, but {problem}", proof, found=code)


def _wrong_unit(subject: Subject, comparison: Comparison, reference: Reference) -> Finding | None:
    """An uncore event that the table has in one box, and lacks in the box that the vendor names."""
    _, snapshot, entry = subject
    own = next(unit for unit in snapshot.units if unit.name == entry.unit)
    missing = comparison.pairs[len(snapshot.events) :] if own.kind == "uncore" else ()
    for truth in filter(None, (pair.truth for pair in missing)):
        if truth.name == entry.name and reference.pmu.units[truth.unit].label != own.label:
            problem = f"is in the unit {entry.unit}, but should be in {truth.unit}"
            return subject.finding(
                "wrong-unit", problem, evidence(truth), found=entry.unit, expected=truth.unit, field="unit"
            )
    return None


def _extra(subject: Subject, reference: Reference, withheld: Event | None) -> Finding:
    proof: Origin | None
    if withheld and evidence(withheld) is not withheld.origins[0]:  # a correction dropped it
        problem, proof = withheld.withheld, evidence(withheld)
    else:
        unit = subject.event.unit
        first = next(
            (each.origins[0] for source in reference.above for each in source.events if each.unit == unit),
            None,
        )
        problem = "no higher source lists it"
        proof = Origin(first.document, first.page) if first else None
    code = spelled(subject.event.encoding)
    return subject.finding("extra-event", f"({code}) is listed, but {problem}", proof, found=code)


def _wrong_counters(subject: Subject, truth: Event, unit: Unit) -> Finding | None:
    format, entry = subject.table.format, subject.event
    right, own = truth.counters, entry.counters
    if own is None and format == "oprofile" and unit.counters:
        own = Counters(range(unit.counters))
    if right is None or own is None or own == right or _is_fair_copy(own, entry, truth, format):
        return None
    return subject.finding(
        "wrong-counters",
        f"is on counters {own}, but should be on {right}",
        evidence(truth),
        found=hex(own.mask),
        expected=hex(right.mask),
        field="counters",
        place=subject.places[-1],
    )


def _is_fair_copy(own: Counters, entry: Event, truth: Event, format: str) -> bool:
    """Tools list counters with Hyper-Threading on or off, and add the fixed ones that count the same."""
    assert truth.counters
    if truth.counters.dedicated:
        # The kernel moves such an event to its counter. libpfm4 gives a whole family one mask.
        is_moved = own.general and (entry.encoding.event or format == "libpfm")
        return bool(is_moved) or own.overlaps(truth.counters)
    if own.dedicated and entry.name.upper() != truth.name.upper():
        return True  # the fixed counter's event under the tool's own name, which shares a general one's code
    if format == "oprofile" and own.general and set(own.general) < set(truth.counters.general):
        return True  # one list serves all of an event's unit masks, so it is the narrowest of theirs
    return any(each and each.general == own.general for each in (truth.counters, truth.counters_smt_off))
