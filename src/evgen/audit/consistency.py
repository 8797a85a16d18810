"""Checks a table against itself."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from evgen import arm
from evgen.audit.comparison import Comparison
from evgen.audit.finding import Finding, finding
from evgen.audit.matching.base import grouped
from evgen.audit.table import Table, about
from evgen.audit.verdicts import spelled
from evgen.encoding import Encoding
from evgen.formats import arm_json
from evgen.merge.contradictions import share_a_counter
from evgen.model import Event, Snapshot

# What ends a name in each tool's event syntax. A dot in libpfm4 is the reader's own, before a unit mask.
_BAD_NAME = {
    "perf-json": re.compile(r"[\s/,{}=:]"),
    "libpfm": re.compile(r"[\s,:=]|\..*\."),
    "sysfs": re.compile(r"[\s,{}=:]"),
}
_PAGE_MARGIN = re.compile(
    r"Copyright ©|All rights reserved|Non-Confidential|\bTable \w+-\d+ .{0,60}\(continued\)"
)


def check(table: Table, comparison: Comparison) -> Iterator[Finding]:
    snapshot = comparison.listing.snapshot
    yield from _names(table, snapshot)
    if snapshot.cpu.is_arm:
        yield from _numbers(table, comparison)
        yield from _rows(table, snapshot)


def _names(table: Table, snapshot: Snapshot) -> Iterator[Finding]:
    if pattern := _BAD_NAME.get(table.format):
        for entry in snapshot.events:
            if odd := pattern.search(entry.name):
                message = f"no user can ask for {entry.name!r}, as `{odd[0][-1]}` ends a name"
                yield about("bad-name", table, snapshot, entry, message, found=entry.name)
    printed = (each for each in snapshot.events if not each.derived)
    # oprofile alone minds letter case.
    groups = grouped(printed, lambda each: (each.unit, _typed_name(each, table.format)))
    for first, *others in (group for group in groups.values() if len(group) > 1):
        for entry in others:
            if table.format == "perf-json" or share_a_counter(first, entry):
                yield _repeated(table, snapshot, first, entry)


def _typed_name(entry: Event, format: str) -> str:
    name = entry.mnemonic or entry.name
    return name if format == "oprofile" else name.upper()


def _repeated(table: Table, snapshot: Snapshot, first: Event, entry: Event) -> Finding:
    code, earlier = spelled(entry.encoding), first.origins[0]
    if first.encoding != entry.encoding:
        rule, message = "duplicate-name", f"{entry.name} is both {spelled(first.encoding)} and {code}"
    elif table.format == "perf-json":
        rule, message = "duplicate-name", f"{entry.name} is listed twice, which stops jevents.py"
    else:
        cause = ", as its file is included twice" if earlier == entry.origins[0] else ""
        rule, message = "repeated-entry", f"{entry.name} is listed twice{cause}"
    return about(rule, table, snapshot, entry, message, found=code, evidence=earlier)


def _numbers(table: Table, comparison: Comparison) -> Iterator[Finding]:
    snapshot = comparison.listing.snapshot
    entries = [
        pair.entry
        for pair in comparison.pairs
        if pair.entry
        and pair.verdict != "wrong"
        and pair.entry.details.keys().isdisjoint(("equiv", "counter"))
    ]
    for sharers in grouped(entries, lambda each: (each.unit, each.encoding)).values():
        if len(sharers) > 1:
            yield from _sharers(table, snapshot, sharers)


def _sharers(table: Table, snapshot: Snapshot, sharers: Sequence[Event]) -> Iterator[Finding]:
    """The number belongs to the first entry whose name the architecture has at no other."""
    homes = [
        arm.named(each.name) if arm.pmu_version(snapshot.cpu) and not each.derived else None
        for each in sharers
    ]
    elsewhere = [
        home and home.code != each.code and home.code for each, home in zip(sharers, homes, strict=True)
    ]
    keeper = next((each for each, home in zip(sharers, elsewhere, strict=True) if not home), sharers[0])
    for entry, home in zip(sharers, elsewhere, strict=True):
        is_repeat = entry.name.upper() == keeper.name.upper()
        is_alias = arm.spelling(entry.name) == arm.spelling(keeper.name) or entry.text == keeper.text != ""
        # libpfm4's validation refuses even an alias, unless it is declared as one.
        if is_repeat or (is_alias and table.format != "libpfm") or not share_a_counter(entry, keeper):
            continue
        code = spelled(entry.encoding)
        message = f"{entry.name} is {code}, and so is {keeper.name}"
        message += f"; Arm has {entry.name} at {home:#x}" if home else ""
        yield about(
            "duplicate-code", table, snapshot, entry, message,
            found=code, expected=spelled(Encoding(event=home)) if home else None, field="event",
            evidence=keeper.origins[0], place=table.locate(entry)[-1],
        )  # fmt: skip


def _rows(table: Table, snapshot: Snapshot) -> Iterator[Finding]:
    """What comes of copying a manual's table carelessly."""
    if table.format == "manual":
        return
    for row in snapshot.skipped:
        if row.reason.startswith("reserved"):
            found = finding(
                "reserved-row", table.locate(row)[0], f"{row.code} is reserved, and is not an event"
            )
            yield replace(found, pmu=snapshot.cpu.id, found=row.code)
    for entry, following in pairwise([*snapshot.events, None]):
        assert entry
        code = spelled(entry.encoding)
        if any(arm_json.reserved(each, entry.code, entry.origins[0]) for each in (entry.name, entry.text)):
            yield about(
                "reserved-row", table, snapshot, entry, f"{code} is reserved, and is not an event", found=code
            )
        elif debris := _debris(entry, following):
            message = f"the description of {entry.name} runs on into {debris!r}"
            yield about("text-debris", table, snapshot, entry, message, found=debris)


def _debris(entry: Event, following: Event | None) -> str | None:
    """A page's margin, or the start of another row: a number above the entry's own, and then a mnemonic."""
    if margin := _PAGE_MARGIN.search(entry.text):
        return margin[0]
    for row in re.finditer(
        r"\b0x([0-9A-Fa-f]{2,4}) +(?:\[[\d:]+\] +|- +)*([A-Z][A-Z0-9]*_[A-Z0-9_]+) +[\[A-Z-]", entry.text
    ):
        code = int(row[1], 16)
        if entry.code < code and (code - entry.code <= 2 or (following and following.code == code)):
            return f"{code:#x} {row[2]}"
    return None
