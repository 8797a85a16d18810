"""What an update is asked to do, what it means to do, and what it has done."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from evgen.audit import Baseline
from evgen.compare.encodings import spelled
from evgen.compare.reference import evidence
from evgen.formats.table import traits_of
from evgen.model import Cpu, Document, Event, Origin, Pmu, Record
from evgen.model.diagnostic import Place
from evgen.model.encoding import Encoding
from evgen.update.edits import Edit

Action = Literal[
    "fix", "move", "constrain", "add", "remove", "rename", "reword", "add-cpu", "fix-metric", "add-metric"
]
# Those who take a patch. Within Linux, a series has them in this order.
Area = Literal["binding", "driver", "perf-standard", "perf", "libpfm4"]


class Change(Record, frozen=True):
    """One thing that the patch does."""

    action: Action
    pmus: tuple[str, ...]  # every CPU that the table serves
    file: str  # relative to the tree
    event: str | None  # or a metric; None for a new CPU
    old: str | None  # an encoding, a formula, a unit, a list of counters, or a name
    new: str | None
    evidence: Origin | None


class LeftAlone(Record, frozen=True):
    """Something that is amiss, and that the patch does not mend."""

    file: str
    line: int | None
    event: str | None  # or the id of a CPU that is not added
    reason: str  # the same words for the same cause, so that they can be counted
    unparsed: bool = False


class CannotError(Exception):
    """An edit that evgen does not make; the message says why."""


class Request(NamedTuple):
    tree: Path  # absolute; a folder, or one file
    ids: frozenset[str]  # of all the workspace's PMUs
    named: tuple[str, ...]  # the PMUs that --pmu chooses, if any
    actions: frozenset[Action]
    events: frozenset[str]  # as `event_key` gives them; empty for all
    baseline: Baseline | None

    @property
    def root(self) -> Path:
        """The folder that the patch's paths start from."""
        return self.tree if self.tree.is_dir() else self.tree.parent

    def name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def is_writable(self, path: Path) -> bool:
        if not path.is_relative_to(self.tree):
            return False
        return Path(os.path.realpath(path)) == self.root.resolve() / path.relative_to(self.root)

    def check_writable(self, path: Path) -> None:
        if not self.is_writable(path):
            raise CannotError(f"{self.name(path)} lies outside the given tree, or behind a symbolic link")


def event_key(name: str) -> str:
    return name.upper().replace(":", ".")


class Proposal(NamedTuple):
    """A change that holds for every CPU of a table. Whether its format allows it is yet to be seen."""

    action: Action
    pmu: Pmu  # one of those CPUs
    pmus: tuple[str, ...]
    table: Place  # where the table starts; a header may hold several
    place: Place
    event: Event  # the table's entry or, for `add`, the workspace's event
    truth: Event  # the workspace's event or, for `remove`, the table's entry
    evidence: Origin | None
    expected: Encoding  # what the entry is to encode
    wrong_counters: bool = False

    def as_change(self, file: str) -> Change:
        old, new = {
            "fix": (spelled(self.event.encoding), spelled(self.expected)),
            "move": (self.event.unit, self.truth.unit),
            "constrain": (str(self.event.counters), str(self.truth.counters)),
            "add": (None, spelled(self.expected)),
            "remove": (spelled(self.event.encoding), None),
            "rename": (self.event.name, self.truth.name),
        }.get(self.action, (None, None))
        return Change(self.action, self.pmus, file, self.event.name, old, new, self.evidence)


class StandardEvent(NamedTuple):
    """An architectural event that one of perf's standard files is to have, with this number."""

    path: Path
    name: str
    code: int
    summary: str


class Commit(NamedTuple):
    """The part of a plan that makes one patch of a series."""

    area: Area
    edits: Mapping[Path, Sequence[Edit]]
    changes: Sequence[Change]
    version: str | None = None  # the vendor's release that the table now follows


