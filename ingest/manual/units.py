"""Sorting a document's lists into PMUs. Lists may add to one another, repeat one another, or be rivals."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, count, groupby

from evgen.ingest.manual.vocabulary import topics
from evgen.ingest.tables.events import is_architectural
from evgen.ingest.tables.listing import Entry, Listing
from evgen.ingest.tables.vocabulary import words
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.model.naming import slug

_LONGEST_LABEL = 4  # words


class Group:
    """The events of one unit."""

    def __init__(self, label: str = "", listings: Iterable[Listing] = ()) -> None:
        self.label = label  # the words that the document uses for the unit; empty for its main PMU
        self.listings: list[Listing] = []
        self.entries: list[Entry] = []
        self._by_code: dict[tuple[Encoding, Counters | None], Entry] = {}
        self.has_rivals = False  # whether two of its lists use the same numbers for different events
        self.extend(listings)

    def rivals(self, entries: Iterable[Entry]) -> bool:
        """Whether these use its numbers for other events. One slip among many repeats does not count."""
        pairs = ((entry, self._by_code.get(_key(entry))) for entry in entries)
        return sum(1 if _same(entry, known) else -4 for entry, known in pairs if known) < 0

    def extend(self, listings: Iterable[Listing]) -> None:
        for listing in listings:
            self.has_rivals |= self.rivals(listing.entries)
            self.listings.append(listing)
            known = self._by_code
            fresh = [
                each
                for each in listing.entries
                if not (_key(each) in known and _same(each, known[_key(each)]))
            ]
            self.entries += fresh
            for entry in fresh:
                known.setdefault(_key(entry), entry)


def group_by_unit(listings: list[Listing], product: str, *, is_core: bool) -> list[Group]:
    parts = [
        part
        for listing in _without_summaries(listings)
        for part in _unmixed(listing, is_core=is_core)
        if part.entries
    ]
    sorter = _Sorter(product, is_core=is_core)
    declared: dict[str, list[Listing]] = {}
    for part in parts:
        declared.setdefault(sorter.declared(part), []).append(part)
    groups: dict[str, Group] = {}
    for label, members in declared.items():
        for group in sorter.split(members, 0):
            _file(groups, group.label or label, group)
    if not is_core and len(groups) == 1:
        return [Group("", parts)]
    return sorted(groups.values(), key=_start)


def has_own_pmu(group: Group) -> bool:
    """Whether the titles give the group a PMU, so that its numbers are whole selectors and not one port's."""
    titles = {title for each in group.listings for title in each.titles}
    if group.label and any(map(topics.one_counter.search, titles)):
        return False
    if not group.label or not all(each.is_table for each in group.listings):
        return True
    named = [title for title in titles if all(word in title for word in group.label.split())]
    is_block = any(map(topics.block.fullmatch, group.label.split()))
    return is_block or any("PMU" in title for title in named) or any(map(topics.uncore.search, titles))


def group_as_stated(listings: list[Listing]) -> list[Group]:
    """A group for each unit that the user, or a column that they point to, names."""
    groups: dict[str, Group] = {}
    for listing in listings:
        parts = _unmixed(listing, is_core=False) if "unit" in listing.spec.columns else [listing]
        for part in (each for each in parts if each.entries):
            label = listing.spec.unit or (part.titles[0] if part is not listing else "")
            groups.setdefault(label, Group(label)).extend([part])
    return list(groups.values())


def note_repeats(group: Group) -> None:
    """Give each event the places where other tables list it again."""
    kept = {_key(entry): entry for entry in reversed(group.entries)}
    for entry in (entry for each in group.listings if each.is_table for entry in each.entries):
        first = kept[_key(entry)]
        if _same(entry, first) and entry.places[0].page != first.places[0].page:
            first.repeats.append(entry.places[0])


def has_versions(group: Group) -> bool:
    """Whether two chapters give much the same list but not quite, as for two cores of one chip."""
    by_chapter: dict[str, set[Encoding]] = {}
    for listing in (each for each in group.listings if each.is_table):
        by_chapter.setdefault(listing.chapter, set()).update(
            each.encoding for each in listing.entries if not each.mnemonic
        )
    pairs = combinations(by_chapter.values(), 2)
    return any(one != other and 2 * len(one & other) > min(len(one), len(other)) for one, other in pairs)


