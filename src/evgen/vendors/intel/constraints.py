"""Judges Linux's counter and PEBS tables by the rule that each event ends up with."""

from collections.abc import Iterator, Sequence

from evgen.model import Event, Pmu, Unit
from evgen.model.counters import Counters
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.driver import Constraint, Driver, Rows
from evgen.system import data
from evgen.vendors.intel import equivalents
from evgen.vendors.intel.needs import FIRST_FIXED, FIRST_METRIC, GENERAL, CounterNeed, CounterNeeds

_FACTS = "vendors/intel/core-driver.toml"
_FIXED_MATCH = 0x3_FF84_FFFF  # FIXED_EVENT_FLAGS, by which the driver knows a fixed counter's row
_FIRST_METRIC_CODE = 0x8000
_LATENCY = frozenset({"PEBS_LDLAT", "PEBS_STLAT", "PEBS_ST", "PEBS_LAT_HYBRID"})
_ACCESSES = {
    "loads": frozenset({"PEBS_LDLAT", "PEBS_LD_HSW"}),
    "stores": frozenset({"PEBS_STLAT", "PEBS_ST", "PEBS_ST_HSW"}),
}


def dedicated_faults(table: Rows[Constraint] | None, events: Sequence[Event]) -> Iterator[Diagnostic]:
    """A fixed counter counts its own event, whichever is sent to it."""
    for row in table.rows if table else ():
        index = row.counters.bit_length() - 1
        if index >= FIRST_METRIC:
            counter, right = "topdown metric", [_FIRST_METRIC_CODE + (index - FIRST_METRIC) * 0x100]
        elif index >= FIRST_FIXED:
            counter, right = "fixed counter", _fixed_codes(index - FIRST_FIXED, events)
        else:
            continue
        if row.code not in right:
            message = f"{row.code:#06x} is sent to {counter} {index % 16}, which counts {right[0]:#06x}"
            fault = Diagnostic("forbidden-counter", row.place, message, evidence=equivalents.ARCHITECTURE)
            yield fault._replace(found=hex(row.code), expected=hex(right[0]), field="config")


def _fixed_codes(counter: int, events: Sequence[Event]) -> list[int]:
    known = data.toml(_FACTS)["fixed-codes"].get(str(counter), ())
    listed = (each.encoding for each in events if each.counters and counter in each.counters.fixed)
    return [*known, (counter + 1) << 8, *(each.umask << 8 | each.event for each in listed)]


