"""From audit's comparison to the changes that are asked for, and that hold for every CPU of a table."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from evgen.audit import own_faults
from evgen.catalog import Catalog
from evgen.compare.comparison import Comparison, Pair, compare_with
from evgen.compare.reference import Precedence, Reference, evidence
from evgen.compare.verdicts import Verdicts
from evgen.formats.table import VENDOR_KINDS, Format
from evgen.ingest import Table
from evgen.model import Cpu, Event
from evgen.model.diagnostic import Finding, Place
from evgen.update.plan import Action, CannotError, Plan, Proposal, Request, event_key
from evgen.vendors import vendor_of
from evgen.vendors.matching import plain_name


class _Vote(NamedTuple):
    """One CPU's need of a change."""

    reference: Reference
    pair: Pair
    outcome: Hashable  # equal for CPUs that need the same
    finding: Finding | None
    wrong_counters: bool


def proposals(table: Table, catalog: Catalog, request: Request, plan: Plan) -> list[Proposal]:
    """What is amiss but is not to be changed goes into the plan, with the reason."""
    ids = request.ids.intersection(each.snapshot.cpu.id for each in table.listings)
    pmus = {each: catalog.load(each) for each in ids}
    # One CPU at a time: together, the comparison would pass in silence over what only some of them lack.
    comparisons = [compare_with(table._replace(listings=[each]), pmus, catalog)[0] for each in table.listings]
    ballots: dict[tuple[Action, Hashable], list[_Vote]] = {}
    for comparison in comparisons:
        for action, subject, vote in _votes(table, comparison, request, plan):
            ballots.setdefault((action, subject), []).append(vote)
    subjects = [set(map(_subject, each.snapshot.events)) for each in table.listings] if ballots else []
    found = []
    for (action, subject), votes in ballots.items():
        served = [
            listing.snapshot.cpu
            for listing, own in zip(table.listings, subjects, strict=True)
            if action == "add" or subject in own
        ]
        proposal = _proposal(action, table, served, votes)
        try:
            _check(proposal, table.format, served, votes, request)
            found.append(proposal)
        except CannotError as reason:
            plan.leave(request, proposal.place, proposal.event.name, reason)
    return found


def report_errors(findings: Iterable[Finding], request: Request, plan: Plan) -> None:
    """Put on record the errors that are not a matter of one event's encoding."""
    for each in () if request.events else findings:
        if each.severity == "error" and not _is_accepted(each, request):
            plan.leave(
                request, Place(Path(each.file), each.line), each.event, f"mend by hand: {each.message}"
            )


def _votes(
    table: Table, comparison: Comparison, request: Request, plan: Plan
) -> Iterator[tuple[Action, Hashable, _Vote]]:
    if (reference := comparison.reference) is None:
        return
    plan.cite(reference.pmu)
    report_errors(own_faults(table, comparison), request, plan)
    verdicts = Verdicts(table, comparison)
    moved = set()
    for pair in _chosen(comparison, reference, request, plan):
        if (entry := pair.entry) and table.traits.has_units and (home := verdicts.elsewhere(pair)):
            moved.add(id(home))
            right = Pair("wrong", entry, home, home.encoding)
            yield "move", _subject(entry), _Vote(reference, right, home.unit, verdicts.finding(pair), False)
        elif id(pair.truth) not in moved:  # the missing events come last
            yield from _event_votes(pair, reference, verdicts, table.format, request)


def _event_votes(
    pair: Pair, reference: Reference, verdicts: Verdicts, format: Format, request: Request
) -> Iterator[tuple[Action, Hashable, _Vote]]:
    verdict, entry, truth, _ = pair
    counters = None
    if entry and truth and (verdict == "wrong" or (verdict == "right" and "constrain" in request.actions)):
        counters = verdicts.wrong_counters(entry, truth)
    if entry and counters and "constrain" in request.actions:
        yield "constrain", _subject(entry), _Vote(reference, pair, counters.expected, counters, True)
    for action, outcome in _needs(pair, reference, format, request):
        finding = None if action in ("rename", "reword") else verdicts.finding(pair)
        vote = _Vote(reference, pair, outcome, finding, counters is not None)
        yield action, _subject(entry) if entry else outcome, vote


def _chosen(comparison: Comparison, reference: Reference, request: Request, plan: Plan) -> Sequence[Pair]:
    """The pairs that `--event` leaves. An event that is left out on purpose is no misspelling."""
    if not request.events:
        return comparison.pairs
    plan.matched |= request.events & _names(*reference.pmu.events, *comparison.listing.snapshot.events)
    return [each for each in comparison.pairs if request.events & _names(each.entry, each.truth)]


