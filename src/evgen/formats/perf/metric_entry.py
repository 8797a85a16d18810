"""An entry of a table as a metric."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any, cast, get_args

from msgspec.structs import replace

from evgen.formats import perf
from evgen.formats.perf.encodings import MeaninglessError
from evgen.model import Metric, Origin
from evgen.model.metric import Constraint
from evgen.system import data, inputs, json_text

GROUPS_FILE = "metricgroups.json"

_MODELLED = frozenset({
    "ArchStdEvent", "BriefDescription", "DefaultMetricgroupName", "MetricConstraint",
    "MetricExpr", "MetricGroup", "MetricName", "MetricThreshold", "MetricgroupNoGroup", "PublicDescription",
    "ScaleUnit",
})  # fmt: skip
_CARRIED = ("AggregationMode", "Compat", "DefaultShowEvents", "PerPkg", "Unit")
_OLD_CONSTRAINTS = {"NO_NMI_WATCHDOG": "NO_GROUP_EVENTS_NMI"}
_INHERITED = ("formula", "groups", "scale", "threshold", "constraint", "default_group", "ungrouped_in")


def metric_of(values: Mapping[str, Any], origin: Origin, standard: Metric | None) -> Metric:
    """`standard` is what `ArchStdEvent` refers to. Raises MeaninglessError."""
    for key in (*sorted(_MODELLED), *_CARRIED):
        if not isinstance(values.get(key) or "", str):
            raise MeaninglessError(f"{key} must be a string")
    constraint = values.get("MetricConstraint") or None
    constraint = _OLD_CONSTRAINTS.get(constraint or "", constraint)
    if constraint not in (None, *get_args(Constraint)):
        raise MeaninglessError(f"jevents.py stops at the MetricConstraint {constraint!r}")
    if not (values.get("MetricName") or values.get("ArchStdEvent")):
        raise MeaninglessError("the entry has no MetricName")
    own = Metric(
        values.get("MetricName") or (standard.name if standard else values["ArchStdEvent"]),
        values.get("MetricExpr") or "",
        (origin,),
        perf.unit_of(values.get("Unit")).name,
        summary=_prose(values.get("BriefDescription")),
        description=_prose(values.get("PublicDescription")),
        groups=_groups(values.get("MetricGroup")),
        scale=values.get("ScaleUnit") or None,
        threshold=values.get("MetricThreshold") or None,
        constraint=cast(Constraint | None, constraint),
        default_group=values.get("DefaultMetricgroupName") or None,
        ungrouped_in=_groups(values.get("MetricgroupNoGroup")),
        standard=bool(values.get("ArchStdEvent")),
        topic=PurePosixPath(origin.document).stem,
        carried={key: values[key] for key in _CARRIED if values.get(key)},
    )
    if standard:
        inherited = {key: getattr(standard, key) for key in _INHERITED if not getattr(own, key)}
        own = replace(own, origins=(origin, *standard.origins), **inherited)
    return replace(own, parent=_parent(own.groups), withheld="" if own.formula else "it has no formula")


def standard_metrics(architecture: str) -> dict[str, Metric]:
    """Those that `ArchStdEvent` can refer to in every release, by name."""
    facts = data.toml("formats/perf/metrics.toml")["standard"].get(architecture)
    if not facts:
        return {}
    keys = {
        "groups": tuple(facts["groups"]),
        "default_group": facts["default-group"],
        "scale": facts["scale"],
    }
    return {
        name: Metric(name, formula, (), standard=True, **keys) for name, formula in facts["formulas"].items()
    }


def group_texts(folder: Path) -> dict[str, str]:
    path = folder / GROUPS_FILE
    if not path.is_file():
        return {}
    texts: dict[str, str] = json_text.convert(
        json_text.parse(inputs.read_text(path), path), dict[str, str], path
    )
    return texts


def _parent(groups: tuple[str, ...]) -> str | None:
    """perf's tables put the children of `tma_x` in `tma_x_group`; `tma_L2_group` is a level."""
    named = (each.removesuffix("_group") for each in groups if each.endswith("_group") and each.islower())
    return next(named, None)


def _groups(text: str | None) -> tuple[str, ...]:
    return tuple(filter(None, (text or "").split(";")))


def _prose(text: str | None) -> str:
    return (text or "").replace("\\\\", "\\").strip()
