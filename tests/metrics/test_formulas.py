"""The parser, the printer and comparison by value."""

import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen.formats.perf.formulas import MAX_DEPTH, MAX_LENGTH, FormulaError, parse, text_of
from evgen.model import expression
from evgen.model.expression import Choice, Constant, Name, Number, Operation, Query

LEAVES = st.sampled_from(
    [
        *map(Name, ["A.B", "topdown-retiring", "cpu@X.Y,cmask=0x1@k", "INST:u", "e5", "maximum"]),
        *map(Number, ["0", "2", "0.5", "1e9"]),
        Constant("#SMT_on"),
        Query("has_event", "cycles-t"),
    ]
)
TREES = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds(Operation, st.sampled_from(sorted(expression.OPERATIONS)), inner, inner)
        | st.builds(Choice, inner, inner, inner)
    ),
    max_leaves=12,
)


@given(TREES, st.booleans())
def test_a_printed_tree_parses_to_itself(tree, is_threshold):
    assert parse(text_of(tree, is_threshold=is_threshold)) == tree


@given(st.text("ab1.e#@\\,=-+*/<>&|() \n\0é"))
def test_any_text_is_parsed_or_refused(text):
    try:
        tree = parse(text)
    except FormulaError as error:
        assert str(error)
    else:
        assert expression.same_value(parse(text_of(tree)), tree)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("8 - 2 - 1", 5),
        ("8 / 2 * 4", 16),
        ("2 > 1 & 3 > 2", 1),  # Python would take 1 & 3 first
        ("1 | 1 ^ 1", 1),
        ("3 > 2 > 1", 0),  # and would chain these
        ("-2 * 3 + 7 % 4", -3),
        ("1 if 0 else 2 if 1 else 3", 2),
        ("d_ratio(1, 0) + min(2, 3) + max(2, 3)", 5),
        ("1e-3 * 010", 0.01),
    ],
)
def test_precedence_is_perfs(text, result):
    assert expression.value(parse(text), None) == result


@pytest.mark.parametrize(
    "text",
    ["", "a >= b", "a && b", "a b", "a +", "+a", "(a", "a, b", "min(a)", "min(a, b,)", "f(a)", "a[0]",
     "has_event(a + b)", "a if b", "a // b", "a << b", "()", "min(*a, b)", "a ** b", "min"],
)  # fmt: skip
def test_what_perf_cannot_evaluate_is_refused(text):
    with pytest.raises(FormulaError):
        parse(text)


@pytest.mark.parametrize(
    "text", ["a" * (MAX_LENGTH + 1), "(" * 999 + "a" + ")" * 999, "-" * 9999 + "a", "a+" * 9000 + "a"]
)
def test_the_absurd_is_refused(text):
    with pytest.raises(FormulaError, match=f"{MAX_LENGTH}|{MAX_DEPTH}"):
        parse(text)


def test_jevents_understands_what_is_printed(consumers, monkeypatch):
    monkeypatch.syspath_prepend(consumers / "linux/tools/perf/pmu-events")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    import metric

    for text in [
        "a > 1 & b > 2",
        "-a * 1e-3",
        "a / (b / c) - (a - b)",
        r"cpu@a\,cmask=1@ * 010",
        "a < b < c",
    ]:
        theirs = metric.ParsePerfJson(text_of(parse(text))).Simplify().ToPerfJson()
        assert expression.same_value(parse(re.sub(r"\bE\+?", "e", theirs)), parse(text)), theirs


def test_formulas_are_compared_by_value():
    assert expression.same_value(parse("100 * (A / b)"), parse("a * 100 / B"))
    assert not expression.same_value(parse("min(a, b)"), parse("a"))
    assert not expression.same_value(parse("a / 2 if #SMT_on else a"), parse("a / 2"))
    assert expression.same_condition(parse("a > 0.1 & b > 0.2"), parse("b > 0.20 & a > 0.1"))
    assert not expression.same_condition(parse("a > 0.1 & b > 0.2"), parse("a > 0.1 & b > 0.25"))
    assert expression.is_constant(parse("100 * a / a")) and not expression.is_constant(parse("a / b / 1e18"))
