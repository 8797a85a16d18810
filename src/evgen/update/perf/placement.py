"""Where in a model's files a new event goes: with its nearest kin, in the order that their file keeps."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from evgen.audit.matching.by_name import name_key
from evgen.codegen.perf_json.topics import topic
from evgen.ingest.perf_json import events
from evgen.model import Event, Pmu
from evgen.update.edits import common_length
from evgen.update.perf.file import File
from evgen.update.perf.standard import code_of
from evgen.update.records import place_among, sortedness


class Sibling(NamedTuple):
    file: File
    place: int
    name: str
    unit: str
    code: int


class Placement:
    def __init__(self, files: Sequence[File], standard: Mapping[str, int]) -> None:
        self.siblings = [
            Sibling(file, index, name, unit_of(file, index), standard.get(name) or code_of(file, index) or 0)
            for file in files
            for index in file.events
            for name in [file.name(index)]
        ]
        self._families = sorted({each.name.partition(".")[0] for each in self.siblings})
        self._topics = {file.path.stem for file in files}
        self._ranks = cache(self._ranks_in)
        self._kin: dict[str, dict[str, list[Sibling]]] = {}

    def respelled(self, event: Event) -> Event:
        """The event under the table's word for its family, where Intel has had several."""
        family, dot, rest = event.name.partition(".")
        if not dot or family.upper() in self._families:
            return event
        same = (each for each in self._families if name_key(each) == name_key(family))
        is_second_msr = family.endswith("_1")
        return event if is_second_msr else replace(event, name=f"{next(same, family)}.{rest}")

    def kin(self, pmu: Pmu, event: Event) -> Sibling | None:
        """The entry most like the event, among those that would share its topic in a new table."""
        if event.unit not in self._kin:
            by_topic = self._kin[event.unit] = {}
            for each in self.siblings:
                if each.unit == event.unit:
                    by_topic.setdefault(topic(pmu, replace(event, name=each.name)), []).append(each)
        name, own = event.name.upper(), topic(pmu, event)
        candidates = self._kin[event.unit].get(own, ())
        if not pmu.cpu.is_arm:
            return max(candidates, key=lambda each: common_length(name, each.name), default=None)
        best = max(candidates, key=lambda each: _arm_likeness(event, own, each), default=None)
        is_distant = best and _first_word(best.name) != _first_word(name) and best.file.path.stem != own
        return None if is_distant and own in self._topics else best

    def position(self, file: File, pmu: Pmu, event: Event) -> tuple[int, Any]:
        """The entry after which the event goes, and its rank among other new ones there."""
        by_name, ranks = self._ranks(file, not pmu.cpu.is_arm)
        rank = event.name.upper() if by_name else event.code
        return place_among(ranks, rank) if ranks else len(file.entries) - 1, (rank, event.name)

    def _ranks_in(self, file: File, prefers_names: bool) -> tuple[bool, dict[int, Any]]:
        own = [each for each in self.siblings if each.file is file]
        names, codes = {e.place: e.name for e in own}, {e.place: e.code for e in own}
        lead = sortedness([*names.values()]) - sortedness([*codes.values()])
        return (True, names) if lead > 0 or (lead == 0 and prefers_names) else (False, codes)


def unit_of(file: File, index: int) -> str:
    label = file.entries[index].values.get("Unit")
    return events.unit(label if isinstance(label, str) else None).name


def _arm_likeness(event: Event, topic: str, other: Sibling) -> tuple[int, ...]:
    """Arm's tables group by the last word, such as SPEC or RETIRED, and by the first, such as L1D."""
    ours, theirs = event.name.upper().split("_"), other.name.split("_")
    shared = len(set(ours).intersection(theirs))
    same_end = ours[-1] == theirs[-1] and ours[-1] in ("SPEC", "RETIRED")
    in_topic = other.file.path.stem == topic
    return (
        same_end,
        ("TLB" in event.name) == ("TLB" in other.name),
        ours[0] == theirs[0],
        in_topic,
        shared,
        -abs(other.code - event.code),
    )


def _first_word(name: str) -> str:
    return name.partition("_")[0]
