"""Statements and comments, laid out as the kernel's coding style asks."""

import textwrap
from collections.abc import Sequence

from evgen.formats.text import c_comment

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
    lines = [line for each in paragraphs for line in _wrap(each, _COLUMNS - _TAB - len("/*  */"))]
    if len(lines) == 1:
        return f"\t/* {lines[0]} */"
    return "\n".join(["\t/*", *(f"\t * {line}".rstrip() for line in lines), "\t */"])


def opening_comment(banner: Sequence[str]) -> list[str]:
    """The inner lines of a file's first comment. The last, a command to copy, is never broken."""
    *about, command = banner
    lines = []
    for line in about:
        indent = " " * (len(line) - len(line.lstrip()))
        first, *rest = _wrap(line, _COLUMNS - len(" *     ")) or [""]
        lines += [indent + first, *(f"    {each}" for each in rest)]
    return [f" * {line}".rstrip() for line in (*lines, c_comment(command))]


def _wrap(text: str, width: int) -> list[str]:
    lines = textwrap.wrap(c_comment(text), width, break_long_words=False, break_on_hyphens=False)
    return [c_comment(line) for line in lines]  # no line may end in a backslash
