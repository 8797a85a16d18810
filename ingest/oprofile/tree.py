"""The lines of an oprofile file, with its includes followed."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evgen.formats.oprofile import ARCHITECTURES
from evgen.model import Origin
from evgen.model.diagnostic import Damage, Diagnostic, Place
from evgen.system.errors import InputError
from evgen.system.inputs import decode, read_bytes

MAX_INCLUDE_DEPTH = 32
MAX_INCLUDES = 256  # in all, since files that include each other twice over grow exponentially
MAX_LINES = 2_000_000

_INCLUDE = re.compile(r"include\s*:(.*)", re.IGNORECASE)


class Line(NamedTuple):
    text: str  # without surrounding blanks
    path: Path
    origin: Origin

    def error(self, problem: str) -> InputError:
        return InputError(self.path, problem, self.origin.line)

    def doubt(self, rule: str, problem: str, event: str | None = None) -> Diagnostic:
        return Diagnostic(rule, Place(self.path, self.origin.line), problem, event)


class Tree:
    """The events tree, as one CPU's folder sees it."""

    def __init__(self, events: Path, damage: Damage) -> None:
        self.damage = damage
        folder = Path(os.path.abspath(events.parent))
        self.root = folder.parent.parent
        self.name = folder.name
        self.top = folder.parent.name if folder.parent.name in ARCHITECTURES else None
        self.folder = f"{self.top}/{self.name}" if self.top else self.name
        self._files = self._lines = 0

    def lines(self, path: Path, kind: str) -> Iterator[Line]:
        """What the folder's `events` or `unit_masks` says, without comments and blank lines."""
        return self._follow(path, self.folder, kind, (os.path.realpath(path),))

    def _follow(self, path: Path, folder: str, kind: str, chain: tuple[str, ...]) -> Iterator[Line]:
        self._files += 1
        rows = re.split(r"\r\n?|\n", self.damage.text(decode, read_bytes(path), path))
        self._lines += len(rows)
        if self._lines > MAX_LINES:
            raise InputError(path, f"more than the limit of {MAX_LINES:,} lines, counting includes")
        for number, row in enumerate(rows, 1):
            if not (text := row.strip()) or text.startswith("#"):
                continue
            line = Line(text, path, Origin(f"{folder}/{kind}", line=number))
            if match := _INCLUDE.fullmatch(text):
                name = os.path.normpath(match[1].strip())
                with self.damage.noted():
                    real = self._locate(name, kind, line, chain)
                    yield from self._follow(self.root / name / kind, name, kind, (*chain, real))
            else:
                yield line

    def _locate(self, name: str, kind: str, line: Line, chain: tuple[str, ...]) -> str:
        if not name.isprintable():
            raise line.error(f"cannot include {name!r}: it is not a folder's name")
        real = os.path.realpath(self.root / name / kind)
        if name.startswith(("/", "..")) or not Path(real).is_relative_to(os.path.realpath(self.root)):
            raise line.error(f"the include of {name} leaves the events tree")
        if real in chain:
            raise line.error(f"include cycle: {name} is already being read")
        if len(chain) > MAX_INCLUDE_DEPTH:
            raise line.error(f"includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}")
        if self._files > MAX_INCLUDES:
            raise line.error(f"more than the limit of {MAX_INCLUDES} includes")
        if not os.path.isfile(real):
            raise line.error(f"cannot include {name}: there is no {self.root / name / kind}")
        return real
