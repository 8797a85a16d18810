"""Statements and comments, laid out as the kernel's coding style asks."""

import textwrap

from evgen.codegen.text import c_comment

_COLUMNS = 100
_TAB = 8


def call(macro: str, first: str, *rest: str, end: str = ";", indent: str = "") -> str:
    """A call of a macro, with continuation lines aligned to the opening parenthesis."""
    tabs, spaces = divmod(len(macro) + 1, _TAB)
    lines = [f"{indent}{macro}({first}"]
    for argument in rest:
        if len(f"{lines[-1]}, {argument}){end}".expandtabs(_TAB)) <= _COLUMNS:
            lines[-1] += f", {argument}"
        else:
            lines[-1] += ","
            lines.append(indent + "\t" * tabs + " " * spaces + argument)
    return "\n".join(lines) + ")" + end


def comment(*paragraphs: str) -> str:
    """A comment inside a table."""
    width = _COLUMNS - _TAB - len("/*  */")
    lines = [
        c_comment(line)
        for each in paragraphs
        for line in textwrap.wrap(c_comment(each), width, break_long_words=False, break_on_hyphens=False)
    ]
    if len(lines) == 1:
        return f"\t/* {lines[0]} */"
    return "\n".join(["\t/*", *(f"\t * {line}".rstrip() for line in lines), "\t */"])
