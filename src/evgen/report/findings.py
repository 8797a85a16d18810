"""The audit's findings in the workspace's sources and in the downstream files that evgen.toml names."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.audit import Finding, audit, audit_downstream, stored
from evgen.catalog import Catalog
from evgen.model import Event, Metric, Origin, Pmu, Skipped
from evgen.model.diagnostic import SEVERITIES
from evgen.report import numbers
from evgen.report.anchors import Anchors

_Spot = tuple[str, int | None]  # a file and a line, or None for the rest of the file


class FindingRow(NamedTuple):
    finding: Finding
    anchor: str
    numbers: str
    origin: Origin | None = None  # if the finding is in a snapshot: the place in its source, to be mended
    event_anchor: str | None = None

    def about(self, event_anchor: str, event_numbers: str) -> "FindingRow":
        return self._replace(event_anchor=event_anchor, numbers=f"{self.numbers} {event_numbers}".strip())


def gather_findings(catalog: Catalog, ids: Sequence[str] | None) -> list[Finding]:
    """Of these PMUs or of all, errors first. Those that the baseline accepts are left out."""
    chosen: Sequence[str | None] = ids or [None]
    own = [each for pmu in chosen for each in audit([], catalog, pmu=pmu, baseline=catalog.baseline)]
    found = [replace(each, file=shareable(each.file, catalog.root)) for each in own]
    found += [
        replace(each, file=shareable(each.file, catalog.root, path.parent))
        for path, findings in audit_downstream(catalog)
        for each in findings
        if ids is None or each.pmu in (*ids, None)
    ]
    return sorted(dict.fromkeys(found), key=lambda each: SEVERITIES.index(each.severity))


def finding_rows(findings: Sequence[Finding], origins: Mapping[_Spot, Origin]) -> list[FindingRow]:
    anchors = Anchors()
    return [
        FindingRow(
            each,
            anchors.new(
                "findings",
                *filter(None, (each.pmu, each.rule, each.unit, each.event)),
                or_else=Path(each.file).name,
            ),
            numbers.in_text(f"{each.found} {each.expected} {each.message}"),
            origins.get((each.file, each.line)) or origins.get((each.file, None)),
        )
        for each in findings
    ]


def origins_of(findings: Sequence[Finding], catalog: Catalog, pmu: Pmu) -> dict[_Spot, Origin]:
    """Where each record came from, in those of the PMU's snapshots that have findings."""
    files = {each.file for each in findings}
    origins: dict[_Spot, Origin] = {}
    for table in stored.tables(catalog.sources, pmu):
        if (file := shareable(table.path, catalog.root)) in files:
            source = table.listings[0].snapshot
            origins[file, None] = Origin(f"{source.document.kind} {source.document.id}")
            records: list[Event | Metric | Skipped] = [*source.events, *source.metrics, *source.skipped]
            for each in records:
                line = table.locate(each)[0].resolved_line()
                origins[file, line] = each.origin if isinstance(each, Skipped) else each.origins[0]
    return origins


def shareable(file: str | Path, *bases: Path) -> str:
    """Name the file from the first base that holds it, or else by its name alone."""
    paths = (os.path.relpath(file, base) for base in bases)
    return next((each for each in paths if not each.startswith("../")), Path(file).name)
