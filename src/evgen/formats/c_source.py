"""The initialized variables of a C file, with the place of every entry, field and value."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import tree_sitter_c
from tree_sitter import Language, Node, Parser

from evgen.system import inputs
from evgen.system.errors import InputError, unknown

MAX_SOURCE_BYTES = 32 << 20  # libpfm4's largest table has under 1 MiB

_MEMBERS = {
    "arm_entry_t": "name desc equiv code modmsk",
    "intel_x86_entry_t": "name desc equiv cntmsk code numasks flags modmsk modmsk_req ngrp model umasks",
    "intel_x86_umask_t": "uname udesc uequiv ucntmsk ucode ufilters[0] ufilters[1] uflags umodel grpid modhw "
    "umodmsk_req",
    "amd64_entry_t": "name desc umasks code numasks flags modmsk ngrp",
    "amd64_umask_t": "uname udesc ucode uflags grpid",
    "pme_power_entry_t": "pme_name pme_code pme_short_desc pme_long_desc",
}
_DISABLED = re.compile(rb"^[ \t]*#[ \t]*if[ \t]+0\b.*\n(?:(?![ \t]*#).*\n)*[ \t]*#[ \t]*endif", re.MULTILINE)
_DIRECTIVE = re.compile(rb"[ \t]*#[ \t]*(if|el|endif|include|define|undef|pragma)")
# Comments, strings and characters, then a quote that opens none of them.
_QUOTING = re.compile(rb"""/\*.*?(?:\*/|\Z)|//[^\n]*|"(?:\\\r?.|[^"\\\n])*+"|'\\?.'|(")""", re.DOTALL)
_CONDITIONALS = ("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif")


class CompileError(InputError):
    """A fault that also stops a C compiler, unlike a construct that evgen merely cannot follow."""


class Span(NamedTuple):
    """Byte offsets into the file as it is stored, and the 1-based line of the first."""

    start: int
    end: int
    line: int


class Field(NamedTuple):
    span: Span  # from the dot to the end of the value, without the comma
    value: Span
    node: Node  # of the value


class Initializer(NamedTuple):
    span: Span  # from brace to brace, without the comma
    fields: Mapping[str, Field]  # in the file's order


class Variable(NamedTuple):
    name: str
    type: str
    span: Span  # the whole declaration, with its semicolon
    body: Node  # the initializer, from brace to brace


