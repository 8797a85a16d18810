"""The other projects' tables that `evgen.toml` names."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from evgen.catalog import Catalog

if TYPE_CHECKING:
    from evgen.audit import Finding


def findings(catalog: Catalog) -> Iterator[tuple[Path, list[Finding]]]:
    for downstream in catalog.config.downstream:
        from evgen.audit import audit  # slow to import, and most workspaces name none

        path = catalog.root / downstream.path
        yield path, audit([path], catalog, pmu=downstream.pmu, baseline=catalog.baseline)
