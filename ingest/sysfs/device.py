"""One device's format/ and events/ folders."""

import re
from pathlib import Path

from msgspec.structs import replace

from evgen.formats.sysfs import FACTOR
from evgen.ingest.sysfs import files
from evgen.ingest.sysfs.identity import Identity
from evgen.model import SNAPSHOT_VERSION, Document, Event, Origin, Skipped, Snapshot
from evgen.model.diagnostic import Damage
from evgen.model.encoding import Encoding, EncodingError, parse_field
from evgen.system import inputs
from evgen.system.errors import InputError
from evgen.vendors import vendor_of

# As perf reads it: a bare term is 1, `?` is the user's to supply, and a leading zero does not mean octal.
_TERM = re.compile(r"([a-z_][a-z0-9_]*)(?:\s*=\s*(0x[0-9a-f]{1,16}|[0-9]{1,20}|\?))?")
_LABELS = ("name=", "metric-id=")  # perf's own terms for what to call the event


def read_device(folder: Path, identity: Identity, damage: Damage) -> Snapshot:
    assert identity.cpu is not None
    device = files.device_name(folder)
    fields = {path.name.lower(): _field(path) for path in files.entries(folder / "format")}
    texts = {path: files.value(path).lower() for path in files.event_files(folder)}
    events, skipped = [], []
    for path, (terms, wanted), scale in damage.sound(lambda e: (e, _terms(e, texts[e]), _scale(e)), texts):
        origin = Origin(f"{device}/events/{path.name}", line=1)
        period = None if "period" in fields else terms.pop("period", None)
        encoding = _encoding(terms, fields.keys() - wanted)
        if not encoding:
            skipped.append(Skipped("fixes no field's value", origin))
            continue
        event = Event(
            path.name, encoding, (origin,), identity.unit.name, path.name, period=period, scale=scale
        )
        if wanted:
            event = replace(event, parameters=tuple(sorted(wanted)))
        events.append(replace(event, leader=vendor_of(identity.cpu).leader_of(event, identity.unit)))
    content = repr((fields, {path.name: text for path, text in texts.items()}))
    title = f"Linux sysfs: {device}"
    return Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=identity.cpu,
        document=Document("sysfs", device, title, "GPL-2.0-only", inputs.sha256(content.encode())),
        units=(replace(identity.unit, format=fields),),
        events=tuple(events),
        skipped=tuple(skipped),
    )


def _field(path: Path) -> str:
    text = "".join(files.value(path).lower().split())
    try:
        parse_field(text)
    except EncodingError:
        raise InputError(path, f"{text[:60]!r} is not a field such as 'config:0-7'", 1) from None
    return text


def _scale(event: Path) -> str | None:
    factor, unit = (files.optional_value(Path(f"{event}{ending}")) for ending in (".scale", ".unit"))
    if factor and not re.fullmatch(FACTOR, factor):
        raise InputError(f"{event}.scale", f"{factor[:60]!r} is not a factor such as '6.1e-5'", 1)
    return f"{factor or 1}{unit}" if factor or unit else None


def _terms(path: Path, text: str) -> tuple[dict[str, int], set[str]]:
    """The terms that have values, and the names of those that the user must supply."""
    if not text:
        raise InputError(path, "the file is empty", 1)
    values: dict[str, str] = {}
    for term in (each.strip() for each in text.split(",")):
        if term.startswith(_LABELS):
            continue
        match = _TERM.fullmatch(term)
        if not match:
            raise InputError(path, f"{term[:60]!r} is not a term such as 'event=0x11'", 1)
        if match[1] in values:
            raise InputError(path, f"the term {match[1]!r} is given twice", 1)
        values[match[1]] = match[2] or "1"
    numbers = {name: int(each, 16 if "x" in each else 10) for name, each in values.items() if each != "?"}
    if any(number >> 64 for number in numbers.values()):
        raise InputError(path, "a value is wider than 64 bits", 1)
    return numbers, values.keys() - numbers.keys()


def _encoding(terms: dict[str, int], fields: set[str]) -> Encoding:
    return Encoding(**({"event": 0} if "event" in fields and "config" not in terms else {}) | terms)
