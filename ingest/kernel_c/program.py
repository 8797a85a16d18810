"""A driver's files, taken together: their variables, functions and macros, and what refers to what."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from evgen.formats import c_source
from evgen.formats.c_source import CFile, CompileError, operands
from evgen.formats.c_values import Values
from evgen.formats.kernel import MAX_BYTES
from evgen.ingest.kernel_c import macros
from evgen.ingest.kernel_c.macros import Macro, MacroError, blank
from evgen.model.diagnostic import Diagnostic, Place
from evgen.system import data, inputs
from evgen.system.errors import InputError

FACTS = "ingest/kernel_c/linux.toml"

# The grammar knows neither Linux's attributes, nor macros that take members or stand for definitions.
_FOREIGN = re.compile(
    r"\b__(?:read_mostly|init\w*|ro_after_init|always_inline|maybe_unused|used)\b|(?<=X86_CONFIG\()[^();]*+"
)
_STATEMENT = re.compile(r"^[ \t]*+([A-Z_]\w*+)(?=[ \t]*\()|[{}]", re.MULTILINE)
_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*")


class Call(NamedTuple):
    """A macro's use outside any braces."""

    place: Place
    name: str
    arguments: Sequence[str]


class File:
    def __init__(self, path: Path) -> None:
        self.path = path
        content = inputs.read_bytes(path, MAX_BYTES).removeprefix(b"\xef\xbb\xbf")
        # Latin-1 keeps a character's offset that of its byte.
        text = macros.without_comments(re.sub(rb"\r\n?", b"\n", content).decode("latin-1"))
        self.text = c_source.without_disabled(text.encode("latin-1")).decode("latin-1")

    def place(self, offset: int) -> Place:
        return Place(self.path, bisect_right(self._line_starts, offset))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    @cached_property
    def code(self) -> str:
        """The text without directives."""
        return macros.DIRECTIVE.sub(lambda match: blank(match[0]), self.text)

    @cached_property
    def calls(self) -> Mapping[tuple[int, int], Call]:
        """By their spans."""
        found, depth, end = {}, 0, 0
        for match in _STATEMENT.finditer(self.code):
            if match.start() < end:
                continue
            depth = max(depth + {"{": 1, "}": -1}.get(match[0], 0), 0)
            if match[1] and (match[1].isupper() or match[1].startswith("__diag")) and depth == 0:
                place = self.place(match.start(1))
                try:
                    values, end = macros.arguments(self.code, match.end()) or ([], end)
                except MacroError as error:
                    raise CompileError(self.path, f"not valid C: {error}", place.line) from None
                found[match.start(), end] = Call(place, match[1], values)
        return found

    @cached_property
    def source(self) -> CFile:
        bounds = pairwise([0, *(each for span in self.calls for each in span), len(self.code)])
        parts = (blank(self.code[a:b]) if n % 2 else self.code[a:b] for n, (a, b) in enumerate(bounds))
        code = _FOREIGN.sub(lambda match: blank(match[0]), "".join(parts))
        return CFile(self.path, code.encode("latin-1"))


class Definition(NamedTuple):
    """A function, or a variable with an initializer in braces."""

    file: File
    type: str | None  # None for a function
    body: Node
    place: Place

    def place_of(self, node: Node) -> Place:
        return self.file.place(node.start_byte)

    def fields(self) -> dict[str, str]:
        """The text of each member of a struct."""
        members = self.file.source.entry(self.body).fields
        return {name: c_source.text(each.node) for name, each in members.items()}

    def elements(self) -> list[Node]:
        """Those of an array, provided that all of it is understood."""
        inside = self.file.text[self.body.start_byte : self.body.end_byte]
        if directive := re.search(r"(?m)^[ \t]*#[ \t]*(if|el|include)", inside):
            place = self.file.place(self.body.start_byte + directive.start())
            raise refusal(place, "evgen cannot follow a preprocessor directive inside a table")
        if self.body.has_error:
            odd = next(each for each in c_source.descendants(self.body) if _is_innermost_error(each))
            raise refusal(self.place_of(odd), f"evgen cannot parse the table at {c_source.excerpt(odd)}")
        return operands(self.body)


