"""Finds the sources in a file or a tree, and tells their formats by the table of formats."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol, cast

from evgen.formats import kernel, trees
from evgen.formats.table import FORMATS, Format
from evgen.ingest import reader
from evgen.model import Record
from evgen.system import inputs, json_text
from evgen.system.errors import InputError, NoEventsError

_BY_SUFFIX = {suffix: each for each in FORMATS.values() for suffix in each.suffixes}
_BY_FIXED_NAME = {name: each for each in FORMATS.values() for name in each.fixed_names}
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".xz", ".bz2", ".zst", ".7z")
_ARCHIVE = re.compile(
    rb"PK\x03\x04|\x1f\x8b|\xfd7zXZ|BZh\d|\x28\xb5\x2f\xfd|7z\xbc\xaf|.{257}ustar[\0 ]", re.DOTALL
)
_UNPACK = "an archive; unpack it, and name the folder or the file that it holds"
_SNAPSHOT = re.compile(rb'\{\s*"version": \d+,\s*"cpu": \{')
_OWN_SNAPSHOT = "one of evgen's own snapshots, which needs no reading; it counts once it is in sources/"


class Source(Record, frozen=True):
    path: Path
    format: str
    alone: bool  # named by the user, rather than met in a tree

    def size(self) -> int:
        """In bytes, as a measure of the work."""
        files = inputs.visible(self.path) if self.path.is_dir() else [self.path]
        return sum(each.stat().st_size for each in files if each.is_file())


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
        head = inputs.head(path)
    except OSError as error:
        raise inputs.unreadable(Path(error.filename or path), error) from None
    if not head.strip():
        raise InputError(path, "the file is empty")
    if _ARCHIVE.match(head) and _suffix(path.name) != ".xlsx":
        raise InputError(path, _UNPACK)
    if path.name == trees.MAPFILE:
        return find_sources(path.parent, format)
    if _SNAPSHOT.match(head):
        raise NoEventsError(path, _OWN_SNAPSHOT)
    if found := FORMATS[format] if format else _file_format(path, head):
        return [Source(path, found.name, alone=True)]
    if kernel.find(path):
        raise InputError(path, "a kernel driver's tables, which list no events; `evgen audit` checks them")
    raise InputError(path, f"not in a format that evgen recognizes ({', '.join(FORMATS)})")


def served_folder(path: Path) -> Path | None:
    """For a file that is no table, but gives ids, counts or events to those around it: their folder."""
    if not path.is_file():
        return None
    if path.name in ("events", "unit_masks") and path.absolute().parent.name.endswith("-common"):
        return Path(os.path.normpath(path.parent / ".."))
    is_descriptor = path.name.startswith("pfmlib_") and path.suffix == ".c"
    return path.parent if is_descriptor or path.name in ("pmus.xml", trees.MAPFILE) else None


def _walk(top: Path, wanted: str | None) -> Iterator[Source | NoEventsError]:
    for folder, children, names in inputs.walk(top):
        _check_names(folder, names)
        format = _tree_format(folder, names)
        if format and wanted in (None, format.name):
            for found in cast(_TreeReader, reader(format.name)).find(folder):
                yield Source(found, format.name, alone=False) if isinstance(found, Path) else found
            yield from _strangers(folder, format) if wanted is None else ()
            children.clear()
        else:
            yield from (each for name in names for each in _file_in_tree(folder / name, wanted))


def _check_names(folder: Path, names: list[str]) -> None:
    for name in names:
        path, right = folder / name, name.lower().removesuffix(".txt")
        if _suffix(name) in ("", *_BY_SUFFIX.keys() - {".pdf"}) and not path.exists():
            raise InputError(path, "a link that leads nowhere; mend or remove it")
        # A file called `Events` may just as well be prose.
        is_misnamed = right in _BY_FIXED_NAME and right not in names
        if is_misnamed and (not right.isalpha() or _is_signed(_BY_FIXED_NAME[right], inputs.head(path))):
            raise InputError(path, f"is not read under this name; rename it to {right}")


def _strangers(folder: Path, format: Format) -> Iterator[Source | NoEventsError]:
    """Other formats' files in a tree that has its own index. Linux, and a tree of links, are not searched."""
    if not format.suffixes or trees.is_linux(folder):
        return
    for parent, _, names in inputs.walk(folder):
        for name in names:
            for found in _file_in_tree(parent / name, None) if _suffix(name) not in format.suffixes else ():
                if isinstance(found, Source):
                    yield NoEventsError(found.path, f"lies in a tree of {format.name}; name it on its own")


def _file_in_tree(path: Path, wanted: str | None) -> Iterator[Source | NoEventsError]:
    suffix = _suffix(path.name)
    if suffix in _ARCHIVE_SUFFIXES:
        yield NoEventsError(path, _UNPACK)
    if not (path.name == "events" or suffix in _BY_SUFFIX) or not path.is_file():
        return
    head = inputs.head(path)
    if _SNAPSHOT.match(head):
        yield NoEventsError(path, _OWN_SNAPSHOT)
    elif (format := _file_format(path, head)) and wanted in (None, format.name):
        yield Source(path, format.name, alone=False)
    elif suffix not in _BY_SUFFIX or not _BY_SUFFIX[suffix].shares_suffix:
        yield NoEventsError(path, f"not {wanted}" if wanted else "not an event list in a known format")


def _plain(name: str) -> str:
    """In lower case, and without the `.txt` that an editor or a browser may have added to a suffix."""
    return re.sub(r"(\.\w+)\.txt$", r"\1", name.lower())


def _suffix(name: str) -> str:
    return os.path.splitext(_plain(name))[1]


def _is_signed(format: Format, content: bytes) -> bool:
    return bool(format.signature and re.search(format.signature, content, re.DOTALL))


def _file_format(path: Path, head: bytes) -> Format | None:
    formats, suffix = FORMATS.values(), _suffix(path.name)
    if found := next((e for e in formats if e.named and re.fullmatch(e.named, _plain(path.name))), None):
        return found
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        if suffix == ".xml":  # the one kind of text that may be UTF-16
            return _BY_SUFFIX[suffix]
        inputs.decode(head, path)
    if (usual := _BY_SUFFIX.get(suffix)) and usual.shares_suffix:
        return usual if _is_signed(usual, inputs.read_bytes(path)) else None
    claiming = (each for each in formats if each.claims and each.claims(path, head))
    found = next(claiming, None) or next((each for each in formats if _is_signed(each, head)), None)
    if found or suffix != ".json":
        return found
    # Broken JSON may have held events, so it is never skipped.
    content = json_text.parse(inputs.read_text(path), path)
    keyed = [each for each in formats if isinstance(content, dict) and each.json_key in content]
    return next(iter(keyed), None)


def _tree_format(folder: Path, names: list[str]) -> Format | None:
    """The format of a folder that is read as a whole: by its index, or as its files each name their units."""
    if found := next((each for each in FORMATS.values() if each.is_tree and each.is_tree(folder)), None):
        return found
    tables = [folder / name for name in names if _suffix(name) == ".json" and (folder / name).is_file()][:3]
    heads = [inputs.head(path) for path in tables]
    if all(head.lstrip()[:1] in b"[{" for head in heads):
        formats = set(filter(None, map(_file_format, tables, heads)))
        if len(formats) == 1 and (only := formats.pop()).traits.has_units:
            return only
    return None
