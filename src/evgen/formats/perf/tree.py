"""The shape of tools/perf/pmu-events/arch: where the models are, and what surrounds each."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evgen.formats.trees import MAPFILE, WAYS_DOWN
from evgen.system import inputs
from evgen.system.errors import InputError, NoEventsError

MAX_DEPTH = 3  # of a model's folder below its architecture's: vendor/model/sys

COMMON = "common"  # the events of every architecture, in a folder of the same name and with no mapfile
ARCHITECTURES = frozenset({"arm", "arm64", "nds32", "powerpc", "riscv", "s390", "x86", COMMON})
_NEAR_JSON = (".json", ".json.txt")


class ModelFolder(NamedTuple):
    """A model's folder, and what surrounds it."""

    folder: Path  # the model's
    top: Path | None  # the architecture's, with the mapfile and the standard events; None outside a tree

    @property
    def root(self) -> Path:
        """The folder that origins are relative to."""
        return (self.top or self.folder).parent

    @property
    def name(self) -> str:
        """The model's folder as the mapfile names it."""
        return self.folder.relative_to(self.top or self.root).as_posix()

    def document(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def locate(path: Path) -> ModelFolder:
    """The place of a model's folder or of one JSON file. Its paths are absolute."""
    path = Path(os.path.abspath(path))
    folder = path if path.is_dir() else path.parent
    near = [folder, *folder.parents][: MAX_DEPTH + 1]
    return ModelFolder(folder, next(filter(_is_top, near), None))


def _is_top(folder: Path) -> bool:
    # `arm` is also a vendor's folder below arm64, so only its mapfile tells.
    if folder.name == COMMON:
        return os.path.isdir(folder / COMMON)
    return folder.name in ARCHITECTURES - {"arm"} or os.path.isfile(folder / MAPFILE)


def table_files(folder: Path) -> list[Path]:
    names = [entry.name for entry in inputs.visible(folder) if not entry.is_dir()]
    for name in names:
        if name.lower().endswith(_NEAR_JSON) and not name.endswith(".json"):
            raise InputError(
                folder / name, "jevents.py reads only files whose names end in `.json`; rename it"
            )
    return [folder / name for name in names if name.endswith(".json") and name != "metricgroups.json"]


def find(folder: Path) -> Iterator[Path | NoEventsError]:
    """The models' folders in a Linux tree, or in any part of one."""
    start = next((folder / way for way in WAYS_DOWN if (folder / way).is_dir()), folder)
    for here, children, files in inputs.walk(start):
        if here.name == "test" and "test_soc" in children:
            children.clear()
            yield NoEventsError(here, "made-up events for perf's own tests")
        elif any(name.lower().endswith(_NEAR_JSON) for name in files) and not _is_top(here.absolute()):
            yield here
