"""An event file as typed records, with the fields that the README of intel/perfmon defines."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from evgen.system import json_text
from evgen.system.errors import InputError, NoEventsError


class IntelRecord(Struct, forbid_unknown_fields=True, gc=False):
    EventName: str
    EventCode: str
    BriefDescription: str = ""
    PublicDescription: str = ""
    # What selects the event
    Unit: str = ""
    UMask: str = ""
    UMaskExt: str = ""
    UMask2: str = ""  # the announced new name of UMaskExt
    ExtSel: str = ""
    CounterMask: str = ""
    Invert: str = ""
    EdgeDetect: str = ""
    AnyThread: str = ""
    Equal: str = ""
    MSRIndex: str = ""
    MSRValue: str = ""
    PortMask: str = ""
    FCMask: str = ""
    Filter: str = ""
    FILTER_VALUE: str = ""
    # Where and how it can be counted
    Counter: str = ""
    CounterHTOff: str = ""
    CounterType: str = ""
    ProgrammingRestriction: str = ""
    PEBScounters: str = ""
    PEBS: str = ""
    Precise: str = ""
    CollectPEBSRecord: str = ""
    Data_LA: str = ""
    SampleAfterValue: str = ""
    Errata: str = ""
    Deprecated: str = ""
    # Kept as they are
    PDISTCounter: str = ""
    PDIR_COUNTER: str = ""
    TakenAlone: str = ""
    PRECISE_STORE: str = ""
    L1_Hit_Indication: str = ""
    Offcore: str = ""
    Offmodule: str = ""
    Speculative: str = ""
    ELLC: str = ""


class _Header(Struct):
    Info: str = ""
    Version: str | int | float = ""


class _UsualFile(Struct):
    Events: list[IntelRecord]
    Header: _Header


class EventFile(NamedTuple):
    title: str
    version: str | None
    pointer: str  # of the array of events
    records: Sequence[IntelRecord]
    unknown: Mapping[int, Mapping[str, str]]  # by a record's index, its other fields that are not zero


C = TypeVar("C")
T = TypeVar("T")
_Reckoning = Callable[[IntelRecord, C], T]

_MOST_REMEMBERED = 1 << 15
_FIELDS = {name.lower(): name for name in IntelRecord.__struct_fields__}
_NOTHING = re.compile(r"(0x)?0+(, ?(0x)?0+)*|na|n/a|null|none|false|", re.IGNORECASE)
_OTHER_LISTS = {
    "MATRIX_REQUEST": "a matrix of offcore requests and responses",
    "BitName": "a table of the bits of floating-point umasks",
    "MetricName": "a list of metrics",
}


def is_nothing(text: str) -> bool:
    """Whether a field is zero or absent, in any of the ways in which the files say so."""
    return _NOTHING.fullmatch(text.strip()) is not None


def depends_on(*fields: str) -> Callable[[_Reckoning[C, T]], _Reckoning[C, T]]:
    """Remember a function's results by the only fields of its record that it reads, and its other argument.

    Intel's 45,000 records hold a third as many encodings, and a few hundred mixtures of the other fields.
    """
    values = attrgetter(*fields)

    def decorate(reckon: _Reckoning[C, T]) -> _Reckoning[C, T]:
        results: dict[object, T] = {}

        def remembering(record: IntelRecord, context: C) -> T:
            result = results.get(key := (context, values(record)))
            if result is None:
                if len(results) >= _MOST_REMEMBERED:
                    results.clear()
                result = results[key] = reckon(record, context)
            return result

        return remembering

    return decorate


def decode(text: str, path: Path) -> EventFile:
    value = json_text.parse(text, path)
    with suppress(msgspec.ValidationError):
        if (usual := msgspec.convert(value, _UsualFile)).Events:
            return _file(usual.Header, "/Events", usual.Events, {})
    return _decode_unusual(value, path)


def _file(
    header: _Header, pointer: str, records: list[IntelRecord], unknown: dict[int, dict[str, str]]
) -> EventFile:
    version = str(header.Version).strip().lstrip("Vv")
    return EventFile(" ".join(header.Info.split()), version or None, pointer, records, unknown)


def _decode_unusual(value: Any, path: Path) -> EventFile:
    """The slow way, for older layouts, new fields and faults."""
    header, pointer = _Header(), ""
    if isinstance(value, dict):
        if "Events" not in value:
            raise NoEventsError(
                path, f"{'metrics' if 'Metrics' in value else 'other data'}, not an event list"
            )
        header = json_text.convert(value.get("Header", {}), _Header, path, "/Header")
        value, pointer = value["Events"], "/Events"
    entries = json_text.convert(value, list[dict[str, Any]], path, pointer)
    if not entries:
        raise NoEventsError(path, "lists no events")
    for key, what in _OTHER_LISTS.items():
        if all(key in entry and "EventName" not in entry for entry in entries):
            raise NoEventsError(path, f"{what}, not an event list")
    records, unknown = [], {}
    for index, entry in enumerate(entries):
        record, others = _record(entry, path, f"{pointer}/{index}")
        records.append(record)
        if others:
            unknown[index] = others
    return _file(header, pointer, records, unknown)


def _record(entry: dict[str, Any], path: Path, pointer: str) -> tuple[IntelRecord, dict[str, str]]:
    fields: dict[str, Any] = {}
    others = {}
    for key, value in entry.items():
        if isinstance(value, int):
            value = str(int(value))
        if value is None:
            continue
        if name := _FIELDS.get(key.strip().lower()):
            if fields.setdefault(name, value) != value:
                raise InputError(path, f"{name} has two values", pointer=pointer)
        elif value and not is_nothing(str(value)):
            others[key] = str(value)
    return json_text.convert(fields, IntelRecord, path, pointer), others
