"""Keeps one core's events from being stored under another core's id."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from evgen.formats.table import VENDOR_KINDS
from evgen.model import Cpu, Document
from evgen.system.errors import InputError
from evgen.vendors import known_cpu, vendor_of


class Filed(NamedTuple):
    """A snapshot that is in a PMU's folder, or is about to be."""

    source: Path  # for messages
    path: Path
    cpu: Cpu
    document: Document


def check(new: Filed, renamed_from: Cpu | None, others: Iterable[Filed]) -> None:
    """A tool's table may state a wrong CPU id, and is filed by its name so that an audit finds that."""
    own = new.cpu
    if renamed_from:
        own = renamed_from if renamed_from.cpu_ids else known_cpu(renamed_from.id) or renamed_from
        named = known_cpu(new.cpu.id)
        if named and (known_cpu(own.id) or _are_different(own, named)):
            problem = f"describes {_titled(own)}, but --pmu names {_titled(named)}"
            raise InputError(new.source, f"{problem}; leave --pmu out, or give an id that is no other core's")
    for other in others:
        by_vendors = new.document.kind in VENDOR_KINDS and other.document.kind in VENDOR_KINDS
        if (renamed_from or by_vendors or other.path == new.path) and _are_different(own, other.cpu):
            problem = f"describes {_titled(own)}, but {new.cpu.id} is {_titled(other.cpu)} in {other.source}"
            advice = "give one of them an id of its own with --pmu, or remove the one that is wrong"
            raise InputError(new.source, f"{problem}; {advice}")


def _are_different(first: Cpu, second: Cpu) -> bool:
    pairs = [(one, other) for one in first.cpu_ids for other in second.cpu_ids]
    return bool(pairs) and not any(vendor_of(first).overlap(*pair) for pair in pairs)


def _titled(cpu: Cpu) -> str:
    return f"{cpu.name} ({', '.join(cpu.cpu_ids)})" if cpu.cpu_ids else cpu.name
