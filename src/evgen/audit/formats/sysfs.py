"""The devices of a sysfs tree."""

from evgen.audit.finding import Place
from evgen.audit.table import Listing, Loaded, Table, locator
from evgen.ingest import ReadOptions, sysfs
from evgen.ingest.detect import Source


def load(source: Source, options: ReadOptions) -> Loaded:
    root = sysfs.origin_root(source.path)
    tables = []
    for snapshot in sysfs.read(source.path, options).snapshots:
        device = root / snapshot.document.id
        start = Place(device / "type", 1) if (device / "type").is_file() else Place(device)
        tables.append(Table("sysfs", device, [Listing(snapshot)], start, locator(root.joinpath)))
    return Loaded(tables)
