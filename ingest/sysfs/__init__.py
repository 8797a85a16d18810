"""Reads the PMUs under /sys/bus/event_source, on a running machine or from a copy."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from evgen.formats.sysfs import DEVICES
from evgen.formats.table import FORMATS
from evgen.ingest import Reading, ReadOptions
from evgen.ingest.inspection import Listing, Table, locator
from evgen.ingest.sysfs import files
from evgen.ingest.sysfs.device import read_device
from evgen.ingest.sysfs.identity import Identity, Machine
from evgen.model import Snapshot
from evgen.model.diagnostic import Damage, Diagnostic, Place
from evgen.system.errors import InputError, NoEventsError, unknown


def find(folder: Path) -> Iterable[Path | NoEventsError]:
    """One source: the folder of devices, or the one device. A machine's PMUs are told apart together."""
    if files.is_device(folder):
        return [folder]
    tails = (DEVICES, "event_source/devices", "devices")
    return [next((folder / tail for tail in tails if (folder / tail).is_dir()), folder)]


def read(path: Path, options: ReadOptions) -> Reading:
    machine = Machine(path)
    alone = files.is_device(path)
    folders = [path] if alone else files.entries(path)
    listing = [folder for folder in folders if files.has_events(folder)]
    if not listing:
        raise NoEventsError(path, _why_empty(folders))
    identities = {folder: machine.identify(folder, alone) for folder in listing}
    hardware = {folder: identity for folder, identity in identities.items() if identity}
    if not hardware:
        raise NoEventsError(
            path, "no processor's PMU lists events here; to read another PMU, name its folder"
        )
    chosen = _choose(path, hardware, options.pmu)
    warnings = [
        Diagnostic(None, Place(folder), "cannot tell which PMU this is; name the folder alone, with --pmu")
        for folder, identity in hardware.items()
        if not identity.cpu and not options.pmu
    ]
    damage = Damage(goes_on=options.audit)
    snapshots: dict[tuple[str, str, str], Snapshot] = {}
    for folder, identity in chosen.items():
        snapshot = read_device(folder, identity, damage)
        # The instances of a box, such as uncore_imc_0 to uncore_imc_7, are copies of one another.
        snapshots.setdefault((snapshot.cpu.id, identity.unit.name, snapshot.document.sha256), snapshot)
    root = path.absolute().parent if alone else path  # origins are relative to the folder of devices
    return Reading(
        list(snapshots.values()),
        [*warnings, *damage.found],
        [_table(root, each) for each in snapshots.values()],
    )


def _table(root: Path, snapshot: Snapshot) -> Table:
    device = root / snapshot.document.id
    start = Place(device / "type", 1) if (device / "type").is_file() else Place(device)
    return Table(FORMATS["sysfs"], device, [Listing(snapshot)], start, locator(root.joinpath))


def _choose(path: Path, found: dict[Path, Identity], wanted: str | None) -> dict[Path, Identity]:
    """The devices to read, each with its CPU."""
    known = {folder: identity for folder, identity in found.items() if identity.cpu}
    if wanted is None:
        if not known:
            raise InputError(path, "cannot tell which PMU this is; name it with --pmu")
        return known
    ids = {identity.cpu.id for identity in known.values() if identity.cpu}
    if wanted in ids:
        return {folder: each for folder, each in known.items() if each.cpu and each.cpu.id == wanted}
    candidates = {folder: each for folder, each in found.items() if folder not in known} or found
    cores = {each.family for each in candidates.values() if each.unit.kind == "core"}
    family, *others = cores or {each.family for each in candidates.values()}
    if others:
        problem = unknown("PMU", wanted, ids) if candidates.keys() == known.keys() else "holds several PMUs"
        raise InputError(path, f"{problem}; to file one under {wanted}, name its folder alone")
    return {folder: each.called(wanted) for folder, each in candidates.items() if each.family == family}


def _why_empty(folders: Sequence[Path]) -> str:
    if any(folder.is_symlink() and not folder.exists() for folder in folders):
        return "its devices are links that lead nowhere; save the folders that they point to"
    return "no PMU here has files in events/"
