"""The layout of a sysfs tree, as far as perf reads it."""

import re
from pathlib import Path

DEVICES = "bus/event_source/devices"
CPUS = "devices/system/cpu"

# A file in events/ with one of these endings describes another event.
METADATA_SUFFIXES = (".scale", ".unit", ".per-pkg", ".snapshot")
FACTOR = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"  # as in a `.scale` file

# evgen's own addition, at the top of the trees that it writes: the PMU's id and, where its devices do not
# tell that, its architecture.
PMU_ID_FILE = "evgen-pmu"


def is_tree(folder: Path) -> bool:
    place = folder.absolute().parts[-2:]
    return (
        (folder / "bus/event_source").is_dir()
        or (folder / "event_source/devices").is_dir()
        or (place[-1] == "event_source" and (folder / "devices").is_dir())
        or place == ("event_source", "devices")
        or ((folder / "type").is_file() and (folder / "format").is_dir())
    )


def scale_files(scale: str) -> dict[str, str]:
    """The endings and contents of the files that hold an event's scale, such as `6.1e-5MiB`."""
    match = re.match(FACTOR, scale)
    factor, unit = (match[0], scale[match.end() :].strip()) if match else ("", "")
    return {ending: text for ending, text in ((".scale", factor), (".unit", unit)) if text}
