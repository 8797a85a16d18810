"""Finds the sources in a file or a tree, and tells their formats by content, without importing readers."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol, cast

from evgen.ingest import READERS, reader
from evgen.model import Record
from evgen.system import inputs
from evgen.system.errors import InputError, NoEventsError

_HEAD_BYTES = 16384
_SUFFIXES = (".pdf", ".xml", ".json", ".h")
_PERF_ROOTS = ("tools/perf/pmu-events", "perf/pmu-events", "pmu-events/arch")
_OPROFILE_NAMES = ("events", "unit_masks")
# Readers look for these files by name, so under any other they would not count.
_FIXED_NAMES = (*_OPROFILE_NAMES, "mapfile.csv", "pmus.xml")
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".xz", ".bz2", ".zst", ".7z")
_ARCHIVE = re.compile(
    rb"PK\x03\x04|\x1f\x8b|\xfd7zXZ|BZh\d|\x28\xb5\x2f\xfd|7z\xbc\xaf|.{257}ustar[\0 ]", re.DOTALL
)
_UNPACK = "an archive; unpack it, and name the folder or the file that it holds"
_SNAPSHOT = re.compile(rb'\{\s*"version": \d+,\s*"cpu": \{')
_OWN_SNAPSHOT = "one of evgen's own snapshots, which needs no reading; it counts once it is in sources/"

# The first that is found in a file's head decides.
_SIGNATURES = (
    ("manual", rb"\A.{0,1024}?%PDF-\d"),
    ("gator", rb"\A\s*<.*<(counter_set|category|spe|pmus|events?)[\s>]"),
    ("arm-telemetry", rb'\A\s*\{.*"product_configuration"\s*:'),
    ("intel", rb'\A\s*\{.*"(Header|Events)"\s*:'),
    ("arm-data", rb'\A\s*\{.*"(_type|cpu|cpus|events)"\s*:'),
    ("intel", rb'\A\s*\[.*"(TakenAlone|PEBScounters|CounterHTOff|MATRIX_REQUEST|CounterType)"\s*:'),
    ("perf-json", rb'\A\s*\[.*"(EventName|ArchStdEvent|MetricName)"\s*:'),
    ("libpfm", rb"\b(arm_entry|intel_x86_entry|intel_x86_umask)_t\s+\w+\s*\["),
    ("oprofile", rb"(?m)^[ \t]*(include:|(event|name|counters|um|minimum):[^\s:]+[ \t]+\w+:)"),
)


class Source(Record, frozen=True):
    path: Path
    format: str
    alone: bool  # named by the user, rather than met in a tree


class _TreeReader(Protocol):
    def find(self, folder: Path) -> Iterable[Path | NoEventsError]:
        """The sources in a tree that has its own index, and what is passed over there."""


def find_sources(path: Path, format: str | None = None) -> list[Source | NoEventsError]:
    """What to read below `path`, and the files that look like input but are passed over."""
    if format is not None:
        reader(format)
    try:
        if path.is_dir():
            return list(_walk(path, format))
        inputs.check_size(path, inputs.MAX_PDF_BYTES)
        head = _head(path)
    except OSError as error:
        raise inputs.unreadable(Path(error.filename or path), error) from None
    if not head.strip():
        raise InputError(path, "the file is empty")
    if _ARCHIVE.match(head):
        raise InputError(path, _UNPACK)
    if path.name == "mapfile.csv":
        return find_sources(path.parent, format)
    if _SNAPSHOT.match(head):
        raise NoEventsError(path, _OWN_SNAPSHOT)
    if found := format or _file_format(path, head):
        return [Source(path, found, alone=True)]
    raise InputError(path, f"not in a format that evgen recognizes ({', '.join(READERS)})")


def _walk(top: Path, wanted: str | None) -> Iterator[Source | NoEventsError]:
    for folder, children, names in inputs.walk(top):
        _check_names(folder, names)
        format = _tree_format(folder, names)
        if format and wanted in (None, format):
            for found in cast(_TreeReader, reader(format)).find(folder):
                yield Source(found, format, alone=False) if isinstance(found, Path) else found
            yield from _strangers(folder, format) if wanted is None else ()
            children.clear()
        else:
            yield from (each for name in names for each in _file_in_tree(folder / name, wanted))


def _check_names(folder: Path, names: list[str]) -> None:
    for name in names:
        right = name.lower().removesuffix(".txt")
        if right in _FIXED_NAMES and right not in names and _is_meant_as(folder / name, right):
            raise InputError(folder / name, f"is not read under this name; rename it to {right}")
        if _suffix(name) in ("", ".xml", ".json", ".h") and not (folder / name).exists():
            raise InputError(folder / name, "a link that leads nowhere; mend or remove it")


def _is_meant_as(path: Path, name: str) -> bool:
    """A file called `Events` may just as well be prose."""
    return name != "events" or bool(re.search(dict(_SIGNATURES)["oprofile"], _head(path)))


def _strangers(folder: Path, format: str) -> Iterator[Source | NoEventsError]:
    """Other formats' sources in a tree that has its own index. Linux and sysfs are too large to search."""
    if format == "sysfs" or any((folder / each).exists() for each in _PERF_ROOTS):
        return
    for parent, _, names in inputs.walk(folder):
        for name in names:
            if _suffix(name) != ".json":
                for found in _file_in_tree(parent / name, None):
                    if isinstance(found, Source):
                        yield NoEventsError(found.path, f"lies in a tree of {format}; name it on its own")


