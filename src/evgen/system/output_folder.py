"""A folder that evgen writes into, and its manifest: all that evgen may later replace or remove there."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from evgen.system import inputs, record_files
from evgen.system.change import Change
from evgen.system.errors import InputError
from evgen.system.records import Record
from evgen.system.transaction import Transaction, digest_of

MANIFEST = ".evgen-"  # and then its writer's name


class Share(Record, frozen=True):
    """One PMU's part of a folder."""

    files: Sequence[str] = ()
    shared: Mapping[str, Sequence[str]] = {}  # its rows of the files that all PMUs share
    options: Mapping[str, Any] = msgspec.field(default_factory=dict)


class Manifest(Record, frozen=True):
    pmus: Mapping[str, Share] = {}
    every_pmu: Mapping[str, Any] | None = None  # the options, if PMUs that are ingested later belong here too
    digests: Mapping[str, str] = {}  # of each file as it was written
    template: str | None = None  # the user's, from the workspace, if it is what writes here

    def names(self) -> set[str]:
        return {name for share in self.pmus.values() for name in (*share.files, *share.shared)}


class OutputFolder:
    def __init__(self, path: Path, writer: str, *, exclusive: bool = False) -> None:
        """`writer` is a target or a command. In an `exclusive` folder, it may replace any file."""
        self.path, self.exclusive = path, exclusive
        self.manifest_path = path / f"{MANIFEST}{writer}"

    @cached_property
    def manifest(self) -> Manifest:
        return record_files.load(self.manifest_path, Manifest)

    def file(self, name: str) -> Path:
        """The file that a generator or a manifest names, which can never lie outside the folder."""
        if "\0" in name or {"", ".", ".."}.intersection(name.split("/")):
            raise InputError(self.path, f"{name!r} would be outside the folder")
        return self.path / name

    def settle(
        self, new: Manifest, written: Mapping[str, Change], transaction: Transaction
    ) -> tuple[list[Change], list[Path]]:
        """Every change that makes the folder hold what `new` lists, and the leftovers that are not removed.

        Those are the files that someone may have edited. They stay in the manifest until they are gone.
        """
        old = dict.fromkeys(self.manifest.names(), "") | dict(self.manifest.digests)
        self._check_writable(written, old)
        changes, kept = list(written.values()), []
        digests = {name: written[name].digest if name in written else old[name] for name in new.names()}
        for name in sorted(old.keys() - digests.keys()):
            if (path := self.file(name)).is_file() and self._holds(path):
                if digest_of(inputs.read_bytes(path)) == old[name]:
                    changes.append(Change(path, "removed"))
                else:
                    kept.append(path)
                    digests[name] = old[name]
        if new.pmus or digests:
            listing = transaction.write(self.manifest_path, record_files.dump(replace(new, digests=digests)))
            changes.append(replace(listing, cosmetic=new == self.manifest))  # it only gains its digests
        elif self.manifest_path.exists():
            changes.append(Change(self.manifest_path, "removed"))
        return changes, kept

    def prune(self, changes: Sequence[Change], transaction: Transaction) -> None:
        """After the commit: remove the folders that are left empty."""
        own = [
            change for change in changes if change.action == "removed" and self.path in change.path.parents
        ]
        transaction.prune(own, self.path.parent if self.exclusive else self.path)

    def _check_writable(self, written: Mapping[str, Change], ours: Mapping[str, str]) -> None:
        for parent in {change.path.parent for change in written.values() if change.action != "unchanged"}:
            if not self._holds(parent):
                raise InputError(parent, f"a link leads out of {self.path}, so evgen will not write here")
        for name, change in written.items():
            if change.action == "updated" and not self.exclusive and name not in ours:
                advice = "move it away or choose another folder; `evgen update` edits a project's own tables"
                problem = f"evgen did not write this file and will not replace it: {advice}"
                raise InputError(change.path, problem)

    def _holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.path.resolve())
