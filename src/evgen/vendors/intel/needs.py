"""What each of an Intel core's events asks of the kernel's scheduler."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from evgen.model import Event, Pmu, Unit
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding, EncodingError, pack, parse_field
from evgen.system import data
from evgen.system.data import fits
from evgen.vendors.intel import equivalents, topdown

GENERAL = 0xFFFF_FFFF  # the general counters' part of a mask
FIRST_FIXED = 32
FIRST_METRIC = 48  # INTEL_PMC_IDX_METRIC_BASE
_ORDINARY_FLAGS = frozenset({"EXCL", "PEBS_LD_HSW", "PEBS_ST_HSW"})


class CounterMask(NamedTuple):
    """The counters and flags that a row of a constraint table gives an event."""

    counters: int
    flags: tuple[str, ...] = ()  # the endings of PERF_X86_EVENT_* constants

    @property
    def is_special(self) -> bool:
        return not _ORDINARY_FLAGS.issuperset(self.flags)


class CounterNeed(NamedTuple):
    config: int
    event: Event
    mask: CounterMask
    allowed: int  # every counter that the vendor allows it, in some mode; 0 if the vendor does not list it


class CounterNeeds:
    def __init__(self, pmu: Pmu, unit: Unit, events: Sequence[Event]) -> None:
        self._pmu, self._unit = pmu, unit
        self._facts = data.toml("vendors/intel/core-driver.toml")
        erratum = self._facts["exclusive"]
        self._exclusive = erratum["codes"] if fits(erratum, pmus=pmu.id) else ()
        limit = self._facts["pebs-limit"]
        self._pebs_limit = Counters.parse(limit["counters"]) if fits(limit, pmus=pmu.id) else None
        self._flag_rows = [row for row in self._facts["pebs-flags"] if fits(row, pmus=pmu.id)]
        self._terms = {term for term, field in unit.format.items() if parse_field(field).word == 0}
        self._configs = list(self._ways(events))
        # The counters that exist with Hyper-Threading, and without it.
        stated = (1 << (unit.counters or 0)) - 1
        self.shared = stated | _span(each.counters for each in events)
        self.general = self.shared | _span(each.counters_smt_off for each in events)

    def counting(self) -> list[CounterNeed]:
        return [*self.listed, *(self._counting(config, event) for config, event in self._pseudo_codes())]

    @cached_property
    def listed(self) -> list[CounterNeed]:
        """As `counting`, without the pseudo-codes that only some of perf's tables send."""
        return [self._counting(config, event) for config, event in self._configs]

    def _pseudo_codes(self) -> Iterator[tuple[int, Event]]:
        if not fits(self._facts["pseudo-codes"], pmus=self._pmu.id):
            return
        listed = {config for config, _ in self._configs}
        for _, event in self._configs:
            for encoding in equivalents.pseudo_codes(event):
                if (config := encoding.umask << 8) not in listed and not event.leader:
                    listed.add(config)
                    yield config, replace(event, name=f"pseudo {event.name}", encoding=encoding)

    def sampling(self) -> list[CounterNeed]:
        ways = [*self._configs, *self._ways(self._precise_cycles())]
        return [self._sampling(config, event) for config, event in ways if _has_pebs(event)]

    def without_pebs(self) -> list[int]:
        return [config for config, event in self._configs if not _has_pebs(event)]

    def _precise_cycles(self) -> Iterator[Event]:
        for row in self._facts["precise-cycles"]:
            if fits(row, pmus=self._pmu.id):
                encoding = Encoding.parse(row["like"]).replace(inv=1, cmask=16)
                counters = Counters.parse(row["counters"])
                yield Event(row["name"], encoding, (topdown.DRIVER,), counters=counters, precise="only")

    def _ways(self, events: Iterable[Event]) -> Iterator[tuple[int, Event]]:
        """A constraint sees `config` alone, so it holds even for an event whose extra register is unknown."""
        for encoding, event in (way for each in events for way in _alternatives(each)):
            terms = {term: value for term, value in encoding.terms.items() if term in self._terms}
            try:
                yield pack(Encoding(**terms), self._unit.format).config, event
            except EncodingError:
                continue  # reported with the attributes

    def _counting(self, config: int, event: Event) -> CounterNeed:
        if (metric := topdown.metric_index(event)) is not None:
            return CounterNeed(config, event, CounterMask(1 << (FIRST_METRIC + metric)), 0)
        on = event.counters.mask if event.counters else self.general
        off = event.counters_smt_off.mask if event.counters_smt_off else on
        # One table serves both modes, as the kernel drops the counters that do not exist.
        only_without_smt = off & ~self.shared
        both = (on & off) | only_without_smt | (on & ~GENERAL)
        return CounterNeed(config, event, CounterMask(both, self._errata(event)), on | off)

    def _sampling(self, config: int, event: Event) -> CounterNeed:
        counters = event.precise_counters or event.counters
        allowed = counters.mask if counters else self.shared
        usable = allowed & self._pebs_limit.mask if self._pebs_limit else allowed
        rows = (row for row in self._flag_rows if event.data_address or not row.get("address"))
        flags = next((row["flags"] for row in rows if fits(row, events=event.name)), ())
        return CounterNeed(config, event, CounterMask(usable, (*flags, *self._errata(event))), allowed)

    def _errata(self, event: Event) -> tuple[str, ...]:
        return ("EXCL",) if event.encoding.event in self._exclusive else ()


def _alternatives(event: Event) -> Iterator[tuple[Encoding, Event]]:
    encodings = (event.encoding, *event.alternatives)
    if len(event.counters_by_way) == len(encodings):
        for encoding, counters in zip(encodings, event.counters_by_way, strict=True):
            yield encoding, replace(event, counters=counters)
    else:
        yield from ((encoding, event) for encoding in encodings)


def _has_pebs(event: Event) -> bool:
    """From Goldmont Plus and Ice Lake on, an event can write PEBS records without being precise."""
    return event.precise != "no" or event.precise_counters is not None


def _span(sets: Iterable[Counters | None]) -> int:
    """The mask of all general counters up to the highest in any of the sets."""
    return (1 << max(((each.mask & GENERAL).bit_length() for each in sets if each), default=0)) - 1
