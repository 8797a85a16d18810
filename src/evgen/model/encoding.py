"""What selects an event in hardware, and the one place where that becomes `perf_event_attr` words."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache, partial
from typing import NamedTuple

_TERM = re.compile(r"\s*([a-z_][a-z0-9_]*)\s*=\s*(0x[0-9a-f]+|0|[1-9][0-9]*)\s*", re.IGNORECASE)
_AS_WRITTEN = re.compile(r"(?:[a-z_][a-z0-9_]*=0x[1-9a-f][0-9a-f]*(?:,(?!\Z)|\Z))+")
_FIELD = re.compile(r"(config[123]?):(\d\d?(?:-\d\d?)?(?:,\d\d?(?:-\d\d?)?)*)")
_NUMBERS = ("event", "eventid")  # how drivers end the name of the term that holds the event number


class Encoding(Mapping[str, int]):
    """Immutable values of perf format terms, written as perf writes them: `event=0xa4,umask=0x4`.

    The terms carry the kernel's names: `event` for Arm; also `umask`, `cmask`, `inv`, `edge`, `any`,
    `offcore_rsp`, `ldlat` and `frontend` for Intel cores; `event_filter` for SPE; and so on. A term
    named `config1` is that whole word. A zero term other than the event number is the same as an absent one.
    """

    __slots__ = ("_terms", "_text")

    def __init__(self, /, **terms: int) -> None:
        self._terms = {name: terms[name] for name, kept in _in_order(*terms) if kept or terms[name]}
        self._text = ",".join(map(_write_term, self._terms, self._terms.values()))

    @staticmethod
    def parse(text: str) -> "Encoding":
        """The inverse of `str`; raises ValueError."""
        words = text.replace("=", ",").split(",")
        if _AS_WRITTEN.fullmatch(text) and _is_in_order(*words[::2]):
            # A snapshot has thousands of these, which need not be sorted and printed again.
            encoding = Encoding.__new__(Encoding)
            encoding._terms = dict(zip(words[::2], map(_from_hex, words[1::2]), strict=True))
            encoding._text = text
            return encoding
        pairs = list(map(_read_term, text.split(",")))
        terms = dict(filter(None, pairs))
        if len(terms) < len(pairs):
            raise ValueError(f"{text!r} is not an encoding such as 'event=0xa4,umask=0x4'")
        return Encoding(**terms)

    @property
    def event(self) -> int:
        return self._terms.get("event", 0)

    @property
    def code(self) -> int:
        """The event number, whatever the driver calls it; else SPE's filter value, or the whole `config`."""
        return self.term("event" if "event" in self._terms else self.code_term)

    @property
    def code_term(self) -> str:
        """The term that holds `code`."""
        numbers = (name for name in self._terms if name.endswith(_NUMBERS))
        others = (name for name in self._terms if name == "event_filter" or name.endswith("config"))
        return next(numbers, None) or next(others, "event")

    @property
    def umask(self) -> int:
        """The unit mask, with Intel's extended mask in its upper bits."""
        return self._terms.get("umask", 0)

    @property
    def terms(self) -> dict[str, int]:
        """A copy of the terms."""
        return self._terms.copy()

    def term(self, name: str) -> int:
        """The value of a term, or zero."""
        return self._terms.get(name, 0)

    def replace(self, /, **terms: int) -> "Encoding":
        return Encoding(**(self._terms | terms))

    def __getitem__(self, name: str) -> int:
        return self._terms[name]

    def __contains__(self, name: object) -> bool:
        return name in self._terms

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def __eq__(self, other: object) -> bool:
        return type(other) is Encoding and self._text == other._text

    def __hash__(self) -> int:
        return hash(self._text)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Encoding({self._text.replace(',', ', ')})"


# Tens of thousands of encodings are made of a few thousand terms, in a few dozen combinations.
@lru_cache(maxsize=1 << 10)
def _in_order(*names: str) -> list[tuple[str, bool]]:
    """Each name, and whether it is written even when zero."""
    ordered = sorted(names, key=lambda name: (name != "event", name != "umask", name))
    return [
        (name, name.endswith(_NUMBERS) or (name.endswith("config") and "event" not in names))
        for name in ordered
    ]


@lru_cache(maxsize=1 << 10)
def _is_in_order(*names: str) -> bool:
    return names == tuple(dict(_in_order(*names)))


_from_hex = partial(int, base=16)


@lru_cache(maxsize=1 << 13)
def _write_term(name: str, value: int) -> str:
    return f"{name}={value:#x}"


@lru_cache(maxsize=1 << 13)
def _read_term(text: str) -> tuple[str, int] | None:
    match = _TERM.fullmatch(text)
    return (match[1].lower(), int(match[2], 0)) if match else None


class Config(NamedTuple):
    """The words of `perf_event_attr` that select an event."""

    config: int = 0
    config1: int = 0
    config2: int = 0
    config3: int = 0


class EncodingError(ValueError):
    """An encoding that a unit's format cannot hold."""


class Field(NamedTuple):
    word: int  # an index into Config
    spans: tuple[tuple[int, int], ...]  # (lowest bit, width), the value's low bits first


@cache
def parse_field(text: str) -> Field:
    """Read a sysfs format such as `config:8-15,40-47`."""
    match = _FIELD.fullmatch(text)
    bounds = [[int(bit) for bit in span.split("-")] for span in match[2].split(",")] if match else []
    if not match or any(not span[0] <= span[-1] < 64 for span in bounds):
        raise EncodingError(f"{text!r} is not a field such as 'config:0-7'")
    spans = tuple(sorted((span[0], span[-1] - span[0] + 1) for span in bounds))
    return Field(Config._fields.index(match[1]), spans)


def pack(encoding: Encoding, fields: Mapping[str, str]) -> Config:
    """Place each term in its field, as perf does. Raises EncodingError rather than lose a bit."""
    words = [0, 0, 0, 0]
    for name, value in encoding.terms.items():
        text = f"{name}:0-63" if name in Config._fields else fields.get(name)
        if text is None:
            raise EncodingError(f"the kernel driver has no `{name}` field")
        word, spans = parse_field(text)
        for low, width in spans:
            words[word] |= (value & ((1 << width) - 1)) << low
            value >>= width
        if value:
            raise EncodingError(f"`{name}` is wider than the kernel driver's field")
    return Config(*words)


def misfit(encoding: Encoding, fields: Mapping[str, str]) -> str | None:
    """Why the fields cannot hold the encoding, if they cannot."""
    try:
        pack(encoding, fields)
    except EncodingError as error:
        return str(error)
    return None


def unpack(config: int, fields: Mapping[str, str]) -> tuple[dict[str, int], int]:
    """The terms of a `config` word, each bit going to the first field that holds it, and the bits left."""
    terms = {}
    for term, field in fields.items():
        word, spans = parse_field(field)
        if word == 0:
            terms[term] = 0
            for low, width in reversed(spans):
                part = (config >> low) % (1 << width)
                terms[term] = terms[term] << width | part
                config -= part << low
    return terms, config
