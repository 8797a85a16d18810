"""Sorting a document's lists into PMUs. Lists may add to one another, repeat one another, or be rivals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from evgen.ingest.trm import vocabulary as words
from evgen.ingest.trm.listing import Entry, Listing, Skip
from evgen.model import Cpu
from evgen.naming import slug

# Words of a title that do not tell one PMU from another.
_GENERIC = re.compile(
    r"pmus?|events?|perf(ormance)?|monitor(s|ing)?|units?|counters?|lists?|tables?|codes?|numbers?|ids?|summary"
    r"|descriptions?|definitions?|encodings?|the|of|for|in|and|by|an?|un|uncore|cores?|cpus?|processors?|pe"
    r"|common|specific|(micro)?architectur(al|e|ally)|implement(ed|ation)|defined|recommended|supported"
    r"|arm(v\d.*)?|pmuv\d.*|interfaces?|other|additional|required|all|about|reference|detailed|\d+|[a-z]"
)
_UNCORE = re.compile(r"\bun-?core\b|\bsystem PMUs?\b", re.IGNORECASE)
_BLOCK_PMU = re.compile(
    r"\b(?:DSU|cluster|SCU|L3C?|LLC|SLC|DDRC?|DRAM|DMC|MC[UC]?|MAC|HBM|PCIe?|CXL|SMMU|T[BC]U|CMN|CC[IN]|NoC|SCF"
    r"|mesh|fabric|interconnect|controller|C2C|NVLink\S*)(?: cache)?\)? (?:PMU|performance monitor)",
    re.IGNORECASE,
)


@dataclass
class Group:
    """The events of one unit."""

    label: str  # the words that the document uses for it; empty for its main PMU
    listings: list[Listing] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    skipped: list[Skip] = field(default_factory=list)
    _by_code: dict[tuple[int, int], Entry] = field(default_factory=dict)

    def agreement(self, listing: Listing) -> int:
        """How many of the list's numbers mean the same here, less those that mean something else."""
        pairs = ((entry, self._by_code.get((entry.code, entry.umask))) for entry in listing.entries)
        return sum(1 if _same(entry, known) else -1 for entry, known in pairs if known)

    def add(self, listing: Listing) -> None:
        self.listings.append(listing)
        self.skipped += listing.skipped
        fresh = []
        for entry in listing.entries:
            known = self._by_code.get((entry.code, entry.umask))
            if known and _same(entry, known):
                known.also_on.append(entry.places[0].page)
                if not known.paragraphs:
                    known.paragraphs = entry.paragraphs
            else:
                fresh.append(entry)
        self.entries += fresh
        self._by_code = (
            {(entry.code, entry.umask): entry for entry in fresh} | self._by_code if fresh else self._by_code
        )


def group_by_unit(listings: list[Listing], cpu: Cpu, *, is_core: bool) -> list[Group]:
    parts = [part for listing in listings for part in _unmixed(listing)]
    # Where a list is given twice, the one that says more is the list and the other its summary.
    parts.sort(key=lambda part: part.is_table)
    groups = _grouped(parts, cpu, by_title=False)
    if not is_core and len(groups) > 1:
        groups = _grouped(parts, cpu, by_title=True)
    return [group for group in groups if group.entries or group.skipped]


def _grouped(listings: list[Listing], cpu: Cpu, *, by_title: bool) -> list[Group]:
    groups = {"": Group("")}
    current = groups[""]
    for listing in listings:
        own = next(filter(None, (_distinctive(title, cpu) for title in listing.titles)), "")
        label = own if by_title else _declared(listing, cpu)
        repeated = max(groups.values(), key=lambda group: group.agreement(listing))
        if not label and 2 * repeated.agreement(listing) > len(listing.entries):
            label = repeated.label
        elif not label and current.listings and _under_one_heading(listing, current, cpu):
            label = current.label
        base, count = own or "unit", 1
        while label in groups and groups[label].agreement(listing) < 0:
            label, count = base if count == 1 and own else f"{base} {count}", count + 1
        current = groups.setdefault(label, Group(label))
        current.add(listing)
    return list(groups.values())


def _under_one_heading(listing: Listing, group: Group, cpu: Cpu) -> bool:
    """Whether the list stands in the section that gave the unit its name."""
    return bool(group.label) and group.label in (_distinctive(title, cpu) for title in listing.titles)


def _declared(listing: Listing, cpu: Cpu) -> str:
    """The block that the list's titles give a PMU of its own. `L3 cache events` alone is only a topic."""
    titles = listing.titles
    for index, title in enumerate(titles):
        if _BLOCK_PMU.search(title):
            return _distinctive(title, cpu)
        if _UNCORE.search(title):
            inner = (_distinctive(each, cpu) for each in titles[index::-1])
            return next(filter(None, inner), "uncore")
    return ""


def _distinctive(title: str, cpu: Cpu) -> str:
    if short := re.search(r"\(([A-Z][A-Za-z0-9-]{1,7})\)", title):
        title = title if _GENERIC.fullmatch(short[1].lower()) else short[1]
    own = set(slug(cpu.name).split("-"))
    tokens = re.findall(
        r"[A-Za-z0-9][\w.-]*", re.sub(r"(?i)un-core|implementation-defined|-specific", "", title)
    )
    kept = [
        each
        for each in tokens
        if not _GENERIC.fullmatch(each.lower()) and not own.issuperset(slug(each).split("-"))
    ]
    return " ".join(kept[:4])


def _unmixed(listing: Listing) -> Iterator[Listing]:
    """A list whose numbers recur, parted by the column that says which block each row is for."""
    entries = listing.entries
    blocks = [key for key in entries[0].details if words.BLOCK.fullmatch(key)] if entries else []
    if not blocks or len({(each.code, each.umask) for each in entries}) == len(entries):
        yield listing
        return
    by_block: dict[str, list[Entry]] = {}
    block = ""
    for entry in entries:
        block = entry.details.get(blocks[0], block)
        by_block.setdefault(block, []).append(entry)
    for index, (block, members) in enumerate(by_block.items()):
        skipped = [] if index else listing.skipped
        yield replace(listing, titles=[block, *listing.titles], entries=members, skipped=skipped)


def _same(one: Entry, other: Entry) -> bool:
    if one.mnemonic and other.mnemonic:
        return one.mnemonic == other.mnemonic
    first, second = (slug(" ".join(each.paragraphs)) for each in (one, other))
    return first.startswith(second) or second.startswith(first)
