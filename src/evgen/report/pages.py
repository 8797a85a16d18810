"""The HTML: an index, and a page for each PMU and each manual that is looked at.

Every page carries its own style and script.
"""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from evgen.audit import Finding
from evgen.formats.table import DEFAULT_RANK
from evgen.model import Cpu, Pmu
from evgen.report import anchors
from evgen.report.findings import FindingRow, finding_rows
from evgen.report.metrics import Metrics
from evgen.report.pictures import Manual
from evgen.report.rows import EventRow, Rows
from evgen.report.surveys import Look
from evgen.system.rendering import TEMPLATES, render

MOST_FINDINGS_IN_INDEX = 2000  # so that it opens at once; every PMU's page has all of its own

_STYLES = [f"style/{name}.css" for name in ("frame", "lists", "tree", "pages", "survey")]
_SCRIPTS = [  # each after those that it builds on
    f"script/{name}.js"
    for name in ("dom", "address", "search", "view", "list", "tree", "index", "pages", "keys", "main")
]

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


class Named(NamedTuple):
    """An event or a metric, as the index's search knows it."""

    name: str
    folder: str  # its anchor without its name
    other_names: str
    numbers: str


class Overview(NamedTuple):
    """What the index has of a PMU."""

    cpu: Cpu
    events: int
    metrics: int
    by_kind: Mapping[str, int]  # how many events each kind of source lists
    disagreements: int
    findings: Sequence[FindingRow]
    pictured: bool
    names: Sequence[Named]

    @property
    def severities(self) -> Mapping[str, int]:
        return Counter(each.finding.severity for each in self.findings)


def pmu_page(pmu: Pmu, manuals: Sequence[Manual], findings: Sequence[FindingRow]) -> tuple[bytes, Overview]:
    table, metrics = Rows(pmu, manuals, findings), Metrics(pmu)
    links = table.links | anchors.by_identity("metrics", pmu.metrics)
    tags = Counter(tag for row in table.rows for tag in row.tags)
    names = [
        Named(
            row.event.name, anchors.anchor("events", row.event.unit), " ".join(row.other_names), row.numbers
        )
        for row in table.rows
    ]
    overview = Overview(
        cpu=pmu.cpu,
        events=len(table.rows) - tags["withheld"],
        metrics=len(metrics.rows),
        by_kind=Counter(kind for row in table.rows for kind in _kinds(row)),
        disagreements=tags["differs"],
        findings=table.findings,
        pictured=any(manual.sheets for manual in manuals),
        names=names
        + [Named(each.name, anchors.anchor("metrics", each.unit), "", "") for each in pmu.metrics],
    )
    content = _page(
        "pmu",
        pmu=pmu,
        overview=overview,
        rows=table.rows,
        metrics=metrics,
        metric_groups=sorted({group for each in pmu.metrics for group in each.groups}, key=_caseless),
        row_of=lambda thing: links.get(id(thing)),
        users_of=lambda thing: metrics.users.get(id(thing), ()),
        columns=table.coverage.columns,
        manuals=manuals,
        findings=table.findings,
        filters=[(tag, label, tags[tag]) for tag, label in _FILTERS.items() if tags[tag]],
    )
    return content, overview


def _kinds(row: EventRow) -> set[str]:
    return {claim.document.kind for cell in row.cells for claim in cell.claims}


def _caseless(text: str) -> tuple[str, str]:
    return text.lower(), text


def survey_page(look: Look) -> bytes:
    return _page("survey", **look._asdict())


def index_page(overviews: Sequence[Overview], findings: Sequence[Finding], looks: Sequence[Look]) -> bytes:
    owners = defaultdict(list)
    for index, overview in enumerate(overviews):
        for named in dict.fromkeys(overview.names):
            owners[named].append(index)
    placed = {each.finding: each for overview in overviews for each in overview.findings}
    unplaced = {each.finding: each for each in finding_rows([e for e in findings if e not in placed], {})}
    return _page(
        "index",
        overviews=overviews,
        looks=looks,
        kinds=[kind for kind in DEFAULT_RANK if any(kind in each.by_kind for each in overviews)],
        owners=[(*named, pmus) for named, pmus in sorted(owners.items())],
        ids={overview.cpu.id for overview in overviews},
        severities=Counter(finding.severity for finding in findings),
        findings=[
            placed.get(each) or unplaced[each]
            for position, each in enumerate(findings)
            if position < MOST_FINDINGS_IN_INDEX or each in unplaced
        ],
    )


def _page(name: str, **values: object) -> bytes:
    style, script = _asset(*_STYLES), _asset(*_SCRIPTS)
    text = render(f"report/{name}.html.j2", style=style, script=script, anchor=anchors.anchor, **values)
    return text.encode(errors="backslashreplace")


class _Asset(NamedTuple):
    text: str
    digest: str  # by which the Content-Security-Policy admits it, and nothing else


@cache
def _asset(*names: str) -> _Asset:
    text = "\n".join((TEMPLATES / "report" / name).read_text(encoding="utf-8") for name in names)
    return _Asset(text, f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}")
