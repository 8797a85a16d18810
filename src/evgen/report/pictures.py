"""Pictures of a manual's pages, and where each event stands on them."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pypdfium2

from evgen.ingest.manual import Box, PageGeometry
from evgen.model import Document, Event, Snapshot
from evgen.model.naming import slug
from evgen.report.anchors import Anchors
from evgen.report.geometry import geometry_of

PIXELS_PER_POINT = 2  # sharp at the size of print on a dense screen
MAX_PIXELS_A_SIDE = 3000
_GREYS = 16  # text looks the same as with 256, in half the bytes
_GAMMA = 1.6  # darkens the thin strokes of light fonts, which would fade when a page is scaled down
_ROW_MARGIN = 1  # in points, so that a picture keeps the rules around its row

_ABSENT = "the PDF was not found; name the file that was ingested, or its folder, with --manuals"
_FACTS_ONLY = (
    "the snapshot is facts-only, and pictures would show the vendor's prose; "
    "for a private review, name the file that was ingested, or its folder, with --manuals"
)
_CHANGED = "the snapshot has events that this evgen does not find in the PDF; ingest it again"


Frame = tuple[float, float, float, float]  # x, y, width and height, as SVG takes them


class Mark(NamedTuple):
    """An event's row, or the part of it that is on one page."""

    anchor: str
    event: Event  # as the manual has it
    frame: Frame


class Sheet(NamedTuple):
    """One pictured page. Lengths are in points."""

    number: int
    file: str  # relative to the PMU's own page
    width: float
    height: float
    cells: Sequence[Frame]
    marks: list[Mark]
    rotation: int = 0  # degrees clockwise that set its text upright
    anchor: str = ""


class Manual(NamedTuple):
    document: Document
    obstacle: str  # why pictures are missing, and the remedy; empty if none is
    sheets: Sequence[Sheet] = ()
    rows: Mapping[int, Sequence[tuple[Sheet, Mark]]] = {}  # by the `id` of the snapshot's event


def locate_rows(pdf: Path | None, snapshot: Snapshot, stem: str, anchors: Anchors) -> Manual:
    """The names of files start with `stem`."""
    if pdf is None:
        return Manual(snapshot.document, _FACTS_ONLY if snapshot.document.facts_only else _ABSENT)
    found = geometry_of(pdf, snapshot)
    cited = {place.page for _, places in found.rows for place in places}
    cited.update(each.origin.page or 0 for each in snapshot.skipped)
    key = slug(f"{snapshot.document.id} {snapshot.document.revision or ''}")
    sheets = {
        number: to_sheet(number, page, stem, anchors.new("pages", key, number))
        for number, page in sorted(found.pages.items())
        if number in cited
    }
    rows = defaultdict(list)
    for event, places in found.rows:
        for number, box in places:
            anchor = anchors.new("pages", key, event.unit, event.name, or_else=number)
            sheets[number].marks.append(mark := Mark(anchor, event, to_frame(box, _ROW_MARGIN)))
            rows[id(event)].append((sheets[number], mark))
    obstacle = "" if len(rows) == len(snapshot.events) else _CHANGED
    return Manual(snapshot.document, obstacle, list(sheets.values()), dict(rows))


def to_sheet(number: int, page: PageGeometry, stem: str, anchor: str) -> Sheet:
    size, cells = (round(page.width, 1), round(page.height, 1)), [*map(to_frame, page.cells)]
    return Sheet(number, f"{stem}-{number}.png", *size, cells, [], page.rotation, anchor)


def to_frame(box: Box, margin: float = 0) -> Frame:
    x, y = box.x0 - margin, box.top - margin
    return round(x, 1), round(y, 1), round(box.x1 + margin - x, 1), round(box.bottom + margin - y, 1)


def draw(pdf: Path, sheets: Sequence[Sheet]) -> dict[str, bytes]:
    """Each sheet's file, as a PNG in shades of grey."""
    palette = bytes(level * 255 // (_GREYS - 1) for level in range(_GREYS) for _ in "rgb")
    nearest = [round((value / 255) ** _GAMMA * (_GREYS - 1)) for value in range(256)]
    files = {}
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        for sheet in sheets:
            scale = min(PIXELS_PER_POINT, MAX_PIXELS_A_SIDE / max(sheet.width, sheet.height))
            with (
                closing(document[sheet.number - 1]) as page,
                closing(page.render(scale, sheet.rotation, grayscale=True, may_draw_forms=False)) as bitmap,
            ):
                image = bitmap.to_pil().point(nearest)
            image.putpalette(palette)
            image.save(content := io.BytesIO(), "PNG", compress_level=4)
            files[sheet.file] = content.getvalue()
    return files
