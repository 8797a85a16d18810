"""The audit's findings in the workspace's sources and in the downstream files that evgen.toml names."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from evgen.audit import Finding, audit
from evgen.audit.finding import SEVERITIES
from evgen.catalog import Catalog


def gather_findings(root: Path, catalog: Catalog, pmu: str | None) -> list[Finding]:
    """Errors first. Those that the baseline accepts are left out."""
    return sorted(
        dict.fromkeys(_findings(root, catalog, pmu)), key=lambda each: SEVERITIES.index(each.severity)
    )


def _findings(root: Path, catalog: Catalog, pmu: str | None) -> Iterator[Finding]:
    baseline = catalog.config.baseline and root / catalog.config.baseline
    for found in audit([], catalog, pmu=pmu, baseline=baseline):
        yield _without_local_path(found, root)
    for downstream in catalog.config.downstream:
        path = root / downstream.path
        for found in audit([path], catalog, pmu=downstream.pmu, baseline=baseline):
            if pmu is None or found.pmu in (pmu, None):
                yield _without_local_path(found, root, path.parent)


def _without_local_path(found: Finding, *bases: Path) -> Finding:
    """Name the file from the first base that holds it, or else by its name alone."""
    paths = (os.path.relpath(found.file, base) for base in bases)
    return replace(
        found, file=next((each for each in paths if not each.startswith("../")), Path(found.file).name)
    )
