"""A workspace's PMUs: its snapshots, merged and corrected."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from evgen.catalog import sources_folder, store
from evgen.catalog.merge import merge
from evgen.catalog.merge.rank import ranked
from evgen.catalog.settings import Config
from evgen.catalog.sources_folder import INPUTS, InputRecord
from evgen.model import PMU_ID, Cpu, Pmu, Record, Snapshot
from evgen.model.event import CORRECTIONS
from evgen.system import record_files
from evgen.system.change import Change
from evgen.system.errors import EvgenError, unknown
from evgen.vendors import known_cpu

MAX_PARENTS = 16


class UnknownPmuError(EvgenError):
    """A name that none of the workspace's PMUs has."""


class Catalog(Record, frozen=True):
    sources: Path
    config: Config
    # What a transaction is about to change, by PMU and file name: the staged file, or None for a removal.
    pending: Mapping[str, Mapping[str, Path | None]] = {}

    def after(self, changes: Iterable[Change]) -> "Catalog":
        """The catalog as it will be once these changes to `sources/` are committed."""
        pending: dict[str, dict[str, Path | None]] = {}
        for change in changes:
            if change.action != "unchanged":
                staged = Path(change.staged) if change.staged else None
                pending.setdefault(change.path.parent.name, {})[change.path.name] = staged
        return replace(self, pending=pending)

    @property
    def root(self) -> Path:
        return self.sources.parent

    @property
    def generated(self) -> Path:
        return self.root / "generated"

    @property
    def baseline(self) -> Path | None:
        return self.config.baseline and self.root / self.config.baseline

    def ids(self) -> list[str]:
        names = {folder.name for folder in sources_folder.folders(self.sources)}
        return sorted(filter(self.has, names.union(self.pending)))

    def has(self, pmu_id: str) -> bool:
        if not re.fullmatch(PMU_ID, pmu_id):
            return False
        return bool(self.files(pmu_id)) or sources_folder.has_corrections(self.sources / pmu_id)

    def resolve(self, name: str) -> str:
        """The id of the one PMU that the user means by `name`."""
        first, *others = self.chosen(name)
        if others:
            raise EvgenError(f"{name!r} stands for {' and '.join([first, *others])}; name one of them")
        return first

    def chosen(self, names: str | Iterable[str] | None) -> list[str]:
        """The PMUs that the user named, each once, or all. Never none."""
        wanted = [names] if isinstance(names, str) else list(names or ())
        ids = list(dict.fromkeys(each for name in wanted for each in self._called(name))) or self.ids()
        if not ids:
            raise EvgenError(self.nothing_yet())
        return ids

    def meant(self, name: str) -> list[str]:
        """As `chosen`, for a PMU that the workspace need not have."""
        from evgen.formats import cpu_names

        with suppress(UnknownPmuError):
            return self._called(name)
        known = [cpu.id for each in cpu_names.expanded(name) for cpu in cpu_names.known_as(each)]
        return known or [name]

    def _called(self, name: str) -> list[str]:
        if self.has(name.lower()):
            return [name.lower()]
        from evgen.formats import cpu_names

        found = []
        for each in cpu_names.expanded(name):
            known = [cpu.id for cpu in cpu_names.known_as(each)]
            if not (ids := list(filter(self.has, known))):
                # A known CPU's pattern may be wide, and rely on another's coming first.
                rest = (self._cpu(pmu_id) for pmu_id in self.ids() if not (known and known_cpu(pmu_id)))
                ids = [cpu.id for cpu in cpu_names.among(rest, each)]
            if not ids:
                raise UnknownPmuError(self._lacking(name, each, known))
            found += ids
        return found

    def _lacking(self, name: str, meant: str, known: list[str]) -> str:
        if not (ids := self.ids()):
            return self.nothing_yet()
        if meant == name and known in ([], [name.lower()]):
            return unknown("PMU", name, ids)
        return (
            f"{name!r} is {' or '.join(known) or meant}, which is not in {self.sources}/; ingest its events"
        )

    def _cpu(self, pmu_id: str) -> Cpu:
        """Without loading the events, unless corrections may have a say."""
        headings = [store.load_heading(path) for path in self.files(pmu_id).values()]
        cpus = [each.cpu for each in headings if each]
        if not cpus or sources_folder.has_corrections(self.sources / pmu_id):
            return self.load(pmu_id).cpu
        return next((each for each in cpus if each.cpu_ids), cpus[0])

    def nothing_yet(self) -> str:
        return f"no PMU in {self.sources}/ yet; start with `evgen ingest FILE`"

    def size(self, pmu_id: str) -> int:
        return sum(path.stat().st_size for path in self.files(pmu_id).values())

    def files(self, pmu_id: str) -> dict[str, Path]:
        """Each snapshot's file name, and where its content is."""
        stored = {path.name: path for path in sources_folder.snapshot_paths(self.sources / pmu_id)}
        now = sorted({**stored, **self.pending.get(pmu_id, {})}.items())
        return {name: path for name, path in now if path and name != INPUTS}

    def input_record(self, pmu_id: str) -> InputRecord:
        path = self.pending.get(pmu_id, {}).get(INPUTS, self.sources / pmu_id / INPUTS)
        return record_files.load(path, InputRecord) if path else InputRecord()

    def snapshots(self, pmu_id: str) -> dict[str, Snapshot]:
        """By file name. Where evgen.toml names a revision of a document, later ones are left out."""
        folder = self.sources / pmu_id
        found = {name: store.load(folder / name, path) for name, path in self.files(pmu_id).items()}
        configured = [found[name] for name in self.input_record(pmu_id).snapshots if name in found]
        latest = {(each.document.kind, each.document.id): each for each in reversed(ranked(configured))}

        def is_overtaking(snapshot: Snapshot) -> bool:
            named = latest.get((snapshot.document.kind, snapshot.document.id), snapshot)
            return ranked([named, snapshot])[0] is not named

        return {name: each for name, each in found.items() if not is_overtaking(each)}

    def load(self, pmu_id: str, descendants: tuple[str, ...] = ()) -> Pmu:
        folder = self.sources / pmu_id
        snapshots = list(self.snapshots(pmu_id).values())
        if not sources_folder.has_corrections(folder):
            return merge(snapshots, self.config.rank)
        from evgen.catalog.corrections import Corrections

        corrections = Corrections(folder / CORRECTIONS)
        parent = corrections.parent
        if snapshots and parent:
            raise corrections.error(f"{pmu_id} now has documents of its own; remove `parent`")
        if parent and not self.has(parent):
            raise corrections.error(unknown("PMU", parent, self.ids()))
        if parent in (pmu_id, *descendants) or len(descendants) >= MAX_PARENTS:
            raise corrections.error(f"the parents form a cycle, or a chain of more than {MAX_PARENTS}")
        if snapshots:
            pmu = merge(snapshots, self.config.rank)
        else:
            pmu = corrections.new_core(self.load(parent, (*descendants, pmu_id)) if parent else None)
        return corrections.apply(pmu, self.config.revisions.get(pmu_id))
