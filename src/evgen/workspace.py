"""The Python API. Each command of the command line is one call here.

Modules are imported by the method that needs them, so that a small command starts quickly.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from evgen import config
from evgen.catalog import Catalog
from evgen.codegen import TARGETS, EmitOptions
from evgen.ingest import Input
from evgen.model import Event, Metric, Pmu
from evgen.model.table_spec import TableSpec
from evgen.system.errors import EvgenError, InputError

if TYPE_CHECKING:
    from evgen.compare.differences import Difference
    from evgen.model.diagnostic import Finding, Severity
    from evgen.query import Explanation
    from evgen.query.match import Match
    from evgen.query.metrics import MetricExplanation
    from evgen.report import ReportResult
    from evgen.sync.emitting import EmitResult
    from evgen.sync.ingesting import IngestResult
    from evgen.sync.syncing import CheckResult, SyncResult
    from evgen.system.workers import Progress
    from evgen.update import UpdateResult

StrPath = str | os.PathLike[str]
PmuNames = str | Iterable[str] | None  # as for `--pmu`; None stands for all


class Workspace:
    """A folder with snapshots in `sources/`, output in `generated/`, and perhaps an `evgen.toml`.

    Methods raise `EvgenError` on bad input, and then have changed nothing. Paths given to them are
    relative to the current folder, as in a shell.
    """

    def __init__(self, root: StrPath = ".") -> None:
        self.root = Path(root)
        if not self.root.is_dir():
            raise InputError(root, "no such folder")

    @classmethod
    def find(cls) -> Workspace:
        """The nearest folder upward that has an `evgen.toml`, else the current one."""
        here = Path.cwd()
        nearest = next((each for each in (here, *here.parents) if (each / config.FILE_NAME).exists()), here)
        return cls(os.path.relpath(nearest))

    @property
    def catalog(self) -> Catalog:
        """The PMUs under `evgen.toml` as it is now."""
        return Catalog(self.root / "sources", config.load(self.root))

    def ingest(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        pmu: PmuNames = None,
        format: str | None = None,
        pages: str | None = None,
        facts_only: bool = False,
        tables: Iterable[TableSpec] = (),
        progress: Progress | None = None,
    ) -> IngestResult:
        """Read files or whole trees into `sources/`."""
        from evgen.sync.ingesting import ingest
        from evgen.system.transaction import transaction

        stated = tuple(tables)
        inputs = [Input(path, None, format, pages, facts_only, stated) for path in _paths(paths)]
        with transaction(self.root) as changes:
            return ingest(inputs, _names(pmu), self.catalog, changes, progress)

    def emit(
        self,
        targets: str | Iterable[str] = (),
        *,
        template: StrPath | Iterable[StrPath] = (),
        pmu: PmuNames = None,
        out: StrPath | None = None,
        options: EmitOptions | None = None,
    ) -> EmitResult:
        """Write targets and templates, for some PMUs or all, into `generated/<target>/` or `<out>/<target>/`.

        Unless the arguments say otherwise, a target has the folder, PMUs and options of `evgen.toml`.
        """
        from evgen.sync import emitting, plans
        from evgen.system.transaction import transaction

        folder, catalog = None if out is None else Path(out), self.catalog
        with transaction(folder or self.root) as changes:
            planned = plans.for_emit(catalog, _names(targets), _paths(template), _names(pmu), folder, options)
            return emitting.emit(planned, catalog, changes)

    def pmu(self, name: str) -> Pmu:
        """One PMU, merged and corrected."""
        catalog = self.catalog
        return catalog.load(catalog.resolve(name))

    def pmus(self, pmu: PmuNames = None) -> Iterator[Pmu]:
        """Every PMU in the order of their ids, or those that are named. They are loaded one at a time."""
        catalog = self.catalog
        return map(catalog.load, catalog.chosen(pmu) if pmu else catalog.ids())

    def events(
        self, pattern: str | None = None, *, pmu: PmuNames = None, withheld: bool = False
    ) -> Iterator[tuple[Pmu, Event]]:
        """The events in every state whose names or text match; `withheld` adds those that are outranked."""
        from evgen.query.search import search

        return search(self.pmus(pmu), pattern, withheld)

    def look_up(self, spelling: str, *, pmu: PmuNames = None) -> list[Match]:
        """What a name, a number or any tool's spelling stands for. A match with no event says why."""
        from evgen.query.lookup import look_up

        return look_up(self.catalog, spelling, pmu)

    def show(self, name_or_code: str, *, pmu: PmuNames = None) -> list[Explanation]:
        """Every event that `look_up` finds: its spellings, and what each source says."""
        from evgen.query import explanations
        from evgen.query.lookup import check_found

        found = self.look_up(name_or_code, pmu=pmu)
        check_found(found)
        return explanations(found)

    def metrics(
        self, pattern: str | None = None, *, pmu: PmuNames = None, withheld: bool = False
    ) -> Iterator[tuple[Pmu, int, Metric]]:
        """The metrics whose names, groups or text match, as the top-down tree: each with its depth there."""
        from evgen.query.metrics import search

        return ((each, *found) for each in self.pmus(pmu) for found in search(each, pattern, withheld))

    def show_metric(self, name: str, *, pmu: PmuNames = None) -> list[MetricExplanation]:
        """Every metric with this name: its events, and the command that measures it."""
        from evgen.query.metrics import explanations
        from evgen.query.selectors import command_values

        names = command_values(name, ("-M", "--metrics")) or [name]
        pmus = map(self.catalog.load, self.catalog.chosen(pmu))
        return [found for each in pmus for wanted in names for found in explanations(each, wanted)]

    def init(self) -> Path:
        """Write a commented `evgen.toml`."""
        from evgen.system.rendering import render
        from evgen.system.transaction import transaction

        path = self.root / config.FILE_NAME
        with transaction(self.root) as changes:
            if path.exists():
                raise InputError(path, "already exists")
            emitted = [name for name in TARGETS if (self.root / "generated" / name).is_dir()]
            text = render("evgen.toml.j2", targets=emitted or list(TARGETS)[:3], all_targets=TARGETS)
            changes.commit([changes.write(path, text.encode())])
        return path

    def sync(self, *, progress: Progress | None = None) -> SyncResult:
        """Ingest the inputs that `evgen.toml` names, and emit its targets."""
        from evgen.sync.syncing import sync
        from evgen.system.transaction import transaction

        with transaction(self.root) as changes:
            return sync(self.catalog, changes, progress)

    def check(self, *, progress: Progress | None = None) -> CheckResult:
        """What `sync` would change, and what is wrong in the downstream tables. Writes nothing."""
        from evgen.sync.syncing import check

        return check(self.catalog, progress)

    def audit(
        self,
        paths: StrPath | Iterable[StrPath] = (),
        *,
        pmu: PmuNames = None,
        baseline: StrPath | None = None,
    ) -> list[Finding]:
        """Find wrong entries in other tools' files or trees; with no path, in the workspace's own sources."""
        return self._audit(_paths(paths), _names(pmu), self._baseline(baseline))

    def accept(
        self,
        paths: StrPath | Iterable[StrPath] = (),
        *,
        reason: str,
        severity: Severity = "warning",
        pmu: PmuNames = None,
        baseline: StrPath | None = None,
    ) -> int:
        """Add the present findings of at least this severity to the baseline. Returns how many."""
        from evgen.audit.baseline import extend
        from evgen.model.diagnostic import at_least

        path = self._baseline(baseline)
        if path is None or not reason.strip():
            raise EvgenError("--accept needs a reason, and a baseline from --baseline or evgen.toml")
        found = self._audit(_paths(paths), _names(pmu), path if path.exists() else None)
        return extend(path, at_least(severity, found), reason)

    def update(
        self,
        tree: StrPath,
        *,
        pmu: PmuNames = None,
        dry_run: bool = False,
        fix_only: bool = False,
        events: Sequence[str] = (),
        remove: bool = False,
        rename: bool = False,
        reword: bool = False,
        counters: bool = False,
        baseline: StrPath | None = None,
        patches: StrPath | None = None,
    ) -> UpdateResult:
        """Make the smallest edit that brings a Linux or libpfm4 tree into line with the workspace."""
        from evgen.update import update

        return update(
            Path(tree),
            self.catalog,
            pmus=_names(pmu),
            dry_run=dry_run,
            fix_only=fix_only,
            events=events,
            remove=remove,
            rename=rename,
            reword=reword,
            counters=counters,
            patches=None if patches is None else Path(patches),
            baseline=self._baseline(baseline),
        )

    def diff(self, old: StrPath, new: StrPath, *, pmu: PmuNames = None) -> list[Difference]:
        """What changed between two documents in any formats, or two of the workspace's PMUs."""
        from evgen.query.diff import diff

        return diff(Path(old), Path(new), self.catalog, _names(pmu))

    def report(
        self,
        out: StrPath | None = None,
        *,
        pmu: PmuNames = None,
        manuals: StrPath | Iterable[StrPath] = (),
        pdfs: StrPath | Iterable[StrPath] = (),
        pages: str | None = None,
        progress: Progress | None = None,
    ) -> ReportResult:
        """Write a static HTML review into `report/`, or `out`. `manuals` are more places to look for PDFs.

        Each of the `pdfs` gets a page that shows what the reader makes of it, even if it is refused.
        """
        from evgen.report import report

        folder = self.root / "report" if out is None else Path(out)
        return report(
            self.catalog,
            out=folder,
            pmu=pmu,
            manuals=_paths(manuals),
            pdfs=_paths(pdfs),
            pages=pages,
            progress=progress,
        )

    def _audit(self, paths: Sequence[Path], pmus: Sequence[str], baseline: Path | None) -> list[Finding]:
        from evgen.audit import audit

        catalog = self.catalog
        ids: Sequence[str | None] = [each for name in pmus for each in catalog.meant(name)]
        parts = (audit(paths, catalog, pmu=each, baseline=baseline) for each in dict.fromkeys(ids or [None]))
        return list(dict.fromkeys(finding for part in parts for finding in part))

    def _baseline(self, given: StrPath | None) -> Path | None:
        return self.catalog.baseline if given is None else Path(given)


def _names(names: str | Iterable[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _paths(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
