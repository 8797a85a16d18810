"""An entry of a table as an event."""

import re
from collections.abc import Mapping
from functools import lru_cache

from msgspec.structs import replace

from evgen.formats import perf
from evgen.formats.perf.encodings import KEYS, encodings, number
from evgen.model import Event, Origin, Unit
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding

_FIXED = re.compile(r"fixed(?: counter (\d))?", re.IGNORECASE)
_ARCHITECTURAL_FIXED = {0xC0: 0, 0x3C: 1}


def event(values: Mapping[str, str], origin: Origin, standard: Event | None) -> Event:
    """`standard` is the event that `ArchStdEvent` refers to. Raises MeaninglessError."""
    own = _own_event(values, origin, values.get("EventName") or (standard.name if standard else ""))
    if standard is None:
        return own
    return replace(
        own,
        encoding=perf.forced_encoding(own.name) or standard.encoding,
        alternatives=(),
        origins=(origin, *standard.origins),
        summary=own.summary or standard.summary,
        description=own.description or standard.description,
    )


def _own_event(values: Mapping[str, str], origin: Origin, name: str) -> Event:
    written = encodings(tuple([member for member in values.items() if member[0] in KEYS]))
    encoding = perf.forced_encoding(name) or written[0]
    block = perf.unit(values.get("Unit"))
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
        experimental="Experimental" in values,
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
