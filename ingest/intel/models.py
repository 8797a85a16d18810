"""Which models and cores a file describes: by its mapfile, or else by its name, header and events."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.ingest.intel import mapfile
from evgen.ingest.intel.records import EventFile
from evgen.model import Cpu
from evgen.model.naming import slug
from evgen.system import data
from evgen.system.errors import InputError
from evgen.vendors.intel import models
from evgen.vendors.intel.cpu_ids import matchable
from evgen.vendors.intel.models import Model, known

__all__ = ["FileIdentity", "Use", "by_content", "by_mapfile"]

_FILE_NAME = re.compile(r"([a-z0-9][a-z0-9-]*)_(?:[a-z0-9]+_)?(?:un)?core(?![a-z])", re.IGNORECASE)
_VERSION = re.compile(r"_v(\d+(?:\.\d+)*)(?=_|$)", re.IGNORECASE)  # which names had until 2022


class Use(NamedTuple):
    """One model that a file describes."""

    cpu: Cpu
    unit: str | None  # None for uncore events


class FileIdentity(NamedTuple):
    name: str  # Intel's name for the file, without `.json`
    uses: Sequence[Use]
    version: str | None  # for a file that has no header to give one


def by_mapfile(name: str, rows: Mapping[str, Sequence[mapfile.FileRow]]) -> FileIdentity:
    """`name` is the file's key in `rows`."""
    uses = []
    for pmu_id, unit in sorted({(_pmu_of(row), row.unit or "") for row in rows[name]}):
        # A model's CPUs are those of all its files, whichever of them is read.
        prefix = _family(pmu_id)
        cpu_ids = {
            matchable(row.cpu_id)
            for file, some in rows.items()
            if file == name or f"/{prefix}_" in f"/{file.lower()}"
            for row in some
            if row.type in mapfile.EVENT_TYPES and _pmu_of(row) == pmu_id
        }
        uses.append(Use(replace(models.model(pmu_id).cpu, cpu_ids=tuple(sorted(cpu_ids))), unit or None))
    stem = Path(name).stem
    return FileIdentity(_VERSION.sub("", stem), uses, _version(stem) or rows[name][0].version or None)


def by_content(path: Path, file: EventFile, pmu_id: str | None) -> FileIdentity:
    """`pmu_id` is the user's word, which counts where the file itself does not tell."""
    model = _recognise(path, file, pmu_id)
    family = _family(model.cpu.id)
    prefix = known()[family].prefix if family in known() else model.prefix
    unit: str | None = "cpu"
    if any(record.Unit for record in file.records):
        unit, name = None, f"{prefix}_{_uncore_part(path)}"
    elif cores := data.toml("ingest/intel/exceptions.toml")["hybrid"].get(family):
        core = next((each for each in cores if each in path.stem.lower()), None) or _hybrid_core(file, cores)
        unit, name = cores[core], f"{prefix}_{core}_core"
    else:
        name = f"{prefix}_core"
    uses = [Use(models.model(family).cpu, unit)]
    for borrower, loan in data.toml("ingest/intel/exceptions.toml")["borrowed"].items():
        if loan["model"] == family and unit in (None, loan["unit"]):
            uses.append(Use(known()[borrower].cpu, unit and "cpu"))
    return FileIdentity(name, uses, _version(path.stem))


def _version(stem: str) -> str | None:
    match = _VERSION.search(stem)
    return match[1] if match else None


def _family(pmu_id: str) -> str:
    """The model whose files describe this one."""
    return str(data.toml("ingest/intel/exceptions.toml")["borrowed"].get(pmu_id, {}).get("model", pmu_id))


def _prefix(file_name: str) -> str | None:
    match = _FILE_NAME.match(file_name)
    return slug(match[1]) if match else None


def _pmu_of(row: mapfile.FileRow) -> str:
    name = row.file.rpartition("/")[2]
    prefix, owner = _prefix(name), _owners().get(matchable(row.cpu_id))
    if owner and prefix in (None, _family(owner)):
        return owner
    return prefix or slug(name.rpartition(".")[0] or name) or slug(row.cpu_id)


@cache
def _owners() -> Mapping[str, str]:
    return {cpu_id: model.cpu.id for model in known().values() for cpu_id in model.cpu.cpu_ids}


def _recognise(path: Path, file: EventFile, pmu_id: str | None) -> Model:
    prefix = _prefix(path.name)
    candidates = _named_in(file.title)
    for said in (prefix, slug(path.stem), pmu_id):
        if said and said in known() and (not candidates or _family(said) in candidates or said == prefix):
            return known()[said]
    if len(candidates) == 1:
        return known()[candidates[0]]
    if chosen := pmu_id or (None if candidates else prefix):
        return models.model(chosen)
    doubt = f"it may be {' or '.join(candidates)}" if candidates else "its name and header do not tell"
    raise InputError(path, f"no {mapfile.NAME} names this file's model, and {doubt}; name it with --pmu")


def _named_in(title: str) -> list[str]:
    """The models with the longest phrase in the title, so that Ivy Bridge-EP is not taken for Ivy Bridge."""
    words = models.words(title)
    lengths = {
        pmu_id: max((len(phrase) for phrase in model.phrases if phrase in words), default=0)
        for pmu_id, model in known().items()
    }
    longest = max(lengths.values())
    return [pmu_id for pmu_id, length in lengths.items() if length == longest > 0]


def _uncore_part(path: Path) -> str:
    """A model's two uncore files look alike inside, so one with a strange name stays a document apart."""
    stem = slug(path.stem)
    if "experimental" in stem:
        return "uncore_experimental"
    return "uncore" if "uncore" in stem else f"uncore_{stem[:40]}"


def _hybrid_core(file: EventFile, cores: Mapping[str, str]) -> str:
    """Only performance cores have fixed counter 3; of two efficient ones, only the newer has counter 4."""
    counters = {record.Counter.lower() for record in file.records}
    by_unit = {unit: core for core, unit in cores.items()}
    if "fixed counter 3" in counters:
        return by_unit["cpu_core"]
    if "fixed counter 4" in counters:
        return by_unit["cpu_atom"]
    return by_unit.get("cpu_lowpower", by_unit["cpu_atom"])
