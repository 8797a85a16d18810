"""From vendors' files to snapshots in `sources/`."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from evgen import cache, store
from evgen.config import Input
from evgen.errors import InputError, NoEventsError
from evgen.ingest.detect import Source
from evgen.model import PDF_KINDS, Cpu, Document, Record, Skipped, Snapshot, Unit
from evgen.parallel import Progress
from evgen.pipeline.reading import read_inputs
from evgen.transaction import Change, Transaction


class Stored(Record, frozen=True):
    """One snapshot that an ingest gave."""

    source: Path
    cpu: Cpu
    document: Document
    units: tuple[Unit, ...]
    events: int
    skipped: tuple[Skipped, ...]
    change: Change


class IngestResult(Record, frozen=True):
    stored: Sequence[Stored] = ()
    passed_over: Sequence[NoEventsError] = ()  # files in a tree that list no events
    warnings: Sequence[str] = ()
    depends_on: Sequence[Path] = ()


def ingest(
    inputs: Sequence[Input], sources: Path, transaction: Transaction, progress: Progress | None = None
) -> IngestResult:
    """Store all the inputs' snapshots or, on any error, none."""
    readings = read_inputs(inputs, partial(_store, sources, transaction), progress)
    stored = _one_per_path(readings.results)
    transaction.commit(each.change for each in stored)
    if transaction.staging:
        _remember_manuals(stored)
    return IngestResult(stored, readings.passed_over, readings.warnings, readings.depends_on)


def _store(sources: Path, transaction: Transaction, source: Source, snapshot: Snapshot) -> Stored:
    if fault := store.first_fault(snapshot):
        raise InputError(source.path, fault)
    change = transaction.write(store.path_of(sources, snapshot), store.dump(snapshot))
    facts = snapshot.cpu, snapshot.document, snapshot.units, len(snapshot.events), snapshot.skipped
    return Stored(source.path, *facts, change)


def _one_per_path(everything: Iterable[Stored]) -> list[Stored]:
    by_path: dict[Path, Stored] = {}
    for stored in everything:
        first = by_path.setdefault(stored.change.path, stored)
        if (first.document, first.events) != (stored.document, stored.events):
            problem = f"differs from {first.source}, but both would be stored as {first.change.path}"
            raise InputError(stored.source, problem)
    return list(by_path.values())


def _remember_manuals(stored: Iterable[Stored]) -> None:
    """So that `evgen report` can picture their rows: a snapshot holds no local path."""
    for each in stored:
        if each.document.kind in PDF_KINDS:
            cache.remember("manuals", each.document.sha256, os.fsencode(each.source.absolute()))
