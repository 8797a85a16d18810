"""Vocabulary is data: each stage keeps its regular expressions in a `vocabulary.toml` beside its code."""

import re
import tomllib
from functools import cached_property
from pathlib import Path


class Vocabulary:
    """Each key of the file, as an attribute, is a pattern that matches any of the key's alternatives.

    Letter case is ignored outside `(?-i:...)`, and `@key@` stands for another key's pattern.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / "vocabulary.toml"

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        return tomllib.loads(self._path.read_text("utf-8"))

    def __getattr__(self, key: str) -> re.Pattern[str]:
        if key.startswith("_"):
            raise AttributeError(key)
        pattern = re.compile(self._expand(key), re.IGNORECASE)
        setattr(self, key, pattern)
        return pattern

    def alternatives(self, key: str) -> list[str]:
        return [
            re.sub(r"@(\w+)@", lambda m: f"(?:{self._expand(m[1])})", each) for each in self._entries[key]
        ]

    def pairs(self, key: str) -> list[tuple[str, str]]:
        """The alternatives of a key that are each written `one => other`."""
        return [each.partition(" => ")[::2] for each in self.alternatives(key)]

    def _expand(self, key: str) -> str:
        return "|".join(self.alternatives(key))


words = Vocabulary(Path(__file__).parent)


def is_mnemonic(text: str) -> bool:
    """Whether the text is a name for programs, such as `L1D_CACHE`, `CHAIN` or `read_hit`, and not a word."""
    return bool(words.identifier.fullmatch(text)) and ("_" in text or text.isupper()) and text[-1] not in ".-"


def is_reserved(text: str) -> bool:
    """Whether the text says that a number selects no event."""
    return bool(words.reserved.fullmatch(text))
