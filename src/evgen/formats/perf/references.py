"""What the names in a formula stand for, as perf looks them up."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from evgen.formats.perf.formulas import FormulaError
from evgen.model import Event, Metric, Pmu
from evgen.model.expression import Leaf, Name, Query
from evgen.system import data
from evgen.vendors import vendor_of

FACTS = "formats/perf/metrics.toml"
_TERM = re.compile(r"[a-z_][a-z0-9_]*(?:=[\w?.-]+)?", re.IGNORECASE)


class Reference(NamedTuple):
    """`pmu@name,term=1@modifiers`, or `name:modifiers`. Any part may be empty."""

    pmu: str = ""
    name: str = ""
    terms: tuple[str, ...] = ()
    modifiers: str = ""

    def __str__(self) -> str:
        if self.pmu:
            return f"{self.pmu}@{','.join(filter(None, (self.name, *self.terms)))}@{self.modifiers}"
        if self.terms:
            return f"{self.name}@{','.join(self.terms)}@{self.modifiers}"
        return f"{self.name}:{self.modifiers}" if self.modifiers else self.name


def names_a_counter(leaf: Leaf) -> bool:
    """`has_event` may well name what the machine lacks, and a CPU id is no event."""
    return isinstance(leaf, Name) or (
        isinstance(leaf, Query) and leaf.function in ("source_count", "aggr_nr")
    )


class Scope:
    """The events and metrics that a PMU's formulas can name."""

    def __init__(self, pmu: Pmu) -> None:
        self.pmu, self._vendor = pmu, vendor_of(pmu.cpu)
        self.metrics = {each.key: each for each in sorted(pmu.metrics, key=lambda each: not each.withheld)}
        # A live event comes before a withheld one, and its own name before another's alias.
        self._events: dict[str, list[Event]] = defaultdict(list)
        for withheld in (False, True):
            events = [each for each in pmu.events if bool(each.withheld) == withheld]
            for event in events:
                self._events[event.name.lower()].append(event)
            for event in events:
                for alias in event.names[1:]:
                    if alias != event.name:
                        self._events[alias.lower()].append(event)

    def split(self, text: str) -> Reference:
        reference = _split(text)
        if reference.pmu.lower() in self._events and not reference.name and not self._units(reference.pmu):
            return reference._replace(pmu="", name=reference.pmu)
        return reference

    def find(self, text: str, user: Metric) -> Event | Metric | None:
        """None for what the kernel or perf provides, and for a raw encoding. Raises FormulaError."""
        for unit in (user.unit, "cpu"):
            metric = self.metrics.get((unit, text.lower()))
            if metric and (metric.key != user.key or text.lower() not in self._events):
                return metric
        reference = self.split(text)
        pmu, name = reference.pmu.lower(), reference.name.lower()
        if stray := set(reference.modifiers) - set(data.toml(FACTS)["modifiers"]):
            raise FormulaError(f"perf has no modifier `{min(stray)}`")
        units = self._units(pmu) if pmu else [user.unit, *self.pmu.units]
        namesakes = self._events.get(name, ())
        event = next((each for unit in units for each in namesakes if each.unit == unit), None)
        if event or (pmu and units and not name):
            self._check_terms(reference.terms, event.unit if event else units[0])
        elif not self._is_provided(pmu, name, user):
            raise FormulaError(f"no source lists {reference.name or reference.pmu}")
        return event

    def _units(self, pmu: str) -> list[str]:
        """perf finds a PMU with or without `uncore_` and the number of its instance."""
        name = pmu.lower().removeprefix("uncore_")
        names = (name, re.sub(r"_?\d+$", "", name))
        return [
            unit.name
            for unit in self.pmu.units.values()
            if unit.name in names
            or (unit.kernel_name or "").removeprefix("uncore_") in names
            or (unit.kind == "core" and names[1] in self._vendor.generic_core_pmus)
        ]

    def _check_terms(self, terms: Iterable[str], unit: str) -> None:
        known = self.pmu.units[unit].format
        for term in terms:
            key = term.partition("=")[0]
            if not _TERM.fullmatch(term) or (known and key not in (*known, *data.toml(FACTS)["terms"])):
                raise FormulaError(f"the driver of `{unit}` has no term `{key}`")

    def _is_provided(self, pmu: str, name: str, user: Metric) -> bool:
        if user.topic and not pmu:
            # perf's own tables rely on the driver for the events that the architecture defines.
            defined = self._vendor.named(name.upper(), self.pmu.cpu)
            if defined and not defined.recommended and defined.name == name.upper():
                return True
        rows: list[Mapping[str, object]] = data.toml(FACTS)["provided"]
        architectures = self._vendor.perf_architectures or ("",)
        return any(
            data.fits(row, architectures=e, pmus=pmu, events=name) for row in rows for e in architectures
        )


@lru_cache(maxsize=1 << 12)
def _split(text: str) -> Reference:
    if not text[0].isalpha() or text.count("@") not in (0, 2):
        raise FormulaError(f"jevents.py cannot read the name {text}")
    if "@" not in text:
        name, _, modifiers = text.partition(":")
        return Reference(name=name, modifiers=modifiers)
    pmu, body, modifiers = text.split("@")
    first, *rest = body.split(",")
    name, terms = ("", [first, *rest]) if "=" in first else (first, rest)
    return Reference(pmu, name, tuple(terms), modifiers.removeprefix(":"))
