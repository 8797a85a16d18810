"""From vendors' files to snapshots in `sources/`."""

import os
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from evgen.catalog import Catalog, store
from evgen.catalog.sources_folder import INPUTS, InputRecord
from evgen.formats.table import PDF_KINDS
from evgen.ingest import Input
from evgen.ingest.reading import Found, read_chosen
from evgen.model import Cpu, Document, Record, Skipped, Unit
from evgen.sync import one_core
from evgen.system import cache, record_files
from evgen.system.change import Change
from evgen.system.errors import InputError, NoEventsError
from evgen.system.transaction import Transaction
from evgen.system.workers import Progress


class Stored(Record, frozen=True):
    """One snapshot that an ingest gave."""

    source: Path
    cpu: Cpu
    document: Document
    units: tuple[Unit, ...]
    events: int
    skipped: tuple[Skipped, ...]
    change: Change
    renamed_from: Cpu | None = None  # the CPU that the source itself names, if --pmu has named another


class IngestResult(Record, frozen=True):
    stored: Sequence[Stored] = ()
    passed_over: Sequence[NoEventsError] = ()  # files in a tree that list no events
    warnings: Sequence[str] = ()
    rejected: Sequence[InputError] = ()  # the tables of a document that are not its event list


def ingest(
    inputs: Sequence[Input],
    pmus: Sequence[str],
    catalog: Catalog,
    transaction: Transaction,
    progress: Progress | None,
) -> IngestResult:
    """Store all the inputs' snapshots, as the user's own, or on any error none."""
    result = stage(inputs, catalog, transaction, progress, pmus=pmus)
    check_cores(result.stored, catalog)
    changes = [each.change for each in result.stored]
    changes += _disowned(result.stored, catalog, transaction)
    unused = list(unused_revisions(result.stored, catalog.after(changes)))
    transaction.commit(changes)
    remember_manuals(result.stored)
    return replace(result, warnings=[*result.warnings, *unused])


def stage(
    inputs: Sequence[Input],
    catalog: Catalog,
    transaction: Transaction,
    progress: Progress | None,
    may_be_empty: Container[Input] = (),
    pmus: Sequence[str] = (),
) -> IngestResult:
    """Read the inputs, and leave their snapshots for the caller to commit."""
    readings = read_chosen(
        inputs, pmus, partial(_stage, catalog.sources, transaction), progress, may_be_empty
    )
    return IngestResult(_one_per_path(readings.results), *readings[1:])


def by_pmu(stored: Iterable[Stored]) -> dict[str, dict[str, Stored]]:
    """By PMU and file name."""
    found: dict[str, dict[str, Stored]] = {}
    for each in stored:
        found.setdefault(each.cpu.id, {})[each.change.path.name] = each
    return found


def check_cores(stored: Iterable[Stored], catalog: Catalog, outgoing: Container[Path] = ()) -> None:
    """Refuse a snapshot of another core than those of its folder, unless these are `outgoing`."""
    for pmu_id, new in by_pmu(stored).items():
        filed = [
            one_core.Filed(path, path, heading.cpu, heading.document)
            for name, path in catalog.files(pmu_id).items()
            if path not in outgoing and not (name in new and new[name].change.action == "unchanged")
            if (heading := store.load_heading(path))
        ]
        for each in new.values():
            newcomer = one_core.Filed(each.source, each.change.path, each.cpu, each.document)
            one_core.check(newcomer, each.renamed_from, filed)
            filed.append(newcomer)


def unused_revisions(stored: Iterable[Stored], catalog: Catalog) -> Iterator[str]:
    """A warning for each snapshot of these PMUs that gives way to the revision that evgen.toml names."""
    for pmu_id in by_pmu(stored):
        files, configured = catalog.files(pmu_id), catalog.input_record(pmu_id).snapshots
        if configured and files.keys() - configured.keys():
            for name in sorted(files.keys() - catalog.snapshots(pmu_id).keys()):
                path = catalog.sources / pmu_id / name
                yield f"{path}: not used, as evgen.toml names an earlier revision of this document"


def remember_manuals(stored: Iterable[Stored]) -> None:
    """So that `evgen report` can picture their rows: a snapshot holds no local path."""
    for each in stored:
        if each.document.kind in PDF_KINDS:
            cache.remember("manuals", each.document.sha256, os.fsencode(each.source.absolute()))


def _stage(sources: Path, transaction: Transaction, found: Found) -> Stored:
    source, snapshot, renamed_from = found
    if fault := store.first_fault(snapshot):
        raise InputError(source.path, fault)
    change = transaction.write(store.path_of(sources, snapshot), store.dump(snapshot))
    if change.action == "updated" and store.is_older_form(change.path, snapshot):
        change = replace(change, cosmetic=True)
    facts = snapshot.cpu, snapshot.document, snapshot.units, len(snapshot.events), snapshot.skipped
    return Stored(source.path, *facts, change, renamed_from)


def _one_per_path(everything: Iterable[Stored]) -> list[Stored]:
    by_path: dict[Path, Stored] = {}
    for stored in everything:
        first = by_path.setdefault(stored.change.path, stored)
        if first.change.digest != stored.change.digest:
            problem = f"differs from {first.source}, but both would be stored as {first.change.path}"
            raise InputError(stored.source, problem)
    return list(by_path.values())


def _disowned(stored: Iterable[Stored], catalog: Catalog, transaction: Transaction) -> Iterator[Change]:
    """Tell `sync` that those of its snapshots which the user has now ingested are the user's."""
    for pmu_id, new in by_pmu(stored).items():
        if record := catalog.input_record(pmu_id).snapshots:
            marked = {
                name: replace(each, digest=new[name].change.digest, ingested=True) if name in new else each
                for name, each in record.items()
            }
            yield transaction.write(catalog.sources / pmu_id / INPUTS, record_files.dump(InputRecord(marked)))
