"""Snapshots on disk: `sources/<pmu>/<kind>-<document>-<revision>.json`."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from evgen.catalog.upgrades import UPGRADES, upgraded
from evgen.formats.table import DEFAULT_RANK
from evgen.model import SNAPSHOT_VERSION, Cpu, Document, Snapshot
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.system import inputs
from evgen.system.errors import InputError, unknown
from evgen.system.records import parse_value
from evgen.vendors import malformed_id

MAX_COUNTERS = 4096


class _Versioned(msgspec.Struct):
    version: int


class Heading(msgspec.Struct):
    """The start of a snapshot."""

    version: int
    cpu: Cpu
    document: Document


_encoder = msgspec.json.Encoder(enc_hook=str)
_decoder = msgspec.json.Decoder(Snapshot, dec_hook=lru_cache(maxsize=1 << 15)(parse_value))


def dump(snapshot: Snapshot) -> bytes:
    return msgspec.json.format(_encoder.encode(snapshot), indent=2) + b"\n"


def load(path: Path, staged: Path | None = None) -> Snapshot:
    """`staged` holds the content that a transaction is about to give the file."""
    content = inputs.read_bytes(staged or path).removeprefix(b"\xef\xbb\xbf")
    try:
        snapshot = _decode(content, path)
    except (ValueError, RecursionError) as error:
        inputs.refuse_conflict(content, path, "keep either side, then run `evgen sync` or ingest its source")
        offset = re.search(r"\(byte (\d+)\)", str(error))
        line = content.count(b"\n", 0, int(offset[1])) + 1 if offset else None
        raise InputError(
            path, f"not a snapshot: {error}; restore it or ingest its source again", line
        ) from None
    if snapshot.cpu.id != path.parent.name:
        raise InputError(path, f"a snapshot of {snapshot.cpu.id} belongs in the folder of that name")
    if fault := first_fault(snapshot):
        raise InputError(path, fault)
    return snapshot


def load_heading(path: Path) -> Heading | None:
    """Without the events, which take far longer. None for a damaged file, which `load` explains."""
    try:
        return msgspec.json.decode(inputs.read_text(path), type=Heading)
    except (InputError, msgspec.DecodeError, RecursionError):
        return None


def is_older_form(path: Path, snapshot: Snapshot) -> bool:
    """Whether the file holds this very snapshot, in an earlier format."""
    with suppress(InputError):
        return (
            (heading := load_heading(path)) is not None
            and heading.version in UPGRADES
            and load(path) == snapshot
        )
    return False


def first_fault(snapshot: Snapshot) -> str | None:
    """What the types cannot say. Ingest asks too, so as never to store what cannot be loaded."""
    if snapshot.document.kind not in DEFAULT_RANK:
        return unknown("kind of document", snapshot.document.kind, DEFAULT_RANK)
    if (cpu_id := malformed_id(snapshot.cpu)) is not None:
        return f"{cpu_id!r} is no CPU id"
    if strays := {event.unit for event in snapshot.events} - {unit.name for unit in snapshot.units}:
        return f"events use the unit {min(strays)!r}, which `units` lacks"
    counts = [each or 0 for unit in snapshot.units for each in (unit.counters, unit.fixed_counters)]
    if not all(0 <= each <= MAX_COUNTERS for each in counts):
        return f"a number of counters is not between 0 and {MAX_COUNTERS}"
    return None


def _decode(content: bytes, path: Path) -> Snapshot:
    with suppress(msgspec.ValidationError):
        if (snapshot := _decoder.decode(content)).version == SNAPSHOT_VERSION:
            return snapshot
    version = msgspec.json.decode(content, type=_Versioned).version
    if version != SNAPSHOT_VERSION and version not in UPGRADES:
        advice = "upgrade evgen" if version > SNAPSHOT_VERSION else "no evgen ever wrote that"
        raise InputError(
            path, f"snapshot version {version}, but this evgen reads {SNAPSHOT_VERSION}; {advice}"
        )
    return msgspec.convert(upgraded(msgspec.json.decode(content)), Snapshot, dec_hook=parse_value)


def path_of(sources: Path, snapshot: Snapshot) -> Path:
    document = snapshot.document
    words = re.findall(r"[a-z0-9_]+(?:\.\d+)*", f"{document.kind} {document.id}".lower())
    revision = re.findall(r"[a-z0-9_]+(?:\.\d+)*", (document.revision or "").lower())
    return sources / snapshot.cpu.id / ("-".join(["-".join(words)[:150], *revision])[:200] + ".json")


def schema() -> dict[str, Any]:
    """The JSON Schema of a snapshot."""
    term, run = r"[a-z_][a-z0-9_]*=0x[0-9a-f]+", r"(fixed|free)?[0-9]+(-[0-9]+)?"
    patterns: dict[type, str] = {Encoding: f"^{term}(,{term})*$", Counters: f"^({run}(,{run})*)?$"}
    body = msgspec.json.schema(
        Snapshot, schema_hook=lambda kind: {"type": "string", "pattern": patterns[kind]}
    )
    body["$defs"]["Snapshot"]["properties"]["version"] = {"const": SNAPSHOT_VERSION}
    body["$defs"]["Document"]["properties"]["kind"] = {"enum": sorted(DEFAULT_RANK)}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **body}
