"""The metrics of Arm's telemetry specifications, with their groups and their top-down tree."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from evgen.formats.perf.formulas import FormulaError, parse
from evgen.formats.perf.metric_entry import standard_metrics
from evgen.model import Metric, Origin
from evgen.model.expression import Constant, Number, same_value, substituted
from evgen.system import data, json_text
from evgen.system.errors import InputError

UNITS = "vendors/arm/metrics.toml"


class Entry(Struct):
    formula: str
    title: str = ""
    description: str = ""
    units: str = ""


class Group(Struct):
    description: str = ""
    metrics: list[str] = []


class _Node(Struct):
    name: str
    next_items: list[str] = []


class _Tree(Struct):
    metrics: list[_Node] = []


class _TopDown(Struct):
    decision_tree: _Tree = field(default_factory=_Tree)


class Methodologies(Struct):
    topdown_methodology: _TopDown = field(default_factory=_TopDown)


def metrics(
    entries: Mapping[str, Entry],
    groups: Mapping[str, Group],
    methods: Methodologies,
    document: str,
    path: Path,
) -> list[Metric]:
    nodes = methods.topdown_methodology.decision_tree.metrics
    parents = {child: node.name for node in reversed(nodes) for child in node.next_items}
    member_of: dict[str, list[str]] = {}
    for key, group in groups.items():
        for name in group.metrics:
            member_of.setdefault(name, []).append(key)
    found = []
    for name, entry in entries.items():
        pointer = f"/metrics/{json_text.escape(name)}"
        if not name:
            raise InputError(path, "the metric has no name", pointer=pointer)
        try:
            parse(entry.formula)
        except FormulaError as error:
            raise InputError(path, f"{name}: {error}", pointer=f"{pointer}/formula") from None
        found.append(
            Metric(
                name,
                entry.formula,
                (Origin(document, pointer=pointer),),
                summary=(entry.description or entry.title).strip(),
                groups=tuple(member_of.get(name, ())),
                parent=parents.get(name),
                scale=_scale(entry.units.strip(), member_of.get(name, [])),
            )
        )
    return found


def with_standard(metric: Metric, slots: int | None) -> Metric:
    """Level 1 of the tree is standard in perf. Its formula there asks the core for the number of slots."""
    standard = standard_metrics("arm64").get(metric.name)
    if standard is None or metric.scale != standard.scale:
        return metric
    general = standard.formula
    own = substituted(
        parse(general), lambda leaf: Number(str(slots or 0)) if isinstance(leaf, Constant) else leaf
    )
    return replace(
        metric,
        formula=general if same_value(own, parse(metric.formula)) else metric.formula,
        groups=tuple(dict.fromkeys((*standard.groups, *metric.groups))),
        default_group=standard.default_group,
        standard=True,
    )


def _scale(units: str, groups: list[str]) -> str | None:
    if not units:
        return None
    for row in data.toml(UNITS)["percentages"]:
        if row["units"] == units and any(data.fits(row, groups=each) for each in groups or [""]):
            return str(row["scale"])
    # perf reads the factor with strtod(), which must stop before the unit.
    return f"1 {units}" if units[0] in "0123456789.eE" else f"1{units}"
