"""The HTML: an index, and a page for each PMU. Every page carries its own style and script."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from evgen.audit import Finding
from evgen.formats.table import DEFAULT_RANK
from evgen.model import Cpu, Pmu
from evgen.report.pictures import Manual
from evgen.report.rows import EventRow, Rows
from evgen.system.rendering import TEMPLATES, render

MOST_FINDINGS_IN_INDEX = 2000  # so that it opens at once; every PMU's page has all of its own

# The tags of rows that a reader can filter by.
_FILTERS = {
    "ok": "State: ok",
    "deprecated": "State: deprecated",
    "unimplemented": "State: unimplemented",
    "trace-only": "State: trace-only",
    "withheld": "Withheld",
    "derived": "Name derived by evgen",
    "differs": "A source disagrees",
    "missing": "A source lacks it",
    "finding": "Has a finding",
}


class Overview(NamedTuple):
    """A PMU's line in the index."""

    cpu: Cpu
    events: int
    by_kind: Mapping[str, int]  # how many events each kind of source lists
    disagreements: int
    findings: Mapping[str, int]  # by severity
    pictured: bool
    names: Sequence[str]


def pmu_page(pmu: Pmu, manuals: Sequence[Manual], findings: Sequence[Finding]) -> tuple[bytes, Overview]:
    table = Rows(pmu, manuals, findings)
    tags = Counter(tag for row in table.rows for tag in row.tags)
    overview = Overview(
        cpu=pmu.cpu,
        events=len(table.rows) - tags["withheld"],
        by_kind=Counter(kind for row in table.rows for kind in _kinds(row)),
        disagreements=tags["differs"],
        findings=Counter(finding.severity for finding in findings),
        pictured=any(manual.sheets for manual in manuals),
        names=list(dict.fromkeys(name for event in pmu.events for name in (event.name, *event.aliases))),
    )
    content = _page(
        "pmu",
        pmu=pmu,
        overview=overview,
        rows=table.rows,
        row_of=lambda thing: table.links.get(id(thing)),
        columns=table.coverage.columns,
        manuals=manuals,
        findings=findings,
        filters=[(tag, label, tags[tag]) for tag, label in _FILTERS.items() if tags[tag]],
    )
    return content, overview


def _kinds(row: EventRow) -> set[str]:
    return {claim.document.kind for cell in row.cells for claim in cell.claims}


def index_page(overviews: Sequence[Overview], findings: Sequence[Finding]) -> bytes:
    owners = defaultdict(list)
    for index, overview in enumerate(overviews):
        for name in overview.names:
            owners[name].append(index)
    ids = {overview.cpu.id for overview in overviews}
    return _page(
        "index",
        overviews=overviews,
        kinds=[kind for kind in DEFAULT_RANK if any(kind in each.by_kind for each in overviews)],
        owners=sorted(owners.items()),
        ids=ids,
        severities=Counter(finding.severity for finding in findings),
        findings=[
            each for n, each in enumerate(findings) if n < MOST_FINDINGS_IN_INDEX or each.pmu not in ids
        ],
    )


def _page(name: str, **values: object) -> bytes:
    style, script = _asset("report.css"), _asset("report.js")
    text = render(f"report/{name}.html.j2", style=style, script=script, **values)
    return text.encode(errors="backslashreplace")


class _Asset(NamedTuple):
    text: str
    digest: str  # by which the Content-Security-Policy admits it, and nothing else


@cache
def _asset(name: str) -> _Asset:
    text = (TEMPLATES / "report" / name).read_text(encoding="utf-8")
    return _Asset(text, f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}")
