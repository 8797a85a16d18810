"""From a file's records to one model's events.

Thousands of records differ in little but name, code and text. So all else is worked out once for each
combination of the remaining fields, and shared.
"""

import re
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from evgen import data
from evgen.counters import Counters
from evgen.encoding import Encoding
from evgen.errors import InputError, place
from evgen.ingest.intel import encodings, placement, values
from evgen.ingest.intel.encodings import UNKNOWN
from evgen.ingest.intel.models import Use
from evgen.ingest.intel.records import EventFile, Record, is_nothing
from evgen.ingest.intel.values import FieldError, number
from evgen.layouts import fits, with_driver
from evgen.model import Event, Origin, Unit
from evgen.naming import slug

_OWN_FIELDS = ("EventName", "BriefDescription", "PublicDescription")
_CODE_FIELDS = ("EventCode", "UMask", "UMaskExt", "UMask2", "ExtSel", "MSRValue")
_shared_fields = attrgetter(*(f for f in Record.__struct_fields__ if f not in _OWN_FIELDS + _CODE_FIELDS))
_DETAILS = (
    "CollectPEBSRecord", "TakenAlone", "PRECISE_STORE", "L1_Hit_Indication", "Offcore", "Offmodule",
    "Speculative", "ELLC", "Filter", "ProgrammingRestriction",
)  # fmt: skip
_CHOICES = {
    "CounterType": ("pgmable", "fixed", "freerun"),
    "ProgrammingRestriction": ("msrindex-umask", "msrindex-umask-counter"),
}
_NO_TEXT = frozenset({"0", "-", "tbd", "TBD", "na", "null"})
_OFFCORE_NAME = re.compile(r":(?:request|response)=", re.IGNORECASE)
_METRIC_UMASKS = range(
    0x80, 0x88
)  # with event 0: the topdown metrics, which are read through the slots counter
_SLOTS = "TOPDOWN.SLOTS"


class _Kind(NamedTuple):
    """What records have in common when they differ only in their own fields and their codes."""

    event: Event  # with placeholders for what differs
    fields: Mapping[str, str]  # the format of the unit's driver
    terms: Mapping[str, int]
    usual: bool  # whether Intel's code is the kernel's, and every field is understood
    kernel_code: Mapping[str, int]


class Converter:
    def __init__(self, path: Path, document: str, file: EventFile, use: Use) -> None:
        self._path, self._document, self._file, self._use = path, document, file, use
        self._kinds: dict[tuple[str, ...], _Kind] = {}
        self._units: dict[str, Unit] = {}
        self._doubts: dict[str, list[str]] = {}  # each with the pointers that it concerns

    def events(self) -> tuple[Event, ...]:
        found = []
        errata = {
            row["event"]: row
            for row in data.toml("intel.toml")["erratum"]
            if fits(row, pmus=self._use.cpu.id)
        }
        array, unknown = self._file.pointer, self._file.unknown
        for index, record in enumerate(self._file.records):
            pointer = f"{array}/{index}"
            try:
                erratum = errata.get(record.EventName)
                event = self._corrected(record, pointer, erratum) if erratum else self._event(record, pointer)
            except FieldError as error:
                problem = f"{error.field} {error.problem}"
                raise InputError(self._path, problem, pointer=f"{pointer}/{error.field}") from None
            found.append(self._with_unknown(event, unknown[index], pointer) if index in unknown else event)
        return tuple(found)

    def units(self) -> tuple[Unit, ...]:
        """The units of the events, with as many counters as these name."""
        used: dict[str, set[Counters]] = {name: set() for name in self._units}
        for kind in self._kinds.values():
            if kind.event.counters:
                used[kind.event.unit].add(kind.event.counters)
        units = []
        for name, unit in sorted(self._units.items()):
            general = max((each.general[-1] + 1 for each in used[name] if each.general), default=None)
            fixed = len({counter for each in used[name] for counter in each.fixed})
            units.append(Unit(name, unit.kind, general, fixed or None, label=unit.label))
        return tuple(units)

    def warnings(self) -> list[str]:
        return [
            f"{place(str(self._path), None, None, first)}: {doubt}"
            + (f" (and {len(more)} more)" if more else "")
            for doubt, (first, *more) in self._doubts.items()
        ]

    def _event(self, record: Record, pointer: str) -> Event:
        key = _shared_fields(record)
        kind = self._kinds.get(key) or self._kind(record, key, pointer)
        mnemonic = record.EventName.strip()
        if not mnemonic:
            raise FieldError("EventName", "is empty")
        first, *others = encodings.encodings(record, kind.event.unit, kind.fields, kind.terms)
        summary, description = _texts(record)
        event = replace(
            kind.event,
            name=_OFFCORE_NAME.sub(".", mnemonic) if ":" in mnemonic else mnemonic,
            mnemonic=mnemonic,
            encoding=first,
            alternatives=tuple(others),
            origins=(Origin(self._document, None, None, pointer),),
            summary=summary,
            description=description,
        )
        if kind.usual and not record.MSRValue.strip("0x") and (record.Unit or first.event):
            return event
        return self._in_kernel_terms(event, kind, pointer)

    def _in_kernel_terms(self, event: Event, kind: _Kind, pointer: str) -> Event:
        for term in event.encoding:
            if term.startswith(UNKNOWN):
                field = next(f for f in Record.__struct_fields__ if UNKNOWN + f.lower() == term)
                self._doubt(f"this value of {field} is unknown, so {_HELD_BACK}", pointer)
        if kind.kernel_code:
            return replace(event, encoding=event.encoding.replace(**kind.kernel_code), alternatives=())
        if self._use.unit and event.encoding.event == 0 and event.encoding.umask in _METRIC_UMASKS:
            return replace(event, leader=_SLOTS)
        return event

    def _kind(self, record: Record, key: tuple[str, ...], pointer: str) -> _Kind:
        if not self._use.unit:
            where = placement.in_uncore(record, self._use.cpu.id)
        elif record.Unit.strip():
            raise FieldError("Unit", "is set in a list of core events")
        else:
            where = placement.Placement(self._use.unit, values.counters("Counter", record.Counter))
            if where.counters and where.counters.dedicated:
                counter, code, doubt = placement.on_fixed_counter(
                    record, self._use.cpu.id, where.counters.fixed[0]
                )
                where = placement.Placement(where.unit, Counters(fixed=[counter]), code)
                key += (pointer,)  # the counter depends on the name and the code too, so share nothing
                if doubt:
                    self._doubt(doubt, pointer)
        fields = self._unit(where.unit, record.Unit.strip()).format
        terms = encodings.modifiers(record, fields) | _unknown_choices(record)
        usual = not (where.terms or record.MSRIndex.strip("0x") or any(t.startswith(UNKNOWN) for t in terms))
        template = _template(record, where, experimental="experimental" in self._document.lower())
        kind = self._kinds[key] = _Kind(template, fields, terms, usual, where.terms)
        return kind

    def _unit(self, name: str, label: str) -> Unit:
        if name not in self._units:
            unit = Unit(name, "core" if self._use.unit else "uncore", label=label or None)
            self._units[name] = with_driver(self._use.cpu, unit)
        unit = self._units[name]
        if unit.label and label < unit.label:  # of two spellings, the same one in any order
            self._units[name] = replace(unit, label=label)
        return unit

    def _corrected(self, record: Record, pointer: str, erratum: Mapping[str, str]) -> Event:
        field = erratum["field"]
        if getattr(record, field).lower() != erratum["says"].lower():
            return self._event(record, pointer)
        event = self._event(replace(record, **{field: erratum["right"]}), pointer)
        note = f"Intel's file says {field} {erratum['says']!r}, but {erratum['reason']}."
        return replace(event, notes=(note,), details={**event.details, field: erratum["says"]})

    def _with_unknown(self, event: Event, fields: Mapping[str, str], pointer: str) -> Event:
        """A number may be part of the encoding; words cannot be."""
        for field, text in sorted(fields.items()):
            if re.fullmatch(r"[][\s,'.+-]*(?:(?:0x[0-9a-f]++|\d++)[][\s,'.]*+)++", text, re.IGNORECASE):
                self._doubt(f"the field {field!r} is unknown and not zero, so {_HELD_BACK}", pointer)
                term = {UNKNOWN + slug(field).replace("-", "_"): 1}
                event = replace(
                    event,
                    encoding=event.encoding.replace(**term),
                    alternatives=tuple(each.replace(**term) for each in event.alternatives),
                    details={**event.details, field: text},
                )
            else:
                self._doubt(f"the field {field!r} is unknown; its text is kept as a note", pointer)
                event = replace(event, notes=(*event.notes, f"{field}: {text}"))
        return event

    def _doubt(self, message: str, pointer: str) -> None:
        self._doubts.setdefault(message, []).append(pointer)


