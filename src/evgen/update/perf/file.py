"""One of perf's JSON files under edit, and its habits."""

import json
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from evgen.formats import perf
from evgen.formats.perf import json_file
from evgen.system import inputs
from evgen.update import edits, numbers
from evgen.update.edits import newline_of
from evgen.update.plan import CannotError, Plan
from evgen.update.records import Layout, Member, Records, in_order, usual_order

_NUMBER_KEYS = frozenset({"EventCode", "MSRValue", *perf.TERMS})
_MOST_MODELS = 64


class File:
    def __init__(self, path: Path, empty: bytes | None = None) -> None:
        """`empty` is the content to start from if the file is new."""
        self.path, self.is_new = path, empty is not None
        self.content = empty or inputs.read_bytes(path)
        table = json_file.parse(self.content, path)
        self.entries = table.entries

        def members(index: int) -> list[Member]:
            found = table.members(table.entries[index])
            return [Member(each.key, each.key_span.start, *each.value_span) for each in found]

        spans = [each.span for each in self.entries]
        self.records = Records(
            self.content, newline_of(self.content), self.content.index(b"["), spans, members
        )

    @staticmethod
    def beside(other: "File", name: str) -> "File":
        """A new file, with the other's line ends."""
        if (path := other.path.with_name(name)).exists():
            raise CannotError(f"{name} is not a table")
        return File(path, b"[%s]%s" % ((newline_of(other.content),) * 2))

    def name(self, index: int) -> str:
        """The entry's event in upper case; empty for a metric."""
        values = self.entries[index].values
        return (
            ""
            if "MetricExpr" in values
            else str(values.get("EventName") or values.get("ArchStdEvent") or "").upper()
        )

    @cached_property
    def events(self) -> Sequence[int]:
        return [index for index in range(len(self.entries)) if self.name(index)]

    @property
    def is_for_metrics(self) -> bool:
        return "metric" in self.path.stem.lower()

    def nearest_event(self, index: int) -> int | None:
        middle = bisect_left(self.events, index)
        return min(self.events[max(middle - 1, 0) : middle + 1], key=lambda e: abs(e - index), default=None)

    def set(self, index: int, values: Mapping[str, str | None], order: Sequence[str] = ()) -> None:
        """Change an entry's keys. `order` places those that the file has nowhere."""
        own = self.entries[index].values
        texts = {key: value and self._text(key, value, index) for key, value in values.items()}
        self.records.set(index, texts, self._order([*own], [*dict.fromkeys([*order, *values])]))

    def write(self, values: Mapping[str, str], like: int | None) -> bytes:
        """A new entry, in the style of the entry `like`."""
        model = [] if like is None else [*self.entries[like].values]
        keys = in_order([], values, self._order(model, [*values]))
        return self._layout(like).write({key: self._text(key, values[key], like) for key in keys})

    def save(self, plan: Plan) -> None:
        if self.is_new:
            plan.create(self.path, edits.apply(self.content, self.records.edits()))
        else:
            plan.edit(self.path, self.content, self.records.edits())

    def _layout(self, like: int | None) -> Layout:
        if like is not None:
            return self.records.layout(like)
        line = newline_of(self.content)
        return Layout(line + b" " * 8, line + b" " * 8, line + b" " * 4, lambda key: b'"%s": ' % key.encode())

    @cached_property
    def _orders(self) -> list[tuple[str, ...]]:
        models = self.events or range(len(self.entries))
        return list(dict.fromkeys(tuple(self.entries[index].values) for index in models))

    def _order(self, model: Sequence[str], wanted: Sequence[str]) -> list[str]:
        telling = [order for order in self._orders if len(order) > 2]
        if sum(list(order) == sorted(order) for order in telling) * 2 > len(telling):
            return sorted({*model, *wanted})
        return usual_order([model, *self._orders[:_MOST_MODELS], wanted])

    def _text(self, key: str, value: str, like: int | None) -> str:
        if key in _NUMBER_KEYS:
            own = [] if like is None else _numbers(self.entries[like].values.get(key))
            models = [*own, *self._models.get(key, ())]
            value = ",".join(numbers.like(int(each, 0), models, each) for each in value.split(","))
        return json.dumps(value)

    @cached_property
    def _models(self) -> dict[str, list[str]]:
        found: dict[str, dict[str, None]] = {}
        for entry in self.entries:
            for key in _NUMBER_KEYS.intersection(entry.values):
                found.setdefault(key, {}).update(dict.fromkeys(_numbers(entry.values[key])))
        return {key: list(each)[:_MOST_MODELS] for key, each in found.items()}


def _numbers(value: object) -> list[str]:
    """A bare zero is written so in any base."""
    return [each for each in value.split(",") if each != "0"] if isinstance(value, str) else []
