"""From a printed entry to an event: its name, summary and state."""

import re

from evgen import arm
from evgen.counters import Counters
from evgen.encoding import Encoding
from evgen.ingest.trm import prose
from evgen.ingest.trm import vocabulary as words
from evgen.ingest.trm.listing import Entry
from evgen.model import Cpu, Event, Origin, State
from evgen.naming import derive_name

_SUBJECT = r"(?:note:? )?\(?(?:(?:this|the) (?:PMU )?event |event |it )?(?:is )?"
_UNIMPLEMENTED = re.compile(
    rf"{_SUBJECT}(?:not (?:implemented|supported)|unimplemented|unsupported)\)?"
    r"(?:[.,;]|$| (?:in|on|by) (?:this|the) )"
    r"|.{0,80}\((?:not implemented|unimplemented)\)\.?$"
    r"|(?:this|the) [\w -]{1,30} does not (?:implement|support) this event",
    re.IGNORECASE,
)
_TRACE_ONLY = re.compile(
    r"\btrace[ -]only\b"
    r"|\bonly (?:be )?(?:exported|visible|available|used|routed)[\w ]{0,30} (?:trace|ETM|ETE)\b"
    r"|\b(?:exported|visible|available) (?:only )?to the (?:trace unit|ETM|ETE) only"
    r"|\b(?:exported|visible|available) only to the (?:trace|ETM|ETE)"
    r"|\b(?:trace|ETM|ETE)\b.{0,80}\b(?:cannot be counted|not (?:counted by|visible to) the PMU)",
    re.IGNORECASE,
)
_DEPRECATED = re.compile(rf"{_SUBJECT}deprecated\b", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|when|unless|without|otherwise|where|configur\w*)\b", re.IGNORECASE)


def to_event(entry: Entry, cpu: Cpu, unit: str, document: str) -> Event:
    description = prose.whole_text(entry.paragraphs)
    summary = prose.sentences(entry.paragraphs[0])[0].removeprefix("- ") if entry.paragraphs else ""
    named = entry.mnemonic and words.IDENTIFIER.fullmatch(entry.mnemonic) and not entry.shares_mnemonic
    pages = dict.fromkeys([entry.places[0].page, *entry.also_on])
    is_cycle_counter = entry.code == arm.CYCLE_COUNTER_PSEUDO_CODE and cpu.architecture.startswith("armv7")
    return Event(
        name=entry.mnemonic
        if entry.mnemonic and named
        else derive_name(entry.mnemonic or summary, entry.code),
        encoding=Encoding(event=entry.code, umask=entry.umask),
        origins=tuple(Origin(document, page) for page in pages),
        unit=unit,
        mnemonic=entry.mnemonic,
        derived=not named,
        state=_state(entry),
        summary=summary,
        description="" if description == summary else description,
        notes=tuple(entry.notes),
        counters=Counters(fixed=[0]) if is_cycle_counter and "cycle" in summary.lower() else None,
        details=entry.details,
    )


def _state(entry: Entry) -> State:
    """What the manual says of the event outright. What holds only in some configuration does not count."""
    if any(
        words.SUPPORT.fullmatch(key) and value.lower() in ("no", "n") for key, value in entry.details.items()
    ):
        return "unimplemented"
    claims = [
        *_unconditional(entry.paragraphs),
        *(each for note in entry.notes for each in _unconditional([note])),
    ]
    if any(map(_UNIMPLEMENTED.match, claims)):
        return "unimplemented"
    if any(map(_TRACE_ONLY.search, claims)):
        return "trace-only"
    return "deprecated" if any(map(_DEPRECATED.match, claims)) else "ok"


def _unconditional(paragraphs: list[str]) -> list[str]:
    found = []
    governed = False  # by a condition that ends in a colon
    for paragraph in paragraphs:
        if not governed and not paragraph.lstrip().startswith("- "):
            found += [each for each in prose.sentences(paragraph) if not _CONDITION.search(each)]
        governed = paragraph.endswith(":") and bool(_CONDITION.search(paragraph))
    return found
