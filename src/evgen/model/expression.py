"""A metric's formula as a tree."""

import math
import operator
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import product

from evgen.system.records import Record


class Number(Record, frozen=True):
    text: str


class Name(Record, frozen=True):
    """An event or a metric, without perf's backslashes: `cpu@INST_RETIRED.ANY,cmask=1@k`."""

    text: str


class Constant(Record, frozen=True):
    """A fact about the machine, such as `#slots`."""

    text: str


class Query(Record, frozen=True):
    """A function of a name rather than of a count, such as `has_event`."""

    function: str
    text: str


class Operation(Record, frozen=True):
    """An operator or a function of two values."""

    operator: str
    left: "Expression"
    right: "Expression"


class Choice(Record, frozen=True):
    then: "Expression"
    test: "Expression"
    otherwise: "Expression"


Leaf = Number | Name | Constant | Query
Expression = Leaf | Operation | Choice

OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda x, y: x / y if y else math.nan,
    "%": lambda x, y: math.fmod(int(x), int(y)) if math.isfinite(x + y) and int(y) else math.nan,
    "<": lambda x, y: float(x < y),
    ">": lambda x, y: float(x > y),
    "&": lambda x, y: float(bool(x and y)),
    "|": lambda x, y: float(bool(x or y)),
    "^": lambda x, y: float(bool(x) != bool(y)),
    "min": lambda x, y: x if x < y else y,
    "max": lambda x, y: x if x > y else y,
    "d_ratio": lambda x, y: x / y if y else 0.0,
}
TRIALS = 32


def leaves(tree: Expression) -> Iterator[Leaf]:
    """From left to right."""
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, Operation):
            pending += node.right, node.left
        elif isinstance(node, Choice):
            pending += node.otherwise, node.test, node.then
        else:
            yield node


def substituted(tree: Expression, change: Callable[[Leaf], Expression]) -> Expression:
    if isinstance(tree, Operation):
        return Operation(tree.operator, substituted(tree.left, change), substituted(tree.right, change))
    if isinstance(tree, Choice):
        return Choice(*(substituted(each, change) for each in (tree.then, tree.test, tree.otherwise)))
    return change(tree)


def value(tree: Expression, given: Callable[[Name | Constant | Query], float]) -> float:
    """As perf computes it."""
    if isinstance(tree, Operation):
        return OPERATIONS[tree.operator](value(tree.left, given), value(tree.right, given))
    if isinstance(tree, Choice):
        return value(tree.then if value(tree.test, given) else tree.otherwise, given)
    return float(tree.text) if isinstance(tree, Number) else given(tree)


def samples(tree: Expression) -> list[float]:
    """Its values on made-up counts, which depend only on each name and are the same in every run."""
    return [value(tree, partial(made_up, trial)) for trial in range(TRIALS)]


def same_value(first: Expression, second: Expression) -> bool:
    return all(map(close, samples(first), samples(second)))


def same_condition(first: Expression, second: Expression) -> bool:
    """For thresholds, which made-up counts would exceed: each name is tried on both sides of each number."""
    found = {*leaves(first), *leaves(second)}
    limits = {
        float(each.text) * factor for each in found if isinstance(each, Number) for factor in (0.999, 1.001)
    }
    names = {each.text.lower() for each in found if not isinstance(each, Number)}

    def given(name: str, limit: float, others: float, leaf: Name | Constant | Query) -> float:
        return limit if leaf.text.lower() == name else others

    cases = (partial(given, *each) for each in product(names, limits, (-1e9, 1e9)))
    return first == second or all(close(value(first, each), value(second, each)) for each in cases)


def close(x: float, y: float) -> bool:
    return math.isclose(x, y, rel_tol=1e-9, abs_tol=1e-12) or (math.isnan(x) and math.isnan(y))


def is_constant(tree: Expression) -> bool:
    """Whether counts go in and make no difference, as in `A / A`. A branch is never judged."""
    counts = any(isinstance(each, Name) for each in leaves(tree))
    if not counts or _branches(tree):
        return False
    first, *rest = samples(tree)
    return all(math.isclose(first, each, rel_tol=1e-9) for each in rest)


def _branches(tree: Expression) -> bool:
    if isinstance(tree, Operation):
        return (
            tree.operator not in ("+", "-", "*", "/", "d_ratio")
            or _branches(tree.left)
            or _branches(tree.right)
        )
    return isinstance(tree, Choice)


@lru_cache(maxsize=1 << 15)
def made_up(trial: int, leaf: Name | Constant | Query) -> float:
    """Counts lie close together in some trials and decades apart in others, so `min` takes each arm."""
    import hashlib  # here, as it loads OpenSSL

    digest = hashlib.blake2b(f"{trial} {leaf!r}".lower().encode(), digest_size=6).digest()
    draw = int.from_bytes(digest) / (1 << 48)
    if not isinstance(leaf, Name):
        return float(int(draw * 3))  # often zero, so that both arms of a choice are taken
    return 1e9 * math.pow(1e-6 if trial % 2 else 4, draw)
