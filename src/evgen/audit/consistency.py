"""Checks a table against itself."""

import re
from collections.abc import Iterator, Sequence

from evgen.catalog.merge.contradictions import share_a_counter
from evgen.compare.comparison import Comparison
from evgen.compare.encodings import spelled
from evgen.compare.subject import Subject
from evgen.formats import arm_json
from evgen.ingest.inspection import Table
from evgen.model import Cpu, Event, Skipped, Snapshot
from evgen.model.diagnostic import Diagnostic, Finding
from evgen.vendors import vendor_of
from evgen.vendors.matching import grouped

_PAGE_MARGIN = re.compile(
    r"Copyright ©|All rights reserved|Non-Confidential|\bTable \w+-\d+ .{0,60}\(continued\)"
)
# A number, perhaps some bits of the event bus, and a mnemonic or the start of a sentence.
_ROW = re.compile(r"\b0x([0-9A-Fa-f]{2,4})\s+(?:\[[\d:]+\]\s+|-\s+){0,4}([A-Z]\w+)")


def check(table: Table, comparison: Comparison) -> Iterator[Finding]:
    snapshot = comparison.listing.snapshot
    yield from clashes(table, comparison)
    yield from _bare_numbers(table, comparison)
    if vendor_of(snapshot.cpu).by_number and not table.traits.typeset:
        yield from _reserved_rows(table, snapshot)
        yield from _debris(table, snapshot)