class _Sorter:
    def __init__(self, product: str, *, is_core: bool) -> None:
        self._product, self._is_core = set(slug(product).split("-")), is_core

    def declared(self, listing: Listing) -> str:
        """The block to which the titles give a PMU of its own. `L3 cache events` alone is only a topic."""
        for index, title in enumerate(listing.titles):
            if topics.block_pmu.search(title):
                return self._label(title)
            if topics.uncore.search(title):
                return next(filter(None, map(self._label, listing.titles[index::-1])), "uncore")
        return ""

    def split(self, listings: list[Listing], depth: int) -> list[Group]:
        """Part the lists by their titles, from the outermost in, until no group holds rivals."""
        whole = Group("", listings)
        if not whole.has_rivals:
            return [whole]
        groups: dict[str, Group] = {}
        for title, run in groupby(listings, key=lambda each: each.titles[::-1][depth : depth + 1]):
            members = list(run)
            inner = self.split(members, depth + 1) if title else [Group("", [each]) for each in members]
            for group in inner:
                label = group.label or self._name(group, "".join(title))
                _file(groups, "" if self._may_be_cores(group, "".join(title), groups) else label, group)
        return list(groups.values())

    def _name(self, group: Group, title: str) -> str:
        """What its tables' captions agree on names a unit better than a chapter on something broader."""
        label = self._label(title)
        captions = {self._label("".join(each.titles[:1])) for each in group.listings if each.label} - {""}
        is_specific = label and ("PMU" in title or words.event.search(title))
        return label if is_specific or len(captions) != 1 else captions.pop()

    def _may_be_cores(self, group: Group, title: str, groups: dict[str, Group]) -> bool:
        """A core's own lists come first, under whatever titles, or else hold architectural events."""
        if group.label or not self._is_core or groups.get("", Group()).rivals(group.entries):
            return False
        if any(map(is_architectural, group.entries)):
            return True
        return set(groups) == {""} if "PMU" in title else set(groups) <= {""}

    def _label(self, title: str) -> str:
        short = re.search(r"\(([A-Z][A-Za-z0-9-]{1,7})\)", title)
        if short and not topics.generic.fullmatch(short[1].lower()):
            return short[1]
        tokens = re.findall(r"[A-Za-z0-9][\w.-]*", title.replace("-specific", ""))
        kept = [each for each in tokens if not topics.generic.fullmatch(each.lower())]
        return " ".join(
            [each for each in kept if not self._product.issuperset(slug(each).split("-"))][:_LONGEST_LABEL]
        )


def _start(group: Group) -> tuple[int, float]:
    page, box = group.entries[0].places[0]
    return page, box.top


def _file(groups: dict[str, Group], label: str, group: Group) -> None:
    """Add the group's lists under the label, or under a numbered one if they would meet rivals there."""
    labels = (label if number == 1 else f"{label or 'unit'} {number}" for number in count(1))
    free = next(
        each for each in labels if slug(each) not in groups or not groups[slug(each)].rivals(group.entries)
    )
    groups.setdefault(slug(free), Group(free)).extend(group.listings)


def _without_summaries(listings: list[Listing]) -> list[Listing]:
    """Where both tables and sections give an event, keep it once: in sections, unless they are few."""
    tabled, described = (
        [each for listing in listings if listing.is_table == kind for each in listing.entries]
        for kind in (True, False)
    )
    tables_lead = len(tabled) > 2 * len(described)
    leading = {(entry.encoding, entry.mnemonic) for entry in (tabled if tables_lead else described)}
    return [
        replace(
            listing,
            entries=[each for each in listing.entries if (each.encoding, each.mnemonic) not in leading],
        )
        if listing.is_table != tables_lead
        else listing
        for listing in listings
    ]


def _unmixed(listing: Listing, *, is_core: bool) -> Iterator[Listing]:
    """A list parted by the column that says which block each row is for. In a core, that is only a topic."""
    entries = listing.entries
    if not any(entry.unit for entry in entries) or (
        is_core and len({e.encoding for e in entries}) == len(entries)
    ):
        yield listing
        return
    by_block: dict[str, list[Entry]] = {}
    block = ""
    for entry in entries:
        block = entry.unit or block
        by_block.setdefault(block, []).append(entry)
    for block, members in by_block.items():
        yield replace(listing, titles=[block, *listing.titles], entries=members)


def _key(entry: Entry) -> tuple[Encoding, Counters | None]:
    return entry.encoding, entry.counters


def _same(one: Entry, other: Entry) -> bool:
    if one.mnemonic and other.mnemonic:
        return one.mnemonic == other.mnemonic
    first, second = (slug(each.text) for each in (one, other))
    return first.startswith(second) or second.startswith(first)
