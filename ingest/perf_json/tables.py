"""The events of JSON tables, read past any faulty entry or file."""

import codecs
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from evgen.formats import perf, releases
from evgen.formats.perf import json_file
from evgen.formats.perf.encodings import MeaninglessError, UnknownMsrError
from evgen.formats.perf.jevents import Hazard, Jevents
from evgen.formats.perf.metric_entry import metric_of, standard_metrics
from evgen.formats.perf.tree import ModelFolder
from evgen.ingest.perf_json import events, slips
from evgen.ingest.perf_json.hazards import hazards
from evgen.model import Event, Metric, Origin, Skipped, Unit
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.encoding import Encoding
from evgen.system.errors import InputError
from evgen.system.inputs import read_bytes, text_sha256
from evgen.vendors.arm import arch_events

# What jevents.py accepts in place of a string. It ignores the type of any key that is not listed.
_NEED_STRINGS = frozenset(
    {"EventName", "EventCode", "SampleAfterValue", "Errata", *perf.SELECTORS, *perf.TERMS}
)
_TAKE_NUMBERS = frozenset({"ExtSel", "MSRValue"})
_TAKE_NULL = frozenset(
    {
        "ArchStdEvent",
        "BriefDescription",
        "PublicDescription",
        "Deprecated",
        "Filter",
        "MSRIndex",
        "PerPkg",
        "Unit",
    }
)


class FolderEvents:
    """What some files hold. `standard` is the architecture's standard files, if they are at hand."""

    def __init__(
        self,
        paths: Iterable[Path],
        place: ModelFolder,
        script: Jevents,
        standard: "FolderEvents | None" = None,
        *,
        audit: bool = False,
    ) -> None:
        self._audit = audit
        self._entries: list[tuple[Path, json_file.JsonObject]] = []
        self.events: list[Event] = []
        self.units: dict[str, Unit] = {}
        self.metrics: list[Metric] = []
        self.skipped: list[Skipped] = []
        self.problems: list[Diagnostic] = []
        self.digests: list[str] = []
        self._standard, self._script = standard, script
        self._standard_events = {each.name.lower(): each for each in standard.events} if standard else {}
        self._standard_metrics = (
            {each.name.lower(): each for each in standard.metrics} if standard else standard_metrics("arm64")
        )
        for path in paths:
            try:
                self._add_file(path, place.document(path))
            except InputError as error:
                self.problems.append(Diagnostic.of(error))
        self.problems += slips.bare_numbers(self._entries)

    def _add_file(self, path: Path, document: str) -> None:
        content = read_bytes(path)
        self.digests.append(text_sha256(content))
        if content.startswith(codecs.BOM_UTF8):
            self.problems.append(
                Diagnostic("breaks-build", Place(path, 1), "jevents.py stops at a byte-order mark")
            )
        file, errors = (
            json_file.salvage(content, path) if self._audit else (json_file.parse(content, path), [])
        )
        self.problems += [*map(Diagnostic.of, errors), *slips.in_file(file, path, self._script)]
        self._entries += [(path, each) for each in file.entries]
        passed_over = None
        for entry in file.entries:
            is_event = self._is_event(entry.values, path)
            if entry.values.get("MetricName") or (not is_event and entry.values.get("ArchStdEvent")):
                self._add_metric(entry.values, Origin(document, line=entry.line), path)
            elif not is_event:
                passed_over = passed_over or Origin(document, line=entry.line)
            if not is_event:
                continue
            for rule, message in self._add_entry(entry.values, Origin(document, line=entry.line)):
                name = entry.values.get("EventName") or entry.values.get("ArchStdEvent")
                self.problems.append(
                    Diagnostic(rule, Place(path, entry.line), message, str(name) if name else None)
                )
        if passed_over:
            self.skipped.append(
                Skipped("neither an event nor a metric (one record for each file)", passed_over)
            )

    def _add_metric(self, values: Mapping[str, Any], origin: Origin, path: Path) -> None:
        standard = self._standard_metrics.get(str(values.get("ArchStdEvent")).lower())
        try:
            self.metrics.append(metric_of(values, origin, standard))
        except MeaninglessError as error:
            name = str(values.get("MetricName") or values["ArchStdEvent"])
            self.problems.append(Diagnostic("unreadable", Place(path, origin.line), str(error), name))

    def _is_event(self, values: Mapping[str, Any], path: Path) -> bool:
        if "EventName" in values or "EventCode" in values:
            return True
        if "ArchStdEvent" not in values or "MetricExpr" in values:
            return False
        if self._standard:
            return str(values["ArchStdEvent"]).lower() not in self._standard_metrics
        return not path.name.endswith("metrics.json")

    def _add_entry(self, values: Mapping[str, Any], origin: Origin) -> list[Hazard]:
        """Add the entry's event, if its meaning is clear, and return what is wrong with the entry."""
        try:
            values, faults = _as_strings(values)
            values = self._script.plain(values)
            if not (values.get("EventName") or values.get("ArchStdEvent")):
                self.skipped.append(Skipped("no EventName", origin))
                return [("unusable", "the entry has no EventName, so perf drops it")]
            standard = self._resolve(values["ArchStdEvent"]) if values.get("ArchStdEvent") else None
            unit = perf.unit_of(values.get("Unit"))
            unit = self.units.get(unit.name) or replace(unit, compat=values.get("Compat"))
            self.events.append(events.event(values, origin, standard, unit.compat))
        except UnknownMsrError as error:
            self.skipped.append(Skipped(str(error), origin))
            return [("breaks-build", str(error))]
        except MeaninglessError as error:
            return [("unreadable", str(error))]
        self.units[unit.name] = unit
        return [*faults, *hazards(values), *self._script.hazards(values)]

    def _resolve(self, name: str) -> Event:
        found = self._standard_events.get(name.lower()) if self._standard else _architectural(name.upper())
        if found is None:
            raise MeaninglessError("ArchStdEvent names no standard event, so jevents.py stops")
        return found


def _architectural(name: str) -> Event | None:
    """For a table that comes without its tree's standard files."""
    code = perf.standard_events("arm64", releases.known("linux")[-1]["version"]).get(name)
    if code is None and (known := arch_events.named(name)) and known.name == name:
        code = known.code
    return None if code is None else Event(name, Encoding(event=code), ())


def _as_strings(values: Mapping[str, Any]) -> tuple[Mapping[str, str], list[Hazard]]:
    """Every value should be a string, but a plain number is clear, and so is a null for some keys."""
    others = {key: value for key, value in values.items() if type(value) is not str}
    if not others:
        return values, []
    strings = {key: value for key, value in values.items() if key not in others}
    faults: list[Hazard] = []
    for key, value in others.items():
        if key not in events.MODELLED and type(value) in (int, float):
            strings[key] = value  # carried as it is
        elif isinstance(value, int):
            strings[key] = str(int(value))
            if key in _NEED_STRINGS or (key in _TAKE_NULL and value):
                faults.append(("breaks-build", f"{key} must be a string, in quotes"))
        elif key in _NEED_STRINGS or (key in _TAKE_NULL and value is not None) or key in _TAKE_NUMBERS:
            raise MeaninglessError(f"{key} must be a string")
        elif value is not None:
            strings[key] = json.dumps(value)
    return strings, faults
