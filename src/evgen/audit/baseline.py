"""The file of findings that a project has accepted, each with its reason."""

import os
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict

from evgen.model import Record
from evgen.model.diagnostic import RULES, Diagnostic, Finding, Place
from evgen.system import inputs, toml_files
from evgen.system.errors import InputError, unknown
from evgen.system.transaction import transaction

# What an earlier release may have reported the same entry as, so that a stored baseline still covers it.
_FORMER_RULES = {"sources-disagree": ("wrong-encoding", "extra-event")}


class Accepted(Record, frozen=True):
    """It names no line, as lines move. A key that is left out fits any value."""

    rule: str
    file: str  # a file or a folder, relative to the baseline
    reason: Annotated[str, Meta(pattern=r"\S")]
    pmu: str | None = None
    event: str | None = None
    found: str | None = None


class _File(Record, frozen=True):
    accept: tuple[Accepted, ...] = ()


class Baseline:
    def __init__(self, path: Path) -> None:
        self.path = path
        text = inputs.read_text(path)
        self._entries = toml_files.parse(text, path, _File).accept
        lines = iter(toml_files.table_lines(text, "accept"))
        self._lines = [next(lines, None) for _ in self._entries]
        self._files = [Path(os.path.abspath(path.parent / each.file)) for each in self._entries]
        self._by_key: dict[tuple[str, str | None, Path], list[int]] = {}
        for index, entry in enumerate(self._entries):
            if entry.rule not in RULES:
                raise InputError(path, unknown("rule", entry.rule, RULES), self._lines[index])
            self._by_key.setdefault(
                (entry.rule, entry.event and entry.event.upper(), self._files[index]), []
            ).append(index)

    @property
    def rules(self) -> set[str]:
        return {each.rule for each in self._entries}

    def accepts(self, found: Finding) -> bool:
        return bool(self._matching(found))

    def apply(self, findings: Iterable[Finding], audited: Sequence[Path], pmu: str | None) -> list[Finding]:
        """The findings that are not accepted, and one for each entry that this audit should have needed."""
        remaining, used = [], set[int]()
        for each in findings:
            matching = self._matching(each)
            used.update(matching)
            if not matching:
                remaining.append(each)
        roots = [os.path.abspath(each) for each in audited]
        for index, (entry, file) in enumerate(zip(self._entries, self._files, strict=True)):
            covered = pmu in (None, entry.pmu) and any(map(file.is_relative_to, roots))
            if index not in used and covered:
                subject = " of ".join(filter(None, (entry.rule, entry.event)))
                message = f"{subject} is no longer found in {entry.file}; remove this entry"
                place = Place(self.path, self._lines[index])
                remaining.append(
                    Diagnostic("stale-baseline", place, message, entry.event, entry.pmu).finding()
                )
        return remaining

    def _matching(self, found: Finding) -> list[int]:
        rules = (found.rule, *_FORMER_RULES.get(found.rule, ()))
        file = Path(os.path.abspath(found.file))
        keys = product(rules, {None, found.event and found.event.upper()}, (file, *file.parents))
        return [
            index
            for key in keys
            for index in self._by_key.get(key, ())
            if self._entries[index].pmu in (None, found.pmu)
            and self._entries[index].found in (None, found.found)
        ]


def extend(path: Path, findings: Iterable[Finding], reason: str) -> int:
    """Append entries that accept the findings, and say how many."""
    entries = _entries_for((each for each in findings if each.rule != "stale-baseline"), path, reason)
    with transaction(path.parent) as changes:
        old = inputs.read_text(path) if path.exists() else ""
        old += "\n" * (old != "" and not old.endswith("\n"))
        changes.commit([changes.write(path, "\n".join(filter(None, [old, *entries])).encode())])
    return len(entries)


def _entries_for(findings: Iterable[Finding], path: Path, reason: str) -> list[str]:
    """The TOML tables that accept these findings, for the baseline at `path`."""
    tables = []
    for each in findings:
        file = Path(os.path.relpath(each.file, path.parent)).as_posix()
        values = asdict(Accepted(each.rule, file, reason, each.pmu, each.event, each.found))
        values["reason"] = values.pop("reason")  # it reads best at the end
        lines = [
            f"{key} = {toml_files.quoted(value)}\n" for key, value in values.items() if value is not None
        ]
        tables.append("".join(["[[accept]]\n", *lines]))
    return list(dict.fromkeys(tables))