def clashes(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """Of names with each other or with the tool's syntax, and of numbers. Only these can be errors."""
    snapshot = comparison.listing.snapshot
    yield from _bad_names(table, snapshot)
    yield from _shared_names(table, snapshot)
    if vendor_of(snapshot.cpu).by_number:
        yield from _shared_numbers(table, comparison)


def _bad_names(table: Table, snapshot: Snapshot) -> Iterator[Finding]:
    if ends := table.traits.ends_name:
        plain = table.traits.ends_plain_name if vendor_of(snapshot.cpu).by_number else None
        pattern = re.compile(f"{ends}|{plain}" if plain else ends)
        for entry in snapshot.events:
            if odd := pattern.search(entry.name):
                problem = f"cannot be asked for, as `{odd[0][-1]}` ends a name"
                yield Subject(table, snapshot, entry).finding("bad-name", problem, found=entry.name)


def _shared_names(table: Table, snapshot: Snapshot) -> Iterator[Finding]:
    def typed(entry: Event) -> tuple[str, str]:
        name = entry.mnemonic or entry.name
        return entry.unit, name if table.traits.case_sensitive else name.upper()

    for first, *others in grouped((each for each in snapshot.events if not each.derived), typed).values():
        for entry in others:
            if table.traits.repeat_breaks or share_a_counter(first, entry):
                yield _repeated(Subject(table, snapshot, entry), first)


def _repeated(subject: Subject, first: Event) -> Finding:
    code, earlier = spelled(subject.event.encoding), first.origins[0]
    if first.encoding != subject.event.encoding:
        rule, problem = "duplicate-name", f"is both {spelled(first.encoding)} and {code}"
    elif subject.table.traits.repeat_breaks:
        rule, problem = "duplicate-name", f"is listed twice, which stops {subject.table.traits.repeat_breaks}"
    elif subject.table.traits.has_includes and first.origins == subject.event.origins:
        rule, problem = "repeated-entry", "is listed twice, as its file is included twice"
    else:
        rule, problem = "repeated-entry", "is listed twice"
    return subject.finding(rule, problem, earlier, found=code)


def _bare_numbers(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """`event:10`, where no source tells which was meant. A counter mask is never written with `0x`."""
    for verdict, entry, _, _ in comparison.pairs:
        if entry and verdict in ("unknown", "extra") and (written := entry.bare_numbers.get("event")):
            subject, code = Subject(table, comparison.listing.snapshot, entry), hex(entry.code)
            problem = f"has the number `{written}`, which is read as {code}; write `0x` if that is meant"
            yield subject.finding("doubtful", problem, found=code, field="event", place=subject.places[-1])


def _shared_numbers(table: Table, comparison: Comparison) -> Iterator[Finding]:
    """Declared aliases, deprecated names and gator's dedicated counters share numbers on purpose."""
    # Where a higher source shows that nothing is lacking, a second name for a number is only an alias.
    is_judged = table.whole and comparison.reference and comparison.reference.lists_unit("cpu")
    if is_judged and table.traits.plain_aliases and all(pair.verdict == "right" for pair in comparison.pairs):
        return
    entries = [
        pair.entry
        for pair in comparison.pairs
        if pair.entry
        and pair.verdict != "wrong"
        and not (pair.entry.alias_of or pair.entry.dedicated_counter)
        and pair.entry.state != "deprecated"
    ]
    for sharers in grouped(entries, lambda each: (each.unit, each.encoding)).values():
        if len(sharers) > 1:
            yield from _intruders(table, comparison.listing.snapshot, sharers, bool(is_judged))


def _intruders(
    table: Table, snapshot: Snapshot, sharers: Sequence[Event], is_judged: bool
) -> Iterator[Finding]:
    """The number belongs to the first entry whose name the architecture has at no other."""
    vendor = vendor_of(snapshot.cpu)
    keeper = next((each for each in sharers if _other_number(each, snapshot.cpu) is None), sharers[0])
    for entry in sharers:
        is_respelled = vendor.spelling(entry.name) == vendor.spelling(keeper.name)
        if entry.name.upper() == keeper.name.upper() or not share_a_counter(entry, keeper):
            continue
        subject, code = Subject(table, snapshot, entry), spelled(entry.encoding)
        if not table.traits.declares_aliases and (is_respelled or entry.text == keeper.text != ""):
            # No count is wrong, but without a higher source nothing tells which name is the current one.
            if not (is_respelled or is_judged):
                problem = f"is {code}, and so is {keeper.name}, with the same text; deprecate or drop one"
                yield subject.finding("repeated-entry", problem, keeper.origins[0], found=code)
            continue
        home = _other_number(entry, snapshot.cpu)
        problem = f"is {code}, and so is {keeper.name}" + (
            f"; {vendor.title} has that name at {home}" if home else ""
        )
        yield subject.finding(
            "duplicate-code",
            problem,
            keeper.origins[0],
            found=code,
            expected=home,
            field="event",
            place=subject.places[-1],
        )


def _other_number(entry: Event, cpu: Cpu) -> str | None:
    owner = None if entry.derived else vendor_of(cpu).named(entry.name, cpu)
    return hex(owner.code) if owner and owner.code != entry.code else None


def _reserved_rows(table: Table, snapshot: Snapshot) -> Iterator[Finding]:
    rows: list[tuple[Event | Skipped, str | None]] = [
        (row, row.code) for row in snapshot.skipped if row.reason.startswith("reserved")
    ]
    rows += [
        (entry, hex(entry.code))
        for entry in snapshot.events
        if any(arm_json.reserved(each, entry.code, entry.origins[0]) for each in (entry.name, entry.text))
    ]
    for row, code in rows:
        name = row.name if isinstance(row, Event) else None
        message = f"{code} is reserved, and is not an event"
        yield Diagnostic("reserved-row", table.locate(row)[0], message, name, snapshot.cpu.id, code).finding()


def _debris(table: Table, snapshot: Snapshot) -> Iterator[Finding]:
    """A page's margin in a description, or the start of one of the next rows."""
    for entry, following in zip(snapshot.events, [*snapshot.events[1:], None], strict=False):
        next_codes = {entry.code + 1, entry.code + 2, following.code if following else None} - {entry.code}
        rows = (row for row in _ROW.finditer(entry.text) if int(row[1], 16) in next_codes)
        if debris := _PAGE_MARGIN.search(entry.text) or next(rows, None):
            problem = f"has a description that runs on into {debris[0]!r}"
            yield Subject(table, snapshot, entry).finding("text-debris", problem, found=debris[0])
