"""Where in a model's files a new event goes: with its nearest kin, in the order that their file keeps."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from msgspec.structs import replace

from evgen.codegen.perf_json import topic
from evgen.formats import perf
from evgen.model import Cpu, Event, Pmu
from evgen.update.perf.file import File
from evgen.update.perf.standard import code_of
from evgen.update.records import Ranking, sortedness
from evgen.vendors import vendor_of

_NEAREST = 128  # entries on each side of an Arm event's number, among which its kin is sought


class Sibling(NamedTuple):
    file: File
    place: int
    name: str
    unit: str
    code: int


class _Topic:
    """The entries that would share one file in a new table."""

    def __init__(self, siblings: Sequence[Sibling]) -> None:
        self._by_code = sorted(siblings, key=lambda each: each.code)
        self._by_prefix = {
            each.name[:length]: each for each in reversed(siblings) for length in range(len(each.name) + 1)
        }

    def by_name(self, name: str) -> Sibling:
        """The first of those whose names start most like this one."""
        prefixes = (name[:length] for length in range(len(name), -1, -1))
        return next(self._by_prefix[each] for each in prefixes if each in self._by_prefix)

    def near(self, code: int) -> Sequence[Sibling]:
        middle = bisect_left(self._by_code, code, key=lambda each: each.code)
        return self._by_code[max(middle - _NEAREST, 0) : middle + _NEAREST]


class Placement:
    def __init__(self, files: Sequence[File], standard: Mapping[str, int], cpu: Cpu) -> None:
        self.siblings = [
            Sibling(file, index, name, unit_of(file, index), standard.get(name) or code_of(file, index) or 0)
            for file in files
            for index in file.events
            for name in [file.name(index)]
        ]
        self._name_key = vendor_of(cpu).name_key
        self._families = {each.name.partition(".")[0] for each in self.siblings}
        self._spellings = {self._name_key(each): each for each in sorted(self._families, reverse=True)}
        self._topics = {file.path.stem for file in files}
        self._ranks = cache(self._ranks_in)
        self._kin: dict[str, dict[str, _Topic]] = {}

    def respelled(self, event: Event) -> Event:
        """The event under the table's word for its family, where Intel has had several."""
        family, dot, rest = event.name.partition(".")
        is_second_msr = family.endswith("_1")
        if not dot or family.upper() in self._families or is_second_msr:
            return event
        return replace(event, name=f"{self._spellings.get(self._name_key(family), family)}.{rest}")

    def kin(self, pmu: Pmu, event: Event) -> Sibling | None:
        """The entry most like the event, among those that would share its topic in a new table."""
        if event.unit not in self._kin:
            by_topic: dict[str, list[Sibling]] = {}
            for each in self.siblings:
                if each.unit == event.unit:
                    by_topic.setdefault(topic(pmu, replace(event, name=each.name)), []).append(each)
            self._kin[event.unit] = {name: _Topic(siblings) for name, siblings in by_topic.items()}
        name, own = event.name.upper(), topic(pmu, event)
        if (candidates := self._kin[event.unit].get(own)) is None:
            return None
        if not vendor_of(pmu.cpu).by_number:
            return candidates.by_name(name)
        best = max(candidates.near(event.code), key=lambda each: _likeness(event, own, each))
        is_distant = _first_word(best.name) != _first_word(name) and best.file.path.stem != own
        return None if is_distant and own in self._topics else best

    def position(self, file: File, pmu: Pmu, event: Event) -> tuple[int, Any]:
        """The entry after which the event goes, and its rank among other new ones there."""
        by_name, ranking = self._ranks(file, not vendor_of(pmu.cpu).by_number)
        rank = event.name.upper() if by_name else event.code
        return ranking.place(rank) if file.events else len(file.entries) - 1, (rank, event.name)

    def _ranks_in(self, file: File, prefers_names: bool) -> tuple[bool, Ranking]:
        own = [each for each in self.siblings if each.file is file]
        names, codes = {e.place: e.name for e in own}, {e.place: e.code for e in own}
        lead = sortedness([*names.values()]) - sortedness([*codes.values()])
        by_name = lead > 0 or (lead == 0 and prefers_names)
        return by_name, Ranking(names if by_name else codes)


def unit_of(file: File, index: int) -> str:
    label = file.entries[index].values.get("Unit")
    return perf.unit_of(label if isinstance(label, str) else None).name


def _likeness(event: Event, topic: str, other: Sibling) -> tuple[int, ...]:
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
