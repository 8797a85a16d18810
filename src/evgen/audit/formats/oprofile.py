"""oprofile's `events` and `unit_masks`, with the files that they include."""

from pathlib import Path

from evgen.audit.finding import Place, finding
from evgen.audit.table import Listing, Loaded, Table, locator
from evgen.ingest import ReadOptions, oprofile
from evgen.ingest.detect import Source
from evgen.ingest.oprofile.tree import Tree
from evgen.system.errors import InputError, NoEventsError


def load(source: Source, options: ReadOptions) -> Loaded:
    path = source.path.with_name("events") if source.path.name == "unit_masks" else source.path
    try:
        reading = oprofile.read(path, options)
    except InputError as error:
        if isinstance(error, NoEventsError) or error.line is None:
            raise
        # oprofile gives up on a CPU at the first line that it cannot parse.
        return Loaded((), [finding("unreadable", Place(Path(error.path), error.line), error.problem)])
    tree = Tree(path)

    def file_of(document: str) -> Path:
        own = {f"{tree.folder}/events": path, f"{tree.folder}/unit_masks": path.with_name("unit_masks")}
        return own.get(document) or tree.root / document

    listings = [Listing(each) for each in reading.snapshots]
    return Loaded([Table("oprofile", path, listings, Place(path, 1), locator(file_of))])
