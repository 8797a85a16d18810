"""From a printed entry to an event: its name, summary and state."""

import re
from collections.abc import Iterable, Iterator

from evgen import arm
from evgen.counters import Counters
from evgen.encoding import Encoding
from evgen.ingest.trm import prose
from evgen.ingest.trm import vocabulary as words
from evgen.ingest.trm.listing import Entry
from evgen.model import Cpu, Event, Origin, State, Unit
from evgen.naming import derive_name, slug

_SUBJECT = r"(?:note:? )?\(?(?:(?:this|the) (?:PMU )?event |event |it )?(?:is )?"
_ABSENT = re.compile(
    rf"{_SUBJECT}(?:(?:currently )?not (?:implemented|supported)|unimplemented|unsupported"
    r"|(?:does not|will not|never) counts?)(?: (?:in|on|by|for) (?P<where>[^.,;]{1,60}))?\)?(?:[.,;]| and |$)"
    r"|.{0,80}(?:\(|[,-] )(?:not implemented|unimplemented)\)?\.?$"
    r"|(?:this|the) [\w -]{1,30} does not (?:implement|support) this event\.?$",
    re.IGNORECASE,
)
_THIS_CORE = re.compile(r"th(?:is|e) (?:core|processor|CPU|PE|implementation|product|PMU)", re.IGNORECASE)
_TRACE = r"(?:the )?(?:trace|ETM|ETE)\b"
_TRACE_ONLY = re.compile(
    rf"\btrace[ -]only\b|\bto {_TRACE}(?: unit)? only\b"
    rf"|\b(?:only (?:exported|visible|available)|(?:exported|visible|available) only) (?:to|for) {_TRACE}"
    rf"|\b{_TRACE}.{{0,80}}\b(?:cannot be counted|not (?:counted by|visible to) the PMU)",
    re.IGNORECASE,
)
_DEPRECATED = re.compile(rf"{_SUBJECT}deprecated\b", re.IGNORECASE)
_CONDITION = re.compile(r"\b(?:if|when|unless|without|otherwise|where|configur\w*)\b", re.IGNORECASE)
_MENTIONS_STATE = re.compile(r"(?i)implement|support|not count|never count|trace|ET[ME]|deprecated")


def to_event(entry: Entry, cpu: Cpu, unit: Unit, document: str) -> Event:
    description = prose.whole_text(entry.paragraphs)
    summary = prose.sentences(entry.paragraphs[0])[0].removeprefix("- ") if entry.paragraphs else ""
    printed = entry.mnemonic or ""
    usable = words.IDENTIFIER.fullmatch(printed) and not entry.shares_mnemonic
    is_pseudo_code = (
        entry.code == arm.CYCLE_COUNTER_PSEUDO_CODE and unit.kind == "core" and arm.pmu_version(cpu)
    )
    return Event(
        name=printed if usable else derive_name(printed or summary, entry.code),
        encoding=Encoding(event=entry.code, umask=entry.umask),
        origins=(Origin(document, entry.places[0].page),),
        unit=unit.name,
        mnemonic=entry.mnemonic,
        derived=not usable,
        state=_state(entry, cpu),
        summary=summary,
        description="" if description == summary else description,
        notes=tuple(entry.notes),
        counters=Counters(fixed=[0])
        if is_pseudo_code and re.match(r"(?i)(cpu )?cycles?( count\w*)?\W*$", summary)
        else None,
        details=entry.details,
    )


def _state(entry: Entry, cpu: Cpu) -> State:
    """What the manual says of the event outright. What holds only in some configuration does not count."""
    support = [value.lower() for heading, value in entry.details.items() if words.SUPPORT.fullmatch(heading)]
    claims = [*_outright(entry.paragraphs), *(each for note in entry.notes for each in _outright([note]))]
    if {"no", "n"}.intersection(support) or any(_says_absent(claim, cpu) for claim in claims):
        return "unimplemented"
    if any(map(_TRACE_ONLY.search, claims)):
        return "trace-only"
    return "deprecated" if any(map(_DEPRECATED.match, claims)) else "ok"


def _says_absent(claim: str, cpu: Cpu) -> bool:
    """Whether the event is absent from the whole core, and not just in some state or mode."""
    match = _ABSENT.match(claim)
    if not match or not (where := match["where"]):
        return bool(match)
    return bool(_THIS_CORE.fullmatch(where)) or slug(cpu.name).rpartition("-")[2] in slug(where).split("-")


def _outright(paragraphs: Iterable[str]) -> Iterator[str]:
    """The sentences on an event's state that no condition governs. Bullets depend on what leads to them."""
    governed = False
    for paragraph in paragraphs:
        if not governed and not paragraph.startswith(("- ", " ")) and _MENTIONS_STATE.search(paragraph):
            sentences = prose.sentences(paragraph)
            yield from (each for each in sentences if not _CONDITION.search(each))
        governed = paragraph.endswith(":") and bool(_CONDITION.search(paragraph))
