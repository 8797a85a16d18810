"""The static HTML review of a workspace.

manuals, geometry, pictures  find each snapshot's PDF, find its rows, and picture its pages
coverage, findings           which source has which event; what the audit found
rows, metrics                what a page says of each event and metric
anchors, numbers             how an address and a search find a row
surveys                      what the reader makes of a manual that it may refuse
pages                        the HTML
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from evgen.audit import Finding
from evgen.catalog import Catalog
from evgen.formats.table import PDF_KINDS
from evgen.model import Document, Record
from evgen.report import surveys
from evgen.report.anchors import Anchors
from evgen.report.findings import finding_rows, gather_findings, origins_of
from evgen.report.manuals import cited_manuals, find_pdfs
from evgen.report.pages import Overview, index_page, pmu_page, survey_page
from evgen.report.pictures import Manual, draw, locate_rows
from evgen.system.change import Change
from evgen.system.confined import confined
from evgen.system.errors import EvgenError
from evgen.system.output_folder import Manifest, OutputFolder, Share
from evgen.system.transaction import Transaction, transaction
from evgen.system.workers import Progress, run_all

_PICTURING_COST = 8 << 20  # a manual takes about as long as this many bytes of snapshots


class ReportResult(Record, frozen=True):
    index: Path  # the page to open
    pmus: int
    events: int
    findings: int
    pictured: Sequence[Document]  # manuals whose pages the report shows
    unpictured: Sequence[tuple[Document, str]]  # those that lack pictures, with the reason and the remedy
    changes: Sequence[Change]
    kept: Sequence[Path]  # no longer part of the report, but not removed, as someone may have edited them
    surveys: Sequence[Path] = ()  # the page of each PDF that was to be looked at


class _Job(NamedTuple):
    pmu: str
    pdfs: Mapping[Document, Path]
    findings: Sequence[Finding]


class _Part(NamedTuple):
    overview: Overview
    pictured: Sequence[Document]
    unpictured: Sequence[tuple[Document, str]]
    changes: Sequence[Change]


def report(
    catalog: Catalog,
    *,
    out: Path,
    pmu: str | Iterable[str] | None = None,
    manuals: Sequence[Path] = (),
    pdfs: Sequence[Path] = (),
    pages: str | None = None,
    progress: Progress | None = None,
) -> ReportResult:
    """Make `out` hold the report of some PMUs or all. `manuals` are more files and folders to search.

    Each of the `pdfs` gets a page that shows what the reader makes of it, or of its `pages`.
    """
    if pages and not pdfs:
        raise EvgenError("--pages needs the PDF to look at, as in `evgen report manual.pdf --pages 40-45`")
    root, ids = catalog.root, [] if pdfs and not (pmu or catalog.ids()) else catalog.chosen(pmu)
    with transaction(root if root.resolve() in out.resolve().parents else out) as staging:
        looked = [_look_at(each, out, staging) for each in surveys.requests(catalog, pdfs, pages)]
        looks = [look for look, _ in looked]
        findings = gather_findings(catalog, ids if pmu else None) if ids else []
        jobs = _jobs(catalog, ids, manuals, findings)
        sizes = [catalog.size(job.pmu) + len(job.pdfs) * _PICTURING_COST for job in jobs]
        parts = run_all(partial(_report_pmu, catalog, out, staging), jobs, sizes, progress)
        overviews = [part.overview for part in parts]
        index = staging.write(out / "index.html", index_page(overviews, findings, looks))
        written = [index, *(change for part in parts for change in part.changes)]
        written += (change for _, changes in looked for change in changes)
        changes, kept = _publish(out, written, staging)
    return ReportResult(
        index=index.path,
        pmus=len(ids),
        events=sum(each.events for each in overviews),
        findings=len(findings),
        pictured=list(dict.fromkeys(each for part in parts for each in part.pictured)),
        unpictured=list(dict.fromkeys(each for part in parts for each in part.unpictured)),
        changes=changes,
        kept=kept,
        surveys=[changes[0].path for _, changes in looked],
    )


def _jobs(
    catalog: Catalog, ids: Sequence[str], named: Sequence[Path], findings: Sequence[Finding]
) -> list[_Job]:
    cited = {pmu_id: cited_manuals(catalog, pmu_id) for pmu_id in ids}
    usual = [*(catalog.root / each.path for each in catalog.config.inputs), catalog.root]
    pdfs = find_pdfs((each for documents in cited.values() for each in documents), named, usual)
    by_pmu = defaultdict(list)
    for finding in findings:
        by_pmu[finding.pmu].append(finding)
    return [
        _Job(pmu_id, {each: pdfs[each] for each in documents if each in pdfs}, by_pmu[pmu_id])
        for pmu_id, documents in cited.items()
    ]


def _report_pmu(catalog: Catalog, out: Path, staging: Transaction, job: _Job) -> _Part:
    pmu = catalog.load(job.pmu)
    manuals: list[Manual] = []
    files: dict[str, bytes] = {}
    anchors = Anchors()
    for source in pmu.sources:
        if source.document.kind in PDF_KINDS:
            pdf = job.pdfs.get(source.document)
            manuals.append(locate_rows(pdf, source, f"{pmu.id}/m{len(manuals) + 1}", anchors))
            files |= confined(pdf, partial(draw, pdf, manuals[-1].sheets)) if pdf else {}
    findings = finding_rows(job.findings, origins_of(job.findings, catalog, pmu))
    files[f"{pmu.id}.html"], overview = pmu_page(pmu, manuals, findings)
    changes = [staging.write(out / "pmus" / name, content) for name, content in files.items()]
    pictured = [each.document for each in manuals if each.sheets]
    unpictured = [(each.document, each.obstacle) for each in manuals if each.obstacle]
    return _Part(overview, pictured, unpictured, changes)


def _look_at(request: surveys.Request, out: Path, staging: Transaction) -> tuple[surveys.Look, list[Change]]:
    """The first change is the page."""
    look, pictures = surveys.look_at(request)
    files = {f"{request.stem}.html": survey_page(look), **pictures}
    return look, [staging.write(out / "manuals" / name, content) for name, content in files.items()]


def _publish(out: Path, written: Sequence[Change], staging: Transaction) -> tuple[list[Change], list[Path]]:
    folder = OutputFolder(out, "report")
    by_name = {str(change.path.relative_to(out)): change for change in written}
    changes, kept = folder.settle(Manifest({"report": Share(sorted(by_name))}), by_name, staging)
    staging.commit(changes)
    folder.prune(changes, staging)
    return changes, kept
