"""Plans the edits to one source of a tree: a model's folder of perf, or a header of libpfm4."""

from pathlib import Path

from evgen.catalog import Catalog
from evgen.compare import sources
from evgen.compare.sources import Job, Loaded
from evgen.ingest import ReadOptions, Table
from evgen.ingest.libpfm import is_editable
from evgen.model.diagnostic import Finding
from evgen.update import libpfm, perf
from evgen.update.perf import metrics
from evgen.update.plan import LeftAlone, Plan, Request
from evgen.update.proposals import proposals, report_errors

EDITORS = {"perf-json": perf.edit, "libpfm": libpfm.edit}  # by format
METRIC_EDITORS = {"perf-json": metrics.edit}

# Other faults of perf's tables leave their meaning clear, but such a header has lost an entry.
_UNPARSED = ("unreadable", "not-checked")


def jobs(tree: Path) -> list[Job]:
    found = [job for job in sources.jobs(tree) if job.source.format in EDITORS]
    return [job for job in found if job.source.format != "libpfm" or is_editable(job.source.path)]


def plan(catalog: Catalog, request: Request, job: Job) -> Plan:
    result = Plan()
    loaded, options = _load(job, catalog, request)
    served = {listing.snapshot.cpu.id for table in loaded.tables for listing in table.listings}
    result.served[job.source.path] = served
    wanted = frozenset(request.named) or request.ids
    if served and served.isdisjoint(wanted):
        return result
    if faults := [each for each in loaded.findings if _is_unparsed(each, loaded)]:
        result.left_alone += [_unparsed(each, request) for each in faults]
        result.matched |= request.events  # they may well be in there
        return result
    tables = [table for table in loaded.tables if not wanted.isdisjoint(_cpu_ids(table))]
    found = [proposal for table in tables for proposal in proposals(table, catalog, request, result)]
    if found:
        EDITORS[job.source.format](job.source.path, options, found, request, result)
    for table in tables if job.source.format in METRIC_EDITORS else ():
        METRIC_EDITORS[job.source.format](table, found, catalog, request, result)
    mended = {each.event for each in result.changes if each.action in ("fix", "remove")}
    report_errors((each for each in loaded.findings if each.event not in mended), request, result)
    return result


def _load(job: Job, catalog: Catalog, request: Request) -> tuple[Loaded, ReadOptions]:
    """`--pmu` names the CPU of a lone table that nothing else identifies, and overrules nothing."""
    loaded = sources.load(job, None, catalog)
    cpus = [listing.snapshot.cpu for table in loaded.tables for listing in table.listings]
    is_nameless = len(cpus) == 1 and not cpus[0].cpu_ids and cpus[0].id not in request.ids
    if len(request.named) == 1 and is_nameless and job.source.path == job.given:
        return sources.load(job, request.named[0], catalog), ReadOptions(request.named[0])
    return loaded, ReadOptions(loaded.read_as)


def _cpu_ids(table: Table) -> list[str]:
    return [listing.snapshot.cpu.id for listing in table.listings]


def _is_unparsed(finding: Finding, loaded: Loaded) -> bool:
    is_perf = any(table.format.name == "perf-json" for table in loaded.tables)
    return finding.rule in _UNPARSED or (finding.rule == "breaks-build" and not is_perf)


def _unparsed(fault: Finding, request: Request) -> LeftAlone:
    reason = f"the table cannot be fully parsed: {fault.message}"
    return LeftAlone(request.name(Path(fault.file)), fault.line, fault.event, reason, unparsed=True)
