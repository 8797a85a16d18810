"""The version in perf's mapfile, which names the vendor's release that a table follows."""

import re
from pathlib import Path

from evgen.codegen import perf_json
from evgen.formats.perf import tree
from evgen.formats.perf.mapfile import read_mapfile
from evgen.formats.trees import MAPFILE
from evgen.model import Pmu
from evgen.model.naming import natural_key
from evgen.system import inputs
from evgen.update.edits import Edit
from evgen.update.plan import Plan, Request


def bump(model: Path, pmu: Pmu, request: Request, plan: Plan) -> str | None:
    """Raise the version in the model's rows, and return it. A partial update follows no release."""
    place, rows = tree.locate(model), perf_json.rows(pmu)
    if not (plan.changes and rows and place.top and (path := place.top / MAPFILE).is_file()):
        return None
    version, content = rows[0].split(",")[1], inputs.read_bytes(path)
    starts = [0, *(match.end() for match in re.finditer(b"\n", content))]
    edits, is_whole = [], "add" in request.actions and not request.events and model.is_dir()
    for row in read_mapfile(path)[0]:
        written = re.compile(rb"[^,\n]*,\s*([^,\s]*)").match(content, starts[row.line - 1])
        if not written or place.top / row.folder != place.folder:
            continue
        old = written[1].decode(errors="replace").lower()
        if is_whole and natural_key(old) < natural_key(version):
            edits.append(Edit(*written.span(1), version.encode()))
        elif "." in version and natural_key(old) > natural_key(version):
            plan.warnings.append(
                f"{pmu.id}: the tree follows {old}, which is later than the ingested {version}"
            )
    if edits and not request.is_writable(path):
        plan.warnings.append(f"{request.name(path)} lies outside the given tree; set {version} there")
        return None
    plan.edit(path, content, edits)
    return version if edits else None
