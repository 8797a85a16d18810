"""Descriptions of the Statistical Profiling Extension, as PMUs whose events are sample filters."""

import re
from collections.abc import Iterator
from pathlib import Path

from evgen.ingest.gator.markup import MAX_XML_BYTES, Element, load
from evgen.model import Cpu, Event, Skipped, Unit
from evgen.model.encoding import Encoding
from evgen.model.naming import derive_name, make_derived_names_unique, slug
from evgen.system import data
from evgen.system.inputs import read_bytes

MAX_EXTENDS_DEPTH = 32


class MissingBaseError(Exception):
    """A description extends one that is in no file at hand."""


class Descriptions:
    """The <spe> elements of one file, and those in its folder that they extend."""

    def __init__(self, root: Element) -> None:
        self.own: dict[str, Element] = {}
        for element in root.find("spe"):
            if self.own.setdefault(element.require("id"), element) is not element:
                raise element.error(f"the SPE description {element.get('id')!r} is defined twice")
        self._neighbours = _other_files_with_spe(root.path)  # each is read at most once
        self._known = dict(self.own)

    def lineage(self, element: Element) -> list[Element]:
        """The description and those that it extends, the nearest first."""
        chain = [element]
        while base := chain[-1].get("extends"):
            if base in (each.get("id") for each in chain):
                raise chain[-1].error(f"SPE descriptions extend each other in a cycle, through {base!r}")
            if len(chain) > MAX_EXTENDS_DEPTH:
                raise element.error(f"`extends` nests deeper than the limit of {MAX_EXTENDS_DEPTH}")
            chain.append(self._known.get(base) or self._search(base))
        return chain

    def _search(self, name: str) -> Element:
        for path in self._neighbours:
            self._known = {each.get("id"): each for each in load(path).find("spe")} | self._known
            if name in self._known:
                return self._known[name]
        raise MissingBaseError(f"extends {name!r}, which no events-*.xml in its folder defines")


def _other_files_with_spe(own: Path) -> Iterator[Path]:
    """The likeliest first, so that one is usually enough."""
    for path in sorted(own.parent.glob("events-*.xml"), key=lambda each: ("SPE" not in each.name, each.name)):
        if path.name != own.name and path.is_file() and b"<spe" in read_bytes(path, MAX_XML_BYTES):
            yield path


def identify(lineage: list[Element]) -> tuple[Cpu, Unit]:
    name = re.sub(r"^arm_|_pmu$", "", lineage[0].require("id").lower())
    implied = data.toml("ingest/gator/sets.toml")["spe"]["versions"]
    version = next(
        filter(None, (each.get("version") or implied.get(each.get("id")) for each in lineage)), "v1"
    )
    # The suffix keeps a description named after its core from being merged into that core.
    pmu_id = slug(name if "spe" in name.split("_") else f"{name[:70]} spe")
    cpu = Cpu(pmu_id, lineage[0].get("name") or name, "arm")
    return cpu, Unit("spe", "spe", version=version.lower().removesuffix("p0"))


def read_events(lineage: list[Element]) -> tuple[list[Event], list[Skipped]]:
    """An event for each packet bit that can filter samples. A description overrides its base bit by bit."""
    by_bit: dict[int, list[Element]] = {}
    for description in reversed(lineage):
        own: dict[int, list[Element]] = {}
        for element in description.find("event"):
            own.setdefault(_bit(element, "bit"), []).append(element)
        by_bit |= own
    events, skipped = [], []
    for bit, elements in sorted(by_bit.items()):
        for element in elements:
            if element.get("filter-bit") or _can_filter(bit):
                events.append(_event(element, bit))
            else:
                skipped.append(Skipped("SPE records this bit, but cannot filter on it", element.origin))
    return make_derived_names_unique(events), skipped


def _bit(element: Element, attribute: str) -> int:
    if (bit := element.number(attribute)) > 63:
        raise element.error(f"`{attribute}` runs from 0 to 63")
    return bit


def _can_filter(bit: int) -> bool:
    facts = data.toml("ingest/gator/sets.toml")["spe"]
    return str(bit) in facts["names"] or any(
        low <= bit <= top for low, top in facts["implementation-defined"]
    )


def _event(element: Element, bit: int) -> Event:
    name = data.toml("ingest/gator/sets.toml")["spe"]["names"].get(str(bit))
    return Event(
        name or derive_name(element.get("name"), bit).lower(),
        Encoding(event_filter=1 << (_bit(element, "filter-bit") if element.get("filter-bit") else bit)),
        (element.origin,),
        unit="spe",
        derived=True,
        summary=element.get("name"),
        description=element.get("description"),
    )
