"""pdfplumber's table geometry: from strokes to rules, and from rules to cells."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from typing import Any

from evgen.ingest.trm.page import Box, Rule

_SNAP = 2  # rules closer than this are one
_JOIN = 3  # and so are pieces of a rule with a smaller gap


def merge_rules(horizontals: Iterable[Rule], verticals: Iterable[Rule]) -> tuple[list[Rule], list[Rule]]:
    """Typesetters draw a rule in pieces, one for each cell. Join them."""
    edges = _edges(horizontals, verticals)
    merged = _table_module().merge_edges(edges, _SNAP, _SNAP, _JOIN, _JOIN) if edges else []
    return (
        sorted(Rule(edge["top"], edge["x0"], edge["x1"]) for edge in merged if edge["orientation"] == "h"),
        sorted(
            Rule(edge["x0"], edge["top"], edge["bottom"]) for edge in merged if edge["orientation"] == "v"
        ),
    )


def cells(horizontals: Iterable[Rule], verticals: Iterable[Rule]) -> list[Box]:
    """The smallest boxes that the rules enclose."""
    table = _table_module()
    edges = table.merge_edges(_edges(horizontals, verticals), 0, 0, 0, 0)
    return [Box(*cell) for cell in table.intersections_to_cells(table.edges_to_intersections(edges, 0, 0))]


def _edges(horizontals: Iterable[Rule], verticals: Iterable[Rule]) -> list[dict[str, Any]]:
    boxes = [("h", x0, y, x1, y) for y, x0, x1 in horizontals]
    boxes += [("v", x, top, x, bottom) for x, top, bottom in verticals]
    return [
        {"orientation": way, "x0": x0, "top": top, "x1": x1, "bottom": bottom, "doctop": top}
        | {"width": x1 - x0, "height": bottom - top}
        for way, x0, top, x1, bottom in boxes
    ]


@cache
def _table_module() -> Any:
    """`pdfplumber.table`, without the PDF parser that `import pdfplumber` loads.

    That import takes as long as reading a manual does, and the geometry needs none of it. So the package's
    folder is mounted under a private name, where its `__init__` files do not run; `pdfplumber` itself is
    left as it is for whoever else imports it.
    """
    spec = find_spec("pdfplumber")
    if spec is None or not spec.submodule_search_locations:
        raise ModuleNotFoundError("No module named 'pdfplumber'")
    folder, name = spec.submodule_search_locations[0], "_evgen_pdfplumber"
    for package, location in ((name, folder), (f"{name}.utils", f"{folder}/utils")):
        sys.modules[package] = module_from_spec(ModuleSpec(package, None, is_package=True))
        sys.modules[package].__path__ = [location]
    vars(sys.modules[name])["utils"] = import_module(f"{name}.utils.geometry")
    return import_module(f"{name}.table")
