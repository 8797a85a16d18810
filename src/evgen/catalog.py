"""A workspace's PMUs: its snapshots, merged and corrected."""

from pathlib import Path

from evgen import cores, store
from evgen.config import Config
from evgen.errors import EvgenError, unknown
from evgen.merge import merge
from evgen.model import Pmu, Record

MAX_PARENTS = 16


class Catalog(Record, frozen=True):
    sources: Path
    config: Config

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
        return store.pmu_ids(self.sources)

    def has(self, pmu_id: str) -> bool:
        return "/" not in pmu_id and store.holds_pmu(self.sources / pmu_id)

    def resolve(self, name: str) -> str:
        """The id of the PMU that the user means by `name`."""
        if self.has(name.lower()):
            return name.lower()
        ids = self.ids()
        if (core := cores.by_name(name)) and core.id in ids:
            return core.id
        raise EvgenError(unknown("PMU", name, ids) if ids else self.nothing_yet())

    def chosen(self, name: str | None) -> list[str]:
        """The one PMU that the user named, or all. Never none."""
        ids = self.ids() if name is None else [self.resolve(name)]
        if not ids:
            raise EvgenError(self.nothing_yet())
        return ids

    def nothing_yet(self) -> str:
        return f"no PMU in {self.sources}/ yet; start with `evgen ingest FILE`"

    def size(self, pmu_id: str) -> int:
        return sum(path.stat().st_size for path in store.snapshot_paths(self.sources / pmu_id))

    def load(self, pmu_id: str, descendants: tuple[str, ...] = ()) -> Pmu:
        folder = self.sources / pmu_id
        snapshots = [store.load(path) for path in store.snapshot_paths(folder)]
        if not (folder / store.CORRECTIONS).exists():
            return merge(snapshots, self.config.rank)

        from evgen.corrections import Corrections

        corrections = Corrections(folder / store.CORRECTIONS)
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
