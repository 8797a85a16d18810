"""Edits an array of records, be they JSON objects or C initializers, in the style of those that it has."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from evgen.update.commas import FRONT, CommaList, Span, space_before
from evgen.update.edits import Edit

Fields = Mapping[str, str]  # key -> its value, as the file would spell it


class Member(NamedTuple):
    key: str
    start: int  # of the key
    value: int
    end: int


class Layout(NamedTuple):
    """The blank space and the punctuation of one record."""

    opening: bytes
    between: bytes
    closing: bytes  # with the comma after the last member, if there is one
    label: Callable[[str], bytes]  # a member up to its value

    def write(self, fields: Fields) -> bytes:
        members = (self.label(key) + value.encode() for key, value in fields.items())
        return b"{" + self.opening + (b"," + self.between).join(members) + self.closing + b"}"


class Records:
    """Collects changes to one array. Nothing is worked out until `edits` is called."""

    def __init__(
        self,
        content: bytes,
        newline: bytes,
        opener: int,
        spans: Sequence[Span],
        members: Callable[[int], Sequence[Member]],
    ) -> None:
        self._content, self._spans, self.members = content, spans, cache(members)
        self._list = CommaList(content, opener, spans, newline + b"    ")
        self._values: dict[int, dict[str, str | None]] = {}
        self._orders: dict[int, Sequence[str]] = {}
        self.removed: set[int] = set()
        self._inserted: dict[int, list[tuple[Any, bytes]]] = {}

    def fields(self, index: int) -> dict[str, str]:
        """The record as it will be."""
        old = {each.key: self._content[each.value : each.end].decode() for each in self.members(index)}
        return {key: value for key, value in (old | self._values.get(index, {})).items() if value is not None}

    def set(self, index: int, values: Mapping[str, str | None], order: Sequence[str] = ()) -> None:
        """None removes a member. `order` is the usual order of keys, and so places a new one."""
        self._values.setdefault(index, {}).update(values)
        self._orders[index] = order or self._orders.get(index, ())

    def remove(self, index: int) -> None:
        self.removed.add(index)

    def insert(self, after: int, record: bytes, rank: Any = 0) -> None:
        """Records that follow the same one are sorted by `rank`."""
        self._inserted.setdefault(after, []).append((rank, record))

    @property
    def growth(self) -> int:
        return sum(map(len, self._inserted.values())) - len(self.removed)

    def layout(self, index: int) -> Layout:
        content, end, members = self._content, self._spans[index][1], self.members(index)
        inner = self._inner(index)
        closing = b"," * inner.has_final_comma + space_before(content, end - 1)
        labels = {each.key: content[each.start : each.value] for each in members}
        opening = space_before(content, members[0].start)
        return Layout(opening, inner.spacing(len(members) - 1), closing, lambda key: _label(key, labels))

    def edits(self) -> Iterator[Edit]:
        for index in self._values.keys() - self.removed:
            yield from self._member_edits(index)
        inserted = {
            after: [record for _, record in sorted(records, key=lambda each: each[0])]
            for after, records in self._inserted.items()
        }
        if self.removed or inserted:
            yield from self._list.edits(self.removed, inserted)

    def _inner(self, index: int) -> CommaList:
        spans = [(each.start, each.end) for each in self.members(index)]
        return CommaList(self._content, self._spans[index][0], spans)

    def _member_edits(self, index: int) -> Iterator[Edit]:
        members, values, label = self.members(index), self._values[index], self.layout(index).label
        places = {each.key: place for place, each in enumerate(members)}
        removed = [place for place, each in enumerate(members) if values.get(each.key, "") is None]
        inserted: dict[int, list[bytes]] = {}
        after = FRONT
        for key in in_order([*places], values, self._orders[index]):
            after, value = places.get(key, after), values.get(key)
            if value is not None and key in places:
                yield Edit(members[after].value, members[after].end, value.encode())
            elif value is not None:
                inserted.setdefault(after, []).append(label(key) + value.encode())
        yield from self._inner(index).edits(removed, inserted)


def in_order(present: Sequence[str], wanted: Iterable[str], order: Sequence[str]) -> list[str]:
    """`present`, with each wanted key after the nearest one that precedes it in `order`, or at the end."""
    keys = list(present)
    for key in sorted(set(wanted) - set(keys), key=lambda each: (_index(order, each), each)):
        earlier = [each for each in order[: _index(order, key)] if each in keys]
        keys.insert(len(keys) if key not in order else keys.index(earlier[-1]) + 1 if earlier else 0, key)
    return keys


def usual_order(orders: Iterable[Sequence[str]]) -> list[str]:
    """One order of keys that agrees with all the given ones as far as it can; the first counts most."""
    keys: list[str] = []
    for order in dict.fromkeys(map(tuple, orders)):
        keys = in_order(keys, order, order)
    return keys


class Ranking:
    """The ranks of records, such as their names or numbers, by index."""

    def __init__(self, ranks: Mapping[int, Any]) -> None:
        self._sorted = sorted((rank, index) for index, rank in ranks.items())

    def place(self, rank: Any) -> int:
        """The record after which a new one goes: the one that ranks just below it."""
        if below := bisect_right(self._sorted, rank, key=lambda each: each[0]):
            return self._sorted[below - 1][1]
        return self._sorted[0][1] - 1 if self._sorted else FRONT


def sortedness(ranks: Sequence[Any]) -> int:
    return sum(one <= other for one, other in pairwise(ranks))


def _index(order: Sequence[str], key: str) -> int:
    return order.index(key) if key in order else len(order)


def _label(key: str, labels: Mapping[str, bytes]) -> bytes:
    if key in labels:
        return labels[key]
    model = min(labels.values(), key=lambda each: -len(re.sub(rb"\S", b"", each)))
    match = re.fullmatch(rb'(["\.])\w+("?)(\s*)([:=])(\s*)', model)
    if not match:
        return (b'"%s": ' if model.startswith(b'"') else b".%s = ") % key.encode()
    name, sign = match[1] + key.encode() + match[2], match[4]
    padded = [each for each in labels.values() if len(each) == len(model)]
    if len(match[3]) > 1 and len(padded) > 1:  # the signs stand in one column
        return name.ljust(match.start(4)) + sign + match[5]
    if len(match[5]) > 1 and len(padded) > 1:  # the values do
        return (name + match[3] + sign + b" ").ljust(len(model))
    return name + match[3][:1] + sign + match[5][:1]
