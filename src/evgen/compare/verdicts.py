"""Puts a comparison's pairs into words."""

from collections.abc import Iterator
from functools import cached_property

from msgspec.structs import replace

from evgen.compare.comparison import Comparison, Pair
from evgen.compare.encodings import misencoded, spelled
from evgen.compare.reference import Precedence, evidence
from evgen.compare.subject import Subject
from evgen.ingest.inspection import Table
from evgen.model import Event, Origin, Unit
from evgen.model.counters import Counters
from evgen.model.diagnostic import Finding, Place
from evgen.model.traits import Traits
from evgen.vendors import vendor_of


class Verdicts:
    def __init__(self, table: Table, comparison: Comparison) -> None:
        self._table, self._pairs, self._reference = table, comparison.pairs, comparison.reference
        self._snapshot = comparison.listing.snapshot
        self._units = {unit.name: unit for unit in self._snapshot.units}

    def findings(self) -> Iterator[Finding]:
        return filter(None, map(self.finding, self._pairs))

    def finding(self, pair: Pair) -> Finding | None:
        """What is amiss with a pair, if anything is."""
        verdict, entry, truth, expected = pair
        if (event := entry or truth) is None or self._reference is None:
            return None
        subject = Subject(self._table, self._snapshot, event)
        if verdict == "extra" or truth is None:
            misplaced = self._wrong_unit(subject, self.elsewhere(pair))
            return misplaced or (self._extra(subject, truth) if verdict == "extra" else None)
        proof = evidence(truth)
        if verdict == "missing":
            code, start = spelled(truth.encoding), self._table.start
            return subject.finding("missing-event", f"({code}) is missing", proof, expected=code, place=start)
        if verdict == "uncountable":
            return uncountable(subject, truth.state, proof)
        if expected is None:
            return self.wrong_counters(event, truth)
        rule = "wrong-encoding" if verdict == "wrong" else "sources-disagree"
        place = subject.places[0 if subject.places[-1] in self._sound_places else -1]
        fields = self._reference.pmu.units[truth.unit].format
        cpu = self._reference.pmu.cpu
        doubt = vendor_of(cpu).doubt(event.encoding, truth, cpu)
        rule = "sources-disagree" if doubt else rule
        found = misencoded(subject, expected, proof, fields, place, rule=rule, right_name=truth.name)
        return replace(found, message=f"{found.message} ({doubt})") if doubt else found

    def wrong_counters(self, entry: Event, truth: Event) -> Finding | None:
        reference = self._reference
        if (
            reference is None
            or not vendor_of(reference.pmu.cpu).has_constraints
            or entry.alias_of is not None
        ):
            return None
        if reference.precedence(truth) is not Precedence.ABOVE:
            return None
        subject = Subject(self._table, self._snapshot, entry)
        return _wrong_counters(subject, truth, reference.pmu.units[truth.unit])

    @cached_property
    def _sound_places(self) -> set[Place]:
        """A place that several entries take their number from is not to blame if it serves one rightly."""
        right = (pair.entry for pair in self._pairs if pair.entry and pair.verdict == "right")
        return {self._table.locate(each)[-1] for each in right}

    def elsewhere(self, pair: Pair) -> Event | None:
        """For an entry that its uncore box lacks: its namesake in another box, which the table lacks."""
        verdict, entry, truth, _ = pair
        if entry is None or (truth and verdict != "extra") or self._units[entry.unit].kind != "uncore":
            return None
        return self._missing.get(entry.name)

    def _wrong_unit(self, subject: Subject, truth: Event | None) -> Finding | None:
        """It is no error to name the box as the vendor does, although the kernel has another name."""
        entry = subject.event
        if truth is None or self._reference is None:
            return None
        if self._units[entry.unit].label == self._reference.pmu.units[truth.unit].label:
            return None
        problem = f"is in the unit {entry.unit}, but should be in {truth.unit}"
        return subject.finding(
            "wrong-unit", problem, evidence(truth), found=entry.unit, expected=truth.unit, field="unit"
        )

    @cached_property
    def _missing(self) -> dict[str, Event]:
        return {pair.truth.name: pair.truth for pair in self._pairs if pair.truth and not pair.entry}

    def _extra(self, subject: Subject, withheld: Event | None) -> Finding:
        problem, proof = "no higher source lists it", self._lists.get(subject.event.unit)
        if withheld and evidence(withheld) is not withheld.origins[0]:  # a correction dropped it
            problem, proof = withheld.withheld, evidence(withheld)
        code = spelled(subject.event.encoding)
        return subject.finding("extra-event", f"({code}) is listed, but {problem}", proof, found=code)

    @cached_property
    def _lists(self) -> dict[str, Origin]:
        """Where the highest source's list of each unit starts."""
        events = (
            [each for source in self._reference.above for each in source.events] if self._reference else []
        )
        firsts = {each.unit: each.origins[0] for each in reversed(events)}
        return {unit: Origin(first.document, first.page) for unit, first in firsts.items()}


def uncountable(subject: Subject, state: str, proof: Origin) -> Finding:
    code = spelled(subject.event.encoding)
    if state == "trace-only":
        rule, problem = state, "it goes only to the trace unit, and no counter sees it"
    else:
        rule, problem = "not-implemented", f"the {subject.snapshot.cpu.name} does not implement it"
    return subject.finding(rule, f"({code}) is listed, but {problem}", proof, found=code)


def _wrong_counters(subject: Subject, truth: Event, unit: Unit) -> Finding | None:
    traits, entry = subject.table.traits, subject.event
    right, own = truth.counters, entry.counters
    if own is None and traits.counters_by_line and unit.counters:
        own = Counters(range(unit.counters))
    if right is None or own is None or own == right or _is_fair_copy(own, entry, truth, traits):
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


def _is_fair_copy(own: Counters, entry: Event, truth: Event, traits: Traits) -> bool:
    """Tools list counters with Hyper-Threading on or off, and add the fixed ones that count the same."""
    assert truth.counters
    if truth.counters.dedicated:
        # The kernel moves such an event to its counter.
        is_moved = own.general and (entry.encoding.event or traits.counters_by_family)
        return bool(is_moved) or own.overlaps(truth.counters)
    if own.dedicated and entry.name.upper() != truth.name.upper():
        return True  # the fixed counter's event under the tool's own name, which shares a general one's code
    if traits.counters_by_line and own.general and set(own.general) < set(truth.counters.general):
        return True  # one list serves all of an event's unit masks, so it is the narrowest of theirs
    return any(each and each.general == own.general for each in (truth.counters, truth.counters_smt_off))