def cited(document: Document) -> str:
    revision = document.revision or ""
    title = document.title + ("" if revision in document.title else f", {revision}")
    return f"{title}, {document.location}" if traits_of(document).typeset and document.location else title


@dataclass
class Plan:
    """Edits to files as they are now. Those of different tables never overlap."""

    edits: dict[Path, list[Edit]] = field(default_factory=dict)
    originals: dict[Path, bytes | None] = field(default_factory=dict)  # as they were read; None if new
    standard: list[StandardEvent] = field(default_factory=list)  # many tables share those files
    changes: list[Change] = field(default_factory=list)
    left_alone: list[LeftAlone] = field(default_factory=list)
    served: dict[Path, set[str]] = field(default_factory=dict)  # each table's CPUs
    matched: set[str] = field(default_factory=set)  # those of the request's events that exist
    titles: dict[str, str] = field(default_factory=dict)  # of the documents in `changes`
    cpus: dict[str, Cpu] = field(default_factory=dict)  # those that `changes` name
    commits: list[Commit] = field(default_factory=list)  # `edits` and `changes` again, divided into patches
    warnings: list[str] = field(default_factory=list)  # about what the edits do
    _open: dict[Path, list[Edit]] = field(default_factory=dict)  # the edits that no commit has yet
    _committed: int = 0  # the number of changes that one has

    def edit(self, path: Path, original: bytes | None, edits: Iterable[Edit]) -> None:
        if edits := list(edits):
            self.edits.setdefault(path, []).extend(edits)
            self.originals.setdefault(path, original)
            self._open.setdefault(path, []).extend(edits)

    def end_commit(self, area: Area, version: str | None = None) -> None:
        """All since the last call makes one patch."""
        self.commits.append(Commit(area, self._open, self.changes[self._committed :], version))
        self._open, self._committed = {}, len(self.changes)

    def amend_commit(self, area: Area) -> None:
        """All since the last patch joins that patch, if there is one."""
        last = self.commits.pop() if self.commits else Commit(area, {}, ())
        for path, edits in last.edits.items():
            self._open.setdefault(path, []).extend(edits)
        self._committed -= len(last.changes)
        self.end_commit(area, last.version)

    def create(self, path: Path, content: bytes) -> None:
        self.edit(path, None, [Edit(0, 0, content)])

    def grant(self, request: Request, proposal: Proposal, path: Path) -> None:
        self.changes.append(proposal.as_change(request.name(path)))

    def leave(self, request: Request, place: Place, subject: str | None, reason: object) -> None:
        self.left_alone.append(LeftAlone(request.name(place.path), place.line, subject, str(reason)))

    def add_cpu(self, request: Request, pmu: Pmu, path: Path, events: Sequence[Event]) -> None:
        file, cpu_ids = request.name(path), ", ".join(pmu.cpu.cpu_ids)
        self.changes.append(Change("add-cpu", (pmu.id,), file, None, None, cpu_ids, None))
        self.changes += [
            Change("add", (pmu.id,), file, each.name, None, spelled(each.encoding), evidence(each))
            for each in events
        ]
        self.cite(pmu)

    def cite(self, pmu: Pmu) -> None:
        self.cpus[pmu.id] = pmu.cpu
        for source in reversed(pmu.sources):
            title = cited(source.document)
            self.titles.update({each.origins[0].document: title for each in source.events[:1]})

    def absorb(self, other: "Plan") -> None:
        for path, edits in other.edits.items():
            self.edits.setdefault(path, []).extend(edits)
            self.originals.setdefault(path, other.originals[path])
        self.commits += other.commits
        self._committed += len(other.changes)
        self.warnings += other.warnings
        self.cpus |= other.cpus
        self.standard += other.standard
        self.changes += other.changes
        self.left_alone += other.left_alone
        self.served |= other.served
        self.matched |= other.matched
        self.titles |= other.titles
