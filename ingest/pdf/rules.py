"""pdfplumber's table geometry: from strokes to rules, and from rules to cells."""

from collections.abc import Iterable
from typing import Any

from pdfplumber.table import edges_to_intersections, intersections_to_cells, merge_edges

from evgen.ingest.pdf.page import Rule
from evgen.ingest.tables.grid import Box

_SNAP = 2  # rules closer than this are one
_JOIN = 3  # and so are pieces of a rule with a smaller gap


def merge_rules(horizontals: Iterable[Rule], verticals: Iterable[Rule]) -> tuple[list[Rule], list[Rule]]:
    """Typesetters draw a rule in pieces, one for each cell. Join them."""
    edges = _edges(horizontals, verticals)
    merged = merge_edges(edges, _SNAP, _SNAP, _JOIN, _JOIN) if edges else []
    return (
        sorted(Rule(edge["top"], edge["x0"], edge["x1"]) for edge in merged if edge["orientation"] == "h"),
        sorted(
            Rule(edge["x0"], edge["top"], edge["bottom"]) for edge in merged if edge["orientation"] == "v"
        ),
    )


def enclosed_boxes(horizontals: Iterable[Rule], verticals: Iterable[Rule]) -> list[Box]:
    """The smallest boxes that the rules enclose."""
    edges = merge_edges(_edges(horizontals, verticals), 0, 0, 0, 0)
    return [Box(*cell) for cell in intersections_to_cells(edges_to_intersections(edges, 0, 0))]


def _edges(horizontals: Iterable[Rule], verticals: Iterable[Rule]) -> list[dict[str, Any]]:
    boxes = [("h", x0, y, x1, y) for y, x0, x1 in horizontals]
    boxes += [("v", x, top, x, bottom) for x, top, bottom in verticals]
    return [
        {"orientation": way, "x0": x0, "top": top, "x1": x1, "bottom": bottom, "doctop": top}
        | {"width": x1 - x0, "height": bottom - top}
        for way, x0, top, x1, bottom in boxes
    ]