def _needs(
    pair: Pair, reference: Reference, format: Format, request: Request
) -> Iterator[tuple[Action, Hashable]]:
    verdict, entry, truth, expected = pair
    if verdict == "missing" and truth and "add" in request.actions:
        yield "add", (truth.unit, truth.encoding, None if truth.derived else truth.name.upper())
    elif verdict == "wrong":
        yield "fix", expected
    elif verdict == "uncountable" or (verdict == "extra" and "remove" in request.actions):
        yield "remove", None
    if verdict not in ("right", "wrong") or request.actions.isdisjoint(("rename", "reword")):
        return
    assert entry and truth
    if reference.precedence(truth) is not Precedence.ABOVE or entry.alias_of is not None:
        return
    vendor = vendor_of(reference.pmu.cpu)
    # A recommended spelling such as `_RD` for `_LD` is a new name to the table's users.
    key = plain_name if vendor.by_number else vendor.name_key
    is_namesake = key(entry.name) == key(truth.name)
    if "rename" in request.actions and not (is_namesake or truth.derived):
        yield "rename", truth.name
    # Where several events share an encoding, under another name the entry may be another event.
    is_same = is_namesake or vendor.by_number or "rename" in request.actions
    if "reword" in request.actions and truth.summary and is_same:
        yield "reword", (truth.summary, truth.description if format.traits.has_long_text else "")


def _proposal(action: Action, table: Table, served: Sequence[Cpu], votes: Sequence[_Vote]) -> Proposal:
    reference, (_, entry, truth, expected), _, finding, _ = votes[0]
    event, truth = entry or truth, truth or entry
    assert event and truth
    return Proposal(
        action,
        reference.pmu,
        tuple(cpu.id for cpu in served),
        table.start,
        table.locate(entry)[0] if entry else Place(table.path),
        event,
        truth,
        finding.evidence if finding else evidence(truth),
        expected or event.encoding,
        wrong_counters=all(each.wrong_counters for each in votes),
    )


def _check(
    proposal: Proposal, format: Format, served: Sequence[Cpu], votes: Sequence[_Vote], request: Request
) -> None:
    if any(each.finding and _is_accepted(each.finding, request) for each in votes):
        raise CannotError("accepted in the baseline")
    if proposal.action not in request.actions:
        raise CannotError("the CPU cannot count it; --remove takes it out")
    if contradicted := [each.reference.pmu.id for each in votes if each.reference.pmu.contradictions]:
        raise CannotError(f"the sources of {contradicted[0]} contradict themselves; see `evgen emit`")
    agreed = {each.reference.pmu.id for each in votes if each.outcome == votes[0].outcome}
    if others := [cpu.id for cpu in served if cpu.id not in agreed and not _is_architectural(proposal, cpu)]:
        raise CannotError(
            f"the table also serves {', '.join(others)}, and no source shows that the change holds there"
        )
    if not request.named and all(_rests_on_a_copy(each, format) for each in votes):
        raise CannotError(f"only another project's table says so; --pmu {proposal.pmu.id} trusts it")


def _is_architectural(proposal: Proposal, cpu: Cpu) -> bool:
    """Whether the architecture gives the entry's name the new number on this core, too."""
    vendor = vendor_of(cpu)
    defined = vendor.defined_events(cpu).get(proposal.expected.event) if proposal.action == "fix" else None
    return defined is not None and vendor.spelling(defined.name) == vendor.spelling(proposal.event.name)


def _rests_on_a_copy(vote: _Vote, format: Format) -> bool:
    """Projects copy from one another, mistakes included. A version of the table itself is no such copy."""
    truth = vote.pair.truth
    if truth and evidence(truth) is not truth.origins[0]:  # a correction
        return False
    if truth and evidence(truth) == vendor_of(vote.reference.pmu.cpu).architecture_origin:
        return False
    kinds = {source.document.kind for source in vote.reference.above}
    return bool(kinds) and kinds.isdisjoint((*VENDOR_KINDS, format.name))


def _is_accepted(finding: Finding, request: Request) -> bool:
    return request.baseline is not None and request.baseline.accepts(finding)


def _subject(entry: Event) -> Hashable:
    return entry.origins[0], entry.unit, entry.name


def _names(*events: Event | None) -> set[str]:
    """What `--event` may call the events: by any name, or by their family's."""
    names = {event_key(name) for each in events if each for name in (each.name, *each.aliases)}
    return names | {name.partition(".")[0] for name in names}
