"""Faults in perf's tables that are plain without any other source."""

from pathlib import Path
from typing import Literal

from evgen.model import Record
from evgen.system.errors import InputError

Rule = Literal[
    "unreadable",  # the file or the entry has no clear meaning, so its events are unknown
    "breaks-build",  # the meaning is clear, but jevents.py or the C compiler stops at it
    "unusable",  # perf builds, but cannot find or encode the event
]


class Problem(Record, frozen=True):
    rule: Rule
    path: Path
    line: int | None
    message: str
    event: str | None = None

    def error(self) -> InputError:
        return InputError(
            self.path, f"{self.event}: {self.message}" if self.event else self.message, self.line
        )

    @staticmethod
    def of(error: InputError) -> "Problem":
        return Problem("unreadable", Path(error.path), error.line, error.problem)
