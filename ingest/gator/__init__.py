"""Reads one of gator's `events-*.xml` files, with the `pmus.xml` beside it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from evgen.formats import identity
from evgen.formats.identity import Identity
from evgen.formats.table import FORMATS
from evgen.ingest import Reading, ReadOptions
from evgen.ingest.gator import counter_sets, markup, pmus, spe
from evgen.ingest.gator.markup import Element
from evgen.ingest.inspection import Table, locator
from evgen.model import SNAPSHOT_VERSION, Document, Event, Skipped, Snapshot
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.naming import slug
from evgen.system.errors import InputError, NoEventsError, unknown
from evgen.system.inputs import read_bytes, text_sha256
from evgen.vendors import vendor_of

_BRACKETS = ("events_header.xml", "events_footer.xml")


def read(path: Path, options: ReadOptions) -> Reading:
    if path.name in _BRACKETS:
        raise NoEventsError(path, "only opens or closes gator's combined events.xml")
    content = read_bytes(path, markup.MAX_XML_BYTES)
    text = markup.decode(content, path)
    root = markup.parse(text, path)
    source = _Source(root, text_sha256(content), identity.find(text, path))
    groups = [*source.counter_set_snapshots(), *source.spe_snapshots()]
    if not groups:
        raise source.nothing_to_read()
    groups[0] = [replace(each, skipped=(*each.skipped, *source.skipped)) for each in groups[0]]
    snapshots = _select(groups, options.pmu, path) if options.pmu else [s for each in groups for s in each]
    tables = [
        source.table(name, list(some)) for name, some in groupby(snapshots, lambda each: each.document.id)
    ]
    return Reading(snapshots, source.diagnostics, tables)


class _Source:
    """One file. It yields a group of snapshots for each counter set or SPE description."""

    def __init__(self, root: Element, digest: str, stated: Identity | None) -> None:
        self.root, self.digest, self.stated = root, digest, stated
        self.pmus_path = root.path.with_name("pmus.xml")
        self.descriptions = spe.Descriptions(root)
        self.skipped: list[Skipped] = []  # records that belong to no PMU
        self.diagnostics: list[Diagnostic] = []
        self._stated: dict[str, tuple[Element, Element | None, Sequence[Element]]] = {}  # by document

    def counter_set_snapshots(self) -> Iterator[list[Snapshot]]:
        sets = self._categories_by_set()
        entries = pmus.load_entries(self.pmus_path) if sets else {}
        counts = {_set_name(each.require("name")): each for each in self.root.find("counter_set")}
        for name, categories in sets.items():
            if counts and name not in counts:
                raise categories[0].error(unknown("counter set", name, counts))
            users = pmus.users(name, categories[0], entries.get(name.lower(), ()))
            count = counts[name].number("count") if name in counts else None
            if self.stated and len(sets) == 1:
                count = self.stated.unit.counters  # older files assumed one where the comment has none
                users = [self.stated, *(each for each in users[1:] if each.cpu.id != self.stated.cpu.id)]
            self._stated[slug(name)] = categories[-1], counts.get(name), entries.get(name.lower(), ())
            rules = pmus.rules_for(name)
            unit = vendor_of(users[0].cpu).with_driver(users[0].cpu, users[0].unit)
            events, skipped = counter_sets.read_events(categories, unit, rules)
            fixed = len({each.dedicated_counter for each in events} - {None}) or None
            group: list[Snapshot] = []
            for user in users:
                general = rules.get("counters", user.unit.counters or count)
                counted = replace(user, unit=replace(user.unit, counters=general, fixed_counters=fixed))
                # The file's SPE descriptions go with one core, so that a generated folder has each once.
                own = self.descriptions.own.values() if not group and len(sets) == 1 else ()
                kept = [*pmus.extras(user.cpu, entries.get(name.lower(), ())), *(each.kept() for each in own)]
                group.append(replace(self._snapshot(name, counted, events, skipped), markup=tuple(kept)))
            yield group

    def spe_snapshots(self) -> Iterator[list[Snapshot]]:
        for name, element in self.descriptions.own.items():
            try:
                lineage = self.descriptions.lineage(element)
            except spe.MissingBaseError as error:
                self.diagnostics.append(
                    Diagnostic("not-checked", element.place, f"left out {name}: it {error}")
                )
                self._skip(element, f"its SPE description {error}")
                continue
            events, skipped = spe.read_events(lineage)
            if events:
                yield [self._snapshot(name, Identity(*spe.identify(lineage)), events, skipped)]
            else:
                self.skipped += skipped

    def table(self, document: str, snapshots: Sequence[Snapshot]) -> Table:
        path = self.root.path
        category, counter_set, users = self._stated.get(document, (None, None, ()))
        listings = [pmus.listing(each, users, counter_set) for each in snapshots]
        start = category.place if category else Place(path, 1)
        return Table(FORMATS["gator"], path, listings, start, locator(path.with_name))

    def nothing_to_read(self) -> InputError:
        reasons = sorted({each.reason for each in self.skipped} - {"has no event number"})
        causes = (reasons or [str(each.error()) for each in self.diagnostics])[:1]
        return NoEventsError(self.root.path, "; ".join(["has no hardware event numbers", *causes]))

    def _categories_by_set(self) -> Mapping[str, list[Element]]:
        sets = defaultdict(list)
        for element in self.root.find("category", "event", "spe"):
            if element.tag == "event":
                raise element.error("an <event> must be inside a <category>")
            if element.tag == "category" and (name := self._hardware_set(element)):
                sets[name].append(element)
        return sets

    def _hardware_set(self, category: Element) -> str | None:
        """The category's counter set; or None, with its events accounted for."""
        numbered = [each for each in category.find("event") if "event" in each.attributes]
        name = _set_name(category.get("counter_set"))
        if not name and (stray := next((each for each in numbered if not each.get("counter")), None)):
            raise stray.error("an event with a number needs a `counter`, or a category with a `counter_set`")
        reason = pmus.rules_for(name).get("skip", "") if name else "belongs to no counter set"
        if numbered and not reason:
            return name
        self._skip(category, reason if numbered else "has no event number")
        return None

    def _skip(self, parent: Element, reason: str) -> None:
        self.skipped += [Skipped(reason, each.origin) for each in parent.find("event")]

    def _snapshot(
        self, name: str, user: Identity, events: Sequence[Event], skipped: Sequence[Skipped]
    ) -> Snapshot:
        title = f"gator's events for {name}"
        return Snapshot(
            version=SNAPSHOT_VERSION,
            cpu=user.cpu,
            document=Document("gator", slug(name) or user.cpu.id, title, "GPL-2.0-only", self.digest),
            units=(user.unit,),
            events=tuple(events),
            skipped=tuple(skipped),
        )


def _set_name(reference: str) -> str:
    return reference.removesuffix("_cnt")


def _select(groups: Sequence[Sequence[Snapshot]], pmu_id: str, path: Path) -> list[Snapshot]:
    """The PMU that the user names, or else the file's one list of events under that id."""
    everything = [snapshot for group in groups for snapshot in group]
    if named := [each for each in everything if each.cpu.id == pmu_id]:
        return named
    firsts = [group[0] for group in groups]
    candidates = [each for each in firsts if each.units[0].kind != "spe"] or firsts
    if len(candidates) > 1:
        ids = ", ".join(sorted({each.cpu.id for each in everything}))
        raise InputError(path, f"describes several PMUs, and none is {pmu_id}; choose from {ids}")
    return [replace(candidates[0], cpu=identity.refiled(candidates[0].cpu, pmu_id))]
