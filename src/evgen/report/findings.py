"""The audit's findings in the workspace's sources and in the downstream files that evgen.toml names."""

import os
from pathlib import Path

from msgspec.structs import replace

from evgen.audit import Finding, audit, audit_downstream
from evgen.catalog import Catalog
from evgen.model.diagnostic import SEVERITIES


def gather_findings(catalog: Catalog, pmu: str | None) -> list[Finding]:
    """Errors first. Those that the baseline accepts are left out."""
    own = audit([], catalog, pmu=pmu, baseline=catalog.baseline)
    found = [_without_local_path(each, catalog.root) for each in own]
    found += [
        _without_local_path(each, catalog.root, path.parent)
        for path, findings in audit_downstream(catalog)
        for each in findings
        if pmu is None or each.pmu in (pmu, None)
    ]
    return sorted(dict.fromkeys(found), key=lambda each: SEVERITIES.index(each.severity))


def _without_local_path(found: Finding, *bases: Path) -> Finding:
    """Name the file from the first base that holds it, or else by its name alone."""
    paths = (os.path.relpath(found.file, base) for base in bases)
    return replace(
        found, file=next((each for each in paths if not each.startswith("../")), Path(found.file).name)
    )
