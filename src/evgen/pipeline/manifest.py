"""The list of what evgen wrote into a folder, which is all that it may later replace or remove there."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from evgen import inputs
from evgen.codegen import EmitOptions
from evgen.errors import InputError
from evgen.model import Record


class Entry(Record, frozen=True):
    """One PMU's part."""

    files: Sequence[str] = ()
    shared: Mapping[str, Sequence[str]] = {}
    options: EmitOptions = EmitOptions()


class Manifest(Record, frozen=True):
    pmus: Mapping[str, Entry] = {}
    every_pmu: EmitOptions | None = None  # set if PMUs that are ingested later belong here too

    def paths(self) -> set[str]:
        return {path for entry in self.pmus.values() for path in (*entry.files, *entry.shared)}


def path_in(folder: Path, target: str) -> Path:
    return folder / f".evgen-{target}"


def load(folder: Path, target: str) -> Manifest:
    path = path_in(folder, target)
    if not path.exists():
        return Manifest()
    try:
        return msgspec.json.decode(inputs.read_text(path), type=Manifest)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(path, f"damaged ({error}); restore it, or delete it and emit again") from None


def dump(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest, order="deterministic"), indent=2) + b"\n"


def inside(folder: Path, name: str) -> Path:
    """The file that a generator or a manifest names, which can never lie outside the folder."""
    if "\0" in name or {"", ".", ".."}.intersection(name.split("/")):
        raise InputError(folder, f"{name!r} would be outside the folder")
    return folder / name
