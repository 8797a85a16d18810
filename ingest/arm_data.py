"""The per-core event lists of ARM-software/data."""

import re
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from evgen.formats import arm_json
from evgen.ingest import Reading, ReadOptions, one_table
from evgen.ingest.inspection import Listing
from evgen.model import SNAPSHOT_VERSION, Cpu, Document, Event, Origin, Skipped, Snapshot, State, Unit
from evgen.model.diagnostic import Damage, Place
from evgen.model.encoding import Encoding
from evgen.model.naming import derive_name, make_derived_names_unique
from evgen.system import inputs, json_text
from evgen.system.errors import NoEventsError
from evgen.vendors.arm import cores

_DETAILS = (
    "type", "subtype", "component", "architectural", "impdef", "recommended", "for_driver", "public",
    "revisionFrom", "maximum", "spe_index", "event_bits", "event_lsb", "trace_lsb", "errevent_lsb",
)  # fmt: skip
# The descriptions join a title and its paragraphs with blanks alone, so a capital opening marks the seam.
_END_OF_TITLE = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)\.(?:\[\w\])?\s|\n"
    r"|[\s.](?=(?:This (?:event|counter)|The (?:event|counter|following)|Counts|If|For|Note:) |\+//)"
)
_TIMESTAMP = re.compile(r"\w{3} (\w{3}) +(\d\d?) [\d:]{8} (\d{4})")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class _File(Struct):
    events: list[dict[str, Any]]
    cpu: str = ""
    cpuid: int | str | None = None
    cpuids: list[int | str] = []
    architecture: str = ""
    counters: Annotated[int, Meta(ge=0, le=31)] | None = None
    timestamp: str = ""


class _Entry(Struct):
    code: int | str | None = None
    name: str | None = None
    trm_name: str | None = None
    description: str | None = None


def read(path: Path, options: ReadOptions) -> Reading:
    content = inputs.read_bytes(path)
    file = _decode(inputs.decode(content, path), path)
    cpu = arm_json.identify(file.cpu, _cpu_ids(file, path), file.architecture, options.pmu, path)
    entries = {f"/events/{index}": entry for index, entry in enumerate(file.events)}
    damage, document = Damage(goes_on=options.audit), f"pmu/{cpu.id}.json"
    rows = damage.sound(lambda at: _row(entries[at], cpu, Origin(document, pointer=at), path), entries)
    events = make_derived_names_unique([row for row in rows if isinstance(row, Event)])
    if not events and not damage.found:
        raise NoEventsError(path, "lists no event with a number")
    title = f"ARM-software/data: {cpu.name} events"
    snapshot = Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=cpu,
        document=Document(
            "arm-data", cpu.id, title, arm_json.LICENCE, inputs.text_sha256(content), _revision(file)
        ),
        units=(Unit(counters=file.counters),),
        events=tuple(events),
        skipped=tuple(row for row in rows if isinstance(row, Skipped)),
    )
    known = {*_Entry.__struct_fields__, *_DETAILS, "refs", "hdl_path"}
    listing = Listing(
        snapshot, dict.fromkeys(cpu.cpu_ids, Place(path, pointer="/cpuid")), Place(path, pointer="/counters")
    )
    return Reading(
        [snapshot],
        [*damage.found, *arm_json.unknown_fields(entries, known, path)],
        [one_table("arm-data", path, [listing])],
    )


def _decode(text: str, path: Path) -> _File:
    value = json_text.parse(text, path)
    if isinstance(value, dict) and "events" not in value:
        if "$schema" in value:
            raise NoEventsError(path, "a schema, not an event list")
        if "cpus" in value:
            raise NoEventsError(path, "a list of CPUs, not of events")
    file = json_text.convert(value, _File, path)
    if file.cpu.lower().split()[:1] == ["common"] and not _cpu_ids(file, path):
        raise NoEventsError(path, "the events of an architecture, not of a core")
    return file


def _cpu_ids(file: _File, path: Path) -> list[str]:
    printed = {"/cpuid": file.cpuid} | {f"/cpuids/{index}": each for index, each in enumerate(file.cpuids)}
    numbers = {
        arm_json.number(each, 0xFFFFF, path, pointer) for pointer, each in printed.items() if each is not None
    }
    return [cores.midr_of_cpuid(each) for each in sorted(numbers)]


def _revision(file: _File) -> str | None:
    """The files have no version but the day on which they were generated."""
    match = _TIMESTAMP.fullmatch(file.timestamp)
    if not match or match[1] not in _MONTHS:
        return None
    return f"{match[3]}{_MONTHS.index(match[1]) + 1:02}{int(match[2]):02}"


def _row(fields: dict[str, Any], cpu: Cpu, origin: Origin, path: Path) -> Event | Skipped:
    entry = json_text.convert(fields, _Entry, path, origin.pointer or "")
    if entry.code is None:
        return Skipped("no event number: no counter can select it", origin)
    code = arm_json.number(entry.code, arm_json.MAX_CODE, path, f"{origin.pointer}/code")
    text = (entry.description or "").strip()
    names = list(
        dict.fromkeys(name.strip() for name in (entry.name, entry.trm_name) if name and name.strip())
    )
    if skipped := arm_json.reserved(text or "".join(names), code, origin):
        return skipped
    summary = " ".join(_END_OF_TITLE.split(text, maxsplit=1)[0].split())
    return Event(
        names[0] if names else derive_name(summary, code),
        Encoding(event=code),
        (origin,),
        mnemonic=names[0] if names else None,
        derived=not names,
        aliases=tuple(names[1:]),
        state=_state(cpu, code, text),
        summary=summary,
        description="" if text == summary else text,
        details={key: _detail(fields[key]) for key in _DETAILS if fields.get(key) is not None},
    )


def _state(cpu: Cpu, code: int, text: str) -> State:
    """The cores of one family can share a list, in which a description ends with the core that it is for."""
    only = re.search(r"\((\S+) only\)$", text)
    core = only and cores.by_name(only[1])
    if core and core.id != cpu.id:
        return "unimplemented"
    return "trace-only" if arm_json.is_trace_only(cpu, code) else "ok"


def _detail(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
