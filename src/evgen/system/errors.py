"""Faults in the user's input. The command line prints them on one line and exits 2."""

from collections.abc import Iterable
from os import PathLike


class EvgenError(Exception):
    """Bad usage or bad input. The message says what is wrong and, where it can, what to do."""


class InputError(EvgenError):
    """A fault at a known place in a file."""

    def __init__(
        self,
        path: str | PathLike[str],
        problem: str,
        line: int | None = None,
        page: int | None = None,
        pointer: str | None = None,
        advice: str = "",
    ) -> None:
        # Every argument goes to the base class so that the error survives a trip between processes.
        super().__init__(path, problem, line, page, pointer, advice)
        self.path, self.problem = path, problem
        self.line, self.page, self.pointer = line, page, pointer
        self.advice = advice  # further lines, shown if the command stops here

    def __str__(self) -> str:
        return f"{place(str(self.path), self.line, self.page, self.pointer)}: {self.problem}"


class NoEventsError(InputError):
    """A sound file that lists no events: skipped in a tree, refused when named alone."""


class NotApplicableError(EvgenError):
    """A target has no form for a PMU at all; the message says why."""


def place(document: str, line: int | None, page: int | None, pointer: str | None) -> str:
    if line is not None:
        return f"{document}:{line}"
    if page is not None:
        return f"{document}, page {page}"
    return document if pointer is None else f"{document}#{pointer}"


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that does not exist, with the nearest ones that do."""
    from difflib import get_close_matches

    spellings = {each.lower(): each for each in sorted(known)}
    near = [each for each in spellings if name.lower() in each][:3]
    near = near or get_close_matches(name.lower(), spellings, n=3)
    message = f"unknown {what} {name!r}"
    if near:
        return f"{message}; did you mean {' or '.join(spellings[each] for each in near)}?"
    if 0 < len(spellings) <= 12:
        return f"{message}; choose from {', '.join(spellings.values())}"
    return message
