"""The telemetry specifications of Arm's telemetry-solution."""

from pathlib import Path
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from evgen.formats import arm_json
from evgen.ingest import Reading, ReadOptions, arm_metrics, one_table
from evgen.ingest.inspection import Listing
from evgen.model import SNAPSHOT_VERSION, Cpu, Document, Event, Origin, Skipped, Snapshot, Unit
from evgen.model.diagnostic import Damage, Place
from evgen.model.encoding import Encoding
from evgen.system import inputs, json_text
from evgen.system.errors import InputError, NoEventsError
from evgen.vendors.arm import cores
from evgen.vendors.arm.matching import NO_GROUP

_PRODUCT = "/product_configuration"
_FLAGS = ("architecture_defined", "product_defined", "common", "architectural", "impdef")


class _Product(Struct):
    product_name: str = ""
    implementer: int | str | None = None
    part_num: int | str | None = None
    major_revision: int | str | None = None
    minor_revision: int | str = 0
    architecture: str = ""
    num_slots: int | None = None


class _About(Struct):
    license: str = arm_json.LICENCE


class _Group(Struct):
    events: list[str] = []


class _Groups(Struct):
    function: dict[str, _Group] = {}
    metrics: dict[str, arm_metrics.Group] = {}


class _File(Struct):
    product_configuration: _Product
    events: dict[str, Any]
    document: _About = field(default_factory=_About)
    groups: _Groups = field(default_factory=_Groups)
    metrics: dict[str, arm_metrics.Entry] = {}
    methodologies: arm_metrics.Methodologies = field(default_factory=arm_metrics.Methodologies)


class _Entry(Struct):
    code: int | str | None = None
    title: str | None = None
    description: str | None = None
    accesses: list[str] = []


def read(path: Path, options: ReadOptions) -> Reading:
    content = inputs.read_bytes(path)
    value = json_text.parse(inputs.decode(content, path), path)
    if isinstance(value, dict) and "product_configuration" not in value and "properties" in value:
        raise NoEventsError(path, "a schema, not an event list")
    file = json_text.convert(value, _File, path)
    cpu = _cpu(file.product_configuration, options, path)
    document = f"{cpu.id}-{cpu.revision}.json" if cpu.revision else f"{cpu.id}.json"
    pointers = {name: f"/events/{json_text.escape(name)}" for name in file.events}
    damage = Damage(goes_on=options.audit)
    rows = damage.sound(
        lambda name: _row(
            name.strip(), file.events[name], cpu, Origin(document, pointer=pointers[name]), path
        ),
        file.events,
    )
    groups = {name: key for key, group in reversed(file.groups.function.items()) for name in group.events}
    events = tuple(
        replace(row, group=groups.get(row.name, NO_GROUP)) if groups else row
        for row in rows
        if isinstance(row, Event)
    )
    if not events and not damage.found:
        raise NoEventsError(path, "lists no event with a number")
    title, licence = f"{cpu.name} telemetry specification", file.document.license
    metrics = arm_metrics.metrics(file.metrics, file.groups.metrics, file.methodologies, document, path)
    slots = file.product_configuration.num_slots
    snapshot = Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=cpu,
        document=Document("arm-telemetry", cpu.id, title, licence, inputs.text_sha256(content), cpu.revision),
        units=(Unit(slots=slots),),
        events=events,
        skipped=tuple(row for row in rows if isinstance(row, Skipped)),
        metrics=tuple(replace(arm_metrics.with_standard(e, slots), revision=cpu.revision) for e in metrics),
        metric_groups={
            key: each.description for key, each in file.groups.metrics.items() if each.description
        },
    )
    known = {*_Entry.__struct_fields__, *_FLAGS, "product_defined_attributes"}
    entries = {pointers[name]: entry for name, entry in file.events.items() if isinstance(entry, dict)}
    listing = Listing(
        snapshot,
        dict.fromkeys(cpu.cpu_ids, Place(path, pointer=f"{_PRODUCT}/part_num")),
        Place(path, pointer=_PRODUCT),
    )
    return Reading(
        [snapshot],
        [*damage.found, *arm_json.unknown_fields(entries, known, path)],
        [one_table("arm-telemetry", path, [listing])],
    )


def _cpu(product: _Product, options: ReadOptions, path: Path) -> Cpu:
    cpu_ids = []
    if product.implementer is not None and product.part_num is not None:
        implementer = arm_json.number(product.implementer, 0xFF, path, f"{_PRODUCT}/implementer")
        cpu_ids = [
            cores.midr(implementer, arm_json.number(product.part_num, 0xFFF, path, f"{_PRODUCT}/part_num"))
        ]
    cpu = arm_json.identify(product.product_name, cpu_ids, product.architecture, options.pmu, path)
    if product.major_revision is None:
        return cpu
    major = _revision_number(product.major_revision, path, "major_revision")
    return replace(
        cpu, revision=f"r{major}p{_revision_number(product.minor_revision, path, 'minor_revision')}"
    )


def _revision_number(value: int | str, path: Path, key: str) -> int:
    if isinstance(value, str) and value.isdecimal() and len(value) <= 2:
        value = int(value)
    return arm_json.number(value, 0xF, path, f"{_PRODUCT}/{key}")


def _row(name: str, fields: Any, cpu: Cpu, origin: Origin, path: Path) -> Event | Skipped:
    entry = json_text.convert(fields, _Entry, path, origin.pointer or "")
    if not name:
        raise InputError(path, "the event has no name", pointer=origin.pointer)
    if entry.code is None:
        raise InputError(path, "the event has no `code`", pointer=origin.pointer)
    code = arm_json.number(entry.code, arm_json.MAX_CODE, path, f"{origin.pointer}/code")
    description = (entry.description or "").strip()
    summary = " ".join((entry.title or description.partition("\n")[0]).split())
    if skipped := arm_json.reserved(summary, code, origin):
        return skipped
    accesses = {each.strip().upper() for each in entry.accesses}
    if accesses and accesses.isdisjoint({"PMU", "ETE", "ETM"}):
        problem = f"cannot tell from {entry.accesses} whether a counter sees this event"
        raise InputError(path, problem, pointer=f"{origin.pointer}/accesses")
    countable = "PMU" in accesses if accesses else not arm_json.is_trace_only(cpu, code)
    return Event(
        name,
        Encoding(event=code),
        (origin,),
        mnemonic=name,
        state="ok" if countable else "trace-only",
        summary=summary,
        description="" if description == summary else description,
        details={key: "true" for key in _FLAGS if fields.get(key) is True},
    )
