"""What readers and audits report, and the rules that they report under."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from msgspec import Struct

from evgen.model.event import Origin
from evgen.system import inputs
from evgen.system.errors import InputError

T = TypeVar("T")
U = TypeVar("U")

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class Rule(NamedTuple):
    severity: Severity
    summary: str


# An error gives a user a wrong count, or none, or breaks a build. Nothing else is one.
RULES = {
    "wrong-encoding": Rule("error", "The entry does not select the event that it names."),
    "ambiguous-radix": Rule("error", "A number that was meant as decimal is read as hexadecimal."),
    "wrong-unit": Rule("error", "The entry is sent to another uncore box than the one that counts it."),
    "not-implemented": Rule("error", "The vendor says that the CPU does not count this event."),
    "trace-only": Rule("error", "The event goes to the trace unit, and no counter sees it."),
    "duplicate-name": Rule("error", "Two entries have one name."),
    "duplicate-code": Rule("error", "Two different events have one number."),
    "bad-name": Rule("error", "The tool cannot parse the event's name."),
    "unusable": Rule("error", "The tool builds, but cannot find or encode the event."),
    "ignored-field": Rule("error", "The tool ignores a field that selects the event."),
    "forbidden-counter": Rule("error", "The kernel puts the event on a counter that cannot count it."),
    "wrong-register": Rule(
        "error", "The kernel does not write the event's value to the MSR that selects it."
    ),
    "wrong-records": Rule("error", "The kernel misreads the event's precise samples."),
    "breaks-build": Rule("error", "The tool's build stops at this text."),
    "unreadable": Rule("error", "The file or the entry has no clear meaning."),
    "wrong-cpu-id": Rule("error", "The table is chosen by an id that is not its CPU's."),
    "broken-metric": Rule("error", "perf cannot evaluate the metric's formula or its threshold."),
    "duplicate-metric": Rule("error", "Two metrics have one name."),
    "out-of-date": Rule("error", "A generated file or a snapshot is not what `evgen sync` would write."),
    "edited-snapshot": Rule("error", "A snapshot was edited, and no input at hand can restore it."),
    "contradiction": Rule("error", "A PMU is not emitted until a correction settles its contradiction."),
    "missing-event": Rule("warning", "The table lacks an event that the CPU has."),
    "extra-event": Rule("warning", "The table has an event that no higher source lists."),
    "sources-disagree": Rule("warning", "The entry differs from a source that does not outrank it."),
    "wrong-counters": Rule("warning", "The entry names other counters than the vendor does."),
    "wrong-flags": Rule("warning", "A flag for precise sampling, a fixed counter or a modifier is wrong."),
    "unclear-default": Rule("warning", "The event's default unit mask is not one clear choice."),
    "same-encoding": Rule("warning", "Two unit masks with different names have one encoding."),
    "misspelt-name": Rule("warning", "The name is one letter away from the vendor's."),
    "ignored-key": Rule("warning", "A key is misspelt or given twice, so its value is lost."),
    "counter-count": Rule("warning", "The number of counters differs from a higher source's."),
    "missing-cpu-id": Rule("warning", "The table is not chosen on one of the CPUs that it describes."),
    "misleading-name": Rule("warning", "The architecture's name does not hold for this number on this core."),
    "name-removed": Rule("warning", "A name that the ingested version of the table has is gone."),
    "repeated-entry": Rule("warning", "One event is listed twice."),
    "reserved-row": Rule("warning", "A reserved number is listed as an event."),
    "text-debris": Rule("warning", "A description holds parts of other rows or of the page around it."),
    "non-ascii": Rule("warning", "The file is not ASCII, which some builds of perf cannot read."),
    "overlapping-fields": Rule("warning", "Two fields of an entry set the same bits."),
    "constant-metric": Rule("warning", "The metric has the same value whatever is counted."),
    "copied-metric": Rule("warning", "Two metrics whose names say different things have one formula."),
    "metric-differs": Rule("warning", "The metric's formula differs in value from the vendor's."),
    "doubtful": Rule("warning", "evgen had to choose a meaning for a part of the file."),
    "not-checked": Rule("warning", "evgen cannot follow the table, so `evgen check` does not pass it."),
    "stale-baseline": Rule("warning", "An entry of the baseline matches no finding."),
    "not-compared": Rule("note", "The workspace has no other source for the table's CPU."),
}


class Finding(Struct, frozen=True, kw_only=True, gc=False):
    rule: str
    severity: Severity
    file: str
    line: int | None  # None in a PDF, which has a page, and for a folder
    pmu: str | None = None
    event: str | None = None
    found: str | None = None
    expected: str | None = None
    message: str
    unit: str | None = None
    field: str | None = None  # what `found` and `expected` are values of, such as `umask`
    page: int | None = None
    evidence: Origin | None = None


def at_least(severity: Severity, findings: Iterable[Finding]) -> list[Finding]:
    return [each for each in findings if SEVERITIES.index(each.severity) <= SEVERITIES.index(severity)]


class Place(NamedTuple):
    """A spot in a file on this machine."""

    path: Path
    line: int | None = None
    pointer: str | None = None  # stands for a line, which is costly to find
    page: int | None = None

    def resolved_line(self) -> int | None:
        if self.line is not None or self.pointer is None:
            return self.line
        status = self.path.stat()
        return _pointer_lines(self.path, status.st_mtime_ns, status.st_size).get(self.pointer, 1)


@lru_cache(maxsize=1)
def _pointer_lines(path: Path, *version: int) -> dict[str, int]:
    from evgen.system import json_text

    return json_text.pointer_lines(inputs.read_text(path))


class Diagnostic(NamedTuple):
    """Something amiss at a place. A reader's is a warning in an ingest, and a finding in an audit."""

    rule: str | None  # None for advice on the ingest itself, which is no finding
    place: Place
    message: str
    event: str | None = None
    pmu: str | None = None
    found: str | None = None
    expected: str | None = None
    field: str | None = None
    unit: str | None = None
    evidence: Origin | None = None

    @staticmethod
    def of(error: InputError, rule: str | None = "unreadable") -> "Diagnostic":
        return Diagnostic(rule, Place(Path(error.path), error.line, error.pointer, error.page), error.problem)

    def error(self) -> InputError:
        named = (
            f"{self.event}: {self.message}" if self.event and self.event not in self.message else self.message
        )
        return InputError(self.place.path, named, self.place.line, self.place.page, self.place.pointer)

    def finding(self) -> Finding:
        assert self.rule is not None
        facts = self._asdict()
        path, _, _, page = facts.pop("place")
        severity, line = RULES[self.rule].severity, self.place.resolved_line()
        return Finding(**facts, severity=severity, file=str(path), line=line, page=page)


class Damage:
    """The records of a file that cannot be read. An ingest stops at the first, and an audit goes on."""

    def __init__(self, *, goes_on: bool) -> None:
        self.goes_on = goes_on
        self.found: list[Diagnostic] = []

    def note(self, error: InputError) -> None:
        """Raises the error unless the audit can go on. One without a place is about the whole file."""
        if not self.goes_on or (error.line is None and error.pointer is None):
            raise error from None
        self.found.append(Diagnostic.of(error))

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.note(error)

    def text(self, decode: Callable[[bytes, Path], str], content: bytes, path: Path) -> str:
        """A byte that is no character spoils only its own word."""
        with self.noted():
            return decode(content, path)
        return content.decode(errors="replace")

    def sound(self, read: Callable[[T], U], records: Iterable[T]) -> list[U]:
        """What each record that can be read gives."""
        found = []
        for record in records:
            with self.noted():
                found.append(read(record))
        return found
