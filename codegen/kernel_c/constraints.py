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

from evgen.codegen.kernel_c.demands import GENERAL, Answer, Demand
from evgen.model import Event

_EVENT, _UEVENT = 0xFF, 0xFFFF
_FLAGS = 0x3_FFAC_0000  # X86_ALL_EVENT_FLAGS
_ANY_AND_PIN = 0x28_0000
_EXTENSIONS = 0xFF10_0000_0000  # ARCH_PERFMON_EVENTSEL_UMASK2 and _EQ


class Match(Enum):
    """The bits that a row compares, from the most to the fewest."""

    EXACT = _UEVENT | _FLAGS | _EXTENSIONS
    FLAGS_UEVENT = _UEVENT | _FLAGS
    FIXED = _UEVENT | (_FLAGS & ~_ANY_AND_PIN)
    FLAGS_EVENT = _EVENT | _FLAGS
    UEVENT = _UEVENT
    EVENT = _EVENT


class Row(NamedTuple):
    match: Match
    code: int
    answer: Answer


class Table(NamedTuple):
    rows: Mapping[Row, Sequence[Event]]  # in order, each with the events that stop there
    narrowed: Sequence[Event]  # those that get fewer counters than the vendor allows
    widened: Sequence[Event]  # those that get more, as one code stands for a fixed and a general event


def counter_table(demands: Sequence[Demand], general: int) -> Table:
    """The table for counting. An event that matches no row may use every one of the `general` counters."""
    anywhere = Answer(general)
    wanted = _by_config(demands)
    for config, answer in wanted.items():
        if config & _EVENT and not answer.counters & GENERAL and answer.counters:
            # A real event number, unlike a pseudo-code, also works on the general counters.
            wanted[config] = answer._replace(counters=answer.counters | general)
    fixed = {config: answer for config, answer in wanted.items() if _suits_fixed_row(config, answer, general)}
    rows = [Row(Match.FIXED, config & Match.FIXED.value, answer) for config, answer in fixed.items()]
    rows += _fold(
        wanted | dict.fromkeys(fixed, anywhere), (Match.EVENT, Match.UEVENT, Match.FLAGS_UEVENT), anywhere
    )
    return _finish(rows, wanted, demands, anywhere)


def pebs_table(demands: Sequence[Demand], others: Iterable[int]) -> Table:
    """The table for precise sampling. `others` are the configs of events that no row should admit."""
    refused = Answer(0)
    wanted = dict.fromkeys(others, refused) | _by_config(demands)
    rows = list(_fold(wanted, (Match.FLAGS_EVENT, Match.FLAGS_UEVENT, Match.EXACT), refused))
    return _finish(rows, wanted, demands, refused)


def _by_config(demands: Sequence[Demand]) -> dict[int, Answer]:
    """One answer for all the events that the kernel cannot tell apart.

    It has the general counters that all of them can use. An event and its twin on a fixed counter count
    the same, so it has the fixed counter too.
    """
    answers: dict[int, set[Answer]] = {}
    for demand in demands:
        answers.setdefault(demand.config, set()).add(demand.answer)
    merged = {}
    for config, group in sorted(answers.items()):
        general = [each.counters & GENERAL for each in group if each.counters & GENERAL]
        fixed = reduce(or_, (each.counters for each in group)) & ~GENERAL
        merged[config] = Answer(reduce(and_, general or [0]) | fixed, max(each.flags for each in group))
    return merged


def _suits_fixed_row(config: int, answer: Answer, general: int) -> bool:
    """At boot the kernel adds every general counter to a FIXED row, unless its code is a pseudo-code."""
    added = general if config & _EVENT else 0
    fixed = answer.counters & ~GENERAL
    return fixed.bit_count() == 1 and answer == Answer(fixed | added)


def _fold(wanted: Mapping[int, Answer], matches: Sequence[Match], default: Answer) -> Iterator[Row]:
    """Rows of the first kind where all the events that it covers agree, else of the next."""
    match, *finer = matches
    groups: dict[int, dict[int, Answer]] = {}
    for config, answer in wanted.items():
        groups.setdefault(config & match.value, {})[config] = answer
    for code, group in groups.items():
        first, *rest = set(group.values())
        if not rest and first == default:
            continue
        if not rest and (match.value & _UEVENT == _UEVENT or _may_cover_all_umasks(code, first)):
            yield Row(match, code, first)
        elif match is Match.UEVENT and group.get(code, default) != default:
            # The plain event's row stays broad, so that it still holds when a user adds a cmask.
            yield Row(match, code, group[code])
            yield from _fold(group, finer, group[code])
        elif finer:
            yield from _fold(group, finer, default)


def _may_cover_all_umasks(code: int, answer: Answer) -> bool:
    """Flags, fixed counters and special records go with one umask, even where the vendor lists no other."""
    return 0 < code <= _EVENT and not answer.counters & ~GENERAL and not answer.is_special


def _finish(
    rows: list[Row], wanted: Mapping[int, Answer], demands: Sequence[Demand], default: Answer
) -> Table:
    index = {(row.match, row.code): row for row in rows}
    deciding: dict[int, Row | None] = {}
    for config, answer in wanted.items():
        row = next(filter(None, (index.get((match, config & match.value)) for match in Match)), None)
        right = (row.answer if row else default) == answer
        deciding[config] = row if right else Row(Match.EXACT, config, answer)
    order = list(Match)
    used = sorted(set(filter(None, deciding.values())), key=lambda row: (order.index(row.match), _key(row)))
    events: dict[Row, list[Event]] = {row: [] for row in used}
    for demand in demands:
        if row := deciding[demand.config]:
            events[row].append(demand.event)
    narrowed = [each.event for each in demands if each.allowed & ~wanted[each.config].counters]
    widened = [
        each.event for each in demands if each.allowed and wanted[each.config].counters & ~each.allowed
    ]
    return Table(events, narrowed, widened)


def _key(row: Row) -> tuple[int, ...]:
    return (row.answer.counters if row.match is Match.FIXED else 0, row.code & _EVENT, row.code)
