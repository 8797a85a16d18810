"""A model's top-down metrics, from Intel's TMA sheets."""

import re
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from evgen.formats.perf.formulas import FormulaError, text_of
from evgen.ingest.intel.tma.column import Column
from evgen.ingest.intel.tma.events import FACTS
from evgen.ingest.intel.tma.sheet import Row, Sheet
from evgen.model import Metric, Origin
from evgen.model.expression import Number
from evgen.system import data


def core_of(pmu_id: str, unit: str) -> Mapping[str, Any] | None:
    """Which sheet and column describe a model's core."""
    facts = data.toml(FACTS)
    core = facts["cores"].get(pmu_id if unit == "cpu" else f"{pmu_id}/{unit}")
    names = {each["row"]: each["name"] for each in facts["names"] if data.fits(each, pmus=pmu_id)}
    return {**core, "names": names} if core else None


def metrics(sheet: Sheet, core: Mapping[str, Any], unit: str, events: Container[str]) -> Iterator[Metric]:
    """A row that cannot be translated gives a withheld metric, so that emitting reports it."""
    column = Column(sheet, core, unit, events)
    parents = {row.name: column.name(row) for row in sheet.rows if row.level}
    for row in sheet.rows:
        if row.is_auxiliary:
            continue
        origin = Origin(sheet.path.name, line=row.line)
        try:
            formula = column.formula(row)
            if formula is None or isinstance(formula, Number):
                continue
            threshold = column.threshold(row)
        except (FormulaError, RecursionError) as error:
            yield Metric(column.name(row), "", (origin,), unit, withheld=str(error))
            continue
        summary, description = _texts(row.cells["Metric Description"])
        metric = Metric(
            column.name(row),
            text_of(formula),
            (origin,),
            unit,
            summary=summary,
            description=description,
            groups=_groups(row, parents),
            parent=parents.get(row.parent or ""),
            scale="100%" if row.level else None,
            threshold=text_of(threshold, is_threshold=True) if threshold else None,
        )
        yield _at_top(metric, row.level, core.get("default-levels", 0)) if row.level in (1, 2) else metric


def group_texts(found: list[Metric]) -> dict[str, str]:
    texts = {}
    for group in sorted({group for metric in found for group in metric.groups}):
        if level := re.fullmatch(r"TopdownL(\d)|tma_L(\d)_group", group):
            texts[group] = f"Level {level[1] or level[2]} of the top-down tree"
        elif group.endswith("_group"):
            texts[group] = f"The metrics that make up {group.removesuffix('_group')}"
        elif group.startswith("tma_issue"):
            texts[group] = f"Metrics that point to the same problem, {group.removeprefix('tma_issue')}"
        elif group != "Default":
            texts[group] = "A group of Intel's top-down sheet"
    return texts


@lru_cache(maxsize=1 << 10)
def _texts(cell: str) -> tuple[str, str]:
    """The first sentence and, if there are more, the whole."""
    text = " ".join(cell.split())
    summary = re.split(r"(?<!\bi\.e)(?<!\be\.g)\. ", text, maxsplit=1)[0]
    return summary, "" if summary == text else text


def _groups(row: Row, parents: Mapping[str, str]) -> tuple[str, ...]:
    groups = {each.strip() for each in row.cells["Metric Group"].split(";")} - {""}
    groups |= {f"tma_{each}" for each in re.findall(r"\$(issue\w+)", row.cells["Threshold"])}
    if row.level:
        groups |= {f"TopdownL{row.level}", f"tma_L{row.level}_group"}
    if row.parent:
        groups.add(f"{parents[row.parent]}_group")
    return tuple(sorted(groups))


def _at_top(metric: Metric, level: int, default_levels: int) -> Metric:
    """A level's metrics share their events. A plain `perf stat` shows those that need no multiplexing."""
    group = f"TopdownL{level}"
    if level > default_levels:
        return replace(metric, ungrouped_in=(group,))
    groups = tuple(sorted((*metric.groups, "Default")))
    return replace(metric, groups=groups, default_group=group, ungrouped_in=(group, "Default"))
