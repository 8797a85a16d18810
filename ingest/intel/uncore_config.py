"""What Intel's tree adds to a server's uncore events for perf: further names, filters, scales and metrics."""

import csv
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.ingest.intel.values import FieldError, number
from evgen.model import Event, Metric, Origin, Snapshot, Unit
from evgen.model.encoding import Encoding
from evgen.system import inputs
from evgen.system.errors import InputError

# The drivers' names for the fields of a filter. The file also uses some of the drivers' own.
_TERMS = {"opc": "filter_opc", "nc": "filter_nc", "tid": "filter_tid", "state": "filter_state"}
_SETTING = re.compile(r"(\w+)=(\w+)|u(\w+)")
_SCALE = re.compile(r"(\d+\.?\d*(?:[eE][-+]?\d+)?)(?:\(([^()]+)\))?")


class _Row(NamedTuple):
    name: str
    new_name: str
    description: str
    filter: str
    scale: str
    formula: str


def with_uncore_config(snapshot: Snapshot, path: Path, root: Path) -> Snapshot:
    """`path` is the snapshot's event list, and `root` the folder of the mapfile that names it."""
    source = root / "scripts" / "config" / f"perf-uncore-events-{path.parent.parent.name.lower()}.csv"
    if not os.path.lexists(source):
        return snapshot
    text = inputs.read_text(source)
    places = {event.name.upper(): place for place, event in enumerate(snapshot.events)}
    units = {unit.name: unit for unit in snapshot.units}
    events, metrics = list(snapshot.events), []
    for line, row in _rows(text, source):
        if (place := places.get(row.name.upper())) is None:  # it is for another of the model's lists
            continue
        origin = Origin(source.name, line=line)
        try:
            event = _configured(snapshot.events[place], row, origin)
        except FieldError as error:
            raise InputError(source, f"the {error.field} {error.problem}", line) from None
        if row.new_name:
            events.append(event)
        else:
            events[place] = event
        if row.formula:
            metrics.append(_metric(event, row, origin, units[event.unit]))
    if not metrics and tuple(events) == snapshot.events:
        return snapshot
    digest = inputs.sha256((snapshot.document.sha256 + inputs.text_sha256(text.encode())).encode())
    document = replace(snapshot.document, sha256=digest)
    return replace(snapshot, document=document, events=tuple(events), metrics=(*snapshot.metrics, *metrics))


def _rows(text: str, source: Path) -> Iterator[tuple[int, _Row]]:
    """Those that add something. Most rows only name an event."""
    reader = csv.reader(io.StringIO(text, newline=None))
    try:
        lines = [(reader.line_num, cells) for cells in reader if any(map(str.strip, cells[1:]))]
    except csv.Error as error:
        raise InputError(source, str(error), reader.line_num) from None
    if not lines or lines[0][1][0].strip().upper().startswith("UNC_"):  # older releases have no headings
        lines.insert(0, (0, list(_Row._fields)))
    headings = [each.strip().lower() for each in lines[0][1]]
    if missing := [each for each in _Row._fields if each not in headings]:
        raise InputError(source, f"there is no column `{missing[0]}`", lines[0][0])
    for line, cells in lines[1:]:
        values = dict(zip(headings, cells, strict=False))
        yield line, _Row(*(values.get(each, "").strip() for each in _Row._fields))


def _configured(event: Event, row: _Row, origin: Origin) -> Event:
    encoding, scale = _filtered(event.encoding, row.filter), _scale(row.scale) or event.scale
    if not row.new_name:
        # With a filter the event counts less than its own description says.
        summary = row.description if encoding != event.encoding and row.description else event.summary
        changed = replace(event, encoding=encoding, scale=scale, summary=summary)
        return event if changed == event else replace(changed, origins=(*event.origins, origin))
    return replace(
        event,
        name=row.new_name,
        mnemonic=row.new_name,
        encoding=encoding,
        origins=(origin, *event.origins),
        summary=row.description or event.summary,
        description=event.description or event.summary if row.description else event.description,
        alias_of=event.name,
        filter_register=None if row.filter else event.filter_register,
        scale=scale,
    )


def _filtered(encoding: Encoding, text: str) -> Encoding:
    if text.lower() == "filter1":  # the value that the event list gives, which the encoding has already
        return encoding
    terms = {}
    for setting in filter(None, re.split(r"[\s:,]+", text.lower())):
        if not (match := _SETTING.fullmatch(setting)):
            raise FieldError("filter", f"has {setting!r}, which is no setting such as `opc=0x182`")
        value = number("filter", match[2] or match[3])
        if match[1] == "filter1":  # the drivers take this register from the upper half of config1
            terms["config1"] = value << 32
        else:
            terms[_TERMS.get(match[1], match[1]) if match[1] else "umask"] = value
    return encoding.replace(**terms)


def _scale(text: str) -> str | None:
    """A bare factor gives bytes."""
    if not text:
        return None
    if not (match := _SCALE.fullmatch(text)):
        raise FieldError("scale", f"is {text!r}, and not a factor such as `64` or `1e9(ns)`")
    return match[1] + (match[2] or "Bytes")


def _metric(event: Event, row: _Row, origin: Origin, unit: Unit) -> Metric:
    """`X/CLOCKS` is the percentage of the clocks in which the row's event counts."""
    name, formula, scale = event.name, row.formula, event.scale if row.scale else None
    if share := re.fullmatch(r"X\s*/(.+)", formula):
        name, formula = re.sub(r"^UNC_[A-Z]+_", "", name).lower(), f"{event.name} / {share[1].strip()} * 100"
    carried = {"Unit": unit.label or unit.name, "PerPkg": "1"}
    summary = row.description or event.summary
    return Metric(name, formula, (origin,), unit.name, summary, scale=scale, carried=carried)
