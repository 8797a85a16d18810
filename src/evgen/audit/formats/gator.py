"""gator's event files, with the `pmus.xml` beside them."""

from collections.abc import Sequence
from itertools import groupby

from evgen.audit.finding import Place
from evgen.audit.formats.vendor import doubts
from evgen.audit.table import Listing, Loaded, Table, locator
from evgen.ingest import ReadOptions, gator
from evgen.ingest.detect import Source
from evgen.ingest.gator import markup, pmus
from evgen.ingest.gator.markup import Element
from evgen.model import Snapshot
from evgen.model.naming import slug
from evgen.vendors.arm import cores


def load(source: Source, options: ReadOptions) -> Loaded:
    path = source.path
    reading = gator.read(path, options)
    root = markup.load(path)
    users = {slug(name): each for name, each in pmus.load_entries(path.with_name("pmus.xml")).items()}
    sets = {slug(each.get("name").removesuffix("_cnt")): each for each in root.find("counter_set")}
    starts = {slug(each.get("counter_set").removesuffix("_cnt")): each for each in root.find("category")}
    tables = [
        Table(
            "gator",
            path,
            [_listing(each, users.get(name, ()), sets.get(name)) for each in snapshots],
            _place(starts[name]) if name in starts else Place(path, 1),
            locator(path.with_name),
        )
        for name, snapshots in groupby(reading.snapshots, lambda each: each.document.id)
    ]
    return Loaded(tables, list(doubts(path, reading.warnings, "not-checked")))


def _listing(snapshot: Snapshot, users: Sequence[Element], counter_set: Element | None) -> Listing:
    cpu_ids, counted = {}, counter_set
    for user in users:
        stated = [(user, "cpuid")] * bool(user.get("cpuid")) + [(each, "id") for each in user.find("cpuid")]
        for element, attribute in stated:
            if (midr := cores.midr_of_cpuid(element.number(attribute))) in snapshot.cpu.cpu_ids:
                cpu_ids[midr] = _place(element)
                counted = user if user.get("pmnc_counters") else counted
    return Listing(snapshot, cpu_ids, _place(counted) if counted else None)


def _place(element: Element) -> Place:
    return Place(element.path, element.line)
