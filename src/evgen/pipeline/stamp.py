"""Lets `check` skip its work when every byte that it depends on is as the last `sync` left it.

The stamp hashes contents, not times, and covers evgen's own code. It lives in the user's cache, so a
fresh clone, as in CI, is always checked in full.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from evgen import cache
from evgen.transaction import STAGING

_PACKAGE = Path(__file__).parent.parent

Stamp = dict[str, str]  # a watched file or folder -> the digest of all that it holds


def take(paths: Iterable[Path]) -> Stamp:
    watched = {os.path.abspath(path): list(_files(os.path.abspath(path))) for path in paths}
    files = list({file for each in watched.values() for file in each})
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        batches = pool.map(lambda start: {file: _hash(file) for file in files[start::16]}, range(16))
        hashes = {file: digest for batch in batches for file, digest in batch.items()}
    return {
        path: hashlib.sha256(b"".join(os.fsencode(file) + hashes[file] for file in each)).hexdigest()
        for path, each in watched.items()
    }


def save(root: Path, stamp: Stamp) -> None:
    code = take(each for each in _PACKAGE.iterdir() if each.name != "__pycache__")
    cache.remember("in-sync", _key(root), msgspec.msgpack.encode(_as_bytes(stamp | code)))


def holds(root: Path) -> bool:
    try:
        saved = msgspec.msgpack.decode(cache.recall("in-sync", _key(root)) or b"", type=dict[bytes, str])
    except msgspec.DecodeError:
        return False
    return bool(saved) and saved == _as_bytes(take(Path(os.fsdecode(path)) for path in saved))


def _as_bytes(stamp: Stamp) -> dict[bytes, str]:
    return {os.fsencode(path): digest for path, digest in stamp.items()}


def _key(root: Path) -> str:
    # Installing or upgrading any library touches the folder that holds them.
    libraries = Path(msgspec.__file__).parent.parent.stat().st_mtime_ns
    return hashlib.sha256(os.fsencode(f"{root.resolve()}\0{_PACKAGE}\0{libraries}")).hexdigest()


def _files(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(set(folders) - {".git", "__pycache__", STAGING})
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        yield from (os.path.join(parent, name) for name in sorted(names + links))


def _hash(path: str) -> bytes:
    if os.path.isdir(path):
        return os.urandom(16)  # what lies behind a link is not watched, so the stamp must never hold
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb", buffering=0) as file:
                return hashlib.file_digest(file, "sha256").digest()
    return b"\0"
