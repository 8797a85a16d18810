"""From strokes to rules, and from rules to cells."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.page import Rule
from evgen.ingest.tables.grid import Box


def joined(pieces: Iterable[Rule]) -> list[Rule]:
    """Typesetters draw a rule in pieces, one for each cell. Join such pieces, all of one direction."""
    rules: list[Rule] = []
    for aligned in _aligned(pieces):
        at = sum(piece.at for piece in aligned) / len(aligned)
        for _, start, end in sorted(aligned, key=lambda piece: piece.start):
            if rules and rules[-1].at == at and start <= rules[-1].end + tolerances.RULE_JOIN:
                rules[-1] = Rule(at, rules[-1].start, max(rules[-1].end, end))
            else:
                rules.append(Rule(at, start, end))
    return rules


def _aligned(pieces: Iterable[Rule]) -> Iterator[list[Rule]]:
    group: list[Rule] = []
    for piece in sorted(pieces):
        if group and piece.at > group[-1].at + tolerances.RULE_SNAP:
            yield group
            group = []
        group.append(piece)
    yield from [group] if group else ()


def cells_in(top: float, bottom: float, edges: list[float], inner: list[Rule]) -> list[Box]:
    """The cells of a row with these vertical edges, which `inner` rules may cut further."""
    if not inner:
        return [Box(x0, top, x1, bottom) for x0, x1 in pairwise(edges) if x0 < x1]
    # Importing it takes half as long as reading a manual does, and most tables have no such row.
    from pdfplumber.table import edges_to_intersections, intersections_to_cells, merge_edges

    horizontals = [Rule(top, edges[0], edges[-1]), *inner, Rule(bottom, edges[0], edges[-1])]
    strokes = [("h", x0, y, x1, y) for y, x0, x1 in horizontals] + [("v", x, top, x, bottom) for x in edges]
    lines = [
        {"orientation": way, "x0": x0, "top": y0, "x1": x1, "bottom": y1, "doctop": y0}
        | {"width": x1 - x0, "height": y1 - y0}
        for way, x0, y0, x1, y1 in strokes
    ]
    return [
        Box(*cell)
        for cell in intersections_to_cells(edges_to_intersections(merge_edges(lines, 0, 0, 0, 0), 0, 0))
    ]
