"""Reads the user's files and trees, each source with its format's reader, side by side."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from evgen.formats import cpu_names
from evgen.formats.table import FORMATS
from evgen.ingest import Input, Reading, ReadOptions, read, reader
from evgen.ingest.detect import Source, find_sources
from evgen.model import Cpu, Event, Snapshot
from evgen.system.errors import EvgenError, InputError, NoEventsError
from evgen.system.workers import Progress, run_all

Result = TypeVar("Result")

# Where a format does not name its CPU, the folder's name stands in. These say only what a folder holds.
_NO_CPU = re.compile(
    r"((perf|pmu|raw)[-_]?)?(event|json|table|metric|file|data|input|source|list)s?"
    r"|perf|perfmon|pmu|cpu|core|uncore|arch|src|tmp|temp|downloads|documents|desktop|unnamed"
)


class Readings(NamedTuple, Generic[Result]):
    results: Sequence[Result] = ()
    passed_over: Sequence[NoEventsError] = ()  # files in a tree that list no events
    warnings: Sequence[str] = ()
    rejected: Sequence[InputError] = ()  # tables that are not the event list


class Found(NamedTuple):
    """One snapshot, as it comes from its reader."""

    source: Source
    snapshot: Snapshot
    renamed_from: Cpu | None = None  # the CPU that the source itself names, if --pmu has named another


class _Job(NamedTuple):
    source: Source
    given: Input
    options: ReadOptions
    only: Sequence[str]  # the ids that --pmu may mean


def read_inputs(
    inputs: Sequence[Input],
    use: Callable[[Found], Result],
    progress: Progress | None = None,
    may_be_empty: Container[Input] = (),
) -> Readings[Result]:
    """Call `use` on every snapshot, in the worker that read it: snapshots are slow to send back."""
    planned = [each for given in inputs for each in _plan(given)]
    jobs = [each for each in planned if isinstance(each, _Job)]
    sizes = [job.source.size() for job in jobs]
    parts = run_all(partial(_read, use), jobs, sizes, progress)
    passed_over = [each for each in planned if isinstance(each, NoEventsError)]
    passed_over += [each for part in parts for each in part.passed_over]
    fruitful = {job.given for job, part in zip(jobs, parts, strict=True) if part.results}
    for given in inputs:
        if given not in fruitful and given not in may_be_empty:
            causes = [f" ({each})" for each in passed_over if Path(each.path).is_relative_to(given.path)]
            problem = (
                f"no events of {given.pmu} here" if given.pmu else f"no event list here{''.join(causes[:1])}"
            )
            raise InputError(given.path, problem)
    return Readings(
        [each for part in parts for each in part.results],
        passed_over,
        list(dict.fromkeys(each for part in parts for each in part.warnings)),
        [each for part in parts for each in part.rejected],
    )


def options_of(given: Input) -> ReadOptions:
    return ReadOptions(next(iter(_pmu_ids(given.pmu)), None), _page_range(given.pages), tables=given.tables)


def read_chosen(
    inputs: Sequence[Input],
    pmus: Sequence[str],
    use: Callable[[Found], Result],
    progress: Progress | None = None,
    may_be_empty: Container[Input] = (),
) -> Readings[Result]:
    """As `read_inputs`, under `--pmu`. Several names only choose, and each must be in one of the inputs."""
    if len(pmus) < 2:
        named = [replace(each, pmu=pmus[0]) for each in inputs] if pmus else inputs
        return read_inputs(named, use, progress, may_be_empty)
    meant = {name: _pmu_ids(name) for name in pmus}
    wanted = {each for ids in meant.values() for each in ids}
    readings = read_inputs(inputs, partial(_use_if_wanted, wanted, use), progress, may_be_empty)
    chosen = [each for each in readings.results if each]
    for name, ids in meant.items():
        if all(pmu_id not in ids for pmu_id, _ in chosen):
            raise EvgenError(f"no events of {name} in {' or '.join(str(each.path) for each in inputs)}")
    return Readings([result for _, result in chosen], *readings[1:])


def _use_if_wanted(
    wanted: Container[str], use: Callable[[Found], Result], found: Found
) -> tuple[str, Result] | None:
    return (found.snapshot.cpu.id, use(found)) if found.snapshot.cpu.id in wanted else None


def _plan(given: Input) -> Iterator[_Job | NoEventsError]:
    stated, ids = options_of(given), _pmu_ids(given.pmu)
    found = find_sources(given.path, given.format)
    sources = [each for each in found if isinstance(each, Source)]
    yield from (each for each in found if isinstance(each, NoEventsError))
    for source in sources:
        if stated.pages and not FORMATS[source.format].traits.typeset:
            raise InputError(source.path, "--pages applies to PDF manuals only")
        if given.tables and not FORMATS[source.format].has_tables:
            raise InputError(source.path, "tables can be stated for PDF manuals and spreadsheets only")
        reader(source.format)  # imported once here rather than in every worker
        # For one source the id says what it describes. Among many it only chooses.
        yield _Job(source, given, stated if len(sources) == 1 else replace(stated, pmu=None), ids)


def _read(use: Callable[[Found], Result], job: _Job) -> Readings[Result]:
    try:
        reading, unaided = _read_as_named(job)
    except NoEventsError as error:
        if job.source.alone:
            raise
        return Readings(passed_over=[error])
    results = []
    for snapshot in reading.snapshots:
        if not job.only and _NO_CPU.fullmatch(snapshot.cpu.id):
            problem = (
                f"nothing says which CPU this is for, and `{snapshot.cpu.id}` is none; name it with --pmu"
            )
            raise InputError(job.source.path, problem)
        if not job.only or snapshot.cpu.id in job.only:
            renamed_from = next((each.cpu for each in unaided if _is_same_list(each, snapshot)), None)
            kept = _facts_only(snapshot) if job.given.facts_only else snapshot
            results.append(use(Found(job.source, kept, renamed_from)))
    return Readings(results, (), reading.warnings if results else (), reading.rejected)


def _read_as_named(job: _Job) -> tuple[Reading, Sequence[Snapshot]]:
    """The reading and, if --pmu names a PMU that the source does not, what the source gives without it."""
    source, unaided = job.source, Reading(())
    if job.options.pmu:
        with suppress(InputError):  # it may only lack a name; any other fault comes up again
            unaided = read(source.format, source.path, replace(job.options, pmu=None))
        if any(each.cpu.id in job.only for each in unaided.snapshots):
            return unaided, ()
    return read(source.format, source.path, job.options), unaided.snapshots


def _is_same_list(first: Snapshot, second: Snapshot) -> bool:
    return [each.code for each in first.events] == [each.code for each in second.events]


def _facts_only(snapshot: Snapshot) -> Snapshot:
    """Numbers, mnemonics and origins, without the vendor's prose."""
    return replace(
        snapshot,
        document=replace(snapshot.document, facts_only=True, notes=()),
        events=tuple(map(_without_prose, snapshot.events)),
        markup=tuple(each.without("description") for each in snapshot.markup),
        metrics=tuple(replace(each, summary="", description="") for each in snapshot.metrics),
        metric_groups={},
    )


def _without_prose(event: Event) -> Event:
    entry = event.perf_entry
    # A key that evgen does not know may be a misspelt description.
    kept = entry and replace(
        entry, carried={key: text for key, text in entry.carried.items() if " " not in str(text)}
    )
    return replace(event, summary="", description="", notes=(), perf_entry=kept)


def _pmu_ids(name: str | None) -> list[str]:
    if name is None:
        return []
    if not (ids := [each for one in cpu_names.expanded(name) for each in cpu_names.ids_for(one)]):
        raise EvgenError(f"{name!r} cannot be a PMU id: use letters, digits and hyphens, as in cortex-a72")
    return ids


def _page_range(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"\s*([0-9]{1,9})(?:\s*[-\u2013]\s*([0-9]{1,9}))?\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise EvgenError(f"{text!r} is not a range of PDF pages such as 428-431")
    return int(match[1]), int(match[2] or match[1])
