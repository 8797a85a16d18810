"""Reads one CPU's `events` and `unit_masks` files from oprofile's events tree."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from evgen.formats import identity, oprofile
from evgen.formats.identity import Identity
from evgen.formats.table import FORMATS
from evgen.ingest import Reading, ReadOptions
from evgen.ingest.inspection import Listing, Table, locator
from evgen.ingest.oprofile.expand import expand, find_masks, settle_names, unclear_default
from evgen.ingest.oprofile.syntax import EventLine, Mask, parse_event, parse_masks
from evgen.ingest.oprofile.tree import Tree
from evgen.model import SNAPSHOT_VERSION, Cpu, Document, Event, Snapshot, Unit
from evgen.model.counters import Counters, named_twice
from evgen.model.diagnostic import Damage, Diagnostic, Place
from evgen.model.encoding import Encoding
from evgen.model.naming import slug
from evgen.system.errors import NoEventsError
from evgen.system.inputs import decode, read_bytes, text_sha256

MAX_EVENTS = 1_000_000  # after expansion: lines times entries


def read(path: Path, options: ReadOptions) -> Reading:
    if path.name == "unit_masks":
        path = path.with_name("events")
    tree = Tree(path, Damage(goes_on=options.audit))
    snapshot, doubts = _snapshot(path, tree, options)
    faults = [*dict.fromkeys(tree.damage.found), *(doubts if options.audit else ())]
    if not snapshot.events:
        return Reading((), faults)
    own = {f"{tree.folder}/events": path, f"{tree.folder}/unit_masks": path.with_name("unit_masks")}
    locate = locator(lambda document: own.get(document) or tree.root / document)
    table = Table(FORMATS["oprofile"], path, [Listing(snapshot)], Place(path, 1), locate)
    return Reading([snapshot], faults, [table])


def _snapshot(path: Path, tree: Tree, options: ReadOptions) -> tuple[Snapshot, list[Diagnostic]]:
    content = read_bytes(path)
    stated = None
    with tree.damage.noted():
        stated = identity.find(tree.damage.text(decode, content, path), path)
    if tree.name.endswith("-common") and not (options.pmu or stated):
        raise NoEventsError(path, "holds only events that several CPUs include; read one of those CPUs")
    rows = tree.damage.sound(parse_event, tree.lines(path, "events"))
    if not rows and not tree.damage.found:
        raise NoEventsError(path, "lists no events")
    masks_path = path.with_name("unit_masks")
    masks = parse_masks(tree.lines(masks_path, "unit_masks"), tree.damage) if masks_path.exists() else {}
    found = stated or _identify(tree, rows, options)
    cpu = identity.refiled(found.cpu, options.pmu or found.cpu.id)
    events: list[Event] = []
    for row in rows:
        with tree.damage.noted():
            events += expand(row, find_masks(row, masks), _bare_event(row, cpu, found.unit), tree.damage)
        if len(events) > MAX_EVENTS:
            raise row.line.error(f"more than the limit of {MAX_EVENTS:,} events")
    title = f"oprofile's events for {tree.folder}"
    snapshot = Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=cpu,
        document=Document("oprofile", slug(tree.folder) or cpu.id, title, "GPL-2.0", text_sha256(content)),
        units=(found.unit,),
        events=tuple(settle_names(events)),
    )
    return snapshot, [each._replace(pmu=cpu.id) for each in _doubts(rows, masks)]


def _doubts(rows: Sequence[EventLine], masks: Mapping[str, Mask]) -> Iterator[Diagnostic]:
    for row in rows:
        if problem := named_twice(",".join(map(str, row.counters or ()))):
            yield row.line.doubt("wrong-counters", problem, row.name)
    used = {name for row in rows for name in row.masks}
    yield from filter(None, (unclear_default(mask) for name, mask in masks.items() if name in used))


def _identify(tree: Tree, rows: Sequence[EventLine], options: ReadOptions) -> Identity:
    cpu, general = oprofile.describe(tree.top, tree.name)
    cpu = identity.refiled(cpu, options.pmu or cpu.id)
    listed = oprofile.to_counters((number for row in rows for number in row.counters or ()), cpu)
    if general is None and listed.general and all(row.counters for row in rows):
        general = listed.general[-1] + 1
    return Identity(cpu, Unit(counters=general, fixed_counters=len(listed.fixed) or None))


def _bare_event(row: EventLine, cpu: Cpu, unit: Unit) -> Event:
    return Event(
        row.name.upper() if oprofile.dialect(cpu).lower_case else row.name,
        Encoding(event=row.code),
        (row.line.origin,),
        unit=unit.name,
        mnemonic=row.name,
        summary=row.description,
        counters=_constraint(row, cpu, unit),
        minimum_period=row.minimum,
        bare_numbers=row.bare_numbers,
        details=row.details,
    )


def _constraint(row: EventLine, cpu: Cpu, unit: Unit) -> Counters | None:
    if row.counters is None:
        return None
    counters = oprofile.to_counters(row.counters, cpu)
    # The list is sorted and has no repeats, so it holds every counter if the last is in its place.
    is_all = unit.counters and counters.general[unit.counters - 1 : unit.counters] == (unit.counters - 1,)
    return None if is_all else counters
