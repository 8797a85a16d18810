"""Derives an Intel core's constraint tables from the counters that its events name.

The kernel takes the first row whose code equals the event's `config` under the row's mask. So a table is
built from rows that are as broad as the events agree, and then run through that rule: any event that it gets
wrong is given an exact row in front.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from evgen.model import Event
from evgen.vendors.intel.needs import GENERAL, CounterMask, CounterNeed

_EVENT, _UEVENT = 0xFF, 0xFFFF
_FLAGS = 0x3_FFAC_0000  # X86_ALL_EVENT_FLAGS
_ANY_AND_PIN = 0x28_0000
_EXTENSIONS = 0xFF10_0000_0000  # ARCH_PERFMON_EVENTSEL_UMASK2 and _EQ


class MatchMask(Enum):
    """The bits that a row compares, from the most to the fewest."""

    EXACT = _UEVENT | _FLAGS | _EXTENSIONS
    FLAGS_UEVENT = _UEVENT | _FLAGS
    FIXED = _UEVENT | (_FLAGS & ~_ANY_AND_PIN)
    FLAGS_EVENT = _EVENT | _FLAGS
    UEVENT = _UEVENT
    EVENT = _EVENT


class Constraint(NamedTuple):
    match: MatchMask
    code: int
    mask: CounterMask


class ConstraintTable(NamedTuple):
    rows: Mapping[Constraint, Sequence[Event]]  # in order, each with the events that stop there
    narrowed: Sequence[Event]  # those that get fewer counters than the vendor allows
    widened: Sequence[Event]  # those that get more, as one code stands for a fixed and a general event


def counter_table(needs: Sequence[CounterNeed], general: int) -> ConstraintTable:
    """The table for counting. An event that matches no row may use every one of the `general` counters."""
    anywhere = CounterMask(general)
    wanted = _by_config(needs)
    for config, mask in wanted.items():
        if config & _EVENT and not mask.counters & GENERAL and mask.counters:
            # A real event number, unlike a pseudo-code, also works on the general counters.
            wanted[config] = mask._replace(counters=mask.counters | general)
    fixed = {config: mask for config, mask in wanted.items() if _suits_fixed_row(config, mask, general)}
    rows = [
        Constraint(MatchMask.FIXED, config & MatchMask.FIXED.value, mask) for config, mask in fixed.items()
    ]
    rows += _fold(
        wanted | dict.fromkeys(fixed, anywhere),
        (MatchMask.EVENT, MatchMask.UEVENT, MatchMask.FLAGS_UEVENT),
        anywhere,
    )
    return _finish(rows, wanted, needs, anywhere)


def pebs_table(needs: Sequence[CounterNeed], others: Iterable[int]) -> ConstraintTable:
    """The table for precise sampling. `others` are the configs of events that no row should admit."""
    refused = CounterMask(0)
    wanted = dict.fromkeys(others, refused) | _by_config(needs)
    rows = list(_fold(wanted, (MatchMask.FLAGS_EVENT, MatchMask.FLAGS_UEVENT, MatchMask.EXACT), refused))
    return _finish(rows, wanted, needs, refused)


def _by_config(needs: Sequence[CounterNeed]) -> dict[int, CounterMask]:
    """One mask for all the events that the kernel cannot tell apart.

    It has the general counters that all of them can use. An event and its twin on a fixed counter count
    the same, so it has the fixed counter too.
    """
    masks: dict[int, set[CounterMask]] = {}
    for need in needs:
        masks.setdefault(need.config, set()).add(need.mask)
    merged = {}
    for config, group in sorted(masks.items()):
        general = [each.counters & GENERAL for each in group if each.counters & GENERAL]
        fixed = reduce(or_, (each.counters for each in group)) & ~GENERAL
        merged[config] = CounterMask(reduce(and_, general or [0]) | fixed, max(each.flags for each in group))
    return merged


def _suits_fixed_row(config: int, mask: CounterMask, general: int) -> bool:
    """At boot the kernel adds every general counter to a FIXED row, unless its code is a pseudo-code."""
    added = general if config & _EVENT else 0
    fixed = mask.counters & ~GENERAL
    return fixed.bit_count() == 1 and mask == CounterMask(fixed | added)


def _fold(
    wanted: Mapping[int, CounterMask], matches: Sequence[MatchMask], default: CounterMask
) -> Iterator[Constraint]:
    """Rows of the first kind where all the events that it covers agree, else of the next."""
    match, *finer = matches
    groups: dict[int, dict[int, CounterMask]] = {}
    for config, mask in wanted.items():
        groups.setdefault(config & match.value, {})[config] = mask
    for code, group in groups.items():
        first, *rest = set(group.values())
        if not rest and first == default:
            continue
        if not rest and (match.value & _UEVENT == _UEVENT or _may_cover_all_umasks(code, first)):
            yield Constraint(match, code, first)
        elif match is MatchMask.UEVENT and group.get(code, default) != default:
            # The plain event's row stays broad, so that it still holds when a user adds a cmask.
            yield Constraint(match, code, group[code])
            yield from _fold(group, finer, group[code])
        elif finer:
            yield from _fold(group, finer, default)


def _may_cover_all_umasks(code: int, mask: CounterMask) -> bool:
    """Flags, fixed counters and special records go with one umask, even where the vendor lists no other."""
    return 0 < code <= _EVENT and not mask.counters & ~GENERAL and not mask.is_special


def _finish(
    rows: list[Constraint],
    wanted: Mapping[int, CounterMask],
    needs: Sequence[CounterNeed],
    default: CounterMask,
) -> ConstraintTable:
    index = {(row.match, row.code): row for row in rows}
    deciding: dict[int, Constraint | None] = {}
    for config, mask in wanted.items():
        row = next(filter(None, (index.get((match, config & match.value)) for match in MatchMask)), None)
        right = (row.mask if row else default) == mask
        deciding[config] = row if right else Constraint(MatchMask.EXACT, config, mask)
    order = list(MatchMask)
    used = sorted(set(filter(None, deciding.values())), key=lambda row: (order.index(row.match), _key(row)))
    events: dict[Constraint, list[Event]] = {row: [] for row in used}
    for need in needs:
        if row := deciding[need.config]:
            events[row].append(need.event)
    narrowed = [each.event for each in needs if each.allowed & ~wanted[each.config].counters]
    widened = [each.event for each in needs if each.allowed and wanted[each.config].counters & ~each.allowed]
    return ConstraintTable(events, narrowed, widened)


def _key(row: Constraint) -> tuple[int, ...]:
    return (row.mask.counters if row.match is MatchMask.FIXED else 0, row.code & _EVENT, row.code)
