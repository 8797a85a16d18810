"""Short ways to write model values in tests."""

from pathlib import Path

from evgen import Workspace
from evgen.catalog import store
from evgen.catalog.merge import merge
from evgen.model import SNAPSHOT_VERSION, Cpu, Document, Event, Origin, Snapshot, Unit
from evgen.model.encoding import Encoding
from evgen.vendors.arm import cores

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
INTEL = Cpu("testlake", "Test Lake", "x86", "Intel", ("GenuineIntel-6-F0",))


def event(name, encoding, **fields):
    """`encoding` is an event number, or text such as "event=0xa4,umask=0x4"."""
    encoding = Encoding(event=encoding) if isinstance(encoding, int) else Encoding.parse(encoding)
    return Event(name, encoding, **{"origins": (Origin("test", line=1),), "mnemonic": name} | fields)


def snapshot(events, cpu="cortex-a72", kind="manual", units=None, **document):
    """`cpu` is a Cpu, or the id of a known Arm core."""
    facts = {"id": "test", "title": "A test", "licence": "CC0-1.0", "sha256": "0" * 64} | document
    return Snapshot(
        version=SNAPSHOT_VERSION,
        cpu=cores.by_id(cpu) if isinstance(cpu, str) else cpu,
        document=Document(kind, **facts),
        units=tuple(units or [Unit(counters=6)]),
        events=tuple(events),
    )


def pmu(events, **details):
    return merge([snapshot(events, **details)])


def stored(root, *snapshots):
    """A workspace at `root` that holds these snapshots."""
    for each in snapshots:
        path = store.path_of(root / "sources", each)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(store.dump(each))
    return Workspace(root)


def contents(folder):
    """Everything below a folder, to show that a command changed nothing."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }
