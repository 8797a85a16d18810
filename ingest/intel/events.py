"""From a file's records to one model's events and units."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.ingest.intel import placement
from evgen.ingest.intel.encodings import UNKNOWN, ways
from evgen.ingest.intel.models import Use
from evgen.ingest.intel.placement import Dialect, Placement
from evgen.ingest.intel.records import EventFile, IntelRecord
from evgen.ingest.intel.traits import template
from evgen.ingest.intel.values import FieldError
from evgen.model import Event, Origin, Unit
from evgen.model.diagnostic import Damage, Diagnostic, Place
from evgen.model.encoding import Encoding
from evgen.model.naming import slug
from evgen.system import data
from evgen.system.data import fits
from evgen.system.errors import InputError
from evgen.vendors.intel import Intel

_NO_TEXT = frozenset({"", "0", "-", "tbd", "TBD", "na", "null"})
_OFFCORE_NAME = re.compile(r":(?:request|response)=", re.IGNORECASE)
_NUMBERS = re.compile(r"[][\s,'.+-]*+(?:(?:0x[0-9a-f]++|\d++)[][\s,'.]*+)++", re.IGNORECASE)
_HELD_BACK = "no target gets the event until a correction sets its encoding"
# Event 0 with these umasks is a topdown metric, which the kernel reads through the slots counter.
_METRICS = frozenset(Encoding(event=0, umask=umask) for umask in range(0x80, 0x88))
_SLOTS = "TOPDOWN.SLOTS"


class _Site(NamedTuple):
    """A placement, in the forms in which each of its events needs it."""

    context: tuple[str, str, bool]  # for `template`
    dialect: Dialect
    code: Encoding | None


class Converter:
    def __init__(self, path: Path, document: str, file: EventFile, use: Use) -> None:
        self._path, self._document, self._file, self._use = path, document, file, use
        self._sites: dict[tuple[str, str, str], _Site] = {}
        self._placements: dict[str, set[tuple[Placement, str]]] = {}  # by unit, with Intel's label for it
        self._dialects: dict[str, Dialect] = {}
        self._doubts: dict[str, list[str]] = {}  # each with the pointers that it concerns

    def events(self, damage: Damage) -> tuple[Event, ...]:
        found = []
        errata = {
            row["event"]: row
            for row in data.toml("ingest/intel/exceptions.toml")["erratum"]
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
                damage.note(InputError(self._path, problem, pointer=f"{pointer}/{error.field}"))
                continue
            found.append(self._with_unknown(event, unknown[index], pointer) if index in unknown else event)
        return tuple(found)

    def units(self) -> tuple[Unit, ...]:
        """The units of the events that have been read, with as many counters as those name."""
        units = []
        for name, placements in sorted(self._placements.items()):
            used = [where.counters for where, _ in placements if where.counters]
            general = max((each.general[-1] + 1 for each in used if each.general), default=None)
            fixed = len({counter for each in used for counter in each.fixed}) or None
            label = min(label for _, label in placements) or None
            units.append(replace(self._unit(name), counters=general, fixed_counters=fixed, label=label))
        return tuple(units)

    def doubts(self) -> list[Diagnostic]:
        return [
            Diagnostic(
                "doubtful", Place(self._path, pointer=first), doubt + f" (and {len(more)} more)" * bool(more)
            )
            for doubt, (first, *more) in self._doubts.items()
        ]

    def _event(self, record: IntelRecord, pointer: str) -> Event:
        key = record.Unit, record.Counter, record.CounterType
        context, dialect, kernel_code = self._sites.get(key) or self._site(record, key, pointer)
        encoding, alternatives, unknown = ways(record, dialect)
        if kernel_code is not None:
            encoding, alternatives = encoding.replace(**{"umask": 0, **kernel_code}), ()
        for field in unknown:
            self._doubt(f"this value of {field} is unknown, so {_HELD_BACK}", pointer)
        if not (mnemonic := record.EventName.strip()):
            raise FieldError("EventName", "is empty")
        summary, description = _texts(record)
        return replace(
            template(record, context),
            name=_OFFCORE_NAME.sub(".", mnemonic) if ":" in mnemonic else mnemonic,
            encoding=encoding,
            origins=(Origin(self._document, None, None, pointer),),
            mnemonic=mnemonic,
            summary=summary,
            description=description,
            alternatives=alternatives,
            leader=_SLOTS if not record.Unit and encoding in _METRICS else None,
        )

    def _site(self, record: IntelRecord, key: tuple[str, str, str], pointer: str) -> _Site:
        if self._use.unit:
            where, doubt = placement.in_core(record, self._use.cpu.id, self._use.unit)
            if doubt:
                self._doubt(doubt, pointer)
        else:
            where = placement.in_uncore(record, self._use.cpu.id)
        self._placements.setdefault(where.unit, set()).add((where, record.Unit.strip()))
        if where.unit not in self._dialects:
            self._dialects[where.unit] = Dialect.of(
                Intel().with_driver(self._use.cpu, self._unit(where.unit))
            )
        context = where.unit, str(where.counters or ""), "experimental" in self._document.lower()
        site = _Site(context, self._dialects[where.unit], where.code)
        if not (self._use.unit and where.code):  # a core's fixed counter depends on more than the key
            self._sites[key] = site
        return site

    def _unit(self, name: str) -> Unit:
        return Unit(name, "core" if self._use.unit else "uncore")

    def _corrected(self, record: IntelRecord, pointer: str, erratum: Mapping[str, str]) -> Event:
        field = erratum["field"]
        if getattr(record, field).lower() != erratum["says"].lower():
            return self._event(record, pointer)
        event = self._event(replace(record, **{field: erratum["right"]}), pointer)
        note = f"Intel's file says {field} {erratum['says']!r}, but {erratum['reason']}."
        return replace(event, notes=(note,), details={**event.details, field: erratum["says"]})

    def _with_unknown(self, event: Event, fields: Mapping[str, str], pointer: str) -> Event:
        """A number may be part of the encoding; words cannot be."""
        for field, text in sorted(fields.items()):
            if _NUMBERS.fullmatch(text):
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


def _texts(record: IntelRecord) -> tuple[str, str]:
    """The summary, and the description if it says more."""
    brief, public = record.BriefDescription.strip(), record.PublicDescription.strip()
    if public in _NO_TEXT:
        public = ""
    if brief in _NO_TEXT:
        brief = public
    summary = brief if brief.isprintable() else " ".join(brief.split())
    return summary, "" if public == summary else public
