"""The arrays of a libpfm4 header, under edit."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from evgen.formats.c_source import CFile, Initializer, Variable, text
from evgen.formats.c_values import Values
from evgen.formats.libpfm.intel_encoder import CONSTANTS
from evgen.update import numbers
from evgen.update.edits import Edit, newline_of
from evgen.update.plan import CannotError
from evgen.update.records import Fields, Member, Records, in_order, usual_order

_NUMBER_FIELDS = ("code", "ucode", "cntmsk", "ucntmsk")
_MOST_MODELS = 64


class Array:
    def __init__(self, source: CFile, variable: Variable, newline: bytes) -> None:
        self.variable, self.entries = variable, source.entries(variable)
        self._strings = Values(source, {})
        self._places = {entry.span.start: index for index, entry in enumerate(self.entries)}
        spans = [(entry.span.start, entry.span.end) for entry in self.entries]
        self.records = Records(source.content, newline, variable.body.start_byte, spans, self._members)
        self.name_field, self.text_field, self.alias_field = (
            ("uname", "udesc", "uequiv")
            if variable.type == "intel_x86_umask_t"
            else ("name", "desc", "equiv")
        )
        self.names = [self.string(index, self.name_field).upper() for index in range(len(self.entries))]
        self.by_name = {name: index for index, name in reversed([*enumerate(self.names)])}
        self._taken = set(self.names)

    def index(self, entry: Initializer) -> int:
        return self._places[entry.span.start]

    def string(self, index: int, field: str) -> str:
        return self._strings.string(self.entries[index], field)

    def written(self, index: int, field: str) -> str:
        """The field's C text as it is now; empty if the entry lacks it."""
        found = self.entries[index].fields.get(field)
        return text(found.node) if found else ""

    def check_free(self, name: str) -> None:
        if name.upper() in self._taken:
            raise CannotError("another entry of the table has the name")

    def kept(self) -> list[int]:
        return [index for index in range(len(self.entries)) if index not in self.records.removed]

    def claim(self, name: str) -> None:
        self._taken.add(name.upper())

    def set(self, index: int, values: Mapping[str, str | None], order: Sequence[str] = ()) -> None:
        self.records.set(index, values, usual_order([[*self.entries[index].fields], order, self._order]))

    def number(self, index: int, field: str, value: int, default: str) -> str:
        """The value in the style of this entry's field, else of that field elsewhere."""
        return numbers.like(
            value, [_operand(self.written(index, field)), *self._models.get(field, ())], default
        )

    def write(self, fields: Fields, like: int) -> bytes:
        """A new entry in the style of an old one."""
        order = usual_order([[*self.entries[like].fields], self._order, [*fields]])
        styled = {key: self._styled(key, fields[key], like) for key in in_order([], fields, order)}
        return self.records.layout(like).write(styled)

    def insert(self, after: int, fields: Fields, rank: tuple[int, str]) -> None:
        self.claim(fields[self.name_field].strip('"'))
        self.records.insert(after, self.write(fields, max(after, 0)), rank)

    def edits(self) -> Iterator[Edit]:
        return self.records.edits()

    def _styled(self, field: str, value: str, like: int) -> str:
        literal = numbers.LITERAL.fullmatch(value) if field in _NUMBER_FIELDS else None
        return self.number(like, field, int(literal[1], 16), value) if literal and literal[1] else value

    def _members(self, index: int) -> list[Member]:
        fields = self.entries[index].fields
        return [
            Member(key, each.span.start, each.value.start, each.value.end) for key, each in fields.items()
        ]

    @cached_property
    def _order(self) -> list[str]:
        return usual_order([*entry.fields] for entry in self.entries)

    @cached_property
    def _models(self) -> dict[str, list[str]]:
        indexes = range(len(self.entries))
        return {
            field: list(dict.fromkeys(_operand(self.written(index, field)) for index in indexes))[
                :_MOST_MODELS
            ]
            for field in _NUMBER_FIELDS
        }


class Arrays:
    """All the arrays of a header that an update has looked at."""

    def __init__(self, source: CFile) -> None:
        self.source, self.newline = source, newline_of(source.content)
        self._values = Values(source, CONSTANTS)
        self._open: dict[str, Array] = {}
        self.additions: list[Edit] = []  # whole new arrays

    def __getitem__(self, name: str) -> Array:
        if name not in self._open:
            self._open[name] = Array(self.source, self.source.variables[name], self.newline)
        return self._open[name]

    def number(self, array: Array, index: int, field: str) -> int:
        return self._values.number(array.entries[index], field)

    def edits(self) -> list[Edit]:
        return [*self.additions, *(edit for array in self._open.values() for edit in array.edits())]


def _operand(expression: str) -> str:
    return expression.partition("|")[0]


def with_flag(expression: str, flag: str, wanted: bool = True) -> str | None:
    """An OR of macros with or without one of them; None if nothing is left."""
    flags = [each.strip() for each in expression.split("|") if each.strip() not in ("", "0")]
    if (flag in flags) == wanted:
        return expression or None
    if wanted:
        return f"{expression} | {flag}" if flags else flag
    if "(" in expression:
        raise CannotError("evgen cannot follow the entry's flags")
    return " | ".join(each for each in flags if each != flag) or None
