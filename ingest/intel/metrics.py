"""The metrics that go with a core's event list: from the TMA sheets and the model's own file in its tree."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from evgen.formats.perf import json_file
from evgen.formats.perf.encodings import MeaninglessError
from evgen.formats.perf.metric_entry import metric_of
from evgen.ingest.intel import tma
from evgen.ingest.intel.tma import sheet
from evgen.ingest.intel.tma.events import FACTS
from evgen.model import Metric, Origin, Snapshot
from evgen.system import data, inputs, json_text
from evgen.system.errors import InputError

_PLATFORM = "ingest/intel/platform-metrics.toml"


class _Latency(Struct, rename="upper"):
    min: float
    mean: float
    max: float


class _Latencies(Struct, rename="pascal"):
    data: dict[str, _Latency]


def with_metrics(snapshot: Snapshot, path: Path, root: Path) -> Snapshot:
    """`path` is the snapshot's event list, and `root` the folder of the mapfile that names it."""
    found: list[Metric] = []
    digests = [snapshot.document.sha256]
    for unit in (each.name for each in snapshot.units if each.kind == "core"):
        core = tma.core_of(snapshot.cpu.id, unit)
        if core and os.path.lexists(source := root / data.toml(FACTS)["sheets"][core.get("sheet", "P")]):
            text = inputs.read_text(source)
            table = sheet.parse(text, source)
            if core["column"] in table.models:  # an older sheet lacks the later models
                digests.append(inputs.text_sha256(text.encode()))
                found += tma.metrics(table, core, unit, {each.name for each in snapshot.events})
        own = path.parent.parent / "metrics" / "perf" / f"{snapshot.cpu.id}_metrics_perf.json"
        if unit == "cpu" and os.path.lexists(own):
            content = inputs.read_bytes(own)
            digests.append(inputs.text_sha256(content))
            found += _listed(content, own)
        if found and unit in ("cpu", "cpu_core"):
            found += _of_platform(snapshot.cpu.id, unit, {each.name.lower() for each in found})
    latencies = path.parent.parent / "metrics" / f"{snapshot.cpu.id}_retire_latency.json"
    if found and os.path.lexists(latencies):
        digests.append(inputs.text_sha256(inputs.read_bytes(latencies)))
        snapshot = _with_latencies(snapshot, latencies)
    if not found:
        return snapshot
    document = replace(snapshot.document, sha256=inputs.sha256("".join(digests).encode()))
    return replace(snapshot, document=document, metrics=tuple(found), metric_groups=tma.group_texts(found))


def _with_latencies(snapshot: Snapshot, path: Path) -> Snapshot:
    measured = json_text.convert(json_text.parse(inputs.read_text(path), path), _Latencies, path).data
    events = (
        replace(event, retire_latency=(each.min, each.mean, each.max))
        if (each := measured.get(event.name))
        else event
        for event in snapshot.events
    )
    return replace(snapshot, events=tuple(events))


def _listed(content: bytes, path: Path) -> Iterator[Metric]:
    for entry in json_file.parse(content, path).entries:
        try:
            yield replace(metric_of(entry.values, Origin(path.name, line=entry.line), None), topic=None)
        except MeaninglessError as error:
            raise InputError(path, str(error), entry.line) from None


def _of_platform(pmu_id: str, unit: str, names: set[str]) -> Iterator[Metric]:
    """What Linux's own drivers make measurable, and Intel's files do not list."""
    facts, origins = data.toml(_PLATFORM), (Origin("Linux's drivers"),)
    states: dict[str, list[int]] = next((row for row in facts["c-states"] if data.fits(row, pmus=pmu_id)), {})
    for scope, title in (("core", "Core"), ("pkg", "Pkg")):
        for state in states.get(scope, ()):
            formula = rf"cstate_{scope}@c{state}\-residency@ / msr@tsc@"
            summary = (
                f"Share of the time that a {'core' if scope == 'core' else 'package'} spends in C{state}"
            )
            name = f"C{state}_{title}_Residency"
            yield Metric(name, formula, origins, summary=summary, groups=("Power",), scale="100%")
    for row in facts["metric"]:
        if data.fits(row, pmus=pmu_id) and names.issuperset(row.get("needs", ())):
            own = {key: row.get(key) for key in ("scale", "threshold")}
            where = unit if "needs" in row else "cpu"
            yield Metric(
                row["name"], row["formula"], origins, where, row["summary"], groups=(row["group"],), **own
            )
