"""An entry of a table as an event."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import PurePosixPath

from msgspec.structs import replace

from evgen.formats import perf
from evgen.formats.perf.encodings import KEYS, encodings, number
from evgen.model import Event, Origin, PerfEntry, Unit
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding

MODELLED = KEYS | {
    "ArchStdEvent", "BriefDescription", "Compat", "Counter", "Data_LA", "Deprecated", "Errata", "EventName",
    "Experimental", "PEBS", "PerPkg", "PublicDescription", "SampleAfterValue", "ScaleUnit", "Unit",
}  # fmt: skip
_FIXED = re.compile(r"fixed(?: counter (\d))?", re.IGNORECASE)
_ARCHITECTURAL_FIXED = {0xC0: 0, 0x3C: 1}


def event(values: Mapping[str, str], origin: Origin, standard: Event | None, compat: str | None) -> Event:
    """`standard` is what `ArchStdEvent` refers to, and `compat` the unit's. Raises MeaninglessError."""
    own = _own_event(values, origin, values.get("EventName") or (standard.name if standard else ""))
    repeats = not own.description and bool(values.get("PublicDescription", "").strip())
    entry = PerfEntry(PurePosixPath(origin.document).stem, None, repeats, _carried(values, own, compat))
    if standard is None:
        return replace(own, perf_entry=entry)
    own_texts = {"summary": own.summary, "description": own.description or repeats}
    inherited = {key: getattr(standard, key) for key, text in own_texts.items() if not text}
    if len(inherited) == len(own_texts) and standard.perf_entry:
        entry = replace(entry, repeats=standard.perf_entry.repeats)
    return replace(
        own,
        encoding=perf.forced_encoding(own.name) or standard.encoding,
        alternatives=(),
        origins=(origin, *standard.origins),
        perf_entry=replace(entry, inherited=tuple(inherited)),
        **inherited,
    )


def _carried(values: Mapping[str, str], own: Event, compat: str | None) -> dict[str, str]:
    """What the event and its unit do not tell. An empty value stands for a key that must be left out."""
    carried = {key: values[key] for key in sorted(values.keys() - MODELLED) if "Metric" not in key}
    usual = {
        "Compat": compat or "",
        "PerPkg": "1" if perf.unit_of(values.get("Unit")).kind == "uncore" else "",
        "Errata": ", ".join(own.errata),
        "MSRIndex": values.get("MSRIndex", "") if "MSRValue" in values else "",
    }
    return carried | {key: values.get(key, "") for key in usual if values.get(key, "") != usual[key]}


def _own_event(values: Mapping[str, str], origin: Origin, name: str) -> Event:
    written = encodings(tuple([member for member in values.items() if member[0] in KEYS]))
    encoding = perf.forced_encoding(name) or written[0]
    block = perf.unit_of(values.get("Unit"))
    summary = _prose(values.get("BriefDescription", ""))
    description = _prose(values.get("PublicDescription", ""))
    precise, period, errata = values.get("PEBS", "0"), values.get("SampleAfterValue"), values.get("Errata")
    return Event(
        name,
        encoding,
        (origin,),
        block.name,
        mnemonic=name,
        state="ok" if values.get("Deprecated", "0") in ("", "0", "false") else "deprecated",
        summary=summary,
        description="" if description == summary else description,
        alternatives=written[1:],
        counters=_counters(values["Counter"], block, encoding) if "Counter" in values else None,
        precise="no" if precise in ("", "0") else "only" if precise == perf.PEBS["only"] else "able",
        data_address=values.get("Data_LA", "0") != "0",
        period=number("SampleAfterValue", period or "0") or None,
        errata=tuple(each.strip() for each in errata.split(",")) if errata else (),
        experimental=values.get("Experimental", "0") not in ("", "0"),
        scale=values.get("ScaleUnit"),
    )


def _prose(text: str) -> str:
    """The text as perf shows it, after the C compiler."""
    return text.replace("\\\\", "\\").strip()


def _counters(text: str, block: Unit, encoding: Encoding) -> Counters | None:
    """perf ignores `Counter`, so a value that makes no sense is no fault, and says nothing."""
    if text[:1] not in "Ff":
        return _listed_counters(text, "free_running" in block.name)
    match = _FIXED.fullmatch(text)
    if not match:
        return None
    # Some tables number fixed counters from 1, so trust the code where it tells the counter.
    by_code = encoding.umask - 1 if encoding.event == 0 else _ARCHITECTURAL_FIXED.get(encoding.event, -1)
    return Counters(fixed=[by_code if block.kind == "core" and 0 <= by_code < 8 else int(match[1] or 0)])


@lru_cache(maxsize=256)
def _listed_counters(text: str, free_running: bool) -> Counters | None:
    try:
        listed = Counters.parse(text)
    except ValueError:
        return None
    if free_running:
        return Counters(free=listed.general)
    return listed if text else None