class Scheduler:
    """Finds an event's row as `__intel_get_event_constraints` does."""

    def __init__(self, driver: Driver, pmu: Pmu, unit: Unit, needs: CounterNeeds) -> None:
        self._counting, self._pebs = driver.constraints, driver.pebs_constraints
        self._is_core, self._needs = unit.kind == "core", needs
        self._pebs_needs_row = data.fits(data.toml(_FACTS)["pebs-needs-row"], pmus=pmu.id)

    def faults(self) -> list[Diagnostic]:
        """An event that gets one row both with PEBS and without is reported once, under the graver rule."""
        found: dict[tuple[Place, str | None, str | None], Diagnostic] = {}
        for each in (*self._counted(), *self._sampled()):
            key = each.place, each.event, each.field
            if key not in found or (found[key].rule == "wrong-counters" != each.rule):
                found[key] = each
        return list(found.values())

    def _counted(self) -> Iterator[Diagnostic]:
        # The uncore driver picks fixed and free-running counters in code.
        needs = [each for each in self._needs.listed if self._is_core or each.allowed & GENERAL]
        if self._counting:
            allowed = _by_config(needs)
            for need in (each for each in needs if each.event.counters):
                yield from self._judged(need, allowed[need.config], self._counting, precise=False)

    def _sampled(self) -> Iterator[Diagnostic]:
        if (table := self._pebs) is None:
            return
        needs = [each for each in self._needs.sampling() if each.event.precise != "no"]
        allowed = _by_config(needs)
        # The tables of Atoms and of the newest cores leave it to code to tell loads from stores.
        marks_accesses = any(_access(row.flags) and not row.flags & _LATENCY for row in table.rows)
        for need in needs:
            row = table.first(need.config)
            if row is None and self._pebs_needs_row:
                yield _about(
                    need, "unusable", table.place, f"cannot be sampled precisely, as {table.lacks_row}"
                )
                continue
            if deciding := table if row else self._counting:
                yield from self._judged(need, allowed[need.config], deciding, precise=True)
            yield from _record_faults(need, row, table.place, marks_accesses)

    def _judged(
        self, need: CounterNeed, allowed: int, table: Rows[Constraint], *, precise: bool
    ) -> Iterator[Diagnostic]:
        """`allowed` is for all events of this `config`, as the driver cannot tell those apart."""
        row = table.first(need.config)
        given, right = self._given(row), need.allowed or need.mask.counters
        if "EXCL" in need.mask.flags and not (row and "EXCL" in row.flags):
            problem = "corrupts the sibling thread's counter, but matches no row that reserves that too"
            fault = _about(need, "forbidden-counter", row.place if row else table.place, problem)
            yield fault._replace(expected="EXCL", field="flags")
        if not (rule := self._rule(need, given, allowed, precise)):
            return
        if rule == "forbidden-counter" and not self._is_sure(need, given & ~allowed, row, precise):
            rule = "wrong-counters"
        counters = Counters.from_mask(given) if given else "that do not exist"
        problem = f"is put on counters {counters}" + " with PEBS" * precise
        problem += f", as {table.lacks_row}" * (row is None) + f"; Intel says {Counters.from_mask(right)}"
        fault = _about(need, rule, row.place if row else table.place, problem)
        yield fault._replace(found=hex(given), expected=hex(right), field="counters")

    def _given(self, row: Constraint | None) -> int:
        """The counters as they are after boot, when the driver has fitted its tables to the CPU."""
        general = self._needs.general
        if row is None or (row.match == _FIXED_MATCH and row.code & 0xFF):
            return general | (row.counters if row else 0)
        return row.counters & (general | ~GENERAL)

    def _rule(self, need: CounterNeed, given: int, allowed: int, precise: bool) -> str | None:
        wanted = need.mask.counters
        if not given:
            return "unusable"
        if wanted & GENERAL:
            if given & GENERAL & ~allowed:
                return "forbidden-counter"
            return "wrong-counters" if wanted & GENERAL & ~given else None
        if need.config & 0xFF == 0:  # a pseudo-code, which means nothing to a general counter
            return None if given & wanted and not given & GENERAL else "forbidden-counter"
        return None if given & wanted or precise else "wrong-counters"

    def _is_sure(self, need: CounterNeed, excess: int, row: Constraint | None, precise: bool) -> bool:
        event = need.event
        if not self._is_core:  # Intel's uncore lists often name fewer counters than work
            return row is not None and not event.experimental
        if not precise and (event.precise == "only" or "ldlat" in event.encoding):
            return False  # it is meant to be sampled, and then the PEBS table decides
        # The lists' column for a core without Hyper-Threading often just repeats the one with it.
        return bool(row or excess & self._needs.shared) or need.config & 0xFF == 0


def _record_faults(
    need: CounterNeed, row: Constraint | None, start: Place, marks_accesses: bool
) -> Iterator[Diagnostic]:
    """A row's flags tell the driver how to read the event's records."""
    wanted, given = frozenset(need.mask.flags), row.flags if row else frozenset()
    right, found = _access(wanted), _access(given)
    if wanted & _LATENCY and not given & _LATENCY:
        problem = "matches no row that turns on its latency records"
    elif right and found and right != found:
        problem = f"samples {right}, but has its records read as those of {found}"
    elif right and not found and not given & _LATENCY and marks_accesses:
        problem = f"matches no row that has its records read as those of {right}"
    else:
        return
    fault = _about(need, "wrong-records", row.place if row else start, problem)
    yield fault._replace(
        found="|".join(sorted(given)) or "0", expected="|".join(sorted(wanted)), field="flags"
    )


def _by_config(needs: Sequence[CounterNeed]) -> dict[int, int]:
    allowed: dict[int, int] = {}
    for need in needs:
        allowed[need.config] = allowed.get(need.config, 0) | need.allowed
    return allowed


def _access(flags: frozenset[str]) -> str | None:
    return next((kind for kind, marks in _ACCESSES.items() if flags & marks), None)


def _about(need: CounterNeed, rule: str, place: Place, problem: str) -> Diagnostic:
    name, proof = need.event.name, need.event.origins[0]
    return Diagnostic(rule, place, f"{name} ({need.config:#06x}) {problem}", name, evidence=proof)
