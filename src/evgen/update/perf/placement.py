"""Where in a model's files a new event goes: with its nearest kin, in the order that their file keeps."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from msgspec.structs import replace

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
        self._ranks = cache(self._ranks_in)
        self._kin: dict[str, dict[str, list[Sibling]]] = {}

    def kin(self, pmu: Pmu, event: Event) -> Sibling | None:
        """The entry most like the event, among those that would share its topic in a new table."""
        if event.unit not in self._kin:
            by_topic = self._kin[event.unit] = {}
            for each in self.siblings:
                if each.unit == event.unit:
                    by_topic.setdefault(topic(pmu, replace(event, name=each.name)), []).append(each)
        name = event.name.upper()
        candidates = self._kin[event.unit].get(topic(pmu, event), ())
        if pmu.cpu.is_arm:
            words = set(name.split("_"))
            return max(
                candidates,
                key=lambda each: (_arm_likeness(name, words, each.name), -abs(each.code - event.code)),
                default=None,
            )
        return max(candidates, key=lambda each: common_length(name, each.name), default=None)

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


def _arm_likeness(name: str, words: set[str], other: str) -> tuple[bool, int]:
    """Arm's tables group by the last word (SPEC, RETIRED) as often as by the first."""
    return name.partition("_")[0] == other.partition("_")[0], len(words.intersection(other.split("_")))
