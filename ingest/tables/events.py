"""From a printed entry to an event: its name, summary and state."""

from collections.abc import Iterable, Iterator, Sequence

from evgen.ingest.tables.listing import Entry
from evgen.ingest.tables.text import sentences, whole_text
from evgen.ingest.tables.vocabulary import words
from evgen.model import Cpu, Event, Origin, State, Unit
from evgen.model.counters import Counters
from evgen.model.naming import derive_name, slug
from evgen.vendors import VENDORS, Vendor, vendor_of


def _defining_vendor(entry: Entry) -> Vendor | None:
    events = ((vendor, vendor.standard_event(entry.mnemonic or "")) for vendor in VENDORS)
    return next((vendor for vendor, event in events if event and event.code == entry.code), None)


def is_architectural(entry: Entry) -> bool:
    return _defining_vendor(entry) is not None


def architecture_of(entries: Iterable[Entry]) -> str:
    """What the events themselves show, for a source that does not say."""
    return (next(filter(None, map(_defining_vendor, entries)), None) or Vendor()).usual_architecture


def named_unit(label: str, *, is_core: bool = False) -> Unit:
    return Unit(slug(label).replace("-", "_"), "core" if is_core else "uncore", label=label)


def to_event(entry: Entry, cpu: Cpu, unit: Unit, origins: Sequence[Origin]) -> Event:
    paragraphs = entry.paragraphs
    # A column of descriptions may start with what a column of summaries says.
    description = whole_text(
        paragraphs[1:]
        if paragraphs[1:] and paragraphs[1].startswith(paragraphs[0]) and paragraphs[0].endswith(".")
        else paragraphs
    )
    summary = sentences(entry.paragraphs[0])[0].removeprefix("- ") if entry.paragraphs else ""
    printed = entry.mnemonic or ""
    usable = words.identifier.fullmatch(printed) and not entry.shares_mnemonic
    is_pseudo_code = unit.kind == "core" and vendor_of(cpu).is_cycle_pseudo_code(entry.code, cpu)
    return Event(
        name=printed if usable else derive_name(printed or summary, entry.code),
        encoding=entry.encoding,
        origins=tuple(dict.fromkeys(origins)),
        unit=unit.name,
        mnemonic=entry.mnemonic,
        derived=not usable,
        state=_state(entry, cpu),
        summary=summary,
        description="" if description == summary else description,
        notes=tuple(entry.notes),
        counters=Counters(fixed=[0])
        if is_pseudo_code and words.cycles.fullmatch(summary)
        else entry.counters,
        details=entry.details,
    )


def _state(entry: Entry, cpu: Cpu) -> State:
    """What the manual says of the event outright. What holds only in some configuration does not count."""
    support = [value.lower() for heading, value in entry.details.items() if words.support.fullmatch(heading)]
    status = [value for heading, value in entry.details.items() if words.status.fullmatch(heading)]
    claims = [
        *status,
        *_outright(entry.paragraphs),
        *(each for note in entry.notes for each in _outright([note])),
    ]
    if {"no", "n", "false", "0"}.intersection(support) or any(_says_absent(claim, cpu) for claim in claims):
        return "unimplemented"
    if any(map(words.trace_only.search, claims)):
        return "trace-only"
    return "deprecated" if any(map(words.deprecated.match, claims)) else "ok"


def _says_absent(claim: str, cpu: Cpu) -> bool:
    """Whether the event is absent from the whole core, and not just in some state or mode."""
    match = words.absent.match(claim)
    if not match or not (where := match["where"]):
        return bool(match)
    return bool(words.this_core.fullmatch(where)) or slug(cpu.name).rpartition("-")[2] in slug(where).split(
        "-"
    )


def _outright(paragraphs: Iterable[str]) -> Iterator[str]:
    """The sentences on an event's state that no condition governs. Bullets depend on what leads to them."""
    governed = False
    for paragraph in paragraphs:
        if not governed and not paragraph.startswith(("- ", " ")) and words.mentions_state.search(paragraph):
            yield from (each for each in sentences(paragraph) if not words.condition.search(each))
        governed = paragraph.endswith(":") and bool(words.condition.search(paragraph))