class Program:
    def __init__(self, paths: Sequence[Path], companions: Sequence[Path] = ()) -> None:
        self.own = [File(each) for each in paths]
        self.files = [*self.own, *map(File, companions)]
        self.diagnostics: list[Diagnostic] = []
        self._macros = dict(_known_macros())
        self._ambiguous: set[str] = set()
        self._numbers: dict[str, int] = {}
        self._mentions: dict[str, set[str]] = {}

    def include(self, *headers: str) -> None:
        """Take the macros of the files, and of such of these headers as lie in a folder above them."""
        folders = self.own[0].path.absolute().parents
        found = (next((f / each for f in folders if (f / each).is_file()), None) for each in headers)
        for file in (*(File(each) for each in found if each), *reversed(self.files)):
            own: dict[str, Macro] = {}
            for name, macro, _ in macros.definitions(file.text):
                if own.setdefault(name, macro) != macro:
                    self._ambiguous.add(name)
            self._macros |= own

    def define(self, name: str, value: int) -> None:
        self._macros[name] = Macro(None, hex(value))

    def macro(self, name: str) -> Macro | None:
        if name in self._ambiguous and name not in _known_macros():
            raise MacroError(f"`{name}` has several definitions")
        return (_known_macros() if name in self._ambiguous else self._macros).get(name)

    @cached_property
    def definitions(self) -> Mapping[str, Definition]:
        found = {}
        for file in reversed(self.files):
            with self.checking(file.place(0)):
                for name, node in file.source.functions.items():
                    body = node.child_by_field_name("body") or node
                    found[name] = Definition(file, None, body, file.place(node.start_byte))
                for name, each in file.source.variables.items():
                    found[name] = Definition(file, each.type, each.body, file.place(each.span.start))
        return found

    def arrays(self, declaration: str) -> dict[str, Definition]:
        """The audited files' arrays that start so. One that the parser has lost is reported."""
        found = {}
        for file in self.own:
            for match in re.finditer(rf"\b(?:{declaration})\s*+\[[^=;{{}}()]{{0,400}}=", file.code):
                if (each := self.definitions.get(match["name"])) and each.type:
                    found[match["name"]] = each
                else:
                    self.doubt(file.place(match.start()), f"evgen cannot parse `{match['name']}`")
        return found

    def reached_from(self, names: Iterable[str]) -> set[str]:
        """The definitions that those of these names refer to, however indirectly, and themselves."""
        found, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in found and name in self.definitions:
                found.add(name)
                if name not in self._mentions:
                    words = _IDENTIFIER.findall(c_source.text(self.definitions[name].body))
                    self._mentions[name] = set(words) & self.definitions.keys()
                pending += self._mentions[name]
        return found

    def number(self, text: str, place: Place) -> int:
        """The value of an expression, as 64 bits without a sign."""
        if text not in self._numbers:
            expanded = macros.expand(text, self.macro)
            if unknown := _IDENTIFIER.search(re.sub(r"\(\s*unsigned[a-z ]*\)", "", expanded)):
                raise refusal(place, f"evgen does not know the value of `{unknown[0][:80]}`")
            source = CFile(place.path, f"int x[] = {{{expanded}}};".encode())
            try:
                source.check_syntax()
                (value,) = operands(source.variables["x"].body)
                self._numbers[text] = Values(source, {}).evaluate(value) % (1 << 64)
            except (KeyError, ValueError):
                raise refusal(place, f"{text[:40]!r} is not one value") from None
            except InputError as error:
                raise type(error)(place.path, error.problem, place.line) from None
        return self._numbers[text]

    def doubt(self, place: Place, problem: str) -> None:
        self.diagnostics.append(Diagnostic("not-checked", place, problem))

    @contextmanager
    def checking(self, place: Place) -> Iterator[None]:
        """What cannot be followed is a finding, and hides nothing else."""
        try:
            yield
        except MacroError as error:
            self.doubt(place, str(error))
        except InputError as error:
            rule = "breaks-build" if isinstance(error, CompileError) else "not-checked"
            self.diagnostics.append(Diagnostic.of(error, rule))


def refusal(place: Place, problem: str) -> InputError:
    return InputError(place.path, problem, place.line)


def _is_innermost_error(node: Node) -> bool:
    return node.has_error and not any(each.has_error for each in node.named_children)


@cache
def _known_macros() -> Mapping[str, Macro]:
    """What stands in for Linux's headers, where a file comes without them."""
    facts = data.toml(FACTS)
    known = {name: Macro(None, f"{value:#x}ULL") for name, value in facts["constants"].items()}
    lines = [f"#define {head} {body}" for head, body in facts["macros"].items()]
    for name, (parameters, match, *flags) in facts["constraints"].items():
        last, bits = (
            "last" if "last" in parameters else "code",
            "|".join(f"PERF_X86_EVENT_{e}" for e in flags),
        )
        body = f"__EVENT_CONSTRAINT_RANGE(code, {last}, mask, {match}, 0, 0, {bits or 0})"
        lines.append(f"#define {name}({parameters}) {body}")
    return known | {name: macro for name, macro, _ in macros.definitions("\n".join(lines))}
