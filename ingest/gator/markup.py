"""gator's XML, which may have several roots, as elements that know their place."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from evgen.model import Origin
from evgen.model.diagnostic import Damage, Place
from evgen.model.pmu import XML_NAME, Markup
from evgen.system.errors import InputError
from evgen.system.inputs import read_bytes

MAX_XML_BYTES = 64 << 20

_WRAPPER = "gator-fragment"
_DECLARATION = re.compile(r"\A(\s*)<\?xml\s[^>]*>")
# In well-formed XML, any `<` outside these three starts a tag.
_MARKUP = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|(<)(?!/)", re.DOTALL)
# An <event> reaches to the next line that starts a tag, as a stray quote hides its own end.
_EVENT = re.compile(r"<!--.*?(?:-->|\Z)|(<event\s.*?)(?=\n[ \t]*<|(?<=/>)[ \t]*<|\Z)", re.DOTALL)
_NUMBER = re.compile(r"0[xX]([0-9a-fA-F]{1,16})|(0[0-7]{0,21})|([1-9][0-9]{0,18})")


@dataclass(frozen=True, slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    children: list["Element"]
    path: Path
    line: int

    @property
    def origin(self) -> Origin:
        return Origin(self.path.name, line=self.line)

    @property
    def place(self) -> Place:
        return Place(self.path, self.line)

    def error(self, problem: str) -> InputError:
        return InputError(self.path, problem, self.line)

    def get(self, name: str) -> str:
        """An attribute with its blanks tidied; empty if it is absent."""
        return " ".join(self.attributes.get(name, "").split())

    def require(self, name: str) -> str:
        if value := self.get(name):
            return value
        raise self.error(f"<{self.tag}> needs a value for `{name}`")

    def number(self, name: str) -> int:
        """An attribute as gator reads it, with C's prefixes: `0x` is hexadecimal and `0` is octal."""
        match = _NUMBER.fullmatch(self.require(name))
        if not match:
            raise self.error(f"{name}={self.get(name)!r} is not a number such as 0x1b or 27")
        return int(match[1], 16) if match[1] else int(match[2], 8) if match[2] else int(match[3])

    def kept(self, *attributes: str) -> Markup:
        """The element whole, for a snapshot; or, with `attributes`, nothing of it but those."""
        own = {key: self.get(key) for key in self.attributes if key in attributes or not attributes}
        if odd := next((name for name in (self.tag, *own) if not re.fullmatch(XML_NAME, name)), None):
            raise self.error(f"evgen cannot keep the name {odd!r}")
        return Markup(self.tag, own, () if attributes else tuple(each.kept() for each in self.children))

    def find(self, *tags: str) -> Iterator["Element"]:
        """The outermost elements below this one that have one of the tags."""
        for child in self.children:
            if child.tag in tags:
                yield child
            else:
                yield from child.find(*tags)


def load(path: Path) -> Element:
    return parse(decode(read_bytes(path, MAX_XML_BYTES), path), path)


def decode(content: bytes, path: Path) -> str:
    """The text, in the encoding that lxml finds for the bytes. It cannot parse several roots as they are."""
    encoding = "UTF-8"
    with suppress(etree.XMLSyntaxError):
        if (root := etree.fromstring(content, _parser(recover=True))) is not None:
            encoding = root.getroottree().docinfo.encoding
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(path, f"the encoding {encoding!r} is unknown; save it as UTF-8", 1) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(path, f"not {encoding} text; declare its encoding, or save it so", line) from None


def parse(text: str, path: Path) -> Element:
    """The file's roots as children of one element, inside which no DTD, and so no entity, can stand."""
    body = _DECLARATION.sub(lambda match: "\n" * match[0].count("\n"), re.sub(r"\r\n?", "\n", text))
    wrapped = f"<{_WRAPPER}>{body}</{_WRAPPER}>"
    try:
        root = etree.fromstring(wrapped.encode(), _parser(recover=False))
    except etree.XMLSyntaxError as error:
        raise InputError(path, _explain(error, body), error.lineno or 1) from None
    return _convert(root, path, _start_lines(wrapped))


def salvage(text: str, path: Path, damage: Damage) -> Element:
    """As `parse`, but an audit goes on without each <event> that is not XML."""
    try:
        return parse(text, path)
    except InputError as error:
        if not damage.goes_on:
            raise
        first = error
    text, kept = re.sub(r"\r\n?", "\n", text), []
    line, counted, done = 1, 0, 0
    for match in _EVENT.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        try:
            parse(match[1] or "", path)
        except InputError as error:
            damage.note(InputError(path, error.problem, line))
            kept += [text[done : match.start()], "\n" * match[0].count("\n")]
            done = match.end()
    try:
        return parse("".join([*kept, text[done:]]), path)
    except InputError:
        raise first from None


def _parser(*, recover: bool) -> etree.XMLParser:
    return etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, recover=recover)


def _explain(error: etree.XMLSyntaxError, body: str) -> str:
    if "<!DOCTYPE" in body.split("\n")[(error.lineno or 1) - 1]:
        return "gator's files have no DOCTYPE, and evgen reads no DTD or entities"
    problem = re.sub(r", use XML_PARSE_HUGE option|, line \d+, column \d+$", "", error.msg or "").strip()
    return "malformed XML: " + problem.replace(_WRAPPER, "the end of the file")


def _start_lines(text: str) -> Iterator[int]:
    """The line on which each element starts. lxml gives the one on which its start tag ends."""
    line, position = 1, 0
    for match in _MARKUP.finditer(text):
        if match[1]:
            line += text.count("\n", position, match.start())
            position = match.start()
            yield line


def _convert(node: etree._Element, path: Path, lines: Iterator[int]) -> Element:
    line = next(lines)
    children = [_convert(child, path, lines) for child in node.iterchildren(etree.Element)]
    return Element(str(node.tag), dict(node.items()), children, path, line)
