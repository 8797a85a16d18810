"""The values of C's constant expressions, as gcc works them out on a 64-bit machine."""

import operator
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from tree_sitter import Node

from evgen.formats.c_source import CFile, CompileError, Initializer, excerpt, operands, parse, text
from evgen.system.errors import InputError

MAX_DEPTH = 100  # of operators, parentheses and macros in one value

_LITERAL = re.compile(
    r"([-+]?)(0x[0-9a-f]{1,32}|0b[01]{1,64}|0[0-7]{0,32}|[1-9][0-9]{0,19})(u?l{0,2}|l{1,2}u)"
)
# An escape, or else a line break or a trigraph, which libpfm4's -Werror refuses.
_ESCAPE = re.compile(
    rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]+)|(u[0-9a-fA-F]{4})|\r?\n|(.))|(\n|\?\?[-=/'()!<>])", re.DOTALL
)
_ESCAPED = dict(zip(b"abefnrtv\\'\"?%([{", b"\a\b\x1b\f\n\r\t\v\\'\"?%([{", strict=True))
_BINARY: Mapping[str, Callable[[int, int], int]] = {
    "|": operator.or_,
    "&": operator.and_,
    "^": operator.xor,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
# Slips for `<<`, `>>`, `|` and `&`, which compile all the same.
_TESTS: Mapping[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "||": lambda left, right: bool(left or right),
    "&&": lambda left, right: bool(left and right),
}
_UNARY: Mapping[str, Callable[[int], int]] = {"~": operator.invert, "-": operator.neg, "+": operator.pos}
_CASTS = {"uint64_t": 64, "unsigned long long": 64, "unsigned long": 64, "unsigned int": 32, "unsigned": 32}
_ARRAY_SIZE = re.compile(r"LIBPFM_ARRAY_SIZE\((\w+)\)|sizeof\((\w+)\)/sizeof\((?:\w+_t|\2\[0\]|\*\2)\)")


class _Integer(NamedTuple):
    value: int
    bits: int = 32
    signed: bool = True

    def wrapped(self, value: int) -> "_Integer":
        """The value in this one's type."""
        half = 1 << (self.bits - 1) if self.signed else 0
        return self._replace(value=(value + half) % (1 << self.bits) - half)


class _UnknownValueError(Exception):
    """An expression that evgen cannot work out."""


class _InvalidValueError(Exception):
    """An expression that a compiler refuses."""


class Values:
    """Reads fields of one file. An absent field is zero or empty, as in C."""

    def __init__(self, source: CFile, constants: Mapping[str, int]) -> None:
        """`constants` are the macros of type int that the file takes from elsewhere."""
        self._source = source
        self._named = {
            name: _Integer(value) for name, value in constants.items() if name not in source.macros
        }
        self._seen: dict[bytes | None, int] = {}

    def number(self, entry: Initializer, name: str, bits: int = 64) -> int:
        """The value of an unsigned field that has so many bits."""
        if name not in entry.fields:
            return 0
        node = entry.fields[name].node
        value = self.evaluate(node)
        if not -(1 << (bits - 1)) <= value < 1 << bits:
            raise self._source.broken(node, f"{excerpt(node)} does not fit the {bits} bits of `.{name}`")
        return value % (1 << bits)

    def evaluate(self, node: Node) -> int:
        if (spelling := node.text) not in self._seen:
            try:
                self._seen[spelling] = self._integer(node, 0).value
            except (_InvalidValueError, _UnknownValueError) as error:
                kind = CompileError if isinstance(error, _InvalidValueError) else InputError
                raise kind(self._source.path, str(error), self._source.span(node).line) from None
        return self._seen[spelling]

    def string(self, entry: Initializer, name: str) -> str:
        if name not in entry.fields or text(node := entry.fields[name].node) in ("NULL", "0"):
            return ""
        parts = operands(node) if node.type == "concatenated_string" else [node]
        value = b""
        for part in parts:
            if part.type == "string_literal":
                value += self._unescaped(part)
            elif len(parts) > 1 and text(part) not in self._source.macros:
                raise self._source.broken(part, f"not valid C: a quote in `.{name}` is not escaped")
            else:
                raise self._source.refuse(part, f"expected text in quotes for `.{name}`, not {excerpt(part)}")
        return value.partition(b"\0")[0].decode(errors="replace")

    def _unescaped(self, literal: Node) -> bytes:
        def meaning(match: re.Match[bytes]) -> bytes:
            octal, hexadecimal, universal, letter, forbidden = match.groups()
            if universal:
                return chr(int(universal[1:], 16)).encode(errors="replace")
            byte = int(octal, 8) if octal else int(hexadecimal, 16) if hexadecimal else None
            if forbidden or (letter and letter[0] not in _ESCAPED) or (byte or 0) > 0xFF:
                raise self._source.broken(literal, f"not valid C: {match[0].decode('latin-1')!r} in a string")
            return bytes([_ESCAPED[letter[0]]] if letter else [] if byte is None else [byte])

        return _ESCAPE.sub(meaning, (literal.text or b"").partition(b'"')[2][:-1])

    def _integer(self, node: Node, depth: int) -> _Integer:
        if depth > MAX_DEPTH:
            raise _UnknownValueError(f"a value is nested more than {MAX_DEPTH} deep")
        if node.type == "number_literal":
            return _literal(text(node))
        if node.type == "identifier":
            return self._macro(text(node), depth)
        parts, sign = operands(node), text(node.child_by_field_name("operator"))
        if node.type == "parenthesized_expression":
            return self._integer(parts[0], depth + 1)
        if node.type == "unary_expression" and sign in _UNARY:
            operand = self._integer(parts[0], depth + 1)
            return operand.wrapped(_UNARY[sign](operand.value))
        if node.type == "cast_expression" and (bits := _CASTS.get(" ".join(text(parts[0]).split()))):
            return _Integer(0, bits, False).wrapped(self._integer(parts[1], depth + 1).value)
        if node.type == "binary_expression" and sign in (*_BINARY, *_TESTS, "<<", ">>"):
            return _combine(self._integer(parts[0], depth + 1), sign, self._integer(parts[1], depth + 1))
        return self._array_size(node)

    def _array_size(self, node: Node) -> _Integer:
        match = _ARRAY_SIZE.fullmatch("".join(text(node).split()))
        if not match:
            raise _UnknownValueError(f"evgen cannot work out the value of {excerpt(node)}")
        if not (array := self._source.variables.get(match[1] or match[2])):
            raise _UnknownValueError(f"the file has no array `{match[1] or match[2]}`")
        return _Integer(len(operands(array.body)), 64, False)

    def _macro(self, name: str, depth: int) -> _Integer:
        if name not in self._named:
            definitions = set(self._source.macros.get(name, ()))
            if len(definitions) != 1:
                raise _UnknownValueError(f"evgen does not know the value of `{name}`")
            root = parse(f"int x[] = {{{definitions.pop()}\n}};".encode())
            body = None if root.has_error else operands(operands(root)[0])[-1].child_by_field_name("value")
            values = operands(body) if body else []
            # Without parentheses, its meaning would depend on the operators around each use.
            if len(values) != 1 or values[0].type == "binary_expression":
                raise _UnknownValueError(f"the macro `{name}` is not a number or a value in parentheses")
            self._named[name] = self._integer(values[0], depth + 1)
        return self._named[name]


def _literal(spelling: str) -> _Integer:
    if match := _LITERAL.fullmatch(spelling.lower()):
        sign, digits, suffix = match.groups()
        value = int(digits, 8 if digits[0] == "0" and digits.isdecimal() else 0)
        # It has the first type that holds it. Only `u` makes a decimal number unsigned.
        signs = (False,) if "u" in suffix else (True, False) if digits[0] == "0" else (True,)
        for bits in (64,) if "l" in suffix else (32, 64):
            for signed in signs:
                if value.bit_length() <= (bits - 1 if signed else bits):
                    return _Integer(0, bits, signed).wrapped(-value if sign == "-" else value)
    raise _InvalidValueError(f"not valid C: {spelling[:40]!r} is not an integer of at most 64 bits")


def _combine(left: _Integer, sign: str, right: _Integer) -> _Integer:
    common = max(left, right, key=lambda each: (each.bits, not each.signed))
    if sign in _TESTS:
        return _Integer(
            int(_TESTS[sign](common.wrapped(left.value).value, common.wrapped(right.value).value))
        )
    if sign in _BINARY:
        return common.wrapped(_BINARY[sign](left.value, right.value))
    if not 0 <= right.value < left.bits:
        raise _InvalidValueError(f"a value of {left.bits} bits is shifted by {right.value}")
    return left.wrapped(left.value << right.value if sign == "<<" else left.value >> right.value)