_HELD_BACK = "no target gets the event until a correction sets its encoding"


def _texts(record: Record) -> tuple[str, str]:
    """The summary, and the description if it says more."""
    brief, public = record.BriefDescription.strip(), record.PublicDescription.strip()
    if public in _NO_TEXT:
        public = ""
    if not brief or brief in _NO_TEXT:
        brief = public
    summary = brief if brief.isprintable() else " ".join(brief.split())
    return summary, "" if public == summary else public


def _template(record: Record, where: placement.Placement, experimental: bool) -> Event:
    counters, details = where.counters, _details(record)
    if experimental:
        details["Experimental"] = "1"
    smt_off = precise_counters = None
    precise = _precise(record)
    if not (counters and counters.dedicated):
        smt_off = values.counters("CounterHTOff", record.CounterHTOff)
        if precise != "no" or "CollectPEBSRecord" in details:
            precise_counters = values.counters("PEBScounters", record.PEBScounters)
    if counters and record.ProgrammingRestriction.strip().lower() == "msrindex-umask-counter":
        # Each alternative has a counter of its own, and the first encoding only the first.
        details["Counter"] = record.Counter
        counters = values.counters("Counter", record.Counter.partition(",")[0])
        smt_off = precise_counters = None
    return Event(
        "",
        Encoding(),
        (),
        where.unit,
        state="deprecated" if number("Deprecated", record.Deprecated, 1) else "ok",
        counters=counters,
        counters_smt_off=None if smt_off == counters else smt_off,
        precise=precise,
        precise_counters=None if precise_counters == counters else precise_counters,
        data_address=bool(number("Data_LA", record.Data_LA, 1)),
        period=number("SampleAfterValue", record.SampleAfterValue) or None,
        errata=tuple(each.strip() for each in record.Errata.split(",") if not is_nothing(each)),
        details=details,
    )


def _precise(record: Record) -> Literal["no", "able", "only"]:
    """Files before Ice Lake say it in one field, later ones in two."""
    level = number("PEBS", record.PEBS, 2)
    if number("Precise", record.Precise, 1):
        level = max(level, 2 if number("CollectPEBSRecord", record.CollectPEBSRecord, 3) == 3 else 1)
    return "only" if level == 2 else "able" if level else "no"


def _details(record: Record) -> dict[str, str]:
    details = {
        field: text.strip() for field in _DETAILS if (text := getattr(record, field)) and not is_nothing(text)
    }
    if any(msrs := values.numbers("MSRIndex", record.MSRIndex)):
        details["MSRIndex"] = ",".join(map(hex, msrs))
    for field in ("PDISTCounter", "PDIR_COUNTER"):  # here 0 is a counter
        if values.counters(field, getattr(record, field)):
            details[field] = "".join(getattr(record, field).split())
    return details


def _unknown_choices(record: Record) -> dict[str, int]:
    return {
        UNKNOWN + field.lower(): 1
        for field, choices in _CHOICES.items()
        if not is_nothing(text := getattr(record, field)) and text.strip().lower() not in choices
    }
