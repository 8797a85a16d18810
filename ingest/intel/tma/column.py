"""One model's formulas in a sheet, with auxiliary rows written out and the model's parameters settled."""

import re
from collections.abc import Container, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import islice
from typing import Any

from evgen.formats.perf.formulas import FormulaError, parse
from evgen.ingest.intel.tma.events import FACTS, spelled
from evgen.ingest.intel.tma.sheet import Row, Sheet
from evgen.model.expression import OPERATIONS, Choice, Constant, Expression, Name, Number, Operation, leaves
from evgen.system import data

ZERO = Number("0")
_CHILDREN = "#children."
_MAX_NESTING = 20
_MAX_LEAVES = 300
# What the sheets write and perf's grammar lacks.
_IDIOMS = (
    (re.compile(r"##"), _CHILDREN),
    (re.compile(r"\b([A-Z][\w.]*+)(\s*\*\s*(?:min\s*\(\s*)?)\$PEBS"), r"\1\2\1:retire_latency"),
    (re.compile(r'"([\w.]+)/Match=(\w+)([\w:]*)"'), r"\1:opc=\2\3"),
)


class Column:
    def __init__(self, sheet: Sheet, core: Mapping[str, Any], unit: str, events: Container[str]) -> None:
        self._core, self._unit, self._events = core, unit, events
        self._is_server = core["column"] in sheet.servers
        self._headings = _lineage(sheet, core)
        self._parameters = data.toml(FACTS)["parameters"]
        self._rows = {row.name: row for row in sheet.rows}
        self._children: dict[str | None, list[Row]] = {}
        for row in sheet.rows:
            self._children.setdefault(row.parent, []).append(row)
        self._done: dict[int, Expression | None] = {}
        self._thresholds: dict[int, Expression | None] = {}
        self._open: list[int] = []

    def name(self, row: Row) -> str:
        """As perf knows the row."""
        name = self._core.get("names", {}).get(row.name, row.name)
        return "_".join(["tma", *([] if row.level else row.key.split(".")), name]).lower()

    def formula(self, row: Row) -> Expression | None:
        """None where the model does not have the row. Raises FormulaError."""
        if row.line not in self._done:
            if row.line in self._open or len(self._open) > _MAX_NESTING:
                raise FormulaError(f"{row.name} is defined in terms of itself, or too many rows deep")
            self._open.append(row.line)
            try:
                tree = self.translated(self._cell(row))
            finally:
                self._open.pop()
            self._done[row.line] = _limited(tree, row)
        return self._done[row.line]

    def _cell(self, row: Row) -> str:
        return next(filter(None, (row.cells[each] for each in self._headings)), "#NA")

    def translated(self, text: str) -> Expression | None:
        return self._expand(_parsed(text))

    def threshold(self, row: Row) -> Expression | None:
        """`> 0.1 & P` holds where the row's value is above 0.1 and its parent's threshold holds."""
        if row.line not in self._thresholds:
            self._thresholds[row.line] = _limited(self._threshold(row), row)
        return self._thresholds[row.line]

    def _threshold(self, row: Row) -> Expression | None:
        text = row.cells["Threshold"].partition(";")[0].strip()
        if text.startswith("(") and text.endswith(")"):
            text = text[1:-1]
        if not text:
            return None
        first, *rest = (each.strip() for each in re.split(r"([&|])", text))
        tree = self._condition(first, row)
        for sign, part in zip(rest[::2], rest[1::2], strict=True):
            other = self._condition(part, row)
            tree = Operation(sign, tree, other) if tree and other else tree or other
        return tree

    def _condition(self, text: str, row: Row) -> Expression | None:
        if text[:1] in ("<", ">"):
            own = self.formula(row) if row.is_auxiliary else Name(self.name(row))
            limit = self.translated(text[1:])
            return Operation(text[0], own, limit) if own and limit else None
        other = self._rows.get(row.parent or "" if text == "P" else text)
        if other is None or other.line == row.line or len(self._open) > _MAX_NESTING:
            raise FormulaError(f"cannot read {text!r} in the threshold")
        if not self.formula(other):
            return None
        self._open.append(0)
        try:
            return self.threshold(other)
        finally:
            self._open.pop()

    def _expand(self, tree: Expression) -> Expression | None:
        if isinstance(tree, Operation):
            left, right = self._expand(tree.left), self._expand(tree.right)
            return _folded(tree.operator, left, right) if left and right else None
        if isinstance(tree, Choice):
            # A parameter that the model lacks, such as SMT, is off.
            test = self._expand(tree.test) or ZERO
            if isinstance(test, Number):
                return self._expand(tree.then if float(test.text) else tree.otherwise)
            then, otherwise = self._expand(tree.then), self._expand(tree.otherwise)
            return Choice(then, test, otherwise or ZERO) if then else otherwise
        return self._named(tree.text) if isinstance(tree, Name | Constant) else tree

    def _named(self, text: str) -> Expression | None:
        if text == "#NA":
            return None
        if text.startswith(_CHILDREN):
            children = self._children.get(text.removeprefix(_CHILDREN))
            if not children:
                raise FormulaError(f"no row has the parent {text.removeprefix(_CHILDREN)}")
            present: list[Expression] = [Name(self.name(each)) for each in children if self.formula(each)]
            return reduce(lambda x, y: Operation("+", x, y), present) if present else None
        row = self._rows.get(text) or self._rows.get(text.removeprefix("#"))
        if text in self._parameters:
            return None if row and self._cell(row) == "#NA" else parse(self._parameters[text])
        if row is None:
            if text.startswith("#"):
                raise FormulaError(f"no row defines {text}")
            name, colon, suffixes = text.partition(":")
            if name not in self._events:  # `_PS` asks for precise sampling, which counting does without
                name = name.removesuffix("_PS")
            return Name(spelled(name + colon + suffixes, self._unit, self._is_server))
        formula = self.formula(row)
        if row.is_auxiliary:
            return formula
        # A node that the model's tree lacks has no share of the slots.
        return Name(self.name(row)) if formula else ZERO if row.level else None


@lru_cache(maxsize=1 << 12)
def _parsed(text: str) -> Expression:
    for idiom, replacement in _IDIOMS:
        text = idiom.sub(replacement, text)
    return parse(text)


def _limited(tree: Expression | None, row: Row) -> Expression | None:
    """Rows that each use the last one twice double in size. The limit also bounds the depth."""
    if tree and next(islice(leaves(tree), _MAX_LEAVES, None), None):
        raise FormulaError(f"{row.name} has more than {_MAX_LEAVES} operands when written out")
    return tree


def _lineage(sheet: Sheet, core: Mapping[str, Any]) -> Sequence[str]:
    """The columns that an empty cell inherits from: the older models', but a client's from no server's."""
    own = core["column"]
    if not core.get("inherits", True):
        return [own]
    older = sheet.models[sheet.models.index(own) :]
    return [
        each
        for each in older
        if (own in sheet.servers or each not in sheet.servers) and each not in core.get("skips", ())
    ]


def _folded(operator: str, left: Expression, right: Expression) -> Expression:
    """Without the terms that are zero, whose events would only take up counters."""
    if operator in ("<", ">", "min", "max") and isinstance(left, Number) and isinstance(right, Number):
        # jevents.py cannot fold these itself.
        return Number(repr(OPERATIONS[operator](float(left.text), float(right.text))).removesuffix(".0"))
    if (left == ZERO and operator in "*/") or (right == ZERO and operator == "*"):
        return ZERO
    if right == ZERO and operator in "+-":
        return left
    return right if left == ZERO and operator == "+" else Operation(operator, left, right)