def _file_in_tree(path: Path, wanted: str | None) -> Iterator[Source | NoEventsError]:
    suffix = _suffix(path.name)
    if suffix in _ARCHIVE_SUFFIXES:
        yield NoEventsError(path, _UNPACK)
    if not (path.name == "events" or suffix in _SUFFIXES) or not path.is_file():
        return
    head = _head(path)
    if _SNAPSHOT.match(head):
        yield NoEventsError(path, _OWN_SNAPSHOT)
    elif (format := _file_format(path, head)) and wanted in (None, format):
        yield Source(path, format, alone=False)
    elif suffix != ".h":
        yield NoEventsError(path, f"not {wanted}" if wanted else "not an event list in a known format")


def _suffix(name: str) -> str:
    """In lower case, and without the `.txt` that an editor or a browser may have added."""
    plain = name.lower()
    return os.path.splitext(plain.removesuffix(".txt"))[1] or os.path.splitext(plain)[1]


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")


def _file_format(path: Path, head: bytes) -> str | None:
    # Where the name tells, the reader can say best what is wrong with damaged content.
    suffix = _suffix(path.name)
    if suffix == ".pdf":
        return "manual"
    if path.name in _OPROFILE_NAMES:
        return "oprofile"
    is_utf16 = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    if suffix == ".xml" and (is_utf16 or path.name.lower().startswith("events-")):
        return "gator"
    if is_utf16:
        inputs.decode(head, path)
    if suffix == ".h":
        head = inputs.read_bytes(path)  # the table may follow any amount of comment
        return "libpfm" if b"_entry_t" in head and re.search(dict(_SIGNATURES)["libpfm"], head) else None
    format = next((name for name, pattern in _SIGNATURES if re.search(pattern, head, re.DOTALL)), None)
    if format is None and suffix == ".json":
        return _json_format(path)
    return format


def _json_format(path: Path) -> str | None:
    """For JSON whose telling keys come late. Broken JSON may have held events, so it is never skipped."""
    from evgen.system import json_text

    content = json_text.parse(inputs.read_text(path), path)
    keys = {"product_configuration": "arm-telemetry", "Events": "intel", "events": "arm-data"}
    return next((name for key, name in keys.items() if isinstance(content, dict) and key in content), None)


def _tree_format(folder: Path, names: list[str]) -> str | None:
    """The format of a folder that is read as a whole."""
    mapfile = folder / "mapfile.csv"
    if mapfile.is_file():
        # Intel's rows name files, under more headings. The kernel's name folders.
        return "intel" if re.search(rb"(?i)\.json|core type", _head(mapfile)) else "perf-json"
    perf_maps = ("arch/arm64/mapfile.csv", "arch/x86/mapfile.csv", "arm64/mapfile.csv", "x86/mapfile.csv")
    if any((folder / each).exists() for each in (*_PERF_ROOTS, *perf_maps)):
        return "perf-json"
    if _is_sysfs(folder):
        return "sysfs"
    tables = [folder / name for name in names if _suffix(name) == ".json" and (folder / name).is_file()]
    heads = [_head(path) for path in tables[:3]]
    if heads and all(head.lstrip()[:1] in b"[{" for head in heads):
        formats = {_file_format(path, head) for path, head in zip(tables, heads, strict=False)}
        return "perf-json" if formats - {None} == {"perf-json"} else None
    return None


def _is_sysfs(folder: Path) -> bool:
    place = folder.absolute().parts[-2:]
    return (
        (folder / "bus/event_source").is_dir()
        or (folder / "event_source/devices").is_dir()
        or (place[-1] == "event_source" and (folder / "devices").is_dir())
        or place == ("event_source", "devices")
        or ((folder / "type").is_file() and (folder / "format").is_dir())
    )
