"""Makes `sources/` follow the inputs that evgen.toml names.

Each PMU's folder records which of its snapshots those inputs gave. One that they no longer give is retired,
unless the user has ingested it too, or its PDF is merely absent: manuals may rarely be redistributed, so
most checkouts lack them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from evgen.catalog import Catalog, sources_folder
from evgen.catalog.sources_folder import INPUTS, InputRecord, Synced
from evgen.compare.differences import Difference, between
from evgen.formats.table import PDF_KINDS
from evgen.ingest import Input
from evgen.model import Record, Snapshot
from evgen.model.event import CORRECTIONS
from evgen.sync import ingesting
from evgen.sync.ingesting import IngestResult, Stored
from evgen.system import inputs, record_files
from evgen.system.change import Change
from evgen.system.errors import InputError
from evgen.system.transaction import Transaction, digest_of
from evgen.system.workers import Progress


class Followed(Record, frozen=True):
    ingested: IngestResult = IngestResult()
    changes: Sequence[Change] = ()  # of all files in `sources/`, staged but not committed
    differences: Sequence[Difference] = ()  # in the events of documents that were stored before
    absent: Sequence[Path] = ()  # manuals that are not at hand, whose snapshots were taken as they are
    edited: Sequence[InputError] = ()  # snapshots changed by hand, which no input at hand can restore


def follow(catalog: Catalog, transaction: Transaction, progress: Progress | None) -> Followed:
    records = {each.name: catalog.input_record(each.name) for each in sources_folder.folders(catalog.sources)}
    manuals = _Manuals(catalog, records.values())
    present = [each for each in manuals.inputs if each.path not in manuals.absent_inputs]
    ingested = ingesting.stage(present, catalog, transaction, progress, manuals.holders)
    fresh = ingesting.by_pmu(ingested.stored)
    changes, edited, outgoing = [each.change for each in ingested.stored], [], set[Path]()
    for pmu_id in sorted({*records, *fresh}):
        folder, old = catalog.sources / pmu_id, records.get(pmu_id, InputRecord()).snapshots
        new = {name: _entry(each, old.get(name), manuals) for name, each in fresh.get(pmu_id, {}).items()}
        for name, entry in old.items():
            path, stands = folder / name, name not in new and entry.manual in manuals.absent
            if not (stands or entry.ingested):
                outgoing.add(path)
            if name in new or name not in catalog.files(pmu_id) or (entry.ingested and not stands):
                continue
            is_edited = digest_of(inputs.read_bytes(path)) != entry.digest
            if is_edited:
                edited.append(_edited(path, entry.manual if stands else None))
            if stands or is_edited:
                new[name] = entry
            else:
                changes.append(Change(path, "removed"))
        changes += _record_change(folder / INPUTS, new, transaction)
    ingesting.check_cores(ingested.stored, catalog, outgoing)
    after = catalog.after(changes)
    warnings = [*ingested.warnings, *ingesting.unused_revisions(ingested.stored, after)]
    absent = manuals.absent_in(after.input_record(each) for each in records)
    differences = [each for pmu_id in sorted(after.pending) for each in _differences(pmu_id, catalog, after)]
    return Followed(replace(ingested, warnings=warnings), changes, differences, absent, edited)


class _Manuals:
    """Which of the PDFs that evgen.toml leads to are not at hand."""

    def __init__(self, catalog: Catalog, records: Iterable[InputRecord]) -> None:
        self._root = root = catalog.root
        self._written = [each.path for each in catalog.config.inputs]
        self.inputs = [replace(each, path=root / each.path) for each in catalog.config.inputs]
        recorded = {each.manual for record in records for each in record.snapshots.values() if each.manual}
        missing = {name for name in recorded if not (root / name).exists()}
        self.holders = [each for each in self.inputs if any(self._leads(each, name) for name in missing)]
        self.absent_inputs = [
            each.path
            for each in self.inputs
            if each.format in PDF_KINDS or each.path.suffix.lower() == ".pdf" or each in self.holders
            if not each.path.exists()
        ]
        # An absent manual that no snapshot is recorded for may be a recorded one under a new name.
        is_renamed = set(self.absent_inputs) - {each.path for each in self.holders}
        self.absent = {
            name for name in missing if is_renamed or any(self._leads(each, name) for each in self.inputs)
        }

    def name_of(self, pdf: Path) -> str:
        """The path as evgen.toml leads to it, which is the same in every clone."""
        written = next(each for each in self._written if pdf.is_relative_to(self._root / each))
        return (written / pdf.relative_to(self._root / written)).as_posix()

    def absent_in(self, records: Iterable[InputRecord]) -> list[Path]:
        names = {each.manual for record in records for each in record.snapshots.values()}
        return list(
            dict.fromkeys([*self.absent_inputs, *(self._root / e for e in sorted(self.absent & names))])
        )

    def _leads(self, given: Input, name: str) -> bool:
        return (self._root / name).is_relative_to(given.path)


def _entry(stored: Stored, old: Synced | None, manuals: _Manuals) -> Synced:
    """A snapshot that is there already, and that no sync has recorded, is the user's.

    One of format 1 is older than the record. It is rewritten here, and so taken over.
    """
    change = stored.change
    is_users = (
        old.ingested and (change.action == "unchanged" or change.cosmetic)
        if old
        else change.action == "unchanged"
    )
    manual = manuals.name_of(stored.source) if stored.document.kind in PDF_KINDS else None
    return Synced(change.digest, manual, is_users)


def _edited(path: Path, manual: str | None) -> InputError:
    if manual:
        problem = f"was edited, and {manual} is not here to check it against; restore one of the two"
        return InputError(path, f"{problem}, and put changes in {CORRECTIONS}")
    return InputError(path, "no input gives this snapshot any more, but it was edited; move or delete it")


def _record_change(path: Path, entries: Mapping[str, Synced], transaction: Transaction) -> list[Change]:
    if not entries:
        return [Change(path, "removed")] if path.exists() else []
    change = transaction.write(path, record_files.dump(InputRecord(entries)))
    return [replace(change, cosmetic=change.action == "created")]


def _differences(pmu_id: str, before: Catalog, after: Catalog) -> Iterator[Difference]:
    """Each document against its own earlier form."""
    if not before.files(pmu_id) or after.pending[pmu_id].keys() == {INPUTS}:
        return
    with suppress(InputError):  # a damaged snapshot is about to be replaced, or is named when loaded
        old, new = (_by_document(each.snapshots(pmu_id).values()) for each in (before, after))
        for document in sorted(old.keys() & new.keys()):
            if old[document] != new[document]:
                yield from between(old[document], new[document], finely=True)


def _by_document(snapshots: Iterable[Snapshot]) -> dict[tuple[str, str], list[Snapshot]]:
    found: dict[tuple[str, str], list[Snapshot]] = {}
    for each in snapshots:
        found.setdefault((each.document.kind, each.document.id), []).append(each)
    return found
