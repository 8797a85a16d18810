"""Parses and prints formulas in perf's syntax (tools/perf/util/expr.l and expr.y).

With its comparisons written as shifts, perf's grammar is a part of Python's, precedence included. So the
tokens are perf's and the parser is `ast`'s. It sees placeholders and operators only, and nothing is run.
"""

import ast
import re
from decimal import Decimal
from functools import lru_cache

from evgen.model.expression import Choice, Constant, Expression, Leaf, Name, Number, Operation, Query

MAX_LENGTH = 20_000
MAX_DEPTH = 150

FUNCTIONS = frozenset({"min", "max", "d_ratio"})
QUERIES = frozenset({"source_count", "aggr_nr", "has_event", "strcmp_cpuid_str"})

# jevents.py escapes a bare `=` inside a name, so one may stand there.
_TOKEN = re.compile(
    r"(?P<number>(?:\d++\.?\d*+|\.\d++)(?:e-?\d{1,3})?+(?![\w.:@?\\]))"
    r"|(?P<name>(?:[\w.:@?]|\\[-,=])(?:[\w.:@?=]|\\[-,=])*+)"
    r"|(?P<constant>#[\w.]+)|(?P<sign>[-+*/%|^&<>(),])|(?P<stray>\S)",
    re.ASCII,
)
_PLAIN_NUMBER = re.compile(r"(?:0|[1-9]\d*)(?:\.\d+)?(?:e\d+)?")
_OPERATORS: dict[type, str] = {
    ast.BitOr: "|", ast.BitXor: "^", ast.BitAnd: "&", ast.LShift: "<", ast.RShift: ">",
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%",
}  # fmt: skip
_PRECEDENCE = {"|": 1, "^": 2, "&": 3, "<": 4, ">": 4, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
_ESCAPES = str.maketrans({each: f"\\{each}" for each in "-,="})
_TOO_DEEP = f"the formula is more than {MAX_DEPTH} operations deep"
_MALFORMED = "the formula's operators, operands and parentheses do not fit together"


class FormulaError(ValueError):
    """Text that is no formula, or one that perf could not evaluate."""


@lru_cache(maxsize=1 << 12)  # related models share most of their formulas
def parse(text: str) -> Expression:
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"the formula is longer than {MAX_LENGTH} characters")
    operands: dict[str, Leaf] = {}
    words = []
    for token in _TOKEN.finditer(text):
        word, kind = token[0], token.lastgroup
        if kind == "stray":
            example = ", so `>=` would mean `>`" if word == "=" else ""
            raise FormulaError(f"perf ignores {word!r} in a formula{example}")
        if kind == "sign":
            word = word * 2 if word in "<>" else word
        elif word not in ("if", "else") and word not in FUNCTIONS and word not in QUERIES:
            leaf = Number(word) if kind == "number" else Constant(word) if kind == "constant" else None
            operands[f"v{len(operands)}"] = leaf or Name(word.replace("\\", ""))
            word = f"v{len(operands) - 1}"
        words.append(word)
    source = " ".join(words)
    if ", )" in source:  # Python allows a last comma
        raise FormulaError(_MALFORMED)
    try:
        return _tree(ast.parse(source, mode="eval").body, operands, MAX_DEPTH)
    except SyntaxError as error:
        raise FormulaError(_TOO_DEEP if "nested" in error.msg else _MALFORMED) from None
    except (RecursionError, MemoryError):
        raise FormulaError(_TOO_DEEP) from None


def _tree(node: ast.expr, operands: dict[str, Leaf], room: int) -> Expression:
    if not room:
        raise FormulaError(_TOO_DEEP)
    room -= 1
    match node:
        case ast.Name(id=word) if word in operands:
            return operands[word]
        case ast.BinOp(left, sign, right):
            return Operation(
                _OPERATORS[type(sign)], _tree(left, operands, room), _tree(right, operands, room)
            )
        case ast.UnaryOp(ast.USub(), operand):  # jevents.py cannot negate an event
            return Operation("-", Number("0"), _tree(operand, operands, room))
        case ast.IfExp(test, then, otherwise):
            return Choice(*(_tree(each, operands, room) for each in (then, test, otherwise)))
        case ast.Call(ast.Name(id=word), [left, right], []) if word in FUNCTIONS:
            return Operation(word, _tree(left, operands, room), _tree(right, operands, room))
        case ast.Call(ast.Name(id=word), [ast.Name(id=only)], []) if word in QUERIES:
            if isinstance(name := operands.get(only), Name):
                return Query(word, name.text)
    raise FormulaError(_MALFORMED)


@lru_cache(maxsize=1 << 12)
def text_of(tree: Expression, *, is_threshold: bool = False) -> str:
    """jevents.py reads a `MetricExpr` with Python's precedence, so comparisons there get parentheses."""

    def printed(node: Expression, floor: int) -> str:
        if isinstance(node, Operation):
            if node.operator in FUNCTIONS:
                return f"{node.operator}({printed(node.left, 1)}, {printed(node.right, 1)})"
            level = _PRECEDENCE[node.operator]
            inner = level if is_threshold or level > _PRECEDENCE["<"] else _PRECEDENCE["+"]
            text = f"{printed(node.left, inner)} {node.operator} {printed(node.right, max(inner, level + 1))}"
            return f"({text})" if level < floor else text
        if isinstance(node, Choice):
            text = f"{printed(node.then, 1)} if {printed(node.test, 1)} else {printed(node.otherwise, 1)}"
            return f"({text})" if floor else text
        return _leaf_text(node)

    return printed(tree, 0)


def _leaf_text(leaf: Leaf) -> str:
    if isinstance(leaf, Name):
        return leaf.text.translate(_ESCAPES)
    if isinstance(leaf, Query):
        return f"{leaf.function}({leaf.text.translate(_ESCAPES)})"
    if isinstance(leaf, Number) and not _PLAIN_NUMBER.fullmatch(leaf.text):
        return format(Decimal(leaf.text), "f")  # jevents.py stops at `010` and at `1e-3`
    return leaf.text