class CFile:
    """One parsed file. Nothing is checked until `check_syntax` is called."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        self.path = path
        self.content = inputs.read_bytes(path, MAX_SOURCE_BYTES) if content is None else content
        # These changes keep every offset. The grammar, unlike a compiler, wants a last line to end.
        code = re.sub(rb"\r(?!\n)", b"\n", self.content) + b"\n" * (not self.content.endswith(b"\n"))
        self._code = without_disabled(code)
        self._line_starts = [0, *(match.end() for match in re.finditer(b"\n", self._code))]
        self._root = parse(self._code)

    def check_syntax(self) -> None:
        node = self._root
        if not node.has_error:
            return
        # After an odd quote the parser reads text as code, and may stumble only many lines later.
        if stray := next((match for match in _QUOTING.finditer(self._code) if match[1]), None):
            line = bisect_right(self._line_starts, stray.start())
            raise CompileError(self.path, "not valid C: a quote is not escaped, or a string not closed", line)
        while child := next((each for each in node.children if each.has_error), None):
            node = child
        if node.is_error and node.child_count and self._root in (node, node.parent):
            node = node.children[-1]  # a whole declaration is lost; the parser got as far as this
        line = self.span(node).line
        if _DIRECTIVE.match(self._code, self._line_starts[line - 1]):
            raise InputError(self.path, "evgen cannot follow a preprocessor directive inside a table", line)
        found = f"`{node.type}` is missing" if node.is_missing else f"unexpected {excerpt(node)}"
        raise self.broken(node, f"not valid C: {found}")

    @cached_property
    def variables(self) -> Mapping[str, Variable]:
        """The file's variables that have an initializer in braces."""
        found: dict[str, Variable] = {}
        for node in self._top_level("declaration"):
            for declarator in node.children_by_field_name("declarator"):
                body = declarator.child_by_field_name("value")
                if body is None or body.type != "initializer_list":
                    continue
                name = _declared_name(declarator)
                if name in found:
                    raise self.refuse(node, f"`{name}` is defined twice")
                found[name] = Variable(name, text(node.child_by_field_name("type")), self.span(node), body)
        return found

    @cached_property
    def macros(self) -> Mapping[str, Sequence[str]]:
        """Each definition of each macro without parameters."""
        found: dict[str, list[str]] = {}
        for node in self._top_level("preproc_def"):
            name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
            found.setdefault(text(name), []).append(text(value))
        return found

    @cached_property
    def functions(self) -> Mapping[str, Node]:
        return {_declared_name(node): node for node in self._top_level("function_definition")}

    def entries(self, array: Variable) -> list[Initializer]:
        """The elements of an array of one of libpfm4's structs."""
        return [self.element(array, node) for node in operands(array.body)]

    def element(self, array: Variable, node: Node) -> Initializer:
        return self.entry(node, _MEMBERS[array.type].split())

    def entry(self, node: Node, members: Sequence[str] = ()) -> Initializer:
        """A struct's initializer. Without `members`, whatever is not `.field = value` is passed over."""
        if node.type != "initializer_list":
            raise self.refuse(node, f"expected an entry in braces, not {excerpt(node)}")
        fields = {}
        for pair in operands(node):
            parts = operands(pair)
            index = text(parts.pop(1)) if len(parts) == 3 and parts[1].type == "subscript_designator" else ""
            if len(parts) != 2 or parts[0].type != "field_designator":
                if members:
                    raise self.refuse(pair, f"expected `.field = value`, not {excerpt(pair)}")
                continue
            name, value = text(operands(parts[0])[-1]) + index.replace(" ", ""), parts[1]
            if members and name not in members:
                raise self.refuse(pair, unknown("field", name[:80], members))
            if members and value.type == "assignment_expression":  # `.a = X .b = Y` parses as one
                raise self.broken(value, f"not valid C: a comma is missing after `.{name}`")
            if members and name in fields:  # libpfm4 is built with -Wextra -Werror
                raise self.broken(pair, f"`.{name}` is set twice in one entry")
            fields[name] = Field(self.span(pair), self.span(value), value)
        return Initializer(self.span(node), fields)

    def span(self, node: Node) -> Span:
        start, end = node.byte_range
        return Span(start, end, bisect_right(self._line_starts, min(start, len(self.content))))

    def broken(self, node: Node, problem: str) -> CompileError:
        return CompileError(self.path, problem, self.span(node).line)

    def refuse(self, node: Node, problem: str) -> InputError:
        return InputError(self.path, problem, self.span(node).line)

    def _top_level(self, kind: str) -> Iterator[Node]:
        pending = self._root.named_children[::-1]
        while pending:
            node = pending.pop()
            if node.type == kind:
                yield node
            elif node.type in _CONDITIONALS:
                pending += node.named_children[::-1]


def without_disabled(code: bytes) -> bytes:
    """The code with blanks for what stands between `#if 0` and `#endif`."""
    return _DISABLED.sub(lambda match: re.sub(rb"[^\n]", b" ", match[0]), code)


def parse(code: bytes) -> Node:
    return Parser(_language()).parse(code).root_node  # threads cannot share a parser


def operands(node: Node) -> list[Node]:
    """A node's children, without punctuation and comments."""
    return [child for child in node.named_children if not child.is_extra]


def descendants(node: Node) -> Iterator[Node]:
    """The node and all below it, in the order of the text."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += node.named_children[::-1]


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def excerpt(node: Node) -> str:
    return repr(" ".join(text(node)[:40].split()))


def _declared_name(node: Node) -> str:
    while inner := node.child_by_field_name("declarator"):
        node = inner
    return text(node)


@cache
def _language() -> Language:
    return Language(tree_sitter_c.language())
